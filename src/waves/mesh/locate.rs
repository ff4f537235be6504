//! Finding the triangle that holds a point, in a tree of boxes packed along a Z-order curve.

use super::{Mesh, Point, bounds, centre, sides, signed_area};

const BRANCHES: usize = 8;

/// How far outside a triangle a point still counts as on it, in its heights. Float32 positions need this much.
const SLACK: f64 = 1e-4;

pub struct Tree {
    triangles: Vec<u32>,
    /// A box of the first level holds `BRANCHES` triangles, and one of a later level as many earlier boxes.
    levels: Vec<Vec<[Point; 2]>>,
}

/// The best triangle so far.
struct Found {
    outside_by: f64,
    triangle: usize,
    weights: [f64; 3],
}

impl Tree {
    pub fn new(mesh: &Mesh) -> Self {
        let key = |triangle| (z_order(centre(mesh.corners(triangle)), mesh.bounds()), triangle as u32);
        let mut keyed: Vec<_> = (0..mesh.triangles().len()).map(key).collect();
        keyed.sort_unstable();
        let triangles: Vec<u32> = keyed.into_iter().map(|(_, triangle)| triangle).collect();
        let leaf = |some: &[u32]| bounds(some.iter().flat_map(|&triangle| reach(mesh, triangle as usize)));
        let mut levels = vec![triangles.chunks(BRANCHES).map(leaf).collect::<Vec<_>>()];
        while let Some(boxes) = levels.last().filter(|boxes| boxes.len() > 1) {
            levels.push(boxes.chunks(BRANCHES).map(|some| bounds(some.iter().flatten().copied())).collect());
        }
        Self { triangles, levels }
    }

    pub fn locate(&self, mesh: &Mesh, point: Point) -> Option<(usize, [f64; 3])> {
        let mut best = None;
        self.search(mesh, point, self.levels.len() - 1, 0, &mut best);
        best.map(|found| (found.triangle, found.weights))
    }

    /// True once a triangle holds the point outright.
    fn search(
        &self,
        mesh: &Mesh,
        point: Point,
        level: usize,
        index: usize,
        best: &mut Option<Found>,
    ) -> bool {
        let holds =
            |[low, high]: &[Point; 2]| (0..2).all(|axis| (low[axis]..=high[axis]).contains(&point[axis]));
        if !self.levels[level].get(index).is_some_and(holds) {
            return false;
        }
        let mut children = index * BRANCHES..(index + 1) * BRANCHES;
        if level > 0 {
            return children.any(|child| self.search(mesh, point, level - 1, child, best));
        }
        children.filter_map(|child| self.triangles.get(child)).any(|&triangle| {
            let triangle = triangle as usize;
            let weights = weights(mesh.corners(triangle), point);
            let outside_by = -weights[0].min(weights[1]).min(weights[2]);
            if best.as_ref().is_none_or(|found| outside_by < found.outside_by)
                && (outside_by <= SLACK || is_in_bulge(mesh, triangle, weights))
            {
                *best = Some(Found { outside_by, triangle, weights });
            }
            outside_by <= 0.0
        })
    }
}

/// Where a point within `bounds` comes on a curve that keeps neighbours mostly together.
pub fn z_order(point: Point, [low, high]: [Point; 2]) -> u64 {
    let extent = (high[0] - low[0]).max(high[1] - low[1]);
    let spread = |axis: usize| {
        let cell = u64::from(((point[axis] - low[axis]) / extent * f64::from(u32::MAX)) as u32);
        let masks =
            [0x0000_ffff_0000_ffff, 0x00ff_00ff_00ff_00ff, 0x0f0f_0f0f_0f0f_0f0f, 0x3333_3333_3333_3333];
        let bits = masks.iter().zip([16, 8, 4, 2]).fold(cell, |bits, (mask, by)| (bits | bits << by) & mask);
        (bits | bits << 1) & 0x5555_5555_5555_5555
    };
    spread(0) | spread(1) << 1
}

fn weights([a, b, c]: [Point; 3], point: Point) -> [f64; 3] {
    let whole = signed_area([a, b, c]);
    [[point, b, c], [a, point, c], [a, b, point]].map(|part| signed_area(part) / whole)
}

/// A box around a triangle and its curved sides.
fn reach(mesh: &Mesh, triangle: usize) -> [Point; 2] {
    // A parabola stays between its ends and the point twice as far from the chord as its middle.
    let apexes = sides(mesh.triangles()[triangle]).into_iter().filter_map(|[a, b]| {
        let (middle, chord) =
            (mesh.curved_midpoint(a, b)?, centre([a, b].map(|node| mesh.nodes()[node as usize])));
        Some([0, 1].map(|axis| 2.0 * middle[axis] - chord[axis]))
    });
    let [low, high] = bounds(mesh.corners(triangle).into_iter().chain(apexes));
    let margin = SLACK * (high[0] - low[0]).max(high[1] - low[1]);
    [low.map(|x| x - margin), high.map(|x| x + margin)]
}

/// Whether a point beyond one side lies between it and its curve.
fn is_in_bulge(mesh: &Mesh, triangle: usize, at: [f64; 3]) -> bool {
    let nodes = mesh.triangles()[triangle];
    (0..3).any(|k| {
        let (i, j) = ((k + 1) % 3, (k + 2) % 3);
        at[i] >= 0.0
            && at[j] >= 0.0
            && mesh
                .curved_midpoint(nodes[i], nodes[j])
                .is_some_and(|middle| at[k] >= 1.1 * weights(mesh.corners(triangle), middle)[k])
    })
}
