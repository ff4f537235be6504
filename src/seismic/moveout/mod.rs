//! Normal moveout: the sample at time tau comes from t = sqrt(tau^2 + x^2 / v(tau)^2), or goes back there.

mod cpu;
mod gpu;
mod interpolation;
#[cfg(test)]
mod tests;

pub use interpolation::{Interpolator, MUTED, ROUNDER};

use super::velocity::{Field, Velocity};
use crate::array::{self, DType, Work};
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::traces::{Data, Sampling};

/// Positions along a trace are float32, and are rounded by adding [`ROUNDER`].
const MOST_SAMPLES: usize = 1 << 21;
/// An offset over the interval is held to this, so that its square is a float32.
const FARTHEST: f64 = 1e18;
/// Files hold offsets as whole numbers. On a spread shorter than this, the coordinates give what that rounds off.
const SHORT_SPREAD: f64 = 200.0;

/// The most by which t may exceed tau, as a fraction of tau.
#[derive(Clone, Copy, Debug)]
pub struct StretchMute(pub f32);

impl StretchMute {
    pub const USUAL: Self = Self(0.5);
    pub const NONE: Self = Self(1e18);

    pub fn new(fraction: f64) -> Result<Self> {
        if fraction.is_nan() || fraction <= 0.0 {
            bail!("`stretch_mute` must be a positive fraction, not {fraction}";
                hint: "0.3 allows a stretch of 30%, and `false` mutes nothing");
        }
        Ok(Self((fraction as f32).min(Self::NONE.0)))
    }
}

/// Times here are in samples.
struct Moveout {
    field: Field,
    /// Each trace's (x / dt)^2.
    spreads: Vec<f32>,
    /// The time of the first sample.
    start: f32,
    stretch: f32,
    is_inverse: bool,
}

pub fn nmo(
    runtime: &Runtime,
    data: &Data,
    velocity: &Velocity,
    mute: StretchMute,
    is_inverse: bool,
) -> Result<Data> {
    let field = Field::new(runtime, velocity, data)?;
    let start = first_sample(&field.sampling)?;
    let spreads = spreads(&offsets(runtime, data)?, field.sampling.interval()?);
    let plan = Moveout { field, spreads, start, stretch: mute.0, is_inverse };
    data.map_rows(runtime, move |runtime, block, rows| {
        if block.dtype().is_complex() {
            bail!("the samples must be real, and these are complex"; hint: "correct the real and imaginary parts in turn");
        }
        let x = &block.astype(runtime, DType::Float32)?;
        let work = Work { name: "nmo", inputs: &[x], result: (x.shape(), x.dtype()), flops: 70.0 * x.count() as f64 };
        array::run(runtime, work, |gpu| plan.on_gpu(runtime, gpu, x, rows), || plan.on_cpu(runtime, x, rows))?
            .with_axes(block.axes().to_vec())
    })
}

/// The time of the first sample, in samples.
pub fn first_sample(sampling: &Sampling) -> Result<f32> {
    if sampling.count > MOST_SAMPLES {
        bail!("a trace may have {MOST_SAMPLES} samples at most, and these have {}", sampling.count;
            hint: "shorten them with `window`, or `resample` them");
    }
    Ok((sampling.t0 / sampling.interval()?).clamp(-FARTHEST, FARTHEST) as f32)
}

/// (x / dt)^2 for each offset x.
pub fn spreads(offsets: &[f64], dt: f64) -> Vec<f32> {
    offsets.iter().map(|offset| (offset / dt).abs().min(FARTHEST).powi(2) as f32).collect()
}

/// The `offset` header. It may be zero throughout only where the coordinates agree.
pub fn offsets(runtime: &Runtime, data: &Data) -> Result<Vec<f64>> {
    let offsets = data.header(runtime, "offset")?;
    if !offsets.iter().all(|offset| offset.is_finite()) {
        bail!("an offset is not a finite number");
    }
    let is_coarse = offsets.iter().all(|offset| offset.abs() < SHORT_SPREAD && offset.fract() == 0.0);
    if !is_coarse || offsets.is_empty() || matches!(data, Data::Array(_)) {
        return Ok(offsets);
    }
    let [sx, sy, gx, gy] = ["sx", "sy", "gx", "gy"].map(|name| data.header(runtime, name));
    let (sx, sy, gx, gy) = (sx?, sy?, gx?, gy?);
    let is_set = |values: &[f64]| values.iter().any(|&value| value != 0.0);
    let has_coordinates = [&sx, &sy, &gx, &gy].into_iter().any(|values| is_set(values));
    let distances: Vec<f64> = (0..offsets.len()).map(|k| (gx[k] - sx[k]).hypot(gy[k] - sy[k])).collect();
    if has_coordinates
        && offsets.iter().zip(&distances).all(|(offset, exact)| (offset.abs() - exact).abs() < 1.0)
    {
        Ok(distances)
    } else if is_set(&offsets) {
        Ok(offsets)
    } else if has_coordinates {
        bail!("the `offset` header is 0 on every trace, though sources and receivers lie apart";
            hint: "set it first: t[\"offset\"] = hypot(t[\"gx\"] - t[\"sx\"], t[\"gy\"] - t[\"sy\"])")
    } else {
        bail!("the `offset` header is 0 on every trace, and there are no coordinates";
            hint: "give the layout with `assign_geometry`, or set t[\"offset\"] = values")
    }
}
