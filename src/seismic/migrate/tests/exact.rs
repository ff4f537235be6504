//! The operator's definition (`exact` in benches/kirchhoff.py), in float64 and without anti-aliasing.

use std::f64::consts::{PI, TAU};

use ndarray::{Array2, ArrayView1};
use num_complex::Complex64;
use realfft::RealFftPlanner;

use super::survey::{Layout, Survey, traveltime};

const FINE: usize = 16;

/// The image at `columns`, for the velocity that `velocity(column, tau)` gives.
pub fn exact(
    survey: &Survey,
    geometry: &[Layout],
    data: &Array2<f32>,
    columns: &[usize],
    velocity: impl Fn(usize, f64) -> f64,
) -> Array2<f32> {
    let Survey { ny, nt, dt, bin, fold, aperture, .. } = *survey;
    let mut image = Array2::<f64>::zeros((columns.len(), nt));
    let mut planner = RealFftPlanner::new();
    for (layout, trace) in geometry.iter().zip(data.rows()) {
        let fine = precondition(survey, &mut planner, trace);
        for ((row, k), sum) in image.indexed_iter_mut() {
            let [x, y] = [columns[row] / ny, columns[row] % ny].map(|step| step as f64 * bin);
            let tau = k as f64 * dt;
            let v = velocity(columns[row], tau);
            let radius = (0.5 * v * tau * 3_f64.sqrt()).max(bin).min(aperture);
            let far = ((layout[0] + layout[2]) / 2.0 - x).hypot((layout[1] + layout[3]) / 2.0 - y);
            let t = traveltime(layout, [x, y], tau, v) * FINE as f64 / dt;
            let at = |index: usize| fine.get(index).copied().unwrap_or(0.0);
            let value = at(t as usize) + t.fract() * (at(t as usize + 1) - at(t as usize));
            let weight = if ny == 1 { (2.0 / PI).sqrt() * bin / v } else { 2.0 / PI * (bin / v).powi(2) };
            *sum += (5.0 * (1.0 - far / radius)).clamp(0.0, 1.0) * value * weight * tau / fold as f64;
        }
    }
    image.mapv(|value| value as f32)
}

/// The half or whole derivative, finely sampled, and then the part of the weight that is in t.
fn precondition(survey: &Survey, planner: &mut RealFftPlanner<f64>, trace: ArrayView1<f32>) -> Vec<f64> {
    let (length, order) = (2 * survey.nt, if survey.ny == 1 { 0.5 } else { 1.0 });
    let (forward, inverse) = (planner.plan_fft_forward(length), planner.plan_fft_inverse(length * FINE));
    let mut padded: Vec<f64> = (0..length).map(|k| trace.get(k).map_or(0.0, |&value| value.into())).collect();
    let (mut spectrum, mut fine) = (inverse.make_input_vec(), inverse.make_output_vec());
    forward.process(&mut padded, &mut spectrum[..=length / 2]).unwrap();
    spectrum[0] = Complex64::ZERO;
    for (bin, value) in spectrum.iter_mut().enumerate().take(length / 2 + 1).skip(1) {
        *value *=
            Complex64::new(0.0, -TAU * bin as f64 / (length as f64 * survey.dt)).powf(order) / length as f64;
    }
    inverse.process(&mut spectrum, &mut fine).unwrap();
    let weighted = |k: usize| fine[k] / (k as f64 * survey.dt / FINE as f64).max(survey.dt).powf(1.0 + order);
    (0..survey.nt * FINE).map(weighted).collect()
}
