//! Time migration: Kirchhoff summation of any traces, and Fourier methods for a stack.

mod bank;
mod cpu;
mod fourier;
mod gpu;
mod layering;
mod ledger;
mod options;
mod parcel;
mod plan;
mod rays;
mod reach;
mod section;
mod slab;
mod summation;
mod team;
#[cfg(test)]
mod tests;

use std::time::Instant;

pub use options::{Grid, Method, Operator, Options};
pub use plan::Chart;
pub use section::migrate_array;

use super::velocity::Velocity;
use crate::error::Result;
use crate::runtime::Runtime;
use crate::traces::Traces;
use ledger::Ledger;
use plan::Plan;
use summation::Setup;

/// Contributions that one thread makes in a second, near enough to decide whether a GPU is worth opening.
const THREAD_RATE: f64 = 1.5e9;
/// Columns that a sample is taken to reach until the plan says: few enough that a wrong guess costs little.
const GUESSED_COLUMNS: f64 = 200.0;

/// Image traces, ordered by first grid index, then second, then offset class.
pub fn migrate(runtime: &Runtime, data: &Traces, velocity: &Velocity, options: &Options) -> Result<Traces> {
    let start = Instant::now();
    if options.method != Method::Kirchhoff {
        let plan = Plan::new(runtime, data, velocity, options, None)?;
        return plan.image_traces(data, fourier::migrate(runtime, data, &plan, options, start)?);
    }
    let cpu_seconds = |contributions: f64| contributions / (THREAD_RATE * runtime.threads() as f64);
    let guess = data.len() as f64 * data.sampling().count as f64 * GUESSED_COLUMNS;
    let job = runtime.next_job("migrate")?;
    let scans = job.as_ref().map(|job| job.scans());
    let plan = runtime.while_opening_gpus(cpu_seconds(guess), || {
        Plan::new(runtime, data, velocity, options, scans.as_ref())
    })?;
    let ledger = Ledger::open(runtime, &plan, data, job)?;
    let mut image = ledger.gather(runtime)?;
    if ledger.missing() > 0 {
        let setup = Setup::new(runtime, &plan)?;
        let crew = runtime.crew(cpu_seconds(setup.contributions(&ledger)))?;
        setup.sum(data, &ledger, &crew, image.as_mut(), start)?;
    }
    ledger.close()?;
    plan.image_traces(data, image.expect("a part has stopped by now"))
}
