//! The velocity under each trace of some data.

use std::sync::Arc;

use super::locator::{Blend, Locator, Place, distinct, scant_cover};
use super::{Keys, Pick, Picks, Velocity, time_indices};
use crate::array::{Array, Axis};
use crate::error::{Error, Result, bail};
use crate::runtime::Runtime;
use crate::runtime::span::span;
use crate::runtime::units::{length_of, rounded};
use crate::seismic::arithmetic::plain;
use crate::seismic::migrate::Chart;
use crate::traces::{Data, Sampling, TraceOptions, Traces, header_scale};

const COORDINATES: &[&str] = &["cdpx", "cdpy"];
/// No map reaches so far, and fitting a line to larger coordinates could overflow.
const FARTHEST: f64 = 1e15;

pub struct Field {
    pub sampling: Sampling,
    /// The slowest and the fastest velocity.
    pub range: [f64; 2],
    functions: Functions,
    /// With each trace's place, unless one function serves them all.
    locator: Option<(Arc<Locator>, Vec<Place>)>,
}

enum Functions {
    Picked(Picks),
    /// With the fractional index of each of the data's samples.
    Sampled(Traces, Vec<f32>),
}

/// The functions that a few traces need.
pub struct Block {
    /// 1/v^2, `[function, time]`.
    pub table: Vec<f32>,
    /// Each trace's rows of the table.
    pub blends: Vec<Blend>,
    count: usize,
}

impl Field {
    pub fn new(runtime: &Runtime, velocity: &Velocity, data: &Data) -> Result<Self> {
        let (sampling, unit) = (time_sampling(data)?, length_unit(data));
        let mut range = velocity.checked_range(runtime, unit)?;
        let constant = |velocity| {
            Picks::new(Keys::None, &[Pick { place: [0.0; 2], time: 0.0, velocity }], |_| String::new())
        };
        let (functions, locator) = match velocity {
            Velocity::Constant(value) => (Functions::Picked(constant(*value)?), None),
            Velocity::Array(array) if array.shape().is_empty() => {
                (Functions::Picked(constant(range[0])?), None)
            }
            Velocity::Picks(picks) => {
                let picks = picks.fitted_to(runtime, &sampling, unit)?;
                let own: Vec<Place> = picks.functions().iter().map(|function| function.place).collect();
                let places = (own.len() > 1).then(|| places_among(runtime, data, picks.keys().names(), &own));
                let locator = places.transpose()?.map(|places| (picks.locator().clone(), places));
                range = picks.range();
                (Functions::Picked(picks), locator)
            }
            Velocity::Array(array) => {
                let last = array.shape().len() - 1;
                let (count, time) = (array.shape()[last], &array.axes()[last]);
                let rows = plain(array.reshape(&[-1, count as i64])?)?;
                let rows = Traces::from_array(&rows, TraceOptions::default())?;
                let locator = (rows.len() > 1).then(|| locate_array(runtime, array, data)).transpose()?;
                (Functions::Sampled(rows, time_indices(time, count, &sampling)?), locator)
            }
            Velocity::Traces(traces) => {
                let times = time_indices(&traces.sampling().axis(), traces.sampling().count, &sampling)?;
                let locator = (traces.len() > 1).then(|| locate_traces(runtime, traces, data)).transpose()?;
                (Functions::Sampled(traces.clone(), times), locator)
            }
        };
        Ok(Self { sampling, range, functions, locator })
    }

    /// How many there are to blend.
    pub fn functions(&self) -> usize {
        match &self.functions {
            Functions::Picked(picks) => picks.functions().len(),
            Functions::Sampled(traces, _) => traces.len(),
        }
    }

    pub fn block(&self, rows: &[usize]) -> Result<Block> {
        let mut blends: Vec<Blend> = match &self.locator {
            Some((locator, places)) => rows.iter().map(|&row| locator.blend(places[row])).collect(),
            None => vec![[(0, 1.0), (0, 0.0), (0, 0.0), (0, 0.0)]; rows.len()],
        };
        let mut wanted: Vec<usize> =
            blends.iter().flatten().filter(|it| it.1 != 0.0).map(|it| it.0).collect();
        wanted.sort_unstable();
        wanted.dedup();
        blends.iter_mut().flatten().for_each(|it| it.0 = wanted.binary_search(&it.0).unwrap_or(0));

        let count = self.sampling.count;
        let mut table = vec![0.0; wanted.len() * count];
        for (&function, values) in wanted.iter().zip(table.chunks_exact_mut(count)) {
            self.fill(function, values)?;
            values.iter_mut().for_each(|value| *value = 1.0 / (*value * *value));
        }
        Ok(Block { table, blends, count })
    }

