//! A folder with an `undula.toml`, and where it keeps its recipes.

use std::path::{Path, PathBuf};

use super::manifest::MANIFEST;
use crate::error::{Result, bail};

pub const PRIVATE: &str = ".undula";
const STORE: &str = ".undula/recipes";

pub struct Project {
    /// Absolute, and through no link.
    pub folder: PathBuf,
}

impl Project {
    /// The project that `folder` lies in, and the installed recipe if it lies in one.
    pub fn around(folder: &Path) -> Option<(Self, Option<String>)> {
        let folder = Path::new(".").join(folder).canonicalize().ok()?;
        // An installed recipe may bring an undula.toml, which does not make it a project.
        let recipe = folder.ancestors().find(|above| above.parent().is_some_and(|it| it.ends_with(STORE)));
        let start = recipe.and_then(Path::parent).unwrap_or(&folder);
        let project = start.ancestors().find(|above| above.join(MANIFEST).exists())?;
        let owner = recipe.and_then(Path::file_name).map(|name| name.to_string_lossy().into_owned());
        Some((Self { folder: project.to_owned() }, owner))
    }

    pub fn store(&self) -> PathBuf {
        self.folder.join(STORE)
    }

    pub fn check_store(&self) -> Result<()> {
        refuse_link(&self.folder.join(PRIVATE))?;
        refuse_link(&self.store())
    }
}

/// A cloned project can bring links, and the store's files are read, replaced and deleted.
pub fn refuse_link(path: &Path) -> Result<()> {
    if path.is_symlink() {
        bail!("{} is a symbolic link, and the store must lie in the project", path.display();
            hint: "delete the link, then run `undula recipe sync`");
    }
    Ok(())
}
