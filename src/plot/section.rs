//! Which traces a picture shows, and how they are labelled.

use std::collections::{BTreeSet, HashSet};

use ndarray::{ArcArray, Ix2, s};

use super::Options;
use super::ruler::Ruler;
use crate::array::{self, Array, Axis, DType, Index, Selection, UnaryOp};
use crate::error::{Result, bail};
use crate::formats::Data;
use crate::runtime::Runtime;
use crate::runtime::units::rounded;
use crate::signal::fft;
use crate::traces::Traces;

/// Traces side by side, of which none has been read yet. There is at least one sample.
pub struct Section<'a> {
    source: Source<'a>,
    /// The source's rows that are shown, unless that is all of them.
    rows: Option<Vec<usize>>,
    first_sample: usize,
    pub traces: usize,
    pub samples: usize,
    pub across: Across,
    pub down: Axis,
    /// What the values are.
    pub quantity: &'static str,
    /// Whether they are the magnitudes of complex numbers.
    pub is_complex: bool,
    /// What part of the subject this is, when it is not the whole.
    pub part: Option<String>,
}

enum Source<'a> {
    Traces(&'a Traces),
    Singles(ArcArray<f32, Ix2>),
    Doubles(ArcArray<f64, Ix2>),
}

/// What tells one trace from the next.
pub enum Across {
    Axis(Axis),
    Header { name: String, unit: String, values: Vec<f64> },
}

/// Larger magnitudes are drawn as this, so that sums and differences stay finite.
pub const LARGEST: f64 = f64::MAX / 16.0;

/// NaN for any value that is not finite.
pub fn drawable(value: f64) -> f64 {
    if value.is_finite() { value.clamp(-LARGEST, LARGEST) } else { f64::NAN }
}

impl<'a> Section<'a> {
    pub fn of(runtime: &Runtime, subject: &'a Data, options: &Options) -> Result<Self> {
        match subject {
            Data::Traces(traces) => Self::of_traces(runtime, traces, options.key.as_deref()),
            Data::Array(_) if options.key.is_some() => {
                bail!("`key` names a header, and an array has none"; hint: "label an array's axes with with_axes")
            }
            Data::Array(array) if options.x.is_empty() => {
                Self::of_array(runtime, &in_rising_order(runtime, array)?)
            }
            Data::Array(array) => Self::of_array(runtime, array),
        }
    }

    pub fn of_array(runtime: &Runtime, array: &Array) -> Result<Self> {
        let (shape, axes) = (array.shape(), array.axes());
        if shape.contains(&0) {
            bail!("there is nothing to draw in an array of shape {shape:?}");
        }
        // An axis of one position is not drawn.
        let mut long: Vec<usize> = (0..shape.len()).filter(|&axis| shape[axis] > 1).collect();
        let (mut shown, mut part) = (array.clone(), None);
        if shape.is_empty() || long.len() > 3 {
            bail!(
                "cannot draw an array of shape {shape:?}";
                hint: "a picture needs 1, 2 or 3 axes: index or reshape the array first"
            );
        } else if long.len() == 3 {
            let number = long.remove(0);
            let (slices, axis) = (shape[number], &axes[number]);
            let name = if axis.label.is_empty() { &format!("axis {number}") } else { &axis.label };
            let place = format!("{name} at {} {}", rounded(axis.coordinate(slices / 2), 7), axis.unit);
            part = Some(format!("{}, the middle of {slices} slices", place.trim_end()));
            let indexes = (0..number).map(|_| 0).chain([slices as i64 / 2]).map(Index::At);
            shown = array.select(runtime, &Selection::Axes(indexes.collect()))?;
        }
        let last = long.pop().unwrap_or(shape.len() - 1);
        let (traces, across) = long.pop().map_or((1, Axis::default()), |k| (shape[k], axes[k].clone()));
        let is_complex = shown.dtype().is_complex();
        if is_complex {
            shown = array::unary(runtime, UnaryOp::Abs, &shown)?;
        }
        let (lengths, whole) = ([traces, shape[last]], "the other axes have one position");
        let source = match shown.dtype() {
            DType::Float32 => {
                Source::Singles(shown.host(runtime)?.into_shape_with_order(lengths).expect(whole))
            }
            _ => Source::Doubles(shown.host(runtime)?.into_shape_with_order(lengths).expect(whole)),
        };
        Ok(Self {
            source,
            rows: None,
            first_sample: 0,
            traces,
            samples: shape[last],
            across: Across::Axis(across),
            down: axes[last].clone(),
            quantity: if is_complex { "magnitude" } else { "" },
            is_complex,
            part,
        })
    }

