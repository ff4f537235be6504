//! Reading the manifest and the lock file, and showing text that came from elsewhere.

use std::io::ErrorKind;
use std::path::Path;

use serde::de::DeserializeOwned;

use crate::error::{Error, Result, bail};

/// The format of both files.
pub const VERSION: i64 = 1;
const MOST_BYTES: u64 = 1 << 20;

/// A missing file is an empty one.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    match path.metadata() {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        Ok(kind) if !kind.is_file() => Err(Error::io("read", path, "it is not a regular file")),
        Ok(kind) if kind.len() > MOST_BYTES => Err(Error::io("read", path, "it is larger than 1 MiB")),
        _ => std::fs::read(path).map_err(|cause| Error::io("read", path, cause)),
    }
}

/// `remedy` is the hint for a file that is damaged.
pub fn parse<'a, T: DeserializeOwned>(bytes: &'a [u8], remedy: &str) -> Result<(T, &'a str)> {
    let Some(text) = str::from_utf8(bytes).ok().filter(|text| !text.contains('\0')) else {
        bail!("it is not UTF-8 text"; hint: "save it as UTF-8");
    };
    if let Some(index) = text.lines().position(|line| line.starts_with("<<<<<<<")) {
        bail!("line {}: a merge conflict is not resolved", index + 1;
            hint: "keep the lines that you want, delete the marks, then run `undula recipe sync`");
    }
    // The parser's own report quotes the line, which may hold a password.
    let refuse = |fault: toml::de::Error| {
        let before = &bytes[..fault.span().map_or(0, |span| span.start)];
        let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
        Error::new(format!("line {line}: {}", shown(fault.message()))).hint(remedy)
    };
    let table: toml::Table = text.parse().map_err(refuse)?;
    match table.get("version").map(toml::Value::as_integer) {
        None | Some(Some(VERSION)) => Ok((toml::from_str(text).map_err(refuse)?, text)),
        Some(Some(later)) if later > VERSION => {
            bail!("it has format version {later}, and this undula reads version {VERSION}";
                hint: "install a newer undula")
        }
        Some(_) => bail!("`version` is the file's format, and must be {VERSION}"; hint: "{remedy}"),
    }
}

/// One line for a terminal, with no control character and nothing that could be a URL's password.
pub fn shown(text: &str) -> String {
    let login = text.find("://").map(|start| start + 3).zip(text.rfind('@'));
    match login {
        Some((start, end)) if start < end => printable(&format!("{}***{}", &text[..start], &text[end..])),
        _ => printable(text),
    }
}

pub fn printable(text: &str) -> String {
    text.replace(char::is_whitespace, " ").replace(char::is_control, "\u{fffd}")
}
