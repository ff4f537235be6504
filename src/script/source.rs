//! The text of a script, and the name that messages give it.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rhai::Position;

use crate::error::{Error, Result, bail};
use crate::runtime::{Runtime, units};

const MOST_BYTES: u64 = 16 << 20;

#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    name: String,
    text: Arc<str>,
    /// As it was saved, with any byte-order mark and CRLF.
    original: Arc<str>,
    /// Of its file, with links followed.
    path: Option<PathBuf>,
}

impl Source {
    pub fn new(name: &str, original: &str) -> Self {
        let mut text = original.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        if text.starts_with("#!") {
            text.replace_range(..2, "// ");
        }
        Self { name: name.to_owned(), text: text.into(), original: original.into(), path: None }
    }

    pub fn from_file(runtime: &Runtime, path: &Path) -> Result<Self> {
        let file = runtime.open(path)?;
        let mut bytes = vec![0; file.len().min(MOST_BYTES + 1) as usize];
        file.read_at(0, &mut bytes)?;
        let real = std::fs::canonicalize(path).map_err(|cause| Error::io("read", path, cause))?;
        Ok(Self { path: Some(real), ..Self::from_reader(&path.display().to_string(), bytes.as_slice())? })
    }

    /// Named from the working directory, if it is under that.
    pub fn from_real_path(runtime: &Runtime, path: &Path) -> Result<Self> {
        let here = std::fs::canonicalize(".").unwrap_or_default();
        Self::from_file(runtime, path.strip_prefix(here).unwrap_or(path))
    }

    pub fn from_reader(name: &str, reader: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        let read = reader.take(MOST_BYTES + 1).read_to_end(&mut bytes);
        read.map_err(|cause| Error::io("read", Path::new(name), cause))?;
        if bytes.len() as u64 > MOST_BYTES {
            bail!("{name} is not a script: it is larger than {}", units::bytes(MOST_BYTES as f64);
                hint: "`undula info` describes a data file");
        }
        match str::from_utf8(&bytes) {
            Ok(text) if !text.contains('\0') => Ok(Self::new(name, text)),
            _ => bail!("{name} is not UTF-8 text";
                hint: "save a script as UTF-8; `undula info` describes a data file"),
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub(super) fn original(&self) -> &Arc<str> {
        &self.original
    }

    pub(super) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Where its imports start from.
    pub(super) fn folder(&self) -> &Path {
        self.path().and_then(Path::parent).unwrap_or(Path::new("."))
    }

    /// In bytes.
    pub(super) fn offset(&self, position: Position) -> usize {
        let lines = self.text.split_inclusive('\n').take(position.line().unwrap_or(1) - 1);
        let start: usize = lines.map(str::len).sum();
        let columns = self.text[start..].chars().take(position.position().unwrap_or(1) - 1);
        start + columns.map(char::len_utf8).sum::<usize>()
    }
}
