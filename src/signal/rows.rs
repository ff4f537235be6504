//! What the kernels that treat each row of `[row, sample]` alone have in common.

use std::sync::Arc;

use crate::array::{self, Array, DType, Reduction, UnaryOp, Work};
use crate::error::{Error, Result, bail};
use crate::runtime::Runtime;
use crate::runtime::gpu::{Buffer, Gpu};
use crate::runtime::simd::{Kernel, Lanes, Vectors};

/// The arithmetic that a weak GPU does in a small part of a second.
const FLOPS_IN_A_PIECE: f64 = 1e10;
/// The most turns that a shader's thread may loop. Lavapipe stops one at twice as many.
pub const MOST_TURNS: usize = 1 << 15;

/// The size of one row's work.
pub struct RowWork {
    pub name: &'static str,
    pub results: usize,
    pub flops: f64,
    /// The most floats that it needs in one buffer, if that is more than its samples or its results.
    pub scratch: usize,
    /// The most turns that a thread on the GPU loops.
    pub turns: usize,
}

/// A plan in single precision, for rows of one length.
pub trait RowKernel: Sync + Sized {
    fn work(&self) -> RowWork;

    /// Whole rows, on one thread. It must be `#[inline(always)]`.
    fn on_cpu<S: Lanes>(&self, simd: S, input: &[f32], output: &mut [f32]);

    /// Rows that fit in one binding.
    fn on_gpu(&self, runtime: &Runtime, gpu: &Arc<Gpu>, x: &Array) -> Result<Buffer>;

    /// The result has the axes of `x`.
    fn apply(&self, runtime: &Runtime, x: &Array) -> Result<Array> {
        check_real(x)?;
        let x = &x.astype(runtime, DType::Float32)?;
        let RowWork { name, results, flops, scratch, turns } = self.work();
        let (rows, given) = (x.shape()[0], x.shape()[1]);
        let shape = [rows, results];
        let on_gpu = |gpu: &Arc<Gpu>| {
            let fitting = gpu.binding_limit() as usize / 4 / given.max(results).max(scratch);
            if fitting == 0 || turns > MOST_TURNS {
                return Err(Error::beyond_gpu("one trace is too much work for the GPU's threads or buffers"));
            }
            x.in_pieces(runtime, 0, fitting.min((FLOPS_IN_A_PIECE / flops) as usize), |piece| {
                let buffer = self.on_gpu(runtime, gpu, &piece)?;
                Ok(Array::from_buffer(runtime, gpu, buffer, &[piece.shape()[0], results], DType::Float32))
            })
        };
        let on_cpu = || {
            let (input, mut output) = (x.host::<f32>(runtime)?, array::blank::<f32>(runtime, &shape)?);
            let (input, vectors) = (array::elements(&input), Vectors::widest());
            array::fill(runtime, &mut output, results, &|start, output| {
                let input = &input[start / results * given..][..output.len() / results * given];
                vectors.run(Rows { plan: self, input, output });
                Ok(())
            })?;
            Array::from_shape(&shape, output)
        };
        let work = Work { name, inputs: &[x], result: (&shape, DType::Float32), flops: rows as f64 * flops };
        array::run(runtime, work, on_gpu, on_cpu)?.with_axes(x.axes().to_vec())
    }
}

pub struct Rows<'a, P> {
    pub plan: &'a P,
    pub input: &'a [f32],
    pub output: &'a mut [f32],
}

impl<P: RowKernel> Kernel for Rows<'_, P> {
    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        self.plan.on_cpu(simd, self.input, self.output);
    }
}

pub fn check_real(x: &Array) -> Result<()> {
    if x.dtype().is_complex() {
        bail!("real samples are needed, but the array is {}", x.dtype().name(); hint: "take real(..) first");
    }
    Ok(())
}

/// What brings the largest sample near 1, so that squares neither overflow nor vanish.
/// It is NaN unless every sample is finite. shaders/rows.wgsl has its twin.
#[inline(always)]
pub fn unit_scale(samples: &[f32]) -> f32 {
    let mut peak = 0;
    for sample in samples {
        peak = peak.max(sample.abs().to_bits());
    }
    let peak = f32::from_bits(peak);
    if peak.is_finite() { peak.clamp(1e-30, 1e30).recip() } else { f32::NAN }
}

/// The greatest magnitude of each row, for `unit_scale` in a shader.
pub fn peaks(runtime: &Runtime, gpu: &Arc<Gpu>, x: &Array) -> Result<Buffer> {
    array::unary(runtime, UnaryOp::Abs, x)?.reduce(runtime, Reduction::Max, Some(1))?.buffer(runtime, gpu)
}

/// A shader's text, after what such kernels share.
pub fn with_prelude(shader: &str) -> String {
    [include_str!("../../shaders/rows.wgsl"), shader].join("\n")
}
