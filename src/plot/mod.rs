//! Pictures of traces and arrays.

mod options;

use std::path::Path;

pub use options::{Colormap, Options};

use crate::array::Array;
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::traces::Traces;

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Traces(&'a Traces),
    Array(&'a Array),
}

/// Writes a PNG file.
pub fn write(
    _runtime: &Runtime,
    _subject: Subject<'_>,
    _path: Option<&Path>,
    _options: &Options,
) -> Result<()> {
    bail!("no figure")
}
