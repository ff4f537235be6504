//! Stacked traces laid on the image's own regular grid, as the Fourier methods need them.

use std::ops::Range;

use super::Plan;
use super::lattice::{Cell, Lattice};
use super::plane::{Point, length};
use super::weights::stand_ins;
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::span::span;
use crate::runtime::units::{counted, rounded};
use crate::seismic::migrate::parcel::Spread;

/// An offset up to this fraction of the record's depth may pass for none, as that of a radar's antennas does.
const SMALL_OFFSET: f64 = 0.1;

/// A trace's share in a column.
#[derive(Clone, Copy)]
pub struct Share {
    pub column: usize,
    pub row: usize,
    pub weight: f32,
}

pub struct Stack {
    /// Columns along each axis. A line is `[1, n]`.
    pub shape: [usize; 2],
    /// Cycles in a unit of length, of a wave with one cycle to a bin along each axis.
    pub wavevectors: [Point; 2],
    /// In order of column.
    shares: Vec<Share>,
}

impl Stack {
    /// A bin holds the mean of its traces, and an empty one close by that of the nearest bins.
    pub fn new(runtime: &Runtime, plan: &Plan, method: &str) -> Result<Self> {
        let shape = if plan.shape.contains(&1) { [1, plan.columns.len()] } else { plan.shape };
        let point = |[x, y]: [f32; 2]| Point::new(x.into(), y.into());
        let origin = point(plan.columns[0]);
        let step = |stride: usize, count: usize| {
            (point(plan.columns[stride * (count - 1)]) - origin) / (count - 1) as f64
        };
        let along = if shape[1] > 1 { step(1, shape[1]) } else { f64::from(plan.least_radius).into() };
        let across = if shape[0] > 1 { step(shape[1], shape[0]) } else { along * Point::I };
        let lattice = Lattice { origin, steps: [across, along] };

        let traces = &plan.classes[0].traces;
        let cell = |k: usize| {
            let cell = lattice.cell(point(Spread::from(&traces[k]).midpoint));
            ([0, 1].map(|axis| cell[axis].clamp(0, shape[axis] as i32 - 1)), k)
        };
        let mut members: Vec<(Cell, usize)> = (0..traces.len()).map(cell).collect();
        members.sort_unstable();
        let bins: Vec<&[(Cell, usize)]> = members.chunk_by(|a, b| a.0 == b.0).collect();
        let offsets = |bin: &[(Cell, usize)]| span(bin.iter().map(|&(_, k)| traces[k].offset.into()));
        let gathers =
            bins.iter().map(|bin| offsets(bin)).filter(|[near, far]| far - near > length(along) / 10.0);
        check_offsets(runtime, plan, method, offsets(&members), gathers.count(), length(along))?;

        // On a line, the rule for gaps counts along the first index.
        let flip = |[i, j]: Cell| if shape[0] == 1 { [j, i] } else { [i, j] };
        let live: Vec<Cell> = bins.iter().map(|bin| flip(bin[0].0)).collect();
        let steps = if shape[0] == 1 { [length(along), 0.0] } else { [length(across), length(along)] };
        let gaps = stand_ins(&live, steps);
        if !gaps.is_empty() {
            runtime.notice(format!(
                "migrate: the nearest traces stand in for {}",
                counted(gaps.len(), "empty bin")
            ));
        }
        let mut shares = Vec::with_capacity(members.len() + gaps.len());
        for (cell, sources) in live.iter().enumerate().map(|(bin, &cell)| (cell, vec![bin])).chain(gaps) {
            let [i, j] = flip(cell).map(|index| index as usize);
            for &bin in &sources {
                let (column, weight) = (i * shape[1] + j, 1.0 / (sources.len() * bins[bin].len()) as f32);
                shares.extend(bins[bin].iter().map(|&(_, k)| Share { column, row: traces[k].row, weight }));
            }
        }
        shares.sort_by_key(|share| share.column);
        let [x, y] =
            [Point::ONE, Point::I].map(|unit| Lattice { origin: Point::ZERO, ..lattice }.locate(unit));
        Ok(Self { shape, wavevectors: [0, 1].map(|axis| Point::new(x[axis], y[axis])), shares })
    }

    pub fn shares(&self, columns: Range<usize>) -> &[Share] {
        let before = |column: usize| self.shares.partition_point(|share| share.column < column);
        &self.shares[before(columns.start)..before(columns.end)]
    }
}

/// `gathers` counts the bins that hold several offsets.
fn check_offsets(
    runtime: &Runtime,
    plan: &Plan,
    method: &str,
    [near, far]: [f64; 2],
    gathers: usize,
    bin: f64,
) -> Result<()> {
    let depth = f64::from(plan.slowest_velocity()) * (plan.t0 + plan.samples as f64 * plan.dt) / 2.0;
    let offsets = match [near, far].map(|offset| rounded(offset, 5)) {
        [near, far] if near == far => format!("an offset of {far}"),
        [near, far] => format!("offsets from {near} to {far}"),
    };
    if gathers > 0 || far > SMALL_OFFSET * depth {
        bail!("`method` \"{method}\" is for stacked data, but these traces have {offsets}";
            hint: "apply `nmo` and `stack` first, or use the default method, \"kirchhoff\"; \
                if they are stacked already, set `offset`, `gx` and `gy` to 0");
    }
    if far > bin {
        runtime.warn(format!("migrate: the traces have {offsets}, which \"{method}\" takes as zero"));
    }
    Ok(())
}
