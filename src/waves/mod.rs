//! Wave simulation.

mod cores;
pub mod fdtd;
pub mod fem;
mod floats;
pub mod mesh;
pub mod radiation;
mod records;
mod rig;
pub mod scheme;
mod simulation;
mod stepper;
mod summary;
pub mod survey;
mod wavelets;

pub use simulation::{Keep, Simulation, State, exact_steps, whole_steps};
pub use wavelets::Wavelets;
