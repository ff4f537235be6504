//! A synthetic prestack survey: Ricker wavelets at the traveltimes that time migration assumes.
//!
//! With `v` the RMS velocity at an event's vertical two-way time `tau`, the earth above it is taken as
//! uniform, so it lies at depth `v tau / 2`. Amplitudes do not decay with distance.

use std::f64::consts::PI;

use rayon::prelude::*;

use crate::array::Array;
use crate::error::{Result, bail};
use crate::runtime::{Runtime, units};
use crate::traces::{SampleStore, Sampling, Traces};

#[derive(Clone, Debug)]
pub struct Options {
    /// Bins along x and y, the first at (0, 0). One bin along y is a line.
    pub shape: [usize; 2],
    /// The spacing of the bins along x and y, m.
    pub bin: [f64; 2],
    /// Traces in each bin, with offsets evenly spaced up to `max_offset`.
    pub fold: usize,
    pub max_offset: f64,
    pub samples: usize,
    pub dt: f64,
    /// The wavelet's peak frequency, Hz.
    pub frequency: f64,
    /// The RMS velocity at time `t` is `velocity + gradient * t`.
    pub velocity: f64,
    pub gradient: f64,
    /// When neither list is given, both are filled with a scene that is scaled to the survey.
    pub reflectors: Option<Vec<Reflector>>,
    pub diffractors: Option<Vec<Diffractor>>,
}

/// A plane, horizontal along y.
#[derive(Clone, Copy, Debug)]
pub struct Reflector {
    /// Vertical two-way time under the middle of the survey.
    pub time: f64,
    /// Degrees, positive when the plane deepens towards +x.
    pub dip: f64,
    pub amplitude: f64,
}

/// A point that scatters equally in every direction.
#[derive(Clone, Copy, Debug)]
pub struct Diffractor {
    pub x: f64,
    pub y: f64,
    /// Vertical two-way time.
    pub time: f64,
    pub amplitude: f64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            shape: [320, 1],
            bin: [12.5, 12.5],
            fold: 12,
            max_offset: 1200.0,
            samples: 600,
            dt: 0.004,
            frequency: 25.0,
            velocity: 1800.0,
            gradient: 400.0,
            reflectors: None,
            diffractors: None,
        }
    }
}

/// Bytes that one trace's header columns take while they are built.
const HEADER_BYTES: f64 = 128.0;
/// Samples made between two polls for an interrupt.
const BLOCK_SAMPLES: usize = 1 << 20;

/// Traces ordered by x, then y, then offset.
pub fn survey(runtime: &Runtime, options: &Options) -> Result<Traces> {
    options.check(runtime)?;
    let scene = Scene::new(options)?;
    let (count, samples) = (options.shape[0] * options.shape[1] * options.fold, options.samples);
    let mut store = SampleStore::new(runtime, count, samples)?;
    let progress = runtime.progress("modelling", count as u64);
    let block_traces = BLOCK_SAMPLES.div_ceil(samples);
    for first in (0..count).step_by(block_traces) {
        let traces = block_traces.min(count - first);
        let mut block = vec![0.0; traces * samples];
        runtime.parallel(|| {
            block.par_chunks_mut(samples).enumerate().try_for_each(|(k, trace)| {
                scene.record(&options.station(first + k), trace);
                runtime.check_interrupt()
            })
        })?;
        store.write(first, &block)?;
        progress.advance(traces as u64);
    }
    let traces = Traces::from_store(store, Sampling::time(samples, options.dt, 0.0));
    with_headers(traces.with_length_unit("m"), options)
}

fn with_headers(mut traces: Traces, options: &Options) -> Result<Traces> {
    let stations = |count| (0..count).map(|row| options.station(row));
    let numbers: [(&str, &dyn Fn(Station) -> usize); 5] = [
        ("tracl", &|station| station.row + 1),
        ("trid", &|_| 1),
        ("cdp", &|station| station.row / options.fold + 1),
        ("iline", &|station| station.bin[0] + 1),
        ("xline", &|station| station.bin[1] + 1),
    ];
    for (name, number) in numbers {
        let column = stations(traces.len()).map(|station| number(station) as i64).collect();
        traces = traces.with_column(name, Array::from_vec(column))?;
    }
    let lengths: [(&str, &dyn Fn(Station) -> f64); 7] = [
        ("offset", &|station| distance(station.source, station.receiver).round()),
        ("sx", &|station| station.source[0]),
        ("sy", &|station| station.source[1]),
        ("gx", &|station| station.receiver[0]),
        ("gy", &|station| station.receiver[1]),
        ("cdpx", &|station| station.midpoint[0]),
        ("cdpy", &|station| station.midpoint[1]),
    ];
    for (name, length) in lengths {
        let column = stations(traces.len()).map(length).collect();
        traces = traces.with_column(name, Array::from_vec(column))?;
    }
    Ok(traces)
}

