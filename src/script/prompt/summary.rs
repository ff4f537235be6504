//! Values as a prompt shows them: enough to tell whether they are what was wanted.

use rhai::Dynamic;

use crate::array::{Array, DType, Reduction, UnaryOp, unary};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::units::counted;
use crate::script::help::Home;
use crate::script::{Interpreter, Value, limits, show};
use crate::traces::Traces;

/// The headers that say where traces are.
const GEOMETRY: [&str; 12] =
    ["fldr", "tracf", "cdp", "iline", "xline", "offset", "sx", "sy", "gx", "gy", "cdpx", "cdpy"];
/// Reading every header of a large survey would hold the prompt up.
const MOST_HEADERS: usize = 20_000;
const MOST_ITEMS: usize = 40;
const MOST_CHARACTERS: usize = 4000;
/// A list or map that is longer than this has a line for each item.
const LINE: usize = 100;

impl Interpreter {
    pub fn summary(&self, value: &Value) -> Result<String> {
        limits::check_value(&value.0)?;
        let (runtime, value) = (&self.host.runtime, &value.0);
        if let Some(array) = value.read_lock::<Array>() {
            let statistics = if array.is_shown_whole() { None } else { Some(statistics(runtime, &array)?) };
            Ok([Some(array.text()?), statistics].into_iter().flatten().collect::<Vec<_>>().join("\n"))
        } else if let Some(traces) = value.read_lock::<Traces>() {
            Ok(format!("{}{}", *traces, header_ranges(runtime, &traces)?))
        } else {
            Ok(shortened(&listing(value).unwrap_or_else(|| show::text(value)), MOST_CHARACTERS))
        }
    }

    /// What has been defined, as the way to write it and what it is. Nothing is computed.
    pub fn inventory(&self) -> Vec<[String; 2]> {
        let mut variables: Vec<_> = self.scope.iter_raw().collect();
        variables.sort_by_key(|(name, ..)| *name);
        let variables = variables.into_iter().map(|(name, is_constant, value)| {
            [
                format!("{}{name}", if is_constant { "const " } else { "" }),
                shortened(&show::brief(value), LINE),
            ]
        });
        let mut own: Vec<_> = self.entries().into_iter().filter(|entry| entry.home == Home::Own).collect();
        own.sort_by(|a, b| a.signature.cmp(&b.signature));
        let own =
            own.into_iter().map(|it| [format!("fn {}", it.signature), it.doc.lines().take(1).collect()]);
        let imports = self
            .imports
            .iter()
            .map(|it| [format!("{}::", it.label()), it.recipe.parsed.source.name().into()]);
        variables.chain(own).chain(imports).collect()
    }
}

fn statistics(runtime: &Runtime, array: &Array) -> Result<String> {
    let of = |array: &Array, reduction| -> Result<String> {
        Ok(format!("{:.5}", array.reduce(runtime, reduction, None)?.scalar().expect("all of it was reduced")))
    };
    if array.dtype() == DType::Bool {
        return Ok(format!("{} of {} are true", of(array, Reduction::Sum)?, array.count()));
    }
    let (what, real) = match array.dtype().is_complex() {
        true => ("magnitude: ", unary(runtime, UnaryOp::Abs, array)?),
        false => ("", array.clone()),
    };
    let [least, most, mean] =
        [Reduction::NanMin, Reduction::NanMax, Reduction::NanMean].map(|it| of(&real, it));
    let last = match &of(&unary(runtime, UnaryOp::IsNan, &real)?, Reduction::Sum)?[..] {
        "0" => format!("std {}", of(&real, Reduction::Deviation(0.0))?),
        count => format!("and {count} NaN"),
    };
    Ok(format!("{what}min {}, max {}, mean {}, {last}", least?, most?, mean?))
}

/// A line for each header of the geometry that is not all zero, and for each that a script has set.
fn header_ranges(runtime: &Runtime, traces: &Traces) -> Result<String> {
    let count = traces.len().min(MOST_HEADERS);
    let spread = || (0..count).map(|index| index * (traces.len() - 1) / (count - 1)).collect();
    let sample = if count < traces.len() { traces.select(spread())? } else { traces.clone() };
    let added = traces.assigned_names().filter(|name| !GEOMETRY.contains(name));
    let names: Vec<&str> = GEOMETRY.into_iter().chain(added).filter(|_| count > 0).collect();
    let mut rows = Vec::new();
    for (name, column) in names.iter().zip(sample.column_list(runtime, &names)?) {
        let values = column.cast::<f64>()?;
        let ends = [f64::min, f64::max].map(|pick| values.iter().copied().fold(f64::NAN, pick));
        let [least, most] = ends.map(|end| crate::runtime::units::rounded(end, 10));
        if ends != [0.0; 2] || !GEOMETRY.contains(name) {
            rows.push((name, if least == most { least } else { format!("{least} to {most}") }));
        }
    }
    let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    let mut text: String = rows.iter().map(|(name, range)| format!("\n  {name:width$}  {range}")).collect();
    if count < traces.len() && !rows.is_empty() {
        text += &format!("\n  (over {}, evenly spread)", counted(count, "trace"));
    }
    Ok(text)
}

/// A list or a map, with the arrays in it named but not written out.
fn listing(value: &Dynamic) -> Option<String> {
    let item = |value: &Dynamic| match listing(value) {
        Some(text) if !text.contains('\n') => text,
        _ => show::brief(value),
    };
    let (open, close, count, mut items): (_, _, _, Vec<String>) =
        match (value.as_array_ref(), value.as_map_ref()) {
            (Ok(list), _) => ("[", "]", list.len(), list.iter().take(MOST_ITEMS).map(item).collect()),
            (_, Ok(map)) => {
                let entries = map
                    .iter()
                    .take(MOST_ITEMS)
                    .map(|(key, value)| format!("{:?}: {}", key.as_str(), item(value)));
                ("#{", "}", map.len(), entries.collect())
            }
            _ => return None,
        };
    items.extend((count > MOST_ITEMS).then(|| format!("... {} more", count - MOST_ITEMS)));
    let line = format!("{open}{}{close}", items.join(", "));
    let is_of_numbers = open == "[" && items.iter().all(|item| item.len() < 25);
    Some(if line.len() <= LINE || is_of_numbers {
        line
    } else {
        format!("{open}\n  {}\n{close}", items.join(",\n  "))
    })
}

fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => {
            format!("{}... ({} more)", &text[..end], counted(text[end..].chars().count(), "character"))
        }
        None => text.to_owned(),
    }
}
