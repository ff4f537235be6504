//! The RMS velocity at each image point.

use ndarray::{ArcArray, IxDyn};

use super::headers::{CDP, ILINE, XLINE};
use super::places::Scene;
use crate::array::{Array, Axis, elements};
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::seismic::velocity::{Blend, Picks, Velocity, extent, held_at_ends, locate, time_indices};
use crate::traces::{Sampling, counts_only};

pub struct VelocityField {
    /// Functions of time, one after another, with `levels` values each.
    values: ArcArray<f32, IxDyn>,
    levels: usize,
    /// Each sample's fractional index among those. Delayed traces are extended up to time zero.
    times: Vec<f32>,
    places: Places,
    /// Between picks it is `1 / v^2` that is linear.
    blends_slowness: bool,
    pub slowest: f32,
}

/// Where each column lies among the functions.
enum Places {
    /// They are all the same.
    Anywhere,
    /// Fractional indexes into `[i, j]` of this shape.
    OnGrid([usize; 2], Vec<[f32; 2]>),
    Among(Vec<Blend>),
}

impl VelocityField {
    pub fn new(scene: Scene, velocity: &Velocity, slowest: f64, sampling: &Sampling) -> Result<Self> {
        let dt = sampling.interval()?;
        let above = (sampling.t0 / dt) as usize;
        let extended = Sampling::time(above + sampling.count, dt, sampling.t0 - above as f64 * dt);
        let array = match velocity {
            Velocity::Array(array) if !array.shape().is_empty() => array.clone(),
            Velocity::Array(_) | Velocity::Constant(_) => Array::from_vec(vec![slowest]),
            Velocity::Traces(traces) if traces.sampling().dt.is_none() => {
                traces.data(scene.runtime)?.with_axes(vec![Axis::default(); 2])?
            }
            Velocity::Traces(traces) => traces.data(scene.runtime)?,
            Velocity::Picks(picks) => sampled(scene.runtime, picks, &extended)?,
        };
        let (values, last) = (array.cast::<f32>()?, array.shape().len() - 1);
        let (time, levels) = (&array.axes()[last], array.shape()[last]);
        let times = if let Velocity::Picks(_) = velocity {
            (0..levels).map(|level| level as f32).collect()
        } else {
            let own = time_indices(time, levels, sampling)?;
            let earlier =
                if time.is_index() { vec![0.0; above] } else { time_indices(time, levels, &extended)? };
            [&earlier[..above], &own].concat()
        };
        let is_uniform = values.iter().zip(values.iter().take(levels).cycle()).all(|(a, b)| a == b);
        let places = match velocity {
            Velocity::Traces(traces) if !is_uniform => Places::Among(scene.among_traces(traces)?),
            Velocity::Picks(picks) if !is_uniform => {
                let sites: Vec<_> = picks.functions().iter().map(|function| function.place).collect();
                Places::Among(scene.by_numbers(picks.keys(), &sites, "picks")?)
            }
            Velocity::Array(_) => {
                Some(on_grid(scene, &array)?).filter(|_| !is_uniform).unwrap_or(Places::Anywhere)
            }
            _ => Places::Anywhere,
        };
        let blends_slowness = matches!(velocity, Velocity::Picks(_)) && !is_uniform;
        Ok(Self { values, levels, times, places, blends_slowness, slowest: slowest as f32 })
    }

    pub fn is_lateral(&self) -> bool {
        !matches!(self.places, Places::Anywhere)
    }

    /// A column's value at each sample of the extended traces.
    pub fn down_from_zero(&self, column: usize) -> Vec<f32> {
        let mut velocity = vec![0.0; self.times.len()];
        self.fill(column, &mut velocity);
        velocity
    }

