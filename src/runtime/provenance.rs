//! What is making the files that an engine writes.

use std::sync::Arc;

use super::{Runtime, lock};

/// The run in progress. It holds no time, user or host, so that a rerun writes the same bytes.
#[derive(Clone, Debug, Default)]
pub struct Provenance {
    /// The script's name as given. One in angle brackets, such as `<eval>`, has no file.
    pub script: String,
    /// Its source, or the REPL's entries so far.
    pub text: Arc<str>,
    /// Each one's name and value, defaults too.
    pub parameters: Vec<(String, String)>,
    /// Each one's name and source.
    pub imports: Vec<(String, Arc<str>)>,
}

impl Runtime {
    pub fn set_provenance(&self, provenance: Provenance) {
        *lock(&self.0.provenance) = Some(provenance);
    }

    /// None until a script runs.
    pub fn provenance(&self) -> Option<Provenance> {
        lock(&self.0.provenance).clone()
    }
}
