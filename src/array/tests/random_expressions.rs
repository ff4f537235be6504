//! Random expressions over random views, fused on each device, against plain ndarray one operation at a time.

use ndarray::{ArrayD, Axis as Along, IxDyn, Slice, Zip};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestRunner};

use crate::array::{Array, BinaryOp, Index, Reduction, Selection, UnaryOp, binary, choose, unary};
use crate::runtime::Runtime;
use crate::testing;

#[derive(Clone, Debug)]
enum Expression {
    /// The seed picks the values, and which axes are broadcast or missing.
    Values(u64),
    Number(i8),
    Unary(UnaryOp, Box<Self>),
    Binary(BinaryOp, Box<Self>, Box<Self>),
    WhereLess(Box<[Self; 3]>),
    /// A slice, with this step on one axis, of an expression that is longer there.
    Sliced {
        axis: usize,
        step: i64,
        whole: Box<Self>,
    },
    /// An expression that has its first axis last, transposed.
    Rotated(Box<Self>),
    /// The same array on both sides.
    Squared(Box<Self>),
}

fn expressions() -> impl Strategy<Value = Expression> {
    use {BinaryOp::*, Expression::*, UnaryOp::*};
    let leaf = prop_oneof![4 => any::<u64>().prop_map(Values), 1 => (-3_i8..4).prop_map(Number)];
    leaf.prop_recursive(5, 24, 2, |inner| {
        let boxed = || inner.clone().prop_map(Box::new);
        prop_oneof![
            1 => (prop::sample::select(&[Negate, Abs, Floor][..]), boxed()).prop_map(|(op, a)| Unary(op, a)),
            5 => (prop::sample::select(&[Add, Subtract, Minimum, Maximum][..]), boxed(), boxed())
                .prop_map(|(op, a, b)| Binary(op, a, b)),
            1 => [inner.clone(), inner.clone(), inner.clone()].prop_map(|all| WhereLess(Box::new(all))),
            2 => (0_usize..4, prop::sample::select(&[1, 2, -1, -3][..]), boxed())
                .prop_map(|(axis, step, whole)| Sliced { axis, step, whole }),
            1 => boxed().prop_map(Rotated),
            1 => any::<u64>().prop_map(|seed| Squared(Box::new(Values(seed)))),
        ]
    })
}

fn shapes() -> impl Strategy<Value = Vec<usize>> {
    let length = prop_oneof![1 => Just(0), 4 => Just(1), 10 => 2_usize..8, 5 => (1_usize..12).prop_map(|fours| 4 * fours), 4 => 30_usize..70, 1 => 1000_usize..1100];
    vec(length, 1..=4)
        .prop_filter("small", |shape| shape.iter().map(|&length| length.max(1)).product::<usize>() < 80_000)
}

/// Quarters from -4 to 4, so that every sum is exact whatever its order, and devices must agree to the last bit.
fn quarters(shape: &[usize], seed: u64) -> ArrayD<f32> {
    let mut state = seed | 1;
    ArrayD::from_shape_simple_fn(IxDyn(shape), || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        ((state >> 59) as f32 - 16.0) / 4.0
    })
}

fn ours(values: &ArrayD<f32>) -> Array {
    Array::from_shape(values.shape(), values.iter().copied().collect()).unwrap()
}

impl Expression {
    /// Ours broadcasts to `shape`, and ndarray's has it.
    fn both(&self, runtime: &Runtime, shape: &[usize]) -> (Array, ArrayD<f32>) {
        let full = |values: &ArrayD<f32>| values.broadcast(shape).unwrap().to_owned();
        let combine =
            |op, a: &Array, b: &Array| binary(runtime, op, &a.clone().into(), &b.clone().into()).unwrap();
        match self {
            &Self::Values(seed) => {
                let lengths = shape
                    .iter()
                    .enumerate()
                    .map(|(axis, &length)| if (seed >> (3 * axis)) % 8 == 0 { 1 } else { length });
                let values = quarters(&lengths.skip(usize::from(seed % 7 == 0)).collect::<Vec<_>>(), seed);
                (ours(&values), full(&values))
            }
            &Self::Number(number) => {
                let values = ArrayD::from_elem(IxDyn(&[]), f32::from(number));
                (ours(&values), full(&values))
            }
            Self::Unary(op, a) => {
                let ((a, plain), function) = (a.both(runtime, shape), op.on_reals().unwrap());
                (unary(runtime, *op, &a).unwrap(), plain.mapv(|x| function(x.into()) as f32))
            }
            Self::Binary(op, a, b) => {
                let ([(a, x), (b, y)], function) =
                    ([a, b].map(|each| each.both(runtime, shape)), op.on_reals().unwrap());
                (
                    combine(*op, &a, &b),
                    Zip::from(&x).and(&y).map_collect(|&x, &y| function(x.into(), y.into()) as f32),
                )
            }
            Self::WhereLess(all) => {
                let [(a, x), (b, y), (c, z)] = all.each_ref().map(|each| each.both(runtime, shape));
                let chosen =
                    choose(runtime, &combine(BinaryOp::Less, &a, &b).into(), &c.into(), &a.into()).unwrap();
                (chosen, Zip::from(&x).and(&y).and(&z).map_collect(|&x, &y, &z| if x < y { z } else { x }))
            }
            Self::Sliced { axis, step, whole } => {
                let (axis, mut longer) = (axis % shape.len(), shape.to_vec());
                longer[axis] = shape[axis] * step.unsigned_abs() as usize + 2;
                let (array, plain) = whole.both(runtime, &longer);
                let part = array.broadcast_to(&longer).unwrap().select(runtime, &inner(axis, *step)).unwrap();
                (part, plain.slice_axis(Along(axis), Slice::new(1, Some(-1), *step as isize)).to_owned())
            }
            Self::Rotated(turned) => {
                let (rank, other) = (shape.len(), [&shape[1..], &shape[..1]].concat());
                let (array, plain) = turned.both(runtime, &other);
                let order: Vec<usize> = [rank - 1].into_iter().chain(0..rank - 1).collect();
                (array.broadcast_to(&other).unwrap().transpose(&order).unwrap(), plain.permuted_axes(order))
            }
            Self::Squared(a) => {
                let (a, plain) = a.both(runtime, shape);
                let a = unary(runtime, UnaryOp::Floor, &a).unwrap();
                (combine(BinaryOp::Multiply, &a, &a), plain.mapv(|x| x.floor().powi(2)))
            }
        }
    }
}

