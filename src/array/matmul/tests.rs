//! What the comparisons with NumPy do not reach: small bindings, large tiles and many threads.

use num_complex::Complex64;

use super::{matmul, place_in_batch};
use crate::array::{Array, DType};
use crate::runtime::{Device, Runtime, Settings};
use crate::testing;

/// Small whole numbers, whose products every type holds exactly.
fn whole_numbers(runtime: &Runtime, shape: &[usize], dtype: DType) -> Array {
    let number = |k: usize| (k.wrapping_mul(2_654_435_761) >> 9 & 7) as f64 - 3.0;
    let counted = 0..shape.iter().product();
    let array = match dtype.is_complex() {
        true => {
            Array::from_shape(shape, counted.map(|k| Complex64::new(number(k), number(3 * k + 1))).collect())
        }
        false => Array::from_shape(shape, counted.map(number).collect()),
    };
    array.unwrap().astype(runtime, dtype).unwrap()
}

fn check(runtime: &Runtime, left: &[usize], right: &[usize], dtype: DType) {
    let [a, b] = [left, right].map(|shape| whole_numbers(runtime, shape, dtype));
    let c = matmul(runtime, &a.clone().into(), &b.clone().into()).unwrap();
    let [a_values, b_values, c_values] = [&a, &b, &c].map(|array| array.host::<Complex64>(runtime).unwrap());
    let (a_values, b_values) = (a_values.as_slice().unwrap(), b_values.as_slice().unwrap());
    let (inner, (batch, &[rows, columns])) = (left[left.len() - 1], c.shape().split_last_chunk().unwrap());
    for (at, &found) in c_values.iter().enumerate() {
        let (index, row, column) = (at / (rows * columns), at / columns % rows, at % columns);
        let row = &a_values[(place_in_batch(&a, batch, index) * rows + row) * inner..][..inner];
        let column =
            b_values[place_in_batch(&b, batch, index) * inner * columns + column..].iter().step_by(columns);
        let expected: Complex64 = row.iter().zip(column).map(|(x, y)| x * y).sum();
        assert_eq!(found, expected, "element {at} of {left:?} times {right:?} in {dtype:?}");
    }
}

#[test]
fn a_product_past_the_binding_limit_is_cut_along_any_axis() {
    let Some(runtime) = testing::small_gpu(16 << 10) else { return };
    let shapes: [[&[usize]; 2]; 5] = [
        [&[150, 40], &[40, 30]],
        [&[30, 40], &[40, 150]],
        [&[2, 5000], &[5000, 3]],
        [&[100, 2], &[2, 100]],
        [&[3, 1, 30, 20], &[4, 20, 30]],
    ];
    for [left, right] in shapes {
        check(&runtime, left, right, DType::Float32);
    }
    check(&runtime, &[70, 50], &[50, 45], DType::Complex64);
}

#[test]
fn large_tiles_are_right_at_their_ragged_edges() {
    for runtime in testing::devices() {
        check(&runtime, &[50, 250, 19], &[50, 19, 243], DType::Float32);
    }
}

#[test]
fn any_number_of_threads_gives_the_same_product() {
    for threads in [1, 3, 16] {
        let runtime =
            Runtime::new(Settings { device: Device::Cpu, threads: Some(threads), ..Settings::default() });
        for dtype in [DType::Float32, DType::Complex128, DType::Int64] {
            check(&runtime, &[2, 150, 90], &[2, 90, 131], dtype);
            check(&runtime, &[3, 70_001], &[70_001, 2], dtype);
        }
    }
}
