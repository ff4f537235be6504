//! Seismic processing.

pub mod migrate;
