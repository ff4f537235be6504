//! Traces made ready for a scan.

use super::FEWEST_TRACES;
use crate::array::{Array, Axis, blank};
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::span::span;
use crate::seismic::moveout::{offsets, spreads};
use crate::seismic::velocity::{distinct, length_unit, time_sampling};
use crate::traces::{Data, Sampling, TraceOptions, Traces};

/// Traces that the dominant period is measured on.
const TRACES_FOR_PERIOD: usize = 32;
const LONGEST_LAG: usize = 256;
/// A supergather has fewer bins than this, and a shot fewer traces at one offset.
const MANY_GATHERS: usize = 50;

/// The data as traces, with their offsets.
pub struct Survey<'a> {
    pub data: &'a Data,
    traces: Traces,
    offsets: Vec<f64>,
    is_dead: Vec<bool>,
}

pub struct Gather {
    /// `[trace, time]`, each with a mean square of 1, so that no noisy trace outweighs the rest.
    pub samples: Array,
    /// Each trace's (x / dt)^2.
    pub spreads: Vec<f32>,
    /// The dominant one, in samples.
    pub period: f64,
}

impl<'a> Survey<'a> {
    pub fn new(runtime: &Runtime, data: &'a Data) -> Result<Self> {
        let (sampling, offsets) = (time_sampling(data)?, offsets(runtime, data)?);
        let traces = match data {
            Data::Traces(traces) => traces.clone(),
            Data::Array(array) => {
                let rows = array.reshape(&[data.len() as i64, sampling.count as i64])?;
                Traces::from_array(
                    &rows.with_axes(vec![Axis::default(), sampling.axis()])?,
                    TraceOptions::default(),
                )?
            }
        };
        let survey = Self { data, is_dead: traces.dead(runtime)?, traces, offsets };
        let [nearest, farthest] = span(survey.live_rows().into_iter().map(|row| survey.offsets[row].abs()));
        if nearest > farthest {
            bail!("there are no live traces");
        } else if nearest == farthest {
            bail!("every trace has the offset {nearest}, so there is no moveout to measure";
                hint: "give a gather from before the stack, with many offsets");
        }
        Ok(survey)
    }

    pub fn sampling(&self) -> &Sampling {
        self.traces.sampling()
    }

    pub fn length_unit(&self) -> &'static str {
        length_unit(self.data)
    }

    pub fn farthest(&self) -> f64 {
        span(self.offsets.iter().map(|offset| offset.abs()))[1]
    }

    /// The time at which the record ends.
    pub fn end(&self) -> f64 {
        self.sampling().axis().coordinate(self.sampling().count)
    }

    pub fn live_rows(&self) -> Vec<usize> {
        (0..self.traces.len()).filter(|&row| !self.is_dead[row]).collect()
    }

    pub fn warn_of_many_gathers(&self, runtime: &Runtime) -> Result<()> {
        let cdps = distinct(self.data.header(runtime, "cdp").unwrap_or_default().into_iter()).len();
        if cdps > MANY_GATHERS && self.traces.len() > 2 * cdps {
            runtime.warn(format!(
                "semblance: the traces of {cdps} cdps are scanned as one gather; select a few, as in t[t[\"cdp\"] == 100]"
            ));
        }
        Ok(())
    }

    /// Traces that are zero throughout are left out.
    pub fn gather(&self, runtime: &Runtime, rows: &[usize]) -> Result<Gather> {
        let count = self.sampling().count;
        let mut samples = blank::<f32>(runtime, &[rows.len(), count])?;
        self.traces.read_samples(rows, &mut samples)?;
        let mut offsets = Vec::new();
        for (k, &row) in rows.iter().enumerate() {
            let trace = &mut samples[k * count..][..count];
            let power = trace.iter().map(|&sample| f64::from(sample).powi(2)).sum::<f64>() / count as f64;
            if !power.is_finite() {
                bail!("{} has a sample that is not a finite number", self.traces.describe(row); hint: "`kill` it first");
            } else if power > 0.0 {
                let scale = power.sqrt().recip();
                trace.iter_mut().for_each(|sample| *sample = (f64::from(*sample) * scale) as f32);
                samples.copy_within(k * count..(k + 1) * count, offsets.len() * count);
                offsets.push(self.offsets[row]);
            }
        }
        samples.truncate(offsets.len() * count);
        Ok(Gather {
            period: dominant_period(&samples, count),
            samples: Array::from_shape(&[offsets.len(), count], samples)?,
            spreads: spreads(&offsets, self.sampling().interval()?),
        })
    }
}

impl Gather {
    pub fn len(&self) -> usize {
        self.spreads.len()
    }

    /// The least number of traces that a sum is judged as having.
    pub fn fewest(&self) -> f32 {
        self.len().min(FEWEST_TRACES) as f32
    }
}

/// Twice the lag of the autocorrelation's first deep trough, which white noise does not move.
fn dominant_period(samples: &[f32], count: usize) -> f64 {
    let every = (samples.len() / count).div_ceil(TRACES_FOR_PERIOD).max(1);
    let product = |a: &[f32], b: &[f32]| {
        // Eight sums side by side make one vector.
        let mut sums = [0.0; 8];
        for (a, b) in a.chunks_exact(8).zip(b.chunks_exact(8)) {
            (0..8).for_each(|k| sums[k] += a[k] * b[k]);
        }
        sums.iter().sum::<f32>()
    };
    let at = |lag: usize| {
        samples.chunks_exact(count).step_by(every).map(|trace| product(trace, &trace[lag..])).sum()
    };
    let lags: Vec<f32> = (1..=(count / 8).clamp(1, LONGEST_LAG)).map(at).collect();
    let deepest = lags.iter().copied().fold(0.0, f32::min);
    let is_trough = |pair: &[f32]| pair[0] <= 0.5 * deepest && pair[0] <= pair[1];
    2.0 * lags.windows(2).position(is_trough).map_or(5, |k| (k + 1).max(2)) as f64
}
