//! The length that edges should have at each place.
//!
//! h(p) = min over sources s of (size of s + grading * distance from p to s), and no more than its region's size.

use super::curve::Curve;
use crate::waves::mesh::Point;
use crate::waves::mesh::tree::{Cell, Tree};

/// Of an equilateral triangle with sides of 1.
pub const UNIT_AREA: f64 = 0.433;

/// A place that needs small triangles.
#[derive(Clone, Copy)]
pub struct Source {
    pub curve: Curve,
    pub size: f64,
}

impl Source {
    /// Roughly how many it takes to grow away from one side of it.
    pub fn triangles(&self, grading: f64) -> f64 {
        self.curve.length() / (UNIT_AREA * self.size * grading)
    }
}

pub struct Sizes {
    sources: Vec<Source>,
    tree: Tree,
    grading: f64,
}

impl Sizes {
    pub fn new(sources: Vec<Source>, grading: f64) -> Self {
        let cell = |source: usize| Cell { least: sources[source].size, ..sources[source].curve.cell(0.0) };
        Self { tree: Tree::new(sources.len(), cell), sources, grading }
    }

    pub fn at(&self, point: Point, most: f64) -> f64 {
        self.tree.least(
            most,
            |cell| cell.least + self.grading * cell.distance(point),
            |source| self.sources[source].size + self.grading * self.sources[source].curve.distance(point),
        )
    }

    /// The points that divide a curve into at least `fewest` edges of the right lengths, without its ends.
    pub fn divide(&self, curve: &Curve, fewest: f64) -> Vec<Point> {
        /// Samples of the size along an edge.
        const SAMPLES: f64 = 2.0;
        let length = curve.length();
        let (mut fractions, mut reached) = (vec![0.0], 0.0);
        let edges = loop {
            let step_at = |fraction: f64| self.at(curve.at(fraction.min(1.0)), length) / length / SAMPLES;
            let step = step_at(reached + 0.5 * step_at(reached));
            let before = reached;
            reached += step;
            fractions.push(reached);
            if reached >= 1.0 {
                break ((fractions.len() - 2) as f64 + (1.0 - before) / step) / SAMPLES;
            }
        };
        // Edges are then from 0.65 to 1.3 times their size.
        let count = (edges - 0.3).ceil().max(fewest);
        let point = |k: usize| {
            let sample = k as f64 / count * edges * SAMPLES;
            let [from, to] = [0, 1].map(|next| fractions[sample as usize + next]);
            curve.at(from + sample.fract() * (to - from))
        };
        (1..count as usize).map(point).collect()
    }
}
