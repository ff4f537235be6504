//! The headers that say where traces lie, for the traces that are not flagged as dead or auxiliary.

use bytemuck::zeroed_vec;
use rayon::prelude::*;

use super::checks::LONGEST;
use super::plane::Point;
use crate::array::Array;
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::span::{NO_SPAN, both_spans};
use crate::traces::{Traces, holds_no_data};

pub const CDP: usize = 0;
pub const ILINE: usize = 1;
pub const XLINE: usize = 2;
/// A trace's `cdp`, `iline` and `xline`.
pub type Numbers = [i32; 3];

/// Their sixteen columns stay in a core's cache.
const ROWS_AT_ONCE: usize = 1 << 11;
const NAMES: [&str; 16] = [
    "sx", "sy", "gx", "gy", "cdpx", "cdpy", "offset", "cdp", "iline", "xline", "trid", "counit", "mute",
    "selev", "sdepth", "gelev",
];

pub struct Headers {
    pub rows: Vec<u32>,
    pub sources: Vec<Point>,
    pub receivers: Vec<Point>,
    /// `cdpx` and `cdpy`.
    pub centres: Vec<Point>,
    pub offsets: Vec<f32>,
    pub numbers: Vec<Numbers>,
    /// Whether a `counit` says that the coordinates are angles.
    pub flagged_as_angles: bool,
    /// The range of the sources' elevations and of the receivers'.
    pub elevations: [[f64; 2]; 2],
}

/// What a stretch of traces says of the survey as a whole.
#[derive(Clone, Copy)]
struct Summary {
    flagged_as_angles: bool,
    elevations: [[f64; 2]; 2],
}

/// A stretch's places in the columns of [`Headers`], then its mutes, and whether each trace holds data.
type Stretch<'a> = (
    &'a mut [Point],
    &'a mut [Point],
    &'a mut [Point],
    &'a mut [f32],
    &'a mut [Numbers],
    &'a mut [f32],
    &'a mut [bool],
);

impl Headers {
    /// Also gives the time at which each trace says that its top mute ends. Call within the runtime's threads.
    pub fn read(runtime: &Runtime, data: &Traces) -> Result<(Self, Vec<f32>)> {
        let count = data.len();
        let [mut sources, mut receivers, mut centres] = [count; 3].map(zeroed_vec);
        let (mut offsets, mut numbers, mut mutes) = (zeroed_vec(count), zeroed_vec(count), zeroed_vec(count));
        let mut holds_data = vec![false; count];
        let stretches = (
            sources.par_chunks_mut(ROWS_AT_ONCE),
            receivers.par_chunks_mut(ROWS_AT_ONCE),
            centres.par_chunks_mut(ROWS_AT_ONCE),
            offsets.par_chunks_mut(ROWS_AT_ONCE),
            numbers.par_chunks_mut(ROWS_AT_ONCE),
            mutes.par_chunks_mut(ROWS_AT_ONCE),
            holds_data.par_chunks_mut(ROWS_AT_ONCE),
        );
        let fill = |(index, stretch)| fill(runtime, data, index * ROWS_AT_ONCE, stretch);
        // Gathered before any fails, so that an error names the same trace on every run.
        let summaries: Vec<_> = stretches.into_par_iter().enumerate().map(fill).collect();
        let Summary { flagged_as_angles, elevations } =
            summaries.into_iter().try_fold(Summary::EMPTY, |all, one| one.map(|one| all.with(one)))?;

        let rows: Vec<u32> = (0..count as u32).filter(|&row| holds_data[row as usize]).collect();
        if rows.is_empty() {
            bail!("`trid` marks every trace as dead or auxiliary"; hint: "if they hold data, set `trid` to 1");
        }
        if rows.len() < count {
            [&mut sources, &mut receivers, &mut centres]
                .into_iter()
                .for_each(|points| keep(points, &holds_data));
            keep(&mut offsets, &holds_data);
            keep(&mut numbers, &holds_data);
        }
        Ok((
            Self { rows, sources, receivers, centres, offsets, numbers, flagged_as_angles, elevations },
            mutes,
        ))
    }
}

impl Summary {
    const EMPTY: Self = Self { flagged_as_angles: false, elevations: [NO_SPAN; 2] };

    fn with(self, other: Self) -> Self {
        Self {
            flagged_as_angles: self.flagged_as_angles || other.flagged_as_angles,
            elevations: [0, 1].map(|end| both_spans(self.elevations[end], other.elevations[end])),
        }
    }
}

fn fill(runtime: &Runtime, data: &Traces, start: usize, stretch: Stretch) -> Result<Summary> {
    let (sources, receivers, centres, offsets, numbers, mutes, holds_data) = stretch;
    let columns = data.select_range(start..start + ROWS_AT_ONCE)?.columns(runtime, NAMES)?;
    let columns = columns.iter().map(Array::cast::<f64>).collect::<Result<Vec<_>>>()?;
    let columns: Vec<&[f64]> = columns.iter().filter_map(|column| column.as_slice()).collect();
    let mut summary = Summary::EMPTY;
    for k in 0..holds_data.len() {
        let values: [f64; 16] = std::array::from_fn(|name| columns[name][k]);
        let [sx, sy, gx, gy, x, y, offset, cdp, iline, xline, trid, counit, mute, selev, sdepth, gelev] =
            values;
        if holds_no_data(trid) {
            continue;
        }
        if let Some(bad) = values[..7].iter().position(|value| !(-LONGEST..LONGEST).contains(value)) {
            bail!(
                "`{}` of {} is {}, which is no position",
                NAMES[bad],
                data.describe(start + k),
                values[bad]
            );
        }
        (sources[k], receivers[k], centres[k]) = (Point::new(sx, sy), Point::new(gx, gy), Point::new(x, y));
        (offsets[k], numbers[k]) = (offset as f32, [cdp, iline, xline].map(|number| number as i32));
        holds_data[k] = true;
        summary = summary.with(Summary {
            flagged_as_angles: (2.0..=4.0).contains(&counit),
            elevations: [[selev - sdepth; 2], [gelev; 2]],
        });
        // Most surveys state none, and pages that are never written take no memory.
        if mute > 0.0 {
            mutes[k] = mute as f32;
        }
    }
    Ok(summary)
}

/// Keeps the values that are marked.
pub fn keep<T>(values: &mut Vec<T>, marks: &[bool]) {
    let mut marks = marks.iter();
    values.retain(|_| marks.next() == Some(&true));
}
