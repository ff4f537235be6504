//! Transforms on the CPU: rustfft on each lane, while it is in the cache.

mod lanes;

use std::any::type_name;
use std::f64::consts::TAU;
use std::sync::Arc;

use bytemuck::Pod;
use num_complex::Complex;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use rustfft::{Fft, FftDirection, FftNum, FftPlanner};

use super::lengths::is_smooth;
use super::plan::Plan;
use super::{Kind, floats};
use crate::array::{self, Array, DType, Element};
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::simd::{Kernel, Lanes, Vectors};
use crate::runtime::units::bytes;

/// A plan is about as large as a lane, so those of longer ones are not kept.
const LONGEST_CACHED: usize = 1 << 22;

/// float32 or float64.
pub trait Real: FftNum + Element + Pod + Default {
    fn of(value: f64) -> Self {
        Self::from_f64(value).unwrap_or_default()
    }
}

impl Real for f32 {}
impl Real for f64 {}

/// A thread's own memory.
struct Scratch<T> {
    signal: Vec<T>,
    spectrum: Vec<Complex<T>>,
    inner: Vec<Complex<T>>,
}

pub fn run(runtime: &Runtime, plan: &Plan, x: &Array) -> Result<Array> {
    match floats(x.dtype(), false) {
        _ if plan.lanes(x) * plan.keep.len().min(plan.given(x)) == 0 => {
            Array::full(runtime, &plan.shape(x), &0.0.into(), Some(plan.dtype(x)))
        }
        DType::Float32 => Job { runtime, plan, x }.run::<f32>(),
        _ => Job { runtime, plan, x }.run::<f64>(),
    }
}

pub fn complex_plan<T: Real>(runtime: &Runtime, n: usize, is_inverse: bool) -> Result<Arc<dyn Fft<T>>> {
    let direction = if is_inverse { FftDirection::Inverse } else { FftDirection::Forward };
    cached(runtime, n, is_inverse, || FftPlanner::new().plan_fft(n, direction))
}

fn real_plan<T: Real>(runtime: &Runtime, n: usize) -> Result<Arc<dyn RealToComplex<T>>> {
    cached(runtime, n, false, || RealFftPlanner::new().plan_fft_forward(n))
}

fn real_inverse_plan<T: Real>(runtime: &Runtime, n: usize) -> Result<Arc<dyn ComplexToReal<T>>> {
    cached(runtime, n, true, || RealFftPlanner::new().plan_fft_inverse(n))
}

fn cached<P: Clone + Send + Sync + 'static>(
    runtime: &Runtime,
    n: usize,
    is_inverse: bool,
    make: impl FnOnce() -> P,
) -> Result<P> {
    if n > LONGEST_CACHED {
        return Ok(make());
    }
    runtime
        .cache()
        .get(&format!("{} {n} {is_inverse}", type_name::<P>()), || Ok(make()))
        .map(Arc::unwrap_or_clone)
}

struct Job<'a> {
    runtime: &'a Runtime,
    plan: &'a Plan,
    x: &'a Array,
}

