//! Making arrays and changing their form.

use rhai::{Dynamic, Map};

use crate::array::{Array, Axis, BinaryOp, DType, Operand, Scalar, UnaryOp, binary, unary};
use crate::error::{Result, bail};
use crate::script::arguments::{Argument, from_array, to_list};
use crate::script::catalogue::{Call, Function, OptionDoc, Owner, Property, Topic};
use crate::seismic::velocity::Picks;
use crate::traces::Traces;

const TYPE: OptionDoc = [
    "dtype",
    "as above",
    "`\"float32\"`, `\"float64\"`, `\"int64\"`, `\"bool\"`, `\"complex64\"` or `\"complex128\"`",
];
const DTYPE: &[OptionDoc] = &[TYPE];
const SPACED: &[OptionDoc] =
    &[["endpoint", "`true`", "whether `end` is the last value, or one step past it"], TYPE];

pub const TOPIC: Topic = Topic {
    title: "Arrays",
    properties: &[
        Property {
            owner: Owner::ARRAY,
            name: "shape",
            doc: "a list of the lengths of its axes",
            get: |call| Ok(call.next_array()?.shape().iter().map(|&length| length as i64).collect()),
        },
        Property {
            owner: Owner::ARRAY,
            name: "dtype",
            doc: "the name of its element type",
            get: |call| Ok(call.next_array()?.dtype().name().into()),
        },
        Property {
            owner: Owner::ARRAY,
            name: "axes",
            doc: "a list with `#{ label, unit, origin, step }` for each axis",
            get: |call| Ok(call.next_array()?.axes().iter().map(from_axis).collect()),
        },
        Property { owner: Owner::ARRAY, name: "len", doc: "the length of its first axis", get: len },
        Property {
            owner: Owner::ARRAY,
            name: "ndim",
            doc: "how many axes it has",
            get: |call| Ok((call.next_array()?.shape().len() as i64).into()),
        },
        Property {
            owner: Owner::ARRAY,
            name: "size",
            doc: "how many elements it has",
            get: |call| Ok((call.next_array()?.count() as i64).into()),
        },
        Property {
            owner: Owner::ARRAY,
            name: "real",
            doc: "its real part",
            get: |call| unary(call.runtime, UnaryOp::Real, &call.next_array()?).map(from_array),
        },
        Property {
            owner: Owner::ARRAY,
            name: "imag",
            doc: "its imaginary part",
            get: |call| unary(call.runtime, UnaryOp::Imag, &call.next_array()?).map(from_array),
        },
        Property {
            owner: Owner::ARRAY,
            name: "device",
            doc: "`\"gpu\"` or `\"cpu\"`: where its values are, once computed",
            get: |call| Ok(call.next_array()?.device(call.runtime)?.into()),
        },
    ],
    functions: &[
        Function {
            signature: "array(values)",
            doc: "An array from nested lists: float32 if any value is a float, else int64 or bool. \
                  Map coordinates need float64.",
            options: DTYPE,
            example: r#"assert(array([[1.0, 2], [3, 4]]).dtype == "float32");
                assert(array([6500000.25], #{ dtype: "float64" })[0] == 6500000.25);"#,
            body: |call| {
                call.next().operand(call.runtime)?.to_array(call.runtime, dtype(call)?).map(from_array)
            },
            ..Function::PLAIN
        },
        Function {
            signature: "zeros(shape)",
            doc: "A float32 array of zeros. A shape is a list of lengths, or one length.",
            options: DTYPE,
            example: "assert_close(zeros([2, 1]), [[0], [0]]);",
            body: |call| full(call, Some(0.0)),
            ..Function::PLAIN
        },
        Function {
            signature: "ones(shape)",
            doc: "A float32 array of ones.",
            options: DTYPE,
            example: "assert_close(ones(3), [1, 1, 1]);",
            body: |call| full(call, Some(1.0)),
            ..Function::PLAIN
        },
        Function {
            signature: "full(shape, value)",
            doc: "A number or an array, repeated to fill a shape. A number gives float32.",
            options: DTYPE,
            example: "assert_close(full([2, 2], [1500, 2000]), [[1500, 2000], [1500, 2000]]);",
            body: |call| full(call, None),
            ..Function::PLAIN
        },
        Function {
            signature: "zeros_like(array)",
            doc: "Zeros with an array's shape, type and axes.",
            options: DTYPE,
            example: "assert(zeros_like(arange(3)).to_list() == [0, 0, 0]);",
            body: |call| full_like(call, Some(0)),
            ..Function::PLAIN
        },
        Function {
            signature: "ones_like(array)",
            doc: "Ones with an array's shape, type and axes.",
            options: DTYPE,
            example: "assert(ones_like(zeros([2, 3])).sum() == 6);",
            body: |call| full_like(call, Some(1)),
            ..Function::PLAIN
        },
        Function {
            signature: "full_like(array, value)",
            doc: "A number or an array, repeated to have an array's shape, type and axes.",
            options: DTYPE,
            example: "assert_close(full_like(zeros(2), 1500), [1500, 1500]);",
            body: |call| full_like(call, None),
            ..Function::PLAIN
        },
        Function {
            signature: "arange(start, [end], [step])",
            doc: "Values from `start` up to but without `end`: int64 if the arguments are integers, else float32. \
                  `arange(n)` counts from 0.",
            options: DTYPE,
            example: "assert_close(arange(3), [0, 1, 2]);
                assert_close(arange(1, 2, 0.25), [1, 1.25, 1.5, 1.75]);",
            body: arange,
            ..Function::PLAIN
        },
        Function {
            signature: "linspace(start, end, count)",
            doc: "Evenly spaced float32 values, with both ends.",
            options: SPACED,
            example: "assert_close(linspace(1500, 2500, 3), [1500, 2000, 2500]);
                assert_close(linspace(0, 1, 4, #{ endpoint: false }), [0, 0.25, 0.5, 0.75]);",
            body: |call| {
                let dtype = dtype(call)?;
                spaced(call, dtype).map(from_array)
            },
            ..Function::PLAIN
        },
        Function {
            signature: "logspace(start, end, count)",
            doc: "Float32 powers of ten whose exponents are evenly spaced, with both ends.",
            options: SPACED,
            example: "assert_close(logspace(0, 2, 3), [1, 10, 100]);",
            body: |call| {
                let exponents = spaced(call, Some(DType::Float64))?;
                let powers = binary(call.runtime, BinaryOp::Power, &10.0.into(), &exponents.into())?;
                powers.astype(call.runtime, dtype(call)?.unwrap_or(DType::Float32)).map(from_array)
            },
            ..Function::PLAIN
        },
        Function {
            signature: "len(value)",
            doc: "The length of an array's first axis, or the number of traces, items or characters.",
            example: "assert(zeros([4, 9]).len() == 4);",
            body: len,
            ..Function::PLAIN
        },
        Function {
            signature: "astype(array, dtype)",
            doc: "The values as another type. Floats become integers by dropping their fraction.",
            example: r#"assert_close([1.9, -1.9].astype("int64"), [1, -1]);"#,
            body: |call| call.next_array()?.astype(call.runtime, call.next().choice()?).map(from_array),
            ..Function::PLAIN
        },
        Function {
            signature: "reshape(array, shape, [n1], [n2], [n3])",
            doc: "The same values in another shape, which is a list or up to four separate lengths. \
                  One length may be -1, for whatever is left.",
            example: "assert_close(arange(4).reshape([-1, 2]), [[0, 1], [2, 3]]);",
            body: |call| {
                let (array, mut lengths) = (call.next_array()?, call.next().each(Argument::integer)?);
                while let Some(length) = call.optional() {
                    lengths.push(length.integer()?);
                }
                array.reshape_on(Some(call.runtime), &lengths).map(from_array)
            },
            ..Function::PLAIN
        },
        Function {
            signature: "with_axes(array, axes)",
            doc: "Says what each axis measures, with a list of `#{ label, unit, origin, step }`. \
                  What is left out stays as it was.",
            example: r#"let velocity = [1500, 2500].with_axes([#{ label: "time", unit: "s", step: 2 }]);
                assert(velocity.axes[0].step == 2);"#,
            body: with_axes,
            ..Function::PLAIN
        },
        Function {
            signature: "coords(array, axis)",
            doc: "Where the samples of an axis lie, as float64.",
            example: "let a = zeros(3).with_axes([#{ origin: 100, step: 12.5 }]);
                assert_close(a.coords(0), [100, 112.5, 125]);",
            body: |call| call.next_array()?.coords(call.runtime, call.next().integer()?).map(from_array),
            ..Function::PLAIN
        },
        Function {
            signature: "copy(array)",
            doc: "The same as `let b = a`, which already copies. \
                  A small slice also lets go of the array that it came from.",
            example: "let a = zeros(2);
                let b = a.copy();
                a[0] = 1;
                assert(b[0] == 0);",
            body: |call| {
                let value = call.next();
                let detached = |array: Array| array.detached(call.runtime).map(Dynamic::from);
                value.get().map_or(Ok(value.value), detached)
            },
            ..Function::PLAIN
        },
        Function {
            signature: "compute(array)",
            doc: "Does the work that has been recorded for an array, and waits for it: for timing. \
                  A list of arrays is queued together, with one wait.",
            example: "let start = timestamp();
                let y = compute(sqrt(linspace(0, 1, 1000)) + 1);
                print(`${start.elapsed} s on ${y.device}`);",
            body: compute,
            ..Function::PLAIN
        },
        Function {
            signature: "to_list(array)",
            doc: "The values as nested lists.",
            example: "assert(arange(3).to_list() == [0, 1, 2]);",
            body: |call| to_list(&call.next_array()?).map(Dynamic::from),
            ..Function::PLAIN
        },
    ],
};

fn dtype(call: &mut Call) -> Result<Option<DType>> {
    call.options.get("dtype", Argument::choice)
}

pub fn len(call: &mut Call) -> Result<Dynamic> {
    let value = call.next();
    let rows = || value.get::<Array>()?.shape().first().copied();
    let picks = || value.get::<Picks>().map(|picks| picks.len());
    let length = value.get::<Traces>().map(|traces| traces.len()).or_else(rows).or_else(picks);
    length
        .map(|length| (length as i64).into())
        .ok_or_else(|| value.mismatch("an array, traces, a list or a string"))
}

fn full(call: &mut Call, value: Option<f64>) -> Result<Dynamic> {
    let shape = call.next().each(Argument::count)?;
    let value = value.map_or_else(|| call.next().operand(call.runtime), |value| Ok(Operand::from(value)))?;
    Array::full(call.runtime, &shape, &value, dtype(call)?).map(from_array)
}

fn full_like(call: &mut Call, value: Option<i64>) -> Result<Dynamic> {
    let like = call.next().operand(call.runtime)?.to_array(call.runtime, None)?;
    let value = value.map_or_else(|| call.next().operand(call.runtime), |value| Ok(Operand::from(value)))?;
    let array = Array::full(call.runtime, like.shape(), &value, dtype(call)?.or(Some(like.dtype())))?;
    array.with_axes(like.axes().to_vec()).map(from_array)
}

/// Whatever is not an array has nothing to wait for.
fn compute(call: &mut Call) -> Result<Dynamic> {
    let value = call.next();
    let is_list = value.value.is_array();
    let mut items = value.get::<rhai::Array>().unwrap_or_else(|| vec![value.value]);
    let mut places: Vec<&mut Dynamic> = items.iter_mut().filter(|item| item.is::<Array>()).collect();
    let arrays: Vec<Array> = places.iter_mut().map(|place| place.take().cast()).collect();
    for (place, array) in places.into_iter().zip(Array::compute_all(call.runtime, &arrays)?) {
        *place = Dynamic::from(array);
    }
    Ok(if is_list { items.into() } else { items.remove(0) })
}

fn arange(call: &mut Call) -> Result<Dynamic> {
    let first = call.next().scalar()?;
    let (start, end) = match call.optional() {
        Some(end) => (first, end.scalar()?),
        None => (Scalar::Int(0), first),
    };
    let step = call.optional().map_or(Ok(Scalar::Int(1)), Argument::scalar)?;
    Array::arange(call.runtime, start, end, step, dtype(call)?).map(from_array)
}

fn spaced(call: &mut Call, dtype: Option<DType>) -> Result<Array> {
    let (start, end, count) = (call.next().number()?, call.next().number()?, call.next().count()?);
    let has_end = call.options.get("endpoint", Argument::switch)?.unwrap_or(true);
    Ok(Array::linspace(call.runtime, start, end, count + usize::from(!has_end), dtype)?.part(0, 0..count))
}

fn from_axis(axis: &Axis) -> Map {
    let Axis { label, unit, origin, step, .. } = axis.clone();
    let entries =
        [("label", label.into()), ("unit", unit.into()), ("origin", origin.into()), ("step", step.into())];
    entries.into_iter().map(|(key, value)| (key.into(), value)).collect()
}

fn with_axes(call: &mut Call) -> Result<Dynamic> {
    let array = call.next_array()?;
    let changes = call.next().each(|axis| axis.fields(&["label", "unit", "origin", "step"]))?;
    let mut axes = array.axes().to_vec();
    axes.resize(changes.len(), Axis::default());
    for (axis, mut change) in axes.iter_mut().zip(changes) {
        change.set("label", &mut axis.label, Argument::text)?;
        let before = axis.clone();
        change.set("unit", &mut axis.unit, Argument::text)?;
        axis.unit = crate::runtime::units::symbol(&axis.unit).to_owned();
        change.set("origin", &mut axis.origin, Argument::number)?;
        change.set("step", &mut axis.step, Argument::number)?;
        if *axis != before {
            axis.signal = None;
        }
        if !axis.origin.is_finite() || !axis.step.is_finite() || axis.step == 0.0 {
            bail!(
                "an axis needs a finite origin and a finite step other than 0, not {} and {}",
                axis.origin,
                axis.step
            );
        }
    }
    array.with_axes(axes).map(from_array)
}
