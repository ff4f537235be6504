//! `undula.toml`: the recipes that a project asks for.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::request::{Request, check_name};
use super::text;
use crate::error::{Result, bail};

pub const MANIFEST: &str = "undula.toml";

#[derive(Clone)]
pub struct Manifest {
    #[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the commands read it"))]
    pub text: String,
    pub recipes: BTreeMap<String, Request>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(rename = "version")]
    _version: Option<IgnoredAny>,
    #[serde(default)]
    recipes: BTreeMap<String, Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `git` or `path`")]
struct Entry {
    git: Option<String>,
    path: Option<String>,
    rev: Option<String>,
}

impl Manifest {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(MANIFEST);
        Self::parse(&text::read(&path)?).map_err(|error| error.within(path.display()))
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let form = r#"under [recipes], each line is name = { git = "URL", rev = "v1" } or name = { path = "folder" }"#;
        let (file, text): (File, _) = text::parse(bytes, form)?;
        let mut recipes = BTreeMap::new();
        for (name, Entry { git, path, rev }) in file.recipes {
            check_name(&name)?;
            // They would share a folder on macOS and Windows.
            if let Some(twin) =
                recipes.keys().find(|other: &&String| other.to_lowercase() == name.to_lowercase())
            {
                bail!("the names `{twin}` and `{name}` differ only in case"; hint: "give one of them another name");
            }
            let request = Request::new(git.as_deref(), path.as_deref(), rev.as_deref());
            recipes.insert(name.clone(), request.map_err(|error| error.within(format!("recipe `{name}`")))?);
        }
        Ok(Self { text: text.to_owned(), recipes })
    }
}
