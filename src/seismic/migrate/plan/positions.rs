//! Each trace's midpoint and offset, from whichever headers hold them.

use std::collections::HashSet;

use num_complex::Complex32;
use rayon::prelude::*;

use super::super::{Method, Options};
use super::census::Census;
use super::headers::{CDP, Headers, ILINE, Numbers, XLINE, keep};
use super::lattice::Lattice;
use super::numbering::Counter;
use super::path::Path;
use super::plane::{Extent, Point, dot, length, narrow, widen};
use super::statistics::{quantile, range_of, sample, sample_where};
use super::units;
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::units::{counted, rounded};
use crate::traces::Traces;

/// A midpoint is a stray when it is this many times farther from the middle than most.
const STRAY_DISTANCE: f64 = 20.0;
/// Among this many other midpoints, one at (0, 0) is unset when it lies this many of their steps away.
const UNSET_AMONG: usize = 32;
const UNSET_STEPS: f64 = 10.0;

pub struct Positions {
    pub rows: Vec<u32>,
    /// The map position that midpoints are measured from.
    pub origin: Point,
    pub midpoints: Vec<Point>,
    /// From midpoint to receiver. Empty when the headers give an offset but no azimuth.
    pub arms: Vec<Complex32>,
    /// Signed only when there are no arms.
    pub offsets: Vec<f32>,
    pub numbers: Vec<Numbers>,
    /// Traces set aside for lying far from all the others, with their map positions.
    pub strays: Vec<(u32, Point)>,
    /// Whether the headers place the traces, rather than `bin`.
    pub is_on_map: bool,
}

fn varies<T: PartialEq>(values: &[T]) -> bool {
    values.iter().any(|value| *value != values[0])
}

/// A position that is the same on every trace is junk, unless there is only one trace.
fn locates(points: &[Point]) -> bool {
    varies(points) || points.len() == 1 && is_set(points)
}

fn is_set(points: &[Point]) -> bool {
    points.iter().any(|&point| point != Point::ZERO)
}

/// The usual distance along a line between the midpoints of one shot or one receiver.
#[derive(Clone, Copy)]
pub struct GatherStep {
    pub length: f64,
    /// Whether most steps are near it.
    pub is_even: bool,
}

impl Positions {
    /// `sample_length` is how far the slowest wave travels in one sample.
    pub fn new(
        runtime: &Runtime,
        data: &Traces,
        headers: Headers,
        options: &Options,
        sample_length: f64,
    ) -> Result<Self> {
        units::check_elevations(runtime, &headers, sample_length);
        let Headers {
            rows, mut sources, receivers, centres, mut offsets, numbers, flagged_as_angles, ..
        } = headers;
        let ratio = units::distance_over_offset(&sources, &receivers, &offsets);
        let confirmed = ratio.is_some_and(|ratio| (ratio - 1.0).abs() < 0.1);
        let moving = locates(&sources) || locates(&receivers);
        // An end that is always at (0, 0) is more often unset than really there.
        let both_ends = moving && (is_set(&sources) && is_set(&receivers) || confirmed);
        let located = match [both_ends, locates(&centres), locates(&sources), locates(&receivers)] {
            [true, ..] => {
                drop(centres);
                units::check_scale(runtime, ratio, &sources)?;
                let arms = split_pairs(&mut sources, receivers, &mut offsets, runtime);
                Some((sources, arms))
            }
            [_, true, ..] => Some((centres, Vec::new())),
            [_, _, true, _] if varies(&offsets) => {
                runtime.warn(
                    "migrate: `gx` and `gy` are not set, so receivers are taken to be at `sx` + `offset`",
                );
                let midpoints = sources.iter().zip(&offsets).map(|(s, &offset)| s + f64::from(offset) / 2.0);
                Some((midpoints.collect(), Vec::new()))
            }
            [_, _, true, _] => Some((sources, Vec::new())),
            [.., true] => {
                runtime.warn(
                    "migrate: `sx` and `sy` are 0 on every trace, so this is taken as one shot at (0, 0)",
                );
                let arms = split_pairs(&mut sources, receivers, &mut offsets, runtime);
                Some((sources, arms))
            }
            _ => None,
        };
        let angles = |midpoints: &[Point]| {
            !confirmed && units::are_angles(runtime, midpoints, ratio, flagged_as_angles, sample_length)
        };
        let ((midpoints, arms), is_on_map) = match (located, options.bin) {
            (Some(located), _) if !angles(&located.0) => (located, true),
            (Some((midpoints, _)), None) => {
                bail!("the coordinates ({}) look like longitude and latitude, not lengths", Extent::of(midpoints);
                    hint: "project them to metres, or give `bin` to place the traces by their numbers");
            }
            (located, Some(bin)) => {
                if located.is_some() {
                    runtime.warn("migrate: the coordinates look like degrees, so `bin` places the traces");
                }
                ((place_by_numbers(&numbers, &offsets, bin), Vec::new()), false)
            }
            (None, None) => {
                bail!("the traces have no coordinates: `sx`, `sy`, `gx`, `gy`, `cdpx` and `cdpy` never change";
                    hint: "give the distance between midpoints, as in #{{ bin: 12.5 }}, or set those headers");
            }
        };
        let mut positions = Self {
            rows,
            origin: Point::ZERO,
            midpoints,
            arms,
            offsets,
            numbers,
            strays: Vec::new(),
            is_on_map,
        };
        positions.centre();
        positions.check_spread(data, options)?;
        Ok(positions)
    }

