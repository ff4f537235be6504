//! The row kernels on every instruction set, and on a GPU that must cut their work. tests/parity/signals.py
//! compares the widest set with SciPy.

use super::agc::Agc;
use super::deconvolve::{Deconvolution, Prediction};
use crate::array::{self, Array};
use crate::runtime::simd::Vectors;
use crate::signal::Resampler;
use crate::signal::rows::{RowKernel, Rows};
use crate::testing::small_gpu;
use crate::traces::Sampling;

const COUNT: usize = 203;
const ROWS: usize = 7;

fn check(
    plan: &impl RowKernel,
    sample: impl Fn(usize) -> f64,
    expected: impl Fn(usize) -> f64,
    tolerance: f64,
) {
    // Rows that differ show any that is misplaced.
    let sign = |row: usize| [1.0, -1.0, 0.0][row % 3];
    let input: Vec<f32> = (0..ROWS * COUNT).map(|k| (sign(k / COUNT) * sample(k % COUNT)) as f32).collect();
    let results = plan.work().results;
    let compare = |name: &str, output: &[f32]| {
        assert_eq!(output.len(), ROWS * results);
        for (k, &value) in output.iter().enumerate() {
            let expected = sign(k / results) * expected(k % results);
            assert!(
                (f64::from(value) - expected).abs() < tolerance,
                "{name} at {k}: {value}, not {expected}"
            );
        }
    };
    for vectors in Vectors::available() {
        let mut output = vec![f32::NAN; ROWS * results];
        vectors.run(Rows { plan, input: &input, output: &mut output });
        compare(vectors.name(), &output);
    }
    if let Some(runtime) = small_gpu(4096) {
        let output = plan.apply(&runtime, &Array::from_shape(&[ROWS, COUNT], input).unwrap()).unwrap();
        compare("the GPU", array::elements(&output.host(&runtime).unwrap()));
    }
}

#[test]
fn agc_is_accurate_after_a_strong_arrival() {
    let sample = |k: usize| (k as f64 * 0.7).sin() * if k < 12 { 1e8 } else { 1.0 };
    for half in [2, 21] {
        let expected = |k: usize| {
            let window = k.saturating_sub(half)..COUNT.min(k + half + 1);
            sample(k) / (window.clone().map(|k| sample(k).powi(2)).sum::<f64>() / window.len() as f64).sqrt()
        };
        check(&Agc::new(&Sampling::time(COUNT, 0.5, 0.0), half as f64).unwrap(), sample, expected, 1e-5);
    }
}

#[test]
fn a_gap_leaves_the_first_of_a_train_of_echoes() {
    let echoes = |k: usize| if k % 20 == 3 { (-0.4_f64).powi(k as i32 / 20) } else { 0.0 };
    let asked = Prediction { length: Some(5.0), gap: Some(18.0), prewhitening: 0.0, window: None };
    let plan = Deconvolution::new(&Sampling::time(COUNT, 1.0, 0.0), &asked).unwrap();
    check(&plan, echoes, |k| f64::from(k == 3), 1e-5);
}

#[test]
fn a_cosine_that_is_level_at_both_ends_is_resampled_up_to_them() {
    let cosine = |position: f64| (position / (COUNT - 1) as f64 * 15.0 * std::f64::consts::PI).cos();
    check(&Resampler::new(COUNT, 28, 7.3), |k| cosine(k as f64), |k| cosine(7.3 * k as f64), 2e-4);
}
