//! Ways to sort midpoints into regular bins.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::headers::{CDP, ILINE, XLINE};
use super::lattice::{Cell, Lattice};
use super::numbering::Counter;
use super::path::Path;
use super::periodicity;
use super::plane::{Extent, Point, box_direction, cross, dot, length, nearest_to_x, unit};
use super::positions::{GatherStep, Positions};
use super::statistics::{quantile, range_of};
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::span::span;
use crate::runtime::units::rounded;

/// Midpoints spread evenly over their bins have a misfit of 0.29.
const AGREEMENT: f64 = 0.42;
/// A `bin` may leave at most this many bins for each that the midpoints fill.
const EMPTIEST: f64 = 100.0;

/// Midpoints sorted into regular bins.
pub struct Binning {
    pub lattice: Lattice,
    pub cells: Vec<Cell>,
}

impl Binning {
    fn new(lattice: Lattice, points: &[Point]) -> Self {
        Self { lattice, cells: points.par_iter().map(|&point| lattice.cell(point)).collect() }
    }

    fn members<'a>(&'a self, points: &'a [Point]) -> impl Iterator<Item = (Cell, Point)> {
        self.cells.iter().copied().zip(points.iter().copied())
    }

    fn fit(cells: Vec<Cell>, points: &[Point], rank: usize) -> Option<Self> {
        Some(Self { lattice: Lattice::fit(cells.len(), |k| (cells[k], points[k]), rank)?, cells })
    }

    /// Counts the cells from 0, and gives how many there are along each axis.
    pub fn start_at_zero(&mut self) -> [usize; 2] {
        let ranges = [0, 1].map(|axis| range_of(&self.cells, |cell| cell[axis].into()));
        let least = ranges.map(|[low, _]| low);
        self.lattice.origin = self.lattice.centre(least);
        self.cells.par_iter_mut().for_each(|cell| *cell = [0, 1].map(|axis| cell[axis] - least[axis] as i32));
        ranges.map(|[low, high]| (high - low) as usize + 1)
    }
}

/// An area's regular bins, if it has any.
pub fn of_area(positions: &Positions) -> Option<Binning> {
    numbered_area(positions).or_else(|| periodic(positions, 2))
}

/// A line's regular bins, if it has any. Its midpoints are distances along `path`.
pub fn of_line(positions: &Positions, path: &Path, gather_step: Option<GatherStep>) -> Option<Binning> {
    // Unrelated shot and group steps nearly always have some tiny step almost in common.
    let even = gather_step.filter(|step| step.is_even);
    let is_real =
        |found: &Binning| even.is_none_or(|step| length(found.lattice.steps[0]) > 0.3 * step.length);
    numbered_line(positions, path).or_else(|| periodic(positions, 1).filter(is_real))
}

fn numbered_area(positions: &Positions) -> Option<Binning> {
    let Positions { numbers, midpoints, .. } = positions;
    let counters = [Counter::of(numbers, ILINE)?, Counter::of(numbers, XLINE)?];
    let cells = numbers.par_iter().map(|numbers| counters.map(|counter| counter.index(numbers))).collect();
    Binning::fit(cells, midpoints, 2).filter(|fit| fit.lattice.misfit(&fit.cells, midpoints) < AGREEMENT)
}

fn numbered_line(positions: &Positions, path: &Path) -> Option<Binning> {
    let Positions { numbers, midpoints, .. } = positions;
    let fits = [CDP, ILINE, XLINE].into_iter().filter_map(|name| {
        let counter = Counter::of(numbers, name)?;
        let fit = Binning::fit(
            numbers.par_iter().map(|numbers| [counter.index(numbers), 0]).collect(),
            midpoints,
            1,
        )?;
        let agrees = fit.lattice.misfit(&fit.cells, midpoints) < AGREEMENT;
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
    let [low, high] = span(means.iter().copied());
    quantile(&mut changes, 0.75) < 0.35
        && scatter / (points.len() as f64) < 1.0
        && high - low < 0.05 * means.len() as f64
}

/// Regular bins from the midpoints alone, with the first axis nearest to +x and the second to its left.
fn periodic(positions: &Positions, rank: usize) -> Option<Binning> {
    let Lattice { origin, steps: [a, b] } =
        periodicity::find(&positions.midpoints, rank, positions.offset_range()[1])?;
    let x = nearest_to_x(unit(a));
    let (a, b) = if dot(unit(a), x).abs() > 0.5 { (a, b) } else { (b, a) };
    let a = a * dot(a, x).signum();
    Some(Binning::new(Lattice { origin, steps: [a, b * cross(a, b).signum()] }, &positions.midpoints))
}

/// The data's own axes, with the steps that `bin` gives.
pub fn resized(mut own: Binning, bin: [f64; 2], points: &[Point], rank: usize) -> Result<Binning> {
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
pub fn scattered(
    runtime: &Runtime,
    positions: &Positions,
    bin: Option<[f64; 2]>,
    rank: usize,
    gather_step: Option<GatherStep>,
) -> Result<Binning> {
    let points = &positions.midpoints;
    let axis = if rank == 1 { Point::ONE } else { box_direction(points) };
    let mut aligned: Vec<Point> = points.iter().map(|point| point * axis.conj()).collect();
    let size = Extent::of(aligned.iter().copied()).size();
    // The 3-D operator may be asked for on a line, whose bins are then square.
    let is_file = rank == 2 && size.re.min(size.im) < 0.01 * size.re.max(size.im);
    aligned.iter_mut().for_each(|point| *point = if size.re >= size.im { point.re } else { point.im }.into());
    let regular = is_file.then(|| periodicity::find(&aligned, 1, positions.offset_range()[1])).flatten();
    let regular = regular.map(|lattice| length(lattice.steps[0]));
    let natural = regular.unwrap_or_else(|| match gather_step {
        Some(step) if step.is_even => step.length,
        // However high the fold, bins finer than a gather's own midpoints resolve nothing more.
        Some(step) => step.length.max(step_by_density(positions, size)),
        None => step_by_density(positions, size),
    });
    let bin = bin.or(regular.map(|step| [step; 2])).unwrap_or_else(|| {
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

/// A bin that holds a few traces, or one of a stack.
fn step_by_density(positions: &Positions, size: Point) -> f64 {
    let count = positions.midpoints.len() as f64;
    let [near, far] = positions.offset_range();
    let fold = if far - near > 0.1 * far { (count.sqrt() / 4.0).clamp(1.0, 16.0) } else { 1.0 };
    let intervals = (count / fold - 1.0).max(1.0);
    f64::max(size.re.max(size.im) / intervals, (size.re * size.im / intervals).sqrt())
}
