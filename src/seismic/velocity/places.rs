//! Where each trace of some data lies among a velocity's functions.

use std::collections::HashMap;
use std::sync::Arc;

use num_complex::Complex64;

use super::Keys;
use super::locator::{Locator, Place, distinct, scant_cover};
use crate::array::{Array, Axis};
use crate::error::{Error, Result, bail};
use crate::runtime::Runtime;
use crate::runtime::span::span;
use crate::runtime::units::rounded;
use crate::seismic::migrate::Chart;
use crate::traces::{Data, Traces, header_scale};

const COORDINATES: &[&str] = &["cdpx", "cdpy"];
/// No map reaches so far, and fitting a line to larger coordinates could overflow.
const FARTHEST: f64 = 1e15;
/// How many bins tell whether numbers and coordinates agree.
const SAMPLED_BINS: usize = 1024;

fn is_zero(values: &[f64]) -> bool {
    values.iter().all(|&value| value == 0.0)
}

/// A header, or for an array the axis that stands for it.
fn header(runtime: &Runtime, data: &Data, name: &str) -> Result<Vec<f64>> {
    let values = data.header(runtime, name);
    let [label, source, group] = match name {
        "cdpx" => ["x", "sx", "gx"],
        "cdpy" => ["y", "sy", "gy"],
        _ => return values,
    };
    match (data, values) {
        (Data::Array(array), Err(_)) if array.axes().iter().all(|axis| axis.name() != name) => {
            data.header(runtime, label)
        }
        (Data::Traces(_), Ok(values)) if is_zero(&values) => {
            // A stack may have its positions in the sources' headers alone.
            let is_unset = |name| data.header(runtime, name).is_ok_and(|values| is_zero(&values));
            if ["gx", "gy", "offset"].into_iter().all(is_unset) {
                return data.header(runtime, source);
            }
            let ends = data.header(runtime, source)?.into_iter().zip(data.header(runtime, group)?);
            Ok(ends.map(|(source, group)| (source + group) / 2.0).collect())
        }
        (_, values) => values,
    }
}

fn places_from(len: usize, names: &[&str], read: impl Fn(&str) -> Result<Vec<f64>>) -> Result<Vec<Place>> {
    let mut places = vec![[0.0; 2]; len];
    for (k, name) in names.iter().enumerate() {
        places.iter_mut().zip(read(name)?).for_each(|(place, value)| place[k] = value);
    }
    Ok(places)
}

fn places(runtime: &Runtime, data: &Data, names: &[&str]) -> Result<Vec<Place>> {
    places_from(data.len(), names, |name| header(runtime, data, name))
}

/// With an image's bin numbers as the data had them, since those are what a velocity is given in.
fn survey_places(runtime: &Runtime, data: &Data, names: &[&str]) -> Result<Vec<Place>> {
    places_from(data.len(), names, |name| match COORDINATES.contains(&name) {
        true => header(runtime, data, name),
        false => data.survey_header(runtime, name),
    })
}

/// The data's places by the headers that the velocity's `own` are in.
pub fn places_among(runtime: &Runtime, data: &Data, names: &[&str], own: &[Place]) -> Result<Vec<Place>> {
    let listed = names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(" and ");
    let in_context = |error: Error| error.within(format_args!("the velocity is located by {listed}"));
    let places = survey_places(runtime, data, names).map_err(in_context)?;
    let [ours, theirs] = [own, &places].map(|all| [0, 1].map(|k| span(all.iter().map(|place| place[k]))));
    let reach = ours.map(|[low, high]| high - low);
    // Across a line, coordinates only scatter.
    let least = if names == COORDINATES { 0.1 * reach[0].max(reach[1]) } else { 0.0 };
    let keys = || (0..names.len()).filter(|&k| reach[k] > least && !places.is_empty());
    let apart =
        keys().find(|&k| theirs[k][0] > ours[k][1] + reach[k] || theirs[k][1] < ours[k][0] - reach[k]);
    let is_unset = theirs == [[0.0; 2]; 2];
    if is_unset && ours.iter().any(|&[low, high]| low > 0.0 || high < 0.0) {
        bail!("the velocity is located by {listed}, but every trace has 0 there";
            hint: "number the traces' bins with `bin_midpoints`, or read those headers from other bytes, \
                   as in read(path, #{{ headers: #{{ {}: 9 }} }})", names[0]);
    }
    let ends = |k: usize| [ours[k], theirs[k]].map(|ends| ends.map(|end| rounded(end, 9)).join(" to "));
    let warning = if let Some(k) = apart {
        let ([ours, theirs], name) = (ends(k), names[k]);
        format!("the velocity has `{name}` {ours}, far from the traces' {theirs}; its nearest end is used")
    } else if is_unset && places.len() > 1 {
        format!("every trace has 0 in {listed}, so all take the velocity there; `bin_midpoints` numbers them")
    } else if let Some((k, percent)) = keys().find_map(|k| Some((k, scant_cover(own, &places, k)?))) {
        let ([ours, theirs], name) = (ends(k), names[k]);
        format!(
            "the velocity has `{name}` {ours}, which covers only {percent}% of the traces, from {theirs}; \
             the rest take its nearest end"
        )
    } else {
        return Ok(places);
    };
    if runtime.is_news(&warning) {
        runtime.warn(warning);
    }
    Ok(places)
}

