//! The headers that order and label traces in a picture.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use super::options::Options;
use crate::array::{Array, Axis};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::traces::Traces;

/// More gathers than this are drawn as one section.
const MOST_GATHERS: usize = 32;
/// Runs with fewer traces than this, on average, are not gathers.
const LEAST_FOLD: usize = 3;

/// They are read together, so that a file's headers are read once.
pub const USUAL_HEADERS: [&str; 7] = ["iline", "xline", "offset", "cdp", "fldr", "tracf", "trid"];

/// A value for each trace that is shown.
#[derive(Clone)]
pub struct Header {
    pub name: String,
    pub unit: String,
    pub values: Vec<f64>,
}

impl Header {
    /// The values of these traces.
    pub fn of(&self, numbers: &[usize]) -> Self {
        let values = numbers.iter().map(|&number| self.values[number]).collect();
        Self { name: self.name.clone(), unit: self.unit.clone(), values }
    }

    /// An axis whose coordinates are the header's values.
    pub fn axis(&self) -> Axis {
        let is_whole = self.values.iter().all(|value| value.fract() == 0.0);
        Axis::new(&self.name, &self.unit, 0.0, if is_whole { 1.0 } else { 0.5 })
    }
}

/// The runs of equal values, if they make a few gathers.
pub fn gathers(values: &[f64]) -> Vec<Range<usize>> {
    let mut done = 0;
    let runs = values.chunk_by(|a, b| a == b).take(MOST_GATHERS + 1).map(|run| {
        done += run.len();
        done - run.len()..done
    });
    let runs: Vec<_> = runs.collect();
    if (2..=MOST_GATHERS.min(values.len() / LEAST_FOLD)).contains(&runs.len()) { runs } else { Vec::new() }
}

/// Whether values only rise or only fall.
fn is_in_order(values: &[f64]) -> bool {
    values.first() != values.last() && (values.is_sorted() || values.iter().rev().is_sorted())
}

pub struct Labels {
    /// The traces that are shown, unless that is all of them in their own order.
    pub rows: Option<Vec<usize>>,
    /// What part of the traces those are.
    pub part: Option<String>,
    /// The header that runs across the picture.
    pub outer: Option<Header>,
    /// If that one makes gathers, the header that runs across each.
    pub inner: Option<Header>,
}

impl Labels {
    pub fn of(runtime: &Runtime, traces: &Traces, options: &Options) -> Result<Self> {
        let [iline, xline, ..] = traces.columns(runtime, USUAL_HEADERS)?;
        let (rows, part) = match &options.gather {
            Some(name) => (Some(traces.gathers(runtime, &[name])?.concat()), None),
            None => middle_inline(runtime, &iline, &xline)?.unzip(),
        };
        let header = |name: &str| -> Result<Header> {
            let all = traces.column(runtime, name)?.host::<f64>(runtime)?;
            let values = match &rows {
                Some(rows) => rows.iter().map(|&row| all[row]).collect(),
                None => all.iter().copied().collect(),
            };
            let is_length = ["offset", "sx", "sy", "gx", "gy", "cdpx", "cdpy"].contains(&name);
            let unit = if is_length { traces.length_unit() } else { "" };
            Ok(Header { name: name.to_owned(), unit: unit.to_owned(), values })
        };
        let first_that = |names: &[&str], suits: &dyn Fn(&[f64]) -> bool| {
            let mut headers = names.iter().map(|name| header(name));
            headers.find(|header| header.as_ref().ok().is_none_or(|header| suits(&header.values))).transpose()
        };

        let ilines = header("iline")?.values;
        let is_inline = ilines[0] != 0.0 && ilines.iter().all(|&number| number == ilines[0]);
        let usual = &["xline", "offset", "cdp", "xline", "iline", "fldr"][usize::from(!is_inline)..];
        let key = options.key.as_deref().map(header).transpose()?;
        let outer = match &options.gather {
            Some(name) => Some(header(name)?),
            None => match first_that(usual, &is_in_order)? {
                None => first_that(&["fldr", "cdp"], &|values| !gathers(values).is_empty())?,
                found => found,
            },
        };
        let runs = outer.as_ref().map_or_else(Vec::new, |outer| gathers(&outer.values));
        let varies_within = |values: &[f64]| {
            runs.iter().any(|run| values[run.clone()].iter().any(|&value| value != values[run.start]))
        };
        let (outer, key) = match key {
            Some(key)
                if varies_within(&key.values) && (options.gather.is_some() || !is_in_order(&key.values)) =>
            {
                (outer, Some(key))
            }
            // Gathers that are asked for keep their labels, unless there is only one.
            Some(_)
                if options.gather.is_some()
                    && outer.as_ref().is_some_and(|outer| is_in_order(&outer.values)) =>
            {
                (outer, None)
            }
            Some(key) => (Some(key), None),
            None => (outer, None),
        };
        let runs = outer.as_ref().map_or_else(Vec::new, |outer| gathers(&outer.values));
        let orders_each =
            |values: &[f64]| runs.iter().all(|run| run.len() == 1 || is_in_order(&values[run.clone()]));
        let inner = match key {
            None if !runs.is_empty() => first_that(&["offset", "tracf", "xline", "cdp"], &orders_each)?,
            key => key,
        };
        Ok(Self { rows, part, outer, inner })
    }
}

/// If the traces cover an area, the rows of the middle inline in order of crossline, and a note that says so.
fn middle_inline(runtime: &Runtime, iline: &Array, xline: &Array) -> Result<Option<(Vec<usize>, String)>> {
    let (iline, xline) = (iline.host::<i64>(runtime)?, xline.host::<i64>(runtime)?);
    let mut bins = HashSet::new();
    let (mut ilines, mut xlines) = (BTreeSet::new(), HashSet::new());
    for (&i, &j) in iline.iter().zip(&xline) {
        if bins.insert((i, j)) {
            ilines.insert(i);
            xlines.insert(j);
        }
    }
    // A line that crosses a grid passes through fewer bins than this.
    if bins.len() < ilines.len() + xlines.len() {
        return Ok(None);
    }
    Ok(ilines.iter().nth(ilines.len() / 2).map(|&middle| {
        let mut rows: Vec<usize> = (0..iline.len()).filter(|&row| iline[row] == middle).collect();
        rows.sort_by_key(|&row| xline[row]);
        (rows, format!("iline {middle}, the middle of {} inlines", ilines.len()))
    }))
}