/// All but the two ends of one axis.
fn inner(axis: usize, step: i64) -> Selection {
    let (start, end) = if step > 0 { (1, -1) } else { (-2, 0) };
    let mut entries = vec![Index::Range { start: 0, end: i64::MAX, step: 1 }; axis];
    entries.push(Index::Range { start, end, step });
    Selection::Axes(entries)
}

fn agree(runtime: &Runtime, ours: &Array, plain: &ArrayD<f32>) -> Result<(), TestCaseError> {
    prop_assert_eq!(ours.host::<f32>(runtime).unwrap(), plain.view());
    Ok(())
}

/// The expression is then stored, reduced, assigned or joined, as `ending` says.
fn check(
    runtime: &Runtime,
    expression: &Expression,
    shape: &[usize],
    ending: u8,
    axis: usize,
) -> Result<(), TestCaseError> {
    let (array, plain) = expression.both(runtime, shape);
    let (array, axis) = (array.broadcast_to(shape).unwrap(), axis % shape.len());
    let reduce = |op, axis: Option<usize>| array.reduce(runtime, op, axis.map(|axis| axis as i64)).unwrap();
    let greatest = |lane: ndarray::ArrayView1<f32>| lane.fold(f32::MIN, |most, &x| most.max(x));
    match ending {
        0 => agree(runtime, &reduce(Reduction::Sum, Some(axis)), &plain.sum_axis(Along(axis)))?,
        1 => agree(runtime, &reduce(Reduction::Sum, None), &ndarray::arr0(plain.sum()).into_dyn())?,
        2 if shape[axis] > 0 => {
            let first = |lane: ndarray::ArrayView1<f32>| {
                lane.iter().position(|&x| x == greatest(lane)).unwrap() as f32
            };
            agree(runtime, &reduce(Reduction::ArgMax, Some(axis)), &plain.map_axis(Along(axis), first))?;
        }
        3 | 4 => {
            let (step, mut longer) = (if ending == 3 { 1 } else { -2_i64 }, shape.to_vec());
            longer[axis] = shape[axis] * step.unsigned_abs() as usize + 2;
            let before = quarters(&longer, 5);
            let (mut target, mut after) = (ours(&before), before.clone());
            let copy = (axis % 2 == 0).then(|| target.clone());
            target.assign(runtime, &inner(axis, step), array.clone().into()).unwrap();
            after.slice_axis_mut(Along(axis), Slice::new(1, Some(-1), step as isize)).assign(&plain);
            agree(runtime, &target, &after)?;
            copy.map_or(Ok(()), |copy| agree(runtime, &copy, &before))?;
        }
        5 => {
            let joined = Array::concatenate(runtime, &[array.flip(0), array.clone()], axis).unwrap();
            let flipped = plain.slice_axis(Along(0), Slice::new(0, None, -1));
            agree(runtime, &joined, &ndarray::concatenate(Along(axis), &[flipped, plain.view()]).unwrap())?;
        }
        _ => return agree(runtime, &array, &plain),
    }
    // What has been fused once gives the same when it is wanted again.
    if axis == 0 { agree(runtime, &array, &plain) } else { Ok(()) }
}

fn check_many(runtime: &Runtime, cases: u32, seed: u64) {
    let config = Config {
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        max_shrink_iters: 300,
        ..Config::default()
    };
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { config.cases } else { cases };
    let inputs = (expressions(), shapes(), 0_u8..8, 0_usize..4);
    let outcome = TestRunner::new(Config { cases, ..config })
        .run(&inputs, |(expression, shape, ending, axis)| check(runtime, &expression, &shape, ending, axis));
    outcome.unwrap_or_else(|failure| panic!("on {:?}: {failure}", runtime.device()));
}

#[test]
fn fused_passes_match_ndarray_on_each_device() {
    // Every case compiles shaders, which a software adapter does slowly.
    for (runtime, cases) in testing::devices().iter().zip([1500, 100]) {
        check_many(runtime, cases, 1);
    }
}

#[test]
fn fused_passes_match_ndarray_past_the_binding_limit() {
    testing::small_gpu(2048).inspect(|runtime| check_many(runtime, 60, 2));
}
