//! Random arrays.

use std::sync::atomic::Ordering;

use rhai::Dynamic;

use super::arrange::dtype;
use crate::array::{Array, Distribution, Seed};
use crate::error::Result;
use crate::script::arguments::{Argument, from_array};
use crate::script::catalogue::{Call, Function, OptionDoc, Topic};

const OPTIONS: &[OptionDoc] = &[
    [
        "seed",
        "none",
        "an integer that fixes the values. Without it each call gives new ones, and each run of the script the same",
    ],
    ["dtype", "`\"float32\"`", "a real or complex type"],
];

pub const TOPIC: Topic = Topic {
    title: "Random numbers",
    properties: &[],
    functions: &[
        Function {
            signature: "rand([shape], [n1], [n2], [n3])",
            doc: "Uniform values from 0 up to but without 1, or with no shape one number. \
                  The shape is a list, or up to four lengths as in NumPy's `rand(3, 4)`. \
                  Every device gives the same values, which are not NumPy's.",
            options: OPTIONS,
            example: "let a = rand([100, 100], #{ seed: 1 });
                assert(a.min() >= 0 && a.max() < 1 && abs(a.mean() - 0.5) < 0.02);",
            body: |call| random(call, Distribution::Uniform),
            ..Function::PLAIN
        },
        Function {
            signature: "randn([shape], [n1], [n2], [n3])",
            doc: "Normal values with mean 0 and variance 1, which the two parts of a complex value share. \
                  Every device gives the same values, to rounding.",
            options: OPTIONS,
            example: "let noise = 0.1 * randn([64, 1000], #{ seed: 1 });
                assert(abs(mean(noise * noise) - 0.01) < 0.001);",
            body: |call| random(call, Distribution::Normal),
            ..Function::PLAIN
        },
    ],
};

fn random(call: &mut Call, distribution: Distribution) -> Result<Dynamic> {
    let shape = match &Vec::from_iter(std::iter::from_fn(|| call.optional()))[..] {
        [shape] => shape.clone().each(Argument::count)?,
        lengths => lengths.iter().cloned().map(Argument::count).collect::<Result<_>>()?,
    };
    let dtype = dtype(call)?;
    let draw = || Seed::Draw(call.host.draws.fetch_add(1, Ordering::Relaxed));
    let seed = call.options.get("seed", Argument::integer)?.map_or_else(draw, Seed::Given);
    Array::random(call.runtime, distribution, &shape, dtype, seed).map(from_array)
}
