//! What an axis measures after a transform.

use std::sync::Arc;

use super::Kind;
use crate::array::{Axis, Signal};
use crate::runtime::units::TIMES;

/// The frequencies of `n` samples along `axis`.
pub fn of_spectrum(axis: &Axis, n: usize, kind: Kind) -> Axis {
    let is_two_sided = !kind.is_real();
    let signal = Signal { axis: axis.clone(), length: n, is_two_sided, wraps: is_two_sided };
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

/// An axis of `length` samples, taken as one period, once they have rolled `by` places on.
pub fn rolled(axis: &Axis, length: usize, by: i64) -> Axis {
    if *axis == Axis::default() || by == 0 {
        return axis.clone();
    }
    let moved = |by: i64| Axis { origin: axis.origin - by as f64 * axis.step, ..axis.clone() };
    if axis.signal.as_ref().is_some_and(|signal| signal.is_two_sided) {
        // A spectrum that has been cut or padded is that of a resampled signal.
        let signal = |wraps| {
            Some(Arc::new(Signal { axis: of_signal(axis, length), length, is_two_sided: true, wraps }))
        };
        let axis = Axis { signal: signal(true), ..moved(by) };
        return Axis { origin: axis.coordinate(0), signal: signal(axis.jump(length).is_some()), ..axis };
    }
    // Either way round is the same for an even length, and people use both to move zero to or from the middle.
    let starts_at = |position: i64| (axis.origin / axis.step - position as f64).abs() < 0.75;
    let is_turned = length.is_multiple_of(2) && starts_at(if by > 0 { -by } else { 0 });
    moved(if is_turned { -by } else { by })
}

fn reciprocal_step(axis: &Axis, n: usize) -> f64 {
    (n as f64 * axis.step).recip()
}

fn reciprocal(axis: &Axis, n: usize) -> Axis {
    let (label, unit) = (axis.label.as_str(), axis.unit.as_str());
    let (label, unit) = if let Some((_, _, rate)) = TIMES.iter().find(|known| known.0 == unit) {
        ("frequency".to_owned(), (*rate).to_owned())
    } else if let Some((time, ..)) = TIMES.iter().find(|known| known.2 == unit) {
        ("time".to_owned(), (*time).to_owned())
    } else if let Some(length) = unit.strip_prefix("1/") {
        let length = length.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(length);
        (label.strip_suffix("wavenumber").unwrap_or_default().to_owned(), length.to_owned())
    } else if unit.is_empty() {
        let label = match axis.name().as_str() {
            "" | "time" | "sample" => "frequency".to_owned(),
            "frequency" => String::new(),
            _ => {
                label.strip_suffix("wavenumber").map_or_else(|| format!("{label} wavenumber"), str::to_owned)
            }
        };
        (label, String::new())
    } else {
        let is_compound = unit.contains(['/', '*', ' ']);
        (format!("{label} wavenumber"), if is_compound { format!("1/({unit})") } else { format!("1/{unit}") })
    };
    Axis::new(label.trim(), &unit, 0.0, reciprocal_step(axis, n))
}
