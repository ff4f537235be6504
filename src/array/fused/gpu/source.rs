//! The WGSL that is particular to one program. Lengths, offsets and numbers are uniforms, so it serves for any.

use std::fmt::{self, Write};

use crate::array::fused::Fold;
use crate::array::fused::program::{Program, Step};
use crate::array::fused::space::Space;
use crate::array::{BinaryOp, DType, Element, Scalar, UnaryOp};

/// Words in the largest `Settings`, rounded up to a whole vector.
pub const SETTINGS: usize = 12;

#[derive(Clone, Copy)]
pub enum Ending {
    /// A thread stores `each` values, or vectors of four.
    Store { each: usize, in_fours: bool },
    /// The space's first `kept` axes are kept, and the rest reduced.
    Fold { fold: Fold, kept: usize },
}

/// A whole shader, from what [`generate`] gave.
pub fn complete(generated: &str, ending: Ending) -> String {
    let main = match ending {
        Ending::Store { .. } => include_str!("../../../../shaders/fused_map.wgsl"),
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

/// Adds a line to a shader's text.
macro_rules! add_line {
    ($text:expr, $($format:tt)*) => { writeln!($text, $($format)*).expect("a string takes any text") };
}

/// Declares the bindings, `Value`, `value_at` and `place_of`; and `EACH`, or `KEPT`, `nothing` and `merged`.
pub fn generate(program: &Program, ending: Ending, space: &Space, inputs: usize) -> String {
    let mut text = String::with_capacity(2048);
    let (rank, dtype, last) = (space.lengths.len(), program.dtype(), space.walks.len() - 1);
    let in_fours = matches!(ending, Ending::Store { in_fours: true, .. });
    let is_vector = |walk: usize| in_fours && space.walks[walk].strides[rank - 1] != 0;
    let element =
        |dtype, walk| if is_vector(walk) { format!("vec4<{}>", stored(dtype)) } else { stored(dtype).into() };
    let offset = |walk: usize| {
        fmt::from_fn(move |f| {
            write!(f, "u.offset{walk}")?;
            (0..rank).try_for_each(|axis| write!(f, " + i[{axis}] * u.stride{walk}_{axis}"))
        })
    };
    add_line!(
        text,
        "const RANK = {rank}; alias Index = array<u32, RANK>; alias Value = {};",
        element(dtype, last)
    );
    declare_uniforms(&mut text, program, space);
    for (input, walk) in (0..inputs).filter_map(|input| program.loads().find(|load| load.0 == input)) {
        let element = element(source_type(program, input), walk);
        add_line!(text, "@group(0) @binding({}) var<storage> input{input}: array<{element}>;", input + 1);
    }
    add_line!(text, "@group(0) @binding({}) var<storage, read_write> output: array<Value>;", inputs + 1);
    add_line!(text, "fn place_of(i: Index) -> u32 {{ return {}; }}", offset(last));

    add_line!(text, "fn value_at(i: Index) -> Value {{");
    for (source, walk) in program.loads() {
        add_line!(text, "let at{walk} = input{source}[{}];", offset(walk));
    }
    for walk in positions(program) {
        add_line!(text, "let at{walk} = {};", offset(walk));
    }
    text += "return Value(";
    for lane in &[".x", ".y", ".z", ".w"][..if in_fours { 4 } else { 1 }] {
        text += "value_of(";
        for walk in program.loads().map(|load| load.1).chain(positions(program)) {
            add_line!(text, "at{walk}{},", if is_vector(walk) { lane } else { "" });
        }
        text += "),";
    }
    text += ");\n}\n";
    declare_steps(&mut text, program);

    match ending {
        Ending::Store { each, .. } => add_line!(text, "const EACH = {each}u;"),
        Ending::Fold { fold, kept } => {
            let (nothing, merged) = merging(fold, dtype);
            add_line!(text, "const KEPT = {kept};\nfn nothing() -> Value {{ return {nothing}; }}");
            add_line!(text, "fn merged(a: Value, b: Value) -> Value {{ return {merged}; }}");
        }
    }
    text
}

fn positions(program: &Program) -> impl Iterator<Item = usize> {
    program
        .steps
        .iter()
        .filter_map(|step| if let Step::Position { walk } = step.0 { Some(walk) } else { None })
}

/// A program that only reads partial totals has no array for a source.
fn source_type(program: &Program, source: usize) -> DType {
    program.sources.get(source).map_or(program.dtype(), |source| source.dtype)
}

fn declare_uniforms(text: &mut String, program: &Program, space: &Space) {
    add_line!(
        text,
        "struct Uniforms {{ @size({}) settings: Settings, axes: array<Axis, RANK>,",
        4 * SETTINGS
    );
    for walk in 0..space.walks.len() {
        add_line!(text, "offset{walk}: u32,");
        (0..space.lengths.len()).for_each(|axis| add_line!(text, "stride{walk}_{axis}: u32,"));
    }
    for (number, &(step, dtype)) in program.steps.iter().enumerate() {
        if let Step::Constant(_) = step {
            add_line!(text, "number{number}: {},", stored(dtype));
        }
    }
    add_line!(text, "}}\n@group(0) @binding(0) var<uniform> u: Uniforms;");
}

/// `value_of` takes what each walk has reached.
fn declare_steps(text: &mut String, program: &Program) {
    text.push_str("fn value_of(");
    program
        .loads()
        .for_each(|(source, walk)| add_line!(text, "at{walk}: {},", stored(source_type(program, source))));
    positions(program).for_each(|walk| add_line!(text, "at{walk}: u32,"));
    add_line!(text, ") -> {} {{", stored(program.dtype()));
    for (number, &(step, to)) in program.steps.iter().enumerate() {
        let truth = if to == DType::Bool { " != 0u" } else { "" };
        let value = match step {
            Step::Constant(_) => format!("u.number{number}{truth}"),
            Step::Load { source, walk, part } if source_type(program, source).is_complex() => {
                format!("at{walk}[{part}]")
            }
            Step::Load { walk, .. } | Step::Position { walk } => format!("at{walk}{truth}"),
            Step::Convert(a) if to == DType::Bool => format!("!(r{a} == 0.0)"),
            Step::Convert(a) => format!("{}(r{a})", stored(to)),
            Step::Choose(mask, yes, no) => format!("select(r{no}, r{yes}, r{mask})"),
            Step::Unary(op, a) => format!("{}(r{a})", unary(op)),
            Step::Binary(op, a, b) => binary(op, program.steps[b].1, a, b),
        };
        add_line!(text, "let r{number} = {value};");
    }
    let results: Vec<String> = program.results.iter().map(|result| format!("r{result}")).collect();
    add_line!(text, "return {}({});\n}}", stored(program.dtype()), results.join(", "));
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