    /// Moves the origin to the middle of the survey, and sets aside what lies far outside it.
    fn centre(&mut self) {
        // Padding often has no coordinates, and there may be more of it than of data.
        let sampled = sample_where(self.midpoints.len(), |k| self.midpoints[k] != Point::ZERO);
        let set = || sampled.iter().map(|&k| &self.midpoints[k]);
        let mut values: Vec<f64> = set().map(|point| point.re).collect();
        if values.is_empty() {
            return;
        }
        let mut statistic = |measure: &dyn Fn(Point) -> f64, fraction| {
            values.iter_mut().zip(set()).for_each(|(value, &point)| *value = measure(point));
            quantile(&mut values, fraction)
        };
        let origin = Point::new(statistic(&|point| point.re, 0.5), statistic(&|point| point.im, 0.5));
        let radius = statistic(&|point| length(point - origin), 0.9);
        // One bin's worth of traces says nothing of the survey's size.
        let usual_offset =
            quantile(&mut sample(&self.offsets).iter().map(|x| f64::from(x.abs())).collect::<Vec<_>>(), 0.5);
        let sized = radius > 1e-3 * usual_offset + 1e-12 * length(origin) && values.len() >= 8;
        let limit = if sized { STRAY_DISTANCE * radius } else { f64::INFINITY };
        let unset = sized && values.len() >= UNSET_AMONG && self.zero_is_unset(radius);
        let is_near = |&point: &Point| length(point - origin) <= limit && !(unset && point == Point::ZERO);
        let near: Vec<bool> = self.midpoints.par_iter().map(is_near).collect();
        if near.contains(&false) {
            let far = self.rows.iter().zip(&self.midpoints).zip(&near).filter(|(_, near)| !**near);
            self.strays = far.map(|((&row, &point), _)| (row, point)).collect();
            keep(&mut self.rows, &near);
            keep(&mut self.midpoints, &near);
            keep(&mut self.arms, &near);
            keep(&mut self.offsets, &near);
            keep(&mut self.numbers, &near);
        }
        self.origin = origin;
        self.midpoints.par_iter_mut().for_each(|point| *point -= origin);
    }

