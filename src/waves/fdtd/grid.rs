//! A model's grid.
//!
//! Everything has three axes, x, y and z. A 2-D model has one cell along y, and no PML there.

use super::Rows;
use crate::array::{Array, Axis, Index, Selection};
use crate::error::{Result, bail};
use crate::runtime::{Runtime, units};
use crate::waves::scheme::{check_memory, shown};

const AXIS_NAMES: [&str; 3] = ["x", "y", "z"];
/// The part of a cell by which rounding may leave a position off a node, or outside the model.
const SLACK: f64 = 1e-4;

#[derive(Clone)]
pub struct Grid {
    /// Of the model.
    pub shape: [usize; 3],
    /// In the unit of the axes.
    pub spacing: [f64; 3],
    /// One for each dimension.
    pub axes: Vec<Axis>,
    /// The cells added before and after the model.
    pub pml: [[usize; 2]; 3],
}

impl Grid {
    /// `spacing` is one number or one for each dimension, and by default the steps of the model's axes.
    pub fn new(model: &Array, spacing: Option<&[f64]>, pml: usize) -> Result<Self> {
        let dimensions = model.shape().len();
        if !(2..=3).contains(&dimensions) || model.shape().contains(&0) {
            bail!("the model must be an array [x, z] or [x, y, z], not one of shape {:?}", model.shape();
                hint: "a uniform one is model([nx, nz], spacing, value)");
        }
        let axes = measured_axes(model.axes(), spacing)?;
        // Far past any memory, and small enough that no size overflows.
        let pml = pml.min(1 << 20);
        let mut grid = Self { shape: [1; 3], spacing: [1.0; 3], axes, pml: [[0; 2]; 3] };
        for (number, &axis) in grid.used_axes().iter().enumerate() {
            (grid.shape[axis], grid.spacing[axis]) = (model.shape()[number], grid.axes[number].step);
            grid.pml[axis] = [pml; 2];
        }
        Ok(grid)
    }

    pub fn dimensions(&self) -> usize {
        self.axes.len()
    }

    /// Those of the three that the model has.
    pub fn used_axes(&self) -> &'static [usize] {
        if self.dimensions() == 2 { &[0, 2] } else { &[0, 1, 2] }
    }

    pub fn unit(&self) -> &str {
        &self.axes[0].unit
    }

    /// How many metres that unit is.
    pub fn metres(&self) -> f64 {
        metres_in(self.unit()).unwrap_or(1.0)
    }

    /// With one length for each dimension.
    pub fn model_shape(&self) -> Vec<usize> {
        self.used_axes().iter().map(|&axis| self.shape[axis]).collect()
    }

    /// The cells along each axis, with the PML.
    pub fn padded(&self) -> [usize; 3] {
        std::array::from_fn(|axis| self.pml[axis][0] + self.shape[axis] + self.pml[axis][1])
    }

    /// The model's cell whose material a cell of the padded grid has.
    #[inline(always)]
    pub fn nearest(&self, axis: usize, padded: usize) -> usize {
        padded.saturating_sub(self.pml[axis][0]).min(self.shape[axis] - 1)
    }

    /// A position in cells from the padded grid's first, and exactly whole where it is so to rounding.
    /// The model ends `overhang` cells past its last sample.
    pub fn place(&self, position: &[f64], overhang: usize) -> Result<[f64; 3]> {
        let mut place = [0.0; 3];
        for ((&axis, measure), &coordinate) in self.used_axes().iter().zip(&self.axes).zip(position) {
            let (cells, last) =
                ((coordinate - measure.origin) / measure.step, self.shape[axis] - 1 + overhang);
            let cells = if (cells - cells.round()).abs() < SLACK { cells.round() } else { cells };
            if !(0.0..=last as f64).contains(&cells) {
                let [low, high] = [0, last].map(|cell| units::rounded(measure.coordinate(cell), 9));
                bail!("the position {} is outside the model, where {} is from {low} to {high} {}",
                    shown(position), AXIS_NAMES[axis], self.unit();
                    hint: "positions are coordinates on the model's axes, not cell numbers, and the PML is outside it");
            }
            place[axis] = cells + self.pml[axis][0] as f64;
        }
        Ok(place)
    }

    /// Refuses a grid that has so many floats for each cell, before anything is made for it.
    pub fn check_room(&self, runtime: &Runtime, floats_a_cell: f64) -> Result<()> {
        let cells: f64 = self.padded().iter().map(|&cells| cells as f64).product();
        let what = format!("a grid of {} cells with its PML", self.by_axes(self.padded()));
        check_memory(runtime, &what, 4.0 * floats_a_cell * cells, "use larger cells or a smaller model")
    }

    /// As in "300 x 200".
    pub(super) fn by_axes<T: ToString>(&self, values: [T; 3]) -> String {
        self.used_axes().iter().map(|&axis| values[axis].to_string()).collect::<Vec<_>>().join(" x ")
    }

    /// The summary's line.
    pub fn describe(&self) -> String {
        let mut steps: Vec<String> = self.axes.iter().map(|axis| units::rounded(axis.step, 6)).collect();
        if steps.iter().all(|step| *step == steps[0]) {
            steps.truncate(1);
        }
        let edge = match self.pml[0][0] {
            0 => "reflecting walls".to_owned(),
            cells => format!("a PML of {}", units::counted(cells, "cell")),
        };
        format!("{} cells of {} {}, with {edge}", self.by_axes(self.shape), steps.join(" x "), self.unit())
    }

    /// The model's part of a buffer, on the model's axes.
    pub fn crop(&self, runtime: &Runtime, rows: &Rows, buffer: Array) -> Result<Array> {
        let planes = [-1, (rows.stride[0] / rows.stride[1]) as i64, rows.stride[1] as i64];
        let first = [rows.index([0; 3]) / rows.stride[0], 0, 0];
        let span = |start: usize, count: usize| Index::Range {
            start: start as i64,
            end: (start + count) as i64,
            step: 1,
        };
        let part = |axis: usize| match self.used_axes().contains(&axis) {
            true => span(first[axis] + self.pml[axis][0], self.shape[axis]),
            false => Index::At(0),
        };
        let cube = buffer.reshape_on(Some(runtime), &planes)?;
        cube.select(runtime, &Selection::Axes((0..3).map(part).collect()))?.with_axes(self.axes.clone())
    }
}

