//! Whether the coordinates are the lengths that they are taken for.

use super::headers::Headers;
use super::plane::{Extent, Point, length};
use super::statistics::{quantile, sample_where};
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::span::both_spans;
use crate::runtime::units::{FOOT, rounded};

/// The factor by which source-receiver distances exceed the `offset` header, if most traces agree on one.
pub fn distance_over_offset(sources: &[Point], receivers: &[Point], offsets: &[f32]) -> Option<f64> {
    // Short offsets are mostly rounding, and a stack's is often a count of 1.
    let sampled = sample_where(offsets.len(), |k| offsets[k].abs() > 1.0);
    let ratio = |k: usize| length(receivers[k] - sources[k]) / f64::from(offsets[k].abs());
    let mut ratios: Vec<f64> = sampled.into_iter().map(ratio).collect();
    if ratios.is_empty() {
        return None;
    }
    let [low, middle, high] = [0.15, 0.5, 0.85].map(|fraction| quantile(&mut ratios, fraction));
    // A degree of longitude is shorter than one of latitude, so their ratio varies with azimuth.
    let tolerance = if middle < 1e-4 { 1.0 } else { 0.1 };
    (middle > 0.0 && high - low <= tolerance * middle).then_some(middle)
}

pub fn check_scale(runtime: &Runtime, ratio: Option<f64>, sources: &[Point]) -> Result<()> {
    let Some(ratio) = ratio else { return Ok(()) };
    let near = |factor: f64| (ratio / factor - 1.0).abs() < 0.03;
    let fault =
        format!("the distance from source to receiver is {} times the `offset` header", rounded(ratio, 3));
    let power = ratio.log10().round();
    if (ratio - 1.0).abs() < 0.1 || ratio < 1e-4 && in_degree_range(Extent::around(sources)) {
        return Ok(());
    }
    // An `offset` stored in the coordinates' tenths or hundredths is common, and harmless.
    if near(10_f64.powf(power)) && !near(0.1) && !near(0.01) {
        bail!("{fault}, as when the coordinate scalar `scalco` is lost or wrong";
            hint: "divide `sx`, `sy`, `gx` and `gy` by {}; or, if they are right, set `offset` to 0",
            rounded(10_f64.powf(power), 1));
    }
    if (0.02..0.07).contains(&ratio) {
        bail!("{fault}, as when coordinates are seconds of arc";
            hint: "project them to metres; or, if they are right, set `offset` to 0");
    }
    let cause =
        if near(FOOT) || near(1.0 / FOOT) { ", as if one were in feet and the other in metres" } else { "" };
    runtime.warn(format!("migrate: {fault}{cause}; the coordinates are used"));
    Ok(())
}

fn in_degree_range(extent: Extent) -> bool {
    let Extent { low, high } = extent;
    low.re >= -180.0 && high.re <= 360.0 && low.im >= -90.0 && high.im <= 90.0
}

/// Whether midpoints that no offsets confirm are degrees. Warns of lesser doubts.
pub fn are_angles(
    runtime: &Runtime,
    midpoints: &[Point],
    ratio: Option<f64>,
    flagged: bool,
    sample_length: f64,
) -> bool {
    let extent = Extent::around(midpoints);
    let size = length(extent.size());
    let tiny = size > 0.0 && size < sample_length / 2.0;
    // A local origin lies in or beside its survey; a survey in degrees is far smaller than its latitude.
    let remote = extent.low.im.abs().min(extent.high.im.abs()) > 2.0 * size;
    let shrunk = ratio.is_some_and(|ratio| ratio < 1e-4);
    if in_degree_range(extent) && (shrunk || remote && (tiny || flagged && size > 0.0)) {
        return true;
    }
    if tiny {
        runtime.warn(format!(
            "migrate: the midpoints span only {}, and a wave travels {} in one sample; \
             check that coordinates and velocity share a unit",
            rounded(size, 3),
            rounded(sample_length, 3)
        ));
    } else if flagged && remote {
        runtime.warn("migrate: `counit` says that the coordinates are angles, but they are taken as lengths");
    }
    false
}

pub fn check_elevations(runtime: &Runtime, headers: &Headers, sample_length: f64) {
    let [low, high] = match headers.elevations {
        // On land, an end at exactly 0 throughout was never set.
        [[0.0, 0.0], other] | [other, [0.0, 0.0]] if other[0] > 0.0 => other,
        [sources, receivers] => both_spans(sources, receivers),
    };
    if high - low > sample_length {
        runtime.warn(format!(
            "migrate: source and receiver elevations run from {} to {}, more than a sample's traveltime, \
             but all are taken to lie at the level of time zero; apply statics first",
            rounded(low, 6),
            rounded(high, 6)
        ));
    }
}
