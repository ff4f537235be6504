//! The WGSL that makes a shader of a user's function.

use std::fmt::Write;

use super::function::Signature;
use super::values::{Kind, Scalar};
use super::{Input, Outside};

const FRAME: &str = include_str!("../../../shaders/kernel.wgsl");

pub const THREADS: usize = 128;
/// Words at the start of the uniform that `FRAME` reads.
pub const HEADER: usize = 3;
/// In place of a site in the report.
pub const LOOP_WAS_CUT: u32 = u32::MAX;

/// An array `x`, which the function sees as `x_shape` and, if it is read, as `x(i, j)`.
pub struct Reader<'a> {
    pub input: &'a Input,
    pub is_read: bool,
}

impl Reader<'_> {
    fn rank(&self) -> usize {
        self.input.array.shape().len()
    }

    fn indexes(&self) -> String {
        (0..self.rank()).map(|axis| format!("undula_{axis}: i32, ")).collect()
    }
}

/// The names and lengths of the shapes, in the order of the uniform.
fn shapes(readers: &[Reader], rank: usize) -> Vec<(String, usize)> {
    let own = readers.iter().map(|reader| (format!("{}_shape", reader.input.name), reader.rank()));
    [("undula_shape".to_owned(), rank)].into_iter().chain(own).filter(|&(_, rank)| rank > 0).collect()
}

fn declare_shapes(readers: &[Reader], rank: usize) -> String {
    let declare = |(name, rank): (String, usize)| format!("var<private> {name}: array<i32, {rank}>;\n");
    shapes(readers, rank).into_iter().map(declare).collect::<String>()
}

/// An argument called `result` keeps the name `result_shape` for itself.
fn name_the_result(text: String, readers: &[Reader]) -> String {
    let is_taken = readers.iter().any(|reader| reader.input.name == "result");
    if is_taken { text } else { text.replace("undula_shape", "result_shape") }
}

/// Enough for the user's own text to be checked.
pub fn declarations(readers: &[Reader], rank: usize) -> String {
    let mut text = declare_shapes(readers, rank);
    for reader in readers.iter().filter(|reader| reader.is_read) {
        let (name, element) = (&reader.input.name, Kind::of_elements(reader.input).name());
        let _ = writeln!(text, "fn {name}({}) -> {element} {{ return {element}(); }}", reader.indexes());
    }
    name_the_result(text, readers)
}

/// Bindings 0 and 1 are the uniform and the report. Then come the results, then the arrays that are read.
pub fn shader(entry: &str, signature: &Signature, readers: &[Reader], outside: Outside) -> String {
    let rank = signature.positions.len();
    let mut text = declare_shapes(readers, rank);
    let (mut body, mut words) = (String::new(), HEADER);
    let mut next = |scalar: Scalar| {
        let word = format!("undula_words[{}][{}]", words / 4, words % 4);
        words += 1;
        if scalar == Scalar::Bool {
            format!("({word} != 0u)")
        } else {
            format!("bitcast<{}>({word})", scalar.name())
        }
    };
    for (name, rank) in shapes(readers, rank) {
        (0..rank).for_each(|axis| body += &format!("{name}[{axis}] = {};\n", next(Scalar::Signed)));
    }
    body += "var undula_rest = undula_element;\n";
    for axis in (0..rank).rev() {
        let _ = writeln!(body, "let undula_{axis} = undula_rest % u32(undula_shape[{axis}]);");
        let _ = writeln!(body, "undula_rest /= u32(undula_shape[{axis}]);");
    }
    let mut arguments = Vec::new();
    for (axis, kind) in signature.positions.iter().enumerate() {
        // A spectrum's negative frequencies start again at `jump`.
        let [origin, step, restart] = [(); 3].map(|()| next(Scalar::Float));
        let (jump, index) = (next(Scalar::Unsigned), format!("undula_{axis}"));
        arguments.push(if kind.scalar == Scalar::Float {
            format!("select({restart} + f32({index} - {jump}) * {step}, {origin} + f32({index}) * {step}, {jump} > {index})")
        } else {
            format!("{}({index})", kind.name())
        });
    }
    for (_, kind) in &signature.numbers {
        let parts: Vec<_> = (0..kind.width).map(|_| next(kind.scalar)).collect();
        arguments.push(format!("{}({})", kind.name(), parts.join(", ")));
    }
    let _ = writeln!(body, "let undula_value = {entry}({});", arguments.join(", "));

    for (binding, (member, kind)) in (2..).zip(&signature.results) {
        let (stored, width) = (stored(kind.scalar), kind.width);
        let _ = writeln!(
            text,
            "@group(0) @binding({binding}) var<storage, read_write> undula_at{binding}: array<{stored}>;"
        );
        let member = member.as_ref().map_or(String::new(), |member| format!(".{member}"));
        for part in 0..width {
            let component = if width > 1 { format!("[{part}]") } else { String::new() };
            let value = format!("{stored}(undula_value{member}{component})");
            let _ = writeln!(body, "undula_at{binding}[undula_element * {width}u + {part}u] = {value};");
        }
    }
    let read = || readers.iter().filter(|reader| reader.is_read);
    for (binding, reader) in (2 + signature.results.len()..).zip(read()) {
        text += &accessor(reader, binding, outside);
    }
    let constants = [
        ("THREADS", THREADS),
        ("LOOP_WAS_CUT", LOOP_WAS_CUT as usize),
        ("FOURS", words.div_ceil(4)),
        ("MOST_AXES", read().map(Reader::rank).max().unwrap_or(1)),
    ];
    text.extend(constants.map(|(name, value)| format!("const UNDULA_{name} = {value}u;\n")));
    name_the_result(format!("{text}fn undula_fill(undula_element: u32) {{\n{body}}}\n{FRAME}"), readers)
}

fn stored(scalar: Scalar) -> &'static str {
    if scalar == Scalar::Bool { "u32" } else { scalar.name() }
}

fn accessor(reader: &Reader, binding: usize, outside: Outside) -> String {
    let (name, kind) = (&reader.input.name, Kind::of_elements(reader.input));
    let (element, held) = (kind.name(), if kind.is_complex { "vec2<f32>" } else { stored(kind.scalar) });
    let mut body = "var undula_at = 0u;\nvar undula_inside = true;\n".to_owned();
    for axis in 0..reader.rank() {
        let (index, length) = (format!("undula_{axis}"), format!("{name}_shape[{axis}]"));
        let moved = match outside {
            Outside::Raise | Outside::Constant => index,
            Outside::Nearest => {
                format!("select(select({index}, {length} - 1, {index} >= {length}), 0, {index} < 0)")
            }
            Outside::Wrap => format!("undula_wrap({index}, {length})"),
        };
        let _ = writeln!(body, "undula_inside &= u32({moved}) < u32({length});");
        let _ = writeln!(body, "undula_at = undula_at * u32({length}) + u32({moved});");
    }
    if outside == Outside::Raise {
        let notes: String =
            (0..reader.rank()).map(|axis| format!("undula_index[{axis}] = undula_{axis}; ")).collect();
        let _ = writeln!(
            body,
            "if !undula_inside & (undula_fault == 0u) {{ undula_fault = undula_site; {notes}}}"
        );
    }
    format!(
        "@group(0) @binding({binding}) var<storage, read> undula_at{binding}: array<{held}>;
        fn {name}(undula_site: u32, {}) -> {element} {{
            {body}return select({element}(), {element}(undula_at{binding}[undula_at]), undula_inside);
        }}\n",
        reader.indexes()
    )
}
