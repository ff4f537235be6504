//! The data's own bins: from their numbers where those agree with the midpoints, else from the midpoints.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::super::{Operator, Options};
use super::headers::{CDP, ILINE, XLINE};
use super::lattice::{Cell, Lattice};
use super::layout::{self, Layout};
use super::numbering::{Counter, Numbering};
use super::path::Path;
use super::periodicity;
use super::plane::{Extent, Point, box_direction, cross, dot, length, nearest_to_x, quantile, range, unit};
use super::positions::Positions;
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::units::rounded;
use crate::traces::Traces;

/// Midpoints spread evenly over their bins have a misfit of 0.29.
const AGREEMENT: f64 = 0.42;
/// A `bin` may leave at most this many bins for each that the midpoints fill.
const EMPTIEST: f64 = 100.0;

pub struct Bins {
    /// The map position that the line and the lattice are measured from.
    pub origin: Point,
    /// On a line, the lattice's x is the distance along it.
    pub line: Option<Path>,
    pub lattice: Lattice,
    /// Each trace's bin, counted from 0.
    pub cells: Vec<Cell>,
    pub shape: [usize; 2],
    /// Of `cdp`, `iline` and `xline`.
    pub numberings: [Option<Numbering>; 3],
    /// Of the midpoints on the map.
    pub extent: Extent,
    /// How far a line's midpoints scatter across it.
    pub width: f64,
}

/// Midpoints sorted into regular bins.
struct Binning {
    lattice: Lattice,
    cells: Vec<Cell>,
}

impl AsRef<Lattice> for Binning {
    fn as_ref(&self) -> &Lattice {
        &self.lattice
    }
}

impl Binning {
    fn new(lattice: Lattice, points: &[Point]) -> Self {
        Self { lattice, cells: points.par_iter().map(|&point| lattice.cell(point)).collect() }
    }

    fn members<'a>(&'a self, points: &'a [Point]) -> impl Iterator<Item = (Cell, Point)> + Clone {
        self.cells.iter().copied().zip(points.iter().copied())
    }

    fn fit(cells: Vec<Cell>, points: &[Point], rank: usize) -> Option<Self> {
        Some(Self { lattice: Lattice::fit(cells.iter().copied().zip(points.iter().copied()), rank)?, cells })
    }

    /// Counts the cells from 0, and gives how many there are along each axis.
    fn start_at_zero(&mut self) -> [usize; 2] {
        let ranges = [0, 1].map(|axis| range(self.cells.iter().map(|cell| f64::from(cell[axis]))));
        let least = ranges.map(|[low, _]| low);
        self.lattice.origin = self.lattice.centre(least);
        self.cells.iter_mut().for_each(|cell| *cell = [0, 1].map(|axis| cell[axis] - least[axis] as i32));
        ranges.map(|[low, high]| (high - low) as usize + 1)
    }
}

impl Bins {
    /// On a line, the midpoints become distances along it.
    pub fn new(runtime: &Runtime, positions: &mut Positions, options: &Options) -> Result<Self> {
        let origin = positions.origin;
        let extent = Extent::of(positions.midpoints.iter().map(|point| point + origin));
        let area_bins = || numbered_area(positions).or_else(|| periodic(positions, 2));
        let (line, own, width) = match layout::choose(runtime, positions, options, area_bins)? {
            Layout::Area(own) => (None, own, 0.0),
            Layout::Line(path) => {
                let width = path.width(&positions.midpoints);
                positions.project_onto(&path);
                let own = numbered_line(positions, &path).or_else(|| periodic(positions, 1));
                (Some(path), own, width)
            }
        };
        runtime.check_interrupt()?;
        let rank = if line.is_some() { 1 } else { 2 };
        let mut binning = match (own, options.bin) {
            (Some(own), None) => own,
            (Some(own), Some(bin)) => resized(own, bin, &positions.midpoints, rank)?,
            (None, bin) => scattered(runtime, positions, bin, rank)?,
        };
        let shape = binning.start_at_zero();
        let Binning { lattice, cells } = binning;
        let mut numberings = [None; 3];
        numberings.par_iter_mut().enumerate().for_each(|(name, numbering)| {
            *numbering = Numbering::fit(&cells, &positions.numbers, name, rank);
        });
        positions.numbers = Vec::new();
        Ok(Self { origin, line, lattice, cells, shape, numberings, extent, width })
    }

