//! Reading and writing files, by extension or by `format`.

mod delays;
mod npy;
mod options;
mod segy;
mod survey;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

pub use options::{Format, HeaderPlace, ReadOptions, WriteOptions};

use crate::array::{Array, Values};
use crate::error::{Error, Result, bail};
use crate::runtime::Runtime;
use crate::runtime::units::{bytes, rounded};
use crate::traces::fields::Family;
use crate::traces::header::ByteOrder;
use crate::traces::{Sampling, TraceOptions, Traces};

/// What a file holds.
#[derive(Clone, Debug)]
pub enum Data {
    Traces(Traces),
    Array(Array),
}

/// Reads one file, or several as one survey. A path may be a pattern such as `line*.sgy`.
pub fn read(runtime: &Runtime, paths: &[PathBuf], options: &ReadOptions) -> Result<Data> {
    Sampling::check(options.dt, options.t0)?;
    let paths = paths.iter().map(|path| runtime.matching(path)).collect::<Result<Vec<_>>>()?.concat();
    let mut sets = Vec::new();
    for path in &paths {
        let file = runtime.open(path)?;
        let in_file = |error: Error| error.within(path.display());
        let format = Format::of(path, options.format)?;
        if format == Format::Npy {
            if paths.len() > 1 {
                bail!("{} holds an array, and only traces are read as one survey", path.display();
                    hint: "read the files one by one");
            }
            if let Some(option) = options.first_for_traces() {
                bail!("{} holds an array, and the option `{option}` is for SEG-Y and SU", path.display());
            }
            return Ok(Data::Array(npy::read(runtime, &file).map_err(in_file)?.0));
        }
        let cache_bytes = runtime.memory() / 8 / paths.len() as u64;
        let opened = segy::open(runtime, file, format, options, cache_bytes).map_err(in_file)?;
        for warning in &opened.remarks.warnings {
            runtime.warn(format!("{}: {warning}", path.display()));
        }
        sets.push(opened.traces);
    }
    match sets.as_slice() {
        [] => bail!("there are no files to read"),
        [traces] => Ok(Data::Traces(traces.clone())),
        _ => survey::join(runtime, &paths, &sets, options).map(Data::Traces),
    }
}

pub fn write(runtime: &Runtime, data: &Data, path: &Path, options: &WriteOptions) -> Result<()> {
    let family = match (Format::of(path, options.format)?, data) {
        (Format::Segy, _) => Family::Segy,
        (Format::Su, _) => Family::Su,
        (Format::Npy, _) if options.endian.is_some() => bail!("the option `endian` is for SEG-Y and SU"),
        (Format::Npy, Data::Array(array)) => return npy::write_array(runtime, array, path),
        (Format::Npy, Data::Traces(traces)) => return npy::write_traces(runtime, traces, path),
    };
    let traces = match data {
        Data::Traces(traces) => traces,
        Data::Array(array) => &section_as_traces(array)?,
    };
    segy::write(runtime, traces, path, family, options.endian.unwrap_or(ByteOrder::Big))
}

fn section_as_traces(section: &Array) -> Result<Traces> {
    let traces = Traces::from_array(section, TraceOptions::default())?;
    if traces.sampling().dt.is_none() {
        bail!("the array's last axis has no step to serve as the sample interval";
            hint: "make traces of it first, as in traces(a, #{{ dt: 0.004 }})");
    }
    traces.with_bins_of(section)
}

/// What a file holds, in words: layout, axes, header ranges and anything odd.
pub fn info(runtime: &Runtime, path: &Path) -> Result<String> {
    let file = runtime.open(path)?;
    let title = format!("file      {}, {}", path.display(), bytes(file.len() as f64));
    let lines = match Format::of(path, None)? {
        Format::Npy => npy::read(runtime, &file).and_then(|(array, kind)| describe_array(&array, &kind)),
        format => segy::open(runtime, file, format, &ReadOptions::default(), runtime.memory() / 8)
            .and_then(|opened| segy::describe(runtime, &opened)),
    };
    Ok(format!("{title}\n{}", lines.map_err(|error| error.within(path.display()))?.join("\n")))
}

fn describe_array(array: &Array, kind: &str) -> Result<Vec<String>> {
    let mut lines = vec![
        format!("format    {kind}"),
        format!("shape     {:?}", array.shape()),
        format!("read as   {}", array.dtype().name()),
    ];
    let range = match array.values() {
        Values::Float32(values) => Some(value_range(values.iter().map(|&value| value.into()))),
        _ if array.dtype().is_complex() => None,
        _ => Some(value_range(array.cast::<f64>()?.iter().copied())),
    };
    lines.extend(range.map(|range| format!("values    {range}")));
    Ok(lines)
}

/// The least and the greatest finite value, and how many are not finite.
fn value_range(values: impl Iterator<Item = f64>) -> String {
    let (mut least, mut greatest, mut others) = (f64::INFINITY, f64::NEG_INFINITY, 0_u64);
    for value in values {
        if value.is_finite() {
            (least, greatest) = (least.min(value), greatest.max(value));
        } else {
            others += 1;
        }
    }
    let range = if least > greatest {
        "none finite".into()
    } else {
        format!("{} to {}", rounded(least, 6), rounded(greatest, 6))
    };
    if others == 0 { range } else { format!("{range}, and {others} NaN or infinite") }
}
