//! The RMS velocity at each image point.

use ndarray::{ArcArray, IxDyn};

use super::super::Velocity;
use super::super::section::metres_in;
use super::headers::{CDP, ILINE, XLINE};
use super::image::ImageGrid;
use super::plane::range;
use crate::array::{Array, Axis};
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::units::rounded;
use crate::traces::Sampling;

/// No medium is this slow in m/s, and no rock this fast in km/s or thousands of ft/s.
const SLOWEST: f64 = 30.0;
/// Just above the speed of light in ft/s.
const FASTEST: f64 = 1e9;

pub struct VelocityField {
    /// `[i, j, time]` in row-major order.
    values: ArcArray<f32, IxDyn>,
    shape: [usize; 3],
    /// Each sample's fractional index in time, and each column's along `i` and `j` if that matters.
    times: Vec<f32>,
    places: Vec<[f32; 2]>,
    pub slowest: f32,
}

/// The slowest and fastest value of a velocity that is plausible throughout.
pub fn checked_range(velocity: &Velocity, length_unit: &str) -> Result<[f64; 2]> {
    let fault = |value: f64| !(value.is_finite() && value > 0.0);
    let [slowest, fastest] = match velocity {
        Velocity::Constant(value) if fault(*value) => {
            bail!("the velocity must be positive and finite, not {value}")
        }
        Velocity::Constant(value) => [*value; 2],
        Velocity::Array(array) => {
            let shape = array.shape();
            if shape.len() > 3 || shape.contains(&0) {
                bail!(
                    "the velocity must be a number, [time], [i, time] or [i, j, time], not of shape {shape:?}"
                );
            }
            let values = array.cast::<f32>().map_err(|error| error.within("the velocity"))?;
            if let Some(flat) = values.iter().position(|&value| fault(value.into())) {
                let index: Vec<usize> = (0..shape.len())
                    .map(|axis| flat / shape[axis + 1..].iter().product::<usize>() % shape[axis])
                    .collect();
                bail!(
                    "the velocity must be positive and finite, but it is {} at {index:?}",
                    values[&index[..]]
                );
            }
            range(values.iter().map(|&value| value.into()))
        }
    };
    let unit = if length_unit.is_empty() { "m" } else { length_unit };
    if fastest < SLOWEST {
        bail!("a velocity of {} is plainly in km/s, not {unit}/s", rounded(fastest, 6);
            hint: "multiply km/s by 1000, or a radar velocity in m/ns by 1e9");
    } else if slowest < SLOWEST.min(fastest / 100.0) {
        bail!("the velocity runs from {} to {}, as if part of it were in km/s", rounded(slowest, 6), rounded(fastest, 6);
            hint: "give all of it in {unit}/s");
    }
    if fastest > FASTEST {
        bail!("a velocity of {} {unit}/s is faster than light", rounded(fastest, 6));
    }
    Ok([slowest, fastest])
}

/// How many seconds a unit of time is.
fn seconds_in(unit: &str) -> Option<f64> {
    match unit.to_lowercase().as_str() {
        "" | "s" | "sec" | "seconds" => Some(1.0),
        "ms" | "msec" => Some(1e-3),
        "us" | "µs" | "μs" => Some(1e-6),
        "ns" => Some(1e-9),
        "ps" => Some(1e-12),
        _ => None,
    }
}

