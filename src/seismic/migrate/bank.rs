//! The filter bank from which every device reads a trace: its layout and its coefficients.
//!
//! Level `l` is the trace low-passed for an operator that moves `2^(l/2)` samples from one bin to the next, and
//! level 0 is the trace itself. Between two samples, a level times the weight `1 / t^p` is a cubic in `u`, from
//! -1/2 to 1/2, through its values at both ends and two nodes between. So a value costs one load at the trace's own sampling,
//! and neighbouring image samples read neighbouring entries.
//!
//! Row `l` of the bank serves every slope between levels `l` and `l + 1`. An entry is four words, which as float32
//! are the coefficients of level `l`. The low halves of the first three are also, as bfloat16, the step to level
//! `l + 1`, for which a quadratic is enough. That leaves those three true to about 0.15%.
//! A bank that needs no anti-aliasing has one row of plain float32.

use std::f64::consts::PI;

use super::Operator;
use super::plan::{OffsetClass, Plan};

/// Samples on each side of an interval that its interpolation reads.
pub const MARGIN: usize = 8;
/// The nodes are at plus and minus these. The outer make neighbouring cubics meet, so it does not matter which one
/// a time on a sample rounds to; the inner, at `sqrt(1/28)`, then give the least error.
pub const NODES: [f64; 2] = [0.188_982_236_504_614, 0.5];
/// The multiple of `u` that meets `u^3` at both ends.
pub const CUBE_AS_LINEAR: f32 = 0.25;
/// Slopes past 256 samples a bin are filtered as 256.
const MOST_ROWS: usize = 16;
/// A level halves the amplitude at this multiple of the frequency that its slope samples twice a cycle.
const CUTOFF: f64 = 1.05;
/// Entries of zeros after the last, for a group that starts past the trace's end and a vector loaded at its own end.
const TAIL: usize = 32;

pub struct Bank {
    /// Entry `e` is the interval that ends at sample `e`, and entries from this one on are zero.
    pub entries: usize,
    /// Entries that a row takes up.
    pub stride: usize,
    /// Whether words hold two levels.
    pub blended: bool,
    /// The most rows that any offset class needs.
    pub rows: usize,
    /// For each level, its zero-phase filter from the centre outward.
    pub lowpass: Vec<Vec<f32>>,
    /// For each pair of samples outward from an interval, what their sum adds to the even part at the inner
    /// and outer node, and then what their difference adds to the odd part.
    pub interpolator: [[f32; 4]; MARGIN],
    /// The same four parts of the weight, each in a plane of `stride` entries.
    pub weights: Vec<f32>,
    /// The operator's greatest slope, in samples for each unit of length.
    steepest: f64,
}

impl Bank {
    pub fn new(plan: &Plan) -> Self {
        let entries = plan.samples + 1;
        let stride = (entries + TAIL).next_multiple_of(16);
        let steepest =
            if plan.antialias { 2.0 / (f64::from(plan.slowest_velocity()) * plan.dt) } else { 0.0 };
        let needed = plan.classes.iter().map(|class| rows_needed(steepest, class)).max().unwrap_or(0);
        Self {
            entries,
            stride,
            blended: needed > 0,
            rows: needed.max(1),
            lowpass: (0..=needed).map(lowpass).collect(),
            interpolator: std::array::from_fn(interpolator),
            weights: weights(plan, entries, stride),
            steepest,
        }
    }

    pub fn rows_for(&self, class: &OffsetClass) -> usize {
        rows_needed(self.steepest, class).max(1)
    }

    /// Bytes that one trace takes up.
    pub fn bytes(&self) -> usize {
        16 * self.stride * self.rows
    }

    /// The length of a trace with its margins, as the bank is built from it.
    pub fn input_length(&self) -> usize {
        self.entries - 1 + 2 * MARGIN
    }
}

fn rows_needed(steepest: f64, class: &OffsetClass) -> usize {
    let samples_a_bin = steepest * f64::from(class.spacing[0].max(class.spacing[1]));
    ((2.0 * samples_a_bin.log2()).ceil() as usize).min(MOST_ROWS)
}

fn sinc(x: f64) -> f64 {
    if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) }
}

/// A Hann-windowed sinc that falls gently, to nothing at about twice its cutoff, where flat events alias.
/// A steeper one ends the operator inside the Fresnel zone of sparse data, and brightens flat events.
fn lowpass(level: usize) -> Vec<f32> {
    if level == 0 {
        return vec![1.0];
    }
    let cutoff = CUTOFF / 2_f64.powf(level as f64 / 2.0);
    let half_length = 1.8 / cutoff;
    let tap = |lag: f64| sinc(cutoff * lag) * (1.0 + (PI * lag / half_length).cos());
    let taps: Vec<f64> = (0..half_length.ceil() as usize).map(|lag| tap(lag as f64)).collect();
    let gain = 2.0 * taps.iter().sum::<f64>() - taps[0];
    taps.iter().map(|tap| (tap / gain) as f32).collect()
}

/// A windowed sinc, true to a fifth of a percent up to 80% of the Nyquist frequency.
fn interpolator(pair: usize) -> [f32; 4] {
    let tap = |lag: f64| sinc(lag) * (5.0 * ((1.0 - (lag / MARGIN as f64).powi(2)).sqrt() - 1.0)).exp();
    even_and_odd(|u| tap(pair as f64 + 0.5 - u))
}

fn weights(plan: &Plan, entries: usize, stride: usize) -> Vec<f32> {
    let power = match plan.operator {
        Operator::Line => -1.5,
        Operator::Area => -2.0,
    };
    let mut planes = vec![0.0; 4 * stride];
    for entry in 0..entries {
        let centre = plan.t0 / plan.dt + entry as f64 - 0.5;
        for (plane, part) in even_and_odd(|u| (centre + u).max(1.0).powf(power)).into_iter().enumerate() {
            planes[plane * stride + entry] = part;
        }
    }
    planes
}

fn even_and_odd(function: impl Fn(f64) -> f64) -> [f32; 4] {
    let part = |sign: f64| NODES.map(|u| ((function(u) + sign * function(-u)) / 2.0) as f32);
    let ([even_inner, even_outer], [odd_inner, odd_outer]) = (part(1.0), part(-1.0));
    [even_inner, even_outer, odd_inner, odd_outer]
}
