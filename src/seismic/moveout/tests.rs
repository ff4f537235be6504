use super::*;
use crate::array::{Array, Axis};
use crate::runtime::simd::{Kernel, Lanes, Vectors};
use crate::testing::{devices, small_gpu};

struct Evaluation<'a>(&'a [f32], &'a [f32], &'a mut [f32]);

impl Kernel for Evaluation<'_> {
    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        Interpolator::new(self.0.len()).evaluate(simd, self.0, self.1, self.2);
    }
}

#[test]
fn every_instruction_set_interpolates_a_tone_at_any_pace() {
    for (of_nyquist, tolerance) in [(0.0, 1e-6), (0.4, 1.6e-3), (0.6, 1e-2)] {
        let tone = |position: f32| (std::f32::consts::PI * of_nyquist * position + 0.3).cos();
        let trace: Vec<f32> = (0..300).map(|k| tone(k as f32)).collect();
        for (vectors, pace) in
            Vectors::available().flat_map(|set| [0.37, 1.0, 1.71, 2.9, -0.6].map(|pace| (set, pace)))
        {
            let start = if pace < 0.0 { 200.0 } else { 5.0 };
            let mut positions: Vec<f32> = (0..99).map(|k| start + pace * k as f32).collect();
            positions[29..67].fill(MUTED);
            let mut values = vec![9.0; 99];
            vectors.run(Evaluation(&trace, &positions, &mut values));
            for (&position, value) in positions.iter().zip(values) {
                let is_right =
                    if position < 0.0 { value == 0.0 } else { (value - tone(position)).abs() < tolerance };
                assert!(is_right, "{} gives {value} at {position} with a pace of {pace}", vectors.name());
            }
        }
    }
}

#[test]
fn a_ramp_shows_each_samples_hyperbola_on_any_gpu() {
    let axes = vec![Axis::new("offset", "m", 0.0, 20.0), Axis::new("time", "s", 0.0, 0.004)];
    let ramp = (0..40 * 300).map(|k| (k % 300) as f32).collect();
    let data = Data::Array(Array::from_shape(&[40, 300], ramp).unwrap().with_axes(axes).unwrap());
    for runtime in devices().into_iter().chain(small_gpu(1 << 14)) {
        for (is_inverse, sign) in [(false, 1.0), (true, -1.0)] {
            let moved = nmo(&runtime, &data, &Velocity::Constant(2000.0), StretchMute::USUAL, is_inverse);
            let Data::Array(moved) = moved.unwrap() else { panic!("an array gives an array") };
            let moved = moved.host::<f32>(&runtime).unwrap();
            for trace in 0..40 {
                let expected = (200_f32.powi(2) + sign * (2.5 * trace as f32).powi(2)).sqrt();
                assert!((moved[[trace, 200]] - expected).abs() < 0.01, "trace {trace}");
            }
            assert_eq!(moved[[39, 80]], 0.0);
        }
    }
}
