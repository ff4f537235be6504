//! Both devices against the sums that define the transforms.

use std::f64::consts::TAU;
use std::sync::{Arc, Mutex};

use ndarray::{ArrayD, Axis};
use num_complex::{Complex32, Complex64};

use super::*;
use crate::array::{BinaryOp, binary};
use crate::runtime::{Device, Event, Reporter, Settings, lock};
use crate::testing::devices;

pub const KINDS: [Kind; 4] = [Kind::Fft, Kind::Ifft, Kind::Rfft, Kind::Irfft];

/// Values with no pattern that a transform could favour.
pub fn jumble(shape: &[usize], is_complex: bool) -> Array {
    let value = |k: usize| ((k as f64 + 0.5).powi(2) * 12.9898).sin() as f32;
    let count = 0..shape.iter().product();
    match is_complex {
        true => {
            Array::from_shape(shape, count.map(|k| Complex32::new(value(2 * k), value(2 * k + 1))).collect())
        }
        false => Array::from_shape(shape, count.map(value).collect()),
    }
    .unwrap()
}

fn values(runtime: &Runtime, x: &Array) -> ArrayD<Complex64> {
    x.host::<Complex64>(runtime).unwrap().to_owned()
}

/// Without any division by the length.
fn sums(x: &ArrayD<Complex64>, kind: Kind, Along { axis, n }: Along) -> ArrayD<Complex64> {
    let sign = if kind.is_inverse() { 1.0 } else { -1.0 };
    let turns: Vec<_> = (0..n).map(|k| Complex64::cis(sign * TAU * k as f64 / n as f64)).collect();
    let mut shape = x.shape().to_vec();
    shape[axis] = if kind == Kind::Rfft { n / 2 + 1 } else { n };
    let mut result = ArrayD::zeros(shape);
    for (lane, mut sums) in x.lanes(Axis(axis)).into_iter().zip(result.lanes_mut(Axis(axis))) {
        let given = |j| lane.get(j).copied().unwrap_or_default();
        let sample = |j| if kind == Kind::Irfft && j > n / 2 { given(n - j).conj() } else { given(j) };
        let lane: Vec<Complex64> = (0..n).map(sample).collect();
        for (k, sum) in sums.iter_mut().enumerate() {
            let whole: Complex64 = lane.iter().enumerate().map(|(j, value)| value * turns[j * k % n]).sum();
            *sum = if kind == Kind::Irfft { whole.re.into() } else { whole };
        }
    }
    result
}

#[track_caller]
fn assert_near(result: &ArrayD<Complex64>, expected: &ArrayD<Complex64>, case: &str) {
    assert_eq!(result.shape(), expected.shape(), "{case}");
    let norm = |x: &ArrayD<Complex64>| x.iter().map(Complex64::norm_sqr).sum::<f64>().sqrt();
    let error = norm(&(result - expected)) / norm(expected);
    assert!(error < 2e-6, "{case}: the error is {error:e}");
}

/// `result` is the transform of `x`, not divided by the length.
#[track_caller]
pub fn assert_transforms(runtime: &Runtime, x: &Array, kind: Kind, along: Along, result: &Array) {
    let case = format!("{kind:?} of {:?}, {along:?}", x.shape());
    assert_near(&values(runtime, result), &sums(&values(runtime, x), kind, along), &case);
}

fn check_transform(runtime: &Runtime, shape: &[usize], kind: Kind, along: Along) {
    let x = jumble(shape, kind != Kind::Rfft);
    let norm = if kind.is_inverse() { Norm::Forward } else { Norm::Backward };
    assert_transforms(runtime, &x, kind, along, &transform(runtime, &x, kind, &[along], norm).unwrap());
}

fn check_filter(
    runtime: &Runtime,
    shape: &[usize],
    is_real: bool,
    along: Along,
    keep: std::ops::Range<usize>,
) {
    let (x, kind) = (jumble(shape, !is_real), if is_real { Kind::Rfft } else { Kind::Fft });
    let mut spectrum = sums(&values(runtime, &x), kind, along);
    let gain = jumble(&[spectrum.shape()[along.axis]], true);
    for mut lane in spectrum.lanes_mut(Axis(along.axis)) {
        lane *= &(values(runtime, &gain) / along.n as f64);
    }
    let expected =
        sums(&spectrum, kind.opposite(), along).slice_axis(Axis(along.axis), keep.clone().into()).to_owned();
    let case = format!("a filter of {shape:?}, {along:?}, {keep:?}");
    let result = filter(runtime, &x, &Filter { along, is_real, gain, keep }).unwrap();
    assert_near(&values(runtime, &result), &expected, &case);
}

#[test]
fn the_cpu_tiles_any_shape() {
    let runtime = Runtime::new(Settings { device: Device::Cpu, threads: Some(3), ..Settings::default() });
    for shape in [[1, 1, 1], [2, 9, 1], [3, 8, 7], [1, 17, 3000], [900, 5, 9], [2, 130, 150]] {
        for (axis, kind) in (0..3).flat_map(|axis| KINDS.map(|kind| (axis, kind))) {
            for n in [shape[axis].min(140), 4, 11] {
                check_transform(&runtime, &shape, kind, Along { axis, n });
            }
        }
    }
}

