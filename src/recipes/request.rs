//! Where a recipe is to come from. Nothing reaches git or the store without passing the checks here.

use std::fmt;

use super::text::shown;
use crate::error::{Result, bail};

const SCHEMES: [&str; 5] = ["https", "http", "ssh", "git", "file"];

#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    Git {
        address: Address,
        rev: Option<String>,
    },
    /// A plain folder or one script.
    Path(String),
}

impl Request {
    pub fn new(git: Option<&str>, path: Option<&str>, rev: Option<&str>) -> Result<Self> {
        match (git, path) {
            (Some(git), None) => {
                rev.map_or(Ok(()), check_rev)?;
                Ok(Self::Git { address: Address::new(git)?, rev: rev.map(str::to_owned) })
            }
            (None, Some(_)) if rev.is_some() => {
                bail!("only a git repository has a rev"; hint: "leave the rev out")
            }
            (None, Some(path)) if is_url(path) => bail!("`path` is a URL"; hint: "give a URL as `git`"),
            (None, Some(path)) => check_line(path).map(|()| Self::Path(path.to_owned())),
            _ => bail!("it needs either `git` or `path`"),
        }
    }

    pub fn place(&self) -> &str {
        match self {
            Self::Git { address, .. } => &address.public,
            Self::Path(path) => path,
        }
    }

    /// The name of the repository, folder or script.
    pub fn name(&self) -> &str {
        let place = self.place().trim_end_matches(['/', '\\']);
        let place = place.strip_suffix(".git").unwrap_or(place).trim_end_matches(['/', '\\']);
        let last = place.rsplit(['/', '\\', ':']).next().unwrap_or(place);
        last.strip_suffix(".rhai").unwrap_or(last)
    }
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Git { rev: Some(rev), .. } => write!(f, "{} ({rev})", self.place()),
            _ => f.write_str(self.place()),
        }
    }
}

/// A repository's URL or folder.
#[derive(Clone, Debug)]
pub struct Address {
    /// Without a password or token: all that is ever written or shown.
    pub public: String,
    /// As given, for git alone.
    #[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the commands read it"))]
    pub private: String,
}

impl PartialEq for Address {
    fn eq(&self, other: &Self) -> bool {
        self.public == other.public
    }
}

impl Address {
    fn new(text: &str) -> Result<Self> {
        check_line(text)?;
        let public = if is_url(text) { without_secret(text)? } else { text.to_owned() };
        Ok(Self { public, private: text.to_owned() })
    }
}

/// Git's rule: a colon before any slash makes a URL, as in `https://host/path` or `host:path`, unless it ends a drive.
pub fn is_url(text: &str) -> bool {
    text.split_once(':').is_some_and(|(start, _)| !(start.contains('/') || cfg!(windows) && start.len() == 1))
        && !std::path::Path::new(text).is_absolute()
}

fn without_secret(url: &str) -> Result<String> {
    let forms = "a URL looks like https://host/path, ssh://user@host/path, user@host:path or file:///path";
    let is_word = |text: &str| {
        !text.starts_with('-') && text.chars().all(|it| it.is_alphanumeric() || "-._+@".contains(it))
    };
    let (start, rest) = url.split_once(':').unwrap_or_default();
    let Some(rest) = rest.strip_prefix("//") else {
        // `ext::COMMAND` and its like start programs, and ssh takes a leading hyphen for an option.
        let hides_password = rest.contains('@');
        let is_host = start.split('@').all(|part| !part.is_empty() && is_word(part));
        if !is_host || rest.is_empty() || rest.starts_with([':', '-']) || hides_password {
            bail!("the URL is not that of a git repository"; hint: "{forms}");
        }
        return Ok(url.to_owned());
    };
    if !SCHEMES.contains(&start) {
        bail!("recipes are not fetched by `{start}://`"; hint: "{forms}");
    }
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    // It may end a password that has a slash, so the URL is not quoted.
    if path.contains('@') && start != "file" {
        bail!("the URL has an `@` after its host";
            hint: "give a branch, tag or commit with --rev; within a password, write `/` as %2F");
    }
    let (login, server) = authority.rsplit_once('@').unwrap_or(("", authority));
    // Only ssh needs its user. Elsewhere the user is one person's, or is itself a token.
    let user = if start == "ssh" { login.split(':').next().unwrap_or_default() } else { "" };
    let (host, port) = match server.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        Some((numbers, port)) => (numbers.replace(':', "."), port.trim_start_matches(':')),
        None => {
            server.split_once(':').map_or((server.to_owned(), ""), |(host, port)| (host.to_owned(), port))
        }
    };
    let has_host = !host.is_empty() || start == "file";
    if !(has_host && is_word(&host) && is_word(user) && port.bytes().all(|byte| byte.is_ascii_digit())) {
        bail!("the URL {} has no valid host", shown(url); hint: "{forms}");
    }
    Ok(format!("{start}://{user}{}{server}{path}", if user.is_empty() { "" } else { "@" }))
}

fn check_line(place: &str) -> Result<()> {
    if place.is_empty() {
        bail!("the URL or path is empty");
    }
    if place.contains(char::is_control) {
        bail!("the URL or path has a control character"; hint: "in undula.toml, write a path with `/`");
    }
    Ok(())
}

/// A name is a folder of the store and a word of a command line, on any system.
pub fn check_name(name: &str) -> Result<()> {
    let is_plain = name.chars().all(|it| it.is_alphanumeric() || "-_".contains(it));
    if !is_plain || name.starts_with('-') || !(1..=64).contains(&name.len()) {
        bail!("`{}` cannot be a recipe's name", shown(name);
            hint: "a name has up to 64 letters, digits, `_` and `-`, and does not start with `-`");
    }
    Ok(())
}

/// What `git check-ref-format` refuses is an expression or a refspec, not a name.
fn check_rev(rev: &str) -> Result<()> {
    let is_special = |it: char| it.is_control() || " ~^:?*[\\".contains(it);
    if rev.is_empty() || rev.starts_with('-') || rev.contains(is_special) || rev.contains("..") {
        bail!("`{}` is not the name of a branch, tag or commit", shown(rev));
    }
    Ok(())
}
