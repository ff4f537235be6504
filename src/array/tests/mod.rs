//! Expected values are NumPy's, except where it would wrap an integer around.

mod loops;
mod ordering;
mod random_expressions;

use num_complex::Complex32;

use super::BinaryOp::*;
use super::*;
use crate::runtime::Runtime;

fn of<T: Element>(elements: &[T]) -> Array {
    Array::from_vec(elements.to_vec())
}

fn list<T: Element>(array: &Array) -> Vec<T> {
    assert_eq!(array.dtype(), T::DTYPE);
    array.cast::<T>().unwrap().into_iter().collect()
}

fn apply(a: impl Into<Operand>, op: BinaryOp, b: impl Into<Operand>) -> Result<Array> {
    binary(&Runtime::default(), op, &a.into(), &b.into())
}

/// The numbers 0 to 11 in three traces of four samples.
fn section() -> Array {
    let axes = vec![Axis::new("x", "m", 100.0, 25.0), Axis::new("time", "s", 0.5, 0.25)];
    Array::from_shape(&[3, 4], (0..12_i64).collect()).unwrap().with_axes(axes).unwrap()
}

fn range(start: i64, end: i64, step: i64) -> Index {
    Index::Range { start, end, step }
}

fn part(array: &Array, entries: &[Index]) -> Result<Array> {
    array.select(&Runtime::default(), &Selection::Axes(entries.to_vec()))
}

#[test]
fn a_scripts_numbers_take_the_precision_of_the_array() {
    let dtype = |a: Array, op, b: Operand| apply(a, op, b).unwrap().dtype().name();
    assert_eq!(dtype(of(&[1_f32]), Multiply, 0.1.into()), "float32");
    assert_eq!(dtype(of(&[1_f32]), Add, 1_i64.into()), "float32");
    assert_eq!(dtype(of(&[1_i64]), Add, 1_i64.into()), "int64");
    assert_eq!(dtype(of(&[1_i64]), Add, 0.5.into()), "float64");
    assert_eq!(dtype(of(&[true]), Add, 1_i64.into()), "int64");
    assert_eq!(dtype(of(&[1_f32]), Add, of(&[1_i64]).into()), "float64");
    assert_eq!(dtype(of(&[1_f64]), Add, of(&[Complex32::I]).into()), "complex128");
    assert_eq!(list::<bool>(&apply(of(&[0.1_f32]), Equal, 0.1).unwrap()), [true]);
}

#[test]
fn map_coordinates_and_large_integers_lose_nothing() {
    let northings = Operand::list(&Runtime::default(), &[6_500_000.25.into(), 6_500_001_i64.into()]).unwrap();
    assert_eq!(
        list::<f64>(&apply(of(&[0.125_f64]), Add, northings.clone()).unwrap()),
        [6_500_000.375, 6_500_001.125]
    );
    assert_eq!(list::<f64>(&northings.exact()), [6_500_000.25, 6_500_001.0]);
    let odd = (1_i64 << 60) + 1;
    assert_eq!(list::<i64>(&apply(of(&[odd]), Add, 2_i64).unwrap()), [odd + 2]);
    assert_eq!(list::<bool>(&apply(of(&[odd]), Greater, odd - 1).unwrap()), [true]);
    let most = of(&[odd - 1, odd]).reduce(&Runtime::default(), Reduction::Max, None).unwrap();
    assert_eq!(most.scalar(), Some(Scalar::Int(odd)));
}

#[test]
fn division_is_true_and_remainders_take_the_divisors_sign() {
    let (a, b) = (of(&[7_i64, -7, 7, -7]), of(&[2_i64, 2, -2, -2]));
    assert_eq!(list::<f64>(&apply(a.clone(), Divide, b.clone()).unwrap()), [3.5, -3.5, -3.5, 3.5]);
    assert_eq!(list::<i64>(&apply(a.clone(), FloorDivide, b.clone()).unwrap()), [3, -4, -4, 3]);
    assert_eq!(list::<i64>(&apply(a.clone(), Remainder, b).unwrap()), [1, 1, -1, -1]);
    assert_eq!(list::<f64>(&apply(a, Remainder, 2.5).unwrap()), [2.0, 0.5, 2.0, 0.5]);
    assert_eq!(list::<f64>(&apply(of(&[1.0, -1.0]), FloorDivide, 0.1).unwrap()), [9.0, -10.0]);
}

#[test]
fn integers_never_wrap_around() {
    let refusal = |a: i64, op, b: i64| apply(of(&[1, a]), op, b).unwrap_err().message;
    assert_eq!(refusal(5, Remainder, 0), "`%`: 1 is divided by zero");
    assert_eq!(refusal(10, Power, 19), "`**`: the result for 10 and 19 is not an int64");
    assert!(refusal(i64::MAX, Add, 1).contains("not an int64"));
    assert!(refusal(i64::MIN, FloorDivide, -1).contains("not an int64"));
    let runtime = Runtime::default();
    assert!(unary(&runtime, UnaryOp::Abs, &of(&[i64::MIN])).is_err());
    assert!(of(&[i64::MAX, 1]).reduce(&runtime, Reduction::Sum, None).is_err());
    assert_eq!(of(&[f32::NAN]).astype(&runtime, DType::Int64).unwrap_err().message, "int64 cannot hold NaN");
}

