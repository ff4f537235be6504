//! Seismic processing.

pub mod migrate;
pub mod synthetic;
