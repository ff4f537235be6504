//! A block of sums stays in registers while the taps go by.
//!
//! The block's vectors are a `stride` apart: down the rows, or side by side when the stencil is one row. Taps that
//! are also a stride apart meet the same inputs one vector later, so a chain of four needs one load for three products.

use bytemuck::Zeroable;

use super::{Piece, Stencil};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::simd::{Kernel, Lanes, Vectors};
use crate::signal::real::{Linear, Real, load, store};
use crate::signal::window::{Layout, Tile};

/// With four weights and an input, they fill AVX2's registers.
const BLOCK: usize = 8;
const MOST_CHAINED: usize = 4;
const MOST_CHANNELS: usize = 63;
const TILE_FLOATS: usize = 1 << 14;
const PIECE_TAPS: usize = 1024;
const PIECE_ROWS: usize = 64;

/// Taps at `offset`, `offset + stride` and so on in the staged tile.
struct Chain<T> {
    offset: usize,
    len: usize,
    weights: [T; MOST_CHAINED],
}

struct Plan<T> {
    layout: Layout,
    /// Rows and floats.
    tile: [usize; 2],
    /// Floats from one staged row to the next, and from one row of sums to the next.
    pitch: usize,
    lanes: usize,
    stride: usize,
    pieces: Vec<(Piece, Vec<Chain<T>>)>,
}

impl Linear for Stencil {
    fn fill<T: Real>(
        &self,
        runtime: &Runtime,
        input: &[T],
        output: &mut [T],
        is_complex: bool,
    ) -> Result<()> {
        self.fill_with(Vectors::widest(), runtime, input, output, is_complex)
    }
}

impl Stencil {
    pub fn fill_with<T: Real>(
        &self,
        vectors: Vectors,
        runtime: &Runtime,
        input: &[T],
        output: &mut [T],
        is_complex: bool,
    ) -> Result<()> {
        let mut lanes = 0;
        vectors.run(CountLanes::<T>(&mut lanes, std::marker::PhantomData));
        let plan = Plan::<T>::new(self, self.window.layout(is_complex, MOST_CHANNELS), lanes);
        plan.layout.for_each_tile(
            runtime,
            output,
            plan.tile,
            |(staged, sums): &mut (Vec<T>, Vec<T>), tile| {
                for (number, (piece, chains)) in plan.pieces.iter().enumerate() {
                    runtime.check_interrupt()?;
                    let size = tile.values.dim().into();
                    plan.stage(input, tile, piece, staged);
                    sums.resize(staged.len(), T::zeroed());
                    vectors.run(Sweep { plan: &plan, chains, staged, sums, size, is_first: number == 0 });
                }
                for (mut row, sums) in tile.values.rows_mut().into_iter().zip(sums.chunks(plan.pitch)) {
                    let row = row.as_slice_mut().expect("a tile's rows are contiguous");
                    row.copy_from_slice(&sums[..row.len()]);
                }
                Ok(())
            },
        )
    }
}

struct CountLanes<'a, T>(&'a mut usize, std::marker::PhantomData<T>);

impl<T: Real> Kernel for CountLanes<'_, T> {
    #[inline(always)]
    fn run<S: Lanes>(self, _: S) {
        *self.0 = T::lanes::<S>();
    }
}

impl<T: Real> Plan<T> {
    fn new(stencil: &Stencil, layout: Layout, lanes: usize) -> Self {
        let ([_, rows, columns], channels) = (layout.spans, layout.channels);
        let piece_rows = rows.taps.min(PIECE_ROWS);
        let piece_columns = columns.taps.min(PIECE_TAPS / piece_rows);
        let is_downward = rows.taps > 1 && rows.count >= BLOCK;
        let floats = if is_downward { 512 } else { TILE_FLOATS / 4 };
        let floats = layout.width().div_ceil(layout.width().div_ceil(floats)).next_multiple_of(lanes);
        let mut pitch = (floats + (piece_columns - 1) * channels).next_multiple_of(lanes);
        // Rows a large power of two apart would fight over a few sets of the cache.
        if is_downward && pitch.is_multiple_of(64) {
            pitch += 16;
        }
        let tile = [(TILE_FLOATS / pitch).max(piece_rows).next_multiple_of(BLOCK), floats];
        let stride = if is_downward { pitch } else { lanes };
        let with_chains = |piece: Piece| {
            let offset = |k: usize| k / piece.taps[2] * pitch + k % piece.taps[2] * channels;
            let taps = piece.weights.iter().enumerate().map(|(k, &weight)| (offset(k), T::rounded(weight)));
            let chains = chains(taps.collect(), stride);
            (piece, chains)
        };
        let pieces = stencil.pieces(&layout, [1, piece_rows, piece_columns]);
        Self { layout, tile, pitch, lanes, stride, pieces: pieces.into_iter().map(with_chains).collect() }
    }