    pub fn operator(&self) -> Operator {
        if self.line.is_some() { Operator::Line } else { Operator::Area }
    }

    /// A bin's size along each axis. On a line the second is 0.
    pub fn steps(&self) -> [f64; 2] {
        let [a, b] = self.lattice.steps.map(length);
        [a, if self.line.is_some() { 0.0 } else { b }]
    }

    /// A bin's length on a line, or its area.
    pub fn size(&self) -> f64 {
        if self.line.is_some() { self.steps()[0] } else { self.lattice.area() }
    }

    /// Turns a vector from the lattice's coordinates to the plan's frame, whose x is along the first axis.
    pub fn turn(&self) -> Point {
        if self.line.is_some() { Point::ONE } else { unit(self.lattice.steps[0]).conj() }
    }

    /// The middle of the bins, which is the origin of the plan's frame.
    pub fn middle(&self) -> Point {
        self.lattice.centre(self.shape.map(|count| (count - 1) as f64 / 2.0))
    }

    /// A map position in the lattice's coordinates, and its distance from the line.
    pub fn project(&self, point: Point) -> (Point, f64) {
        match self.line.as_ref().map(|line| line.project(point - self.origin)) {
            Some(foot) => (foot.along.into(), foot.away),
            None => (point - self.origin, 0.0),
        }
    }

    pub fn summary(&self, data: &Traces) -> String {
        let [a, b] = self.steps().map(|step| rounded(step, 4));
        let ([ni, nj], unit) = (self.shape, data.length_unit());
        let text = match &self.line {
            Some(line) if line.is_straight() => format!("2-D operator on {ni} bins of {a} {unit}"),
            Some(_) => format!("2-D operator on a crooked line of {ni} bins of {a} {unit}"),
            None => format!("3-D operator on {ni} x {nj} bins of {a} x {b} {unit}"),
        };
        text.trim_end().to_owned()
    }
}

fn numbered_area(positions: &Positions) -> Option<Binning> {
    let Positions { numbers, midpoints, .. } = positions;
    let counters = [Counter::of(numbers, ILINE)?, Counter::of(numbers, XLINE)?];
    let cells = numbers.par_iter().map(|numbers| counters.map(|counter| counter.index(numbers))).collect();
    Binning::fit(cells, midpoints, 2).filter(|fit| fit.lattice.misfit(fit.members(midpoints)) < AGREEMENT)
}

fn numbered_line(positions: &Positions, path: &Path) -> Option<Binning> {
    let Positions { numbers, midpoints, .. } = positions;
    let fits = [CDP, ILINE, XLINE].into_iter().filter_map(|name| {
        let counter = Counter::of(numbers, name)?;
        let fit =
            Binning::fit(numbers.iter().map(|numbers| [counter.index(numbers), 0]).collect(), midpoints, 1)?;
        let agrees = fit.lattice.misfit(fit.members(midpoints)) < AGREEMENT;
        (agrees || !path.is_straight() && agrees_locally(&fit, midpoints)).then_some(fit)
    });
    fits.reduce(|best, next| if next.lattice.area() < 0.9 * best.lattice.area() { next } else { best })
}

/// A crooked line was numbered along someone else's smoothing of it, so its numbers drift from ours.
fn agrees_locally(fit: &Binning, points: &[Point]) -> bool {
    let mut drifts: BTreeMap<i32, (f64, f64)> = BTreeMap::new();
    let drift = |(cell, point): (Cell, Point)| fit.lattice.locate(point)[0] - f64::from(cell[0]);
    for member in fit.members(points) {
        let (sum, count) = drifts.entry(member.0[0]).or_default();
        (*sum, *count) = (*sum + drift(member), *count + 1.0);
    }
    let mean = |&(sum, count): &(f64, f64)| sum / count;
    let means: Vec<f64> = drifts.values().map(mean).collect();
    let mut changes: Vec<f64> = means.windows(2).map(|pair| (pair[1] - pair[0]).abs()).collect();
    let scatter: f64 =
        fit.members(points).map(|member| (drift(member) - mean(&drifts[&member.0[0]])).powi(2)).sum();
    let [low, high] = range(means.iter().copied());
    quantile(&mut changes, 0.75) < 0.35
        && scatter / (points.len() as f64) < 1.0
        && high - low < 0.05 * means.len() as f64
}

