//! The fields of one or more runs of a scheme on one device, and their steps.
//!
//! Steps go in stretches. A stretch's signals are on the device before it begins, and its samples stay there.

mod block;
mod cpu;
mod gpu;
mod wiring;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

pub use block::{Block, SHARE};

use super::cores::Cores;
use super::floats::LINE;
use super::rig::Rig;
use super::scheme::{Outline, Resident, Scheme};
use crate::error::{Error, Result};
use crate::runtime::Runtime;
use crate::runtime::gpu::Gpu;
use crate::runtime::simd::Vectors;
use cpu::{OnCpu, Stretch};
use gpu::OnGpu;
use wiring::Wiring;

/// Bytes of fields and materials that a step gets through in a second. Only their rough ratios matter.
const CORE_SPEED: f64 = 8e9;
const SOFTWARE_SPEED: f64 = 5e8;
const INTEGRATED_SPEED: f64 = 30e9;
const DISCRETE_SPEED: f64 = 300e9;
/// What a step's dispatches take, however small the grid.
const DISPATCH_SECONDS: f64 = 12e-6;
/// A thread with fewer bytes than this to update spends longer in waiting for the others.
const BYTES_A_THREAD: u64 = 200 << 10;
/// Steps that are queued together take about this long, and are at most so many.
const BURST: (f64, usize) = (0.02, 64);

#[derive(Clone)]
pub enum Place {
    Cpu(Cores),
    Gpu(Arc<Gpu>, Arc<dyn Resident>),
}

impl Place {
    /// As many of the engine's threads as the scheme gains by.
    pub fn cpu(runtime: &Runtime, outline: &Outline) -> Self {
        let threads = runtime.threads().min((bytes_a_step(outline) / BYTES_A_THREAD) as usize).max(1);
        Self::Cpu(Cores { vectors: Vectors::widest(), threads })
    }

    pub fn gpu(&self) -> Option<&Arc<Gpu>> {
        match self {
            Self::Cpu(_) => None,
            Self::Gpu(gpu, _) => Some(gpu),
        }
    }

    pub fn is_threaded(&self) -> bool {
        matches!(self, Self::Cpu(cores) if cores.threads > 1)
    }

    /// For the host's part of the work, which a GPU would otherwise wait for.
    pub fn may_use_threads(&self) -> bool {
        self.is_threaded() || self.gpu().is_some()
    }

    /// About what a step of one run takes.
    pub fn step_seconds(&self, outline: &Outline) -> f64 {
        match self {
            Self::Cpu(cores) => {
                bytes_a_step(outline) as f64 / (CORE_SPEED * (cores.threads as f64).powf(0.7))
            }
            Self::Gpu(gpu, _) => step_seconds_on(Some(gpu), outline, 1),
        }
    }
}

/// The same for so many runs on a GPU, or on a good one that is yet to be opened.
pub fn step_seconds_on(gpu: Option<&Gpu>, outline: &Outline, members: usize) -> f64 {
    let speed = match gpu {
        Some(gpu) if gpu.is_software => SOFTWARE_SPEED,
        Some(gpu) if gpu.is_integrated => INTEGRATED_SPEED,
        _ => DISCRETE_SPEED,
    };
    DISPATCH_SECONDS + members as f64 * bytes_a_step(outline) as f64 / speed
}

fn bytes_a_step(outline: &Outline) -> u64 {
    outline.state_bytes() + outline.fixed_bytes
}

enum Driver {
    Cpu(OnCpu),
    Gpu(OnGpu),
}

pub struct Stepper {
    scheme: Arc<dyn Scheme>,
    pub place: Place,
    members: usize,
    /// The scheme's buffers, and then the monitors'.
    blocks: Vec<Block>,
    wiring: Wiring,
    driver: Driver,
    /// The steps done or queued.
    pub step: usize,
    /// The first step of the stretch whose signals the device has.
    stretch: Option<usize>,
    /// The steps that are known to have left the fields finite.
    checked: usize,
    /// The step that did not, counted from 1.
    diverged: Option<usize>,
    /// The steps whose samples are in `traces`.
    collected: usize,
    /// Each receiver's value after each step.
    traces: Vec<Vec<f32>>,
}

/// The fields after some step.
pub struct Checkpoint {
    pub step: usize,
    /// Each beside its number.
    blocks: Vec<(usize, Block)>,
}

impl Checkpoint {
    /// Fails if it was kept on a GPU that is lost.
    pub fn check(&self) -> Result<()> {
        match self.blocks.first() {
            Some((_, Block::Gpu { gpu, .. })) => gpu.check().map_err(|_| gpu.only_copy_lost("the state")),
            _ => Ok(()),
        }
    }
}