impl VelocityField {
    pub fn new(
        runtime: &Runtime,
        velocity: &Velocity,
        slowest: f64,
        grid: &ImageGrid,
        sampling: &Sampling,
    ) -> Result<Self> {
        let array = match velocity {
            Velocity::Array(array) if !array.shape().is_empty() => array,
            _ => &Array::from_vec(vec![slowest]),
        };
        let (lateral, time) = array.axes().split_at(array.axes().len() - 1);
        let (counts, levels) = (&array.shape()[..lateral.len()], array.shape()[lateral.len()]);
        let times = time_indices(&time[0], levels, sampling)?;
        let mut shape = [1, 1, levels];
        let mut places = Vec::new();
        for (k, (axis, &count)) in
            lateral.iter().zip(counts).enumerate().filter(|(_, (_, count))| **count > 1)
        {
            // One lateral axis runs along a line, whichever of the grid's axes that is.
            let along = if lateral.len() == 1 && grid.shape[0] == 1 { 1 } else { k };
            let indices = match axis.is_index() {
                true if count == grid.shape[along] => {
                    (0..grid.len()).map(|c| grid.indices(c)[along] as f32).collect()
                }
                true if lateral.len() == 1 && count == grid.len() => (0..count).map(|c| c as f32).collect(),
                true => bail!("the velocity has the shape {:?}, but the image grid is {} x {}",
                    array.shape(), grid.shape[0], grid.shape[1];
                    hint: "give a velocity for each column, or give its axes an origin and step with `with_axes`"),
                false => lateral_indices(runtime, axis, count, along, grid)?,
            };
            shape[k] = count;
            places.resize(grid.len(), [0.0; 2]);
            places.iter_mut().zip(indices).for_each(|(place, index): (_, f32)| place[k] = index);
        }
        let values = array.cast::<f32>()?;
        if values.iter().zip(values.iter().take(levels).cycle()).all(|(a, b)| a == b) {
            places = Vec::new();
        }
        Ok(Self { values, shape, times, places, slowest: slowest as f32 })
    }

    pub fn is_lateral(&self) -> bool {
        !self.places.is_empty()
    }

    pub fn fill(&self, column: usize, velocity: &mut [f32]) {
        let values = self.values.as_slice().expect("a cast is in row-major order");
        let [ni, nj, levels] = self.shape;
        let [x, y] = self.places.get(column).copied().unwrap_or_default();
        velocity.fill(0.0);
        for (i, across) in neighbours(x, ni) {
            for (j, along) in neighbours(y, nj).into_iter().filter(|&(_, along)| across * along > 0.0) {
                let profile = &values[(i * nj + j) * levels..][..levels];
                for (value, &time) in velocity.iter_mut().zip(&self.times) {
                    let [(above, _), (below, share)] = neighbours(time, levels);
                    *value += across * along * (profile[above] + share * (profile[below] - profile[above]));
                }
            }
        }
    }
}

/// The two samples around a fractional index, with their shares.
fn neighbours(index: f32, count: usize) -> [(usize, f32); 2] {
    let low = (index as usize).min(count - 1);
    let share = index - low as f32;
    [(low, 1.0 - share), ((low + 1).min(count - 1), share)]
}

/// Where `values` lie on an axis of `count` samples; none if all lie over a step off one end.
fn locate(values: impl Iterator<Item = f64>, axis: &Axis, count: usize) -> Option<Vec<f64>> {
    let indices: Vec<f64> = values.map(|value| (value - axis.origin) / axis.step).collect();
    let ([low, high], last) = (range(indices.iter().copied()), (count - 1) as f64);
    (high >= -1.0 && low <= last + 1.0 && indices.iter().all(|index| index.is_finite())).then_some(indices)
}

fn held_at_ends(indices: &[f64], count: usize) -> Vec<f32> {
    indices.iter().map(|index| index.clamp(0.0, (count - 1) as f64) as f32).collect()
}

fn span(axis: &Axis, count: usize) -> String {
    format!("{} to {}", rounded(axis.origin, 9), rounded(axis.coordinate(count - 1), 9))
}