impl Job<'_> {
    fn run<T: Real>(&self) -> Result<Array>
    where
        Complex<T>: Element,
    {
        let Self { runtime, plan, x } = *self;
        // rustfft's tables and scratch, in lanes. It cannot report that memory has run out.
        let needed = (plan.n * size_of::<Complex<T>>()) as f64 * if is_smooth(plan.n) { 3.0 } else { 10.0 };
        let allowed = runtime.allowed_memory() as f64;
        if needed > allowed {
            bail!("a transform of length {} needs {}, but memory is limited to {}", plan.n, bytes(needed), bytes(allowed);
                hint: "transform shorter parts; a length from next_fast_len needs the least");
        }
        let scale = T::of(plan.scale);
        let Some(gain) = &plan.gain else {
            return match plan.kind {
                Kind::Irfft => self.real_inverse(scale),
                _ if x.dtype().is_complex() => self.complex(scale),
                _ => self.real(scale),
            };
        };
        let gain: Vec<_> = gain.host::<Complex<T>>(runtime)?.iter().map(|gain| gain.scale(scale)).collect();
        if plan.kind.is_real() { self.real_filter(&gain) } else { self.complex_filter(&gain) }
    }

    fn complex<T: Real>(&self, scale: T) -> Result<Array>
    where
        Complex<T>: Element,
    {
        let fft = complex_plan(self.runtime, self.plan.n, self.plan.kind.is_inverse())?;
        self.each_lane([0, 0, fft.get_inplace_scratch_len()], &|lane, result, scratch| {
            pad(lane, result);
            fft.process_with_scratch(result, &mut scratch.inner);
            rescale(bytemuck::cast_slice_mut(result), scale);
        })
    }

    /// Also `fft` of real values, whose second half mirrors the first.
    fn real<T: Real>(&self, scale: T) -> Result<Array>
    where
        Complex<T>: Element,
    {
        let (n, fft) = (self.plan.n, real_plan::<T>(self.runtime, self.plan.n)?);
        self.each_lane([n, 0, fft.get_scratch_len()], &|lane, result: &mut [Complex<T>], scratch| {
            let (half, rest) = result.split_at_mut(n / 2 + 1);
            pad(lane, &mut scratch.signal);
            forward(&*fft, &mut scratch.signal, half, &mut scratch.inner);
            rescale(bytemuck::cast_slice_mut(half), scale);
            for (negative, positive) in rest.iter_mut().rev().zip(&half[1..]) {
                *negative = positive.conj();
            }
        })
    }

    fn real_inverse<T: Real>(&self, scale: T) -> Result<Array>
    where
        Complex<T>: Element,
    {
        let fft = real_inverse_plan::<T>(self.runtime, self.plan.n)?;
        self.each_lane([0, fft.complex_len(), fft.get_scratch_len()], &|lane, result, scratch| {
            pad(lane, &mut scratch.spectrum);
            backward(&*fft, &mut scratch.spectrum, result, &mut scratch.inner);
            rescale(result, scale);
        })
    }

    /// Pairs of samples are transformed as complex values. The passes that would make a real spectrum of theirs,
    /// apply the gain and go back are one: each frequency becomes a blend of itself and its mirror image.
    fn real_filter<T: Real>(&self, gain: &[Complex<T>]) -> Result<Array> {
        let Plan { n, ref keep, .. } = *self.plan;
        let (runtime, half) = (self.runtime, n / 2);
        let (there, back) = (complex_plan(runtime, half, false)?, complex_plan(runtime, half, true)?);
        let turn = |k: usize| Complex::cis(TAU * k as f64 / n as f64);
        let turns: Arc<[Complex<f64>]> = cached(runtime, n, false, || (0..half).map(turn).collect())?;
        let blend = |(k, turn): (usize, &Complex<f64>)| {
            let (low, high) = (gain[k], gain[half - k].conj());
            // A real signal has no imaginary part at 0 or at Nyquist's frequency.
            let (low, high) =
                if k == 0 { (Complex::from(low.re), Complex::from(high.re)) } else { (low, high) };
            let slope = low - high;
            (low + high - slope * T::of(turn.im), slope * Complex::i() * T::of(turn.re))
        };
        let (own, mirrored): (Vec<_>, Vec<_>) = turns.iter().enumerate().map(blend).unzip();
        let sizes = [n, half + 1, there.get_outofplace_scratch_len().max(back.get_outofplace_scratch_len())];
        self.each_lane(sizes, &|lane, result: &mut [T], Scratch { signal, spectrum, inner }| {
            pad(lane, signal);
            let pairs = bytemuck::cast_slice_mut(signal);
            there.process_outofplace_with_scratch(pairs, &mut spectrum[..half], inner);
            spectrum[half] = spectrum[0];
            Vectors::widest().run(Blend { spectrum, own: &own, mirrored: &mirrored, result: pairs });
            back.process_outofplace_with_scratch(pairs, &mut spectrum[..half], inner);
            result.copy_from_slice(&bytemuck::cast_slice(spectrum)[keep.clone()]);
        })
    }

    fn complex_filter<T: Real>(&self, gain: &[Complex<T>]) -> Result<Array>
    where
        Complex<T>: Element,
    {
        let Plan { n, ref keep, .. } = *self.plan;
        let (there, back) = (complex_plan(self.runtime, n, false)?, complex_plan(self.runtime, n, true)?);
        let sizes = [0, n, there.get_inplace_scratch_len().max(back.get_inplace_scratch_len())];
        let finish = |result: &mut [Complex<T>], Scratch { spectrum, inner, .. }: &mut Scratch<T>| {
            there.process_with_scratch(spectrum, inner);
            amplify(spectrum, gain);
            back.process_with_scratch(spectrum, inner);
            result.copy_from_slice(&spectrum[keep.clone()]);
        };
        if self.x.dtype().is_complex() {
            return self.each_lane(sizes, &|lane, result, scratch| {
                pad(lane, &mut scratch.spectrum);
                finish(result, scratch);
            });
        }
        self.each_lane(sizes, &|lane: &[T], result, scratch| {
            scratch.spectrum.fill(Complex::default());
            scratch.spectrum.iter_mut().zip(lane).for_each(|(value, &real)| value.re = real);
            finish(result, scratch);
        })
    }

    /// `sizes` are those of a thread's scratch. A lane may be shorter than the transform takes, but not longer.
    fn each_lane<T: Real, I: Element + Default, O: Element + Default>(
        &self,
        [signal, spectrum, inner]: [usize; 3],
        work: lanes::Work<I, O, Scratch<T>>,
    ) -> Result<Array> {
        let Self { runtime, plan, x } = *self;
        let (source, shape) = (x.host::<I>(runtime)?, plan.shape(x));
        let mut result = array::blank::<O>(runtime, &shape)?;
        let given = plan.given(x);
        let lanes = lanes::Lanes {
            source: array::elements(&source),
            given,
            taken: given.min(plan.taken()),
            kept: plan.keep.len(),
            inner: plan.inner(x),
        };
        let scratch = || Scratch {
            signal: vec![T::default(); signal],
            spectrum: vec![Complex::default(); spectrum],
            inner: vec![Complex::default(); inner],
        };
        lanes.map(runtime, &mut result, &scratch, work)?;
        Array::from_shape(&shape, result)
    }
}

