//! Traveltimes against closed forms.

use std::f64::consts::PI;

use super::*;

fn only(reflectors: &[Reflector], diffractors: &[Diffractor]) -> Options {
    let (reflectors, diffractors) = (Some(reflectors.to_vec()), Some(diffractors.to_vec()));
    Options {
        shape: [64, 1],
        fold: 2,
        velocity: 2000.0,
        gradient: 0.0,
        reflectors,
        diffractors,
        ..Options::default()
    }
}

fn assert_wavelet(options: &Options, row: usize, time: f64, amplitude: f64) {
    let mut trace = vec![0.0; options.samples];
    survey(&Runtime::default(), options).unwrap().read_samples(&[row], &mut trace).unwrap();
    for (k, &sample) in trace.iter().enumerate() {
        let a = (PI * 25.0 * (0.004 * k as f64 - time)).powi(2);
        assert!((f64::from(sample) - amplitude * (1.0 - 2.0 * a) / a.exp()).abs() < 1e-6, "sample {k}");
    }
}

#[test]
fn a_dipping_plane_has_levins_moveout() {
    let dip = 30_f64.to_radians();
    // Row 81 has an offset of 1200 m, and lies 100 m down dip of the middle, where the plane is 1000 m deep.
    let normal_time = (1000.0 + 100.0 * dip.tan()) * dip.cos() / 1000.0;
    let time = normal_time.hypot(1200.0 * dip.cos() / 2000.0);
    assert_wavelet(&only(&[Reflector { time: 1.0, dip: 30.0, amplitude: -2.0 }], &[]), 81, time, -2.0);
}

#[test]
fn a_diffraction_takes_the_sum_of_two_legs_at_its_own_velocity() {
    // At 0.8 s the velocity is 2000 m/s and the depth 800 m; row 1 runs from -600 m to 600 m.
    let point = Diffractor { x: 600.0, y: 0.0, time: 0.8, amplitude: 1.0 };
    let options = Options { velocity: 1600.0, gradient: 500.0, ..only(&[], &[point]) };
    assert_wavelet(&options, 1, (800_f64.hypot(1200.0) + 800.0) / 2000.0, 1.0);
}

#[test]
fn headers_place_every_trace_of_an_area() {
    let (runtime, options) =
        (Runtime::default(), Options { shape: [3, 4], bin: [25.0, 10.0], ..only(&[], &[]) });
    let names = ["cdp", "iline", "xline", "cdpx", "cdpy", "offset", "sx", "sy", "gx", "gy"];
    let traces = survey(&runtime, &options).unwrap();
    assert_eq!(traces.length_unit(), "m");
    let columns = traces.columns(&runtime, names).unwrap();
    let row = columns.map(|column| column.cast::<f64>().unwrap()[12]);
    assert_eq!(row, [7.0, 2.0, 3.0, 25.0, 20.0, 600.0, -275.0, 20.0, 325.0, 20.0]);
}

#[test]
fn bad_options_are_refused_by_name() {
    let usual = Options::default;
    for (options, cause) in [
        (Options { fold: 0, ..usual() }, "`fold`"),
        (Options { bin: [12.5, f64::NAN], ..usual() }, "`bin`"),
        (Options { gradient: -1000.0, ..usual() }, "`gradient`"),
        (Options { dt: 4.0, ..usual() }, "aliased"),
        (Options { shape: [usize::MAX; 2], ..usual() }, "memory is limited"),
        (only(&[Reflector { time: 1.0, dip: 90.0, amplitude: 1.0 }], &[]), "`dip`"),
        (only(&[], &[Diffractor { x: 0.0, y: 0.0, time: -1.0, amplitude: 1.0 }]), "`time`"),
    ] {
        let message = survey(&Runtime::default(), &options).err().unwrap().message;
        assert!(message.contains(cause), "{message}");
    }
}
