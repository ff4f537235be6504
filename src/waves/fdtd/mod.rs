//! Finite differences in the time domain.

mod acoustic;
mod grid;
pub mod maxwell;

pub use acoustic::{Acoustic, AcousticOptions};
pub use grid::{AXIS_NAMES, Grid, Material, Rows, metres_in};
