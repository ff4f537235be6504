//! Several files read as one survey.

use std::path::PathBuf;

use super::ReadOptions;
use super::delays::common_axis;
use crate::array::Array;
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::traces::{Sampling, Traces};

/// Joins the files' traces on one time axis, and numbers the files from 0 in a column.
pub fn join(runtime: &Runtime, paths: &[PathBuf], sets: &[Traces], options: &ReadOptions) -> Result<Traces> {
    let axes: Vec<Sampling> = sets.iter().map(|set| set.sampling().clone()).collect();
    if let Some(other) = axes.iter().position(|axis| !axis.has_interval_of(&axes[0])) {
        bail!("the files' sample intervals differ: {} has {}, but {} has {}",
            paths[0].display(), axes[0], paths[other].display(), axes[other];
            hint: "read them one by one; or if their headers are wrong, give the true interval as `dt`");
    }
    let common = common_axis(&axes, options.align)?;
    if let Some(other) = axes.iter().position(|axis| !axis.matches(&axes[0])) {
        let (first, other) = (paths[0].display(), paths[other].display());
        runtime
            .warn(format!("{first} and {other} differ in delay or length, so all get one axis of {common}"));
    }
    let aligned: Vec<Traces> = sets.iter().map(|set| set.on_axis(runtime, &common)).collect::<Result<_>>()?;
    let files = sets.iter().zip(0_i64..).flat_map(|(set, file)| std::iter::repeat_n(file, set.len()));
    Traces::concatenate(runtime, &aligned)?.with_column(Traces::FILE_COLUMN, Array::from_vec(files.collect()))
}
