//! The Fourier methods give one image however the work is cut, and say what they had to assume.

use super::super::Method;
use super::*;
use crate::array::Array;
use crate::testing::small_gpu;

const METHODS: [Method; 2] = [Method::Stolt, Method::PhaseShift];

fn stack(nx: usize, ny: usize, nt: usize) -> (Survey, Traces) {
    let survey = Survey { nt, max_offset: 0.0, ..Survey::new(nx, ny, 40.0, 1) };
    let traces = survey.traces_of(&survey.geometry(), &survey.noise(nx * ny), 0.0);
    (survey, traces)
}

fn with_memory(bytes: u64) -> Runtime {
    Runtime::new(Settings { device: Device::Cpu, memory: Some(bytes), ..Settings::default() })
}

#[test]
fn a_cube_larger_than_memory_goes_through_a_scratch_file() {
    let (survey, data) = stack(18, 14, 50);
    for method in METHODS {
        let options = Options { method, ..Options::default() };
        let [whole, streamed] =
            [1 << 30, 100_000].map(|bytes| image(&with_memory(bytes), &data, &survey.velocity(), &options));
        assert!(misfit(&streamed, &whole) < 1e-5, "{}", misfit(&streamed, &whole));
        let error = migrate(&with_memory(10_000), &data, &survey.velocity(), &options).unwrap_err();
        assert!(error.message.contains("memory is limited to"), "{}", error.message);
    }
}

#[test]
fn a_gpu_of_any_size_agrees_with_the_cpu() {
    // Long enough for two bands of frequencies.
    let (survey, data) = stack(20, 1, 401);
    for method in METHODS {
        let options = Options { method, max_dip: 90.0, ..Options::default() };
        let expected = image(&runtime(Device::Cpu), &data, &survey.velocity(), &options);
        for runtime in gpu().into_iter().chain(small_gpu(100_000)) {
            let misfit = misfit(&image(&runtime, &data, &survey.velocity(), &options), &expected);
            assert!(misfit < 1e-3, "{method:?} is {misfit} from the CPU");
        }
    }
}

#[test]
fn a_lateral_change_is_averaged_with_a_warning() {
    let (_, data) = stack(21, 1, 40);
    let ramp = Array::from_shape(&[21, 1], (0..21).map(|i| 1800.0 + 20.0 * f64::from(i)).collect()).unwrap();
    for method in METHODS {
        let (runtime, heard) = Runtime::listening(Settings { device: Device::Cpu, ..Settings::default() });
        let options = Options { method, ..Options::default() };
        let expected = image(&runtime, &data, &Velocity::Constant(2000.0), &options);
        assert!(!heard.text().contains("laterally"), "{}", heard.text());
        let averaged = image(&runtime, &data, &Velocity::Array(ramp.clone()), &options);
        assert!(heard.text().contains("varies laterally by up to 10%"), "{}", heard.text());
        assert!(misfit(&averaged, &expected) < 1e-5);
    }
}

#[test]
fn a_velocity_that_no_layers_give_is_a_warning() {
    let (_, data) = stack(12, 1, 40);
    let falling =
        Velocity::Array(Array::from_vec((0..40).map(|k| if k < 20 { 3000.0 } else { 1500.0 }).collect()));
    let options = METHODS.map(|method| Options { method, ..Options::default() });
    for options in options.into_iter().chain([Options { curved: true, ..Options::default() }]) {
        let (runtime, heard) = Runtime::listening(Settings { device: Device::Cpu, ..Settings::default() });
        let image = image(&runtime, &data, &falling, &options);
        assert!(heard.text().contains("at 0.08 s the RMS velocity falls"), "{}", heard.text());
        assert!(norm(image.view()).is_normal());
    }
}