    pub fn of_traces(runtime: &Runtime, traces: &'a Traces, key: Option<&str>) -> Result<Self> {
        let samples = traces.sampling().count;
        if traces.len() == 0 || samples == 0 {
            bail!("there is nothing to draw in {} traces of {samples} samples", traces.len());
        }
        let names = ["iline", "xline", "offset", "cdp", "fldr"];
        let [iline, xline, offset, cdp, fldr] = traces.columns(runtime, names)?;
        let (rows, part) = middle_inline(runtime, &iline, &xline)?.unzip();
        let shown = |column: &Array| -> Result<Vec<f64>> {
            let all = column.host::<f64>(runtime)?;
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
                let unit = if is_length { traces.length_unit() } else { "" };
                Across::Header { name: name.to_owned(), unit: unit.to_owned(), values }
            }
            None => Across::Axis(Axis::new("trace", "", 0.0, 1.0)),
        };
        Ok(Self {
            source: Source::Traces(traces),
            rows,
            first_sample: 0,
            traces: count,
            samples,
            across,
            down: traces.sampling().axis(),
            quantity: "amplitude",
            is_complex: false,
            part,
        })
    }

    pub fn is_traces(&self) -> bool {
        matches!(self.source, Source::Traces(..))
    }

    /// Whether it is a record or an image of waves, rather than any other matrix.
    pub fn is_seismic(&self) -> bool {
        let (label, unit) = (self.down.label.to_lowercase(), self.down.unit.as_str());
        self.is_traces() || ["time", "depth"].contains(&label.as_str()) || ["s", "ms"].contains(&unit)
    }

    /// Turns a matrix that is indexed `[y, x]`, as photographs are.
    pub fn lay_x_across(&mut self) {
        let Across::Axis(across) = &mut self.across else { return };
        if ["x", "x wavenumber", "column"].contains(&self.down.label.as_str()) {
            match &mut self.source {
                Source::Traces(_) => return,
                Source::Singles(matrix) => matrix.swap_axes(0, 1),
                Source::Doubles(matrix) => matrix.swap_axes(0, 1),
            }
            std::mem::swap(across, &mut self.down);
            std::mem::swap(&mut self.traces, &mut self.samples);
        }
    }

    /// Keeps the traces and the samples whose coordinates lie within the limits.
    pub fn crop(&mut self, across: Option<[f64; 2]>, down: Option<[f64; 2]>) -> Result<()> {
        if let Some(limits) = across {
            let kept = match &mut self.across {
                Across::Axis(axis) => crop_axis("xlim", axis, self.traces, limits)?,
                Across::Header { values, .. } => {
                    let kept = within("xlim", values, limits, 0.0)?;
                    *values = kept.iter().map(|&k| values[k]).collect();
                    kept
                }
            };
            self.traces = kept.len();
            self.rows = Some(kept.into_iter().map(|number| self.row(number)).collect());
        }
        if let Some(limits) = down {
            let kept = crop_axis("ylim", &mut self.down, self.samples, limits)?;
            (self.first_sample, self.samples) = (kept[0], kept.len());
        }
        Ok(())
    }

    pub fn ruler_across(&self, label: Option<&str>) -> Ruler {
        match &self.across {
            Across::Axis(axis) => Ruler::along(axis, label, self.traces, false),
            Across::Header { name, unit, values } => Ruler::of_header(name, unit, label, values),
        }
    }

    fn row(&self, number: usize) -> usize {
        self.rows.as_ref().map_or(number, |rows| rows[number])
    }

    /// The given traces one after another, with NaN for any sample that is not finite.
    pub fn read(&self, numbers: &[usize]) -> Result<Vec<f64>> {
        let rows: Vec<usize> = numbers.iter().map(|&number| self.row(number)).collect();
        let window = self.first_sample..self.first_sample + self.samples;
        let mut values = Vec::with_capacity(rows.len() * self.samples);
        match &self.source {
            Source::Traces(traces) => {
                let mut samples = vec![0.0; rows.len() * traces.sampling().count];
                traces.read_samples(&rows, &mut samples)?;
                let shown = samples.chunks(traces.sampling().count).flat_map(|trace| &trace[window.clone()]);
                values.extend(shown.map(|&sample| f64::from(sample)));
            }
            Source::Singles(matrix) => {
                let shown = rows.iter().flat_map(|&row| matrix.slice(s![row, window.clone()]));
                values.extend(shown.map(|&sample| f64::from(sample)));
            }
            Source::Doubles(matrix) => {
                values.extend(rows.iter().flat_map(|&row| matrix.slice(s![row, window.clone()])));
            }
        }
        Ok(values.into_iter().map(drawable).collect())
    }
}

