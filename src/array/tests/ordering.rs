//! Picking, sorting, scanning and looking up where a script cannot steer them: past a binding, on lanes that
//! threads share, and in what they move between devices. tests/parity compares them with NumPy.

use crate::array::*;
use crate::runtime::{Device, Runtime, Settings};
use crate::testing::{devices, small_gpu};

/// A binding then holds 4096 values.
const SMALL: u64 = 16 << 10;

fn cpu(threads: usize) -> Runtime {
    Runtime::new(Settings { device: Device::Cpu, threads: Some(threads), ..Settings::default() })
}

fn noise(runtime: &Runtime, shape: &[usize]) -> Array {
    Array::random(runtime, Distribution::Normal, shape, DType::Float32, Seed::Given(1)).unwrap()
}

fn list<T: Element>(runtime: &Runtime, array: &Array) -> Vec<T> {
    array.host::<T>(runtime).unwrap().iter().copied().collect()
}

fn positive(runtime: &Runtime, x: &Array) -> Array {
    binary(runtime, BinaryOp::Greater, &x.clone().into(), &0.0.into()).unwrap()
}

/// Out of order, with repeats.
fn scattered(count: usize, length: usize) -> Array {
    Array::from_vec((0..count).map(|k| (k * k * 7919 % length) as i64).collect())
}

#[test]
fn random_values_are_the_same_on_every_device_and_thread_count() {
    for (distribution, tolerance) in [(Distribution::Uniform, 0.0), (Distribution::Normal, 2e-6)] {
        for dtype in [DType::Float32, DType::Complex64, DType::Float64] {
            let values = |runtime: &Runtime| {
                let array =
                    Array::random(runtime, distribution, &[7, 10_001], dtype, Seed::Given(-5)).unwrap();
                list::<num_complex::Complex64>(runtime, &array)
            };
            let expected = values(&cpu(1));
            for runtime in devices().into_iter().chain([cpu(3)]).chain(small_gpu(SMALL)) {
                assert!(values(&runtime).iter().zip(&expected).all(|(a, b)| (a - b).norm() <= tolerance));
            }
        }
    }
}

#[test]
fn work_past_the_binding_limit_agrees_with_the_cpu() {
    type Operation = fn(&Runtime, &Array) -> Result<Array>;
    let operations: [Operation; 15] = [
        |runtime, x| x.scan(runtime, Scan::Sum, Some(0)),
        |runtime, x| x.scan(runtime, Scan::Sum, Some(1)),
        |runtime, x| x.sort(runtime, i64::from(x.shape()[0] > 4096)),
        |runtime, x| x.argsort(runtime, i64::from(x.shape()[0] > 4096)),
        |runtime, x| x.quantiles(runtime, &Array::from_vec(vec![0.0, 0.3, 0.5]), 1.0, &Lanes::default()),
        |runtime, x| take(runtime, x, &scattered(50, x.shape()[0]), 0),
        |runtime, x| take(runtime, x, &scattered(50, x.shape()[1]), 1),
        |runtime, x| take(runtime, &x.flat()?, &scattered(9000, x.count()), 0),
        |runtime, x| take(runtime, x, &positive(runtime, x), 0),
        |runtime, x| positive(runtime, x).flatnonzero(runtime),
        |runtime, x| {
            let (mut flat, picks) = (x.flat()?, Selection::Array(scattered(9000, x.count())));
            flat.assign(runtime, &picks, flat.part(0, 0..9000).into()).map(|()| flat)
        },
        |runtime, x| {
            let (mut x, picks) = (x.clone(), Selection::Array(scattered(3, x.shape()[0])));
            x.assign(runtime, &picks, x.part(0, 0..3).into()).map(|()| x)
        },
        |runtime, x| Array::from_vec(vec![-1.0, 0.0, 0.25]).searchsorted(runtime, x, true),
        |runtime, x| {
            let (xp, fp) = (Array::from_vec(vec![-1.0, 0.0, 2.0]), Array::from_vec(vec![4.0, 1.0, 9.0]));
            x.interp(runtime, &Curve { xp, fp, axis: 0, left: None, right: Some(0.0) }, DType::Float32)
        },
        |runtime, x| {
            x.histogram(runtime, Bins::Even { count: 20, range: None }, None, false).map(|[counts, _]| counts)
        },
    ];
    let (cpu, Some(gpu)) = (cpu(2), small_gpu(SMALL)) else { return };
    for shape in [[100, 130], [3, 5000], [5000, 3]] {
        let x = noise(&cpu, &shape);
        let sent =
            Array::compute_all(&gpu, &[Array::from_shape(&shape, list::<f32>(&cpu, &x)).unwrap()]).unwrap();
        for (number, operation) in operations.iter().enumerate() {
            let (expected, found) = (operation(&cpu, &x).unwrap(), operation(&gpu, &sent[0]).unwrap());
            assert_eq!((found.shape(), found.dtype()), (expected.shape(), expected.dtype()));
            let tolerance = if number < 2 { 1e-4 } else { 1e-6 };
            let mut pairs = list::<f64>(&gpu, &found).into_iter().zip(list::<f64>(&cpu, &expected));
            assert!(pairs.all(|(a, b)| (a - b).abs() <= tolerance), "operation {number} on {shape:?}");
        }
    }
}