    fn stage(&self, input: &[T], tile: &Tile<T>, piece: &Piece, staged: &mut Vec<T>) {
        let rows = tile.values.nrows() + piece.taps[1] - 1;
        // A block may hang over the last row. Its sums there are never used.
        let room = rows * self.pitch + BLOCK * self.stride + self.pitch;
        staged.resize(room.max(staged.len()), T::zeroed());
        let steps = [1, 1, self.layout.channels];
        let corner = [0, 1, 2].map(|axis| tile.corner[axis] + piece.corner[axis] * steps[axis]);
        let (staged, fill) = (&mut staged[..rows * self.pitch], self.layout.fill.map(T::rounded));
        self.layout.stage(input, tile.item, corner, staged, self.pitch, fill, |sample| sample);
    }
}

/// Groups taps, each an offset and a weight, into chains of about equal length.
fn chains<T: Real>(mut taps: Vec<(usize, T)>, stride: usize) -> Vec<Chain<T>> {
    taps.sort_by_key(|&(offset, _)| (offset % stride, offset));
    let runs = taps.chunk_by(|a, b| a.0 + stride == b.0);
    let links = runs.flat_map(|run| run.chunks(run.len().div_ceil(run.len().div_ceil(MOST_CHAINED))));
    let chain = |taps: &[(usize, T)]| Chain {
        offset: taps[0].0,
        len: taps.len(),
        weights: std::array::from_fn(|k| taps.get(k).map_or(T::zeroed(), |tap| tap.1)),
    };
    links.map(chain).collect()
}

/// Adds one piece's products to a tile's sums.
struct Sweep<'a, T> {
    plan: &'a Plan<T>,
    chains: &'a [Chain<T>],
    staged: &'a [T],
    sums: &'a mut [T],
    size: [usize; 2],
    is_first: bool,
}

/// Runs `$body` for each value, without trusting the compiler to unroll a loop.
macro_rules! unrolled {
    ($name:ident in [$($value:literal)*] $body:block) => { $({ let $name: usize = $value; $body })* };
}

impl<T: Real> Kernel for Sweep<'_, T> {
    #[inline(always)]
    fn run<S: Lanes>(mut self, simd: S) {
        let (&Plan { pitch, lanes, stride, .. }, [rows, floats]) = (self.plan, self.size);
        let reach =
            self.chains.iter().map(|chain| chain.offset + (chain.len - 1) * stride).max().unwrap_or(0);
        let (mut start, is_downward) = (0, stride != lanes);
        let (step, band) = if is_downward { (lanes, BLOCK * pitch) } else { (BLOCK * lanes, pitch) };
        while start < rows * pitch {
            self.block(simd, start, reach);
            start += step;
            // Sideways, a block may have run on into the next row, where its sums are as good.
            if start % band >= floats {
                start = start.next_multiple_of(band);
            }
        }
    }
}

impl<T: Real> Sweep<'_, T> {
    /// `reach` is the offset of the farthest tap.
    #[inline(always)]
    fn block<S: Lanes>(&mut self, simd: S, start: usize, reach: usize) {
        let stride = self.plan.stride;
        let inputs = &self.staged[start..][..reach + (BLOCK - 1) * stride + T::lanes::<S>()];
        let mut sums = [T::Vector::<S>::zeroed(); BLOCK];
        for chain in self.chains {
            // SAFETY: `inputs` holds what the farthest tap meets in the block's last vector.
            unsafe {
                match chain.len {
                    4 => add_chain::<S, T, 4>(simd, &mut sums, chain, inputs, stride),
                    3 => add_chain::<S, T, 3>(simd, &mut sums, chain, inputs, stride),
                    2 => add_chain::<S, T, 2>(simd, &mut sums, chain, inputs, stride),
                    _ => add_chain::<S, T, 1>(simd, &mut sums, chain, inputs, stride),
                }
            }
        }
        let one = T::rounded(1.0).splat(simd);
        unrolled!(k in [0 1 2 3 4 5 6 7] {
            let place = &mut self.sums[start + k * stride..];
            store(place, if self.is_first { sums[k] } else { T::mul_add(simd, one, load(place), sums[k]) });
        });
    }
}

/// # Safety
/// `inputs` must hold a vector at `chain.offset + (BLOCK + LEN - 2) * stride`.
#[inline(always)]
unsafe fn add_chain<S: Lanes, T: Real, const LEN: usize>(
    simd: S,
    sums: &mut [T::Vector<S>; BLOCK],
    chain: &Chain<T>,
    inputs: &[T],
    stride: usize,
) {
    let [a, b, c, d] = chain.weights;
    let weights = [a.splat(simd), b.splat(simd), c.splat(simd), d.splat(simd)];
    let mut place = inputs.as_ptr().wrapping_add(chain.offset);
    unrolled!(k in [0 1 2 3 4 5 6 7 8 9 10] {
        if k < BLOCK + LEN - 1 {
            // SAFETY: the caller's promise.
            let input = unsafe { place.cast::<T::Vector<S>>().read_unaligned() };
            unrolled!(tap in [0 1 2 3] {
                if let Some(sum) = sums.get_mut(k.wrapping_sub(tap)) && tap < LEN {
                    *sum = T::mul_add(simd, weights[tap], input, *sum);
                }
            });
            place = place.wrapping_add(stride);
        }
    });
    let _ = place;
}
