//! A model's grid, its materials, and the rows in which its fields are stored.
//!
//! Everything has three axes, x, y and z. A 2-D model has one cell along y, and no PML there.

use ndarray::{ArcArray, IxDyn};
use rayon::prelude::*;

use crate::array::{Array, Axis, Element, Index, Selection, elements};
use crate::error::{Result, bail};
use crate::runtime::{Runtime, units};
use crate::waves::floats::LINE;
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
    fn by_axes<T: ToString>(&self, values: [T; 3]) -> String {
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
        let first = [rows.first / rows.stride[0], 0, 0];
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
    if unit == "ft" { Some(0.3048) } else { units::metres_in(unit) }
}

/// Where a field's values lie in its buffer: rows along z, each starting on a cache line.
///
/// A row is followed by at least a line of padding, which is also the padding before the next. Likewise at least `halo`
/// rows of padding lie between two planes, and `halo + 1` planes before the first and after the last.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rows {
    pub size: [usize; 3],
    pub stride: [usize; 3],
    first: usize,
    pub length: usize,
}

impl Rows {
    pub fn new(grid: &Grid, size: [usize; 3], halo: usize) -> Result<Self> {
        // A GPU's lines are twice as long. Odd numbers of them put neighbouring rows in different sets of a cache.
        let row = ((size[2].next_multiple_of(LINE) + LINE).div_ceil(2 * LINE) | 1) * 2 * LINE;
        Self::with_room(grid, size, halo, [(size[1] + halo) | 1, row])
    }

    /// With a `gap` of 0, a row whose length is whole lines runs straight on into the next.
    pub fn with_gap(grid: &Grid, size: [usize; 3], halo: usize, gap: usize) -> Result<Self> {
        Self::with_room(grid, size, halo, [size[1] + halo, size[2].next_multiple_of(LINE) + gap])
    }

    fn with_room(grid: &Grid, size: [usize; 3], halo: usize, [rows, row]: [usize; 2]) -> Result<Self> {
        let plane = row * if grid.dimensions() == 3 { rows } else { 1 };
        let first = (halo + 1) * plane;
        let length = 2 * first + size[0] * plane;
        if u32::try_from(length).is_err() {
            bail!("a grid of {} cells is past the limit of 2^32 values in a field", grid.by_axes(size));
        }
        Ok(Self { size, stride: [plane, row, 1], first, length })
    }

    #[inline(always)]
    pub fn index(&self, [i, j, k]: [usize; 3]) -> usize {
        self.first + i * self.stride[0] + j * self.stride[1] + k
    }
}

/// A property of the model's cells.
#[derive(Clone)]
pub struct Material {
    /// One value, or one for each cell.
    values: ArcArray<f32, IxDyn>,
    shape: [usize; 3],
    pub least: f32,
    pub most: f32,
}

impl Material {
    /// `given` is a number or an array like the model. A value that `is_valid` refuses is said not to be `wanted`.
    pub fn new(
        runtime: &Runtime,
        grid: &Grid,
        name: &str,
        given: &Array,
        wanted: &str,
        is_valid: impl Fn(f32) -> bool + Sync,
    ) -> Result<Self> {
        let model: Vec<usize> = grid.used_axes().iter().map(|&axis| grid.shape[axis]).collect();
        if !given.shape().is_empty() && given.shape() != model {
            bail!("`{name}` must be a number or have the model's shape, {model:?}, not {:?}", given.shape());
        }
        if given.dtype().is_complex() {
            bail!("`{name}` must be real, not {}", given.dtype().name());
        }
        let values = given.host::<f32>(runtime)?;
        let is_sound = |value: f32| value.is_finite() && is_valid(value);
        let summary = |part: &[f32]| {
            let fold = |(least, most, sound): (f32, f32, bool), &x: &f32| {
                (least.min(x), most.max(x), sound & is_sound(x))
            };
            part.iter().fold((f32::MAX, f32::MIN, true), fold)
        };
        let all = elements(&values);
        let parts: Vec<_> = runtime.parallel(|| Ok(all.par_chunks(1 << 16).map(summary).collect()))?;
        if parts.iter().any(|part| !part.2)
            && let Some((cell, value)) = values.indexed_iter().find(|(_, value)| !is_sound(**value))
        {
            let cell = ndarray::Dimension::slice(&cell);
            let place = if cell.is_empty() { String::new() } else { format!(" in cell {cell:?}") };
            bail!("`{name}` must be {wanted}, but is {}{place}", units::rounded(f64::from(*value), 6));
        }
        let least = parts.iter().map(|part| part.0).fold(f32::MAX, f32::min);
        let most = parts.iter().map(|part| part.1).fold(f32::MIN, f32::max);
        Ok(Self { shape: if given.shape().is_empty() { [1; 3] } else { grid.shape }, values, least, most })
    }

    /// With the model's shape and axes.
    pub fn to_array(&self, grid: &Grid) -> Result<Array> {
        let shape: Vec<usize> = grid.used_axes().iter().map(|&axis| grid.shape[axis]).collect();
        Array::new(f32::wrap(self.values.clone())).broadcast_to(&shape)?.with_axes(grid.axes.clone())
    }

    pub fn is_uniform(&self) -> bool {
        self.least == self.most
    }

    /// The model's values along z, or a number's one.
    #[inline(always)]
    pub fn row(&self, i: usize, j: usize) -> &[f32] {
        let [nx, ny, nz] = self.shape;
        &elements(&self.values)[(i.min(nx - 1) * ny + j.min(ny - 1)) * nz..][..nz]
    }

    /// The value in a cell of the padded grid, or in the nearest that there is.
    #[inline(always)]
    pub fn at(&self, grid: &Grid, [i, j, k]: [usize; 3]) -> f32 {
        let row = self.row(grid.nearest(0, i), grid.nearest(1, j));
        row[grid.nearest(2, k).min(row.len() - 1)]
    }
}
