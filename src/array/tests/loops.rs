//! What a script's loops cost: shaders, memory and transfers.

use ndarray::{Array2, s};

use crate::array::BinaryOp::{Add, Multiply, Subtract};
use crate::array::{Array, BinaryOp, Index, Operand, Reduction, Scalar, Selection, binary};
use crate::runtime::Runtime;
use crate::testing;

fn apply(runtime: &Runtime, a: impl Into<Operand>, op: BinaryOp, b: impl Into<Operand>) -> Array {
    binary(runtime, op, &a.into(), &b.into()).unwrap()
}

/// The interior of a square, moved by so many rows and columns.
fn interior(side: usize, by: [i64; 2]) -> Selection {
    Selection::Axes(by.map(|by| Index::Range { start: 1 + by, end: side as i64 - 1 + by, step: 1 }).to_vec())
}

#[test]
fn a_stencil_in_a_loop_stays_on_the_gpu_in_constant_memory() {
    const SIDE: usize = 40;
    let Some(runtime) = &testing::small_gpu(1 << 20) else { return };
    let gpu = runtime.required_gpu().unwrap();
    let mut plain = Array2::from_shape_fn((SIDE, SIDE), |(i, j)| ((i * 7 + j * 13) % 11) as f32);
    let mut heat = Array::from_shape(&[SIDE, SIDE], plain.iter().copied().collect()).unwrap();
    let mut costs = Vec::new();
    for step in 0..300 {
        let rate = 0.1 + 0.0002 * f64::from(step);
        let part = |by| heat.select(runtime, &interior(SIDE, by)).unwrap();
        let around =
            [[0, 1], [0, -1], [1, 0], [-1, 0]].map(part).into_iter().reduce(|a, b| apply(runtime, a, Add, b));
        let laplacian =
            apply(runtime, around.unwrap(), Subtract, apply(runtime, part([0, 0]), Multiply, 4.0));
        let next = apply(runtime, part([0, 0]), Add, apply(runtime, laplacian, Multiply, rate));
        heat.assign(runtime, &interior(SIDE, [0, 0]), next.into()).unwrap();
        heat.assign(runtime, &Selection::Axes(vec![Index::At(20), Index::At(20)]), 50.0.into()).unwrap();
        costs.push((gpu.shaders.len(), gpu.peak_bytes(), gpu.bytes_moved()));

        let middle = plain.slice(s![1..SIDE - 1, 1..SIDE - 1]);
        let around = &plain.slice(s![1..SIDE - 1, 2..])
            + &plain.slice(s![1..SIDE - 1, ..SIDE - 2])
            + plain.slice(s![2.., 1..SIDE - 1])
            + plain.slice(s![..SIDE - 2, 1..SIDE - 1]);
        let next = &middle + (around - &middle * 4.0) * rate as f32;
        plain.slice_mut(s![1..SIDE - 1, 1..SIDE - 1]).assign(&next);
        plain[[20, 20]] = 50.0;
    }
    assert_eq!(costs[2], costs[299]);
    assert_eq!(costs[299].2, [4 * (SIDE * SIDE) as u64, 0]);
    let errors = &heat.host::<f32>(runtime).unwrap() - &plain.into_dyn();
    assert!(errors.iter().all(|error| error.abs() < 1e-4), "{errors}");
}

#[test]
fn a_long_chain_neither_grows_nor_compiles_a_shader_a_turn() {
    let Some(runtime) = &testing::small_gpu(1 << 20) else { return };
    let mut x = Array::from_vec(vec![0_f32, 1.0, 2.0]);
    for turn in 0..20_000 {
        x = apply(runtime, x, Add, f64::from(turn % 3));
    }
    assert_eq!(x.host::<f32>(runtime).unwrap().as_slice().unwrap(), [19_999.0, 20_000.0, 20_001.0]);
    assert_eq!(runtime.required_gpu().unwrap().shaders.len(), 2);
}

#[test]
fn an_expression_and_its_sum_need_no_array_between_them() {
    let Some(runtime) = &testing::small_gpu(1 << 20) else { return };
    let column = Array::from_shape(&[400, 1], (0..400).map(|k| (k % 4) as f32).collect()).unwrap();
    let products = apply(runtime, column.clone(), Multiply, column.move_axis(0, 1));
    let total = apply(runtime, products, Add, 1.0).reduce(runtime, Reduction::Sum, None).unwrap();
    assert_eq!(total.scalar(), Some(Scalar::Float(600.0 * 600.0 + 400.0 * 400.0)));
    assert!(runtime.required_gpu().unwrap().peak_bytes() < 4096);
}

#[test]
fn a_sum_of_a_hundred_million_values_keeps_six_digits() {
    let mut state = 1_u64;
    let mut uniform = |count: usize| {
        let mut next = || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 40) as f32 / (1 << 24) as f32
        };
        (0..count).map(|_| next()).collect::<Vec<_>>()
    };
    // A million values, a hundred times over.
    let values = uniform(1_000_000);
    let exact = 100.0 * values.iter().map(|&x| f64::from(x)).sum::<f64>();
    let repeated = Array::from_vec(values).broadcast_to(&[100, 1_000_000]).unwrap();
    for runtime in testing::devices() {
        let total = repeated.reduce(&runtime, Reduction::Sum, None).unwrap().scalar().unwrap().widen().re;
        assert!((total / exact - 1.0).abs() < 1e-6, "{total} against {exact}");
    }
}
