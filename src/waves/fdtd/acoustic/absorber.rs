//! The convolutional PML: where it lies, how it damps, and where its memory is kept.
//!
//! Along an axis `u_xx` becomes `(1/s) d/dx ((1/s) du/dx)`, with `s = 1 + damping / (shift + jw)`. Each `1/s`
//! adds a memory `m = decay m + gain x` to its input `x`. A cell keeps three: for the slope across each of its faces,
//! and for their difference. So it needs no other cell's, and a step is one pass.

use std::ops::Range;

use crate::waves::fdtd::Grid;
use crate::waves::floats::LINE;

/// The memories of a cell along one axis.
pub const MEMORIES: usize = 3;
/// A decay and a gain for each.
pub const FACTORS: usize = 2 * MEMORIES;

pub struct Absorber {
    pub layers: [Layers; 3],
    /// Floats in a row of cells, without its padding.
    pub row: usize,
    /// Floats in the memory's buffer.
    pub length: usize,
    /// `[axis, factor, cell]`.
    pub factors: Vec<f32>,
    /// The cells that each factor has room for.
    pub factor_stride: usize,
}

/// The two layers across one axis.
///
/// Their memory is `[x, y, memory, z]`, with the axis itself cut down to the cells that are `kept`.
pub struct Layers {
    /// The cells between them.
    pub clear: Range<usize>,
    /// Those of them that have no memory. Along z, memory comes in whole cache lines.
    pub skipped: Range<usize>,
    pub kept: usize,
    /// In the buffer.
    pub start: usize,
}

impl Layers {
    /// A cell's number among those that are kept, or the next one's.
    #[inline(always)]
    pub fn slot(&self, cell: usize) -> usize {
        cell - (cell.clamp(self.skipped.start, self.skipped.end) - self.skipped.start)
    }
}

impl Absorber {
    /// `travel` is how far the fastest wave and the slowest go in a step.
    pub fn new(grid: &Grid, travel: [f64; 2]) -> Self {
        let size = grid.padded();
        let row = size[2].next_multiple_of(LINE);
        let mut length = 0;
        let layers = std::array::from_fn(|axis| {
            let clear = grid.pml[axis][0]..size[axis] - grid.pml[axis][1];
            let mut extent = [size[0], size[1], row];
            let mut skipped = clear.clone();
            if axis == 2 {
                let start = clear.start.next_multiple_of(LINE);
                skipped = start..if grid.pml[2][1] == 0 { row } else { (clear.end / LINE * LINE).max(start) };
            }
            extent[axis] -= skipped.len();
            let start = length;
            length += MEMORIES * extent.iter().product::<usize>();
            Layers { clear, skipped, kept: extent[axis], start }
        });

        // The shift stops static fields from lingering, and lets out no wave that is shorter than 25 models.
        let span =
            grid.used_axes().iter().map(|&axis| size[axis] as f64 * grid.spacing[axis]).fold(0.0, f64::max);
        let shift = 0.25 * travel[1] / span;
        let factor_stride = row.max(size[0]).max(size[1]).next_multiple_of(LINE);
        let mut factors = vec![0.0; 3 * FACTORS * factor_stride];
        for (axis, own) in factors.chunks_mut(FACTORS * factor_stride).enumerate() {
            let Layers { clear, .. } = &layers[axis];
            let cells = grid.pml[axis][1] as f64;
            // What a round trip takes off a wave. With more, the steps between cells echo more than the wall does.
            let nepers = 4.25 * cells.sqrt();
            let most = 2.0 * nepers / cells * travel[0] / grid.spacing[axis];
            for cell in (0..size[axis]).filter(|cell| !clear.contains(cell)) {
                for (memory, along) in [0.0, 1.0, 0.5].into_iter().enumerate() {
                    let place = cell as f64 + along;
                    let depth = (clear.start as f64 - place).max(place - clear.end as f64) / cells;
                    let damping = most * depth.powi(3);
                    let decay = (-damping - shift).exp();
                    own[2 * memory * factor_stride + cell] = decay as f32;
                    own[(2 * memory + 1) * factor_stride + cell] =
                        (damping / (damping + shift) * (decay - 1.0)) as f32;
                }
            }
        }
        Self { layers, row, length: length.max(LINE), factors, factor_stride }
    }
}
