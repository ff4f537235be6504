//! The acoustic wave equation, `p_tt / v^2 - rho div(grad p / rho) = s(t) delta(x)`, by central differences.
//!
//! Along each axis the operator is the difference of the fluxes through a cell's two faces. With density, a flux is
//! `r G r` applied to the differences across the faces, where `r` is one over the root of a face's density and `G` is
//! [`Stencil::spread`]. That is symmetric, so it is stable at any contrast, and it reaches no further than without.
//!
//! The buffers are the pressure, the pressure a step ago, and the PML's memory. Above a free surface, the padding of
//! each row holds the pressure's mirror image.

mod absorber;
mod cpu;
mod gpu;
mod medium;
mod stencil;
#[cfg(test)]
mod tests;

use std::f64::consts::PI;
use std::sync::Arc;

use super::{Grid, Material, Rows};
use crate::array::Array;
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::gpu::Gpu;
use crate::signal::bessel_i0;
use crate::waves::cores::Cores;
use crate::waves::floats::Floats;
use crate::waves::scheme::{
    Component, Drive, Outline, Resident, Resolution, Scheme, Sources, Tap, choose_step,
};
use absorber::Absorber;
use medium::Medium;
use stencil::{REACH, Stencil};

/// The default step is at most this part of the limit.
const SAFE_FRACTION: f64 = 0.9;
/// Hicks's window for a sinc of eight points, within 0.15% down to four cells a wavelength.
const KAISER_BETA: f64 = 6.31;
/// Between the speeds of sound in km/s and in m/s.
const TELLTALE_VELOCITY: f32 = 20.0;
/// Denser over lighter. Air against rock is 3000.
const MOST_CONTRAST: f32 = 1e8;

#[derive(Default)]
pub struct AcousticOptions {
    pub spacing: Option<Vec<f64>>,
    pub order: Option<usize>,
    pub pml: Option<usize>,
    pub density: Option<Array>,
    pub has_free_surface: bool,
    pub dt: Option<f64>,
}

pub struct Acoustic {
    outline: Outline,
    grid: Grid,
    velocity: Material,
    density: Option<Material>,
    step: Step,
}

/// What both devices need for a step.
struct Step {
    rows: Rows,
    is_3d: bool,
    has_free_surface: bool,
    stencil: Stencil,
    /// `(dz / spacing)^2` for each axis.
    weights: [f32; 3],
    /// The centre's weight in the whole operator, without density.
    centre_weight: f32,
    absorber: Absorber,
    /// `density (velocity dt / dz)^2` in the fields' layout, and then the absorber's factors.
    stiffness: Floats,
    /// For each of the model's axes, if the density varies.
    face_roots: Vec<Floats>,
    tuning: cpu::Tuning,
}

