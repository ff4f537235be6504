//! `undula.lock`: the exact code that each request stands for.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::request::{Request, check_name};
use super::text;
use crate::error::{Error, Result, bail};

pub const LOCK: &str = "undula.lock";
const REMEDY: &str = "restore undula.lock from git, or delete it and run `undula recipe sync` to pin afresh";

pub struct Lock {
    #[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the commands read it"))]
    pub text: String,
    /// By [`key`].
    pub pins: BTreeMap<String, Pin>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pin {
    pub request: Request,
    /// Of a git repository, in full.
    pub commit: Option<String>,
    pub checksum: String,
}

/// A recipe's entry in the lock file and its folder in the store: `taper`, or `denoise+taper` for the one that
/// `denoise` lists. So two recipes may need different code under one name.
pub fn key(owner: Option<&str>, name: &str) -> String {
    owner.map_or(name.to_owned(), |owner| format!("{owner}+{name}"))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: Option<i64>,
    #[serde(default)]
    recipe: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a [[recipe]] table")]
struct Entry {
    name: String,
    git: Option<String>,
    path: Option<String>,
    rev: Option<String>,
    commit: Option<String>,
    checksum: String,
}

impl Lock {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(LOCK);
        if path.metadata().is_ok_and(|file| file.is_file() && file.len() == 0) {
            bail!("{} is empty", path.display(); hint: "{REMEDY}");
        }
        Self::parse(&text::read(&path)?).map_err(|error| error.within(path.display()))
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let (file, text): (File, _) = text::parse(bytes, REMEDY)?;
        if file.version.is_none() && !text.is_empty() {
            bail!("it has no format version"; hint: "{REMEDY}");
        }
        let mut pins = BTreeMap::new();
        for entry in file.recipe {
            let refuse =
                |error: Error| error.within(format!("recipe `{}`", text::shown(&entry.name))).hint(REMEDY);
            let pin = entry.pin().map_err(refuse)?;
            if pins.insert(entry.name.clone(), pin.clone()).is_some_and(|other| other != pin) {
                return Err(refuse(Error::new("it is pinned twice")));
            }
        }
        Ok(Self { text: text.to_owned(), pins })
    }
}

impl Entry {
    fn pin(&self) -> Result<Pin> {
        self.name.split('+').try_for_each(check_name)?;
        let request = Request::new(self.git.as_deref(), self.path.as_deref(), self.rev.as_deref())?;
        if self.commit.as_deref().map(is_commit) != self.git.as_ref().map(|_| true) {
            bail!("a git repository, and nothing else, needs a `commit` in full");
        }
        if self.checksum.len() != 64 || !is_hexadecimal(&self.checksum) {
            bail!("its `checksum` is not 64 hexadecimal digits");
        }
        Ok(Pin { request, commit: self.commit.clone(), checksum: self.checksum.clone() })
    }
}

/// A whole SHA-1 or SHA-256.
pub fn is_commit(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && is_hexadecimal(text)
}

pub fn is_hexadecimal(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