impl Stepper {
    /// Runs at rest at time `start`, one for each rig. The CPU takes one at a time.
    pub fn new(
        runtime: &Runtime,
        scheme: &Arc<dyn Scheme>,
        place: Place,
        rigs: &[Rig],
        start: f64,
    ) -> Result<Self> {
        let outline = scheme.outline();
        let monitored = rigs[0].monitors.iter().map(|monitor| outline.components[monitor.component].buffer);
        let lengths =
            outline.buffers.iter().copied().chain(monitored.flat_map(|buffer| [outline.buffers[buffer]; 2]));
        let blocks = lengths.map(|length| Block::zeros(runtime, place.gpu(), rigs.len() * length));
        let blocks = blocks.collect::<Result<Vec<_>>>()?;
        let wiring = Wiring::new(outline, rigs, start);
        Ok(Self {
            driver: driver(runtime, &place, outline, &wiring, &blocks)?,
            traces: vec![Vec::new(); wiring.receivers],
            scheme: scheme.clone(),
            members: rigs.len(),
            place,
            blocks,
            wiring,
            step: 0,
            stretch: None,
            checked: 0,
            diverged: None,
            collected: 0,
        })
    }

    /// Goes on with other sources, and with more receivers, whose records begin with zeros.
    pub fn rewire(&mut self, runtime: &Runtime, rigs: &[Rig], start: f64) -> Result<()> {
        self.collect(runtime)?;
        let wiring = Wiring::new(self.scheme.outline(), rigs, start);
        self.driver = driver(runtime, &self.place, self.scheme.outline(), &wiring, &self.blocks)?;
        self.traces.resize(wiring.receivers, vec![0.0; self.step]);
        (self.wiring, self.stretch) = (wiring, None);
        Ok(())
    }

    /// Moves the fields to another device, or leaves them where they are if that fails.
    pub fn relocate(&mut self, runtime: &Runtime, place: Place) -> Result<()> {
        self.collect(runtime)?;
        let blocks = self
            .blocks
            .iter()
            .map(|block| block.copy_to(runtime, place.gpu()))
            .collect::<Result<Vec<_>>>()?;
        self.driver = driver(runtime, &place, self.scheme.outline(), &self.wiring, &blocks)?;
        (self.place, self.blocks, self.stretch) = (place, blocks, None);
        Ok(())
    }

    /// Back to rest, before step 0.
    pub fn rewind(&mut self, runtime: &Runtime) -> Result<()> {
        self.blocks.iter_mut().try_for_each(|block| block.clear(runtime))?;
        self.jump_to(0);
        Ok(())
    }

    fn jump_to(&mut self, step: usize) {
        (self.step, self.checked, self.collected, self.stretch, self.diverged) =
            (step, step, step, None, None);
        self.traces.iter_mut().for_each(|trace| trace.resize(step, 0.0));
    }

    /// Does or queues so many steps. `advanced` hears of them a few at a time, and can stop the run with an error.
    pub fn advance(
        &mut self,
        runtime: &Runtime,
        steps: usize,
        advanced: &(dyn Fn(Range<usize>) -> Result<()> + Sync),
    ) -> Result<()> {
        let end = self.step + steps;
        if steps > self.wiring.turns {
            self.traces.iter_mut().for_each(|trace| trace.reserve(end - trace.len()));
        }
        let each = match &self.place {
            Place::Cpu(_) => self.place.step_seconds(self.scheme.outline()),
            Place::Gpu(gpu, _) => step_seconds_on(Some(gpu), self.scheme.outline(), self.members),
        };
        // An even number, as the CPU may take steps in pairs.
        let burst = ((BURST.0 / each) as usize).clamp(1, BURST.1).next_multiple_of(2);
        let is_threaded = self.place.is_threaded();
        let mut run = || {
            while self.step < end {
                runtime.check_interrupt()?;
                let first = self.current_stretch(runtime)?;
                let steps = self.step..end.min(self.step + burst).min(first + self.wiring.turns);
                match &mut self.driver {
                    Driver::Cpu(cpu) => {
                        let (scheme, wiring, blocks) = (&*self.scheme, &self.wiring, &mut self.blocks[..]);
                        let mut stretch = Stretch { cpu, scheme, wiring, blocks, first };
                        self.diverged = stretch.advance(steps.clone()).map(|step| step + 1);
                        self.step = self.diverged.unwrap_or(steps.end);
                    }
                    Driver::Gpu(on) => {
                        on.queue(runtime, &self.wiring, &mut self.blocks, steps.clone(), first)?;
                        self.step = steps.end;
                        on.gpu.expect_seconds(each * steps.len() as f64);
                        on.gpu.keep_busy()?;
                    }
                }
                self.refuse_if_diverged()?;
                advanced(steps)?;
            }
            Ok(())
        };
        if is_threaded { runtime.parallel(run) } else { run() }
    }

