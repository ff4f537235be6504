//! Kirchhoff prestack time migration.

mod options;
mod plan;

pub use options::{Grid, Operator, Options, Velocity};

use crate::array::Array;
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::traces::Traces;

/// Image traces, ordered by first grid index, then second, then offset class.
pub fn migrate(
    _runtime: &Runtime,
    _data: &Traces,
    _velocity: &Velocity,
    _options: &Options,
) -> Result<Traces> {
    bail!("no summation kernel")
}

/// Migrates a zero-offset section `[x, time]` or cube `[x, y, time]`, placed by its axes.
pub fn migrate_array(
    _runtime: &Runtime,
    _data: &Array,
    _velocity: &Velocity,
    _options: &Options,
) -> Result<Array> {
    bail!("no summation kernel")
}
