//! Binary files that do not describe themselves.

use std::path::Path;

use super::binary::{self, Stored, Word};
use super::{Data, ReadOptions, WriteOptions};
use crate::array::Array;
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::files::SharedFile;
use crate::traces::header::ByteOrder;

/// The array, and a line that says how the file was taken.
pub fn read(runtime: &Runtime, file: &SharedFile, options: &ReadOptions) -> Result<(Array, String)> {
    let (word, start) = (options.dtype.unwrap_or(Word::FLOAT32), options.skip.unwrap_or(0));
    let Some(held) = file.len().checked_sub(start) else {
        bail!("`skip` is {start} bytes, and the file holds {}", file.len());
    };
    let (name, lengths) = (word.name().unwrap_or_default(), options.shape.as_deref().unwrap_or(&[-1]));
    let known = lengths.iter().filter(|&&length| length != -1);
    let needed = known.map(|&length| length as f64).product::<f64>() * word.1 as f64;
    let is_open = lengths.contains(&-1);
    if if is_open { held as f64 % needed != 0.0 } else { held as f64 != needed } {
        bail!(
            "{name} of shape {lengths:?} needs {}{needed} bytes, and the file holds {held}{}",
            if is_open { "a multiple of " } else { "" },
            if start > 0 { " after those skipped" } else { "" };
            hint: "check `shape` and `dtype`; `skip` passes over a header, and a length of -1 takes what fits"
        );
    }
    let length = |&length: &i64| if length == -1 { (held as f64 / needed) as usize } else { length as usize };
    let (shape, order) = (lengths.iter().map(length).collect(), options.endian.unwrap_or(ByteOrder::Little));
    let array = Stored { file, start, shape, word, order, is_fortran: false }.read(runtime)?;
    let endian = if order == ByteOrder::Big { "big" } else { "little" };
    Ok((array, format!("raw binary, which does not state its layout: taken as {endian}-endian {name}")))
}

pub fn write(runtime: &Runtime, data: &Data, path: &Path, options: &WriteOptions) -> Result<()> {
    let word = options.dtype.unwrap_or(Word::of(data.dtype()));
    binary::write(runtime, data, path, &[], word, options.endian.unwrap_or(ByteOrder::Little))?;
    if options.dtype.is_none() && word != Word::FLOAT32 {
        let name = data.dtype().name();
        runtime.notice(format!("{} holds {name}: read it with #{{ dtype: \"{name}\" }}", path.display()));
    }
    Ok(())
}
