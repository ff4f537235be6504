//! Every device applies the right operator.

use ndarray::{Array1, Array2, ArrayView1, Axis, s};
use num_complex::Complex32;

use super::exact::exact;
use super::survey::{ricker, uniform};
use super::*;
use crate::array::Array;

/// The magnitude of the analytic signal.
fn envelope(trace: ArrayView1<f32>) -> Array1<f32> {
    let mut planner = realfft::RealFftPlanner::new();
    let (forward, inverse) = (planner.plan_fft_forward(trace.len()), planner.plan_fft_inverse(trace.len()));
    let (mut signal, mut spectrum) = (trace.to_vec(), forward.make_output_vec());
    forward.process(&mut signal, &mut spectrum).unwrap();
    spectrum.iter_mut().for_each(|value| *value *= Complex32::new(0.0, -1.0 / trace.len() as f32));
    (spectrum[0], spectrum[trace.len() / 2]) = (Complex32::ZERO, Complex32::ZERO);
    inverse.process(&mut spectrum, &mut signal).unwrap();
    trace.iter().zip(signal).map(|(real, imaginary)| real.hypot(imaginary)).collect()
}

fn peak(values: ArrayView1<f32>) -> usize {
    (0..values.len()).max_by(|&a, &b| values[a].total_cmp(&values[b])).unwrap()
}

fn assert_exact(survey: &Survey, data: &Array2<f32>, velocity: &Velocity, vrms: impl Fn(usize, f64) -> f64) {
    let (geometry, count) = (survey.geometry(), survey.nx * survey.ny);
    let columns = [0, count * 3 / 10, count / 2 + survey.ny / 2, count - 2];
    let expected = exact(survey, &geometry, data, &columns, vrms);
    let options = Options { antialias: false, ..survey.options() };
    for runtime in each_device() {
        let found = image(&runtime, &survey.traces_of(&geometry, data, 0.0), velocity, &options);
        let misfit = misfit(&found.select(Axis(0), &columns), &expected);
        println!("{:?}: {:.3}% from exact", runtime.device(), 100.0 * misfit);
        assert!(misfit < 0.02, "{:?} is {misfit} from exact on {survey:?}", runtime.device());
    }
}

fn line_and_cube() -> [Survey; 2] {
    [Survey { nt: 600, ..Survey::new(90, 1, 25.0, 3) }, Survey { nt: 500, ..Survey::new(14, 11, 40.0, 3) }]
}

#[test]
fn without_antialiasing_events_match_the_exact_operator() {
    for survey in line_and_cube() {
        assert_exact(&survey, &survey.record(&survey.geometry()), &survey.velocity(), |_, tau| {
            survey.vrms(tau)
        });
    }
}

#[test]
fn without_antialiasing_broadband_noise_matches_the_exact_operator() {
    for survey in line_and_cube() {
        // At zero offset the first few samples, where the weight is steepest, make most of the image.
        for survey in [Survey { max_offset: 0.0, fold: 1, ..survey.clone() }, survey] {
            let noise = survey.noise(survey.geometry().len());
            assert_exact(&survey, &noise, &survey.velocity(), |_, tau| survey.vrms(tau));
        }
    }
}

#[test]
fn a_rough_and_laterally_varying_velocity_matches_the_exact_operator() {
    for survey in line_and_cube() {
        let mut random = uniform(3);
        let shape = (survey.nx * survey.ny, survey.nt);
        let field = Array2::from_shape_fn(shape, |(column, k)| {
            (2600.0 + 4.0 * column as f64 - 900.0 * (k as f64 / 40.0).sin() + 50.0 * random()) as f32
        });
        let shape =
            if survey.ny == 1 { vec![survey.nx, survey.nt] } else { vec![survey.nx, survey.ny, survey.nt] };
        let velocity = Velocity::Array(Array::from_shape(&shape, field.iter().copied().collect()).unwrap());
        let vrms = |column, tau: f64| f64::from(field[[column, (tau / survey.dt).round() as usize]]);
        assert_exact(&survey, &survey.noise(survey.geometry().len()), &velocity, vrms);
    }
}

#[test]
fn a_velocity_with_kinks_and_an_inversion_matches_the_exact_operator() {
    let picks = [(0.0, 1500.0), (0.41, 1500.0), (0.83, 2600.0), (1.3, 2200.0), (2.5, 3000.0)];
    let vrms = |tau: f64| {
        let [(t0, v0), (t1, v1)] = *picks.array_windows().find(|[_, next]| tau < next.0).unwrap();
        v0 + (v1 - v0) * (tau - t0) / (t1 - t0)
    };
    for survey in line_and_cube() {
        let velocity = Array::from_vec((0..survey.nt).map(|k| vrms(k as f64 * survey.dt)).collect());
        assert_exact(
            &survey,
            &survey.noise(survey.geometry().len()),
            &Velocity::Array(velocity),
            |_, tau| vrms(tau),
        );
    }
}

