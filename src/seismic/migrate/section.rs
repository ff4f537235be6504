//! An array as a zero-offset section or cube.

use super::{Grid, Operator, Options, Velocity, migrate};
use crate::array::{Array, Axis};
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::units::length_of;
use crate::traces::{TraceOptions, Traces, counts_only};

/// Migrates a zero-offset section `[x, time]` or cube `[x, y, time]`, placed by its axes.
pub fn migrate_array(
    runtime: &Runtime,
    data: &Array,
    velocity: &Velocity,
    options: &Options,
) -> Result<Array> {
    let (shape, axes) = (data.shape(), data.axes());
    let ([lateral @ .., time], 2..=3) = (axes, shape.len()) else {
        bail!("an array to migrate must be [x, time] or [x, y, time], not of shape {shape:?}");
    };
    if time.is_index() {
        bail!("the array's last axis has no sample interval";
            hint: "give it one with `with_axes`, as in #{{ label: \"time\", unit: \"s\", step: 0.004 }}");
    }
    if options.offsets.is_some() {
        bail!("an array is a zero-offset section, so it has no classes for `offsets`";
            hint: "give traces, which have offsets");
    }
    let counts = [shape[0], if lateral.len() == 2 { shape[1] } else { 1 }];
    let mut placed = Vec::new();
    for (k, axis) in lateral.iter().enumerate() {
        placed.push(place(axis, k, counts[k], options.bin)?);
    }
    let on_map: Vec<Axis> = placed.iter().map(in_header_unit).collect();
    let section = data.clone().with_axes([&on_map[..], std::slice::from_ref(time)].concat())?;
    let mut traces = Traces::from_array(&section, TraceOptions::default())?;
    // A `bin` of 1 makes an axis that `from_array` takes for an index.
    for (k, (axis, name)) in on_map.iter().zip(["cdpx", "cdpy"]).enumerate() {
        let index = |row: usize| [row / counts[1], row % counts[1]][k];
        let positions = (0..traces.len()).map(|row| axis.coordinate(index(row))).collect();
        traces = traces.with_column(name, Array::from_vec(positions))?;
    }

    // An axis that numbers its bins locates picks.
    for (k, axis) in lateral.iter().enumerate() {
        let is_whole = axis.origin.fract() == 0.0 && axis.step.fract() == 0.0;
        if is_whole && ["cdp", "iline", "xline"].contains(&axis.name().as_str()) {
            let number = |row: usize| axis.coordinate([row / counts[1], row % counts[1]][k]) as i64;
            let numbers = Array::from_vec((0..traces.len()).map(number).collect());
            traces = traces.with_column(&axis.name(), numbers)?;
        }
    }

    let [x, y] = [0, 1].map(|k| on_map.get(k).cloned().unwrap_or_default());
    let own_grid = Grid::Regular {
        origin: [x.origin, y.origin],
        step: [x.step, y.step],
        shape: counts,
        angle: 0.0,
        first: None,
        increment: None,
    };
    let operator = if counts.contains(&1) { Operator::Line } else { Operator::Area };
    let settled = Options {
        grid: options.grid.clone().or(Some(own_grid)),
        operator: options.operator.or(Some(operator)),
        bin: options.bin.map(|[a, b]| if counts[0] == 1 { [b, a] } else { [a, b] }),
        ..options.clone()
    };
    let image = migrate(runtime, &traces, velocity, &settled)?;

    let (mut shape, mut axes) = match &options.grid {
        None => (shape[..lateral.len()].to_vec(), placed),
        Some(grid) => axes_of(grid, image.len(), &x.unit),
    };
    shape.push(image.sampling().count);
    axes.push(time.clone());
    let samples = image.data(runtime)?.cast::<f32>()?;
    Array::from_shape(&shape, samples.into_owned().into_raw_vec_and_offset().0)?.with_axes(axes)
}

/// An axis of positions: its own if it measures length, and otherwise `bin` apart.
fn place(axis: &Axis, k: usize, count: usize, bin: Option<[f64; 2]>) -> Result<Axis> {
    let counts_traces = counts_only(axis);
    let placed = match bin {
        _ if length_of(&axis.unit).is_some() => axis.clone(),
        // A `bin` that only repeats the axis's step leaves its origin alone.
        Some(bin) if !counts_traces && (axis.step.abs() / bin[k] - 1.0).abs() < 1e-6 => axis.clone(),
        Some(bin) => Axis::new(["x", "y"][k], "", 0.0, bin[k]),
        None if count == 1 || axis.unit.is_empty() && !counts_traces => axis.clone(),
        None => bail!("axis {k} of the array does not say how far apart its traces are";
            hint: "give `bin`, or give the axis a `step` and a `unit` of length with `with_axes`"),
    };
    if !(placed.origin.is_finite() && placed.step.is_finite() && placed.step != 0.0) {
        bail!(
            "the traces along axis {k} cannot be placed from {} in steps of {}",
            placed.origin,
            placed.step
        );
    }
    Ok(placed)
}

/// A length in metres or feet.
fn in_header_unit(axis: &Axis) -> Axis {
    match length_of(&axis.unit) {
        Some((factor, unit)) => Axis::new(&axis.label, unit, factor * axis.origin, factor * axis.step),
        None => axis.clone(),
    }
}

/// Map coordinates for a grid along x and y, and otherwise distances from its first bin.
fn axes_of(grid: &Grid, columns: usize, unit: &str) -> (Vec<usize>, Vec<Axis>) {
    match grid {
        Grid::Crooked { step, .. } => (vec![columns], vec![Axis::new("distance", unit, 0.0, *step)]),
        Grid::Regular { origin, step, shape, angle, .. } => {
            let rank = if shape[1] == 1 { 1 } else { 2 };
            let axis = |k: usize| match *angle == 0.0 {
                true => Axis::new(["x", "y"][k], unit, origin[k], step[k]),
                false => Axis::new("distance", unit, 0.0, step[k].abs()),
            };
            (shape[..rank].to_vec(), (0..rank).map(axis).collect())
        }
    }
}
