use super::*;
use crate::array::Axis;
use crate::runtime::{Device, Settings};
use crate::testing::devices;
use crate::traces::{TraceOptions, Traces};

const USUAL: Coherence = Coherence { window: None, radius: 1, max_slope: None };

/// Layers that dip both ways, thrown 14 samples by an upright fault before trace 5 of each line.
fn faulted(shape: [usize; 3]) -> Array {
    let sample = |k: usize| {
        let [line, trace, time] =
            [k / shape[2] / shape[1], k / shape[2] % shape[1], k % shape[2]].map(|i| i as f32);
        let age = time - 1.6 * line + 0.9 * trace - if trace < 5.0 { 0.0 } else { 14.0 };
        (0.31 * age).sin() + (0.7 * age + 0.004 * age * age).sin()
    };
    let cube = Array::from_shape(&shape, (0..shape.iter().product()).map(sample).collect()).unwrap();
    cube.with_axes(vec![Axis::default(), Axis::default(), Axis::new("time", "s", 0.0, 0.004)]).unwrap()
}

fn of(runtime: &Runtime, coherence: Coherence, data: Data) -> Vec<f32> {
    let array = match coherence.apply(runtime, &data).unwrap() {
        Data::Traces(traces) => traces.data(runtime).unwrap(),
        Data::Array(array) => array,
    };
    array.host::<f32>(runtime).unwrap().iter().copied().collect()
}

#[test]
fn a_fault_is_found_and_dipping_layers_are_not_taken_for_one() {
    let cube = Data::Array(faulted([3, 9, 40]));
    for runtime in devices() {
        let middle_line = |coherence| {
            let values = of(&runtime, coherence, cube.clone());
            Vec::from_iter(
                values.chunks(40).skip(9).take(9).map(|trace| trace[10..30].iter().sum::<f32>() / 20.0),
            )
        };
        let (searched, level) =
            (middle_line(USUAL), middle_line(Coherence { max_slope: Some(0.0), ..USUAL }));
        for (trace, &value) in searched.iter().enumerate() {
            assert!(if trace == 4 || trace == 5 { value < 0.8 } else { value > 0.98 }, "{searched:?}");
        }
        assert!(level[1] < 0.7, "{level:?}");
    }
}

#[test]
fn a_cube_in_pieces_has_the_coherence_of_the_whole() {
    let (cube, quick) = (faulted([7, 9, 12]), Coherence { max_slope: Some(0.002), ..USUAL });
    let whole = of(&devices()[0], quick, Data::Array(cube.clone()));
    let agrees = |values: &[f32]| values.iter().zip(&whole).all(|(a, b)| (a - b).abs() < 1e-5);

    let little = Runtime::new(Settings { device: Device::Cpu, memory: Some(8_000), ..Settings::default() });
    let backward =
        Traces::from_array(&cube, TraceOptions::default()).unwrap().select((0..63).rev().collect());
    let values = of(&little, quick, Data::Traces(backward.unwrap()));
    assert!(agrees(&Vec::from_iter(values.chunks(12).rev().flatten().copied())));

    if devices().len() > 1 {
        let settings =
            Settings { device: Device::Gpu, gpu_buffer_limit: Some(16_000), ..Settings::default() };
        let (small, heard) = Runtime::listening(settings);
        assert!(agrees(&of(&small, quick, Data::Array(cube))));
        assert!(!heard.text().contains("using the CPU"), "{}", heard.text());
    }
}
