//! What the user asks of a migration. The plan checks every value.

#[derive(Clone, Debug)]
pub struct Options {
    pub method: Method,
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
    /// Whether rays bend through the layers that the velocity implies.
    pub curved: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            method: Method::Kirchhoff,
            grid: None,
            bin: None,
            operator: None,
            aperture: None,
            max_dip: 60.0,
            antialias: true,
            offsets: None,
            stretch_mute: None,
            curved: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Kirchhoff,
    /// These two take a stack onto its own bins, and heed only `bin`, `operator` and `max_dip`.
    Stolt,
    PhaseShift,
}

impl Method {
    pub const ALL: [Self; 3] = [Self::Kirchhoff, Self::Stolt, Self::PhaseShift];

    pub fn name(self) -> &'static str {
        match self {
            Self::Kirchhoff => "kirchhoff",
            Self::Stolt => "stolt",
            Self::PhaseShift => "phase_shift",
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
