//! Finite differences in the time domain.

mod acoustic;
mod grid;
pub mod maxwell;

pub use acoustic::{Acoustic, AcousticOptions};
pub use grid::{Grid, Material, Rows, metres_in};
