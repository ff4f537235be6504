//! What a solver provides. Sources, receivers, monitors and the choice of device are built on this alone.
//!
//! A step is a fixed number of stages. After each, sources add to the components that it updated.

use std::any::Any;
use std::sync::Arc;

use super::cores::Cores;
use super::radiation::Ring;
use crate::array::Array;
use crate::error::{Error, Result, bail};
use crate::runtime::gpu::{Buffer, Gpu};
use crate::runtime::{Runtime, units};

/// A discretised wave equation with its materials. It holds no fields, so many runs can share it.
pub trait Scheme: Any + Send + Sync {
    fn outline(&self) -> &Outline;

    /// The weights that give a component's value at a position, which is finite and has one number a dimension.
    fn receiver(&self, component: usize, position: &[f64]) -> Result<Vec<Tap>>;

    /// What a source of unit strength at such a position adds to a component in one step.
    fn source(&self, component: usize, position: &[f64]) -> Result<Vec<Tap>>;

    /// Does one stage on the CPU, and says whether what it wrote is finite. Each buffer starts on a cache line.
    fn update(&self, stage: usize, buffers: &mut [&mut [f32]], cores: Cores) -> bool;

    /// Does two steps in one sweep through memory where that gains, and says the same of each. Otherwise it does nothing.
    ///
    /// It is for a scheme of one stage and one component that alternates. The first step's values, with `sources`
    /// added, are left in buffer 1, and the second's in buffer 0.
    fn update_twice(&self, _buffers: &mut [&mut [f32]], _: Sources, _: Cores) -> Option<[bool; 2]> {
        None
    }

    /// Sends the materials to a GPU.
    fn on_gpu(&self, runtime: &Runtime, gpu: &Arc<Gpu>) -> Result<Arc<dyn Resident>>;

    /// A copy of a component's whole buffer, or a complex array like it, as the user sees it.
    fn present(&self, runtime: &Runtime, component: usize, buffer: Array) -> Result<Array>;

    /// The main material, to draw beneath a presented field: laid out as that is, or by triangle. Metal is NaN.
    fn backdrop(&self, runtime: &Runtime) -> Result<Array>;

    fn resolution(&self, frequency: f64) -> Resolution;

    /// Where plane waves come in, and far fields are summed.
    fn ring(&self) -> Result<Ring<'_>> {
        bail!("plane waves and far fields are for 2-D Maxwell simulations, not {}", self.outline().title)
    }
}

/// Adds one step of every source to a piece of a buffer, which starts at the given index.
pub type Sources<'a> = &'a (dyn Fn(usize, &mut [f32]) + Sync);

/// A scheme's materials on one GPU.
///
/// # Safety
/// The passes' shaders run without checks, so they must stay within their buffers and leave every loop.
pub unsafe trait Resident: Send + Sync {
    /// The passes of one stage, for so many independent runs. Each state buffer holds them one after another.
    fn passes(&self, stage: usize, members: usize) -> Result<Vec<Pass>>;
}

/// One dispatch. Binding 0 of group 0 is the uniform; the inputs follow, and then the outputs.
pub struct Pass {
    /// It is compiled once for each text, with wave_prelude.wgsl in front.
    pub source: String,
    pub uniform: Vec<u8>,
    pub inputs: Vec<Slot>,
    pub outputs: Vec<Slot>,
    pub groups: [u32; 3],
}

#[derive(Clone)]
pub enum Slot {
    State(usize),
    Fixed(Buffer),
    /// An `atomic<u32>`. One pass of a step does `atomicMin(&alarm, turn)` if it writes a value that `is_wild`.
    Alarm,
}

