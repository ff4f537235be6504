//! The triangulation of the outlines' own nodes, with each face given to its shape.

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use spade::handles::{FixedVertexHandle, UndirectedEdgeHandle};
use spade::{CdtEdge, Triangulation};

use super::curve::Curve;
use super::outlines::{Outlines, Piece};
use super::sizes::{Sizes, Source, UNIT_AREA};
use super::{Cdt, Face, Form, Node, Recipe};
use crate::error::{Error, Result, bail};
use crate::runtime::Runtime;
use crate::runtime::units::{bytes, large, rounded};
use crate::waves::mesh::{Point, centre, distance, place};

/// Edges around the smallest circle.
const FEWEST_AROUND: f64 = 12.0;
/// A gap is narrow beside an edge if it is less than this fraction of the edge's length.
const NARROW: f64 = 0.45;
/// What a triangle takes while it is being made.
const TRIANGLE_BYTES: f64 = 250.0;
/// Its edges are numbered in 32 bits.
const MOST_TRIANGLES: f64 = 1e9;

type Side<'a> = UndirectedEdgeHandle<'a, Node, (), CdtEdge<u32>, Face>;

/// Starts from the fewest nodes that show the shapes, and adds more until sizes and gaps ask for no more.
pub fn triangulate(runtime: &Runtime, recipe: &Recipe, outlines: &Outlines) -> Result<(Cdt, Sizes)> {
    let coarsest = |piece: &Piece| match piece.curve {
        Curve::Segment(_) => 1.25 * piece.curve.length(),
        Curve::Arc { radius, .. } => piece.curve.length().min(TAU * radius / FEWEST_AROUND),
    };
    // The first of them are the pieces, in order.
    let mut sources: Vec<_> =
        outlines.pieces.iter().map(|piece| Source { curve: piece.curve, size: coarsest(piece) }).collect();
    let mut is_sized = false;
    loop {
        let sizes = Sizes::new(sources.clone(), recipe.grading);
        let (mut cdt, mut gaps) = connect(runtime, outlines, &sizes)?;
        if gaps.is_empty() {
            label(recipe, outlines, &mut cdt);
            gaps = narrow_gaps(outlines, &cdt);
            // Sizes come before gaps, since they may leave none narrow.
            if !std::mem::replace(&mut is_sized, true) {
                set_sizes(recipe, outlines, &cdt, &mut sources);
                check_room(runtime, recipe, outlines, &cdt, &sources)?;
                continue;
            }
            if gaps.is_empty() {
                check_shapes(recipe, outlines, &cdt)?;
                return Ok((cdt, sizes));
            }
        }
        let finest = gaps.iter().min_by(|a, b| a.size.total_cmp(&b.size)).expect("there is a gap");
        let triangles: f64 = sources.iter().chain(&gaps).map(|source| source.triangles(recipe.grading)).sum();
        if finest.size < 0.1 * outlines.tolerance || triangles > most_triangles(runtime) {
            bail!("the gap between outlines at {} is too narrow to mesh", place(finest.curve.at(0.5));
                hint: "widen it, or make the outlines meet");
        }
        sources.extend(gaps);
    }
}

/// Also gives the chords that cut across another outline, and so must be shorter.
fn connect(runtime: &Runtime, outlines: &Outlines, sizes: &Sizes) -> Result<(Cdt, Vec<Source>)> {
    let (mut points, mut chains) = (outlines.corners.clone(), Vec::new());
    for piece in &outlines.pieces {
        runtime.check_interrupt()?;
        // A segment may join the same two corners as an arc.
        let fewest = if matches!(piece.curve, Curve::Arc { .. }) { 2.0 } else { 1.0 };
        let first = points.len();
        points.extend(sizes.divide(&piece.curve, fewest));
        chains.push(Vec::from_iter(
            [piece.ends[0]].into_iter().chain(first..points.len()).chain([piece.ends[1]]),
        ));
    }
    let nodes = points.iter().map(|&at| Node { at, size: sizes.at(at, f64::INFINITY) }).collect();
    let mut cdt = Cdt::bulk_load_cdt(nodes, Vec::new())
        .ok()
        .filter(|cdt| cdt.num_vertices() == points.len())
        .ok_or_else(|| {
            Error::new("nodes would be too close to tell apart")
                .hint("move the shapes nearer the origin, or raise the size")
        })?;
    let mut blocked = Vec::new();
    for (piece, chain) in chains.iter().enumerate() {
        runtime.check_interrupt()?;
        for ends in chain.windows(2) {
            let [from, to] = [ends[0], ends[1]].map(FixedVertexHandle::from_index);
            if let [side] = cdt.try_add_constraint(from, to)[..] {
                *cdt.undirected_edge_data_mut(side.as_undirected()).data_mut() = piece as u32;
            } else {
                let curve = Curve::Segment([points[ends[0]], points[ends[1]]]);
                blocked.push(Source { curve, size: 0.4 * curve.length() });
            }
        }
    }
    Ok((cdt, blocked))
}

