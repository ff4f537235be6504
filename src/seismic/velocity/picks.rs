//! Velocities picked at a few times and places.

use std::fmt;
use std::sync::Arc;

use super::locator::{Locator, Place, neighbours};
use super::{check_units, is_speed};
use crate::array::Array;
use crate::error::{Error, Result, bail};
use crate::runtime::Runtime;
use crate::runtime::span::span;
use crate::runtime::units::{FOOT, counted, rounded};
use crate::traces::Sampling;

/// Times this many times too long or too short for a record are in another unit.
const OTHER_UNIT: f64 = 100.0;
/// Picks that all lie so many records down may be too.
const FAR_BELOW: f64 = 3.0;
/// Rows that printing shows.
const SHOWN: usize = 24;

/// The headers that locate picks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keys {
    /// One function serves everywhere.
    None,
    Cdp,
    Lines,
}

impl Keys {
    pub fn names(self) -> &'static [&'static str] {
        match self {
            Self::None => &[],
            Self::Cdp => &["cdp"],
            Self::Lines => &["iline", "xline"],
        }
    }

    /// As in " at cdp 700", or nothing.
    pub fn at(self, place: Place) -> String {
        let parts = self.names().iter().zip(place).map(|(name, number)| format!(" {name} {number}"));
        let parts = parts.collect::<Vec<_>>().join(",");
        if parts.is_empty() { parts } else { format!(" at{parts}") }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pick {
    /// `[cdp, 0]`, `[iline, xline]` or `[0, 0]`.
    pub place: Place,
    pub time: f64,
    pub velocity: f64,
}

/// The picks of one place, in order of time.
#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub place: Place,
    pub times: Vec<f64>,
    pub velocities: Vec<f64>,
}

impl Function {
    pub fn at(&self, time: f64) -> f64 {
        neighbours(&self.times, time).iter().map(|&(pick, share)| share * self.velocities[pick]).sum()
    }

    /// The velocity at each sample: linear between picks, and held beyond the ends.
    pub fn fill(&self, sampling: &Sampling, values: &mut [f32]) {
        let (dt, count) = (sampling.dt.unwrap_or(1.0), values.len());
        let first_from = |time: f64| (((time - sampling.t0) / dt).ceil() as usize).min(count);
        let mut start = first_from(self.times[0]);
        values[..start].fill(self.velocities[0] as f32);
        for (times, velocities) in self.times.windows(2).zip(self.velocities.windows(2)) {
            let end = first_from(times[1]);
            // Picks may be so close that the slope between them overflows.
            let change =
                |time: f64| (velocities[1] - velocities[0]) * (time / (times[1] - times[0])).clamp(0.0, 1.0);
            let first = (velocities[0] + change(sampling.t0 + start as f64 * dt - times[0])) as f32;
            let rise = change(dt) as f32;
            values[start..end]
                .iter_mut()
                .enumerate()
                .for_each(|(k, value)| *value = first + rise * k as i32 as f32);
            start = end;
        }
        values[start..].fill(self.velocities[self.times.len() - 1] as f32);
    }
}

/// A cheap handle to one function or more, in order of place.
#[derive(Clone)]
pub struct Picks {
    keys: Keys,
    functions: Arc<[Function]>,
    locator: Arc<Locator>,
    /// "m", "ft", or "" where the picks are in whatever unit the data has.
    length_unit: &'static str,
}

impl Picks {
    /// Places may come in any order, but the times of each must rise. `name` names a pick in a message.
    pub fn new(keys: Keys, picks: &[Pick], name: impl Fn(usize) -> String) -> Result<Self> {
        if picks.is_empty() {
            bail!("there are no picks");
        }
        for (row, pick) in picks.iter().enumerate() {
            check(keys, pick).map_err(|error| error.within(name(row)))?;
        }
        let mut order: Vec<usize> = (0..picks.len()).collect();
        order.sort_by(|&a, &b| picks[a].place.partial_cmp(&picks[b].place).expect("places are finite"));
        order.dedup_by(|a, b| picks[*a] == picks[*b]);
        let mut functions = Vec::new();
        for rows in order.chunk_by(|&a, &b| picks[a].place == picks[b].place) {
            let place = picks[rows[0]].place;
            if let Some(&[a, b]) = rows.windows(2).find(|pair| picks[pair[1]].time <= picks[pair[0]].time) {
                let [before, after] = [a, b].map(|row| rounded(picks[row].time, 9));
                let advice =
                    if keys == Keys::None { "; picks of several places need a `cdp` column" } else { "" };
                bail!("picks are out of order{}: {} has the time {after} s, which is not after the {before} s of {}",
                    keys.at(place), name(b), name(a);
                    hint: "correct one of the two, or sort each place's picks by time and keep one for each time{advice}");
            }
            let (times, velocities) = rows.iter().map(|&row| (picks[row].time, picks[row].velocity)).unzip();
            functions.push(Function { place, times, velocities });
        }
        check_units(span(picks.iter().map(|pick| pick.velocity)), "")?;
        let locator = Locator::new(&functions.iter().map(|function| function.place).collect::<Vec<_>>())?;
        Ok(Self { keys, functions: functions.into(), locator: Arc::new(locator), length_unit: "" })
    }