/// Where one trace was recorded.
struct Station {
    row: usize,
    bin: [usize; 2],
    midpoint: [f64; 2],
    source: [f64; 2],
    receiver: [f64; 2],
}

impl Options {
    fn check(&self, runtime: &Runtime) -> Result<()> {
        let [nx, ny] = self.shape;
        for (name, count) in [("shape", nx.min(ny)), ("fold", self.fold), ("samples", self.samples)] {
            if count == 0 {
                bail!("`{name}` must be at least 1");
            }
        }
        let [dx, dy] = self.bin;
        let positive = [
            ("bin", dx),
            ("bin", dy),
            ("dt", self.dt),
            ("frequency", self.frequency),
            ("velocity", self.velocity),
        ];
        if let Some((name, value)) = positive.iter().find(|each| !(each.1 > 0.0 && each.1.is_finite())) {
            bail!("`{name}` must be a positive number, not {value}");
        }
        if !(self.max_offset >= 0.0 && self.max_offset.is_finite()) {
            bail!("`max_offset` must be zero or a positive number, not {}", self.max_offset);
        }
        self.check_velocity(self.duration())?;
        if self.frequency > 0.25 / self.dt {
            bail!(
                "a {} Hz wavelet is aliased when sampled every {} s", self.frequency, self.dt;
                hint: "keep `frequency` to half the Nyquist frequency, {} Hz, or lower `dt`, which is in seconds",
                units::rounded(0.25 / self.dt, 4)
            );
        }
        let count = nx as f64 * ny as f64 * self.fold as f64;
        let (bytes, allowed) =
            (count * (HEADER_BYTES + 4.0 * self.samples as f64), runtime.allowed_memory() as f64);
        if bytes > allowed {
            bail!(
                "{} traces of {} samples need {}, but memory is limited to {}",
                units::large(count), self.samples, units::bytes(bytes), units::bytes(allowed);
                hint: "lower `shape`, `fold` or `samples`"
            );
        }
        Ok(())
    }

    fn check_velocity(&self, time: f64) -> Result<f64> {
        let velocity = self.velocity + self.gradient * time;
        if !(velocity > 0.0 && velocity.is_finite()) {
            bail!(
                "with a `gradient` of {}, the velocity at {} s is {velocity}",
                self.gradient,
                units::rounded(time, 6)
            );
        }
        Ok(velocity)
    }

    fn duration(&self) -> f64 {
        self.samples as f64 * self.dt
    }

    /// The position that is a given fraction of the way across the survey, on a bin's centre.
    fn across(&self, axis: usize, fraction: f64) -> f64 {
        (fraction * self.shape[axis] as f64).floor() * self.bin[axis]
    }

    fn station(&self, row: usize) -> Station {
        let (cell, k) = (row / self.fold, (row % self.fold) as f64);
        let bin = [cell / self.shape[1], cell % self.shape[1]];
        // Over an area each offset turns by about the golden angle, which spreads the azimuths evenly.
        let azimuth = if self.shape[1] > 1 { 2.4 * k } else { 0.0 };
        let half = 0.5 * self.max_offset * (k + 1.0) / self.fold as f64;
        // Whole decimetres, which a file's integer headers hold exactly.
        let arm = [azimuth.cos(), azimuth.sin()].map(|part| (10.0 * half * part).round() / 10.0);
        let midpoint = [0, 1].map(|axis| bin[axis] as f64 * self.bin[axis]);
        let [source, receiver] = [-1.0, 1.0].map(|side| [0, 1].map(|axis| midpoint[axis] + side * arm[axis]));
        Station { row, bin, midpoint, source, receiver }
    }