#[test]
fn broadcasting_keeps_axes_and_a_mismatch_names_both_shapes() {
    let column = of(&[0_i64, 10, 20]).reshape(&[-1, 1]).unwrap();
    let sum = apply(column, Add, section()).unwrap();
    assert_eq!(list::<i64>(&sum), [0, 1, 2, 3, 14, 15, 16, 17, 28, 29, 30, 31]);
    assert_eq!(sum.axes(), section().axes());
    assert_eq!(
        apply(section(), Multiply, of(&[1.0; 3])).unwrap_err().message,
        "`*`: shapes [3, 4] and [3] do not match"
    );
    let chosen =
        choose(&Runtime::default(), &of(&[true, false]).into(), &of(&[1_f32, 2.0]).into(), &0_i64.into());
    assert_eq!(list::<f32>(&chosen.unwrap()), [1.0, 0.0]);
}

#[test]
fn functions_round_to_even_and_keep_nan() {
    let call = |op, array: Array| unary(&Runtime::default(), op, &array).unwrap();
    assert_eq!(list::<f32>(&call(UnaryOp::Round, of(&[0.5_f32, 1.5, -2.5]))), [0.0, 2.0, -2.0]);
    assert_eq!(list::<f64>(&call(UnaryOp::Sqrt, of(&[9_i64]))), [3.0]);
    assert_eq!(list::<f32>(&call(UnaryOp::Abs, of(&[Complex32::new(3.0, -4.0)]))), [5.0]);
    for op in [Minimum, Maximum] {
        assert!(
            list::<f64>(&apply(of(&[f64::NAN, 1.0]), op, of(&[1.0, f64::NAN])).unwrap())
                .iter()
                .all(|x| x.is_nan())
        );
    }
}

#[test]
fn reductions_accumulate_in_float64_and_keep_nan() {
    let reduce = |array: &Array, op, axis| array.reduce(&Runtime::default(), op, axis);
    assert_eq!(
        reduce(&of(&[1e8_f32, 1.0, -1e8]), Reduction::Sum, None).unwrap().scalar(),
        Some(Scalar::Float(1.0))
    );
    let means = reduce(&section(), Reduction::Mean, Some(-1)).unwrap();
    assert_eq!((list::<f64>(&means), means.axes()), (vec![1.5, 5.5, 9.5], &section().axes()[..1]));
    assert_eq!(list::<i64>(&reduce(&section(), Reduction::Sum, Some(0)).unwrap()), [12, 15, 18, 21]);
    assert_eq!(list::<bool>(&reduce(&section(), Reduction::All, Some(1)).unwrap()), [false, true, true]);
    assert!(list::<f32>(&reduce(&of(&[1.0, f32::NAN, 2.0]), Reduction::Max, None).unwrap())[0].is_nan());
    assert!(reduce(&of::<f32>(&[]), Reduction::Min, None).unwrap_err().message.contains("no values"));
    assert!(reduce(&section(), Reduction::Sum, Some(2)).unwrap_err().message.contains("no axis 2"));
    let distinct = of(&[2.0, f32::NAN, -0.0, 2.0, 0.0, -f32::NAN]).unique(&Runtime::default()).unwrap();
    assert_eq!(distinct.to_string(), "float32 array [3] on cpu\n[0, 2, NaN]");
}

#[test]
fn slices_follow_python_and_move_the_axes() {
    let window = part(&section(), &[Index::At(-1), range(1, i64::MAX, 2)]).unwrap();
    assert_eq!(
        (list::<i64>(&window), window.axes()),
        (vec![9, 11], &[Axis::new("time", "s", 0.75, 0.5)][..])
    );
    let reversed = part(&section(), &[range(i64::MAX, i64::MIN, -2), Index::At(0)]).unwrap();
    assert_eq!(list::<i64>(&reversed), [8, 0]);
    assert_eq!(list::<f64>(&reversed.coords(&Runtime::default(), 0).unwrap()), [150.0, 100.0]);
    assert_eq!(part(&section(), &[range(2, 1, 1)]).unwrap().shape(), [0, 4]);
    assert_eq!(part(&section(), &[range(0, -1, i64::MAX)]).unwrap().shape(), [1, 4]);
    assert_eq!(part(&section(), &[Index::At(1), Index::At(2)]).unwrap().scalar(), Some(Scalar::Int(6)));
    assert_eq!(
        part(&section(), &[Index::At(3)]).unwrap_err().message,
        "index 3 is outside axis 0 of an array of shape [3, 4]"
    );
    assert!(part(&section(), &[Index::At(0); 3]).unwrap_err().hint.unwrap().contains("take"));
}

