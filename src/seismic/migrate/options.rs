//! What the user asks of a migration. The plan checks every value.

use crate::array::Array;

#[derive(Clone, Debug)]
pub struct Options {
    /// By default, the data's own bins.
    pub grid: Option<Grid>,
    /// The spacing of the data's midpoints along each axis; one number serves for both.
    pub bin: Option<[f64; 2]>,
    pub operator: Option<Operator>,
    pub aperture: Option<f64>,
    /// Degrees.
    pub max_dip: f64,
    pub antialias: bool,
    /// Edges of the classes `[lo, hi)` of absolute offset.
    pub offsets: Option<Vec<f64>>,
    pub stretch_mute: Option<f64>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            grid: None,
            bin: None,
            operator: None,
            aperture: None,
            max_dip: 60.0,
            antialias: true,
            offsets: None,
            stretch_mute: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    /// "2d": along a line.
    Line,
    /// "3d": over an area.
    Area,
}

/// Where the image traces lie. `first` and `increment` number the bins along each axis.
#[derive(Clone, Debug)]
pub enum Grid {
    Regular {
        /// The centre of the first bin.
        origin: [f64; 2],
        step: [f64; 2],
        shape: [usize; 2],
        /// Degrees anticlockwise from +x to the first axis.
        angle: f64,
        first: Option<[i64; 2]>,
        increment: Option<[i64; 2]>,
    },
    /// Bins `step` apart along a line through `points`.
    Crooked { points: Vec<[f64; 2]>, step: f64, first: Option<[i64; 2]>, increment: Option<[i64; 2]> },
}

/// The RMS velocity at the image points.
#[derive(Clone, Debug)]
pub enum Velocity {
    Constant(f64),
    /// `[time]`, `[i, time]` or `[i, j, time]`.
    Array(Array),
}