/// Spreads from outside, entering or leaving a shape at each of its pieces.
fn label(recipe: &Recipe, outlines: &Outlines, cdt: &mut Cdt) {
    let mut is_seen = vec![false; cdt.num_all_faces()];
    let mut doors: Vec<_> = cdt.convex_hull().map(|side| (side.rev().fix(), BTreeSet::new())).collect();
    while let Some((door, mut within)) = doors.pop() {
        let door = cdt.directed_edge(door);
        if door.is_constraint_edge() {
            for &shape in &piece_of(outlines, door.as_undirected()).shapes {
                if !matches!(recipe.shapes[shape].form, Form::Line(_)) && !within.remove(&shape) {
                    within.insert(shape);
                }
            }
        }
        let shape = within.last().filter(|&&top| recipe.shapes[top].is_region()).map(|&top| top as u32);
        let mut open = vec![door.fix()];
        while let Some(entry) = open.pop() {
            let Some(face) = cdt.directed_edge(entry).face().as_inner() else { continue };
            if !std::mem::replace(&mut is_seen[face.index()], true) {
                for exit in face.adjacent_edges().map(|side| side.rev()) {
                    if exit.is_constraint_edge() {
                        doors.push((exit.fix(), within.clone()));
                    } else {
                        open.push(exit.fix());
                    }
                }
                let face = face.fix();
                cdt.face_data_mut(face).shape = shape;
            }
        }
    }
}

fn piece_of<'a>(outlines: &'a Outlines, side: Side<'_>) -> &'a Piece {
    &outlines.pieces[*side.data().data() as usize]
}

fn constraints(cdt: &Cdt) -> impl Iterator<Item = Side<'_>> {
    cdt.undirected_edges().filter(|side| side.is_constraint_edge())
}

fn ends(side: Side<'_>) -> [Point; 2] {
    side.vertices().map(|node| node.data().at)
}

/// The regions on the two sides of an edge.
pub fn shapes_beside(side: Side<'_>) -> impl Iterator<Item = u32> {
    let side = side.as_directed();
    [side, side.rev()].into_iter().filter_map(|half| half.face().as_inner()?.data().shape)
}

/// A piece is as fine as the regions beside it, and as the holes and lines that run along it.
fn set_sizes(recipe: &Recipe, outlines: &Outlines, cdt: &Cdt, sources: &mut [Source]) {
    for side in constraints(cdt) {
        let along = piece_of(outlines, side).shapes.iter().map(|&shape| &recipe.shapes[shape]);
        let own = along.filter(|shape| !shape.is_region()).filter_map(|shape| shape.size);
        let source = &mut sources[*side.data().data() as usize];
        source.size =
            shapes_beside(side).map(|shape| recipe.size_in(shape)).chain(own).fold(source.size, f64::min);
    }
}

