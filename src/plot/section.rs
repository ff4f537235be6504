//! Which traces a picture shows, and how they are labelled.

use std::collections::{BTreeSet, HashSet};

use super::ruler::Ruler;
use crate::array::{self, Array, Axis, Index, Selection, UnaryOp};
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::traces::Traces;

/// Traces side by side, of which none has been read yet. There is at least one sample.
pub struct Section<'a> {
    source: Source<'a>,
    pub traces: usize,
    pub samples: usize,
    pub across: Ruler,
    pub down: Axis,
    /// What the values are.
    pub quantity: &'static str,
    /// What part of the subject this is, when it is not the whole.
    pub part: Option<String>,
}

enum Source<'a> {
    /// With the rows to show, unless that is all of them.
    Traces(&'a Traces, Option<Vec<usize>>),
    Matrix(Array),
}

/// Larger magnitudes are drawn as this, so that sums and differences stay finite.
pub const LARGEST: f64 = f64::MAX / 16.0;

impl<'a> Section<'a> {
    pub fn of_array(runtime: &Runtime, array: &Array) -> Result<Self> {
        let shape = array.shape();
        if shape.contains(&0) {
            bail!("there is nothing to draw in an array of shape {shape:?}");
        }
        let (mut matrix, part) = match *shape {
            [samples] => (array.reshape(&[1, samples as i64])?, None),
            [_, _] => (array.clone(), None),
            [slices, _, _] => {
                let (middle, axis) = (slices / 2, &array.axes()[0]);
                let name = if axis.label.is_empty() { "axis 0" } else { &axis.label };
                let place =
                    format!("{name} at {:.7} {}", array::Scalar::Float(axis.coordinate(middle)), axis.unit);
                let part = format!("{}, the middle of {slices} slices", place.trim_end());
                (array.select(runtime, &Selection::Axes(vec![Index::At(middle as i64)]))?, Some(part))
            }
            _ => bail!(
                "cannot draw an array of shape {shape:?}";
                hint: "a picture needs 1, 2 or 3 axes: index or reshape the array first"
            ),
        };
        let is_complex = matrix.dtype().is_complex();
        if is_complex {
            matrix = array::unary(runtime, UnaryOp::Abs, &matrix)?;
        }
        let (traces, samples) = (matrix.shape()[0], matrix.shape()[1]);
        Ok(Self {
            traces,
            samples,
            across: Ruler::along(&matrix.axes()[0], traces),
            down: if shape.len() == 1 { array.axes()[0].clone() } else { matrix.axes()[1].clone() },
            quantity: if is_complex { "magnitude" } else { "" },
            part,
            source: Source::Matrix(matrix),
        })
    }

    pub fn of_traces(runtime: &Runtime, traces: &'a Traces, key: Option<&str>) -> Result<Self> {
        let samples = traces.sampling().count;
        if traces.len() == 0 || samples == 0 {
            bail!("there is nothing to draw in {} traces of {samples} samples", traces.len());
        }
        let names = ["iline", "xline", "offset", "cdp", "fldr"];
        let [iline, xline, offset, cdp, fldr] = traces.columns(runtime, names)?;
        let (rows, part) = middle_inline(&iline, &xline)?.unzip();
        let shown = |column: &Array| -> Result<Vec<f64>> {
            let all = column.cast::<f64>()?;
            Ok(rows.as_ref().map_or_else(
                || all.iter().copied().collect(),
                |rows| rows.iter().map(|&row| all[row]).collect(),
            ))
        };
        let count = rows.as_ref().map_or(traces.len(), Vec::len);

        let mut labels = None;
        if let Some(name) = key {
            let [column] = traces.columns(runtime, [name])?;
            labels = Some((name, shown(&column)?));
        } else {
            let ilines = shown(&iline)?;
            let is_inline = ilines[0] != 0.0 && ilines.iter().all(|&number| number == ilines[0]);
            let usual =
                [("offset", &offset), ("cdp", &cdp), ("xline", &xline), ("iline", &iline), ("fldr", &fldr)];
            for (name, column) in is_inline.then_some(("xline", &xline)).into_iter().chain(usual) {
                let values = shown(column)?;
                if values[0] != values[count - 1] && (values.is_sorted() || values.iter().rev().is_sorted()) {
                    labels = Some((name, values));
                    break;
                }
            }
        }
        let across = match labels {
            Some((name, values)) => {
                let is_length = ["offset", "sx", "sy", "gx", "gy", "cdpx", "cdpy"].contains(&name);
                Ruler::of_header(name, if is_length { traces.length_unit() } else { "" }, &values)
            }
            None => Ruler::along(&Axis::new("trace", "", 0.0, 1.0), count),
        };
        let (source, down) = (Source::Traces(traces, rows), traces.sampling().axis());
        Ok(Self { source, traces: count, samples, across, down, quantity: "amplitude", part })
    }

    pub fn is_traces(&self) -> bool {
        matches!(self.source, Source::Traces(..))
    }

    /// The given traces one after another, with NaN for any sample that is not finite.
    pub fn read(&self, runtime: &Runtime, numbers: &[usize]) -> Result<Vec<f64>> {
        let drawable = |value: f64| if value.is_finite() { value.clamp(-LARGEST, LARGEST) } else { f64::NAN };
        match &self.source {
            Source::Traces(traces, shown) => {
                let rows: Vec<usize> =
                    numbers.iter().map(|&k| shown.as_ref().map_or(k, |rows| rows[k])).collect();
                let mut samples = vec![0.0; rows.len() * self.samples];
                traces.read_samples(&rows, &mut samples)?;
                Ok(samples.into_iter().map(|sample| drawable(sample.into())).collect())
            }
            Source::Matrix(matrix) => {
                let mut samples = Vec::with_capacity(numbers.len() * self.samples);
                for &number in numbers {
                    let row = matrix.select(runtime, &Selection::Axes(vec![Index::At(number as i64)]))?;
                    samples.extend(row.cast::<f64>()?.iter().copied().map(drawable));
                }
                Ok(samples)
            }
        }
    }
}

/// If the traces cover an area, the rows of the middle inline in order of crossline, and a note that says so.
fn middle_inline(iline: &Array, xline: &Array) -> Result<Option<(Vec<usize>, String)>> {
    let (iline, xline) = (iline.cast::<i64>()?, xline.cast::<i64>()?);
    let mut bins = HashSet::new();
    let (mut ilines, mut xlines) = (BTreeSet::new(), HashSet::new());
    for (&i, &j) in iline.iter().zip(&xline) {
        if bins.insert((i, j)) {
            ilines.insert(i);
            xlines.insert(j);
        }
    }
    // A line that crosses a grid passes through fewer bins than this.
    if bins.len() < ilines.len() + xlines.len() {
        return Ok(None);
    }
    Ok(ilines.iter().nth(ilines.len() / 2).map(|&middle| {
        let mut rows: Vec<usize> = (0..iline.len()).filter(|&row| iline[row] == middle).collect();
        rows.sort_by_key(|&row| xline[row]);
        (rows, format!("iline {middle}, the middle of {} inlines", ilines.len()))
    }))
}
