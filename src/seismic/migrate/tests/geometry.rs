//! The image does not depend on how the survey was shot, sorted or placed on the map.

use ndarray::{Axis, s};
use num_complex::Complex64;

use super::survey::{Layout, ricker, uniform};
use super::*;
use crate::array::{self, Array};
use crate::seismic::migrate::{Grid, migrate_array};

const EVENT: usize = 200;

/// One flat event, at sample `EVENT`.
fn flat(nx: usize, ny: usize, bin: f64, fold: usize) -> Survey {
    let survey = Survey::new(nx, ny, bin, fold);
    Survey { nt: 340, max_offset: 800.0, reflectors: vec![0.8], diffractors: Vec::new(), ..survey }
}

fn recorded(survey: &Survey, geometry: &[Layout]) -> Traces {
    survey.traces_of(geometry, &survey.record(geometry), 0.0)
}

fn on_cpu(survey: &Survey, data: &Traces, options: &Options) -> Array2<f32> {
    image(&runtime(Device::Cpu), data, &survey.velocity(), options)
}

fn on_grid(origin: Complex64, step: [f64; 2], shape: [usize; 2], angle: f64) -> Options {
    let origin = [origin.re, origin.im];
    let grid = Grid::Regular { origin, step, shape, angle, first: None, increment: None };
    Options { grid: Some(grid), ..Options::default() }
}

fn moved(geometry: &[Layout], change: impl Fn(Complex64) -> Complex64) -> Vec<Layout> {
    let layout = |&[sx, sy, gx, gy]: &Layout| {
        let [source, receiver] = [Complex64::new(sx, sy), Complex64::new(gx, gy)].map(&change);
        [source.re, source.im, receiver.re, receiver.im]
    };
    geometry.iter().map(layout).collect()
}

fn marine(shots: usize, shot_step: f64, channels: usize) -> Vec<Layout> {
    let layout = |index: usize| {
        let source = (index / channels) as f64 * shot_step;
        [source, 0.0, source - 100.0 - 25.0 * (index % channels) as f64, 0.0]
    };
    (0..shots * channels).map(layout).collect()
}

/// The mean of the traces peaks at the event, with amplitude 1.
#[track_caller]
fn assert_flat(image: ArrayView<f32, Ix2>, case: &str) {
    let mean = image.mean_axis(Axis(0)).unwrap();
    println!("{case}: amplitude {:.3}", mean[EVENT]);
    assert!((mean[EVENT] - 1.0).abs() < 0.05, "{case}: the amplitude is {}", mean[EVENT]);
    assert!(mean[EVENT] > mean[EVENT - 1].max(mean[EVENT + 1]), "{case}: the event has moved");
}

#[test]
fn a_flat_event_keeps_its_amplitude_with_a_third_of_the_bins_empty() {
    let line = (flat(240, 1, 12.5, 3), on_grid(750.0.into(), [12.5; 2], [120, 1], 0.0));
    let cube = (flat(90, 90, 15.0, 1), on_grid(Complex64::new(525.0, 525.0), [30.0; 2], [11, 11], 0.0));
    for (survey, options) in [line, cube] {
        let mut random = uniform(11);
        let geometry = survey.geometry();
        let kept: Vec<Layout> =
            geometry.chunks(survey.fold).filter(|_| random() > 1.0 / 3.0).flatten().copied().collect();
        assert_flat(
            on_cpu(&survey, &recorded(&survey, &kept), &options).view(),
            &format!("{} rows", survey.ny),
        );
    }
}

#[test]
fn every_offset_class_of_marine_shots_keeps_its_amplitude() {
    let survey = flat(0, 1, 12.5, 0);
    // Every 2nd, 4th and 8th bin.
    for (shot_step, width) in [(25.0, 25.0), (50.0, 25.0), (100.0, 25.0), (100.0, 100.0), (50.0, 200.0)] {
        let data = recorded(&survey, &marine((3200.0 / shot_step) as usize, shot_step, 16));
        let classes = (400.0 / width) as usize;
        let edges = (0..=classes).map(|k| 100.0 + width * k as f64).collect();
        let options = Options { offsets: Some(edges), ..on_grid(1000.0.into(), [12.5; 2], [64, 1], 0.0) };
        let image = on_cpu(&survey, &data, &options);
        for class in 0..classes {
            assert_flat(
                image.slice(s![class..;classes, ..]),
                &format!("shots {shot_step}, class {class} of {classes}"),
            );
        }
    }
}