    /// Whether traces at (0, 0) merely lack coordinates, in a survey of `radius` that may lie close by.
    fn zero_is_unset(&self, radius: f64) -> bool {
        let at_zero = || self.midpoints.iter().enumerate().filter(|(_, point)| **point == Point::ZERO);
        let has_arm = |k: usize| self.arms.get(k).is_some_and(|&arm| arm != Complex32::ZERO);
        if at_zero().next().is_none() || at_zero().any(|(k, _)| has_arm(k)) {
            return false;
        }
        let neighbour = |of: Point| {
            let others = self.midpoints.iter().filter(|&&point| point != of);
            others.copied().min_by(|a, b| (a - of).norm_sqr().total_cmp(&(b - of).norm_sqr())).unwrap_or(of)
        };
        let edge = neighbour(Point::ZERO);
        length(edge) > f64::max(UNSET_STEPS * length(neighbour(edge) - edge), 0.2 * radius)
    }

    /// Of absolute offsets.
    pub fn offset_range(&self) -> [f64; 2] {
        range_of(&self.offsets, |offset| offset.abs().into())
    }

    /// Whether the traces are one gather, which says nothing of the line or the bins that it came from.
    pub fn share_one_midpoint(&self) -> bool {
        let spread = length(Extent::around(&self.midpoints).size());
        let [near, far] = self.offset_range();
        let cdp = self.numbers[0][CDP];
        let one_cdp = cdp != 0 && self.numbers.iter().all(|numbers| numbers[CDP] == cdp);
        spread <= (far - near) * if one_cdp { 0.05 } else { 1e-3 }
    }

    fn check_spread(&self, data: &Traces, options: &Options) -> Result<()> {
        if options.grid.is_none() && self.share_one_midpoint() {
            let traces = match self.rows[..] {
                [row] => format!("there is only {}", data.describe(row as usize)),
                _ => format!("all {} traces share one midpoint", self.rows.len()),
            };
            let remedy = match options.method {
                Method::Kirchhoff => "to see the response of one midpoint, give a `grid`",
                _ => "this method takes a stacked section, not a gather",
            };
            bail!("{traces}, and migration needs a line or an area";
                hint: "{remedy}");
        }
        Ok(())
    }

    /// Moves midpoints onto the line, as distances along it, and turns arms along it at their full length.
    /// Gives the usual step between midpoints in the gathers of one shot or one receiver, if they have one.
    pub fn project_onto(&mut self, line: &Path) -> Option<GatherStep> {
        let along: Vec<f64> = self.midpoints.par_iter().map(|&point| line.project(point).along).collect();
        let steps = [-1.0, 1.0].into_iter().filter_map(|end| self.step_in_gathers(end, &along));
        let step = steps.min_by(|a, b| b.is_even.cmp(&a.is_even).then(a.length.total_cmp(&b.length)));
        self.arms.par_iter_mut().zip(&along).for_each(|(arm, &along)| {
            *arm = arm.norm().copysign(dot(widen(*arm), line.direction(along)) as f32).into();
        });
        self.midpoints.iter_mut().zip(along).for_each(|(point, along)| *point = along.into());
        step
    }

    /// `end` is -1 for the gathers of shots and 1 for those of receivers.
    fn step_in_gathers(&self, end: f64, along: &[f64]) -> Option<GatherStep> {
        let [first, last] = range_of(along, |&along| along);
        let quantum = 1e-4 * self.offset_range()[1] + 1e-8 * (last - first);
        let station = |((midpoint, arm), &along): ((&Point, &Complex32), &f64)| {
            let Point { re: x, im: y } = midpoint + widen(*arm) * end;
            // Coarse enough to hide the rounding of the arm, and offset so that whole numbers meet no edge.
            ([x, y].map(|coordinate| (coordinate / quantum + 0.382).floor() as i32), along)
        };
        let mut traces: Vec<_> = self.midpoints.par_iter().zip(&self.arms).zip(along).map(station).collect();
        traces.par_sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let pairs = traces.windows(2).filter(|pair| pair[0].0 == pair[1].0);
        let mut steps: Vec<f64> =
            pairs.map(|pair| pair[1].1 - pair[0].1).filter(|&step| step > 0.0).collect();
        if 4 * steps.len() <= 3 * along.len() {
            return None;
        }
        let [short, usual, long] = [0.25, 0.5, 0.75].map(|fraction| quantile(&mut steps, fraction));
        // Gathers that lie closer together than their own traces set the step themselves.
        let between = (last - first) / traces.chunk_by(|a, b| a.0 == b.0).count() as f64 / 2.0;
        let length = if between < usual / 2.0 { between } else { usual };
        Some(GatherStep { length, is_even: long - short < 0.3 * usual })
    }

