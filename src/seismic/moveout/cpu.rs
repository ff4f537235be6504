//! For each trace: the position that each sample comes from, and then the samples there.

use rayon::prelude::*;

use super::{Interpolator, MUTED, Moveout};
use crate::array::{Array, blank};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::simd::{Kernel, Lanes, Vectors};
use crate::seismic::velocity::Block;

/// A block of a stream is one task.
const SAMPLES_IN_A_TASK: usize = 1 << 17;
/// Keeps time zero from dividing by zero, and from being muted when nothing else is.
const MOMENT: f32 = 1e-6;

impl Moveout {
    pub fn on_cpu(&self, runtime: &Runtime, x: &Array, rows: &[usize]) -> Result<Array> {
        let (input, mut output) = (x.host::<f32>(runtime)?, blank::<f32>(runtime, x.shape())?);
        let input = input.as_slice().expect("host values are in row-major order");
        let count = self.field.sampling.count;
        let traces = SAMPLES_IN_A_TASK.div_ceil(count);
        let task = |((rows, input), output): ((&[usize], &[f32]), &mut [f32])| {
            runtime.check_interrupt()?;
            let block = self.field.block(rows)?;
            Vectors::widest().run(Task { plan: self, block, rows, input, output });
            Ok(())
        };
        if rows.len() <= traces {
            task(((rows, input), &mut output))?;
        } else {
            let tasks = rows.par_chunks(traces).zip(input.par_chunks(traces * count));
            runtime.parallel(|| tasks.zip(output.par_chunks_mut(traces * count)).try_for_each(task))?;
        }
        Array::from_shape(x.shape(), output)
    }
}

pub(super) struct Task<'a> {
    pub plan: &'a Moveout,
    pub block: Block,
    pub rows: &'a [usize],
    pub input: &'a [f32],
    pub output: &'a mut [f32],
}

impl Kernel for Task<'_> {
    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let Self { plan, block, rows, input, output } = self;
        let count = plan.field.sampling.count;
        let numbers: Vec<f32> = (0..count.next_multiple_of(S::COUNT) as i32).map(|k| k as f32).collect();
        let (mut positions, mut origins) = (vec![0.0; numbers.len()], vec![0.0; count]);
        let mut interpolator = Interpolator::new(count);
        // The inverse needs the first position past the end, to reach the end.
        let last = if plan.is_inverse { f32::MAX } else { (count - 1) as f32 };
        let [zero, moment] = [simd.splat_f32s(0.0), simd.splat_f32s(MOMENT)];
        for (trace, (input, output)) in
            input.chunks_exact(count).zip(output.chunks_exact_mut(count)).enumerate()
        {
            block.sloth(trace, &mut positions[..count]);
            let spread = simd.splat_f32s(plan.spreads[rows[trace]]);
            for (values, numbers) in positions.chunks_exact_mut(S::COUNT).zip(numbers.chunks_exact(S::COUNT))
            {
                let (number, square) = (simd.load(numbers), simd.mul_f32s(spread, simd.load(values)));
                let tau = simd.add_f32s(simd.add_f32s(number, simd.splat_f32s(plan.start)), moment);
                let time = simd.sqrt_f32s(simd.mul_add_e_f32s(tau, tau, square));
                // t - tau, without losing its digits.
                let shift =
                    simd.div_f32s(square, simd.add_f32s(time, simd.max_f32s(simd.abs_f32s(tau), moment)));
                let most = simd.max_f32s(simd.mul_f32s(tau, simd.splat_f32s(plan.stretch)), zero);
                let position = simd.add_f32s(number, shift);
                let is_live = simd.and_m32s(
                    simd.less_than_or_equal_f32s(shift, most),
                    simd.less_than_or_equal_f32s(position, simd.splat_f32s(last)),
                );
                simd.store(values, simd.select_f32s(is_live, position, simd.splat_f32s(MUTED)));
            }
            if plan.is_inverse {
                invert(&positions[..count], &mut origins);
            }
            interpolator.evaluate(simd, input, if plan.is_inverse { &origins } else { &positions }, output);
        }
    }
}

/// The position that moves to each sample. Where hyperbolas cross, the deepest wins.
fn invert(positions: &[f32], origins: &mut [f32]) {
    origins.fill(MUTED);
    let last = (origins.len() - 1) as i32;
    for (k, pair) in (0..).zip(positions.windows(2)) {
        let (from, to) = (pair[0], pair[1]);
        if from >= 0.0 && to > from {
            let first = (from as i32).saturating_add(i32::from((from as i32 as f32) < from));
            for sample in first..(to as i32).min(last) + 1 {
                origins[sample as usize] = k as f32 + (sample as f32 - from) / (to - from);
            }
        }
    }
}
