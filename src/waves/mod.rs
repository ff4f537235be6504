//! Wave simulation.

pub mod mesh;
