//! Coherence: the semblance of each trace with its neighbours, along the plane that suits them best.
//!
//! With `u[a, b]` the trace `a` lines and `b` traces away, and `N` the number of those that are live,
//! `c(t) = max over p, q of sum_w (sum_ab u[a, b](t + w + p a + q b))^2 / (N sum_w sum_ab u[a, b](t + w + p a + q b)^2)`.
//!
//! Slopes are whole numbers of half samples. So each trace is interpolated once, and its energy in the window is
//! summed once; and the sums along `b` for one `q` serve every `p`.

mod cpu;
mod gpu;
#[cfg(test)]
mod tests;

use super::across::{check_across, check_one_line, covers_an_area};
use crate::array::{self, Array, DType, Reduction, UnaryOp, Work, unary};
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::units::rounded;
use crate::traces::{Bins, Data, Needs};

/// The weights of the samples on either side of a point midway between two, nearest first: a sinc in a Kaiser
/// window of 5, which is within 0.5% up to 60% of the Nyquist frequency.
const MIDWAY: [f32; 4] = [0.615_275, -0.153_566_4, 0.048_641_1, -0.010_349_7];
/// Samples less than this part of the peak are zero, so that no square is a denormal number, which is slow.
const FAINT: f32 = 1e-17;
/// Added above and below, so that silence has no discontinuity.
const FLOOR: f32 = 1e-30;
const USUAL_HALF_WINDOW: usize = 5;
const MOST_HALF_WINDOW: usize = 250;
/// Half samples from one trace to the next.
const USUAL_SLOPE: usize = 4;
const MOST_SLOPE: usize = 64;
/// Slopes on either side of level. A wider search takes longer steps.
const MOST_STEPS: usize = 8;
const MOST_RADIUS: usize = 5;

#[derive(Clone, Copy)]
pub struct Coherence {
    /// A length of time.
    pub window: Option<f64>,
    /// The traces on each side.
    pub radius: usize,
    /// A time from one trace to the next.
    pub max_slope: Option<f64>,
}

/// For samples `[line, trace, time]`.
#[derive(Clone, Copy, Debug)]
struct Plan {
    /// The samples on either side of a window's middle.
    half: usize,
    /// The lines and the traces on either side.
    radius: [usize; 2],
    /// The slopes tried on either side of level.
    steps: usize,
    /// From one slope to the next, in half samples a trace.
    stride: usize,
}

/// What the kernels need to know of each trace.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Weight {
    /// What brings the largest sample near 1; or 0 for a trace that is empty, or not finite.
    gain: f32,
    /// The live traces around it and itself; or 0 if it is not live.
    fold: f32,
}

impl Coherence {
    pub fn apply(&self, runtime: &Runtime, data: &Data) -> Result<Data> {
        check_across(data)?;
        if data.len() == 1 {
            bail!("one trace has no neighbours to be compared with"; hint: "give a section or a cube");
        }
        let traces = match data {
            Data::Traces(traces) => traces,
            Data::Array(array) => return self.of_array(runtime, data, array).map(Data::Array),
        };
        let bins = if covers_an_area(runtime, traces)? {
            traces.bins(runtime)?
        } else {
            check_one_line(runtime, traces, "coherence()")?;
            Bins::in_order(runtime, traces)?
        };
        let plan = self.plan(data, bins.shape)?;
        let needs = Needs { reach: self.radius, grain: 1, copies: 3 };
        bins.map_tiles(runtime, traces, "coherence", needs, |tile, _| plan.run(runtime, &tile))
            .map(Data::Traces)
    }

    fn of_array(&self, runtime: &Runtime, data: &Data, array: &Array) -> Result<Array> {
        let bins = match *array.shape() {
            [traces, _] | [traces, 1, _] => [1, traces],
            [lines, traces, _] => [lines, traces],
            _ => bail!(
                "an array must be [trace, time] or [iline, xline, time], not of shape {:?}",
                array.shape()
            ),
        };
        let plan = self.plan(data, bins)?;
        let cube = array.astype(runtime, DType::Float32)?.reshape(&[bins[0] as i64, bins[1] as i64, -1])?;
        let shape = Vec::from_iter(array.shape().iter().map(|&length| length as i64));
        plan.run(runtime, &cube)?.reshape(&shape)?.with_axes(array.axes().to_vec())
    }

