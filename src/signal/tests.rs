//! What the comparison with SciPy cannot reach: every instruction set, random windows, and small bindings.

use ndarray::{ArrayD, IxDyn};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::convolve::{Extent, Method};
use super::median::network::{Network, Step};
use super::stencil::Stencil;
use super::window::{Span, Window};
use super::*;
use crate::array::{Array, DType};
use crate::error::Result;
use crate::runtime::simd::Vectors;
use crate::runtime::{Device, Runtime, Settings};
use crate::testing::small_gpu;

const MODES: [Mode; 5] = [Mode::Constant, Mode::Nearest, Mode::Reflect, Mode::Mirror, Mode::Wrap];

fn cpu() -> Runtime {
    Runtime::new(Settings { device: Device::Cpu, ..Settings::default() })
}

/// Whole numbers from -8 to 8, whose sums are exact in any order.
fn values(count: usize, seed: usize) -> Vec<f32> {
    (0..count)
        .map(|k| ((k * k + seed).wrapping_mul(2_654_435_761) >> 7) % 17)
        .map(|k| k as f32 - 8.0)
        .collect()
}

fn array(shape: &[usize]) -> Array {
    Array::from_shape(shape, values(shape.iter().product(), 1)).unwrap()
}

/// What `reduce` makes of the values in each window, found one at a time.
fn by_definition(window: &Window, input: &[f32], reduce: impl Fn(Vec<f32>) -> f32) -> Vec<f32> {
    let taps: Vec<usize> = window.spans.iter().map(|span| span.taps).collect();
    let value = |place: &IxDyn, tap: IxDyn| {
        let index = window.spans.iter().enumerate().try_fold(0, |index, (axis, span)| {
            let position = span.first + (place[axis] + tap[axis]) as isize;
            Some(index * span.len + window.boundary.mode.source(position, span.len)?)
        });
        index.map_or(window.boundary.constant as f32, |index| input[index])
    };
    let result =
        |place| reduce(ndarray::indices(&taps[..]).into_iter().map(|tap| value(&place, tap)).collect());
    ArrayD::from_shape_fn(window.shape(), result).into_iter().collect()
}

/// The lengths and taps of three axes.
fn boxes() -> impl Strategy<Value = [(usize, usize); 3]> {
    let axis = |len, taps| (1..=len, prop_oneof![Just(1), 1..=taps]);
    [axis(3_usize, 3_usize), axis(40, 12), axis(150, 14)]
}

proptest! {
    #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_instruction_set_sums_a_stencil_exactly(axes in boxes(), mode in 0..5_usize, extra in 0..3_usize) {
        let span = |(len, taps): (usize, usize)| Span { count: len + extra * (taps - 1), ..Span::centred(len, taps) };
        let window = Window { spans: axes.map(span).into(), boundary: Boundary { mode: MODES[mode], constant: 3.0 } };
        let (input, weights) = (values(axes.iter().map(|axis| axis.0).product(), 1), values(window.taps(), 2));
        let expected = by_definition(&window, &input, |seen| seen.iter().zip(&weights).map(|(x, w)| x * w).sum());
        let stencil = Stencil { window, weights: weights.into_iter().map(f64::from).collect() };
        for vectors in Vectors::available() {
            let mut output = vec![f32::NAN; expected.len()];
            stencil.fill_with(vectors, &cpu(), &input, &mut output, false).unwrap();
            prop_assert_eq!(&output, &expected, "{}", vectors.name());
        }
    }

    #[test]
    fn a_median_is_the_middle_of_the_sorted_window(axes in boxes(), mode in 0..5_usize, is_wide: bool) {
        let (runtime, boundary) = (cpu(), Boundary { mode: MODES[mode], constant: 3.0 });
        let window = Window { spans: axes.map(|(len, taps)| Span::centred(len, taps)).into(), boundary };
        let x = array(&window.shape());
        let expected = by_definition(&window, &values(x.count(), 1), |mut seen| {
            let middle = seen.len() / 2;
            *seen.select_nth_unstable_by(middle, f32::total_cmp).1
        });
        let x = x.astype(&runtime, if is_wide { DType::Float64 } else { DType::Float32 }).unwrap();
        let result = median_filter(&runtime, &x, &axes.map(|axis| axis.1), boundary).unwrap();
        prop_assert_eq!(result.host::<f32>(&runtime).unwrap().into_iter().collect::<Vec<_>>(), expected);
    }
}

/// A network that is right for all zeros and ones is right for any values.
#[test]
fn a_network_finds_the_median_of_every_pattern_of_bits() {
    for (rows, columns, windows) in [(3, 3, 4), (2, 4, 2), (5, 2, 4), (1, 13, 1), (7, 1, 8)] {
        let network = Network::new([1, rows, columns], windows);
        let mut bits = vec![0; network.numbers];
        for pattern in 0..1_u32 << ((windows + rows - 1) * columns) {
            for &(number, step) in &network.steps {
                bits[number] = match step {
                    Step::Load([_, row, column]) => pattern >> (row * columns + column) & 1,
                    Step::Min(a, b) => bits[a] & bits[b],
                    Step::Max(a, b) => bits[a] | bits[b],
                };
            }
            for (window, &median) in network.medians.iter().enumerate() {
                let count = rows * columns;
                let ones = (pattern >> (window * columns) & ((1 << count) - 1)).count_ones() as usize;
                assert_eq!(bits[median] == 1, count - ones <= count / 2, "{rows} by {columns}, {pattern:b}");
            }
        }
    }
}

#[test]
fn slabs_give_what_the_whole_array_does() {
    let Some(gpu) = small_gpu(16 << 10) else { return };
    let check = |what: &str, x: &Array, filter: &dyn Fn(&Runtime, &Array) -> Result<Array>| {
        let [expected, found] =
            [&cpu(), &gpu].map(|runtime| filter(runtime, x).unwrap().host::<f32>(runtime).unwrap());
        assert_eq!(found.shape(), expected.shape());
        let error = (&found - &expected).fold(0.0_f32, |worst, error| worst.max(error.abs()));
        assert!(error < 1e-5 && found.iter().all(|x| x.is_finite()), "{what} of {:?}: {error}", x.shape());
    };
    // The first is cut between rows. A row of the second is itself too long.
    for x in [array(&[130, 64]), array(&[2, 9000])] {
        for mode in MODES {
            let boundary = Boundary { mode, constant: 3.0 };
            let gaussian = Gaussian { sigma: 1.0, order: 0, truncate: 2.0, radius: None, boundary };
            check("gaussian_filter", &x, &|runtime, x| gaussian_filter(runtime, x, &[gaussian; 2]));
            check("median_filter", &x, &|runtime, x| median_filter(runtime, x, &[3, 4], boundary));
            for (factor, order) in [(1.5, 3), (0.6, 1)] {
                let zoom = Zoom { factors: vec![factor; 2], order, boundary, grid_mode: true };
                check("zoom", &x, &|runtime, x| zoom.apply(runtime, x));
            }
        }
        let (kernel, extent, method) = (array(&[2, 3]), Extent::Full, Method::Direct);
        let convolution = Convolution { kernel, is_correlation: false, extent, method, axis: None };
        check("convolve", &x, &|runtime, x| convolution.apply(runtime, x, DType::Float32));
    }
    for name in ["gaussian_filter", "median_filter", "zoom", "convolve"] {
        assert!(gpu.is_news(&format!("{name} moved to the CPU")), "{name} left the GPU");
    }
}
