//! Receivers' samples as traces, with the headers that `migrate`, `rtm` and SEG-Y need.

use super::fdtd::metres_in;
use super::scheme::{Component, Outline};
use crate::array::Array;
use crate::error::Result;
use crate::traces::Traces;

/// Where one trace was recorded.
#[derive(Clone, Copy)]
pub struct Station {
    pub shot: usize,
    pub channel: usize,
    /// x, y and depth.
    pub source: [f64; 3],
    pub receiver: [f64; 3],
}

pub fn in_space(position: &[f64]) -> [f64; 3] {
    match *position {
        [x, y, z] => [x, y, z],
        [x, z] => [x, 0.0, z],
        _ => [0.0; 3],
    }
}

/// The unit of headers, which files know only as metres or feet, and how many of it make one of the model's.
pub fn header_unit(outline: &Outline) -> (&'static str, f64) {
    match outline.length_unit.as_str() {
        "ft" => ("ft", 1.0),
        unit => ("m", metres_in(unit).unwrap_or(1.0)),
    }
}

/// A component's values at the start of each step, from those after each.
pub fn on_whole_steps(component: &Component, after: &[f32]) -> impl Iterator<Item = f32> {
    let is_half_step = component.is_half_step;
    let before = std::iter::once(&0.0).chain(after);
    before.zip(after).map(move |(&before, &after)| if is_half_step { 0.5 * (before + after) } else { before })
}

pub fn with_headers(
    mut traces: Traces,
    outline: &Outline,
    stations: impl Iterator<Item = Station> + Clone,
) -> Result<Traces> {
    let numbers: [(&str, &dyn Fn(Station) -> usize); 3] =
        [("trid", &|_| 1), ("fldr", &|station| station.shot + 1), ("tracf", &|station| station.channel + 1)];
    for (name, number) in numbers {
        let column = stations.clone().map(|station| number(station) as i64);
        traces = traces.with_column(name, Array::from_vec(column.collect()))?;
    }
    let rows = (1..=traces.len() as i64).collect();
    traces = traces.with_column("tracl", Array::from_vec(rows))?;
    let offset = |Station { source, receiver, .. }| match outline.dimensions {
        2 => receiver[0] - source[0],
        _ => (receiver[0] - source[0]).hypot(receiver[1] - source[1]),
    };
    let lengths: [(&str, &dyn Fn(Station) -> f64); 9] = [
        ("sx", &|station| station.source[0]),
        ("sy", &|station| station.source[1]),
        ("sdepth", &|station| station.source[2]),
        ("gx", &|station| station.receiver[0]),
        ("gy", &|station| station.receiver[1]),
        ("gelev", &|station| 0.0 - station.receiver[2]),
        ("cdpx", &|station| 0.5 * (station.source[0] + station.receiver[0])),
        ("cdpy", &|station| 0.5 * (station.source[1] + station.receiver[1])),
        ("offset", &offset),
    ];
    let (unit, scale) = header_unit(outline);
    for (name, length) in lengths {
        let column = stations.clone().map(|station| scale * length(station));
        traces = traces.with_column(name, Array::from_vec(column.collect()))?;
    }
    Ok(traces.with_length_unit(unit))
}