    /// From columns named as [`Self::column_names`] are. One value serves for every pick.
    pub fn from_columns(columns: &[(String, Vec<f64>)]) -> Result<Self> {
        let known = ["cdp", "iline", "xline", "time", "velocity"];
        if let Some((name, _)) = columns.iter().find(|(name, _)| !known.contains(&name.as_str())) {
            return Err(Error::unknown("column", name, known));
        }
        let column = |name: &str| columns.iter().find(|column| column.0 == name).map(|column| &column.1[..]);
        let (keys, places, times, velocities) = match known.map(column) {
            [None, None, None, Some(t), Some(v)] => (Keys::None, [&[0.0][..]; 2], t, v),
            [Some(cdp), None, None, Some(t), Some(v)] => (Keys::Cdp, [cdp, &[0.0]], t, v),
            [None, Some(iline), Some(xline), Some(t), Some(v)] => (Keys::Lines, [iline, xline], t, v),
            _ => bail!(
                "picks have the columns `time` and `velocity`, and may have either `cdp`, or `iline` and `xline`"
            ),
        };
        let (longest, count) =
            columns.iter().map(|(name, all)| (name, all.len())).max_by_key(|it| it.1).expect("it has two");
        if let Some((name, values)) = columns.iter().find(|(_, all)| ![1, count].contains(&all.len())) {
            bail!("`{name}` has {}, but `{longest}` has {count}", counted(values.len(), "value"));
        }
        let pick = |row: usize| {
            let value = |column: &[f64]| column[row % column.len()];
            Pick { place: places.map(value), time: value(times), velocity: value(velocities) }
        };
        Self::new(keys, &(0..count).map(pick).collect::<Vec<_>>(), |row| format!("pick {row}"))
    }

    /// Says that velocities are in "m" or "ft" a second. Nothing is converted.
    pub fn with_length_unit(self, length_unit: &'static str) -> Self {
        Self { length_unit, ..self }
    }