impl Acoustic {
    pub fn new(runtime: &Runtime, model: &Array, options: &AcousticOptions) -> Result<Self> {
        let (order, has_free_surface) = (options.order.unwrap_or(8), options.has_free_surface);
        let stencil = Stencil::of_order(order)?;
        let is_3d = model.shape().len() == 3;
        let mut grid =
            Grid::new(model, options.spacing.as_deref(), options.pml.unwrap_or(if is_3d { 10 } else { 20 }))?;
        let first = &grid.axes[0].label;
        if ["z", "depth"].contains(&first.to_lowercase().as_str()) && runtime.is_news("a model on its side") {
            runtime.warn(format!(
                "the model's first axis is `{first}`, but its last is taken as depth; transpose it"
            ));
        }
        if has_free_surface {
            grid.pml[2][0] = 0;
            if grid.shape[2] <= REACH {
                bail!("a model with a free surface must be at least {} cells deep", REACH + 1);
            }
        }
        let has_array = options.density.as_ref().is_some_and(|density| !density.shape().is_empty());
        grid.check_room(runtime, if has_array { 3.0 + grid.dimensions() as f64 } else { 3.0 })?;
        let rows = Rows::spaced(&grid, REACH)?;
        let (velocity, density) = materials(runtime, &grid, model, options.density.as_ref())?;

        let medium = Medium {
            runtime,
            grid: &grid,
            rows: &rows,
            velocity: &velocity,
            density: density.as_ref(),
            has_free_surface,
        };
        let roots_of =
            |density| grid.used_axes().iter().map(|&axis| medium.face_roots(density, axis)).collect();
        let face_roots: Vec<Floats> = density.as_ref().map_or(Ok(Vec::new()), roots_of)?;
        let [fastest, slowest] = [velocity.most, velocity.least].map(f64::from);
        let spacing: Vec<f64> = grid.axes.iter().map(|axis| axis.step).collect();
        let max_dt = if density.is_some() {
            medium.limit(&stencil, &face_roots)?
        } else {
            stencil.limit(fastest, &spacing)
        };
        let accurate = stencil.accurate_courant() * spacing.iter().copied().fold(0.0, f64::max) / slowest;
        let dt = choose_step(options.dt, max_dt, accurate.min(SAFE_FRACTION * max_dt))?;

        let absorber = Absorber::new(&grid, [fastest * dt, slowest * dt]);
        if u32::try_from(absorber.length).is_err() {
            bail!("the PML's memory is past the limit of 2^32 values"; hint: "use a thinner `pml`");
        }
        // At the limit itself, rounding must not tip the shortest waves into growth.
        let scale = dt.min(max_dt * (1.0 - 5e-7)) / grid.spacing[2];
        let mut stiffness = medium.stiffness(scale, absorber.factors.len())?;
        stiffness[rows.length..].copy_from_slice(&absorber.factors);

        let outline = Outline {
            title: format!(
                "acoustic simulation, order {order}{}",
                if density.is_some() { ", with density" } else { "" }
            ),
            layout: grid.describe() + if has_free_surface { " and a free surface" } else { "" },
            is_mesh: false,
            dimensions: grid.dimensions(),
            length_unit: grid.unit().to_owned(),
            dt,
            max_dt,
            buffers: vec![rows.length, rows.length, absorber.length],
            scratch: 0,
            stages: 1,
            alternates: true,
            components: vec![Component {
                name: "p",
                buffer: 0,
                stage: 0,
                is_half_step: false,
                drive: Drive::Now,
            }],
            fixed_bytes: 4 * (rows.length * (1 + face_roots.len())) as u64,
        };
        let weights = grid.spacing.map(|step| (grid.spacing[2] / step).powi(2) as f32);
        let step = Step {
            rows,
            is_3d,
            has_free_surface,
            stencil,
            weights,
            centre_weight: stencil.centre(&[weights[0], if is_3d { weights[1] } else { 0.0 }, 1.0]),
            absorber,
            stiffness,
            face_roots,
            tuning: cpu::Tuning::for_this_processor(),
        };
        Ok(Self { outline, grid, velocity, density, step })
    }

    /// The cells around a position, each with its weight.
    fn around(&self, position: &[f64]) -> Result<Vec<([usize; 3], f64)>> {
        let place = self.grid.place(position, 0)?;
        let [xs, ys, zs] = std::array::from_fn(|axis| {
            let is_mirrored = axis == 2 && self.step.has_free_surface;
            let folded = windowed_sinc(place[axis]).into_iter().filter_map(|(cell, weight)| match cell {
                0 if is_mirrored => None,
                ..0 if is_mirrored => Some((cell.unsigned_abs(), -weight)),
                _ => usize::try_from(cell).ok().map(|cell| (cell, weight)),
            });
            folded.filter(|(cell, _)| *cell < self.step.rows.size[axis]).collect::<Vec<_>>()
        });
        let product =
            |(x, y, z): (usize, usize, usize)| ([xs[x].0, ys[y].0, zs[z].0], xs[x].1 * ys[y].1 * zs[z].1);
        Ok(ndarray::indices([xs.len(), ys.len(), zs.len()]).into_iter().map(product).collect())
    }
}

