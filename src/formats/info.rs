//! What `undula info` says of a file.

use std::path::Path;

use super::{Format, ReadOptions, array_reader, msh, rsf, segy};
use crate::array::{Array, Axis, DType};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::span::span;
use crate::runtime::units::{bytes, rounded};

/// What a file holds, in words: layout, axes, header ranges and anything odd.
pub fn info(runtime: &Runtime, path: &Path) -> Result<String> {
    let file = runtime.open(path)?;
    let title = format!("file      {}, {}", path.display(), bytes(file.len() as f64));
    let options = ReadOptions::default();
    let format = options.format_of(path)?;
    let history = if format == Format::Rsf { section("history", rsf::records(&file)?) } else { Vec::new() };
    let lines = match array_reader(format) {
        Some(read) => {
            read(runtime, &file, &options).and_then(|(array, kind)| describe_array(runtime, &array, &kind))
        }
        None if format == Format::Msh => msh::read(runtime, &file).map(|(mesh, kind)| {
            let first = vec![format!("format    {kind}"), format!("mesh      {}", mesh.counts())];
            [first, mesh.details(), section("warnings", mesh.seam())].concat()
        }),
        None => segy::open(runtime, file, format, &options, runtime.memory() / 8)
            .and_then(|opened| segy::describe(runtime, &opened)),
    };
    let lines = [vec![title], lines.map_err(|error| error.within(path.display()))?, history].concat();
    Ok(lines.join("\n"))
}

/// Items under a title, or nothing if there are none.
pub fn section(title: &str, items: impl IntoIterator<Item: std::fmt::Display>) -> Vec<String> {
    let mut items = items.into_iter().map(|item| format!("  {item}")).peekable();
    items.peek().map(|_| format!("\n{title}")).into_iter().chain(items).collect()
}

fn describe_array(runtime: &Runtime, array: &Array, kind: &str) -> Result<Vec<String>> {
    let mut lines = vec![format!("format    {kind}"), format!("shape     {:?}", array.shape())];
    for (number, (axis, &length)) in array.axes().iter().zip(array.shape()).enumerate() {
        if *axis != Axis::default() {
            let [first, last] = [0, length.saturating_sub(1)].map(|k| rounded(axis.coordinate(k), 10));
            let span = format!("{} {first} to {last} {}", axis.label, axis.unit);
            lines.push(format!("axis {number}    {}, step {}", span.trim(), rounded(axis.step, 10)));
        }
    }
    lines.push(format!("read as   {}", array.dtype().name()));
    let range = match array.dtype() {
        DType::Float32 => Some(value_range(array.host::<f32>(runtime)?.iter().map(|&value| value.into()))),
        dtype if dtype.is_complex() => None,
        _ => Some(value_range(array.host::<f64>(runtime)?.iter().copied())),
    };
    lines.extend(range.map(|range| format!("values    {range}")));
    Ok(lines)
}

/// The least and the greatest finite value, and how many are not finite.
pub fn value_range(values: impl Iterator<Item = f64>) -> String {
    let mut others = 0_u64;
    let counted = values.inspect(|value| others += u64::from(!value.is_finite()));
    let [least, greatest] = span(counted.filter(|value| value.is_finite()));
    let range = if least > greatest {
        "none finite".into()
    } else {
        format!("{} to {}", rounded(least, 6), rounded(greatest, 6))
    };
    if others == 0 { range } else { format!("{range}, and {others} NaN or infinite") }
}
