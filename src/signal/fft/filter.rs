//! Frequency filters in one pass, whether asked for or written as `irfft(rfft(x) * gain)`.

use std::ops::Range;
use std::sync::Arc;

use super::lengths::{convolution_length, is_smooth};
use super::plan::Plan;
use super::{Along, Kind, as_floats, check, floats, zeros};
use crate::array::{Array, BinaryOp, Deferred, binary};
use crate::error::{Result, bail};
use crate::runtime::Runtime;

/// `ifft(fft(x, n) * gain)[keep]` along one axis, in one pass.
#[derive(Clone, Debug)]
pub struct Filter {
    pub along: Along,
    /// Whether the transforms are `rfft` and `irfft`.
    pub is_real: bool,
    /// Real or complex, of any precision, with one axis: `n / 2 + 1` values if `is_real`, else `n`.
    pub gain: Array,
    /// The samples of the result that are wanted, within `0..n`.
    pub keep: Range<usize>,
}

/// The result has the precision and the axes of `x`, with the origin moved to the first sample kept.
pub fn filter(runtime: &Runtime, x: &Array, filter: &Filter) -> Result<Array> {
    let Filter { along, is_real, gain, keep } = filter.clone();
    let forward = Plan::new(if is_real { Kind::Rfft } else { Kind::Fft }, along, (along.n as f64).recip());
    check(x, forward.kind, along)?;
    if gain.shape() != [forward.keep.len()] || keep.end > along.n {
        bail!(
            "a gain of shape {:?} and the samples {keep:?} do not suit a transform of length {}",
            gain.shape(),
            along.n
        );
    }
    let mut axes = x.axes().to_vec();
    axes[along.axis] = axes[along.axis].sliced(keep.start, 1);
    apply(runtime, &as_floats(runtime, x)?, &gain, Plan { keep, ..forward })?.with_axes(axes)
}

fn apply(runtime: &Runtime, x: &Array, gain: &Array, plan: Plan) -> Result<Array> {
    let gain = gain.astype(runtime, floats(x.dtype(), gain.dtype().is_complex()))?;
    let n = plan.n;
    if is_smooth(n) && (n.is_multiple_of(2) || !plan.kind.is_real()) {
        return Plan { gain: Some(gain), ..plan }.run(runtime, x);
    }
    // The same circular convolution is done at a quicker length, with the response at both ends of it.
    let size = convolution_length(n);
    let gain = gain.astype(runtime, floats(x.dtype(), true))?;
    let response = Plan::new(plan.kind.opposite(), Along { axis: 0, n }, plan.scale).run(runtime, &gain)?;
    let gap = zeros(runtime, &response, 0, size - (2 * n - 1))?;
    let spread = Array::concatenate(runtime, &[response.clone(), gap, response.part(0, 1..n)], 0)?;
    let gain = Plan::new(plan.kind, Along { axis: 0, n: size }, 1.0).run(runtime, &spread)?;
    let x = plan.cut(x);
    Plan { n: size, scale: (size as f64).recip(), gain: Some(gain), ..plan }.run(runtime, &x)
}

/// A forward transform that waits to see whether it is only the start of a filter.
pub struct Spectrum {
    signal: Array,
    plan: Plan,
}

impl Spectrum {
    pub fn defer(runtime: &Runtime, x: &Array, plan: Plan) -> Result<Array> {
        let (shape, dtype) = (plan.shape(x), plan.dtype(x));
        Array::deferred(runtime, &shape, dtype, Self { signal: x.computed(runtime)?, plan })
    }
}

impl Deferred for Spectrum {
    fn compute(&self, runtime: &Runtime) -> Result<Array> {
        self.plan.run(runtime, &self.signal)
    }
}

/// The `inverse` transform of `product` as a filter, if it is a waiting spectrum times gains along its axis.
pub fn recognise(runtime: &Runtime, product: &Array, inverse: &Plan) -> Result<Option<Array>> {
    let mut gains = Vec::new();
    let Some(spectrum) = take_apart(product, inverse, &mut gains) else { return Ok(None) };
    let Spectrum { signal, plan } = &*spectrum;
    let mut gains = gains.iter().map(|gain| gain.reshape(&[-1]));
    let Some(first) = gains.next() else { return Ok(None) };
    let gain = gains.try_fold(first?, |a, b| binary(runtime, BinaryOp::Multiply, &a.into(), &b?.into()))?;
    let gain = gain.broadcast_to(&[plan.keep.len()])?;
    // A float64 gain makes the product complex128.
    let signal = signal.astype(runtime, floats(product.dtype(), signal.dtype().is_complex()))?;
    let plan = Plan { scale: plan.scale * inverse.scale, keep: 0..plan.n, ..plan.clone() };
    apply(runtime, &signal, &gain, plan).map(Some)
}

fn take_apart(product: &Array, inverse: &Plan, gains: &mut Vec<Array>) -> Option<Arc<Spectrum>> {
    if let Some(spectrum) = product.pending::<Spectrum>() {
        let Spectrum { plan, signal } = &*spectrum;
        let is_undone = plan.kind.opposite() == inverse.kind && plan.along() == inverse.along();
        return (is_undone && plan.shape(signal) == product.shape()).then_some(spectrum);
    }
    let from_end = product.shape().len() - 1 - inverse.axis;
    let is_gain = |factor: &Array| {
        factor.shape().iter().rev().enumerate().all(|(number, &length)| length == 1 || number == from_end)
    };
    let [a, b] = product.factors()?;
    [(&a, &b), (&b, &a)].into_iter().find_map(|(spectrum, gain)| {
        let is_candidate = spectrum.shape() == product.shape() && is_gain(gain);
        let found = is_candidate.then(|| take_apart(spectrum, inverse, gains))??;
        gains.push(gain.clone());
        Some(found)
    })
}