fn time_indices(axis: &Axis, count: usize, sampling: &Sampling) -> Result<Vec<f32>> {
    let samples = sampling.count;
    if count == 1 {
        return Ok(vec![0.0; samples]);
    }
    if axis.is_index() {
        if count != samples {
            bail!("the velocity has {count} samples in time, but the traces have {samples}";
                hint: "time is the last axis; if it is sampled otherwise, give its `step` with `with_axes`");
        }
        return Ok((0..samples).map(|k| k as f32).collect());
    }
    let unit = if axis.unit.is_empty() && axis.label == "depth" { &axis.label } else { &axis.unit };
    let Some(second) = seconds_in(unit) else {
        bail!("the velocity's last axis must be time, but it is in {unit}";
            hint: "time migration takes the RMS velocity against two-way time, not a model in depth");
    };
    let data = sampling.axis();
    let end = data.coordinate(samples - 1);
    // In milliseconds taken for seconds, the whole record would fall within the first step.
    let plausible = count == 2 || (axis.step * second).abs() <= end || !axis.unit.is_empty();
    match locate((0..samples).map(|k| data.coordinate(k) / second), axis, count) {
        Some(indices) if plausible => Ok(held_at_ends(&indices, count)),
        _ => {
            bail!("the velocity's times, {}, do not match the traces', {} s", span(axis, count), span(&data, samples);
            hint: "give its last axis the right `origin`, `step` and `unit` with `with_axes`")
        }
    }
}

/// An axis holds bin numbers or indices if so labelled; else the map coordinate that changes along the grid's axis;
/// else the distance from the grid's first bin.
fn lateral_indices(
    runtime: &Runtime,
    axis: &Axis,
    count: usize,
    along: usize,
    grid: &ImageGrid,
) -> Result<Vec<f32>> {
    let columns = || 0..grid.len();
    let metres = metres_in(&axis.unit).unwrap_or(1.0);
    let axis = &Axis { origin: metres * axis.origin, step: metres * axis.step, ..axis.clone() };
    let label = axis.label.to_lowercase();
    let name = match label.as_str() {
        "cdp" | "cmp" => Some(CDP),
        "iline" | "inline" => Some(ILINE),
        "xline" | "crossline" => Some(XLINE),
        _ => None,
    };
    let found = if let Some(name) = name {
        locate(grid.numbers[name].iter().map(|&number| number as f64), axis, count)
    } else if label == "trace" {
        locate(columns().map(|column| grid.indices(column)[along] as f64), axis, count)
    } else {
        let last = if along == 0 { grid.len() - grid.shape[1] } else { grid.shape[1] - 1 };
        let heading = grid.point(last) - grid.point(0);
        let (east, north) = (heading.re.abs(), heading.im.abs());
        let on_map = match label.as_str() {
            "x" | "cdpx" if grid.len() == 1 || north < 1e3 * east || !grid.is_line() => Some(true),
            "y" | "cdpy" if grid.len() == 1 || east < 1e3 * north || !grid.is_line() => Some(false),
            "distance" => None,
            _ if north + east == 0.0 => Some(along == 0),
            _ => (north < 1e-3 * east || east < 1e-3 * north).then_some(north < east),
        };
        let coordinate = |x: bool, column| if x { grid.point(column).re } else { grid.point(column).im };
        let distance = |column| grid.indices(column)[along] as f64 * grid.steps()[along];
        on_map.and_then(|x| locate(columns().map(|column| coordinate(x, column)), axis, count)).or_else(|| {
            let found = locate(columns().map(distance), axis, count)?;
            if label != "distance" {
                let span = span(axis, count);
                runtime.notice(format!(
                    "migrate: the velocity's axis from {span} is read as the distance from the grid's first bin"
                ));
            }
            Some(found)
        })
    };
    let Some(indices) = found else {
        bail!("the velocity's axis from {} misses the image of {grid}", span(axis, count);
            hint: "a lateral axis holds map coordinates, distances from the first bin, or the numbers \
                that its label names: `cdp`, `iline` or `xline`");
    };
    let inside = indices.iter().filter(|index| (-0.01..count as f64 - 0.99).contains(*index)).count();
    if 2 * inside < indices.len() {
        runtime.warn(format!(
            "migrate: the velocity's axis from {} covers only {}% of the image of {grid}; \
             the rest takes the velocity at its ends",
            span(axis, count),
            100 * inside / indices.len()
        ));
    }
    Ok(held_at_ends(&indices, count))
}
