//! The direct sum: `y[i] = sum over k of w[k] x[first + i + k]`, on up to three axes.

mod cpu;
mod gpu;

use super::window::{Boundary, Layout, Span, Window};
use crate::array::Array;

#[derive(Clone, Debug)]
pub struct Stencil {
    pub window: Window,
    /// In row-major order over the window's taps.
    pub weights: Vec<f64>,
}

/// A box of a stencil's taps. A large stencil is the sum of its pieces, which also keeps rounding errors small.
struct Piece {
    /// Its first tap on each axis.
    corner: [usize; 3],
    taps: [usize; 3],
    weights: Vec<f64>,
}

impl Stencil {
    /// Filters one axis of `x`.
    pub fn along(x: &Array, axis: usize, span: Span, boundary: Boundary, weights: Vec<f64>) -> Self {
        let mut spans: Vec<Span> = x.shape().iter().map(|&len| Span::idle(len)).collect();
        spans[axis] = span;
        Self { window: Window { spans, boundary }, weights }
    }

    pub fn flops(&self) -> f64 {
        self.window.spans.iter().map(|span| span.count as f64 * span.taps as f64).product::<f64>() * 2.0
    }

    fn pieces(&self, layout: &Layout, most: [usize; 3]) -> Vec<Piece> {
        let all = layout.taps();
        let piece = |corner: [usize; 3]| {
            let taps = [0, 1, 2].map(|axis| most[axis].min(all[axis] - corner[axis]));
            let at = |tap: [usize; 3]| {
                self.weights[(0..3).fold(0, |index, axis| index * all[axis] + corner[axis] + tap[axis])]
            };
            Piece { corner, taps, weights: places(taps).map(at).collect() }
        };
        let counts = [0, 1, 2].map(|axis| all[axis].div_ceil(most[axis]));
        places(counts).map(|place| piece([0, 1, 2].map(|axis| place[axis] * most[axis]))).collect()
    }
}

/// Every index of a box, in row-major order.
fn places([planes, rows, columns]: [usize; 3]) -> impl Iterator<Item = [usize; 3]> {
    (0..planes * rows * columns).map(move |k| [k / (rows * columns), k / columns % rows, k % columns])
}