    fn current_stretch(&mut self, runtime: &Runtime) -> Result<usize> {
        self.refuse_if_diverged()?;
        if let Some(first) = self.stretch.filter(|first| self.step < first + self.wiring.turns) {
            return Ok(first);
        }
        // Made while the GPU finishes the stretch before.
        let signals = self.wiring.signals_from(runtime, self.step, self.place.may_use_threads())?;
        self.collect(runtime)?;
        match &mut self.driver {
            Driver::Cpu(cpu) => cpu.signals = signals,
            Driver::Gpu(gpu) => gpu.feed(runtime, &signals)?,
        }
        Ok(*self.stretch.insert(self.step))
    }

    /// The steps that a GPU has been given since it was last waited for.
    pub fn unchecked(&self) -> usize {
        self.step - self.checked
    }

    /// Waits for the steps so far, and fails if they diverged.
    pub fn check(&mut self, runtime: &Runtime) -> Result<()> {
        if let (Driver::Gpu(gpu), Some(first), true) = (&self.driver, self.stretch, self.checked < self.step)
        {
            self.diverged = gpu.wild_turn(runtime)?.map(|turn| first + turn + 1);
        }
        self.checked = self.step;
        self.refuse_if_diverged()
    }

    fn refuse_if_diverged(&self) -> Result<()> {
        let Some(step) = self.diverged else { return Ok(()) };
        Err(Error::new(format!("the simulation diverged at step {step}: its fields are no longer finite"))
            .hint(
                "fields are float32: make the wavelet weaker, or else try a smaller `dt` or a thicker `pml`",
            ))
    }

    fn collect(&mut self, runtime: &Runtime) -> Result<()> {
        self.check(runtime)?;
        let receivers = self.wiring.receivers;
        if let Some(first) = self.stretch.filter(|_| self.collected < self.step && receivers > 0) {
            let [from, to] = [self.collected, self.step].map(|step| (step - first) * receivers);
            let samples = match &self.driver {
                Driver::Cpu(cpu) => Cow::Borrowed(&cpu.samples[..to]),
                Driver::Gpu(gpu) => Cow::Owned(gpu.samples(runtime, to)?),
            };
            // A few receivers at a time, so that the lines being turned into columns stay in the cache.
            let append = |(number, traces): (usize, &mut [Vec<f32>])| {
                for (receiver, trace) in (number * LINE..).zip(traces) {
                    trace.extend(samples[from + receiver..].iter().step_by(receivers));
                }
            };
            if self.place.may_use_threads() && to - from > SHARE {
                runtime.parallel(|| {
                    self.traces.par_chunks_mut(LINE).enumerate().for_each(append);
                    Ok(())
                })?;
            } else {
                self.traces.chunks_mut(LINE).enumerate().for_each(append);
            }
        }
        self.collected = self.step;
        Ok(())
    }

    /// Each receiver's value after each step.
    pub fn traces(&mut self, runtime: &Runtime) -> Result<&mut [Vec<f32>]> {
        self.collect(runtime)?;
        Ok(&mut self.traces)
    }

    pub fn block(&self, number: usize) -> &Block {
        &self.blocks[number]
    }

    pub fn save(&self, runtime: &Runtime) -> Result<Checkpoint> {
        let outline = self.scheme.outline();
        let scratch = outline.buffers.len() - outline.scratch..outline.buffers.len();
        let kept = (0..self.blocks.len()).filter(|number| !scratch.contains(number));
        let blocks = kept.map(|number| Ok((number, self.blocks[number].copy_to(runtime, self.place.gpu())?)));
        Ok(Checkpoint { step: self.step, blocks: blocks.collect::<Result<_>>()? })
    }

    pub fn save_over(&self, runtime: &Runtime, checkpoint: &mut Checkpoint) -> Result<()> {
        checkpoint.step = self.step;
        checkpoint
            .blocks
            .iter_mut()
            .try_for_each(|(number, block)| block.assign(runtime, &self.blocks[*number]))
    }

    /// Takes up the fields that a stepper like this one saved. Records are cut or padded to that step.
    pub fn restore(&mut self, runtime: &Runtime, checkpoint: &Checkpoint) -> Result<()> {
        for (number, block) in &checkpoint.blocks {
            self.blocks[*number].assign(runtime, block)?;
        }
        self.jump_to(checkpoint.step);
        Ok(())
    }
}

fn driver(
    runtime: &Runtime,
    place: &Place,
    outline: &Outline,
    wiring: &Wiring,
    blocks: &[Block],
) -> Result<Driver> {
    Ok(match place {
        &Place::Cpu(cores) => Driver::Cpu(OnCpu {
            cores,
            signals: Vec::new(),
            samples: vec![0.0; wiring.turns * wiring.receivers],
        }),
        Place::Gpu(gpu, resident) => {
            Driver::Gpu(OnGpu::wire(runtime, (gpu, &**resident), outline, wiring, blocks)?)
        }
    })
}
