//! What printing a simulation shows, and the warning for a grid that is too coarse.

use super::rig::Rig;
use super::scheme::Scheme;
use super::wavelets::Band;
use crate::runtime::Runtime;
use crate::runtime::units::{self, counted, rounded};

pub fn summary(scheme: &dyn Scheme, rig: &Rig, bytes: f64, progress: &str) -> String {
    let outline = scheme.outline();
    let share = 100.0 * outline.dt / outline.max_dt;
    let sources: usize = rig.sources.iter().map(|source| source.positions.len().max(1)).sum();
    let parts = [(sources, "source"), (rig.receivers.len(), "receiver"), (rig.monitors.len(), "monitor")];
    let lines = [
        (if outline.is_mesh { "mesh" } else { "grid" }, outline.layout.clone()),
        (
            "step",
            format!(
                "{} s, {share:.0}% of the limit, {} s",
                rounded(outline.dt, 4),
                rounded(outline.max_dt, 4)
            ),
        ),
        ("memory", units::bytes(bytes)),
        (
            "sampling",
            rig.band().map_or("known once there is a source".to_owned(), |band| sampling(scheme, band)),
        ),
        ("has", parts.map(|(count, noun)| counted(count, noun)).join(", ")),
        ("time", progress.to_owned()),
    ];
    let lines = lines.map(|(name, text)| format!("\n  {name:9}{text}"));
    format!("{}-D {}{}", outline.dimensions, outline.title, lines.concat())
}

fn sampling(scheme: &dyn Scheme, Band { peak, top, .. }: Band) -> String {
    let at = |frequency: f64, place: &str| {
        let resolution = scheme.resolution(frequency);
        let error =
            resolution.phase_error.map(|error| format!("; phase error {}%", rounded(100.0 * error, 2)));
        let cells = rounded(resolution.cells, 3);
        format!(
            "{cells} {} per wavelength at {}, the {place}{}",
            cell_name(scheme),
            hertz(frequency),
            error.unwrap_or_default()
        )
    };
    let lines = [(peak, "wavelet's peak"), (top, "top of its band")].into_iter().filter(|line| line.0 > 0.0);
    lines.map(|(frequency, place)| at(frequency, place)).collect::<Vec<_>>().join("\n           ")
}

pub fn warn_if_coarse(runtime: &Runtime, scheme: &dyn Scheme, band: Option<Band>) {
    let Some(Band { top, .. }) = band else { return };
    let resolution = scheme.resolution(top);
    let (cells, noun) = (rounded(resolution.cells, 2), cell_name(scheme));
    let warning = format!(
        "only {cells} {noun} per wavelength at {}, the top of the wavelet's band, where {} are needed: the waves \
         will disperse; use smaller {noun} or a lower frequency",
        hertz(top),
        rounded(resolution.wanted, 2),
    );
    if resolution.cells < resolution.wanted && runtime.is_news(&warning) {
        runtime.warn(warning);
    }
}

fn cell_name(scheme: &dyn Scheme) -> &'static str {
    if scheme.outline().is_mesh { "elements" } else { "cells" }
}

pub fn hertz(frequency: f64) -> String {
    let text = units::large(frequency);
    if text.contains(' ') { format!("{text}Hz") } else { format!("{text} Hz") }
}