    /// Layers above and below a dipping wedge, and scatterers at several depths.
    fn default_events(&self) -> (Vec<Reflector>, Vec<Diffractor>) {
        let at = |fraction: f64| (fraction * self.samples as f64).ceil() * self.dt;
        let width = self.shape[0] as f64 * self.bin[0];
        let depth = 0.5 * (self.velocity + self.gradient * at(0.5)) * self.duration();
        let layers = [
            (0.17, 0.0, 1.0),
            (0.23, 0.0, -0.6),
            (0.5, 0.1, 0.8),
            (0.6, 0.17, -0.8),
            (0.8, 0.0, 1.0),
            (0.87, 0.0, -0.7),
        ];
        let reflectors = layers.map(|(time, drop, amplitude): (f64, f64, f64)| {
            let dip = (drop * depth / width).atan().to_degrees().min(20.0);
            Reflector { time: at(time), dip, amplitude }
        });
        // Migration gathers a whole hyperbola into each point, so they need not be strong.
        let points = [(0.25, 0.33), (0.5, 0.37), (0.75, 0.41), (0.38, 0.7), (0.62, 0.73)];
        let diffractors = points.map(|(x, time)| Diffractor {
            x: self.across(0, x),
            y: self.across(1, 0.5),
            time: at(time),
            amplitude: 0.2,
        });
        (reflectors.into(), diffractors.into())
    }
}

struct Scene<'a> {
    options: &'a Options,
    /// Each event with the velocity above it.
    reflectors: Vec<(Reflector, f64)>,
    diffractors: Vec<(Diffractor, f64)>,
}

impl<'a> Scene<'a> {
    fn new(options: &'a Options) -> Result<Self> {
        let (reflectors, diffractors) = match (&options.reflectors, &options.diffractors) {
            (None, None) => options.default_events(),
            (planes, points) => (planes.clone().unwrap_or_default(), points.clone().unwrap_or_default()),
        };
        let velocity_above = |kind: &str, time: f64, others: &[f64]| {
            if !(time > 0.0 && time.is_finite()) {
                bail!("a {kind}'s `time` must be a positive number of seconds, not {time}");
            }
            if let Some(value) = others.iter().find(|value| !(**value as f32).is_finite()) {
                bail!("the {kind} at {time} s has a position or amplitude of {value:?}");
            }
            options.check_velocity(time)
        };
        let reflectors = reflectors.into_iter().map(|plane| {
            if plane.dip.is_nan() || plane.dip.abs() >= 90.0 {
                bail!("a reflector's `dip` must be between -90 and 90 degrees, not {}", plane.dip);
            }
            Ok((plane, velocity_above("reflector", plane.time, &[plane.amplitude])?))
        });
        let diffractors = (diffractors.into_iter()).map(|point| {
            Ok((point, velocity_above("diffractor", point.time, &[point.x, point.y, point.amplitude])?))
        });
        Ok(Self {
            options,
            reflectors: reflectors.collect::<Result<_>>()?,
            diffractors: diffractors.collect::<Result<_>>()?,
        })
    }

    fn record(&self, station: &Station, trace: &mut [f32]) {
        let (ends, middle) = ([station.source, station.receiver], self.options.across(0, 0.5));
        let offset = distance(station.source, station.receiver);
        for &(plane, velocity) in &self.reflectors {
            let (sin, cos) = plane.dip.to_radians().sin_cos();
            let [source, receiver] =
                ends.map(|end| 0.5 * velocity * plane.time * cos + (end[0] - middle) * sin);
            // These are distances to the plane; past its outcrop there is nothing to reflect from.
            if source > 0.0 && receiver > 0.0 {
                let from_mirror_image = (offset * offset + 4.0 * source * receiver).sqrt();
                self.add_wavelet(trace, from_mirror_image / velocity, plane.amplitude);
            }
        }
        for &(point, velocity) in &self.diffractors {
            let legs = ends.map(|end| (0.5 * point.time).hypot(distance(end, [point.x, point.y]) / velocity));
            self.add_wavelet(trace, legs[0] + legs[1], point.amplitude);
        }
    }

