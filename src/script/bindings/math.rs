//! Functions of each element, and reductions.

use std::any::TypeId;

use rhai::Dynamic;

use super::operators::{binary, operands, unary};
use crate::array::{BinaryOp, Reduction, UnaryOp, choose};
use crate::error::Result;
use crate::script::arguments::{Argument, from_array};
use crate::script::catalogue::{Call, Function, Topic};

macro_rules! elementwise {
    ($signature:literal, $apply:ident, $op:expr, $doc:literal, $example:literal) => {
        Function {
            signature: $signature,
            doc: $doc,
            example: $example,
            body: |call| $apply(call, $op),
            ..Function::PLAIN
        }
    };
}

macro_rules! reduction {
    ($signature:literal, $op:ident, $doc:literal, $example:literal) => {
        Function {
            options: &[["axis", "all of them", "the one axis to reduce; -1 is the last"]],
            ..elementwise!($signature, reduce, Reduction::$op, $doc, $example)
        }
    };
}

pub const TOPIC: Topic = Topic {
    title: "Mathematics",
    properties: &[],
    functions: &[
        elementwise!("abs(x)", one, UnaryOp::Abs, "The magnitude.", "assert_close(abs([-2, 3]), [2, 3]);"),
        elementwise!("sqrt(x)", one, UnaryOp::Sqrt, "The square root.", "assert(sqrt(9) == 3);"),
        elementwise!("exp(x)", one, UnaryOp::Exp, "The exponential.", "assert_close(exp([0, 1]), [1, E()]);"),
        elementwise!("ln(x)", one, UnaryOp::Ln, "The natural logarithm.", "assert_close(ln(E()), 1);"),
        elementwise!(
            "log10(x)",
            one,
            UnaryOp::Log10,
            "The logarithm to base 10.",
            "assert_close(log10(1000), 3);"
        ),
        elementwise!(
            "sin(x)",
            one,
            UnaryOp::Sin,
            "The sine of radians.",
            "assert_close(sin(PI() / 6), 0.5);"
        ),
        elementwise!(
            "cos(x)",
            one,
            UnaryOp::Cos,
            "The cosine of radians.",
            "assert_close(cos([0, PI()]), [1, -1]);"
        ),
        elementwise!(
            "floor(x)",
            one,
            UnaryOp::Floor,
            "Rounds down.",
            "assert_close(floor([1.5, -1.5]), [1, -2]);"
        ),
        elementwise!("ceil(x)", one, UnaryOp::Ceil, "Rounds up.", "assert(ceil(1.2) == 2);"),
        Function {
            replaces: &[&[TypeId::of::<f64>]],
            ..elementwise!(
                "round(x)",
                one,
                UnaryOp::Round,
                "Rounds to the nearest whole number, and a half to the even one.",
                "assert(round(2.6) == 3 && round(2.5) == 2);"
            )
        },
        elementwise!(
            "div(a, b)",
            two,
            BinaryOp::FloorDivide,
            "Divides and rounds down. Integers give an integer.",
            "assert(div(7, 2) == 3 && div(-7, 2) == -4);"
        ),
        elementwise!(
            "minimum(a, b)",
            two,
            BinaryOp::Minimum,
            "The smaller of each pair of elements.",
            "assert_close(minimum([1, 5], 3), [1, 3]);"
        ),
        elementwise!(
            "maximum(a, b)",
            two,
            BinaryOp::Maximum,
            "The larger of each pair of elements.",
            "assert_close(maximum([1, 5], 3), [3, 5]);"
        ),
        Function {
            signature: "where(condition, yes, no)",
            doc: "`yes` where the condition is true, and `no` elsewhere.",
            example: "let a = array([-1.0, 2.0]);
                assert_close(where(a > 0, a, 0), [0, 2]);",
            body: |call| {
                let [condition, yes, no] = operands(call.runtime, [call.next(), call.next(), call.next()])?;
                choose(call.runtime, &condition, &yes, &no).map(from_array)
            },
            ..Function::PLAIN
        },
        reduction!(
            "sum(array)",
            Sum,
            "The sum; of a mask, how many are true.",
            "assert(sum(arange(5) > 1) == 3);"
        ),
        reduction!(
            "mean(array)",
            Mean,
            "The average.",
            "assert_close(mean([[1, 2], [3, 6]], #{ axis: 0 }), [2, 4]);"
        ),
        reduction!(
            "min(array)",
            Min,
            "The least value. `min(a, b)` compares two numbers.",
            "assert(min([3, 1, 2]) == 1);"
        ),
        reduction!(
            "max(array)",
            Max,
            "The greatest value. `max(a, b)` compares two numbers.",
            "assert(max([3, 1, 2]) == 3);"
        ),
        reduction!("any(mask)", Any, "Whether any element is true.", "assert(any(arange(5) == 4));"),
        reduction!("all(mask)", All, "Whether every element is true.", "assert(!all(arange(5) > 0));"),
    ],
};

fn one(call: &mut Call, op: UnaryOp) -> Result<Dynamic> {
    unary(call.runtime, op, call.next())
}

fn two(call: &mut Call, op: BinaryOp) -> Result<Dynamic> {
    binary(call.runtime, op, call.next(), call.next())
}

fn reduce(call: &mut Call, op: Reduction) -> Result<Dynamic> {
    let axis = call.options.get("axis", Argument::integer)?;
    call.next().array(call.runtime)?.reduce(call.runtime, op, axis).map(from_array)
}
