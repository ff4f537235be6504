//! Wave simulation.

mod cores;
pub mod fdtd;
mod floats;
pub mod mesh;
pub mod scheme;