type Located = (Arc<Locator>, Vec<Place>);

/// So many functions, each for an equal share of the data's traces in turn.
fn in_order(functions: usize, data: &Data) -> Result<Located> {
    let own: Vec<Place> = (0..functions).map(|function| [function as f64, 0.0]).collect();
    let places = (0..data.len()).map(|row| own[row / (data.len() / functions)]).collect();
    Ok((Arc::new(Locator::new(&own)?), places))
}

/// A velocity with the data's own headers, as `velocity_field` gives it, goes trace by trace. Any other goes by bin
/// numbers, which follow a crooked line or a turned grid, unless coordinates that both have do not bear them out.
pub fn locate_traces(runtime: &Runtime, velocity: &Traces, data: &Data) -> Result<Located> {
    let velocity = Data::Traces(velocity.clone());
    let (mut is_twin, mut choices) = (velocity.len() == data.len(), Vec::new());
    for names in [Keys::Lines.names(), Keys::Cdp.names(), COORDINATES] {
        let (own, theirs) =
            (places(runtime, &velocity, names)?, places(runtime, data, names).unwrap_or_default());
        is_twin &= is_zero(own.as_flattened()) || theirs == own;
        let own = survey_places(runtime, &velocity, names)?;
        let mut sorted = own.clone();
        sorted.sort_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
        if sorted.windows(2).all(|pair| pair[0] != pair[1]) {
            choices.push((is_zero(theirs.as_flattened()), names, own));
        }
    }
    if is_twin {
        return in_order(data.len(), data);
    }
    let sites =
        choices.iter().find(|choice| !choice.0 && choice.1 == COORDINATES).map(|choice| choice.2.clone());
    // Headers that are 0 on all of the data are the last resort.
    choices.sort_by_key(|choice| choice.0);
    let mut failure = Error::new("no header tells the velocity's traces apart")
        .hint("give each its own `cdpx` and `cdpy`, `iline` and `xline`, or `cdp`");
    for (_, names, own) in choices {
        let locator = if names == COORDINATES { None } else { Some(Locator::new(&own)?) };
        if let (Some(locator), Some(sites)) = (&locator, &sites) {
            let numbers = survey_places(runtime, data, names).unwrap_or_default();
            let points = places(runtime, data, COORDINATES)?;
            if !are_borne_out(locator, [&own, sites], [&numbers, &points]) {
                continue;
            }
        }
        match (places_among(runtime, data, names, &own), locator) {
            (Ok(places), Some(locator)) => return Ok((Arc::new(locator), places)),
            (Ok(points), None) if own.as_flattened().iter().all(|value| value.abs() < FARTHEST) => {
                let chart = Chart::around(&own, &places(runtime, &velocity, Keys::Lines.names())?, &points);
                let places = points.into_iter().map(|point| chart.place(point)).collect();
                return Ok((Arc::new(Locator::new(&chart.sites)?), places));
            }
            (Ok(points), None) => return Ok((Arc::new(Locator::new(&own)?), points)),
            (Err(error), _) => failure = error,
        }
    }
    Err(failure)
}

