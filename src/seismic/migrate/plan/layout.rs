//! Whether midpoints lie along a line or over an area.

use super::super::{Grid, Operator, Options};
use super::binning::{self, Binning};
use super::lattice::Lattice;
use super::path::Path;
use super::plane::{Extent, Point, box_direction, dot, length};
use super::positions::Positions;
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::units::rounded;

/// Width over length: up to the first a cloud is a line, and from the second an area.
const LINE_WIDTH: f64 = 0.08;
const AREA_WIDTH: f64 = 0.15;
/// Rows farther apart than this many bins are separate lines.
const WIDEST_ROWS: f64 = 12.0;

pub enum Layout {
    Line(Path),
    /// With its bins, if it has regular ones.
    Area(Option<Binning>),
}

pub fn choose(runtime: &Runtime, positions: &Positions, options: &Options) -> Result<Layout> {
    let points = &positions.midpoints;
    if options.operator == Some(Operator::Area) {
        return Ok(Layout::Area(binning::of_area(positions)));
    }
    let path = Path::through(points);
    let (width, long) = (path.width(points), path.length());
    let thin = width <= LINE_WIDTH * long;
    if width < 1e-3 * long || thin && !path.is_straight() {
        return Ok(Layout::Line(path));
    }
    let bins = binning::of_area(positions);
    let lattice = bins.as_ref().map(|bins| &bins.lattice);
    let rows = lattice.and_then(|lattice| Some((lattice, rows(lattice, path.direction(long / 2.0), width)?)));
    let broad = width >= AREA_WIDTH * long;
    let verdict = match rows {
        Some((lattice, (count, gap))) => {
            let dense = gap <= WIDEST_ROWS && coverage(points, lattice.steps[0], count) > 0.25;
            (dense && (count > 3.5 || broad)).then_some(Operator::Area)
        }
        None if thin => Some(Operator::Line),
        None => {
            (broad && coverage(points, box_direction(points), f64::INFINITY) > 0.4).then_some(Operator::Area)
        }
    };
    if let (None, Some(Grid::Crooked { points: knots, .. })) = (verdict, &options.grid) {
        // A line that doubles back cannot be found from its midpoints, but the grid shows it.
        let given = Path::new(knots.iter().map(|&[x, y]| Point::new(x, y) - positions.origin), 0.0);
        if given.width(points) <= (LINE_WIDTH * given.length()).min(width / 4.0) {
            return Ok(Layout::Line(given));
        }
    }
    let size = format!("{} long and {} wide", rounded(long, 3), rounded(width, 2));
    match (options.operator, verdict) {
        (None, Some(Operator::Area)) => Ok(Layout::Area(bins)),
        (None, None) => bail!("the midpoints, in a band {size}, are not plainly a line or an area";
            hint: "give `operator`: \"2d\" projects them onto one line, \"3d\" sums over the area; \
                migrate separate lines one at a time"),
        (_, Some(Operator::Area)) => {
            runtime.warn(format!("migrate: `operator` \"2d\" projects an area {size} onto one line"));
            Ok(Layout::Line(Path::straight_through(points)))
        }
        _ => Ok(Layout::Line(path)),
    }
}

/// How many rows of bins lie side by side in a band, and their gap over the step along them.
/// None for a single row, or for the fine stripes that a feathered streamer leaves.
fn rows(lattice: &Lattice, direction: Point, width: f64) -> Option<(f64, f64)> {
    let [a, b] = lattice.steps;
    let along = length(if dot(a, direction).abs() / length(a) >= dot(b, direction).abs() / length(b) {
        a
    } else {
        b
    });
    let gap = lattice.area() / along;
    (width > 1.5 * gap && gap > 0.4 * along).then_some((width / gap, gap / along))
}

/// The fraction of their rectangle along `axis` that the points visit. Crossing lines leave most of it empty.
fn coverage(points: &[Point], axis: Point, rows: f64) -> f64 {
    let turn = axis.conj();
    let extent = Extent::of(points.iter().map(|point| point * turn));
    let side = ((points.len() as f64).sqrt() / 1.5).min(rows).clamp(1.0, 16.0) as usize;
    let mut seen = vec![false; side * side];
    for point in points {
        let (from_corner, size) = (point * turn - extent.low, extent.size());
        let [i, j] = [from_corner.re / size.re, from_corner.im / size.im]
            .map(|fraction| ((fraction * side as f64) as usize).min(side - 1));
        seen[i * side + j] = true;
    }
    seen.iter().filter(|&&seen| seen).count() as f64 / seen.len() as f64
}
