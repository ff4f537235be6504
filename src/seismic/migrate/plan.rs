//! A checked migration: everything that the devices need to know, and nothing of how they sum.
//!
//! Positions are in the survey's frame: float32 lengths from the middle of the data, with x and y along the
//! data's own bin axes. On a line x is the distance along it and y is 0.

use super::{Operator, Options, Velocity};
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::traces::{SampleStore, Traces};

pub struct Plan {
    pub operator: Operator,
    pub samples: usize,
    /// Seconds.
    pub dt: f64,
    pub t0: f64,
    /// Image traces along each grid axis.
    pub shape: [usize; 2],
    /// The position of each image column `i * shape[1] + j`.
    pub columns: Vec<[f32; 2]>,
    pub classes: Vec<OffsetClass>,
    pub antialias: bool,
    /// The largest magnitude of any live sample.
    pub peak: f32,
}

pub struct OffsetClass {
    /// The live traces, in the order of their rows. There may be none.
    pub traces: Vec<PlacedTrace>,
    /// The distance between the class's live bins along x and y, for anti-aliasing. On a line y's is 0.
    pub spacing: [f32; 2],
}

#[derive(Clone, Copy, Debug)]
pub struct PlacedTrace {
    pub row: usize,
    pub source: [f32; 2],
    pub receiver: [f32; 2],
    /// What [`Plan::offset_limit`] is compared with.
    pub offset: f32,
    /// The length (on a line) or area that the trace stands for.
    pub weight: f32,
}

impl Plan {
    pub fn new(_runtime: &Runtime, _data: &Traces, _velocity: &Velocity, _options: &Options) -> Result<Self> {
        bail!("no plan")
    }

    /// Whether columns differ in velocity.
    pub fn velocity_is_lateral(&self) -> bool {
        false
    }

    /// Fills `velocity` with a column's value at each sample.
    pub fn velocity(&self, _column: usize, _velocity: &mut [f32]) {}

    pub fn slowest_velocity(&self) -> f32 {
        0.0
    }

    /// How far from its midpoint a trace contributes at vertical time `tau`: always positive and finite.
    pub fn radius(&self, _velocity: f32, _tau: f32) -> f32 {
        0.0
    }

    pub fn has_stretch_mute(&self) -> bool {
        false
    }

    /// A trace contributes at vertical time `tau` only if its offset is at most this.
    pub fn offset_limit(&self, _velocity: f32, _tau: f32) -> f32 {
        f32::MAX
    }

    /// Scales a summed column up for the part of the fold that mutes took away.
    pub fn restore_muted_fold(&self, _class: usize, _column: usize, _image: &mut [f32]) {}

    /// Gives the image, whose row is `column * classes.len() + class`, its headers.
    pub fn image_traces(&self, _data: &Traces, _image: SampleStore) -> Result<Traces> {
        bail!("no plan")
    }
}
