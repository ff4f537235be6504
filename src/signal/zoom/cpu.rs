//! Across rows a result is a weighted sum of whole rows. Along a row it is a short sum of neighbours.

use super::{MARGIN, Resample};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::simd::{Kernel, Lanes, Vectors};
use crate::signal::real::{Linear, Real, load, store};
use crate::signal::window::{Layout, Tile};

const MOST_CHANNELS: usize = 7;

impl Linear for Resample {
    fn fill<T: Real>(
        &self,
        runtime: &Runtime,
        input: &[T],
        output: &mut [T],
        is_complex: bool,
    ) -> Result<()> {
        let (layout, vectors) = (&self.window().layout(is_complex, MOST_CHANNELS), Vectors::widest());
        let is_along_rows = layout.spans[2].first != 0;
        let size = if is_along_rows { [128, 512 * layout.channels] } else { [32, 2048] };
        layout.for_each_tile(runtime, output, size, |staged: &mut Vec<T>, tile| {
            match (is_along_rows, self.order) {
                (true, 0) => self.along_rows::<T, 1>(layout, input, staged, tile),
                (true, 1) => self.along_rows::<T, 2>(layout, input, staged, tile),
                (true, _) => self.along_rows::<T, 4>(layout, input, staged, tile),
                (false, _) => {
                    vectors.run(AcrossRows { resample: self, layout, input, constant: staged, tile })
                }
            }
            Ok(())
        })
    }
}

impl Resample {
    /// The first coefficient that a result takes, and the weights from there on.
    fn taps<T: Real>(&self, result: usize) -> (isize, [T; 4]) {
        let (first, t) = self.place(result);
        let inner = |t: f64| (4.0 + t * t * (3.0 * t - 6.0)) / 6.0;
        let weights = match self.order {
            0 => [1.0, 0.0, 0.0, 0.0],
            1 => [1.0 - t, t, 0.0, 0.0],
            _ => [(1.0 - t).powi(3) / 6.0, inner(t), inner(1.0 - t), t.powi(3) / 6.0],
        };
        (first, weights.map(T::rounded))
    }

    fn along_rows<T: Real, const TAPS: usize>(
        &self,
        layout: &Layout,
        input: &[T],
        staged: &mut Vec<T>,
        tile: &mut Tile<T>,
    ) {
        let ([plane, top, left], channels) = (tile.corner, layout.channels);
        let start = self.place(left / channels).0;
        let entry = |float: usize| {
            let (first, weights) = self.taps::<T>(float / channels);
            ((first - start) as usize * channels + float % channels, weights)
        };
        let table: Vec<_> = (left..left + tile.values.ncols()).map(entry).collect();
        let pitch = table[table.len() - 1].0 + 1 + (TAPS - 1) * channels;
        staged.resize(pitch, T::zeroed());
        let (column, fill) = ((start + MARGIN as isize) as usize * channels, layout.fill.map(T::rounded));
        for (row, mut values) in (top..).zip(tile.values.rows_mut()) {
            layout.stage(input, tile.item, [plane, row, column], staged, pitch, fill, |sample| sample);
            let values = values.as_slice_mut().expect("a tile's rows are contiguous");
            let pairs = values.iter_mut().zip(&table);
            // Written twice so that neighbours are known to be one vector.
            if channels == 1 {
                pairs.for_each(|(value, (first, weights))| {
                    *value = dot::<T, TAPS>(&staged[*first..], 1, weights)
                });
            } else {
                pairs.for_each(|(value, (first, weights))| {
                    *value = dot::<T, TAPS>(&staged[*first..], channels, weights)
                });
            }
        }
    }
}

#[inline(always)]
fn dot<T: Real, const TAPS: usize>(samples: &[T], stride: usize, weights: &[T; 4]) -> T {
    let samples = &samples[..=(TAPS - 1) * stride];
    let term = |tap: usize| samples[tap * stride] * weights[tap];
    match TAPS {
        1 => samples[0],
        2 => term(0) + term(1),
        _ => (term(0) + term(2)) + (term(1) + term(3)),
    }
}

struct AcrossRows<'a, 'b, T> {
    resample: &'a Resample,
    layout: &'a Layout,
    input: &'a [T],
    /// Room for a row that lies outside.
    constant: &'a mut Vec<T>,
    tile: &'a mut Tile<'b, T>,
}

impl<T: Real> Kernel for AcrossRows<'_, '_, T> {
    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let Self { resample, layout, input, constant, tile } = self;
        let ([plane, top, left], len, floats) = (tile.corner, layout.spans[1].len, tile.values.ncols());
        constant.clear();
        constant.extend((left..left + floats).map(|float| T::rounded(layout.fill[float % 2])));
        let (taps, lanes) = (resample.order + 1, T::lanes::<S>());
        for (result, mut values) in (top..).zip(tile.values.rows_mut()) {
            let values = values.as_slice_mut().expect("a tile's rows are contiguous");
            let (first, weights) = resample.taps::<T>(result);
            let rows = [0, 1, 2, 3].map(|tap| match layout.mode.source(first + tap, len) {
                Some(row) => &input[(plane * len + row) * layout.width() + left..][..floats],
                None => &constant[..],
            });
            if taps == 1 {
                values.copy_from_slice(rows[0]);
                continue;
            }
            let whole = floats - floats % lanes;
            for float in (0..whole).step_by(lanes) {
                let mut sum = T::zeroed().splat(simd);
                for (row, weight) in rows.iter().zip(weights).take(taps) {
                    sum = T::mul_add(simd, weight.splat(simd), load(&row[float..]), sum);
                }
                store(&mut values[float..], sum);
            }
            for float in whole..floats {
                values[float] = (0..taps).fold(T::zeroed(), |sum, tap| sum + weights[tap] * rows[tap][float]);
            }
        }
    }
}
