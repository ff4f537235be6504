//! Random arrays.

use std::sync::atomic::Ordering;

use rhai::Dynamic;

use crate::array::{Array, DType, Distribution, Seed};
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
            signature: "rand([shape])",
            doc: "Uniform values from 0 up to but without 1, or with no shape one number. \
                  Every device gives the same values, which are not NumPy's.",
            options: OPTIONS,
            example: "let a = rand([100, 100], #{ seed: 1 });
                assert(a.min() >= 0 && a.max() < 1 && abs(a.mean() - 0.5) < 0.02);",
            body: |call| random(call, Distribution::Uniform),
            ..Function::PLAIN
        },
        Function {
            signature: "randn([shape])",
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
    let shape = call.optional().map_or(Ok(Vec::new()), |shape| shape.each(Argument::count))?;
    let dtype = call.options.get("dtype", Argument::choice)?.unwrap_or(DType::Float32);
    let draw = || Seed::Draw(call.host.draws.fetch_add(1, Ordering::Relaxed));
    let seed = call.options.get("seed", Argument::integer)?.map_or_else(draw, Seed::Given);
    Array::random(call.runtime, distribution, &shape, dtype, seed).map(from_array)
}
