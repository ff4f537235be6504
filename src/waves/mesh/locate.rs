//! Finding the triangle that holds a point.

use super::tree::{Cell, Tree};
use super::{Mesh, Point, centre, distance, sides, signed_area};

/// How far outside a triangle a point still counts as on it, in its heights. Float32 positions need this much.
const SLACK: f64 = 1e-4;

impl Mesh {
    /// The triangle that holds a point, and the weights of its corners there, which sum to 1.
    /// A point in the bulge of a curved boundary has one weight a little below zero.
    pub fn locate(&self, point: Point) -> Option<(usize, [f64; 3])> {
        self.locate_among(point, |_| true)
    }

    /// The same, as if the mesh had only some of its triangles.
    pub fn locate_among(&self, point: Point, is_kept: impl Fn(usize) -> bool) -> Option<(usize, [f64; 3])> {
        let tree =
            self.0.tree.get_or_init(|| Tree::new(self.triangles().len(), |triangle| self.reach(triangle)));
        let (mut found, mut best) = (None, f64::NEG_INFINITY);
        tree.near([point; 2], |triangle| {
            let weights = weights(self.corners(triangle), point);
            let inside_by = weights[0].min(weights[1]).min(weights[2]);
            if inside_by > best
                && is_kept(triangle)
                && (inside_by >= -SLACK || self.is_in_bulge(triangle, weights))
            {
                (found, best) = (Some((triangle, weights)), inside_by);
            }
        });
        found
    }

    /// A box around a triangle and its curved sides.
    fn reach(&self, triangle: usize) -> Cell {
        // A parabola stays between its ends and the point twice as far from the chord as its middle.
        let apexes = sides(self.triangles()[triangle]).into_iter().filter_map(|[a, b]| {
            let (middle, chord) = (self.curved_midpoint(a, b)?, centre(self.ends([a, b])));
            Some([0, 1].map(|axis| 2.0 * middle[axis] - chord[axis]))
        });
        let corners = self.corners(triangle);
        Cell::around(corners.into_iter().chain(apexes), SLACK * distance(corners[0], corners[1]))
    }

    /// Whether a point beyond one side lies between it and its curve.
    fn is_in_bulge(&self, triangle: usize, at: [f64; 3]) -> bool {
        let nodes = self.triangles()[triangle];
        (0..3).any(|k| {
            let (i, j) = ((k + 1) % 3, (k + 2) % 3);
            let is_within = |middle| at[k] >= 1.1 * weights(self.corners(triangle), middle)[k];
            at[i] >= 0.0 && at[j] >= 0.0 && self.curved_midpoint(nodes[i], nodes[j]).is_some_and(is_within)
        })
    }
}

/// Barycentric coordinates.
pub fn weights([a, b, c]: [Point; 3], point: Point) -> [f64; 3] {
    let whole = signed_area([a, b, c]);
    [[point, b, c], [a, point, c], [a, b, point]].map(|part| signed_area(part) / whole)
}
