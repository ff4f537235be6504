//! Every way of taking a step against the plainest. Closed forms are in tests/parity/acoustic.py.

use std::sync::Arc;

use super::*;
use crate::array::elements;
use crate::runtime::simd::Vectors;
use crate::testing::devices;
use crate::waves::rig::{Rig, Source};
use crate::waves::stepper::{Place, Stepper};
use crate::waves::wavelets::Wavelets;

fn rough(shape: &[usize], mean: f32) -> Array {
    let values =
        (0..shape.iter().product()).map(|cell: usize| mean * (1.0 + 0.3 * (cell as f32).powf(1.3).sin()));
    Array::from_shape(shape, values.collect()).unwrap()
}

/// The whole buffer, after a kick in each corner and the middle has had time to fill the PML.
fn pressure(runtime: &Runtime, scheme: &Arc<dyn Scheme>, shape: &[usize], place: Place) -> Vec<f32> {
    let position = |part: f64| shape.iter().map(|&cells| 10.0 * part * (cells - 1) as f64).collect();
    let kick = Wavelets::new(&[1.0, -2.0, 1.0], 3, 0.0, scheme.outline().dt);
    let source =
        Source::at_points(runtime, &**scheme, 0, [0.0, 0.21, 1.0].map(position).to_vec(), kick).unwrap();
    let rigs = [Rig { sources: vec![Arc::new(source)], ..Rig::default() }];
    let mut stepper = Stepper::new(runtime, scheme, place, &rigs, 0.0).unwrap();
    stepper.advance(runtime, 25, &|_| Ok(())).unwrap();
    elements(&stepper.block(0).to_array(runtime).unwrap().host::<f32>(runtime).unwrap()).to_vec()
}

#[test]
fn every_device_and_width_of_vector_gives_the_same_field() {
    // Shapes whose layers meet within a vector, a cache line and a block of rows, or are absent.
    let cases: [(&[usize], usize, usize, bool, bool); 8] = [
        (&[23, 61], 8, 5, false, false),
        (&[1, 1], 2, 3, false, false),
        (&[30, 5], 4, 18, true, false),
        (&[9, 33], 6, 0, true, true),
        (&[7, 6, 45], 8, 3, true, false),
        (&[3, 1, 2], 4, 2, false, true),
        (&[5, 7, 13], 2, 0, false, false),
        (&[2, 27, 70], 8, 2, false, true),
    ];
    let runtimes = devices();
    let cpu = &runtimes[0];
    for (shape, order, pml, has_free_surface, has_density) in cases {
        let density = has_density.then(|| rough(shape, 2.0));
        let options = AcousticOptions {
            spacing: Some([10.0, 12.0, 15.0][..shape.len()].to_vec()),
            order: Some(order),
            pml: Some(pml),
            density,
            has_free_surface,
            dt: None,
        };
        let mut scheme = Acoustic::new(cpu, &rough(shape, 2000.0), &options).unwrap();
        scheme.step.block = 1 << 10;
        let scheme: Arc<dyn Scheme> = Arc::new(scheme);
        let expected =
            pressure(cpu, &scheme, shape, Place::Cpu(Cores { vectors: Vectors::Portable, threads: 1 }));
        let peak = expected.iter().fold(0.0, |peak: f32, value| peak.max(value.abs()));
        let on_cpu = Vectors::available().map(|vectors| (cpu, Place::Cpu(Cores { vectors, threads: 3 })));
        let on_gpu = runtimes[1..].iter().map(|runtime| {
            let gpu = runtime.required_gpu().unwrap();
            (runtime, Place::Gpu(gpu.clone(), scheme.on_gpu(runtime, &gpu).unwrap()))
        });
        for (runtime, place) in on_cpu.chain(on_gpu) {
            let found = pressure(runtime, &scheme, shape, place);
            let is_close = found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 2e-5 * peak);
            assert!(is_close && peak > 0.0, "{shape:?} on {}", runtime.device());
        }
    }
}

#[test]
fn the_limit_with_density_is_the_usual_one_where_the_density_hardly_varies() {
    let runtime = Runtime::default();
    let mut density = vec![1.0_f32; 400];
    density[0] += 1e-6;
    let options = AcousticOptions {
        spacing: Some(vec![10.0]),
        density: Some(Array::from_shape(&[20, 20], density).unwrap()),
        ..AcousticOptions::default()
    };
    let scheme =
        Acoustic::new(&runtime, &Array::from_shape(&[20, 20], vec![2000.0_f32; 400]).unwrap(), &options)
            .unwrap();
    // The eighth-order weights' magnitudes sum to 2048 / 315.
    let expected = 2.0 * 10.0 / 2000.0 / (2.0 * 2048.0 / 315.0_f64).sqrt();
    assert!(scheme.density.is_some() && (scheme.outline.max_dt / expected - 1.0).abs() < 1e-5);
}
