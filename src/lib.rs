//! Undula is a scripting engine for wave data that runs on any GPU and on the CPU.

// Each module uses only those above it.
mod error;

mod runtime;

mod array;

mod signal;

mod traces;

mod seismic;

mod formats;

mod plot;

mod recipes;

mod script;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

#[cfg(test)]
mod testing;
