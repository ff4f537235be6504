//! Delays each row by its own number of samples, whole or not, with a Hann-windowed sinc.

mod cpu;
mod gpu;

use std::f64::consts::PI;

use num_complex::Complex64;

use crate::array::{self, Array, DType, Work};
use crate::error::{Result, bail};
use crate::runtime::Runtime;

const TAPS: usize = 16;
/// Times that differ by less than this part of a sample are the same.
pub const SAME_SAMPLE: f64 = 1e-6;

/// `y[k]` is the sum of `weights[j] * x[k - lag - j]`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Taps {
    lag: i32,
    weights: [f32; TAPS],
}

impl Taps {
    /// `reach` is a delay past which nothing of the input is left in the output.
    fn new(shift: f64, reach: usize) -> Self {
        let reach = (reach + TAPS).min(1 << 30) as f64;
        let shift = shift.clamp(-reach, reach);
        if (shift - shift.round()).abs() <= SAME_SAMPLE {
            return Self { lag: shift.round() as i32, weights: std::array::from_fn(|j| f32::from(j == 0)) };
        }
        let lag = shift.floor() as i32 + 1 - TAPS as i32 / 2;
        // From tap to tap the sine only changes sign, and the window turns by a fixed angle.
        let first = PI * (f64::from(lag) - shift);
        let (mut sine, mut window) = (-first.sin(), Complex64::cis(2.0 * (first - PI) / TAPS as f64));
        let weight = |j: usize| {
            (sine, window) = (-sine, window * Complex64::cis(2.0 * PI / TAPS as f64));
            (sine / (first + PI * j as f64) * (0.5 + 0.5 * window.re)) as f32
        };
        Self { lag, weights: std::array::from_fn(weight) }
    }
}

/// `x` is `[row, sample]`, and `shifts` has one number for each row. Zeros come in at the ends.
pub fn delay_rows(runtime: &Runtime, x: &Array, shifts: &[f64]) -> Result<Array> {
    if x.dtype().is_complex() {
        bail!("the data must be real, not {}", x.dtype().name());
    }
    let x = x.astype(runtime, if x.dtype() == DType::Float64 { DType::Float64 } else { DType::Float32 })?;
    let taps: Vec<Taps> = shifts.iter().map(|&shift| Taps::new(shift, x.shape()[1])).collect();
    let flops = (2 * TAPS * x.count()) as f64;
    let work = Work { name: "delay", inputs: &[&x], result: (x.shape(), x.dtype()), flops };
    let on_cpu = || match x.dtype() {
        DType::Float64 => cpu::rows::<f64>(runtime, &x, &taps),
        _ => cpu::rows::<f32>(runtime, &x, &taps),
    };
    array::run(runtime, work, |gpu| gpu::on_gpu(runtime, gpu, &x, &taps), on_cpu)?
        .with_axes(x.axes().to_vec())
}

/// Copies `trace` into `out`, `shift` samples later and with zeros around it.
pub fn delay_onto(trace: &[f32], shift: f64, out: &mut [f32]) {
    cpu::row(trace, &Taps::new(shift, trace.len().max(out.len())), out, &mut Vec::new());
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{devices, small_gpu};

    #[test]
    fn a_pulse_moves_by_its_rows_delay_on_every_device() {
        let pulse = |k: f64| (-((k - 50.0) / 6.0).powi(2)).exp() * (1.2 * (k - 50.0)).cos();
        let shifts = [0.0, 3.0, -0.25, 17.6, -21.499, 1e300, -200.0];
        let count = 103;
        let x = (0..shifts.len() * count).map(|index| pulse((index % count) as f64) as f32).collect();
        let x = Array::from_shape(&[shifts.len(), count], x).unwrap();
        for runtime in devices().into_iter().chain(small_gpu(1024)) {
            let y = delay_rows(&runtime, &x, &shifts).unwrap().cast::<f64>().unwrap();
            for (index, value) in y.indexed_iter() {
                let shift = shifts[index[0]];
                let tolerance = if shift.fract() == 0.0 { 1e-7 } else { 1e-3 };
                assert!((value - pulse(index[1] as f64 - shift.min(1e6))).abs() < tolerance, "{index:?}");
            }
        }
    }
}
