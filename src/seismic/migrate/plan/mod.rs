//! A checked migration: everything that the devices need to know, and nothing of how they sum.
//!
//! Positions are in the survey's frame: float32 lengths from the middle of the data, with x and y along the
//! data's own bin axes. On a line x is the distance along it and y is 0.

mod binning;
mod bins;
mod census;
mod chart;
mod checks;
mod classes;
mod headers;
mod image;
mod lattice;
mod layout;
mod mutes;
mod numbering;
mod path;
mod periodicity;
mod places;
mod plane;
mod positions;
mod stack;
mod statistics;
#[cfg(test)]
mod tests;
mod units;
mod velocity;
mod weights;

pub use chart::Chart;
pub use stack::Stack;

use super::layering::Layering;
use super::rays::Bend;
use super::reach::scattered;
use super::{Operator, Options, Velocity};
use crate::array::Array;
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::checkpoint::Scans;
use crate::runtime::units::rounded;
use crate::traces::{SampleStore, Traces};
use bins::Bins;
use census::Census;
use headers::Headers;
use image::ImageGrid;
use mutes::MutedFold;
use places::Scene;
use positions::Positions;
use velocity::VelocityField;

pub struct Plan {
    pub operator: Operator,
    pub samples: usize,
    /// Seconds.
    pub dt: f64,
    pub t0: f64,
    /// Image traces along each grid axis.
    pub shape: [usize; 2],
    /// The position of each image column `i * shape[1] + j`.
    pub columns: Vec<[f32; 2]>,
    pub classes: Vec<OffsetClass>,
    pub antialias: bool,
    pub curved: bool,
    /// The largest magnitude of any live sample.
    pub peak: f32,
    grid: ImageGrid,
    /// The `nhs` of image gathers.
    folds: Option<Array>,
    velocity: VelocityField,
    /// The radius over `v tau`, and its bounds.
    cone: f32,
    least_radius: f32,
    greatest_radius: f32,
    /// The offset limit over `v tau`.
    stretch: Option<f32>,
}

pub struct OffsetClass {
    /// The live traces, in the order of their rows. There may be none.
    pub traces: Vec<PlacedTrace>,
    /// The distance between the class's live bins along x and y, for anti-aliasing. On a line y's is 0.
    pub spacing: [f32; 2],
    /// The `offset` of its image traces.
    centre: f64,
    /// The least and the greatest of its traces.
    offsets: [f32; 2],
    muted: Option<MutedFold>,
}

#[derive(Clone, Copy, Debug)]
pub struct PlacedTrace {
    pub row: usize,
    pub source: [f32; 2],
    pub receiver: [f32; 2],
    /// What [`Plan::offset_limit`] is compared with.
    pub offset: f32,
    /// The length (on a line) or area that the trace stands for.
    pub weight: f32,
}

impl Plan {
    /// `scans` keep the census of the samples for other processes.
    pub fn new(
        runtime: &Runtime,
        data: &Traces,
        velocity: &Velocity,
        options: &Options,
        scans: Option<&Scans>,
    ) -> Result<Self> {
        checks::options(options)?;
        let dt = checks::time_axis(data)?;
        let velocity = &match velocity {
            Velocity::Picks(picks) => {
                Velocity::Picks(picks.fitted_to(runtime, data.sampling(), data.length_unit())?)
            }
            other => other.clone(),
        };
        let speeds = velocity.checked_range(runtime, data.length_unit())?;
        runtime.parallel(|| Self::lay_out(runtime, data, velocity, options, scans, dt, speeds))
    }

    fn lay_out(
        runtime: &Runtime,
        data: &Traces,
        velocity: &Velocity,
        options: &Options,
        scans: Option<&Scans>,
        dt: f64,
        [slowest, fastest]: [f64; 2],
    ) -> Result<Self> {
        let (samples, t0) = (data.sampling().count, data.sampling().t0);
        let (headers, stated_mutes) = Headers::read(runtime, data)?;
        let mut positions = Positions::new(runtime, data, headers, options, slowest * dt)?;
        let bins = Bins::new(runtime, &mut positions, options)?;
        let grid = ImageGrid::new(runtime, &bins, options, samples)?;

        let cone = options.max_dip.to_radians().tan() / 2.0;
        let aperture = options.aperture.unwrap_or(f64::INFINITY);
        let bin = bins.steps().into_iter().fold(0.0, f64::max);
        let depth = fastest * (t0 + dt * (samples - 1) as f64);
        let reach = (cone.min(0.5) * depth).max(bin).min(aperture);
        let (columns, span) = grid.columns(runtime, &bins, reach)?;
        let scene = Scene { runtime, positions: &positions, bins: &bins, grid: &grid };
        let velocity = VelocityField::new(scene, velocity, slowest, data.sampling())?;
        positions.numbers = Vec::new();
        classes::check_offsets(&positions, options)?;

        let census = Census::take(runtime, data, &positions, stated_mutes, scans)?;
        positions.check_strays(runtime, data, &census, options)?;
        let (classes, fold) = classes::divide(runtime, &positions, &bins, &census, options)?;
        runtime.notice(format!("migrate: {}, fold up to {fold}; image of {grid}", bins.summary(data)));
        // Past 1.25 spans the taper touches nothing, so a larger radius changes nothing.
        let greatest_radius = aperture.min(1.25 * span + bin).min(checks::LONGEST);
        Ok(Self {
            operator: bins.operator(),
            samples,
            dt,
            t0,
            shape: grid.shape,
            folds: classes::folds(&positions, &bins, &census, options, &columns).map(Array::from_vec),
            columns,
            classes,
            antialias: options.antialias,
            curved: options.curved,
            peak: census.peak,
            grid,
            velocity,
            cone: cone as f32,
            least_radius: bin as f32,
            greatest_radius: greatest_radius as f32,
            stretch: options.stretch_mute.map(|s| (s * (2.0 + s)).sqrt().min(1e12) as f32),
        })
    }

