//! Earlier entries: their file, which several sessions may share, and the search for one to suggest.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use rustyline::Config;
use rustyline::history::{FileHistory, History, SearchDirection};

use crate::error::{Error, Result};
use crate::runtime::draft::write_whole;

pub fn file() -> Option<PathBuf> {
    match std::env::var_os("UNDULA_HISTORY") {
        Some(path) => (!path.is_empty()).then(|| path.into()),
        None => {
            let folders = etcetera::choose_base_strategy().ok()?;
            Some(folders.state_dir().unwrap_or_else(|| folders.data_dir()).join("undula").join("history"))
        }
    }
}

pub fn failed(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::io("keep the history in", path, cause)
}

/// Adds an entry to what the file holds now, in rustyline's format. Its own writer empties a full file first,
/// so a full disk or a kill would lose every entry. A session's first entry also drops those that are too old.
pub fn add(path: &Path, config: &Config, entry: &str, is_first: bool) -> Result<()> {
    let failed = |cause: std::io::Error| self::failed(path, cause);
    let mut file = create(path).map_err(failed)?;
    let line = |entry: &str| entry.replace('\\', r"\\").replace('\n', r"\n") + "\n";
    let kind = file.metadata().map_err(failed)?;
    // Such as /dev/null.
    if !kind.is_file() {
        return Ok(());
    }
    if !is_first && kind.len() > 0 {
        return file.write_all(line(entry).as_bytes()).map_err(failed);
    }
    let mut history = FileHistory::with_config(config);
    history.load(path).and_then(|()| history.add(entry)).map_err(|cause| self::failed(path, cause))?;
    let text: String =
        ["#V2\n".to_owned()].into_iter().chain(history.iter().map(|entry| line(entry))).collect();
    let target = std::fs::canonicalize(path).map_err(failed)?;
    write_whole(&target, path, false, |file| file.write_all(text.as_bytes()).map_err(failed))
}

/// Makes it if need be, for its owner alone.
fn create(path: &Path) -> std::io::Result<File> {
    path.parent().map(std::fs::create_dir_all).transpose()?;
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.append(true).create(true).open(path)
}

/// The last search for an entry to suggest. The next key goes on from there, so an entry costs one pass in all.
#[derive(Default)]
pub struct Recall {
    typed: String,
    from: usize,
    found: Option<usize>,
}

impl Recall {
    /// What follows `typed` in the latest entry that starts so, up to number `from`. The history has not changed.
    pub fn rest_of(&mut self, typed: &str, history: &dyn History, from: usize) -> Option<String> {
        let goes_on = !self.typed.is_empty() && typed.starts_with(&self.typed) && from == self.from;
        let start =
            if goes_on { self.found } else { history.len().checked_sub(1).map(|last| last.min(from)) };
        let found =
            start.and_then(|start| history.starts_with(typed, start, SearchDirection::Reverse).ok()?);
        *self = Self { typed: typed.to_owned(), from, found: found.as_ref().map(|found| found.idx) };
        Some(found?.entry[typed.len()..].to_owned()).filter(|rest| !rest.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_suggestion_is_the_latest_entry_that_starts_so_whatever_was_typed_before() {
        let mut history = FileHistory::new();
        for entry in ["let apple = 1", "let axis = 2", "let b = 3"] {
            history.add(entry).unwrap();
        }
        let mut recall = Recall::default();
        for (typed, from, rest) in [
            ("let ", 3, Some("b = 3")),
            ("let a", 3, Some("xis = 2")),
            ("let ap", 3, Some("ple = 1")),
            ("let apx", 3, None),
            ("let apxy", 3, None),
            ("let a", 3, Some("xis = 2")),
            ("let a", 0, Some("pple = 1")),
            ("let b = 3", 3, None),
            ("", 3, None),
            ("l", 3, Some("et b = 3")),
        ] {
            assert_eq!(recall.rest_of(typed, &history, from).as_deref(), rest, "{typed}");
        }
    }
}