fn pad<E: Copy + Default>(lane: &[E], padded: &mut [E]) {
    let (start, rest) = padded.split_at_mut(lane.len());
    start.copy_from_slice(lane);
    rest.fill(E::default());
}

fn rescale<T: Real>(values: &mut [T], scale: T) {
    if scale != T::one() {
        values.iter_mut().for_each(|value| *value = *value * scale);
    }
}

fn amplify<T: Real>(spectrum: &mut [Complex<T>], gain: &[Complex<T>]) {
    spectrum.iter_mut().zip(gain).for_each(|(value, gain)| *value = *value * gain);
}

/// `result[k] = own[k] spectrum[k] + mirrored[k] conj(spectrum[n - k])`, for `n` results.
struct Blend<'a, T> {
    spectrum: &'a [Complex<T>],
    own: &'a [Complex<T>],
    mirrored: &'a [Complex<T>],
    result: &'a mut [Complex<T>],
}

impl<T: Real> Kernel for Blend<'_, T> {
    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let Self { spectrum, own, mirrored, result } = self;
        let (n, pairs) = (result.len(), S::COUNT / 2);
        // The compiler does poorly at reversing pairs of float32.
        let whole = if T::DTYPE == DType::Float32 && pairs > 0 { n - n % pairs } else { 0 };
        let reversal: [u32; 16] = std::array::from_fn(|lane| (lane ^ S::COUNT.saturating_sub(2)) as u32);
        let reversal = simd.bits(simd.load(bytemuck::cast_slice(&reversal)));
        // A closure would be compiled without the vector instructions.
        #[inline(always)]
        fn load<S: Lanes, T: Real>(simd: S, values: &[Complex<T>], at: usize) -> S::f32s {
            simd.load(bytemuck::cast_slice(&values[at..]))
        }
        for k in (0..whole).step_by(pairs.max(1)) {
            let image = simd.pick(simd.bits(load(simd, spectrum, n + 1 - k - pairs)), reversal);
            let direct =
                simd.mul_e_c32s(bytemuck::cast(load(simd, own, k)), bytemuck::cast(load(simd, spectrum, k)));
            let sum = simd.conj_mul_add_e_c32s(
                bytemuck::cast(image),
                bytemuck::cast(load(simd, mirrored, k)),
                direct,
            );
            simd.store(bytemuck::cast_slice_mut(&mut result[k..]), bytemuck::cast(sum));
        }
        let values = spectrum[whole..].iter().zip(spectrum[..=n - whole].iter().rev());
        let gains = own[whole..].iter().zip(&mirrored[whole..]);
        for ((result, (value, image)), (own, mirrored)) in result[whole..].iter_mut().zip(values).zip(gains) {
            *result = own * value + mirrored * image.conj();
        }
    }
}

fn forward<T: Real>(
    fft: &dyn RealToComplex<T>,
    signal: &mut [T],
    half: &mut [Complex<T>],
    inner: &mut [Complex<T>],
) {
    fft.process_with_scratch(signal, half, inner).expect("the lengths are the plan's");
}

fn backward<T: Real>(
    fft: &dyn ComplexToReal<T>,
    half: &mut [Complex<T>],
    signal: &mut [T],
    inner: &mut [Complex<T>],
) {
    // A real signal has no imaginary part at these frequencies.
    half[0].im = T::zero();
    if signal.len().is_multiple_of(2) {
        half[signal.len() / 2].im = T::zero();
    }
    fft.process_with_scratch(half, signal, inner).expect("the lengths are the plan's");
}
