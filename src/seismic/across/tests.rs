use super::*;
use crate::runtime::{Device, Settings};
use crate::testing::{devices, shared, small_gpu};
use crate::traces::{TraceOptions, Traces};

const DT: f64 = 0.004;

fn ricker(frequency: f64, time: f64) -> f64 {
    let square = (std::f64::consts::PI * frequency * time).powi(2);
    (1.0 - 2.0 * square) * (-square).exp()
}

/// One trace at each offset.
fn gather(offsets: &[f64], count: usize, wave: impl Fn(f64, f64) -> f64) -> Traces {
    let samples = offsets.iter().flat_map(|&x| (0..count).map(move |k| (x, k as f64 * DT)));
    let samples =
        Array::from_shape(&[offsets.len(), count], samples.map(|(x, t)| wave(x, t) as f32).collect());
    let headers = vec![("offset".to_owned(), Array::from_vec(offsets.to_vec()))];
    Traces::from_array(&samples.unwrap(), TraceOptions { dt: Some(DT), t0: None, headers }).unwrap()
}

fn values(runtime: &Runtime, data: &Data) -> Vec<f32> {
    let array = match data {
        Data::Traces(traces) => traces.data(runtime).unwrap(),
        Data::Array(array) => array.clone(),
    };
    array.host::<f32>(runtime).unwrap().iter().copied().collect()
}

/// The energy of `a - b` over that of `whole`.
fn decibels(a: &[f32], b: &[f32], whole: &[f32]) -> f32 {
    let error: f32 = a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum();
    10.0 * (error / whole.iter().map(|x| x * x).sum::<f32>()).log10()
}

/// Even noise from -1 to 1.
fn hash(x: f64, t: f64) -> f64 {
    ((x * 12.9898 + t * 7823.3).sin() * 43758.5453).rem_euclid(2.0) - 1.0
}

fn dipping_events(x: f64, t: f64) -> f64 {
    ricker(25.0, t - 0.1 - x / 4000.0) - ricker(25.0, t - 0.4 + x / 2500.0)
}

#[test]
fn the_fan_takes_ground_roll_off_a_split_spread_and_keeps_its_reflections() {
    let fan = Fan { velocity: 1200.0, taper: 0.25, spacing: None };
    // In reverse order, with a gap that is no whole number of steps and two traces missing.
    let side = (0..48).map(|k| 22.0 + 8.0 * f64::from(k));
    let mut offsets: Vec<f64> = side.clone().rev().chain(side.map(|x| -x)).collect();
    offsets.retain(|&x| x != 262.0 && x != -342.0);
    let roll = gather(&offsets, 300, |x, t| ricker(12.0, t - 0.1 - x.abs() / 450.0) / x.abs().sqrt());
    let reflection = gather(&offsets, 300, |x, t| ricker(25.0, t - 0.5_f64.hypot(x / 2000.0)));
    for runtime in devices() {
        let [(roll, left), (reflection, kept)] = [&roll, &reflection].map(|traces| {
            let data = Data::Traces(traces.clone());
            (values(&runtime, &data), values(&runtime, &fan.apply(&runtime, &data).unwrap()))
        });
        let (left, harm) =
            (decibels(&left, &vec![0.0; left.len()], &roll), decibels(&kept, &reflection, &reflection));
        assert!(left < -20.0 && harm < -30.0, "{left} dB is left, and the harm is {harm} dB");
    }
}

#[test]
fn the_fan_asks_for_the_spacing_that_a_field_record_lacks() {
    let Some(path) = shared("data/formats/su/ozdata16.su") else { return };
    let runtime = devices().remove(0);
    let record = crate::formats::read(&runtime, &[path], &Default::default()).unwrap();
    let fan = Fan { velocity: 1500.0, taper: 0.25, spacing: None };
    let error = fan.apply(&runtime, &record).unwrap_err();
    assert!(error.message.contains("spacing is missing") && error.hint.unwrap().contains("spacing: 25"));
    assert_eq!(Fan { spacing: Some(25.0), ..fan }.apply(&runtime, &record).unwrap().len(), 48);
}

#[test]
fn prediction_raises_the_signal_to_noise_ratio_of_crossing_events() {
    let positions = Vec::from_iter((0..60).map(|k| 12.5 * f64::from(k)));
    let clean = Data::Traces(gather(&positions, 128, dipping_events));
    let noisy = Data::Traces(gather(&positions, 128, |x, t| dipping_events(x, t) + 0.4 * hash(x, t)));
    for runtime in devices() {
        let filtered = |data| values(&runtime, &Prediction::default().apply(&runtime, data).unwrap());
        let signal = values(&runtime, &clean);
        let [before, after, harm] = [values(&runtime, &noisy), filtered(&noisy), filtered(&clean)]
            .map(|x| decibels(&x, &signal, &signal));
        assert!(before > -1.0 && after < before - 7.0 && harm < -20.0, "{before}, {after} and {harm} dB");
    }
}

#[test]
fn a_section_in_pieces_is_filtered_as_it_is_whole() {
    let positions = Vec::from_iter((0..90).map(f64::from));
    let data = Data::Traces(gather(&positions, 24, hash));
    let prediction = Prediction { traces: 9, ..Prediction::default() };
    let both = |runtime: &Runtime| {
        let results =
            [prediction.apply(runtime, &data), remove_mean_trace(runtime, &data, Extent::Traces(7))];
        Vec::from_iter(results.iter().flat_map(|result| values(runtime, result.as_ref().unwrap())))
    };
    let whole = both(&devices()[0]);
    let little = Runtime::new(Settings { device: Device::Cpu, memory: Some(30_000), ..Settings::default() });
    for runtime in [little].into_iter().chain(small_gpu(12_000)) {
        assert!(decibels(&both(&runtime), &whole, &whole) < -90.0);
    }
}
