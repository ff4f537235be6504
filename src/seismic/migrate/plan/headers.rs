//! The headers that say where traces lie, for the traces that are not flagged as dead or auxiliary.

use super::checks::LONGEST;
use super::plane::{Point, range};
use crate::array::Array;
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::traces::Traces;
use crate::traces::holds_no_data;

pub const CDP: usize = 0;
pub const ILINE: usize = 1;
pub const XLINE: usize = 2;
/// A trace's `cdp`, `iline` and `xline`.
pub type Numbers = [i32; 3];

/// Sixteen whole columns would take twice the memory of what is kept from them.
const ROWS_AT_ONCE: usize = 1 << 16;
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

impl Headers {
    /// Also gives the time at which each of these traces says that its top mute ends.
    pub fn read(runtime: &Runtime, data: &Traces) -> Result<(Self, Vec<f32>)> {
        let count = data.len();
        let mut headers = Self {
            rows: Vec::with_capacity(count),
            sources: Vec::with_capacity(count),
            receivers: Vec::with_capacity(count),
            centres: Vec::with_capacity(count),
            offsets: Vec::with_capacity(count),
            numbers: Vec::with_capacity(count),
            flagged_as_angles: false,
            elevations: [range([]); 2],
        };
        let mut mutes = vec![0.0; count];
        for start in (0..count).step_by(ROWS_AT_ONCE) {
            let columns = data.select_range(start..start + ROWS_AT_ONCE)?.columns(runtime, NAMES)?;
            headers.append(data, start, &columns, &mut mutes)?;
        }
        if headers.rows.is_empty() {
            bail!("`trid` marks every trace as dead or auxiliary"; hint: "if they hold data, set `trid` to 1");
        }
        Ok((headers, mutes))
    }

    fn append(
        &mut self,
        data: &Traces,
        start: usize,
        columns: &[Array; 16],
        mutes: &mut [f32],
    ) -> Result<()> {
        let columns = columns.iter().map(Array::cast::<f64>).collect::<Result<Vec<_>>>()?;
        let columns: Vec<&[f64]> = columns.iter().filter_map(|column| column.as_slice()).collect();
        for (k, row) in (start..start + columns[0].len()).enumerate() {
            let values: [f64; 16] = std::array::from_fn(|name| columns[name][k]);
            let [sx, sy, gx, gy, x, y, offset, cdp, iline, xline, trid, counit, mute, selev, sdepth, gelev] =
                values;
            if holds_no_data(trid) {
                continue;
            }
            if let Some(bad) = values[..7].iter().position(|value| !(-LONGEST..LONGEST).contains(value)) {
                bail!("`{}` of {} is {}, which is no position", NAMES[bad], data.describe(row), values[bad]);
            }
            self.rows.push(row as u32);
            self.sources.push(Point::new(sx, sy));
            self.receivers.push(Point::new(gx, gy));
            self.centres.push(Point::new(x, y));
            self.offsets.push(offset as f32);
            self.numbers.push([cdp, iline, xline].map(|number| number as i32));
            self.flagged_as_angles |= (2.0..=4.0).contains(&counit);
            for ([low, high], level) in self.elevations.iter_mut().zip([selev - sdepth, gelev]) {
                (*low, *high) = (low.min(level), high.max(level));
            }
            // Most surveys state none, and pages that are never written take no memory.
            if mute > 0.0 {
                mutes[row] = mute as f32;
            }
        }
        Ok(())
    }
}
