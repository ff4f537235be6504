//! Which velocity functions surround a place, and what share each has in it.

use spade::{DelaunayTriangulation, FloatTriangulation, HasPosition, Point2, Triangulation};

use crate::error::{Error, Result};
use crate::runtime::span::span;

/// Two header values, such as `[iline, xline]`, or one and 0.
pub type Place = [f64; 2];

/// The numbers of functions, with shares that sum to 1. The spare ones have none.
pub type Blend = [(usize, f32); 4];

pub enum Locator {
    /// Every crossing of two rising lists has a function. It is bilinear.
    Grid { lines: [Vec<f64>; 2], functions: Vec<usize> },
    /// Linear on each triangle. Outside them all, the nearest point of their outline stands in.
    Scattered(DelaunayTriangulation<Site>),
}

pub struct Site {
    place: Place,
    function: usize,
}

impl HasPosition for Site {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        point(self.place)
    }
}

fn point(place: Place) -> Point2<f64> {
    spade::mitigate_underflow(place.into())
}

/// Rising, and each once.
pub fn distinct(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.collect();
    values.sort_unstable_by(f64::total_cmp);
    values.dedup();
    values
}

/// The percentage of `places` that lie between the ends of `sites` along key `k`, if that is few and they reach
/// farther. A small part of a survey may well lie beyond the last site.
pub fn scant_cover(sites: &[Place], places: &[Place], k: usize) -> Option<usize> {
    let [[low, high], [first, last]] = [sites, places].map(|all| span(all.iter().map(|place| place[k])));
    let inside = places.iter().filter(|place| (low..=high).contains(&place[k])).count();
    let is_scant = low < high && high - low < last - first && 4 * inside < places.len();
    is_scant.then(|| 100 * inside / places.len())
}

impl Locator {
    /// `places` has one entry for each function: at least one, all finite, and no two the same.
    pub fn new(places: &[Place]) -> Result<Self> {
        let lines = [0, 1].map(|k| distinct(places.iter().map(|place| place[k])));
        if lines[0].len() * lines[1].len() == places.len() {
            let mut functions = vec![0; places.len()];
            for (function, place) in places.iter().enumerate() {
                let [i, j] = [0, 1].map(|k| lines[k].partition_point(|&line| line < place[k]));
                functions[i * lines[1].len() + j] = function;
            }
            return Ok(Self::Grid { lines, functions });
        }
        let sites = places.iter().enumerate().map(|(function, &place)| Site { place, function });
        DelaunayTriangulation::bulk_load(sites.collect())
            .map(Self::Scattered)
            .map_err(|_| Error::new("the velocity's locations are too large to be header values"))
    }

    pub fn blend(&self, place: Place) -> Blend {
        match self {
            Self::Grid { lines, functions } => {
                let [across, along] = [0, 1].map(|k| neighbours(&lines[k], place[k]));
                [0, 1, 2, 3].map(|corner| {
                    let ((i, first), (j, second)) = (across[corner % 2], along[corner / 2]);
                    (functions[i * lines[1].len() + j], (first * second) as f32)
                })
            }
            Self::Scattered(mesh) => {
                let mut corners = Vec::new();
                mesh.barycentric().get_weights(point(place), &mut corners);
                let mut blend = [(0, 0.0); 4];
                for (entry, (corner, share)) in blend.iter_mut().zip(&corners) {
                    *entry = (mesh.vertex(*corner).data().function, *share as f32);
                }
                if corners.is_empty() { on_outline(mesh, place) } else { blend }
            }
        }
    }
}

/// The two of a rising list that lie around a value, with their shares. Beyond an end, that end has it all.
pub fn neighbours(list: &[f64], value: f64) -> [(usize, f64); 2] {
    let above = list.partition_point(|&entry| entry <= value);
    let (low, high) = (above.saturating_sub(1), above.min(list.len() - 1));
    let share = if low == high { 0.0 } else { (value - list[low]) / (list[high] - list[low]) };
    [(low, 1.0 - share), (high, share)]
}

fn on_outline(mesh: &DelaunayTriangulation<Site>, place: Place) -> Blend {
    let nearest_points = mesh.convex_hull().map(|edge| {
        let (from, to) = (edge.from(), edge.to());
        let (from, to) = (from.data(), to.data());
        let [[ex, ey], [px, py]] = [to.place, place].map(|[x, y]| [x - from.place[0], y - from.place[1]]);
        let share = ((px * ex + py * ey) / (ex * ex + ey * ey)).clamp(0.0, 1.0);
        let blend = [(from.function, 1.0 - share as f32), (to.function, share as f32), (0, 0.0), (0, 0.0)];
        ((px - share * ex).hypot(py - share * ey), blend)
    });
    nearest_points.min_by(|a, b| a.0.total_cmp(&b.0)).expect("places that fill no grid have an outline").1
}
