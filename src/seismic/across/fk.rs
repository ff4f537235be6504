//! The frequency-wavenumber domain, where an event of apparent velocity `v` lies along `f = v k`.

use std::ops::Range;

use super::extend::{REACH, filled};
use super::line::{Line, source_of, step_of};
use super::{check_across, check_one_line, map_gathers_of};
use crate::array::{Array, Axis, BinaryOp::*, DType, UnaryOp, unary};
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::units::rounded;
use crate::seismic::arithmetic::{combine, plain, smoothstep};
use crate::signal::fft::{Along, Kind, Norm, frequencies, next_fast_len, transform};
use crate::traces::{Bins, Data, Needs};

/// The fewest live traces that a side of a split spread is filtered alone with.
const FEWEST_ON_A_SIDE: usize = 4;

/// Rejects what is slower than `velocity`, and passes what is faster than `velocity * (1 + taper)`.
pub struct Fan {
    pub velocity: f64,
    pub taper: f64,
    pub spacing: Option<f64>,
}

impl Fan {
    pub fn apply(&self, runtime: &Runtime, data: &Data) -> Result<Data> {
        let Self { velocity, taper, spacing } = *self;
        if !(velocity.is_normal() && velocity > 0.0) {
            bail!("`velocity` must be a positive number, not {velocity}";
                hint: "events slower than it are rejected, whichever way they dip");
        }
        if !(0.0..=100.0).contains(&taper) {
            bail!("`taper_fraction` must be from 0 to 100, not {taper}"; hint: "it is a fraction of the velocity, such as 0.25");
        }
        check_across(data)?;
        if data.leading_shape().last() == Some(&1) {
            bail!("one trace has no apparent velocity";
                hint: "give a gather or a section; in map_gathers, pass small ones on with `if gather.len() < 2 {{ return gather; }}`");
        }
        let dt = data.sampling()?.interval()?;
        let traces = match data {
            Data::Traces(traces) => traces,
            Data::Array(array) => {
                let ((step, _), axis) = (step_of(array, spacing)?, array.shape().len() - 2);
                let (len, axis) = (array.shape()[axis], &array.axes()[axis]);
                let offsets = (0..len).map(|place| (place, axis.coordinate(place)));
                let source = source_of(offsets).filter(|_| axis.name() == "offset");
                let filter = |x| self.filter_sides(runtime, x, &vec![true; len], source, [step, dt]);
                return map_gathers_of(runtime, array, filter).map(Data::Array);
            }
        };
        check_one_line(runtime, traces, &format!("fk_filter({})", rounded(velocity, 9)))?;
        let Line { spacing, bins, source, .. } = Line::of(runtime, traces, spacing, "fk_filter")?;
        let whole = Needs { reach: bins.shape[1], grain: 1, copies: 1 };
        let filter =
            |x, bins: &Bins| self.filter_sides(runtime, plain(x)?, &bins.live(), source, [spacing, dt]);
        bins.map_tiles(runtime, traces, "fk_filter", whole, filter).map(Data::Traces)
    }

    /// Ground roll comes to a point at the `source`, and a point has every velocity. So each side is filtered alone.
    fn filter_sides(
        &self,
        runtime: &Runtime,
        x: Array,
        live: &[bool],
        source: Option<usize>,
        steps: [f64; 2],
    ) -> Result<Array> {
        let is_side = |live: &[bool]| live.iter().filter(|live| **live).count() >= FEWEST_ON_A_SIDE;
        let Some(source) = source.filter(|&source| is_side(&live[..source]) && is_side(&live[source..]))
        else {
            return self.filter(runtime, &x, live, steps);
        };
        let side = |side: Range<usize>| self.filter(runtime, &x.part(1, side.clone()), &live[side], steps);
        Array::concatenate(runtime, &[side(0..source)?, side(source..live.len())?], 1)
    }

