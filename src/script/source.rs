//! The text of a script, and the name that messages give it.

use std::io::Read;
use std::path::Path;

use crate::error::{Error, Result, bail};
use crate::runtime::{Runtime, units};

const MOST_BYTES: u64 = 16 << 20;

#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    text: String,
}

impl Source {
    pub fn new(name: &str, text: &str) -> Self {
        let mut text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        if text.starts_with("#!") {
            text.replace_range(..2, "// ");
        }
        Self { name: name.to_owned(), text }
    }

    pub fn from_file(runtime: &Runtime, path: &Path) -> Result<Self> {
        let file = runtime.open(path)?;
        let mut bytes = vec![0; file.len().min(MOST_BYTES + 1) as usize];
        file.read_at(0, &mut bytes)?;
        Self::from_reader(&path.display().to_string(), bytes.as_slice())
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

    pub(super) fn after(&self, earlier: &str) -> Self {
        Self { name: self.name.clone(), text: format!("{earlier}{}", self.text) }
    }
}