/// Whether the data's bins lie on the map near the functions that their numbers put them between.
/// The velocity and the data each come as their numbers, and then their coordinates.
fn are_borne_out(locator: &Locator, [own, sites]: [&[Place]; 2], [numbers, points]: [&[Place]; 2]) -> bool {
    let spans = [0, 1].map(|k| span(own.iter().map(|place| place[k])));
    let is_inside = |place: &&Place| (0..2).all(|k| (spans[k][0]..=spans[k][1]).contains(&place[k]));
    let sampled =
        numbers.iter().filter(is_inside).step_by(numbers.iter().filter(is_inside).count() / SAMPLED_BINS + 1);
    // On a crooked line, a bin's midpoints scatter widely about their mean.
    let mut bins: HashMap<_, _> =
        sampled.map(|number| (number.map(f64::to_bits), (Complex64::ZERO, 0.0))).collect();
    for (number, &[x, y]) in numbers.iter().zip(points) {
        if let Some((sum, count)) = bins.get_mut(&number.map(f64::to_bits)) {
            (*sum, *count) = (*sum + Complex64::new(x, y), *count + 1.0);
        }
    }
    let site = |k: usize| Complex64::new(sites[k][0], sites[k][1]);
    let agrees = |&(number, &(sum, count)): &(&[u64; 2], &(Complex64, f64))| {
        let blend = locator.blend(number.map(f64::from_bits));
        let nearest = blend.iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |corner| corner.0);
        let shift: Complex64 =
            blend.iter().map(|&(k, share)| (site(k) - site(nearest)) * f64::from(share)).sum();
        // The line may stray from the chord between two sites.
        let beside = [nearest.wrapping_sub(1), nearest + 1].into_iter().filter(|&k| k < sites.len());
        let spacing = beside.map(|k| (site(k) - site(nearest)).norm()).fold(f64::INFINITY, f64::min);
        (site(nearest) + shift - sum / count).norm() <= 0.5 * spacing
    };
    10 * bins.iter().filter(agrees).count() > 9 * bins.len()
}

/// An axis that only counts has a function for each bin of the data, or for each trace.
pub fn locate_array(runtime: &Runtime, velocity: &Array, data: &Data) -> Result<Located> {
    let shape = &velocity.shape()[..velocity.shape().len() - 1];
    let (axes, functions) = (&velocity.axes()[..shape.len()], shape.iter().product::<usize>());
    let bins = if shape.len() == 1 { Keys::Cdp.names() } else { Keys::Lines.names() };
    let crossings = |lines: &[Vec<f64>]| -> Vec<Place> {
        let second = lines.get(1).map_or(&[0.0][..], Vec::as_slice);
        lines[0].iter().flat_map(|&i| second.iter().map(move |&j| [i, j])).collect()
    };
    let names_no_header = |axis: &Axis| axis.is_index() && axis.label.is_empty() || axis.name() == "trace";
    if axes.iter().all(names_no_header) {
        let places = places(runtime, data, bins).unwrap_or_default();
        let lines: Vec<_> = (0..shape.len()).map(|k| distinct(places.iter().map(|place| place[k]))).collect();
        if lines.iter().map(Vec::len).eq(shape.iter().copied()) {
            return Ok((Arc::new(Locator::new(&crossings(&lines))?), places));
        }
        if data.len() == functions || data.leading_shape().starts_with(shape) {
            return in_order(functions, data);
        }
        bail!("the velocity has the shape {:?}, which is neither a function for each bin nor one for each trace", velocity.shape();
            hint: "say where its functions lie, as in with_axes([#{{ label: \"cdp\", origin: 100, step: 50 }}, ..])");
    }
    let (mut names, mut lines) = (Vec::new(), Vec::new());
    for (k, (axis, &count)) in axes.iter().zip(shape).enumerate() {
        let name = match axis.name().as_str() {
            "x" => "cdpx",
            "y" => "cdpy",
            "" => COORDINATES[k],
            other => other,
        }
        .to_owned();
        let scale = header_scale(axis, &name).map_err(|error| error.within("the velocity"))?;
        names.push(name);
        let line: Vec<f64> = (0..count).map(|index| scale * axis.coordinate(index)).collect();
        if !line.iter().all(|value| value.is_finite()) || line.windows(2).any(|pair| pair[0] == pair[1]) {
            bail!("the velocity's axis {k} cannot run from {} in steps of {}", axis.origin, axis.step);
        }
        lines.push(line);
    }
    let (names, own): (Vec<&str>, _) = (names.iter().map(String::as_str).collect(), crossings(&lines));
    Ok((Arc::new(Locator::new(&own)?), places_among(runtime, data, &names, &own)?))
}