    /// Its values at as many of the last samples as `velocity` holds.
    pub fn fill(&self, column: usize, velocity: &mut [f32]) {
        let (levels, times) = (self.levels, &self.times[self.times.len() - velocity.len()..]);
        let blend = match &self.places {
            Places::Anywhere => [(0, 1.0), (0, 0.0), (0, 0.0), (0, 0.0)],
            Places::OnGrid(shape, places) => {
                let [across, along] = [0, 1].map(|k| neighbours(places[column][k], shape[k]));
                [0, 1, 2, 3].map(|corner| {
                    let ((i, first), (j, second)) = (across[corner / 2], along[corner % 2]);
                    (i * shape[1] + j, first * second)
                })
            }
            Places::Among(blends) => blends[column],
        };
        velocity.fill(0.0);
        for (function, weight) in blend.into_iter().filter(|&(_, weight)| weight > 0.0) {
            let profile = &elements(&self.values)[function * levels..][..levels];
            if self.blends_slowness {
                let own = &profile[levels - velocity.len()..];
                velocity.iter_mut().zip(own).for_each(|(sum, own)| *sum += weight / (own * own));
                continue;
            }
            for (value, &time) in velocity.iter_mut().zip(times) {
                let [(above, _), (below, share)] = neighbours(time, levels);
                *value += weight * (profile[above] + share * (profile[below] - profile[above]));
            }
        }
        if self.blends_slowness {
            velocity.iter_mut().for_each(|value| *value = 1.0 / value.sqrt());
        }
    }
}

/// Each place's picks at every sample: `[function, time]`.
fn sampled(runtime: &Runtime, picks: &Picks, sampling: &Sampling) -> Result<Array> {
    let shape = [picks.functions().len(), sampling.count];
    let mut values = crate::array::blank::<f32>(runtime, &shape)?;
    for (function, values) in picks.functions().iter().zip(values.chunks_mut(sampling.count)) {
        function.fill(sampling, values);
    }
    Array::from_shape(&shape, values)
}

/// Each column's place along the lateral axes of an array.
fn on_grid(scene: Scene, array: &Array) -> Result<Places> {
    let grid = scene.grid;
    let lateral = &array.axes()[..array.axes().len() - 1];
    let (mut shape, mut places) = ([1, 1], Vec::new());
    for (k, (axis, &count)) in
        lateral.iter().zip(array.shape()).enumerate().filter(|(_, (_, count))| **count > 1)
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
            false => lateral_indices(scene, axis, count, along)?,
        };
        shape[k] = count;
        places.resize(grid.len(), [0.0; 2]);
        places.iter_mut().zip(indices).for_each(|(place, index): (_, f32)| place[k] = index);
    }
    Ok(Places::OnGrid(shape, places))
}

/// The two samples around a fractional index, with their shares.
fn neighbours(index: f32, count: usize) -> [(usize, f32); 2] {
    let low = (index as usize).min(count - 1);
    let share = index - low as f32;
    [(low, 1.0 - share), ((low + 1).min(count - 1), share)]
}

/// An axis holds bin numbers or indices if so labelled; else the map coordinate that changes along the grid's axis;
/// else the distance from the grid's first bin.
fn lateral_indices(scene: Scene, axis: &Axis, count: usize, along: usize) -> Result<Vec<f32>> {
    let Scene { runtime, grid, .. } = scene;
    let columns = || 0..grid.len();
    let label = axis.name();
    let name = match label.as_str() {
        "cdp" => Some(CDP),
        "iline" => Some(ILINE),
        "xline" => Some(XLINE),
        _ => None,
    };
    let scale = if name.is_some() {
        1.0
    } else {
        axis.length_scale().map_err(|error| error.within("the velocity"))?
    };
    let axis = &Axis { origin: scale * axis.origin, step: scale * axis.step, ..axis.clone() };
    let found = if let Some(name) = name {
        locate(scene.column_numbers(name)?.into_iter(), axis, count)
    } else if label == "trace" && counts_only(axis) {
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
                let span = extent(axis, count);
                runtime.notice(format!(
                    "migrate: the velocity's axis from {span} is read as the distance from the grid's first bin"
                ));
            }
            Some(found)
        })
    };
    let Some(indices) = found else {
        bail!("the velocity's axis from {} misses the image of {grid}", extent(axis, count);
            hint: "a lateral axis holds map coordinates, distances from the first bin, or the numbers \
                that its label names: `cdp`, `iline` or `xline`");
    };
    let inside = indices.iter().filter(|index| (-0.01..count as f64 - 0.99).contains(*index)).count();
    if 2 * inside < indices.len() {
        runtime.warn(format!(
            "migrate: the velocity's axis from {} covers only {}% of the image of {grid}; \
             the rest takes the velocity at its ends",
            extent(axis, count),
            100 * inside / indices.len()
        ));
    }
    Ok(held_at_ends(&indices, count))
}