/// The velocity, and the density if it varies.
fn materials(
    runtime: &Runtime,
    grid: &Grid,
    model: &Array,
    density: Option<&Array>,
) -> Result<(Material, Option<Material>)> {
    let positive =
        |name, given| Material::new(runtime, grid, name, given, "a positive number", |value| value > 0.0);
    let velocity = positive("velocity", model)?;
    if grid.unit() == "km" && velocity.least > TELLTALE_VELOCITY {
        bail!("the model's axes are in km, so its velocity must be in km/s, but it is {} or more", velocity.least;
            hint: "divide it by 1000, or give the axes in metres");
    }
    if grid.unit() == "m" && velocity.most < TELLTALE_VELOCITY && grid.spacing[2] > 1.0 {
        runtime.warn(format!(
            "the velocity is at most {} m/s; if the model is in km/s, multiply it by 1000",
            velocity.most
        ));
    }
    let density =
        density.map(|given| positive("density", given)).transpose()?.filter(|density| !density.is_uniform());
    if let Some(Material { least, most, .. }) =
        density.as_ref().filter(|density| density.most / density.least > MOST_CONTRAST)
    {
        bail!("the density runs from {least} to {most}, past the limit of {MOST_CONTRAST:e} on their ratio");
    }
    Ok((velocity, density))
}

/// The cells around a place along one axis, each with its weight.
fn windowed_sinc(place: f64) -> Vec<(isize, f64)> {
    let below = place.floor() as isize;
    if place.fract() == 0.0 {
        return vec![(below, 1.0)];
    }
    let weight = |cell: isize| {
        let distance = cell as f64 - place;
        let window =
            bessel_i0(KAISER_BETA * (1.0 - (distance / 4.0).powi(2)).sqrt()) / bessel_i0(KAISER_BETA);
        (cell, window * (PI * distance).sin() / (PI * distance))
    };
    (below - 3..=below + 4).map(weight).collect()
}

impl Scheme for Acoustic {
    fn outline(&self) -> &Outline {
        &self.outline
    }

    fn receiver(&self, _: usize, position: &[f64]) -> Result<Vec<Tap>> {
        let tap = |(cell, weight)| Tap { index: self.step.rows.index(cell), weight };
        Ok(self.around(position)?.into_iter().map(tap).collect())
    }

    fn source(&self, _: usize, position: &[f64]) -> Result<Vec<Tap>> {
        let nearest = self.grid.place(position, 0)?.map(|place| place.round() as usize);
        let density =
            self.density.as_ref().map_or(1.0, |density| density.at(&self.grid, nearest) / density.most);
        let volume: f64 = self.grid.axes.iter().map(|axis| axis.step).product();
        let strength = self.grid.spacing[2].powi(2) / volume / f64::from(density);
        let mut taps = Vec::new();
        for (cell, weight) in self.around(position)? {
            let index = self.step.rows.index(cell);
            let weight = weight * strength * f64::from(self.step.stiffness[index]);
            taps.push(Tap { index, weight });
            if self.step.has_free_surface && cell[2] < REACH {
                taps.push(Tap { index: index - 2 * cell[2], weight: -weight });
            }
        }
        Ok(taps)
    }

    fn update(&self, _: usize, buffers: &mut [&mut [f32]], cores: Cores) -> bool {
        cpu::update(&self.step, buffers, cores)
    }

    fn update_twice(&self, buffers: &mut [&mut [f32]], sources: Sources, cores: Cores) -> Option<[bool; 2]> {
        cpu::update_twice(&self.step, buffers, sources, cores)
    }

    fn on_gpu(&self, runtime: &Runtime, gpu: &Arc<Gpu>) -> Result<Arc<dyn Resident>> {
        Ok(Arc::new(gpu::OnGpu::new(runtime, gpu, &self.step)?))
    }

    fn present(&self, runtime: &Runtime, _: usize, buffer: Array) -> Result<Array> {
        self.grid.crop(runtime, &self.step.rows, buffer)
    }

    fn backdrop(&self, _: &Runtime) -> Result<Array> {
        self.velocity.to_array(&self.grid)
    }

    fn resolution(&self, frequency: f64) -> Resolution {
        let stencil = &self.step.stencil;
        let coarsest = self.grid.axes.iter().map(|axis| axis.step).fold(0.0, f64::max);
        let cells = |velocity: f32| f64::from(velocity) / frequency / coarsest;
        // The grid slows waves most along an axis in the slowest rock, and least across the fastest.
        let extremes =
            [cells(self.velocity.least), cells(self.velocity.most) * (self.grid.dimensions() as f64).sqrt()];
        let errors =
            extremes.map(|cells| stencil.phase_error(cells, 1.0 / (frequency * self.outline.dt)).abs());
        Resolution {
            cells: extremes[0],
            wanted: stencil.cells_wanted(),
            phase_error: Some(errors[0].max(errors[1])),
        }
    }
}
