//! What is done to a recipe's files between their source and the store.

use std::fs;
use std::path::Path;

use crate::error::{Error, Result, bail};
use crate::recipes::contents::{Contents, Tally, visible};

/// A plain folder or one script. Text gets line feeds, since git may have given a colleague's copy CRLF.
pub fn read(path: &Path) -> Result<Contents> {
    let failed = |cause| Error::io("read", path, cause);
    let kind = path.metadata().map_err(failed)?;
    let mut contents = if kind.is_dir() { Contents::read(path)? } else { Contents::default() };
    if !kind.is_dir() {
        let name = visible(path.file_name().unwrap_or_default().as_encoded_bytes())?;
        let Some(name) = name.filter(|name| kind.is_file() && name.ends_with(".rhai")) else {
            bail!("{} is neither a folder nor a .rhai file", path.display());
        };
        Tally::default().count(kind.len())?;
        contents.files.insert(name, fs::read(path).map_err(failed)?);
    }
    contents.files.values_mut().for_each(|bytes| *bytes = with_line_feeds(bytes));
    Ok(contents)
}

fn with_line_feeds(bytes: &[u8]) -> Vec<u8> {
    match str::from_utf8(bytes) {
        Ok(text) if !text.contains('\0') => text.replace("\r\n", "\n").into(),
        _ => bytes.to_vec(),
    }
}

/// The file or folder at `path` in a recipe, as a recipe of its own.
pub fn part(whole: &Contents, path: &str) -> Contents {
    let files = whole.files.iter().filter_map(|(name, bytes)| {
        let name = match name.strip_prefix(path)? {
            "" => path.rsplit('/').next()?,
            rest => rest.strip_prefix('/')?,
        };
        Some((name.to_owned(), bytes.clone()))
    });
    Contents { files: files.collect(), ..Contents::default() }
}

/// `path` without `.` and `..`, or None if it leaves the folder that it starts in.
pub fn inside(path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            part => parts.push(part),
        }
    }
    (!Path::new(path).has_root()).then(|| parts.join("/"))
}

/// Replaces each link with a copy of what it leads to in the recipe. The disk is not asked, so none can lead out.
pub fn follow_links(contents: &mut Contents, warn: impl Fn(String)) -> Result<()> {
    let mut tally = Tally::default();
    contents.files.values().try_for_each(|bytes| tally.count(bytes.len() as u64))?;
    // A link may lead to a link, which a later round finds replaced.
    for _ in 0..4 {
        for (link, target) in std::mem::take(&mut contents.links) {
            let path = inside(&format!("{link}/../{target}")).filter(|_| !Path::new(&target).has_root());
            let found = path.as_ref().map(|path| part(contents, path).files).unwrap_or_default();
            if found.is_empty() {
                contents.links.insert(link.clone(), target);
            }
            let is_file = path.is_some_and(|path| contents.files.contains_key(&path));
            for (name, bytes) in found {
                tally.count(bytes.len() as u64)?;
                contents.files.insert(if is_file { link.clone() } else { format!("{link}/{name}") }, bytes);
            }
        }
    }
    for link in std::mem::take(&mut contents.links).into_keys() {
        warn(format!("{link} is left out, as it is a symbolic link to nothing in the recipe"));
    }
    Ok(())
}

/// A file of a working tree that is not as committed. `git status` would run the repository's own filters.
pub fn uncommitted(tree: &Path, committed: &Contents) -> Option<String> {
    let differs = |(name, bytes): &(&String, &Vec<u8>)| {
        let path = tree.join(name);
        // CRLF can double a file's size, but no more.
        let may_match =
            path.metadata().is_ok_and(|kind| kind.is_file() && kind.len() <= 2 * bytes.len() as u64);
        !(may_match && fs::read(path).is_ok_and(|now| with_line_feeds(&now) == with_line_feeds(bytes)))
    };
    let new_script = || {
        let names = fs::read_dir(tree)
            .ok()?
            .filter_map(|entry| visible(entry.ok()?.file_name().as_encoded_bytes()).ok()?);
        let is_new =
            |name: &String| !committed.files.contains_key(name) && !committed.links.contains_key(name);
        names.filter(|name| name.ends_with(".rhai") && is_new(name)).min()
    };
    committed.files.iter().find(differs).map(|(name, _)| name.clone()).or_else(new_script)
}
