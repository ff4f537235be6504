//! Seismic processing.

pub mod migrate;
pub mod synthetic;
pub mod velocity;
