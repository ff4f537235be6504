//! Finite differences in the time domain.

mod grid;
pub mod maxwell;

pub use grid::{AXIS_NAMES, Grid, Material, Rows, metres_in};