    fn plan(&self, data: &Data, bins: [usize; 2]) -> Result<Plan> {
        let sampling = data.sampling()?;
        let unit = &sampling.unit;
        if !(1..=MOST_RADIUS).contains(&self.radius) {
            bail!("`radius` must be from 1 to {MOST_RADIUS} traces, not {}", self.radius);
        }
        let mut half = USUAL_HALF_WINDOW.min(sampling.count / 2);
        if let Some(window) = self.window {
            let (dt, most) = (sampling.interval()?, sampling.count.min(2 * MOST_HALF_WINDOW));
            if !(1.0..=most as f64).contains(&(window / dt).round()) {
                let limit = if most == sampling.count {
                    "the trace's length".into()
                } else {
                    format!("{most} samples")
                };
                bail!("a `window` of {window} {unit} is not between one sample and {limit}, {} {unit}",
                    rounded(most as f64 * dt, 4);
                    hint: "about one period of the signal suits faults; leave it out for 11 samples");
            }
            half = (window / dt).round() as usize / 2;
        }
        let mut slope = USUAL_SLOPE;
        if let Some(max_slope) = self.max_slope {
            let half_sample = sampling.interval()? / 2.0;
            if !(0.0..=MOST_SLOPE as f64 + 1e-6).contains(&(max_slope / half_sample)) {
                bail!("a `max_slope` of {max_slope} {unit} a trace is not between 0 and {} samples, {} {unit}",
                    MOST_SLOPE / 2, rounded(MOST_SLOPE as f64 * half_sample, 4);
                    hint: "it is how much later the steepest layer is on the next trace, such as 0.008 s");
            }
            slope = (max_slope / half_sample - 1e-6).ceil() as usize;
        }
        let stride = slope.div_ceil(MOST_STEPS).max(1);
        Ok(Plan {
            half,
            radius: bins.map(|len| self.radius.min(len - 1)),
            steps: slope.div_ceil(stride),
            stride,
        })
    }
}

impl Plan {
    /// The slopes tried along an axis, in half samples a trace.
    fn slopes(self, axis: usize) -> impl Iterator<Item = isize> + Clone {
        let steps = if self.radius[axis] == 0 { 0 } else { self.steps as isize };
        (-steps..=steps).map(move |step| step * self.stride as isize)
    }

    /// The whole samples that the slopes along an axis may shift a trace by.
    fn shift(self, axis: usize) -> usize {
        (self.radius[axis] * self.steps * self.stride).div_ceil(2)
    }

    /// The samples that a result needs before and after its own.
    fn margin(self) -> usize {
        self.half + self.shift(0) + self.shift(1)
    }

    /// The terms that are summed for each result.
    fn terms(self) -> usize {
        let [down, across] = self.radius.map(|radius| 2 * radius + 1);
        self.slopes(1).count() * (4 * down * across + self.slopes(0).count() * (2 * down + self.half + 4))
    }

    fn run(self, runtime: &Runtime, cube: &Array) -> Result<Array> {
        let cube = &cube.computed(runtime)?;
        let weights = self.weights(runtime, cube)?;
        // Each term is a load too, which takes the time of several operations.
        let flops = 4.0 * self.terms() as f64 * cube.count() as f64;
        array::run(
            runtime,
            Work { name: "coherence", inputs: &[cube], result: (cube.shape(), DType::Float32), flops },
            |gpu| self.on_gpu(runtime, gpu, cube, &weights),
            || self.on_cpu(runtime, cube, &weights),
        )
    }

    /// An empty bin is left out of its neighbours' sums, so that a survey's edge is not taken for a fault.
    fn weights(self, runtime: &Runtime, cube: &Array) -> Result<Vec<Weight>> {
        let peaks = unary(runtime, UnaryOp::Abs, cube)?.reduce(runtime, Reduction::Max, Some(2))?;
        let (peaks, [lines, traces]) = (peaks.host::<f32>(runtime)?, [0, 1].map(|axis| cube.shape()[axis]));
        let peaks = array::elements(&peaks);
        let peak = peaks.iter().copied().filter(|peak| peak.is_normal()).fold(f32::MIN_POSITIVE, f32::max);
        let gain = 2_f32.powi(-(peak.log2() as i32).clamp(-125, 125));
        let around = |place: usize, axis: usize, len: usize| {
            place.saturating_sub(self.radius[axis])..len.min(place + self.radius[axis] + 1)
        };
        let weight = |bin: usize| {
            let along = around(bin % traces, 1, traces);
            let live =
                |line: usize| peaks[line * traces..][along.clone()].iter().filter(|p| p.is_normal()).count();
            match peaks[bin].is_normal() {
                true => Weight { gain, fold: around(bin / traces, 0, lines).map(live).sum::<usize>() as f32 },
                false => Weight { gain: 0.0, fold: 0.0 },
            }
        };
        Ok((0..peaks.len()).map(weight).collect())
    }
}