/// Regular bins from the midpoints alone, with the first axis nearest to +x and the second to its left.
fn periodic(positions: &Positions, rank: usize) -> Option<Binning> {
    let longest = range(positions.offsets.iter().map(|offset| f64::from(offset.abs())))[1];
    let Lattice { origin, steps: [a, b] } = periodicity::find(&positions.midpoints, rank, longest)?;
    let x = nearest_to_x(unit(a));
    let (a, b) = if dot(unit(a), x).abs() > 0.5 { (a, b) } else { (b, a) };
    let a = a * dot(a, x).signum();
    Some(Binning::new(Lattice { origin, steps: [a, b * cross(a, b).signum()] }, &positions.midpoints))
}

/// The data's own axes, with the steps that `bin` gives.
fn resized(mut own: Binning, bin: [f64; 2], points: &[Point], rank: usize) -> Result<Binning> {
    let sizes = own.lattice.steps.map(length);
    let same = |a: f64, b: f64| (a / b - 1.0).abs() < 0.01;
    let matches = |bin: [f64; 2]| (0..rank).all(|axis| same(sizes[axis], bin[axis]));
    if matches(bin) || rank == 2 && matches([bin[1], bin[0]]) {
        return Ok(own);
    }
    let ratios = [0, 1].map(|axis| if axis < rank { bin[axis] / sizes[axis] } else { 1.0 });
    if ratios.iter().any(|ratio| ratio * EMPTIEST.powf(1.0 / rank as f64) < 1.0) {
        bail!("`bin` is {}, but the midpoints are {} apart", rounded(bin[0].min(bin[1]), 4), rounded(sizes[0], 4);
            hint: "`bin` describes the data; for a finer image, give a `grid`");
    }
    own.start_at_zero();
    let steps = [0, 1].map(|axis| own.lattice.steps[axis] * ratios[axis]);
    // Larger bins share their first edge with the data's, so that they take whole bins.
    let lattice =
        Lattice { origin: own.lattice.centre(ratios.map(|ratio| (ratio - 1.0).max(0.0) / 2.0)), steps };
    let cells = own.members(points).map(|(cell, point)| {
        let (whole, exact) = (lattice.cell(own.lattice.centre(cell.map(f64::from))), lattice.cell(point));
        [0, 1].map(|axis| if ratios[axis] >= 1.0 { whole[axis] } else { exact[axis] })
    });
    Ok(Binning { lattice, cells: cells.collect() })
}

/// Bins for midpoints that have no regular spacing.
fn scattered(
    runtime: &Runtime,
    positions: &Positions,
    bin: Option<[f64; 2]>,
    rank: usize,
) -> Result<Binning> {
    let points = &positions.midpoints;
    let axis = if rank == 1 { Point::ONE } else { box_direction(points) };
    let size = Extent::of(points.iter().map(|point| point * axis.conj())).size();
    let natural = natural_step(positions, axis, size);
    let bin = bin.unwrap_or_else(|| {
        let step = rounded(natural, 3);
        runtime.warn(format!(
            "migrate: the midpoints have no regular spacing, so bins of {step} are used; give `bin` to choose"
        ));
        [step.parse().unwrap_or(natural); 2]
    });
    if bin[..rank].iter().any(|step| step * EMPTIEST.powf(1.0 / rank as f64) * 4.0 < natural) {
        bail!("`bin` is {}, but the midpoints are about {} apart", rounded(bin[0].min(bin[1]), 4), rounded(natural, 2);
            hint: "`bin` describes the data; for a finer image, give a `grid`");
    }
    Ok(Binning::new(Lattice::through(points, [axis * bin[0], axis * Point::I * bin[rank - 1]]), points))
}

/// Half the receiver spacing for shots along a line; otherwise a bin that holds a few traces, or one of a stack.
fn natural_step(positions: &Positions, axis: Point, size: Point) -> f64 {
    let count = positions.midpoints.len() as f64;
    let [near, far] = range(positions.offsets.iter().map(|offset| f64::from(offset.abs())));
    let fold = if far - near > 0.1 * far { (count.sqrt() / 4.0).clamp(1.0, 16.0) } else { 1.0 };
    let intervals = (count / fold - 1.0).max(1.0);
    let (on_line, on_area) = (size.re.max(size.im) / intervals, (size.re * size.im / intervals).sqrt());
    if on_area > on_line {
        return on_area;
    }
    let axis = if size.re >= size.im { axis } else { axis * Point::I };
    positions.step_within_shots(axis).unwrap_or(on_line)
}
