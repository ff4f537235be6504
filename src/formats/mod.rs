//! Reading and writing files, by extension or by `format`.

mod options;
mod segy;

use std::path::{Path, PathBuf};

pub use options::{Format, HeaderPlace, ReadOptions, WriteOptions};
pub use segy::SampleFormat;

use crate::array::Array;
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::traces::Traces;

/// What a file holds.
#[derive(Clone, Debug)]
pub enum Data {
    Traces(Traces),
    Array(Array),
}

/// Reads one file, or several as one survey. A path may be a pattern such as `line*.sgy`.
pub fn read(_runtime: &Runtime, _paths: &[PathBuf], _options: &ReadOptions) -> Result<Data> {
    bail!("no reader")
}

pub fn write(_runtime: &Runtime, _data: &Data, _path: &Path, _options: &WriteOptions) -> Result<()> {
    bail!("no writer")
}

/// What a file holds, in words: layout, axes, header ranges and anything odd.
pub fn info(_runtime: &Runtime, _path: &Path) -> Result<String> {
    bail!("no reader")
}
