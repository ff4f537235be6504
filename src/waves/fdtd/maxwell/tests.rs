//! Every way of cutting up a step gives the same fields. tests/parity/maxwell.py checks what they are.

use std::sync::Arc;

use super::*;
use crate::array::Operand;
use crate::runtime::simd::Vectors;
use crate::testing::devices;
use crate::waves::Wavelets;
use crate::waves::rig::{Rig, Source};
use crate::waves::stepper::{Place, Stepper};

/// Values from 0 to 1 that never repeat a row.
fn rough(shape: &[usize], seed: usize, value: impl Fn(f32) -> f32) -> Array {
    let at = |cell: usize| value(((cell * cell + seed * cell) % 1009) as f32 / 1009.0);
    Array::from_shape(shape, (0..shape.iter().product()).map(at).collect()).unwrap()
}

fn options(shape: &[usize], mode: Option<Mode>) -> Options {
    let number = |value: f64| Operand::from(value).exact();
    Options {
        spacing: Some([1e-3, 1.2e-3, 0.9e-3][..shape.len()].to_vec()),
        mode,
        sigma: rough(shape, 1, |x| 0.1 * x),
        mu_r: rough(shape, 2, |x| 1.0 + x),
        pec: rough(shape, 3, |x| f32::from(x > 0.98)),
        debye: vec![[number(1.0), rough(shape, 4, |x| 1e-10 * x)], [rough(shape, 5, |x| x), number(1e-11)]],
        pml: 3,
        dt: None,
    }
}

/// A source on each component at places all along the model's diagonal.
fn rig(runtime: &Runtime, scheme: &Maxwell, strength: f32) -> Rig {
    let along = |part: u8| {
        let lengths =
            scheme.grid.used_axes().iter().map(|&axis| scheme.grid.shape[axis] as f64 * scheme.spacing[axis]);
        lengths.map(|length| length * f64::from(part) / 12.0).collect()
    };
    let source = |component: usize| {
        let scale =
            if scheme.outline.components[component].is_half_step { 377.0 * strength } else { strength };
        let wavelet = Wavelets::new(&[scale, -scale], 2, 0.0, scheme.outline.dt);
        Arc::new(
            Source::at_points(runtime, scheme, component, (0..=12).map(along).collect(), wavelet).unwrap(),
        )
    };
    Rig { sources: (0..scheme.outline.components.len()).map(source).collect(), ..Rig::default() }
}

/// The last member's buffers.
fn stepped(
    runtime: &Runtime,
    scheme: Maxwell,
    place: impl Fn(&Maxwell) -> Place,
    members: u8,
) -> Vec<Vec<f32>> {
    let rigs: Vec<Rig> = (1..=members).rev().map(|member| rig(runtime, &scheme, member.into())).collect();
    let (place, lengths) = (place(&scheme), scheme.outline.buffers.clone());
    let mut stepper = Stepper::new(runtime, &(Arc::new(scheme) as _), place, &rigs, 0.0).unwrap();
    stepper.advance(runtime, 16, &|_| Ok(())).unwrap();
    let last = |(number, length): (usize, usize)| {
        let mut all = stepper.block(number).to_array(runtime).unwrap().into_vec::<f32>(runtime).unwrap();
        all.split_off(all.len() - length)
    };
    lengths.into_iter().enumerate().map(last).collect()
}

fn assert_alike(found: &[Vec<f32>], expected: &[Vec<f32>], case: &str) {
    for (number, (found, expected)) in found.iter().zip(expected).enumerate() {
        let peak = expected.iter().fold(0.0, |peak, value| value.abs().max(peak));
        let is_near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5 * peak);
        assert!(is_near, "{case}: buffer {number}");
    }
}

#[test]
fn vectors_threads_members_and_sweeps_change_nothing() {
    let runtimes = devices();
    // With the PML, the first has rows that run straight into each other. Each plane is more than a sweep's chunk.
    for (shape, mode) in
        [(&[13, 1050][..], Some(Mode::Tm)), (&[13, 1061], Some(Mode::Te)), (&[12, 80, 43], None)]
    {
        let scheme =
            || Maxwell::new(&runtimes[0], &rough(shape, 0, |x| 1.0 + x), &options(shape, mode)).unwrap();
        let on_cpu = |cores| stepped(&runtimes[0], scheme(), |_| Place::Cpu(cores), 1);
        let expected = on_cpu(Cores { vectors: Vectors::Portable, threads: 1 });
        for (vectors, threads) in Vectors::available().zip([5, 19, 2]) {
            assert_alike(&on_cpu(Cores { vectors, threads }), &expected, vectors.name());
        }
        let Some(runtime) = runtimes.get(1) else { continue };
        let gpu = runtime.required_gpu().unwrap();
        for cells_for_a_sweep in [0, usize::MAX] {
            let place = |scheme: &Maxwell| Place::Gpu(gpu.clone(), scheme.on_gpu(runtime, &gpu).unwrap());
            let found = stepped(runtime, Maxwell { cells_for_a_sweep, ..scheme() }, place, 2);
            assert_alike(&found, &expected, &format!("{mode:?}, sweeping from {cells_for_a_sweep} cells"));
        }
    }
}

#[test]
fn a_layered_model_stores_its_coefficients_once() {
    let (runtime, shape) = (&devices()[0], [40, 40, 26]);
    let layers = (0..40 * 40 * 26).map(|cell| 1.0 + (cell % 26) as f32).collect();
    let number = |value: f64| Operand::from(value).exact();
    let plain = Options {
        sigma: number(0.0),
        mu_r: number(1.0),
        pec: number(0.0),
        debye: Vec::new(),
        ..options(&shape, None)
    };
    let scheme = Maxwell::new(runtime, &Array::from_shape(&shape, layers).unwrap(), &plain).unwrap();
    // Two shared rows, and three gains for the inside, each of two walls and the edge where those meet.
    assert_eq!(scheme.coefficients.values.len(), (2 + 3 * 4) * 32);
}