pub struct Outline {
    /// As in "acoustic simulation, order 8".
    pub title: String,
    /// The summary's line about the grid or mesh.
    pub layout: String,
    pub is_mesh: bool,
    pub dimensions: usize,
    /// The unit of positions.
    pub length_unit: String,
    pub dt: f64,
    pub max_dt: f64,
    /// The floats in each buffer of one run: multiples of 16, below 2^32. They start as zeros.
    pub buffers: Vec<usize>,
    /// How many of the last buffers carry nothing from one step to the next.
    pub scratch: usize,
    pub stages: usize,
    /// Whether the last stage writes the new values into buffer 1, which then changes places with buffer 0.
    pub alternates: bool,
    /// The first is the default.
    pub components: Vec<Component>,
    /// Of the materials.
    pub fixed_bytes: u64,
}

#[derive(Clone, Copy)]
pub struct Component {
    pub name: &'static str,
    pub buffer: usize,
    /// The stage that updates it.
    pub stage: usize,
    /// Whether its values are half a step behind the simulation's time.
    pub is_half_step: bool,
    pub drive: Drive,
}

/// How a wavelet `w` drives a component in the step that starts at time `t`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Drive {
    /// `w(t)`.
    Now,
    /// `w(t + dt / 2)`.
    HalfStepOn,
    /// `(w(t + dt / 2) - w(t - dt / 2)) / dt`.
    Rate,
}

/// A weight on one float of a buffer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tap {
    pub index: usize,
    pub weight: f64,
}

/// How well a frequency is carried where its waves are shortest.
pub struct Resolution {
    /// Cells or elements in a wavelength.
    pub cells: f64,
    /// Fewer than this at the top of a wavelet's band earn a warning.
    pub wanted: f64,
    /// The worst relative error in phase velocity, from space and time together, if it is known.
    pub phase_error: Option<f64>,
}

impl Outline {
    /// A component's number, or the default's.
    pub fn component(&self, name: Option<&str>) -> Result<usize> {
        let Some(name) = name else { return Ok(0) };
        let names = || self.components.iter().map(|component| component.name);
        // Every name is one letter from another, so the nearest would be no help.
        names().position(|known| known == name).ok_or_else(|| {
            Error::new(format!("this simulation has no component `{name}`"))
                .hint(format!("choose from {}", names().collect::<Vec<_>>().join(", ")))
        })
    }

    /// Of one run's fields.
    pub fn state_bytes(&self) -> u64 {
        4 * self.buffers.iter().sum::<usize>() as u64
    }
}

/// The step that the user gave, if it is stable, or else `usual` cut to two digits, so that files can hold it.
pub fn choose_step(given: Option<f64>, limit: f64, usual: f64) -> Result<f64> {
    if !(limit.is_normal() && usual.is_normal()) {
        bail!("the spacing and the materials leave no usable time step"; hint: "check their units");
    }
    let Some(dt) = given else {
        let digit = 10_f64.powi(usual.log10().floor() as i32 - 1);
        return Ok(units::rounded((usual / digit).floor() * digit, 2).parse().unwrap_or(usual));
    };
    if !(dt.is_normal() && dt > 0.0) {
        bail!("`dt` must be a positive number of seconds, not {}", units::rounded(dt, 7));
    }
    // Materials are float32, and the limit is named to seven digits.
    if dt > limit * (1.0 + 1e-6) {
        bail!("a step of {} s is unstable: the limit for this model is {} s", units::rounded(dt, 7), units::rounded(limit, 7);
            hint: "give a smaller `dt`, or leave it out");
    }
    Ok(dt)
}

/// Refuses `what` if it would take more than `--memory`.
pub fn check_memory(runtime: &Runtime, what: &str, bytes: f64, hint: &str) -> Result<()> {
    let limit = runtime.memory() as f64;
    if bytes > limit {
        bail!("{what} needs {}, but memory is limited to {}", units::bytes(bytes), units::bytes(limit);
            hint: "{hint}, or raise --memory");
    }
    Ok(())
}

/// As in "[1000, 20]".
pub fn shown(position: &[f64]) -> String {
    format!("[{}]", position.iter().map(|&x| units::rounded(x, 9)).collect::<Vec<_>>().join(", "))
}