#[test]
fn mutes_do_not_dim_a_flat_event() {
    let survey = Survey { nt: 400, ..flat(0, 1, 12.5, 0) };
    let geometry = marine(70, 50.0, 64);
    let options = on_grid(1000.0.into(), [12.5; 2], [64, 1], 0.0);
    for stretch in [0.02, 0.1] {
        let muted = Options { stretch_mute: Some(stretch), ..options.clone() };
        assert_flat(
            on_cpu(&survey, &recorded(&survey, &geometry), &muted).view(),
            &format!("stretch {stretch}"),
        );
    }
    // Beyond an offset of 700, the mute takes the whole event.
    let mutes: Vec<f64> =
        geometry.iter().map(|layout| if layout[0] - layout[2] > 700.0 { 1.4 } else { 0.0 }).collect();
    let mut samples = survey.record(&geometry);
    for (mut trace, mute) in samples.rows_mut().into_iter().zip(&mutes) {
        trace.slice_mut(s![..(mute / survey.dt).round() as usize]).fill(0.0);
        trace[399] = 1e-6;
    }
    let data =
        survey.traces_of(&geometry, &samples, 0.0).with_column("mute", Array::from_vec(mutes)).unwrap();
    assert_flat(on_cpu(&survey, &data, &options).view(), "top mute");
}

/// Diffractors and a flat event, with bins and traces missing.
fn ragged(nx: usize, ny: usize) -> (Survey, Vec<Layout>) {
    let diffractors = vec![[10.0 * nx as f64, 10.0 * (ny - 1) as f64, 0.5]];
    let survey = Survey { diffractors, ..flat(nx, ny, 25.0, 3) };
    let mut random = uniform(2);
    let geometry = survey.geometry().into_iter().filter(|_| random() < 0.5).collect();
    (survey, geometry)
}

#[test]
fn order_and_place_on_the_map_change_nothing() {
    for (survey, geometry) in [ragged(80, 1), ragged(16, 12)] {
        let options = |origin, angle| Options {
            stretch_mute: Some(0.2),
            ..on_grid(origin, [25.0; 2], [survey.nx, survey.ny], angle)
        };
        let samples = survey.record(&geometry);
        let expected =
            on_cpu(&survey, &survey.traces_of(&geometry, &samples, 0.0), &options(0.0.into(), 0.0));
        let mut random = uniform(4);
        let mut order: Vec<usize> = (0..geometry.len()).collect();
        order.sort_by_cached_key(|_| random().to_bits());
        for angle in [0.0_f64, 30.0, 90.0, 200.0] {
            let origin = Complex64::new(612_345.6, 6_074_232.1);
            let on_map = moved(&geometry, |point| origin + point * Complex64::cis(angle.to_radians()));
            let data = survey.traces_of(&on_map, &samples, 0.0).select(order.clone()).unwrap();
            let misfit = misfit(&on_cpu(&survey, &data, &options(origin, angle)), &expected);
            assert!(misfit < 1e-3, "{} rows at {angle} degrees differ by {misfit}", survey.ny);
        }
    }
}

#[test]
fn a_target_line_is_a_slice_of_the_cube() {
    let (survey, geometry) = ragged(16, 12);
    let data = recorded(&survey, &geometry);
    let cube = on_cpu(&survey, &data, &Options::default());
    let diagonal = on_grid(Complex64::new(375.0, 0.0), [25.0 * 2_f64.sqrt(); 2], [12, 1], 135.0);
    let points = vec![[50.0, 25.0], [150.0, 25.0], [150.0, 100.0]];
    let bent = Options {
        grid: Some(Grid::Crooked { points, step: 25.0, first: None, increment: None }),
        ..Options::default()
    };
    let cases = [
        (diagonal, (0..12).map(|j| (15 - j) * 12 + j).collect()),
        (bent, vec![25, 37, 49, 61, 73, 74, 75, 76]),
        (on_grid(Complex64::new(75.0, 100.0), [-25.0, -50.0], [2, 2], 0.0), vec![40, 38, 28, 26]),
    ];
    for (options, columns) in cases {
        assert!(
            misfit(&on_cpu(&survey, &data, &options), &cube.select(Axis(0), &columns)) < 1e-3,
            "{options:?}"
        );
    }
}