#[test]
fn masks_and_positions_pick_in_row_major_order() {
    let runtime = Runtime::default();
    let pick = |picks| section().select(&runtime, &Selection::Array(picks));
    assert_eq!(list::<i64>(&pick(apply(section(), Greater, 8_i64).unwrap()).unwrap()), [9, 10, 11]);
    let rows = pick(of(&[false, true, false])).unwrap();
    assert_eq!((list::<i64>(&rows), &rows.axes()[1]), (vec![4, 5, 6, 7], &section().axes()[1]));
    assert_eq!(list::<i64>(&take(&runtime, &section(), &of(&[-1_i64, 0]), 1).unwrap()), [3, 0, 7, 4, 11, 8]);
    assert!(pick(of(&[true; 4])).unwrap_err().message.contains("mask of shape [4]"));
}

#[test]
fn assignment_changes_one_copy_and_refuses_to_round() {
    let (runtime, original) = (Runtime::default(), section());
    let mut copy = part(&original, &[range(-1, i64::MIN, -1)]).unwrap();
    let first_column = Selection::Axes(vec![range(0, i64::MAX, 1), Index::At(0)]);
    copy.assign(&runtime, &first_column, (-1.0).into()).unwrap();
    copy.assign(&runtime, &Selection::Array(of(&[false, false, true])), of(&[4_i64, 3, 2, 1]).into())
        .unwrap();
    assert!(
        copy.assign(&runtime, &first_column, 0.5.into()).unwrap_err().message.contains("cannot hold 0.5")
    );
    assert!(
        copy.assign(&runtime, &first_column, of(&[1_i64; 4]).into())
            .unwrap_err()
            .message
            .contains("[4] to a part of shape [3]")
    );
    assert_eq!(list::<i64>(&copy), [-1, 9, 10, 11, -1, 5, 6, 7, 4, 3, 2, 1]);
    assert_eq!(list::<i64>(&original), list::<i64>(&section()));
}

#[test]
fn constructors_count_as_numpy_does() {
    let runtime = Runtime::default();
    let arange = |start: Scalar, end: Scalar, step: Scalar| Array::arange(&runtime, start, end, step, None);
    assert_eq!(list::<i64>(&arange(5_i64.into(), (-2_i64).into(), (-3_i64).into()).unwrap()), [5, 2, -1]);
    assert_eq!(
        list::<f32>(&arange(0_i64.into(), 1_i64.into(), 0.25.into()).unwrap()),
        [0.0, 0.25, 0.5, 0.75]
    );
    assert!(arange(0_i64.into(), 1_i64.into(), 0_i64.into()).is_err());
    assert_eq!(list::<f32>(&Array::linspace(&runtime, 1.0, 2.0, 3, None).unwrap()), [1.0, 1.5, 2.0]);
    assert_eq!(list::<f32>(&Array::full(&runtime, &[2], &7_i64.into(), None).unwrap()), [7.0; 2]);
    let ragged = Operand::list(&runtime, &[of(&[1.0]).into(), of(&[1.0, 2.0]).into()]);
    assert!(ragged.unwrap_err().message.contains("item 1"));
    assert_eq!(section().reshape(&[1, -1, 4]).unwrap().axes()[1..], *section().axes());
    assert!(section().reshape(&[5, -1]).unwrap_err().message.contains("12 values"));
}

#[test]
fn sizes_past_memory_are_refused_before_allocating() {
    let runtime = Runtime::default();
    let long = of(&vec![0_f32; 1 << 22]);
    for result in [
        Array::full(&runtime, &[1 << 22, 1 << 22], &0.0.into(), None),
        Array::full(&runtime, &[0, usize::MAX, usize::MAX], &0.0.into(), None),
        Array::arange(&runtime, i64::MIN.into(), i64::MAX.into(), 1_i64.into(), None),
        Array::arange(&runtime, 0.0.into(), 1.0.into(), 1e-300.into(), None),
        apply(long.reshape(&[-1, 1]).unwrap(), Add, long.clone()),
        take(&runtime, &long.reshape(&[1, -1]).unwrap(), &long.astype(&runtime, DType::Int64).unwrap(), 0),
    ] {
        assert!(result.unwrap_err().message.contains("memory is limited"));
    }
}

#[test]
fn text_shows_shape_type_axes_and_the_ends_of_long_axes() {
    let heading = "int64 array [3, 4] on cpu\n  axis 0: x 100 to 150 m, step 25\n  axis 1: time 0.5 to 1.25 s, step 0.25\n";
    assert_eq!(section().to_string(), format!("{heading}[[0, 1, 2, 3],\n [4, 5, 6, 7],\n [8, 9, 10, 11]]"));
    let long = Array::from_vec((0..1000).map(|k| k as f32 / 10.0).collect());
    assert_eq!(long.to_string(), "float32 array [1000] on cpu\n[0, 0.1, 0.2, ..., 99.7, 99.8, 99.9]");
}
