//! Filling the regions with Rebay's frontal Delaunay method.
//!
//! The front is the edges with a face that is too large on their left, and an outline or a finished face on their
//! right. Each gets a node on its perpendicular bisector, where it makes a triangle of the right size.

use spade::handles::{DirectedEdgeHandle, FaceHandle, InnerTag};
use spade::{CdtEdge, Triangulation};

use super::curve::Curve;
use super::sizes::Sizes;
use super::{Cdt, Face, Node, Recipe};
use crate::error::{Error, Result};
use crate::runtime::Runtime;
use crate::waves::mesh::{Point, centre, distance, signed_area};

/// The largest circumradius of a finished face, in sizes. An equilateral triangle's is 0.58.
const LARGEST_RADIUS: f64 = 0.72;
/// The least distances of a new node from another node and from an outline, in sizes.
const CLEARANCES: [f64; 2] = [0.55, 0.4];

type Side<'a> = DirectedEdgeHandle<'a, Node, (), CdtEdge<u32>, Face>;
type Triangle<'a> = FaceHandle<'a, InnerTag, Node, (), CdtEdge<u32>, Face>;

pub fn advance(runtime: &Runtime, recipe: &Recipe, sizes: &Sizes, cdt: &mut Cdt) -> Result<()> {
    for face in cdt.fixed_inner_faces() {
        cdt.face_data_mut(face).is_small_enough = is_small_enough(cdt.face(face));
    }
    let mut front: Vec<_> =
        cdt.directed_edges().filter(|&side| is_front(side)).map(|side| side.fix()).collect();
    let mut faces = Vec::new();
    while !front.is_empty() {
        // Taken in order along a curved front, each new node would be joined to all those across from it.
        front.sort_unstable_by_key(|side| (side.index() as u32).wrapping_mul(0x9e37_79b9));
        front.dedup();
        for side in std::mem::take(&mut front) {
            runtime.check_interrupt()?;
            let side = cdt.directed_edge(side);
            let Some((at, shape)) = is_front(side).then(|| apex(side)).flatten() else { continue };
            let node = Node { at, size: sizes.at(at, recipe.size_in(shape)) };
            let node = cdt.insert_with_hint(node, side.from().fix()).map_err(|_| Error::panicked())?;

            faces.clear();
            let around = cdt.vertex(node).out_edges().filter_map(|spoke| spoke.face().as_inner());
            faces.extend(around.map(|face| (face.fix(), is_small_enough(face))));
            for &(face, is_small_enough) in &faces {
                *cdt.face_data_mut(face) = Face { shape: Some(shape), is_small_enough };
            }
            let changed = cdt
                .vertex(node)
                .out_edges()
                .flat_map(|spoke| [spoke, spoke.rev(), spoke.next(), spoke.next().rev()]);
            front.extend(changed.filter(|&side| is_front(side)).map(|side| side.fix()));
        }
    }
    Ok(())
}

fn is_small_enough(face: Triangle<'_>) -> bool {
    let size = face.vertices().iter().map(|node| node.data().size).sum::<f64>() / 3.0;
    face.circumcircle().1 <= (LARGEST_RADIUS * size).powi(2)
}

fn is_front(side: Side<'_>) -> bool {
    let face = |side: Side<'_>| side.face().as_inner().map(|face| *face.data()).unwrap_or_default();
    face(side).shape.is_some()
        && !face(side).is_small_enough
        && (side.is_constraint_edge() || face(side.rev()).is_small_enough)
}

fn ends(side: Side<'_>) -> [Point; 2] {
    side.vertices().map(|node| node.data().at)
}

/// Where the node for an edge of the front goes, if there is room for it, and in which shape.
fn apex(side: Side<'_>) -> Option<(Point, u32)> {
    let (face, [a, b]) = (side.face().as_inner()?, ends(side));
    let (length, size) = (distance(a, b), 0.5 * (side.from().data().size + side.to().data().size));
    // Beyond the circumcentre, some other node would be nearer than the edge's own.
    let room = 2.0 * signed_area([a, b, face.circumcenter().into()]) / length;
    let height = (size * size - 0.25 * length * length).max(0.25 * size * size).sqrt().min(room);
    if height <= 0.0 {
        return None;
    }
    let [x, y] = centre([a, b]);
    let at = [x - (b[1] - a[1]) * height / length, y + (b[0] - a[0]) * height / length];
    let is_clear = |side: Side<'_>| {
        distance(side.from().data().at, at) >= CLEARANCES[0] * size
            && !(side.is_constraint_edge() && Curve::Segment(ends(side)).distance(at) < CLEARANCES[1] * size)
    };
    walk(side, at)?.adjacent_edges().into_iter().all(is_clear).then_some((at, face.data().shape?))
}

/// The face that holds a point, going straight from the middle of an edge, unless an outline is in the way.
fn walk(mut entry: Side<'_>, to: Point) -> Option<Triangle<'_>> {
    let from = centre(ends(entry));
    loop {
        let face = entry.face().as_inner()?;
        let passes_right = signed_area([from, to, entry.next().to().data().at]) > 0.0;
        let exit = if passes_right { entry.next() } else { entry.prev() };
        if exit.side_query(to.into()).is_on_left_side_or_on_line() {
            return Some(face);
        }
        if exit.is_constraint_edge() {
            return None;
        }
        entry = exit.rev();
    }
}
