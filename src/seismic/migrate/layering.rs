//! The flat layers that an RMS velocity implies by Dix's equation, one above each sample from time zero down.

use crate::runtime::Runtime;
use crate::runtime::units::rounded;

/// No layer is slower than this fraction of the RMS velocity at its base.
const SLOWEST_LAYER: f64 = 0.3;

#[derive(Clone, Copy, Debug)]
pub struct Layer {
    /// The two-way time of its base and its thickness, in samples. Both are 0 before time zero.
    pub base: f64,
    pub thickness: f64,
    /// The squares of its own velocity, and of the RMS velocity at its base.
    pub interval2: f64,
    pub rms2: f64,
    /// The mean of `v^4` down to its base over `rms2^2`: 1 where the velocity is constant, and otherwise more.
    pub heterogeneity: f64,
    /// Whether the RMS velocity falls here faster than any layer could make it.
    is_impossible: bool,
}

pub struct Layering {
    pub layers: Vec<Layer>,
    /// How many of them end before the data's first sample.
    pub above: usize,
}

impl Layering {
    /// `rms` has a value for each sample from the time `first`, which is under one sample after time zero.
    pub fn new(rms: &[f32], first: f64, above: usize) -> Self {
        // The integrals of v^2 and v^4 over time.
        let (mut squares, mut fourths) = (0.0, 0.0);
        let layer = |(k, &rms): (usize, &f32)| {
            let (base, given2) = ((first + k as f64).max(0.0), f64::from(rms).powi(2));
            let thickness = base.min(1.0);
            if base == 0.0 {
                let (interval2, rms2) = (given2, given2);
                return Layer { base, thickness, interval2, rms2, heterogeneity: 1.0, is_impossible: false };
            }
            // What one layer cannot take off the integral, those below it do.
            let needed2 = (base * given2 - squares) / thickness;
            let interval2 = needed2.max(SLOWEST_LAYER * SLOWEST_LAYER * given2);
            squares += thickness * interval2;
            fourths += thickness * interval2 * interval2;
            let (rms2, heterogeneity) = (squares / base, fourths * base / (squares * squares));
            Layer { base, thickness, interval2, rms2, heterogeneity, is_impossible: needed2 < interval2 }
        };
        Self { layers: rms.iter().enumerate().map(layer).collect(), above }
    }

    /// Whether it gave a warning. `dt` is in seconds.
    pub fn warn_if_impossible(&self, runtime: &Runtime, dt: f64) -> bool {
        let Some(layer) = self.layers.iter().find(|layer| layer.is_impossible) else { return false };
        runtime.warn(format!(
            "migrate: at {} s the RMS velocity falls faster than layers can make it, so the interval velocity is \
             held at {}% of it; smooth the velocity, or check that it is not an interval velocity",
            rounded(layer.base * dt, 4),
            100.0 * SLOWEST_LAYER
        ));
        true
    }
}
