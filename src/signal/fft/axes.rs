//! What an axis measures after a transform.

use std::sync::Arc;

use super::Kind;
use crate::array::{Axis, Signal};

/// Units of time, each with its reciprocal.
const TIMES: [(&str, &str); 6] =
    [("s", "Hz"), ("ms", "kHz"), ("us", "MHz"), ("µs", "MHz"), ("ns", "GHz"), ("ps", "THz")];

/// The frequencies of `n` samples along `axis`.
pub fn of_spectrum(axis: &Axis, n: usize, kind: Kind) -> Axis {
    let signal = Signal { axis: axis.clone(), length: n, is_two_sided: !kind.is_real() };
    Axis { signal: Some(Arc::new(signal)), ..reciprocal(axis, n) }
}

/// The `n` samples whose frequencies lie along `axis`.
pub fn of_signal(axis: &Axis, n: usize) -> Axis {
    match axis.signal.as_deref() {
        // As a ratio, so that a round trip gives exactly the step that it began with.
        Some(Signal { axis: before, length, .. }) => {
            let change = reciprocal_step(before, *length) / axis.step * (*length as f64 / n as f64);
            Axis { step: before.step * change, ..before.clone() }
        }
        None if axis.is_index() => Axis::default(),
        None => reciprocal(axis, n),
    }
}

fn reciprocal_step(axis: &Axis, n: usize) -> f64 {
    (n as f64 * axis.step).recip()
}

fn reciprocal(axis: &Axis, n: usize) -> Axis {
    let (label, unit) = (axis.label.as_str(), axis.unit.as_str());
    let (label, unit) = if let Some((_, rate)) = TIMES.iter().find(|pair| pair.0 == unit) {
        ("frequency".to_owned(), (*rate).to_owned())
    } else if let Some((time, _)) = TIMES.iter().find(|pair| pair.1 == unit) {
        ("time".to_owned(), (*time).to_owned())
    } else if let Some(length) = unit.strip_prefix("1/") {
        let length = length.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(length);
        (label.strip_suffix("wavenumber").unwrap_or_default().to_owned(), length.to_owned())
    } else if unit.is_empty() {
        let is_time = ["", "time", "sample"].contains(&label);
        (if is_time { "frequency".to_owned() } else { format!("{label} wavenumber") }, String::new())
    } else {
        let is_compound = unit.contains(['/', '*', ' ']);
        (format!("{label} wavenumber"), if is_compound { format!("1/({unit})") } else { format!("1/{unit}") })
    };
    Axis::new(label.trim(), &unit, 0.0, reciprocal_step(axis, n))
}