    pub fn length_unit(&self) -> &'static str {
        self.length_unit
    }

    pub fn keys(&self) -> Keys {
        self.keys
    }

    pub fn functions(&self) -> &[Function] {
        &self.functions
    }

    pub(super) fn locator(&self) -> &Arc<Locator> {
        &self.locator
    }

    pub fn rows(&self) -> impl Iterator<Item = Pick> {
        self.functions.iter().flat_map(|Function { place, times, velocities }| {
            times.iter().zip(velocities).map(|(&time, &velocity)| Pick { place: *place, time, velocity })
        })
    }

    pub fn len(&self) -> usize {
        self.functions.iter().map(|function| function.times.len()).sum()
    }

    /// The slowest and the fastest velocity.
    pub fn range(&self) -> [f64; 2] {
        span(self.rows().map(|pick| pick.velocity))
    }

    pub fn column_names(&self) -> Vec<&'static str> {
        [self.keys.names(), &["time", "velocity"]].concat()
    }

    pub fn column(&self, name: &str) -> Result<Array> {
        Ok(match (name, self.keys.names().iter().position(|&key| key == name)) {
            (_, Some(k)) => Array::from_vec(self.rows().map(|pick| pick.place[k] as i64).collect()),
            ("time", _) => Array::from_vec(self.rows().map(|pick| pick.time).collect()),
            ("velocity", _) => Array::from_vec(self.rows().map(|pick| pick.velocity).collect()),
            _ => return Err(Error::unknown("column", name, self.column_names())),
        })
    }

    /// The same picks in the data's unit of length, unless their times cannot be meant for it.
    pub fn fitted_to(
        &self,
        runtime: &Runtime,
        sampling: &Sampling,
        length_unit: &'static str,
    ) -> Result<Self> {
        let end = sampling.t0 + sampling.count as f64 * sampling.interval()?;
        let [first, last] = span(self.rows().map(|pick| pick.time).filter(|&time| time > 0.0));
        let varies = self.functions.iter().any(|function| function.times.len() > 1);
        if varies && end > 0.0 && (first > end && last > OTHER_UNIT * end || last * OTHER_UNIT < end) {
            bail!("the picks' times run to {} s, but the traces end at {} s", rounded(last, 6), rounded(end, 6);
                hint: "give the times' unit, as in read_velocity(path, #{{ time_unit: \"ms\" }}); `picks` takes seconds");
        }
        if varies && end > 0.0 && first < last && first > FAR_BELOW * end {
            let warning = format!(
                "the picks lie from {} to {} s, but the traces end at {} s; if they are not in seconds, \
                 give `time_unit` to `read_velocity`",
                rounded(first, 6),
                rounded(last, 6),
                rounded(end, 6)
            );
            if runtime.is_news(&warning) {
                runtime.warn(warning);
            }
        }
        let factor = match (self.length_unit, length_unit) {
            ("m", "ft") => 1.0 / FOOT,
            ("ft", "m") => FOOT,
            _ => return Ok(self.clone()),
        };
        runtime.notice(format!(
            "the picks are converted from {}/s to the traces' {length_unit}/s",
            self.length_unit
        ));
        let mut functions = self.functions.to_vec();
        functions.iter_mut().flat_map(|function| &mut function.velocities).for_each(|value| *value *= factor);
        Ok(Self { functions: functions.into(), length_unit, ..self.clone() })
    }

    /// The velocity at each sample of a place. Between places, 1/v^2 is linear.
    pub fn fill(&self, place: Place, sampling: &Sampling, velocity: &mut [f32]) {
        let mut own = vec![0.0; velocity.len()];
        velocity.fill(0.0);
        for (function, share) in self.locator.blend(place).into_iter().filter(|entry| entry.1 != 0.0) {
            self.functions[function].fill(sampling, &mut own);
            velocity.iter_mut().zip(&own).for_each(|(sum, own)| *sum += share / (own * own));
        }
        velocity.iter_mut().for_each(|value| *value = 1.0 / value.sqrt());
    }
}

fn check(keys: Keys, pick: &Pick) -> Result<()> {
    let is_number = |number: f64| number.fract() == 0.0 && number.abs() < 1e15;
    if let Some((name, number)) = keys.names().iter().zip(pick.place).find(|key| !is_number(key.1)) {
        bail!("`{name}` must be a whole number below 1e15, not {number}";
            hint: "check the order of the columns, which is {} time velocity", keys.names().join(" "));
    }
    if !(pick.time.is_finite() && pick.time >= 0.0) {
        bail!("a time must be finite and not negative, not {}", pick.time);
    }
    if !is_speed(pick.velocity) {
        bail!("a velocity must be positive and finite, not {}", pick.velocity);
    }
    Ok(())
}

/// A line that sums them up, then a table.
impl fmt::Display for Picks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [slowest, fastest] = self.range().map(|value| rounded(value, 5));
        let places = match &self.functions[..] {
            [only] => self.keys.at(only.place),
            all => format!(" at {} places", all.len()),
        };
        let unit =
            if self.length_unit.is_empty() { String::new() } else { format!(" {}/s", self.length_unit) };
        writeln!(
            f,
            "{}{places}, with velocities from {slowest} to {fastest}{unit}",
            counted(self.len(), "pick")
        )?;
        self.column_names().iter().try_for_each(|name| write!(f, "{name:>11}"))?;
        for Pick { place, time, velocity } in self.rows().take(SHOWN) {
            writeln!(f)?;
            place[..self.keys.names().len()].iter().try_for_each(|number| write!(f, "{number:>11}"))?;
            write!(f, "{:>11}{:>11}", rounded(time, 5), rounded(velocity, 5))?;
        }
        if self.len() > SHOWN { write!(f, "\n... {} more", self.len() - SHOWN) } else { Ok(()) }
    }
}

impl fmt::Debug for Picks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