    /// One function's velocity at each of the data's samples.
    pub(super) fn fill(&self, function: usize, values: &mut [f32]) -> Result<()> {
        match &self.functions {
            Functions::Picked(picks) => picks.functions()[function].fill(&self.sampling, values),
            Functions::Sampled(traces, times) => {
                let mut own = vec![0.0; traces.sampling().count];
                traces.read_samples(&[function], &mut own)?;
                for (value, &time) in values.iter_mut().zip(times) {
                    let above = time as u32 as usize;
                    let below = own[(above + 1).min(own.len() - 1)];
                    *value = own[above] + (time - above as u32 as f32) * (below - own[above]);
                }
            }
        }
        Ok(())
    }
}

impl Block {
    /// 1/v^2 at each sample of the block's `trace`.
    #[inline(always)]
    pub fn sloth(&self, trace: usize, values: &mut [f32]) {
        let [(first, share), others @ ..] = self.blends[trace];
        for (sum, value) in values.iter_mut().zip(&self.table[first * self.count..]) {
            *sum = share * value;
        }
        for (function, share) in others {
            if share != 0.0 {
                for (sum, value) in values.iter_mut().zip(&self.table[function * self.count..][..self.count])
                {
                    *sum += share * value;
                }
            }
        }
    }

    pub fn velocity(&self, trace: usize, values: &mut [f32]) {
        self.sloth(trace, values);
        values.iter_mut().for_each(|value| *value = 1.0 / value.sqrt());
    }
}

/// The data's sampling, which must be in time and have an interval.
pub fn time_sampling(data: &Data) -> Result<Sampling> {
    let sampling = data.sampling()?;
    sampling.interval()?;
    if !["s", ""].contains(&sampling.unit.as_str()) {
        bail!("the samples must be in time, but they are in {}", sampling.unit);
    }
    Ok(sampling)
}

/// "m", "ft", or "" when the data does not say.
pub fn length_unit(data: &Data) -> &'static str {
    match data {
        Data::Traces(traces) => traces.length_unit(),
        Data::Array(array) => ["ft", "m"]
            .into_iter()
            .find(|unit| {
                array.axes().iter().any(|axis| length_of(&axis.unit).is_some_and(|own| own.1 == *unit))
            })
            .unwrap_or(""),
    }
}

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
fn places_among(runtime: &Runtime, data: &Data, names: &[&str], own: &[Place]) -> Result<Vec<Place>> {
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

/// A velocity with the data's own headers, as `velocity_field` gives it, goes trace by trace. Any other goes by the
/// first headers that tell its traces apart and that the data has too, in the order that `migrate` tries them.
fn locate_traces(runtime: &Runtime, velocity: &Traces, data: &Data) -> Result<Located> {
    let velocity = Data::Traces(velocity.clone());
    let (mut is_twin, mut choices) = (velocity.len() == data.len(), Vec::new());
    for names in [COORDINATES, Keys::Lines.names(), Keys::Cdp.names()] {
        let (own, theirs) =
            (places(runtime, &velocity, names)?, places(runtime, data, names).unwrap_or_default());
        is_twin &= is_zero(own.as_flattened()) || theirs == own;
        let mut sorted = own.clone();
        sorted.sort_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
        if sorted.windows(2).all(|pair| pair[0] != pair[1]) {
            choices.push((is_zero(theirs.as_flattened()), names, own));
        }
    }
    if is_twin {
        return in_order(data.len(), data);
    }
    // Headers that are 0 on all of the data are the last resort.
    choices.sort_by_key(|choice| choice.0);
    let mut failure = Error::new("no header tells the velocity's traces apart")
        .hint("give each its own `cdpx` and `cdpy`, `iline` and `xline`, or `cdp`");
    for (_, names, own) in choices {
        match places_among(runtime, data, names, &own) {
            Ok(points)
                if names == COORDINATES && own.as_flattened().iter().all(|value| value.abs() < FARTHEST) =>
            {
                let chart = Chart::around(&own, &places(runtime, &velocity, Keys::Lines.names())?, &points);
                let places = points.into_iter().map(|point| chart.place(point)).collect();
                return Ok((Arc::new(Locator::new(&chart.sites)?), places));
            }
            Ok(places) => return Ok((Arc::new(Locator::new(&own)?), places)),
            Err(error) => failure = error,
        }
    }
    Err(failure)
}

/// An axis that only counts has a function for each bin of the data, or for each trace.
fn locate_array(runtime: &Runtime, velocity: &Array, data: &Data) -> Result<Located> {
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
