//! Whether traces are one gather or section, many gathers, or a cube.

use num_complex::Complex64 as Point;

use crate::array::Array;
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::traces::Traces;

/// A header that numbers gathers, what they are called, and headers that change within one.
const GATHERS: [(&str, &str, &[&str]); 4] = [
    ("fldr", "shots", &["tracf", "offset", "gx"]),
    ("ep", "shots", &["tracf", "offset", "gx"]),
    ("cdp", "midpoint gathers", &["offset"]),
    ("sx", "shots", &["gx"]),
];
/// Traces in the usual gather. Fewer share a number by chance, as when bins are coarser than a shot's midpoints.
const FEWEST_IN_A_GATHER: usize = 3;
/// The same where each trace has a `cdp` of its own, since a stack may keep the shot numbers of its first traces.
const FEWEST_AT_FOLD_ONE: usize = 8;
/// A path this many times longer than its reach turns back, as the lines of an area do.
const MOST_WINDING: f64 = 2.0;

fn distinct<T: Ord>(values: impl Iterator<Item = T>) -> usize {
    let mut values: Vec<T> = values.collect();
    values.sort_unstable();
    values.dedup();
    values.len()
}

/// The live traces' values of some headers, as bits that are equal where the values are.
fn live_values(runtime: &Runtime, traces: &Traces, names: &[&str]) -> Result<Vec<Vec<u64>>> {
    let columns = traces.column_list(runtime, names)?;
    let dead = traces.dead(runtime)?;
    let live = |column: &Array| {
        let values = column.cast::<f64>()?;
        Ok(values
            .iter()
            .zip(&dead)
            .filter(|(_, dead)| !**dead)
            .map(|(value, _)| (value + 0.0).to_bits())
            .collect())
    };
    columns.iter().map(live).collect()
}

/// Whether `iline` and `xline` number more bins than a line could cross.
pub fn covers_an_area(runtime: &Runtime, traces: &Traces) -> Result<bool> {
    let numbers = live_values(runtime, traces, &Traces::LINE_NUMBERS)?;
    let lines = distinct(numbers[0].iter()) + distinct(numbers[1].iter());
    Ok(distinct(numbers[0].iter().zip(&numbers[1])) >= lines.max(1))
}

/// Where live traces of one offset lie, in order of `cdp`. None unless the headers give each a place of its own.
fn places(runtime: &Runtime, traces: &Traces) -> Result<Option<Vec<Point>>> {
    let columns = live_values(runtime, traces, &["cdp", "offset", "cdpx", "cdpy", "sx", "sy", "gx", "gy"])?;
    if distinct(columns[1].iter()) != 1 {
        return Ok(None);
    }
    let value = |column: usize, row: usize| f64::from_bits(columns[column][row]);
    let point = |x: usize, row: usize| Point::new(value(x, row), value(x + 1, row));
    let mut rows = Vec::from_iter(0..columns[0].len());
    rows.sort_by(|&a, &b| value(0, a).total_cmp(&value(0, b)));
    let centres = Vec::from_iter(rows.iter().map(|&row| point(2, row)));
    let midpoints = Vec::from_iter(rows.iter().map(|&row| (point(4, row) + point(6, row)) / 2.0));
    Ok([centres, midpoints].into_iter().find(|points| points.windows(2).all(|pair| pair[0] != pair[1])))
}

/// The length of a path, over the distance from its start to its furthest point.
fn winding(points: &[Point]) -> f64 {
    let length: f64 = points.windows(2).map(|pair| (pair[1] - pair[0]).norm()).sum();
    length / points.iter().map(|point| (point - points[0]).norm()).fold(f64::MIN_POSITIVE, f64::max)
}

/// Whether points spread across their main direction by over a tenth as much as along it.
fn is_broad(points: &[Point]) -> bool {
    let centre = points.iter().sum::<Point>() / points.len() as f64;
    let squares = || points.iter().map(|point| (point - centre).powi(2));
    squares().sum::<Point>().norm() < 0.98 * squares().map(Point::norm).sum::<f64>()
}

/// Refuses traces whose neighbours in order are not all neighbours on the ground. `call` is how the hint shows
/// the operation, as in "fk_filter(1500)".
pub fn check_one_line(runtime: &Runtime, traces: &Traces, call: &str) -> Result<()> {
    const NAMES: [&str; 7] = ["fldr", "ep", "cdp", "sx", "tracf", "offset", "gx"];
    let columns = live_values(runtime, traces, &NAMES)?;
    let column = |name: &str| &columns[NAMES.iter().position(|known| *known == name).expect("it is listed")];
    let is_fold_one = distinct(column("cdp").iter()) == column("cdp").len();
    let fewest = if is_fold_one { FEWEST_AT_FOLD_ONE } else { FEWEST_IN_A_GATHER };
    let places = places(runtime, traces)?;
    let is_section = is_fold_one && places.as_deref().is_some_and(|places| winding(places) < MOST_WINDING);
    for (key, noun, within) in GATHERS.into_iter().filter(|_| !is_section) {
        let gathers = distinct(column(key).iter());
        let members = |name: &&str| distinct(column(key).iter().zip(column(name)));
        if gathers > 1 && within.iter().any(|name| members(name) >= fewest * gathers) {
            let or_stack = match is_fold_one && distinct(column("offset").iter()) == 1 {
                true => format!("; or if they are one stacked line, set t[\"{key}\"] = 0"),
                false => String::new(),
            };
            bail!("these traces are {gathers} {noun} by `{key}`, and would be run together as one";
                hint: "take one at a time, as in t.map_gathers(\"{key}\", |gather| gather.{call}){or_stack}");
        }
    }
    if covers_an_area(runtime, traces)? {
        bail!("these traces cover an area of `iline` and `xline`, and would be run together as one line";
            hint: "take one at a time, as in t.map_gathers(\"iline\", |line| line.{call})");
    }
    // No error, as the places of a true line may be noisy.
    if places.is_some_and(|places| winding(&places) > 2.0 * MOST_WINDING && is_broad(&places))
        && runtime.is_news("an area was taken as a line")
    {
        runtime.warn(format!(
            "{call}: the coordinates cover an area, but with no `iline` and `xline` the traces are taken as one line; \
             if the file holds line numbers, say where, as in read(path, #{{ headers: #{{ iline: 9, xline: 21 }} }})"
        ));
    }
    Ok(())
}