    /// A stray that holds data would stretch an inferred grid absurdly; a given grid can do without it.
    pub fn check_strays(
        &self,
        runtime: &Runtime,
        data: &Traces,
        census: &Census,
        options: &Options,
    ) -> Result<()> {
        let mut live = self.strays.iter().filter(|(row, _)| census.live[*row as usize]);
        let Some(&(row, point)) = live.next() else { return Ok(()) };
        let others = match live.count() {
            0 => String::new(),
            count => format!(" (like {})", counted(count, "other trace")),
        };
        let (trace, x, y) = (data.describe(row as usize), rounded(point.re, 9), rounded(point.im, 9));
        let fault =
            format!("{trace}{others} has its midpoint at ({x}, {y}), far outside the rest of the survey");
        if options.grid.is_none() {
            bail!("{fault}, which would make the grid too large";
                hint: "correct its coordinates or leave it out; or give a `grid`, and it is left out for you");
        }
        runtime.warn(format!("migrate: {fault}, and is left out"));
        Ok(())
    }
}

/// Turns sources into midpoints, and gives the arms unless only the header holds the offsets.
fn split_pairs(
    sources: &mut [Point],
    receivers: Vec<Point>,
    offsets: &mut [f32],
    runtime: &Runtime,
) -> Vec<Complex32> {
    if sources == receivers && varies(offsets) {
        // Binned gathers may have both ends moved to the bin. In a stack the offsets are left over.
        let mut seen = HashSet::new();
        let repeats = sources.iter().filter(|p| !seen.insert([p.re.to_bits(), p.im.to_bits()])).count();
        if 3 * repeats >= sources.len() {
            return Vec::new();
        }
    }
    // Stacks often hold a count of 1 there.
    if sources == receivers && offsets.iter().any(|offset| offset.abs() > 1.0) {
        runtime.warn("migrate: sources and receivers coincide, so the `offset` header is ignored");
    }
    let split = |((source, receiver), offset): ((&mut Point, &Point), &mut f32)| {
        let arm = (receiver - *source) / 2.0;
        let distance = 2.0 * length(arm);
        *source += arm;
        // Where the two differ only by rounding, the header decides on which side of an edge a trace falls.
        let agrees = (f64::from(offset.abs()) - distance).abs() <= (0.02 * distance).min(1.5);
        *offset = if agrees { offset.abs() } else { distance as f32 };
        narrow(arm)
    };
    sources.par_iter_mut().zip(&receivers).zip(offsets).map(split).collect()
}

/// Midpoints `bin` apart from (0, 0): by `iline` and `xline`, else by `cdp`, else in order.
fn place_by_numbers(numbers: &[Numbers], offsets: &[f32], bin: [f64; 2]) -> Vec<Point> {
    let [cdp, iline, xline] = [CDP, ILINE, XLINE].map(|name| Counter::of(numbers, name));
    if let (Some(iline), Some(xline)) = (iline, xline) {
        let cell = |k: usize| [iline.index(&numbers[k]), xline.index(&numbers[k])];
        let place = |[i, j]: [i32; 2]| Point::new(f64::from(i) * bin[0], f64::from(j) * bin[1]);
        if Lattice::fit(numbers.len(), |k| (cell(k), place(cell(k))), 2).is_some() {
            return (0..numbers.len()).map(cell).map(place).collect();
        }
    }
    let one_gather = numbers[0][CDP] != 0 && varies(offsets);
    let along = |(order, numbers)| match iline.or(xline).or(cdp) {
        Some(counter) => f64::from(counter.index(numbers)),
        None if one_gather => 0.0,
        None => order as f64,
    };
    numbers.iter().enumerate().map(|trace| Point::from(along(trace) * bin[0])).collect()
}