#[test]
fn threads_share_one_long_lane() {
    let (runtime, count) = (cpu(3), 1_200_001);
    let plain = list::<f64>(&runtime, &noise(&runtime, &[count]));
    // One far value leaves all the others in a single bucket, and rounding makes ties.
    let crowded = plain.iter().map(|x| 1.0 + (x * 1e4).round() * 1e-12).chain([-1e300]).collect();
    for values in [plain, crowded, vec![2.0; count]] {
        let x = Array::from_vec(values.clone());
        let mut order: Vec<i64> = (0..values.len() as i64).collect();
        order.sort_by(|&a, &b| values[a as usize].total_cmp(&values[b as usize]));
        let sorted: Vec<f64> = order.iter().map(|&at| values[at as usize]).collect();
        assert!(list::<i64>(&runtime, &x.argsort(&runtime, 0).unwrap()) == order);
        assert!(list::<f64>(&runtime, &x.sort(&runtime, 0).unwrap()) == sorted);
        let rank = Array::from_vec(vec![(values.len() - 1) as f64 / 4.0]);
        let found = x.quantiles(&runtime, &rank, (values.len() - 1) as f64, &Lanes::default()).unwrap();
        assert!((sorted[300_000]..=sorted[300_001]).contains(&list::<f64>(&runtime, &found)[0]));
    }
}

#[test]
fn a_few_rows_are_read_and_written_without_moving_the_array() {
    let Some(runtime) = small_gpu(1 << 20) else { return };
    let (gpu, mut x) = (runtime.required_gpu().unwrap(), noise(&runtime, &[1000, 100]));
    let picks = Array::from_vec(vec![7_i64, -1]);
    x.assign(&runtime, &Selection::Array(picks.clone()), 5.0.into()).unwrap();
    assert_eq!(list::<f32>(&runtime, &take(&runtime, &x, &picks, 0).unwrap()), [5.0; 200]);

    let flat = x.flat().unwrap();
    let order = flat.argsort(&runtime, 0).unwrap();
    let sorted = take(&runtime, &flat, &order, 0).unwrap();
    assert!(gpu.bytes_moved().iter().all(|&bytes| bytes < 4000), "{:?}", gpu.bytes_moved());
    assert!(list::<f32>(&runtime, &sorted).is_sorted());
    assert!(take(&runtime, &x, &order, 0).unwrap_err().message.contains("is outside axis 0"));
}

#[test]
fn indexed_assignment_on_the_host_changes_the_array_where_it_is() {
    let runtime = cpu(1);
    let mut x = noise(&runtime, &[100]);
    let address = |x: &Array| x.host::<f32>(&runtime).unwrap().as_ptr();
    let before = address(&x);
    x.assign(&runtime, &Selection::Array(scattered(3, 100)), 5.0.into()).unwrap();
    assert_eq!((address(&x), list::<f32>(&runtime, &x)[19]), (before, 5.0));
}