    /// `x` is `[gather, trace, time]`.
    fn filter(&self, runtime: &Runtime, x: &Array, live: &[bool], [step, dt]: [f64; 2]) -> Result<Array> {
        let (traces, count) = (x.shape()[1], x.shape()[2]);
        // The response lasts as long as the slowest event that it passes takes to cross the traces, and rings a little.
        let crossing = ((traces + REACH) as f64 * step.abs() / self.velocity / dt).min(count as f64) as usize;
        let across = Along { axis: 1, n: next_fast_len(traces + (2 * REACH).max(traces)) };
        let down = Along { axis: 2, n: next_fast_len(count + crossing + count / 8) };
        let spectra = plain(transform(runtime, x, Kind::Rfft, &[down], Norm::Backward)?.computed(runtime)?)?;
        let spectra = filled(runtime, &spectra, live, across.n)?;
        let spectrum = plain(transform(runtime, &spectra, Kind::Fft, &[across], Norm::Backward)?)?;

        let wavenumbers = frequencies(runtime, Kind::Fft, across.n, step / self.velocity, x.dtype())?;
        let slowest = unary(runtime, UnaryOp::Abs, &wavenumbers)?.reshape(&[-1, 1])?;
        // At no frequency, only what is the same on every trace is fast.
        let period = |k: usize| down.n as f64 * dt / (k as f64).max(1e-9);
        let periods = Array::from_vec((0..=down.n / 2).map(period).collect()).astype(runtime, x.dtype())?;
        let slowness = combine(runtime, slowest, Multiply, periods)?;
        let edge = (1.0 - 1.0 / (1.0 + self.taper)).max(1e-6);
        let rise = combine(runtime, combine(runtime, 1.0, Subtract, slowness)?, Multiply, 1.0 / edge)?;
        let gain = smoothstep(runtime, rise)?;

        let kept = combine(runtime, spectrum, Multiply, gain)?;
        let kept = transform(runtime, &kept, Kind::Ifft, &[across], Norm::Backward)?.part(1, 0..traces);
        Ok(transform(runtime, &kept, Kind::Irfft, &[down], Norm::Backward)?.part(2, 0..count))
    }
}

/// Amplitudes `[wavenumber, frequency]`, with zero wavenumber in the middle. A plane sine wave of amplitude 1
/// peaks at 1, and at a positive wavenumber if it arrives later toward greater positions.
pub fn fk_spectrum(runtime: &Runtime, data: &Data, spacing: Option<f64>) -> Result<Array> {
    check_across(data)?;
    let sampling = data.sampling()?;
    let dt = sampling.interval()?;
    let (x, step, unit) = match data {
        Data::Array(array) => {
            let (step, unit) = step_of(array, spacing)?;
            (array.astype(runtime, DType::Float32)?, step, unit)
        }
        Data::Traces(traces) => {
            check_one_line(runtime, traces, "fk_spectrum()")
                .map_err(|error| error.hint("select one gather or line first, as in t[t[\"fldr\"] == 3]"))?;
            let Line { spacing, unit, bins, .. } = Line::of(runtime, traces, spacing, "fk_spectrum")?;
            let x = bins.read(runtime, traces, 0.0)?;
            (x.squeeze(Some(&[0]))?, spacing, unit)
        }
    };
    let axis = x.shape().len() - 2;
    let (x, traces) = (if step < 0.0 { x.flip(axis) } else { x.clone() }, x.shape()[axis]);
    let across = Along { axis, n: next_fast_len(2 * traces) };
    let down = Along { axis: axis + 1, n: next_fast_len(sampling.count) };
    let spectrum = transform(runtime, &x, Kind::Rfft, &[down], Norm::Backward)?;
    let spectrum = transform(runtime, &spectrum, Kind::Ifft, &[across], Norm::Forward)?;
    let scale = 2.0 / (traces * sampling.count) as f64;
    let amplitudes = combine(runtime, unary(runtime, UnaryOp::Abs, &spectrum)?, Multiply, scale)?;

    let (wavenumber, frequency) = (1.0 / (across.n as f64 * step.abs()), 1.0 / (down.n as f64 * dt));
    let mut axes = x.axes()[..axis].to_vec();
    axes.push(Axis::new("wavenumber", &format!("1/{unit}"), -wavenumber * (across.n / 2) as f64, wavenumber));
    axes.push(match sampling.unit.as_str() {
        "s" => Axis::new("frequency", "Hz", 0.0, frequency),
        "" => Axis::new("vertical wavenumber", "", 0.0, frequency),
        length => Axis::new("vertical wavenumber", &format!("1/{length}"), 0.0, frequency),
    });
    let centred = amplitudes.roll(runtime, (across.n / 2) as i64, Some(axis as i64))?;
    centred.with_axes(axes)
}
