//! The velocity under each trace of some data.

use std::sync::Arc;

use super::locator::{Blend, Locator, Place};
use super::places::{locate_array, locate_traces, places_among};
use super::{Keys, Pick, Picks, Velocity, time_indices};
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::units::length_of;
use crate::seismic::arithmetic::plain;
use crate::traces::{Data, Sampling, TraceOptions, Traces};

pub struct Field {
    pub sampling: Sampling,
    /// The slowest and the fastest velocity.
    pub range: [f64; 2],
    functions: Functions,
    /// With each trace's place, unless one function serves them all.
    locator: Option<(Arc<Locator>, Vec<Place>)>,
}

enum Functions {
    Picked(Picks),
    /// With the fractional index of each of the data's samples.
    Sampled(Traces, Vec<f32>),
}

/// The functions that a few traces need.
pub struct Block {
    /// 1/v^2, `[function, time]`.
    pub table: Vec<f32>,
    /// Each trace's rows of the table.
    pub blends: Vec<Blend>,
    count: usize,
}

impl Field {
    pub fn new(runtime: &Runtime, velocity: &Velocity, data: &Data) -> Result<Self> {
        let (sampling, unit) = (time_sampling(data)?, length_unit(data));
        let mut range = velocity.checked_range(runtime, unit)?;
        let constant = |velocity| {
            Picks::new(Keys::None, &[Pick { place: [0.0; 2], time: 0.0, velocity }], |_| String::new())
        };
        let (functions, locator) = match velocity {
            Velocity::Constant(value) => (Functions::Picked(constant(*value)?), None),
            Velocity::Array(array) if array.shape().is_empty() => {
                (Functions::Picked(constant(range[0])?), None)
            }
            Velocity::Picks(picks) => {
                let picks = picks.fitted_to(runtime, &sampling, unit)?;
                let own: Vec<Place> = picks.functions().iter().map(|function| function.place).collect();
                let places = (own.len() > 1).then(|| places_among(runtime, data, picks.keys().names(), &own));
                let locator = places.transpose()?.map(|places| (picks.locator().clone(), places));
                range = picks.range();
                (Functions::Picked(picks), locator)
            }
            Velocity::Array(array) => {
                let last = array.shape().len() - 1;
                let (count, time) = (array.shape()[last], &array.axes()[last]);
                let rows = plain(array.reshape(&[-1, count as i64])?)?;
                let rows = Traces::from_array(&rows, TraceOptions::default())?;
                let locator = (rows.len() > 1).then(|| locate_array(runtime, array, data)).transpose()?;
                (Functions::Sampled(rows, time_indices(time, count, &sampling)?), locator)
            }
            Velocity::Traces(traces) => {
                let times = time_indices(&traces.sampling().axis(), traces.sampling().count, &sampling)?;
                let locator = (traces.len() > 1).then(|| locate_traces(runtime, traces, data)).transpose()?;
                (Functions::Sampled(traces.clone(), times), locator)
            }
        };
        Ok(Self { sampling, range, functions, locator })
    }

    /// How many there are to blend.
    pub fn functions(&self) -> usize {
        match &self.functions {
            Functions::Picked(picks) => picks.functions().len(),
            Functions::Sampled(traces, _) => traces.len(),
        }
    }

    pub fn block(&self, rows: &[usize]) -> Result<Block> {
        let mut blends: Vec<Blend> = match &self.locator {
            Some((locator, places)) => rows.iter().map(|&row| locator.blend(places[row])).collect(),
            None => vec![[(0, 1.0), (0, 0.0), (0, 0.0), (0, 0.0)]; rows.len()],
        };
        let mut wanted: Vec<usize> =
            blends.iter().flatten().filter(|it| it.1 != 0.0).map(|it| it.0).collect();
        wanted.sort_unstable();
        wanted.dedup();
        blends.iter_mut().flatten().for_each(|it| it.0 = wanted.binary_search(&it.0).unwrap_or(0));

        let count = self.sampling.count;
        let mut table = vec![0.0; wanted.len() * count];
        for (&function, values) in wanted.iter().zip(table.chunks_exact_mut(count)) {
            self.fill(function, values)?;
            values.iter_mut().for_each(|value| *value = 1.0 / (*value * *value));
        }
        Ok(Block { table, blends, count })
    }

    /// One function's velocity at each of the data's samples.
    pub(super) fn fill(&self, function: usize, values: &mut [f32]) -> Result<()> {
        match &self.functions {
            Functions::Picked(picks) => picks.functions()[function].fill(&self.sampling, values),
            Functions::Sampled(traces, times) => {
                let mut own = vec![0.0; traces.sampling().count];
                traces.read_samples(&[function], &mut own)?;
                for (value, &time) in values.iter_mut().zip(times) {
                    let above = time as u32 as usize;
                    let below = own[(above + 1).min(own.len() - 1)];
                    *value = own[above] + (time - above as u32 as f32) * (below - own[above]);
                }
            }
        }
        Ok(())
    }
}

impl Block {
    /// 1/v^2 at each sample of the block's `trace`.
    #[inline(always)]
    pub fn sloth(&self, trace: usize, values: &mut [f32]) {
        let [(first, share), others @ ..] = self.blends[trace];
        for (sum, value) in values.iter_mut().zip(&self.table[first * self.count..]) {
            *sum = share * value;
        }
        for (function, share) in others {
            if share != 0.0 {
                for (sum, value) in values.iter_mut().zip(&self.table[function * self.count..][..self.count])
                {
                    *sum += share * value;
                }
            }
        }
    }

    pub fn velocity(&self, trace: usize, values: &mut [f32]) {
        self.sloth(trace, values);
        values.iter_mut().for_each(|value| *value = 1.0 / value.sqrt());
    }
}

/// The data's sampling, which must be in time and have an interval.
pub fn time_sampling(data: &Data) -> Result<Sampling> {
    let sampling = data.sampling()?;
    sampling.interval()?;
    if !["s", ""].contains(&sampling.unit.as_str()) {
        bail!("the samples must be in time, but they are in {}", sampling.unit);
    }
    Ok(sampling)
}

/// "m", "ft", or "" when the data does not say.
pub fn length_unit(data: &Data) -> &'static str {
    match data {
        Data::Traces(traces) => traces.length_unit(),
        Data::Array(array) => ["ft", "m"]
            .into_iter()
            .find(|unit| {
                array.axes().iter().any(|axis| length_of(&axis.unit).is_some_and(|own| own.1 == *unit))
            })
            .unwrap_or(""),
    }
}