/// A transform puts the negative frequencies after the positive ones, and a picture needs them before.
/// Where only some of each are there, the negative ones are shown at their aliases.
fn in_rising_order(runtime: &Runtime, array: &Array) -> Result<Array> {
    let is_as_transformed = |&number: &usize| {
        let (axis, length) = (&array.axes()[number], array.shape()[number]);
        let is_whole = axis.signal.as_ref().is_some_and(|signal| signal.wraps && signal.length == length);
        is_whole && axis.origin == 0.0
    };
    let along: Vec<usize> = (0..array.shape().len()).filter(is_as_transformed).collect();
    let array = fft::shift(runtime, array, &along, false)?;
    let even = |axis: &Axis| Axis::new(&axis.label, &axis.unit, axis.coordinate(0), axis.step);
    let axes = array.axes().iter().map(even).collect();
    array.with_axes(axes)
}

/// The positions of an axis that lie within the limits. The axis then starts at the first.
fn crop_axis(name: &str, axis: &mut Axis, count: usize, limits: [f64; 2]) -> Result<Vec<usize>> {
    let coordinates: Vec<f64> = (0..count).map(|k| axis.coordinate(k)).collect();
    let kept = within(name, &coordinates, limits, 1e-6 * axis.step.abs())?;
    axis.origin = coordinates[kept[0]];
    Ok(kept)
}

fn within(name: &str, coordinates: &[f64], [a, b]: [f64; 2], rounding: f64) -> Result<Vec<usize>> {
    let range = a.min(b) - rounding..=a.max(b) + rounding;
    let kept: Vec<usize> = (0..coordinates.len()).filter(|&k| range.contains(&coordinates[k])).collect();
    if kept.is_empty() {
        let [first, last] = [0, coordinates.len() - 1].map(|k| rounded(coordinates[k], 7));
        bail!("`{name}` is {:?}, where the image has no samples", [a, b]; hint: "they run from {first} to {last}");
    }
    Ok(kept)
}

/// If the traces cover an area, the rows of the middle inline in order of crossline, and a note that says so.
fn middle_inline(runtime: &Runtime, iline: &Array, xline: &Array) -> Result<Option<(Vec<usize>, String)>> {
    let (iline, xline) = (iline.host::<i64>(runtime)?, xline.host::<i64>(runtime)?);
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