#[test]
fn a_crooked_line_is_imaged_as_if_it_were_straightened() {
    let survey = Survey { max_offset: 0.0, diffractors: vec![[900.0, 0.0, 0.5]], ..flat(160, 1, 12.5, 1) };
    let straight = survey.geometry();
    let samples = survey.record(&straight);
    let expected = on_cpu(&survey, &survey.traces_of(&straight, &samples, 0.0), &Options::default());
    let bend = |point: Complex64| {
        Complex64::new(5e5, 6e6) + point.re.min(1000.0) + (point.re - 1000.0).max(0.0) * Complex64::cis(0.7)
    };
    let data = survey.traces_of(&moved(&straight, bend), &samples, 0.0);
    let points =
        [0.0, 1000.0, 1987.5].map(|along| bend(along.into())).map(|point| [point.re, point.im]).to_vec();
    for grid in [None, Some(Grid::Crooked { points, step: 12.5, first: None, increment: None })] {
        assert!(misfit(&on_cpu(&survey, &data, &Options { grid, ..Options::default() }), &expected) < 1e-3);
    }
}

#[test]
fn an_array_is_a_section_placed_by_its_axes_or_by_bin() {
    let runtime = runtime(Device::Cpu);
    let velocity = Velocity::Constant(2000.0);
    // A diffractor under trace 40, at 0.4 s.
    let sample =
        |k: usize| ricker((k % 200) as f64 * 0.004 - 0.4_f64.hypot(((k / 200) as f64 - 40.0) * 0.01)) as f32;
    let section = Array::from_shape(&[100, 200], (0..20_000).map(sample).collect()).unwrap();
    let along = |x: array::Axis| {
        section.clone().with_axes(vec![x, array::Axis::new("time", "ms", 0.0, 4.0)]).unwrap()
    };
    let (metres, by_bin) =
        (array::Axis::new("x", "m", 500.0, 10.0), Options { bin: Some([10.0; 2]), ..Options::default() });
    let cases = [
        (metres.clone(), Options::default(), metres.clone(), 40),
        (
            array::Axis::new("x", "km", 2.0, -0.01),
            Options::default(),
            array::Axis::new("x", "km", 2.0, -0.01),
            40,
        ),
        (array::Axis::new("x", "", 500.0, 10.0), by_bin.clone(), array::Axis::new("x", "", 500.0, 10.0), 40),
        (array::Axis::default(), by_bin, array::Axis::new("x", "", 0.0, 10.0), 40),
        (metres, on_grid(800.0.into(), [5.0; 2], [50, 1], 0.0), array::Axis::new("x", "m", 800.0, 5.0), 20),
    ];
    for (axis, options, expected, column) in cases {
        let data = along(axis);
        let image = migrate_array(&runtime, &data, &velocity, &options).unwrap();
        assert_eq!(image.axes(), [expected, data.axes()[1].clone()]);
        let values = image.cast::<f32>().unwrap();
        let (peak, _) = values.indexed_iter().max_by(|a, b| a.1.abs().total_cmp(&b.1.abs())).unwrap();
        assert!(peak[0] == column && peak[1].abs_diff(100) <= 1, "the peak is at {peak:?}");
    }
    let error =
        migrate_array(&runtime, &along(array::Axis::default()), &velocity, &Options::default()).unwrap_err();
    assert!(error.to_string().contains("`bin`"), "{error}");
}

#[test]
fn one_spike_in_a_cube_spreads_over_a_hemisphere() {
    let mut samples = vec![0.0_f32; 21 * 15 * 100];
    (0..100).for_each(|k| samples[(10 * 15 + 7) * 100 + k] = ricker((k as f64 - 75.0) * 0.004) as f32);
    let axes = [("x", "m", 20.0), ("y", "m", 20.0), ("time", "s", 0.004)];
    let axes = axes.map(|(label, unit, step)| array::Axis::new(label, unit, 0.0, step)).to_vec();
    let cube = Array::from_shape(&[21, 15, 100], samples).unwrap().with_axes(axes).unwrap();
    let options = Options { antialias: false, ..Options::default() };
    let image = migrate_array(&runtime(Device::Cpu), &cube, &Velocity::Constant(2000.0), &options).unwrap();
    assert_eq!((image.shape(), image.axes()), (cube.shape(), cube.axes()));
    // At 180 m from the spike, the time is sqrt(0.3^2 - 0.18^2) = 0.24 s, where the derivative crosses zero.
    let values = image.cast::<f32>().unwrap();
    for i in [1, 19] {
        assert!(values[[i, 7, 59]] * values[[i, 7, 61]] < 0.0);
        assert!(values[[i, 7, 60]].abs() < 0.2 * values[[i, 7, 59]].abs());
    }
}