    /// The live ones.
    pub fn traces(&self) -> usize {
        self.classes.iter().map(|class| class.traces.len()).sum()
    }

    /// Whether columns differ in velocity.
    pub fn velocity_is_lateral(&self) -> bool {
        self.velocity.is_lateral()
    }

    /// Fills `velocity` with a column's value at each sample.
    pub fn velocity(&self, column: usize, velocity: &mut [f32]) {
        self.velocity.fill(column, velocity);
    }

    /// The layers under a column.
    pub fn layering(&self, column: usize) -> Layering {
        self.layering_of(&self.velocity.down_from_zero(column))
    }

    fn layering_of(&self, rms: &[f32]) -> Layering {
        let above = rms.len() - self.samples;
        Layering::new(rms, self.t0 / self.dt - above as f64, above)
    }

    /// The layers of the mean velocity, for a `method` that cannot follow a lateral change.
    pub fn mean_layering(&self, runtime: &Runtime, method: &str) -> Layering {
        let columns = scattered(self.columns.len(), if self.velocity_is_lateral() { 2000 } else { 1 });
        let profiles: Vec<Vec<f32>> = columns.map(|column| self.velocity.down_from_zero(column)).collect();
        let mean = |k: usize| {
            profiles.iter().map(|profile| f64::from(profile[k])).sum::<f64>() / profiles.len() as f64
        };
        let mean: Vec<f32> = (0..profiles[0].len()).map(|k| mean(k) as f32).collect();
        let departures = profiles
            .iter()
            .flat_map(|profile| profile.iter().zip(&mean).map(|(v, mean)| (v / mean - 1.0).abs()));
        let most = departures.fold(0.0, f32::max);
        // Automatic picks of a uniform earth scatter by less than this.
        if most > 0.005 {
            runtime.warn(format!(
                "migrate: the velocity varies laterally by up to {}%, and \"{method}\" uses its average at each time; \
                 \"kirchhoff\" would follow it",
                rounded(100.0 * f64::from(most), 2)
            ));
        }
        self.layering_of(&mean)
    }

    /// How rays bend on their way to each sample of a column.
    pub fn bends(&self, column: usize) -> Vec<Bend> {
        Bend::down(&self.layering(column), self.dt)
    }

    /// [`Bend::gain`] at each sample of a column, for the RMS of a class's offsets if they are evenly spread.
    pub fn curved_gains(&self, class: usize, column: usize) -> Vec<f32> {
        let ([near, far], mut velocity) = (self.classes[class].offsets, vec![0.0; self.samples]);
        self.velocity(column, &mut velocity);
        let gain = |(k, (bend, velocity)): (usize, (Bend, f32))| {
            let tau = (self.t0 + k as f64 * self.dt) as f32;
            let far = far.min(self.offset_limit(velocity, tau)).max(near);
            bend.gain(
                self.operator,
                (near * near + near * far + far * far) / 12.0,
                (velocity * tau / 2.0).powi(2),
            )
        };
        self.bends(column).into_iter().zip(velocity).enumerate().map(gain).collect()
    }

    pub fn slowest_velocity(&self) -> f32 {
        self.velocity.slowest
    }

    /// How far from its midpoint a trace contributes at vertical time `tau`: always positive and finite.
    pub fn radius(&self, velocity: f32, tau: f32) -> f32 {
        (self.cone * (velocity * tau)).max(self.least_radius).min(self.greatest_radius)
    }

    pub fn has_stretch_mute(&self) -> bool {
        self.stretch.is_some()
    }

    /// A trace contributes at vertical time `tau` only if its offset is at most this.
    pub fn offset_limit(&self, velocity: f32, tau: f32) -> f32 {
        self.stretch.map_or(f32::MAX, |stretch| stretch * (velocity * tau.max(0.0)))
    }

    /// Scales a summed column up for the part of the fold that mutes took away.
    pub fn restore_muted_fold(&self, class: usize, column: usize, image: &mut [f32]) {
        let Some(muted) = &self.classes[class].muted else { return };
        let mut velocity = vec![0.0; self.samples];
        self.velocity(column, &mut velocity);
        let tau: Vec<f32> = (0..self.samples).map(|k| (self.t0 + k as f64 * self.dt) as f32).collect();
        let limit: Vec<f32> = velocity.iter().zip(&tau).map(|(&v, &tau)| self.offset_limit(v, tau)).collect();
        muted.restore(self.columns[column], &tau, &velocity, &limit, image);
    }

    /// Gives the image, whose row is `column * classes.len() + class`, its headers.
    pub fn image_traces(&self, data: &Traces, image: SampleStore) -> Result<Traces> {
        let offsets: Vec<f64> = self.classes.iter().map(|class| class.centre).collect();
        let image = Traces::from_store(image, data.sampling().clone()).derived_from(data);
        let image = self.grid.label(image, &offsets)?;
        self.folds.iter().try_fold(image, |image, folds| image.with_column("nhs", folds.clone()))
    }
}