/// Places where a node of another piece is so near an edge that their triangle would be thin.
fn narrow_gaps(outlines: &Outlines, cdt: &Cdt) -> Vec<Source> {
    let mut gaps = Vec::new();
    for side in constraints(cdt) {
        let (piece, chord) = (piece_of(outlines, side), Curve::Segment(ends(side)));
        let rise = piece.curve.bulge(ends(side)).map_or(0.0, |middle| chord.distance(middle));
        for half in [side.as_directed(), side.as_directed().rev()] {
            let (Some(face), Some(apex)) = (half.face().as_inner(), half.opposite_vertex()) else { continue };
            let (at, foot) = (apex.data().at, chord.nearest(apex.data().at));
            // Where there will be no triangles, a chord need only pass on the same side of a node as its arc.
            let least = if face.data().shape.is_some() { NARROW * chord.length() } else { 2.0 * rise };
            let theirs = || {
                apex.out_edges()
                    .filter(|out| out.is_constraint_edge())
                    .map(|out| piece_of(outlines, out.as_undirected()))
            };
            // No size is small enough for the tip of a wedge.
            if distance(at, foot) >= least
                || theirs().any(|other| other.ends.iter().any(|end| piece.ends.contains(end)))
            {
                continue;
            }
            let widest_to = |other: &Piece| {
                [0.0, 0.5, 1.0]
                    .map(|part| other.curve.distance(chord.at(part)))
                    .into_iter()
                    .fold(0.0, f64::max)
            };
            let widest = theirs().map(widest_to).fold(f64::INFINITY, f64::min);
            gaps.push(if widest < least {
                Source { curve: chord, size: 1.2 * widest }
            } else {
                Source {
                    curve: Curve::Segment([foot; 2]),
                    size: (1.2 * distance(at, foot)).max(0.25 * chord.length()),
                }
            });
        }
    }
    gaps
}

fn most_triangles(runtime: &Runtime) -> f64 {
    (runtime.allowed_memory() as f64 / TRIANGLE_BYTES).min(MOST_TRIANGLES)
}

fn check_room(
    runtime: &Runtime,
    recipe: &Recipe,
    outlines: &Outlines,
    cdt: &Cdt,
    sources: &[Source],
) -> Result<()> {
    let mut counts = vec![0.0; recipe.shapes.len()];
    for face in cdt.inner_faces() {
        if let Some(shape) = face.data().shape {
            counts[shape as usize] += face.area() / (UNIT_AREA * recipe.size_in(shape).powi(2));
        }
    }
    for (piece, source) in outlines.pieces.iter().zip(sources) {
        let finest = piece
            .shapes
            .iter()
            .min_by(|&&a, &&b| recipe.size_in(a as u32).total_cmp(&recipe.size_in(b as u32)));
        counts[*finest.expect("a piece has a shape")] += source.triangles(recipe.grading);
    }
    let total: f64 = counts.iter().sum();
    if total > most_triangles(runtime) {
        let worst = (0..counts.len()).max_by(|&a, &b| counts[a].total_cmp(&counts[b])).unwrap_or_default();
        let total = if total < 1e18 { large(total) } else { rounded(total, 3) };
        bail!("these sizes need about {total} triangles, most of them for {}", recipe.title(worst);
            hint: "raise its size: {} of memory holds {}", bytes(runtime.allowed_memory() as f64), large(most_triangles(runtime)));
    }
    Ok(())
}

/// A shape that leaves no mark on the mesh is a mistake.
fn check_shapes(recipe: &Recipe, outlines: &Outlines, cdt: &Cdt) -> Result<()> {
    let mut shows = vec![false; recipe.shapes.len()];
    cdt.inner_faces().filter_map(|face| face.data().shape).for_each(|shape| shows[shape as usize] = true);
    for side in constraints(cdt) {
        let beside = shapes_beside(side).count();
        for &shape in &piece_of(outlines, side).shapes {
            if let Form::Line(_) = recipe.shapes[shape].form {
                if beside == 0 {
                    bail!("{} runs outside the mesh at {}", recipe.title(shape), place(centre(ends(side))));
                }
                shows[shape] = true;
            }
            shows[shape] |= recipe.shapes[shape].is_hole && beside == 1;
        }
    }
    let Some(shape) = shows.iter().position(|shows| !shows) else { return Ok(()) };
    // An outline that encloses nothing goes back along each of its pieces.
    let visits = outlines.pieces.iter().map(|piece| piece.shapes.iter().filter(|&&own| own == shape).count());
    if visits.into_iter().all(|count| count % 2 == 0) {
        bail!("{} has no area", recipe.title(shape); hint: "a thin wall is a `line`");
    }
    let fault = if recipe.shapes[shape].is_hole {
        "is a hole in nothing"
    } else {
        "is wholly covered by later shapes"
    };
    bail!("{} {fault}", recipe.title(shape); hint: "each shape covers those before it, so list the outermost first")
}
