//! Matrix products and linear systems.

use rhai::Dynamic;

use crate::array::{self, Array, Operand};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::script::arguments::{Argument, from_array};
use crate::script::catalogue::{Call, Function, Topic};

pub const TOPIC: Topic = Topic {
    title: "Linear algebra",
    properties: &[],
    functions: &[
        Function {
            signature: "matmul(a, b)",
            doc: "The matrix product, NumPy's `a @ b`. A vector is a row on the left and a column on the right, \
                  and two vectors give a number. Axes before the last two number the matrices, and broadcast.",
            example: "assert_close(matmul([[1, 2], [3, 4]], [1, 0.5]), [2, 5]);
                assert(ones([7, 2, 3]).matmul(ones([3, 5])).shape == [7, 2, 5]);",
            body: |call| of_two(call, array::matmul),
            ..Function::PLAIN
        },
        Function {
            signature: "dot(a, b)",
            doc: "For vectors and matrices, the same as `matmul`; nothing is conjugated. With more axes, it sums \
                  over the last of `a` and the last but one of `b`, and keeps all the others of both.",
            example: "assert(dot([1, 2, 3], [4, 5, 6]) == 32);",
            body: |call| of_two(call, array::dot),
            ..Function::PLAIN
        },
        Function {
            signature: "outer(a, b)",
            doc: "The matrix of every value of `a` times every value of `b`.",
            example: "assert_close(outer([1, 2], [10, 20, 30]), [[10, 20, 30], [20, 40, 60]]);",
            body: |call| of_two(call, array::outer),
            ..Function::PLAIN
        },
        Function {
            signature: "solve(a, b)",
            doc: "The `x` for which `matmul(a, x)` is `b`, where `a` is square and `b` is a vector or a matrix. \
                  Stacks of matrices broadcast. A matrix that is singular, to within rounding, is an error. \
                  Like `inv`, `det` and `lstsq`, it works on the CPU in double precision, whatever the type.",
            example: "assert_close(solve([[2, 1], [1, 3]], [4, 7]), [1, 2]);",
            body: |call| of_two(call, array::solve),
            ..Function::PLAIN
        },
        Function {
            signature: "inv(a)",
            doc: "The inverse of a square matrix, or of each in a stack. A singular matrix is an error.",
            example: "assert_close(inv([[1, 2], [3, 4]]), [[-2, 1], [1.5, -0.5]]);",
            body: |call| array::inv(call.runtime, &next(call)?).map(from_array),
            ..Function::PLAIN
        },
        Function {
            signature: "det(a)",
            doc: "The determinant of a square matrix, or of each in a stack.",
            example: "assert_close(det([[1, 2], [3, 4]]), -2);",
            body: |call| array::det(call.runtime, &next(call)?).map(from_array),
            ..Function::PLAIN
        },
        Function {
            signature: "lstsq(a, b)",
            doc: "The `x` that brings `matmul(a, x)` nearest to `b`, in the sense of least squares; of several, \
                  the one of least norm. The result is `x` alone, the first of the four values that NumPy gives.",
            options: &[[
                "rcond",
                "2.2e-16 times the longer side of `a`",
                "singular values up to this fraction of the largest count as zero",
            ]],
            example: "let line = lstsq([[1, 0], [1, 1], [1, 2]], [1, 2, 6]);
                assert_close(line, [0.5, 2.5]);",
            body: |call| {
                let (a, b, rcond) = (next(call)?, next(call)?, call.options.get("rcond", Argument::number)?);
                array::lstsq(call.runtime, &a, &b, rcond).map(from_array)
            },
            ..Function::PLAIN
        },
    ],
};

fn next(call: &mut Call) -> Result<Operand> {
    call.next().operand(call.runtime)
}

fn of_two(call: &mut Call, operation: fn(&Runtime, &Operand, &Operand) -> Result<Array>) -> Result<Dynamic> {
    operation(call.runtime, &next(call)?, &next(call)?).map(from_array)
}
