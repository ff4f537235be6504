//! Curved rays, against rays traced exactly.

use super::super::layering::Layering;
use super::super::rays::Bend;
use super::survey::ricker;
use super::*;
use crate::array::{Array, Axis};

const DT: f64 = 0.004;

/// The errors, in seconds, of a straight and of a curved leg of each length, down to the last of `interval`.
fn leg_errors(interval: &[f64], exact: impl Fn(f64) -> f64, lengths: [f64; 3]) -> [[f64; 2]; 3] {
    let mean_square = |count: usize| interval[..count].iter().map(|v| v * v).sum::<f64>() / count as f64;
    let rms: Vec<f32> = (0..=interval.len()).map(|k| mean_square(k.max(1)).sqrt() as f32).collect();
    let bend = Bend::down(&Layering::new(&rms, 0.0, 0), DT)[interval.len()];
    let vertical = interval.len() as f64 * DT / 2.0;
    lengths.map(|length| {
        let leg2 = (length * length) as f32;
        let time = |leg2: f32| (vertical * vertical + f64::from(leg2) / mean_square(interval.len())).sqrt();
        [leg2, bend.shortened(leg2)].map(|leg2| (time(leg2) - exact(length)).abs())
    })
}

/// The one-way time from `depth` in `v = surface + gradient * z` to the surface, `length` aside.
fn time_in_gradient(surface: f64, gradient: f64, depth: f64, length: f64) -> f64 {
    let below = surface + gradient * depth;
    (1.0 + (gradient * length.hypot(depth)).powi(2) / (2.0 * surface * below)).acosh() / gradient
}

#[test]
fn a_leg_in_a_linear_gradient_takes_the_time_of_its_arc() {
    // The velocity doubles over 1.4 s.
    let interval: Vec<f64> = (0..350).map(|k| 1500.0 * ((f64::from(k) + 0.5) * DT / 2.0).exp()).collect();
    let depth = 1500.0 * 0.7_f64.exp_m1();
    let exact = |length| time_in_gradient(1500.0, 1.0, depth, length);
    let errors = leg_errors(&interval, exact, [0.5 * depth, depth, 1.5 * depth]);
    println!("{errors:?}");
    for ([straight, curved], most) in errors.into_iter().zip([2e-5, 3e-4, 2.5e-3]) {
        assert!(curved < most && curved < straight / 15.0, "{curved} against {straight}");
    }
}

#[test]
fn a_leg_through_water_and_sediment_obeys_snells_law() {
    let interval: Vec<f64> =
        (0..500).map(|k| if k < 250 { 1500.0 } else { 300.0 + 6.0 * f64::from(k) }).collect();
    let along = |p: f64, each: fn(f64, f64) -> f64| -> f64 {
        interval.iter().map(|&v| DT / 2.0 * each(p, v) / (1.0 - (p * v).powi(2)).sqrt()).sum()
    };
    let exact = |length: f64| {
        let halve = |[low, high]: [f64; 2], _| {
            let p = (low + high) / 2.0;
            if along(p, |p, v| p * v * v) < length { [p, high] } else { [low, p] }
        };
        along((0..50).fold([0.0, 1.0 / interval[499]], halve)[0], |_, _| 1.0)
    };
    let depth = along(0.0, |_, v| v);
    let errors = leg_errors(&interval, exact, [0.5 * depth, depth, 1.5 * depth]);
    println!("{errors:?}");
    assert!(errors.iter().all(|[straight, curved]| *curved < straight / 15.0), "{errors:?}");
}

#[test]
fn a_diffractor_in_a_gradient_focuses_better_and_a_delay_changes_nothing() {
    let survey = Survey { nt: 230, max_offset: 800.0, ..Survey::new(81, 1, 20.0, 2) };
    let (geometry, (surface, gradient, depth)) = (survey.geometry(), (1500.0, 2.5, 500.0));
    let leg = |x: f64| time_in_gradient(surface, gradient, depth, x - 800.0);
    let record = |t0: f64| {
        let sample = |(row, k): (usize, usize)| {
            ricker(t0 + k as f64 * DT - leg(geometry[row][0]) - leg(geometry[row][2])) as f32
        };
        survey.traces_of(&geometry, &Array2::from_shape_fn((geometry.len(), survey.nt), sample), t0)
    };
    let rms = |k: usize| {
        let exponent = gradient * (k as f64 * DT).max(1e-9);
        surface * (exponent.exp_m1() / exponent).sqrt()
    };
    let velocity =
        Array::from_vec((0..400).map(rms).collect()).with_axes(vec![Axis::new("time", "s", 0.0, DT)]);
    let velocity = Velocity::Array(velocity.unwrap());
    let apex = (2.0 * leg(800.0) / DT).round() as usize;
    for runtime in each_device() {
        let focus = |curved: bool, delay: usize| {
            let image = image(
                &runtime,
                &record(delay as f64 * DT),
                &velocity,
                &Options { curved, ..survey.options() },
            );
            norm(image.slice(ndarray::s![40, apex - delay - 8..apex - delay + 8]))
        };
        let (straight, curved, delayed) = (focus(false, 0), focus(true, 0), focus(true, 90));
        assert!(curved > 1.1 * straight, "{curved} against {straight}");
        assert!((delayed / curved - 1.0).abs() < 0.02, "{delayed} against {curved}");
    }
}
