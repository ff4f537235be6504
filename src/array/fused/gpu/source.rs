//! The WGSL that is particular to one program. Lengths, offsets and numbers are uniforms, so it serves for any.

use std::fmt::Write;

use crate::array::fused::Fold;
use crate::array::fused::program::{Program, Step};
use crate::array::fused::space::Space;
use crate::array::{BinaryOp, DType, Element, Scalar, UnaryOp};

/// Words in the largest `Settings`, rounded up to a whole vector.
pub const SETTINGS: usize = 12;

#[derive(Clone, Copy)]
pub enum Ending {
    Store,
    /// The space's first `kept` axes are kept, and the rest reduced.
    Fold {
        fold: Fold,
        kept: usize,
    },
}

/// A whole shader, from what [`generate`] gave.
pub fn complete(generated: &str, ending: Ending) -> String {
    let main = match ending {
        Ending::Store => include_str!("../../../../shaders/fused_map.wgsl"),
        Ending::Fold { .. } => include_str!("../../../../shaders/fused_fold.wgsl"),
    };
    [generated, main, include_str!("../../../../shaders/fused_functions.wgsl")].concat()
}

/// The last words of the uniform.
pub fn constants(program: &Program) -> impl Iterator<Item = u32> {
    program.steps.iter().filter_map(|&(step, dtype)| match (step, dtype) {
        (Step::Constant(value), DType::Float32) => Some(f32::narrow(value.widen()).to_bits()),
        (Step::Constant(value), _) => Some(Scalar::widen(value).re as u32),
        _ => None,
    })
}

/// Declares the bindings, `Value`, `value_at` and `place_of`; and for a fold, `KEPT`, `nothing` and `merged`.
pub fn generate(program: &Program, ending: Ending, space: &Space, inputs: usize) -> String {
    let mut text = String::with_capacity(2048);
    let mut line =
        |line: std::fmt::Arguments| text.write_fmt(line).and_then(|()| text.write_char('\n')).unwrap_or(());
    let (rank, dtype, steps) = (space.lengths.len(), program.dtype(), &program.steps);
    line(format_args!(
        "const RANK = {rank}; alias Index = array<u32, RANK>; alias Value = {};",
        stored(dtype)
    ));
    line(format_args!(
        "struct Uniforms {{ @size({}) settings: Settings, axes: array<Axis, RANK>,",
        4 * SETTINGS
    ));
    for walk in 0..space.walks.len() {
        line(format_args!("offset{walk}: u32,"));
        (0..rank).for_each(|axis| line(format_args!("stride{walk}_{axis}: u32,")));
    }
    for (number, &(_, dtype)) in steps.iter().enumerate().filter(|each| matches!(each.1.0, Step::Constant(_)))
    {
        line(format_args!("number{number}: {},", stored(dtype)));
    }
    line(format_args!("}}\n@group(0) @binding(0) var<uniform> u: Uniforms;"));
    for input in 0..inputs {
        let element = stored(program.sources.get(input).map_or(dtype, |source| source.dtype));
        line(format_args!("@group(0) @binding({}) var<storage> input{input}: array<{element}>;", input + 1));
    }
    line(format_args!("@group(0) @binding({}) var<storage, read_write> output: array<Value>;", inputs + 1));

    let offset = |walk: usize| {
        (0..rank)
            .fold(format!("u.offset{walk}"), |sum, axis| format!("{sum} + i[{axis}] * u.stride{walk}_{axis}"))
    };
    line(format_args!("fn place_of(i: Index) -> u32 {{ return {}; }}", offset(space.walks.len() - 1)));
    line(format_args!("fn value_at(i: Index) -> Value {{"));
    for (number, &(step, to)) in steps.iter().enumerate() {
        let from = step.operands().last().map_or(to, |operand| steps[operand].1);
        let truth = if to == DType::Bool { " != 0u" } else { "" };
        let value = match step {
            Step::Constant(_) => format!("u.number{number}{truth}"),
            Step::Position { walk } => offset(walk),
            Step::Load { source, walk, part } => {
                if part == 0 {
                    line(format_args!("let loaded{walk} = input{source}[{}];", offset(walk)));
                }
                let is_complex =
                    program.sources.get(source).map_or(dtype, |source| source.dtype).is_complex();
                format!("loaded{walk}{}{truth}", if is_complex { [".x", ".y"][part] } else { "" })
            }
            Step::Convert(a) if to == DType::Bool => format!("!(r{a} == 0.0)"),
            Step::Convert(a) => format!("{}(r{a})", stored(to)),
            Step::Choose(mask, yes, no) => format!("select(r{no}, r{yes}, r{mask})"),
            Step::Unary(op, a) => format!("{}(r{a})", unary(op)),
            Step::Binary(op, a, b) => binary(op, from, a, b),
        };
        line(format_args!("let r{number} = {value};"));
    }
    let results: Vec<String> = program.results.iter().map(|result| format!("r{result}")).collect();
    line(format_args!("return Value({});\n}}", results.join(", ")));

    if let Ending::Fold { fold, kept } = ending {
        let (nothing, merged) = merging(fold, dtype);
        line(format_args!("const KEPT = {kept};\nfn nothing() -> Value {{ return {nothing}; }}"));
        line(format_args!("fn merged(a: Value, b: Value) -> Value {{ return {merged}; }}"));
    }
    text
}

/// Masks, counts and positions are u32.
fn stored(dtype: DType) -> &'static str {
    match dtype {
        DType::Float32 => "f32",
        DType::Complex64 => "vec2f",
        _ => "u32",
    }
}

fn merging(fold: Fold, dtype: DType) -> (&'static str, &'static str) {
    match (fold, dtype) {
        (Fold::Sum, _) => ("Value()", "a + b"),
        (Fold::Product, _) => ("Value(1)", "a * b"),
        (Fold::Maximum, DType::Float32) => ("-infinity()", "f_maximum(a, b)"),
        (Fold::Maximum, _) => ("0u", "max(a, b)"),
        (_, DType::Float32) => ("infinity()", "f_minimum(a, b)"),
        _ => ("0xffffffffu", "min(a, b)"),
    }
}

/// Ours are in fused_functions.wgsl.
fn unary(op: UnaryOp) -> String {
    use UnaryOp::*;
    match op {
        Negate | Not | Abs | Floor | Ceil | Round | Trunc => op.name().to_owned(),
        _ => format!("f_{}", op.name()),
    }
}

fn binary(op: BinaryOp, dtype: DType, a: usize, b: usize) -> String {
    use BinaryOp::*;
    match (op, dtype) {
        // A device may take `!=` to be false of a NaN.
        (NotEqual, _) => format!("!(r{a} == r{b})"),
        (_, DType::Bool) if op.compares() => format!("u32(r{a}) {} u32(r{b})", op.name()),
        (And | Multiply | Minimum, DType::Bool) => format!("r{a} & r{b}"),
        (_, DType::Bool) => format!("r{a} | r{b}"),
        (Divide, _) => format!("f_divide(r{a}, r{b})"),
        (Remainder, _) => format!("f_remainder(r{a}, r{b})"),
        (Power, _) => format!("f_power(r{a}, r{b})"),
        (FloorDivide | Minimum | Maximum | Atan2 | Hypot | CopySign, _) => {
            format!("f_{}(r{a}, r{b})", op.name())
        }
        _ => format!("r{a} {} r{b}", op.name()),
    }
}