fn measured_axes(axes: &[Axis], spacing: Option<&[f64]>) -> Result<Vec<Axis>> {
    let steps: Vec<f64> = match spacing {
        Some(&[step]) => vec![step; axes.len()],
        Some(steps) if steps.len() == axes.len() => steps.to_vec(),
        Some(steps) => bail!("`spacing` needs one number or {}, not {}", axes.len(), steps.len()),
        None if axes.iter().any(Axis::is_index) => {
            bail!("the model's axes do not give its spacing"; hint: "give it as an option, as in #{{ spacing: 10 }}")
        }
        None => axes.iter().map(|axis| axis.step).collect(),
    };
    if let Some(step) = steps.iter().find(|step| !(1e-15..=1e15).contains(*step)) {
        bail!("the spacing must be a positive length, from 1e-15 to 1e15, not {step}");
    }
    if let Some(axis) = axes.iter().find(|axis| !axis.unit.is_empty() && metres_in(&axis.unit).is_none()) {
        bail!("the model has an axis in `{}`, which is not a length", axis.unit;
            hint: "its last axis is depth: convert a model in time with time_to_depth, or correct it with with_axes");
    }
    let mut named = axes.iter().map(|axis| axis.unit.as_str()).filter(|unit| !unit.is_empty());
    let unit = named.next().unwrap_or("m");
    if let Some(other) = named.find(|other| *other != unit) {
        bail!("the model's axes are in both {unit} and {other}"; hint: "give them one unit, with with_axes");
    }
    let names: &[&str] = if axes.len() == 2 { &["x", "z"] } else { &AXIS_NAMES };
    let measured = |((axis, step), name): ((&Axis, f64), &&str)| {
        // The origin of an axis that numbers its samples is no position.
        let is_numbered = axis.unit.is_empty() && spacing.is_some() && step != axis.step;
        let label = if axis.label.is_empty() || is_numbered { name } else { axis.label.as_str() };
        Axis::new(label, unit, if is_numbered { 0.0 } else { axis.origin }, step)
    };
    Ok(axes.iter().zip(steps).zip(names).map(measured).collect())
}

/// Feet too.
pub fn metres_in(unit: &str) -> Option<f64> {
    units::length_of(unit).map(|(count, base)| if base == "ft" { count * units::FOOT } else { count })
}
