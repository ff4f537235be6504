//! What lies under a synthetic survey, and the trace that it gives at a station.

use std::f64::consts::PI;

use super::{Diffractor, Options, Reflector, Station};
use crate::error::{Result, bail};
use crate::runtime::units::rounded;
use crate::seismic::durations::FAR_PAST;

impl Options {
    /// Layers above and below a dipping wedge, and scatterers at several depths.
    fn default_events(&self) -> (Vec<Reflector>, Vec<Diffractor>) {
        let at = |fraction: f64| (fraction * self.samples as f64).ceil() * self.dt;
        let width = self.bins(0)[1] * self.bins(0)[2];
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

pub struct Scene<'a> {
    options: &'a Options,
    /// Each event with the velocity above it.
    reflectors: Vec<(Reflector, f64)>,
    diffractors: Vec<(Diffractor, f64)>,
}

impl<'a> Scene<'a> {
    pub fn new(options: &'a Options) -> Result<Self> {
        let (reflectors, diffractors) = match (&options.reflectors, &options.diffractors) {
            (None, None) => options.default_events(),
            (planes, points) => (planes.clone().unwrap_or_default(), points.clone().unwrap_or_default()),
        };
        let times =
            reflectors.iter().map(|plane| plane.time).chain(diffractors.iter().map(|point| point.time));
        let first = times.fold(f64::INFINITY, f64::min);
        if first.is_finite() && first > FAR_PAST * options.duration() {
            bail!("the first event, at {first} s, is far past the end of the traces, {} s", rounded(options.duration(), 6);
                hint: "times are in seconds; for longer traces, give more `samples`");
        }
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

    pub fn record(&self, station: &Station, trace: &mut [f32]) {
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
        if let Some(roll) = self.options.ground_roll {
            // Longer waves reach faster rock, and so arrive first. A surface wave spreads in two dimensions.
            for (speed, pitch) in [(1.2, 0.7), (1.0, 1.0), (0.8, 1.3)] {
                let amplitude = roll.amplitude / (1.0 + offset / 100.0).sqrt();
                self.add_wave_train(
                    trace,
                    offset / (speed * roll.velocity),
                    pitch * roll.frequency,
                    amplitude,
                );
            }
        }
    }

    /// A few cycles under a Gaussian.
    fn add_wave_train(&self, trace: &mut [f32], time: f64, frequency: f64, amplitude: f64) {
        self.add(trace, time, 3.0 / frequency, |lag| {
            let phase = 2.0 * PI * frequency * lag;
            amplitude * (-(phase / 4.4).powi(2)).exp() * phase.cos()
        });
    }

    fn add_wavelet(&self, trace: &mut [f32], time: f64, amplitude: f64) {
        let frequency = self.options.frequency;
        self.add(trace, time, 1.5 / frequency, |lag| {
            let a = (PI * frequency * lag).powi(2);
            amplitude * (1.0 - 2.0 * a) * (-a).exp()
        });
    }

    /// Beyond `reach` of its time, the shape is about 1e-8 of its peak.
    fn add(&self, trace: &mut [f32], time: f64, reach: f64, shape: impl Fn(f64) -> f64) {
        let dt = self.options.dt;
        let [first, end] = [time - reach, time + reach].map(|edge| (edge / dt).ceil() as usize);
        for (k, sample) in trace.iter_mut().enumerate().take(end).skip(first) {
            *sample += shape(k as f64 * dt - time) as f32;
        }
    }
}

pub fn distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}
