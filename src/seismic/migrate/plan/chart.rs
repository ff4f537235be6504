//! The coordinates in which to interpolate between functions of velocity that lie on the map.
//!
//! On the map itself, the sites of a line or of a turned grid's edge are nearly collinear. Their triangles are
//! slivers that join far sites and pass over near ones.

use std::collections::HashSet;

use super::lattice::{Cell, Lattice};
use super::path::Path;
use super::plane::{Point, centroid, length};
use crate::seismic::velocity::{Place, distinct};

/// Sites in a band narrower than this fraction of its length follow a 2-D line.
const LINE_WIDTH: f64 = 0.08;
/// How many of the data's points tell whether it follows that line too.
const SAMPLED_POINTS: usize = 4096;

pub struct Chart {
    /// The place of each function.
    pub sites: Vec<Place>,
    middle: Point,
    frame: Frame,
}

enum Frame {
    /// The sites' own `iline` and `xline`.
    Lines(Lattice),
    /// The distance along a line.
    Along(Path),
    Map,
}

impl Chart {
    /// `lines` are the sites' `iline` and `xline`. Unless the data `is_on_line`, only straight sites make a line.
    pub fn new(sites: &[Place], lines: &[Place], is_on_line: bool) -> Self {
        let points: Vec<Point> = sites.iter().copied().map(point).collect();
        let middle = centroid(&points);
        let points: Vec<Point> = points.iter().map(|site| site - middle).collect();
        if let Some(lattice) = lattice_of(&points, lines) {
            return Self { sites: lines.to_vec(), middle, frame: Frame::Lines(lattice) };
        }
        let (path, widest) = match is_on_line {
            true => (Path::through(&points), LINE_WIDTH),
            false => (Path::straight_through(&points), 1e-3),
        };
        let is_line = path.width(&points) <= widest * path.length() && are_in_single_file(&points, &path);
        let frame = if is_line { Frame::Along(path) } else { Frame::Map };
        let chart = Self { sites: Vec::new(), middle, frame };
        Self { sites: sites.iter().map(|&site| chart.place(site)).collect(), ..chart }
    }

    /// For data at `points`, which may be a line or an area.
    pub fn around(sites: &[Place], lines: &[Place], points: &[Place]) -> Self {
        let chart = Self::new(sites, lines, true);
        let sampled = points.iter().step_by(points.len() / SAMPLED_POINTS + 1);
        let sampled: Vec<Point> = sampled.map(|&place| point(place) - chart.middle).collect();
        match &chart.frame {
            Frame::Along(path) if path.width(&sampled) > LINE_WIDTH * path.length() => {
                Self::new(sites, lines, false)
            }
            _ => chart,
        }
    }

    /// Where a map position lies among the sites.
    pub fn place(&self, position: Place) -> Place {
        let position = point(position) - self.middle;
        match &self.frame {
            Frame::Lines(lattice) => lattice.locate(position),
            Frame::Along(path) => [path.project(position).along, 0.0],
            Frame::Map => [position.re, position.im],
        }
    }
}

fn point([x, y]: Place) -> Point {
    Point::new(x, y)
}

/// Whether sites follow one another along a path. In a narrow swath they stand abreast.
fn are_in_single_file(sites: &[Point], path: &Path) -> bool {
    let mut sorted: Vec<(f64, Point)> = sites.iter().map(|&site| (path.project(site).along, site)).collect();
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let gaps = || sorted.array_windows().map(|[a, b]| (b.0 - a.0, length(b.1 - a.1)));
    let abreast = gaps().filter(|&(along, apart)| along < 0.1 * apart).count();
    3 * abreast < sites.len() && gaps().all(|(along, apart)| along > 0.0 || apart == 0.0)
}

/// The rule from line numbers to the map, if they cover an area, tell the sites apart and agree with their positions.
fn lattice_of(points: &[Point], lines: &[Place]) -> Option<Lattice> {
    let cells: Vec<Cell> = lines.iter().map(|place| place.map(|line| line as i32)).collect();
    let [ilines, xlines] = [0, 1].map(|k| distinct(lines.iter().map(|place| place[k])).len());
    if cells.len() < ilines + xlines || cells.iter().collect::<HashSet<_>>().len() < cells.len() {
        return None;
    }
    Lattice::fit(cells.len(), |k| (cells[k], points[k]), 2).filter(|fit| fit.misfit(&cells, points) < 0.25)
}