    fn add_wavelet(&self, trace: &mut [f32], time: f64, amplitude: f64) {
        let Options { dt, frequency, .. } = *self.options;
        // Beyond this the wavelet is under 1e-8 of its peak.
        let reach = 1.5 / frequency;
        let [first, end] = [time - reach, time + reach].map(|edge| (edge / dt).ceil() as usize);
        for (k, sample) in trace.iter_mut().enumerate().take(end).skip(first) {
            let a = (PI * frequency * (k as f64 * dt - time)).powi(2);
            *sample += (amplitude * (1.0 - 2.0 * a) * (-a).exp()) as f32;
        }
    }
}

fn distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn only(reflectors: &[Reflector], diffractors: &[Diffractor]) -> Options {
        let (reflectors, diffractors) = (Some(reflectors.to_vec()), Some(diffractors.to_vec()));
        Options {
            shape: [64, 1],
            fold: 2,
            velocity: 2000.0,
            gradient: 0.0,
            reflectors,
            diffractors,
            ..Options::default()
        }
    }

    fn assert_wavelet(options: &Options, row: usize, time: f64, amplitude: f64) {
        let mut trace = vec![0.0; options.samples];
        survey(&Runtime::default(), options).unwrap().read_samples(&[row], &mut trace).unwrap();
        for (k, &sample) in trace.iter().enumerate() {
            let a = (PI * 25.0 * (0.004 * k as f64 - time)).powi(2);
            assert!((f64::from(sample) - amplitude * (1.0 - 2.0 * a) / a.exp()).abs() < 1e-6, "sample {k}");
        }
    }

    #[test]
    fn a_dipping_plane_has_levins_moveout() {
        let dip = 30_f64.to_radians();
        // Row 81 has an offset of 1200 m, and lies 100 m down dip of the middle, where the plane is 1000 m deep.
        let normal_time = (1000.0 + 100.0 * dip.tan()) * dip.cos() / 1000.0;
        let time = normal_time.hypot(1200.0 * dip.cos() / 2000.0);
        assert_wavelet(&only(&[Reflector { time: 1.0, dip: 30.0, amplitude: -2.0 }], &[]), 81, time, -2.0);
    }

    #[test]
    fn a_diffraction_takes_the_sum_of_two_legs_at_its_own_velocity() {
        // At 0.8 s the velocity is 2000 m/s and the depth 800 m; row 1 runs from -600 m to 600 m.
        let point = Diffractor { x: 600.0, y: 0.0, time: 0.8, amplitude: 1.0 };
        let options = Options { velocity: 1600.0, gradient: 500.0, ..only(&[], &[point]) };
        assert_wavelet(&options, 1, (800_f64.hypot(1200.0) + 800.0) / 2000.0, 1.0);
    }

    #[test]
    fn headers_place_every_trace_of_an_area() {
        let (runtime, options) =
            (Runtime::default(), Options { shape: [3, 4], bin: [25.0, 10.0], ..only(&[], &[]) });
        let names = ["cdp", "iline", "xline", "cdpx", "cdpy", "offset", "sx", "sy", "gx", "gy"];
        let traces = survey(&runtime, &options).unwrap();
        assert_eq!(traces.length_unit(), "m");
        let columns = traces.columns(&runtime, names).unwrap();
        let row = columns.map(|column| column.cast::<f64>().unwrap()[12]);
        assert_eq!(row, [7.0, 2.0, 3.0, 25.0, 20.0, 600.0, -275.0, 20.0, 325.0, 20.0]);
    }

    #[test]
    fn bad_options_are_refused_by_name() {
        let usual = Options::default;
        for (options, cause) in [
            (Options { fold: 0, ..usual() }, "`fold`"),
            (Options { bin: [12.5, f64::NAN], ..usual() }, "`bin`"),
            (Options { gradient: -1000.0, ..usual() }, "`gradient`"),
            (Options { dt: 4.0, ..usual() }, "aliased"),
            (Options { shape: [usize::MAX; 2], ..usual() }, "memory is limited"),
            (only(&[Reflector { time: 1.0, dip: 90.0, amplitude: 1.0 }], &[]), "`dip`"),
            (only(&[], &[Diffractor { x: 0.0, y: 0.0, time: -1.0, amplitude: 1.0 }]), "`time`"),
        ] {
            let message = survey(&Runtime::default(), &options).err().unwrap().message;
            assert!(message.contains(cause), "{message}");
        }
    }
}
