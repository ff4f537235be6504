//! Moving the inner nodes to where their triangles are better.

use spade::Triangulation;

use super::Cdt;
use crate::error::Result;
use crate::runtime::Runtime;
use crate::waves::mesh::{Point, distance, least_sine, signed_area};

const SWEEPS: usize = 6;
/// A node that would move less than this fraction of the size stays, and leaves its neighbours be.
const SETTLED: f64 = 0.01;
/// A node with a triangle lower than this fraction of the size looks all round for a better place.
const LOW: f64 = 0.64;
/// In doing so, it stretches no edge beyond this many sizes.
const LONG: f64 = 1.4;
/// Nor does it sharpen an angle beyond the one with this sine, 33 degrees.
const SHARP: f64 = 0.545;

/// The first `fixed` nodes stay. The triangulation is no longer Delaunay afterwards.
pub fn improve(runtime: &Runtime, cdt: &mut Cdt, fixed: usize) -> Result<()> {
    let (mut is_settled, mut ring) = (vec![false; cdt.num_vertices()], Vec::new());
    for _ in 0..SWEEPS {
        for node in cdt.fixed_vertices().skip(fixed) {
            if std::mem::replace(&mut is_settled[node.index()], true) {
                continue;
            }
            runtime.check_interrupt()?;
            ring.clear();
            ring.extend(cdt.vertex(node).out_edges().map(|spoke| spoke.to().data().at));
            let own = *cdt.vertex(node).data();
            if let Some(better) = better_place(own.at, own.size, &ring) {
                cdt.vertex_data_mut(node).at = better;
                is_settled[node.index()] = false;
                cdt.vertex(node).out_edges().for_each(|spoke| is_settled[spoke.to().index()] = false);
            }
        }
    }
    Ok(())
}

/// The least height among a node's triangles sets the time step, so no move may lessen it.
fn better_place(at: Point, size: f64, ring: &[Point]) -> Option<Point> {
    let fan = |at: Point| ring.iter().zip(ring.iter().cycle().skip(1)).map(move |(&a, &b)| [at, a, b]);
    let height = |[a, b, c]: [Point; 3]| {
        2.0 * signed_area([a, b, c]) / distance(a, b).max(distance(b, c)).max(distance(c, a))
    };
    let least_height = |at: Point| fan(at).map(height).fold(f64::INFINITY, f64::min);
    let shift =
        [0, 1].map(|axis| ring.iter().map(|point| point[axis] - at[axis]).sum::<f64>() / ring.len() as f64);
    let now = least_height(at);
    let moved = |by: Point| [at[0] + by[0], at[1] + by[1]];
    if distance(shift, [0.0; 2]) >= SETTLED * size && least_height(moved(shift)) > now {
        return Some(moved(shift));
    }
    if now >= LOW * size {
        return None;
    }
    let compass = [[1.0, 0.0], [0.7, 0.7], [0.0, 1.0], [-0.7, 0.7]];
    let steps = compass
        .iter()
        .flat_map(|way| [0.08, -0.08, 0.025, -0.025].map(|step| moved(way.map(|x| x * step * size))));
    let sharpest = |at: Point| fan(at).map(least_sine).fold(SHARP, f64::min);
    let allowed = sharpest(at);
    let is_compact = |&place: &Point| {
        ring.iter().all(|&other| distance(place, other) <= distance(at, other).max(LONG * size))
            && sharpest(place) >= allowed
    };
    let (height, best) = steps
        .filter(is_compact)
        .map(|place| (least_height(place), place))
        .max_by(|a, b| a.0.total_cmp(&b.0))?;
    (height > now).then_some(best)
}
