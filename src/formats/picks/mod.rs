//! Velocity picks as text: a table, or Seismic Unix's parameters.

mod names;
mod parameters;
mod table;
#[cfg(test)]
mod tests;

use std::io::Write;
use std::path::Path;

pub use names::{SpeedUnit, TimeUnit};

use super::options::Format;
use super::text::{self, Decimal, Delimiter};
use crate::error::{Error, Result, bail};
use crate::runtime::Runtime;
use crate::runtime::units::rounded;
use crate::seismic::velocity::{Keys, Pick, Picks, SLOWEST};

/// No record of reflections lasts this many seconds.
const LONGEST: f64 = 50.0;

/// A unit given here wins over the file's.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub time_unit: Option<TimeUnit>,
    pub velocity_unit: Option<SpeedUnit>,
    pub delimiter: Option<Delimiter>,
    pub decimal: Option<Decimal>,
    pub skiprows: usize,
}

/// Picks as a file has them.
struct Listing {
    keys: Keys,
    picks: Vec<Pick>,
    lines: Vec<usize>,
    time_unit: Option<TimeUnit>,
    velocity_unit: Option<SpeedUnit>,
}

pub fn read(runtime: &Runtime, path: &Path, options: &Options) -> Result<Picks> {
    let file = runtime.open(path)?;
    let picks = || {
        let whole = text::load(runtime, &file, 0).map_err(|error| match error.message.contains("UTF-8") {
            true => error.hint("save it as UTF-8 CSV; `read` takes velocities in SEG-Y, .npy or RSF"),
            false => error,
        })?;
        let text = text::without_comments(&whole, options.skiprows);
        let listing = match parameters::read(&text)? {
            Some(listing) => listing,
            None => table::read(runtime, &whole, &text, options)?,
        };
        listing.in_units(options)
    };
    picks().map_err(|error| error.within(path.display()))
}

impl Listing {
    fn in_units(mut self, options: &Options) -> Result<Picks> {
        let (time_unit, unit) =
            (options.time_unit.or(self.time_unit), options.velocity_unit.or(self.velocity_unit));
        let factor = unit.map_or(1.0, |unit| unit.factor);
        let first =
            |is_odd: &dyn Fn(&Pick) -> bool| self.lines.iter().zip(&self.picks).find(|row| is_odd(row.1));
        let late = first(&|pick| time_unit.is_none() && pick.time > LONGEST && pick.time.is_finite());
        let slow = first(&|pick| pick.velocity > 0.0 && pick.velocity * factor < SLOWEST);
        let is_all_slow = self.picks.iter().all(|pick| pick.velocity * factor < SLOWEST);
        match (late, slow) {
            (_, Some((line, pick))) if !is_all_slow => {
                bail!("line {line}: a velocity of {} is implausible beside the others", rounded(pick.velocity, 6);
                    hint: "give every velocity in one unit, and name it with `velocity_unit` if it is not m/s")
            }
            (Some((line, late)), Some((_, slow))) => {
                bail!("line {line}: a time of {} s and a velocity of {} m/s are implausible", late.time, slow.velocity;
                    hint: "check the order of the columns, or give the units, as in #{{ time_unit: \"ms\", velocity_unit: \"km/s\" }}")
            }
            (Some((line, pick)), None) => bail!("line {line}: a time of {} s is implausible", pick.time;
                hint: "give the times' unit, as in #{{ time_unit: \"ms\" }}, or name the column `time (ms)`"),
            (None, Some((line, pick))) => {
                bail!("line {line}: a velocity of {} m/s is implausible", rounded(pick.velocity * factor, 6);
                    hint: "give the velocities' unit, as in #{{ velocity_unit: \"km/s\" }} or \"m/ns\", or name the column `velocity (km/s)`")
            }
            (None, None) => {}
        }
        // Dividing by 1000 gives the number that the same time in seconds is read as.
        let in_a_second = time_unit.map_or(1.0, |unit| (1.0 / unit.0).round());
        for pick in &mut self.picks {
            (pick.time, pick.velocity) = (pick.time / in_a_second, pick.velocity * factor);
        }
        let picks = Picks::new(self.keys, &self.picks, |row| format!("line {}", self.lines[row]))?;
        Ok(picks.with_length_unit(unit.map_or("", |unit| unit.length)))
    }
}

pub fn write(runtime: &Runtime, picks: &Picks, path: &Path, format: Option<Format>) -> Result<()> {
    if Format::of(path, format).is_ok_and(|format| format != Format::Text) {
        bail!("picks are written as a table of text, which {} is not", path.display();
            hint: "end the name in .txt or .csv; velocity_field(picks, data) gives traces to write");
    }
    let delimiter = Delimiter::for_file(path);
    let velocity = match picks.length_unit() {
        "" => "velocity".to_owned(),
        unit => format!("velocity({unit}/s)"),
    };
    let (keys, mark) = (picks.keys().names(), delimiter.mark().to_string());
    let rows = |file: &mut dyn Write| {
        writeln!(file, "{}", [keys, &["time(s)", &velocity]].concat().join(&mark))?;
        picks.rows().try_for_each(|Pick { place, time, velocity }| {
            let cells = place[..keys.len()].iter().copied().chain([time, velocity]);
            writeln!(file, "{}", cells.map(|cell| cell.to_string()).collect::<Vec<_>>().join(&mark))
        })
    };
    runtime.create(path, |file| rows(file).map_err(|cause| Error::io("write", path, cause)))
}
