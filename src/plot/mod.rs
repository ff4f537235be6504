//! Pictures of traces and arrays.

mod canvas;
mod curve;
mod figure;
mod image;
mod options;
mod resample;
mod ruler;
mod section;
#[cfg(test)]
mod tests;

use std::path::Path;

pub use options::{Colormap, Options};

use crate::array::Array;
use crate::error::{Error, Result, bail};
use crate::runtime::Runtime;
use crate::traces::Traces;
use section::Section;

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Traces(&'a Traces),
    Array(&'a Array),
}

/// Writes a PNG file: a curve for one trace or a 1-D array, and otherwise a section with the last axis down.
pub fn write(runtime: &Runtime, subject: Subject<'_>, path: Option<&Path>, options: &Options) -> Result<()> {
    let Some(path) = path else {
        bail!("a picture needs a file to go in"; hint: "give a path, as in plot(data, \"section.png\")");
    };
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
        bail!("cannot write a picture to {}", path.display(); hint: "pictures are PNG files: end the name in .png");
    }
    options.check()?;
    let section = match subject {
        Subject::Traces(traces) => Section::of_traces(runtime, traces, options.key.as_deref())?,
        Subject::Array(_) if options.key.is_some() => {
            bail!("`key` names a header, and an array has none"; hint: "label an array's axes with with_axes")
        }
        Subject::Array(array) => Section::of_array(runtime, array)?,
    };
    if let Some(part) = &section.part {
        runtime.notice(format!("{} shows {part}", path.display()));
    }
    let draw = if section.traces == 1 { curve::draw } else { image::draw };
    let canvas = draw(runtime, &section, options)?;
    runtime.create(path, |file| canvas.encode(file).map_err(|cause| Error::io("write", path, cause)))
}
