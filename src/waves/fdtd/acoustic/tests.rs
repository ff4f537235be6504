//! Every way of taking a step against the plainest. Closed forms are in tests/parity/acoustic.py.

use std::sync::Arc;

use super::cpu::Tuning;
use super::*;
use crate::array::elements;
use crate::runtime::simd::Vectors;
use crate::testing::devices;
use crate::waves::rig::{Monitor, Receiver, Rig, Source};
use crate::waves::stepper::{Place, Stepper};
use crate::waves::wavelets::Wavelets;

fn rough(shape: &[usize], mean: f32) -> Array {
    let values =
        (0..shape.iter().product()).map(|cell: usize| mean * (1.0 + 0.3 * (cell as f32).powf(1.3).sin()));
    Array::from_shape(shape, values.collect()).unwrap()
}

/// A run in which a kick in each corner and the middle has had time to fill the PML.
fn kicked(runtime: &Runtime, scheme: &Arc<dyn Scheme>, shape: &[usize], place: Place) -> Stepper {
    let position = |part: f64| shape.iter().map(|&cells| 10.0 * part * (cells - 1) as f64).collect();
    let positions = [0.0, 0.021, 0.21, 0.5, 1.0].map(position).to_vec();
    let kick = Wavelets::new(&[1.0, -2.0, 1.0], 3, 0.0, scheme.outline().dt);
    let rigs = [Rig {
        receivers: Receiver::at_points(runtime, &**scheme, 0, &positions).unwrap(),
        sources: vec![Arc::new(Source::at_points(runtime, &**scheme, 0, positions, kick).unwrap())],
        monitors: vec![Monitor { component: 0, frequency: 30.0 }],
    }];
    let mut stepper = Stepper::new(runtime, scheme, place, &rigs, 0.0).unwrap();
    stepper.advance(runtime, 25, &|_| Ok(())).unwrap();
    stepper
}

fn buffer(runtime: &Runtime, stepper: &Stepper, number: usize) -> Vec<f32> {
    elements(&stepper.block(number).to_array(runtime).unwrap().host::<f32>(runtime).unwrap()).to_vec()
}

fn pressure(runtime: &Runtime, scheme: &Arc<dyn Scheme>, shape: &[usize], place: Place) -> Vec<f32> {
    buffer(runtime, &kicked(runtime, scheme, shape, place), 0)
}

/// A shape, the order, the PML's cells, and whether there is a free surface and a density.
type Case = (&'static [usize], usize, usize, bool, bool);

fn rough_scheme(runtime: &Runtime, case: Case, tuning: Tuning) -> Arc<dyn Scheme> {
    let (shape, order, pml, has_free_surface, has_density) = case;
    let options = AcousticOptions {
        spacing: Some([10.0, 12.0, 15.0][..shape.len()].to_vec()),
        order: Some(order),
        pml: Some(pml),
        density: has_density.then(|| rough(shape, 2.0)),
        has_free_surface,
        dt: None,
    };
    let mut scheme = Acoustic::new(runtime, &rough(shape, 2000.0), &options).unwrap();
    scheme.step.tuning = tuning;
    Arc::new(scheme)
}

/// Small blocks and tiles, one step at a time.
const SINGLY: Tuning = Tuning { block: 1 << 10, tile: 1, large_share: usize::MAX };

#[test]
fn two_steps_in_a_sweep_give_the_bits_of_one_at_a_time() {
    // Slabs that are all seam and that are not, and blocks of rows that end within a stencil of each other.
    let cases: [Case; 6] = [
        (&[18, 40], 8, 3, false, false),
        (&[61, 9], 8, 5, true, true),
        (&[800, 6], 2, 0, true, false),
        (&[31, 21, 9], 8, 3, true, false),
        (&[24, 9, 20], 8, 0, false, true),
        (&[26, 1, 7], 4, 1, false, false),
    ];
    let runtime = Runtime::default();
    for case in cases {
        let outcome = |tuning, threads| {
            let (scheme, cores) =
                (rough_scheme(&runtime, case, tuning), Cores { vectors: Vectors::widest(), threads });
            let mut zeros: Vec<_> =
                scheme.outline().buffers.iter().map(|&length| vec![0.0; length]).collect();
            let mut zeros: Vec<_> = zeros.iter_mut().map(Vec::as_mut_slice).collect();
            assert_eq!(scheme.update_twice(&mut zeros, &|_, _| {}, cores).is_some(), tuning.large_share == 0);
            let mut stepper = kicked(&runtime, &scheme, case.0, Place::Cpu(cores));
            let mut all: Vec<_> = (0..5).map(|number| buffer(&runtime, &stepper, number)).collect();
            all.extend_from_slice(stepper.traces(&runtime).unwrap());
            all
        };
        let expected = outcome(SINGLY, 1);
        assert!(expected.last().unwrap().iter().any(|&sample| sample != 0.0));
        for (tile, threads) in [(1, 1), (1, 3), (3000, 2)] {
            assert!(outcome(Tuning { tile, large_share: 0, ..SINGLY }, threads) == expected, "{case:?}");
        }
    }
}

#[test]
fn either_step_of_a_pair_is_named_when_it_diverges() {
    let runtime = Runtime::default();
    for (large_share, quiet) in [(0, 2), (0, 3), (usize::MAX, 2), (usize::MAX, 3)] {
        let scheme =
            rough_scheme(&runtime, (&[40, 40], 8, 0, false, false), Tuning { large_share, ..SINGLY });
        let samples = [vec![0.0; quiet], vec![1e30]].concat();
        let kick = Wavelets::new(&samples, samples.len(), 0.0, scheme.outline().dt);
        let mut source = Source::at_points(&runtime, &*scheme, 0, vec![vec![200.0, 120.0]], kick).unwrap();
        // Rounding leaves a trace of the kick in the steps before it, which must stay finite.
        source.feeds[0].tap.weight = 1e9;
        let rigs = [Rig { sources: vec![Arc::new(source)], ..Rig::default() }];
        let place = Place::Cpu(Cores { vectors: Vectors::widest(), threads: 2 });
        let mut stepper = Stepper::new(&runtime, &scheme, place, &rigs, 0.0).unwrap();
        let error = stepper.advance(&runtime, 10, &|_| Ok(())).unwrap_err();
        // The kick overflows at the end of step `quiet + 1`, and the next step is the first to write from it.
        assert!(error.message.contains(&format!("at step {}:", quiet + 2)), "{}", error.message);
    }
}

#[test]
fn every_device_and_width_of_vector_gives_the_same_field() {
    // Shapes whose layers meet within a vector, a cache line and a block of rows, or are absent.
    let cases: [Case; 8] = [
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
    for case in cases {
        let (shape, scheme) = (case.0, rough_scheme(cpu, case, SINGLY));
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
