//! The benchmark's surveys (benches/survey.py), at any size and with any traces.

use std::f64::consts::{PI, TAU};

use ndarray::Array2;

use crate::array::{Array, Axis};
use crate::runtime::Runtime;
use crate::seismic::migrate::{Grid, Options, Velocity};
use crate::traces::{SampleStore, Sampling, Traces};

/// `sx`, `sy`, `gx` and `gy`.
pub type Layout = [f64; 4];

/// Midpoints on a regular grid that starts at (0, 0).
#[derive(Clone, Debug)]
pub struct Survey {
    pub nx: usize,
    pub ny: usize,
    pub bin: f64,
    pub fold: usize,
    pub nt: usize,
    pub dt: f64,
    pub max_offset: f64,
    pub aperture: f64,
    /// The times of flat reflectors of amplitude 1.
    pub reflectors: Vec<f64>,
    /// The x, y and vertical time of diffractors of amplitude 0.2.
    pub diffractors: Vec<[f64; 3]>,
}

impl Survey {
    pub fn new(nx: usize, ny: usize, bin: f64, fold: usize) -> Self {
        let spots = [(0.3, 0.5, 0.8), (0.5, 0.25, 1.4), (0.7, 0.6, 2.2), (0.45, 0.75, 3.0)];
        let place = |(a, b, tau): (f64, f64, f64)| {
            [(a * nx as f64).floor() * bin, (b * ny as f64).floor() * bin, tau]
        };
        Self {
            nx,
            ny,
            bin,
            fold,
            nt: 1024,
            dt: 0.004,
            max_offset: 2400.0,
            aperture: 3000.0,
            reflectors: vec![1.1, 1.8, 2.6],
            diffractors: spots.map(place).to_vec(),
        }
    }

    pub fn vrms(&self, tau: f64) -> f64 {
        1800.0 + 400.0 * tau
    }

    /// On its own time axis, so that it serves delayed traces too.
    pub fn velocity(&self) -> Velocity {
        let values = Array::from_vec((0..self.nt).map(|k| self.vrms(k as f64 * self.dt)).collect());
        Velocity::Array(values.with_axes(vec![Axis::new("time", "s", 0.0, self.dt)]).unwrap())
    }

    /// The survey's own aperture, grid and bins.
    pub fn options(&self) -> Options {
        let (step, shape) = ([self.bin; 2], [self.nx, self.ny]);
        let grid = Grid::Regular { origin: [0.0; 2], step, shape, angle: 0.0, first: None, increment: None };
        Options { grid: Some(grid), bin: Some(step), aperture: Some(self.aperture), ..Options::default() }
    }

    /// Sorted by x, y and offset.
    pub fn geometry(&self) -> Vec<Layout> {
        let layout = |index: usize| {
            let (cell, k) = (index / self.fold, (index % self.fold) as f64);
            let [x, y] = [cell / self.ny, cell % self.ny].map(|step| step as f64 * self.bin);
            let half = 0.5 * self.max_offset * (k + 1.0) / self.fold as f64;
            let (sin, cos) = if self.ny > 1 { 2.4 * k } else { 0.0 }.sin_cos();
            [x - half * cos, y - half * sin, x + half * cos, y + half * sin]
        };
        (0..self.nx * self.ny * self.fold).map(layout).collect()
    }

    /// Ricker wavelets of 25 Hz at exact traveltimes.
    pub fn record(&self, geometry: &[Layout]) -> Array2<f32> {
        let mut samples = Array2::zeros((geometry.len(), self.nt));
        for (layout, mut trace) in geometry.iter().zip(samples.rows_mut()) {
            let offset = (layout[2] - layout[0]).hypot(layout[3] - layout[1]);
            let reflections = self.reflectors.iter().map(|&tau| (tau.hypot(offset / self.vrms(tau)), 1.0));
            let diffractions = self
                .diffractors
                .iter()
                .map(|&[x, y, tau]| (traveltime(layout, [x, y], tau, self.vrms(tau)), 0.2));
            for (time, amplitude) in reflections.chain(diffractions) {
                let nearest = (time / self.dt).round() as usize;
                for k in nearest.saturating_sub(20)..self.nt.min(nearest + 21) {
                    trace[k] += (amplitude * ricker(k as f64 * self.dt - time)) as f32;
                }
            }
        }
        samples
    }

    /// Noise that fills the band to 70% of the Nyquist frequency.
    pub fn noise(&self, traces: usize) -> Array2<f32> {
        let mut random = uniform(7);
        let inverse = realfft::RealFftPlanner::new().plan_fft_inverse(self.nt);
        let mut samples = Array2::zeros((traces, self.nt));
        for mut trace in samples.rows_mut() {
            let mut spectrum = inverse.make_input_vec();
            for value in &mut spectrum[1..=self.nt * 35 / 100] {
                *value = num_complex::Complex32::cis((TAU * random()) as f32);
            }
            inverse.process(&mut spectrum, trace.as_slice_mut().unwrap()).unwrap();
        }
        samples
    }

    pub fn traces(&self) -> Traces {
        let geometry = self.geometry();
        self.traces_of(&geometry, &self.record(&geometry), 0.0)
    }

    /// Traces whose only headers are their coordinates and offset.
    pub fn traces_of(&self, geometry: &[Layout], samples: &Array2<f32>, t0: f64) -> Traces {
        let mut store = SampleStore::new(&Runtime::default(), samples.nrows(), samples.ncols()).unwrap();
        store.write(0, samples.as_standard_layout().as_slice().unwrap()).unwrap();
        let mut traces = Traces::from_store(store, Sampling::time(samples.ncols(), self.dt, t0));
        for (index, name) in ["sx", "sy", "gx", "gy"].into_iter().enumerate() {
            traces = traces
                .with_column(name, Array::from_vec(geometry.iter().map(|layout| layout[index]).collect()))
                .unwrap();
        }
        let offsets = geometry.iter().map(|[sx, sy, gx, gy]| (gx - sx).hypot(gy - sy)).collect();
        traces.with_column("offset", Array::from_vec::<f64>(offsets)).unwrap()
    }
}

pub fn ricker(time: f64) -> f64 {
    let a = (PI * 25.0 * time).powi(2);
    (1.0 - 2.0 * a) * (-a).exp()
}

pub fn traveltime(&[sx, sy, gx, gy]: &Layout, [x, y]: [f64; 2], tau: f64, velocity: f64) -> f64 {
    let leg = |dx: f64, dy: f64| (tau * tau / 4.0 + (dx * dx + dy * dy) / (velocity * velocity)).sqrt();
    leg(sx - x, sy - y) + leg(gx - x, gy - y)
}

/// Numbers in [0, 1) from Knuth's linear congruential generator.
pub fn uniform(mut state: u64) -> impl FnMut() -> f64 {
    move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 11) as f64 / (1_u64 << 53) as f64
    }
}
