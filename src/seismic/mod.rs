//! Seismic processing.

pub mod across;
pub mod coherence;
pub mod editing;
pub mod migrate;
pub mod stack;
pub mod synthetic;
pub mod velocity;