#[test]
fn flat_events_keep_their_time_amplitude_and_wavelet() {
    let flat =
        |survey| Survey { nt: 200, max_offset: 100.0, reflectors: vec![0.6], diffractors: vec![], ..survey };
    for survey in [flat(Survey::new(160, 1, 12.5, 2)), flat(Survey::new(65, 65, 20.0, 1))] {
        let centre = [survey.nx / 2, survey.ny / 2].map(|step| step as f64 * survey.bin);
        let (step, shape) = ([survey.bin; 2], [3, 1]);
        let grid = super::super::Grid::Regular {
            origin: centre,
            step,
            shape,
            angle: 0.0,
            first: None,
            increment: None,
        };
        let options = Options { grid: Some(grid), aperture: Some(600.0), ..survey.options() };
        let wavelet = Array2::from_shape_fn((3, 21), |(_, k)| ricker((k as f64 - 10.0) * survey.dt) as f32);
        for runtime in each_device() {
            let found = image(&runtime, &survey.traces(), &survey.velocity(), &options);
            let misfit = misfit(&found.slice(s![.., 140..=160]).to_owned(), &wavelet);
            println!(
                "{:?}: amplitude {}, {:.2}% from the wavelet",
                runtime.device(),
                found[[0, 150]],
                100.0 * misfit
            );
            assert_eq!(peak(found.row(0)), 150);
            assert!(misfit < 0.05, "{:?} is {misfit} from the wavelet on {survey:?}", runtime.device());
        }
    }
}

#[test]
fn gathers_are_flat_at_the_true_velocity_and_curl_up_at_a_low_one() {
    let survey = Survey { nt: 500, max_offset: 1600.0, diffractors: vec![], ..Survey::new(128, 1, 12.5, 4) };
    let options = Options { offsets: Some(vec![200.0, 600.0, 1000.0, 1400.0, 1800.0]), ..survey.options() };
    for runtime in each_device() {
        let gathers = image(&runtime, &survey.traces(), &survey.velocity(), &options);
        for trace in gathers.slice(s![64 * 4..65 * 4, ..400]).rows() {
            assert_eq!(peak(trace), 275);
            assert!((trace[275] - 1.0).abs() < 0.05, "amplitude {}", trace[275]);
        }
        // t^2 = tau^2 + x^2 (1 / 2240^2 - 1 / 2000^2) at the farthest offset.
        let slow = image(&runtime, &survey.traces(), &Velocity::Constant(2000.0), &options);
        assert_eq!(peak(slow.slice(s![64 * 4 + 3, ..400])), 260);
    }
}

#[test]
fn a_diffractor_collapses_to_its_own_sample() {
    let point = |survey: Survey| {
        let place = [(survey.nx / 2) as f64 * survey.bin, (survey.ny / 2) as f64 * survey.bin, 0.4];
        Survey { nt: 200, max_offset: 500.0, reflectors: vec![], diffractors: vec![place], ..survey }
    };
    for survey in [point(Survey::new(100, 1, 12.5, 3)), point(Survey::new(24, 20, 25.0, 2))] {
        for runtime in each_device() {
            let found = image(&runtime, &survey.traces(), &survey.velocity(), &survey.options());
            let envelopes: Array1<f32> = found.rows().into_iter().flat_map(envelope).collect();
            assert_eq!(peak(envelopes.view()), (survey.nx / 2 * survey.ny + survey.ny / 2) * survey.nt + 100);
        }
    }
}

#[test]
fn antialiasing_removes_noise_and_keeps_the_diffractor() {
    let survey = Survey::new(128, 1, 50.0, 4);
    for runtime in each_device() {
        let [with, without] = [true, false].map(|antialias| {
            image(&runtime, &survey.traces(), &survey.velocity(), &Options { antialias, ..survey.options() })
        });
        let noise = |image: &Array2<f32>| norm(image.slice(s![56..72, 125..250]));
        let removed = 20.0 * (noise(&without) / noise(&with)).log10();
        let kept = envelope(with.row(38))[200] / envelope(without.row(38))[200];
        println!("{:?}: {removed:.1} dB removed, {:.0}% kept", runtime.device(), 100.0 * kept);
        assert!(removed >= 20.0 && kept >= 0.45, "{removed} dB removed and {kept} kept");
    }
}

#[test]
fn a_delay_changes_nothing() {
    let survey = Survey { nt: 500, ..Survey::new(64, 1, 50.0, 2) };
    let geometry = survey.geometry();
    let data = survey.record(&geometry);
    for runtime in each_device() {
        let migrated = |data: &Array2<f32>, t0| {
            image(&runtime, &survey.traces_of(&geometry, data, t0), &survey.velocity(), &survey.options())
        };
        let whole = migrated(&data, 0.0);
        let late = migrated(&data.slice(s![.., 101..]).to_owned(), 0.404);
        assert!(misfit(&late, &whole.slice(s![.., 101..]).to_owned()) < 2e-3);
        let early = migrated(&ndarray::concatenate![Axis(1), Array2::zeros((128, 25)), data], -0.1);
        assert!(misfit(&early.slice(s![.., 25..]).to_owned(), &whole) < 2e-3);
        assert_eq!(norm(early.slice(s![.., ..25])), 0.0);
    }
}

#[test]
fn finite_samples_of_any_size_give_a_finite_image() {
    let survey = Survey { nt: 128, max_offset: 0.0, ..Survey::new(40, 1, 25.0, 1) };
    let (geometry, noise) = (survey.geometry(), survey.noise(40) / 50.0);
    for runtime in each_device() {
        let migrated = |data: Array2<f32>| {
            image(&runtime, &survey.traces_of(&geometry, &data, 0.0), &survey.velocity(), &survey.options())
        };
        let plain = migrated(noise.clone());
        for exponent in [-110, 110] {
            let scale = 2_f32.powi(exponent);
            assert!(misfit(&(migrated(&noise * scale) / scale), &plain) < 1e-6);
        }
        assert!(migrated(noise.mapv(|value| f32::MAX.copysign(value))).iter().all(|value| value.is_finite()));
    }
}