#[test]
fn a_filter_pads_and_keeps_a_range() {
    for runtime in devices() {
        check_filter(&runtime, &[3, 50], true, Along { axis: 1, n: 72 }, 4..54);
        check_filter(&runtime, &[3, 51], true, Along { axis: 1, n: 72 }, 5..56);
        check_filter(&runtime, &[51, 3], true, Along { axis: 0, n: 45 }, 44..45);
        check_filter(&runtime, &[3, 51], false, Along { axis: 1, n: 72 }, 5..72);
    }
}

#[test]
fn transforms_pass_the_binding_limit_without_leaving_the_gpu() {
    if devices().len() < 2 {
        return;
    }
    let settings = Settings { device: Device::Gpu, gpu_buffer_limit: Some(1 << 15), ..Settings::default() };
    let ((gpu, heard), cpu) = (Runtime::listening(settings), &devices()[0]);
    let agree = |case: &str, work: &dyn Fn(&Runtime) -> Result<Array>| {
        assert_near(&values(&gpu, &work(&gpu).unwrap()), &values(cpu, &work(cpu).unwrap()), case);
    };
    // Many lanes; long ones; one of prime length; and a few samples of a long one.
    for (shape, n) in [([3, 16, 700], 16), ([1, 9000, 2], 9216), ([1, 4099, 1], 4099), ([1, 9000, 1], 16)] {
        for kind in KINDS {
            let (x, along) = (jumble(&shape, kind != Kind::Rfft), Along { axis: 1, n });
            agree(&format!("{kind:?} of {shape:?}"), &|runtime| {
                transform(runtime, &x, kind, &[along], Norm::Ortho)
            });
        }
    }
    for (shape, n) in [([400, 50], 72), ([2, 9000], 9216)] {
        let (x, gain) = (jumble(&shape, false), jumble(&[n / 2 + 1], true));
        let options = Filter { along: Along { axis: 1, n }, is_real: true, gain, keep: 4..shape[1] + 4 };
        agree(&format!("a filter of {shape:?}"), &|runtime| filter(runtime, &x, &options));
    }
    assert!(!heard.text().contains("warning"), "{}", heard.text());
}

#[test]
fn a_spectrum_is_printed_with_its_jump() {
    let axis = axes::of_spectrum(&crate::array::Axis::new("time", "s", 0.0, 0.01), 4, Kind::Fft);
    let z = Array::from_vec(vec![0.0_f32, 25.0, -50.0, -25.0]).with_axes(vec![axis]).unwrap();
    assert!(z.to_string().contains("frequency 0 to 25, then -50 to -25 Hz, step 25"), "{z}");
}

#[derive(Default)]
struct Operations(Mutex<Vec<String>>);

impl Reporter for Operations {
    fn wants_profile(&self) -> bool {
        true
    }

    fn report(&self, event: Event<'_>) {
        if let Event::Finished(timing) = event {
            lock(&self.0).push(timing.operation.clone());
        }
    }
}

#[test]
fn a_written_filter_is_one_operation_and_a_shared_spectrum_is_computed_once() {
    let operations = Arc::new(Operations::default());
    let runtime = &Runtime::new(Settings {
        device: Device::Cpu,
        reporter: Some(operations.clone()),
        ..Settings::default()
    });
    let transforms = |result: Array| -> Vec<String> {
        values(runtime, &result);
        lock(&operations.0).drain(..).filter(|name| name.contains("fft") || name.contains("filter")).collect()
    };
    let run =
        |x: &Array, kind| transform(runtime, x, kind, &[Along { axis: 1, n: 64 }], Norm::Backward).unwrap();
    let times = |z: &Array, gain: Array| {
        binary(runtime, BinaryOp::Multiply, &z.clone().into(), &gain.into()).unwrap()
    };
    let z = run(&jumble(&[3, 64], false), Kind::Rfft);
    assert_eq!(transforms(run(&times(&z, jumble(&[33], true)), Kind::Irfft)), ["frequency filter"]);
    assert_eq!(transforms(run(&times(&z, jumble(&[3, 33], false)), Kind::Irfft)), ["rfft", "irfft"]);
    assert_eq!(transforms(run(&times(&z, jumble(&[33], true)), Kind::Irfft)), ["irfft"]);
}

#[test]
fn fast_lengths_are_the_least_of_their_kind() {
    for least in 1..2000 {
        let is_fast =
            |n: &usize| n.is_multiple_of(2) && lengths::prime_factors(*n).iter().all(|&prime| prime <= 5);
        assert_eq!(Some(next_fast_len(least)), (least..).find(is_fast));
        let size = lengths::convolution_length(least);
        assert!(is_fast(&size) && (2 * least - 1..=2 * least + least / 2).contains(&size), "{least}: {size}");
    }
}
