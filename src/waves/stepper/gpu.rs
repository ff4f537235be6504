//! Steps on a GPU. Everything is bound once, so a step costs the host only its dispatches.

use std::ops::Range;
use std::sync::Arc;

use super::block::Block;
use super::wiring::{Sums, Wiring};
use crate::error::{Error, Result};
use crate::runtime::Runtime;
use crate::runtime::gpu::{Buffer, Gpu, Repeatable, grid};
use crate::signal::rows::MOST_TURNS;
use crate::waves::scheme::{Outline, Pass, Resident, Slot};

/// As in wave_taps.wgsl.
const THREADS: usize = 128;
/// Threads that share a long row of taps.
const LANES: usize = 16;

pub struct OnGpu {
    pub gpu: Arc<Gpu>,
    signals: Buffer,
    samples: Buffer,
    /// The first turn that wrote a value that is not finite.
    alarm: Buffer,
    /// A step for each way round that alternating buffers can be.
    steps: Vec<Step>,
    /// Which of them is next.
    way: usize,
}

struct Step {
    always: Vec<Arc<Repeatable>>,
    /// One for each of the wiring's.
    tones: Vec<Arc<Repeatable>>,
}

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct TapsPlan {
    rows: u32,
    read_line: u32,
    written_line: u32,
    adds: u32,
}

impl OnGpu {
    pub fn wire(
        runtime: &Runtime,
        (gpu, resident): (&Arc<Gpu>, &dyn Resident),
        outline: &Outline,
        wiring: &Wiring,
        blocks: &[Block],
    ) -> Result<Self> {
        let mut wired = Self {
            gpu: gpu.clone(),
            signals: gpu.allocate(4 * wiring.table_length() as u64)?,
            samples: gpu.allocate(4 * (wiring.turns * wiring.receivers) as u64)?,
            alarm: gpu.send(runtime, &[u32::MAX])?,
            steps: Vec::new(),
            way: 0,
        };
        let (signals, samples) = (Slot::Fixed(wired.signals.clone()), Slot::Fixed(wired.samples.clone()));
        let members = blocks[0].len() / outline.buffers[0];
        // Each beside whether alternating buffers have changed places by then.
        let mut passes = Vec::new();
        for stage in 0..outline.stages {
            passes.extend(resident.passes(stage, members)?.into_iter().map(|pass| (pass, false)));
            for inlet in wiring.inlets.iter().filter(|inlet| inlet.component.stage == stage) {
                let ends = [signals.clone(), Slot::State(inlet.component.buffer)];
                passes.push((
                    wired.taps(runtime, inlet, ends, [wiring.signals, 0])?,
                    stage + 1 == outline.stages,
                ));
            }
        }
        for outlet in &wiring.outlets {
            let ends = [Slot::State(outlet.component.buffer), samples.clone()];
            passes.push((wired.taps(runtime, outlet, ends, [0, wiring.receivers])?, true));
        }
        let always = passes.len();
        for tone in &wiring.tones {
            let vectors = blocks[tone.sums].len() / 4;
            let pass = Pass {
                source: include_str!("../../../shaders/wave_fourier.wgsl").to_owned(),
                uniform: bytemuck::cast_slice(
                    &[vectors, wiring.signals, tone.factor].map(|word| word as u32),
                )
                .to_vec(),
                inputs: vec![signals.clone(), Slot::State(tone.component.buffer)],
                outputs: vec![Slot::State(tone.sums), Slot::State(tone.sums + 1)],
                groups: grid(vectors.div_ceil(256)),
            };
            passes.push((pass, true));
        }
        for is_second in [false, true].into_iter().take(1 + usize::from(outline.alternates)) {
            let bound = |(pass, is_after): &(Pass, bool)| {
                wired.bind(runtime, pass, blocks, outline.alternates && is_second != *is_after)
            };
            let mut dispatches = passes.iter().map(bound).collect::<Result<Vec<_>>>()?;
            wired.steps.push(Step { tones: dispatches.split_off(always), always: dispatches });
        }
        Ok(wired)
    }

    /// `lines` are how far the places that are read and written move with each turn.
    fn taps(
        &self,
        runtime: &Runtime,
        sums: &Sums,
        [read, written]: [Slot; 2],
        lines: [usize; 2],
    ) -> Result<Pass> {
        let rows = sums.rows.len() - 1;
        let longest =
            sums.rows.array_windows().map(|[row, next]| next.first_term - row.first_term).max().unwrap_or(0);
        let lanes = if sums.terms.len() > 8 * rows || longest > 64 { LANES } else { 1 };
        if longest as usize > lanes * MOST_TURNS {
            return Err(Error::beyond_gpu("too many sources lie in one place for the GPU's threads"));
        }
        let [read_line, written_line] = lines.map(|line| line as u32);
        let plan =
            TapsPlan { rows: rows as u32, read_line, written_line, adds: u32::from(written_line == 0) };
        let tables = [self.gpu.send(runtime, &sums.rows)?, self.gpu.send(runtime, &sums.terms)?];
        Ok(Pass {
            source: format!("const LANES = {lanes}u;\n{}", include_str!("../../../shaders/wave_taps.wgsl")),
            uniform: bytemuck::bytes_of(&plan).to_vec(),
            inputs: tables.into_iter().map(Slot::Fixed).chain([read]).collect(),
            outputs: vec![written],
            groups: grid(rows.div_ceil(THREADS / lanes)),
        })
    }

    fn bind(
        &self,
        runtime: &Runtime,
        pass: &Pass,
        blocks: &[Block],
        is_swapped: bool,
    ) -> Result<Arc<Repeatable>> {
        if pass.groups.iter().any(|&side| side > self.gpu.limits.max_compute_workgroups_per_dimension) {
            return Err(Error::beyond_gpu("the model is too long for one dispatch"));
        }
        let buffer = |slot: &Slot| match slot {
            Slot::State(number @ (0 | 1)) if is_swapped => blocks[1 - number].buffer().clone(),
            Slot::State(number) => blocks[*number].buffer().clone(),
            Slot::Fixed(buffer) => buffer.clone(),
            Slot::Alarm => self.alarm.clone(),
        };
        let [inputs, outputs] =
            [&pass.inputs, &pass.outputs].map(|slots| slots.iter().map(buffer).collect::<Vec<_>>());
        let source = format!("{}\n{}", include_str!("../../../shaders/wave_prelude.wgsl"), pass.source);
        // SAFETY: a scheme's passes are covered by `Resident`. Ours follow taps that lie within their buffers,
        // and tables that have a line for each turn.
        unsafe { self.gpu.repeatable(runtime, &source, &pass.uniform, [&inputs, &outputs], pass.groups) }
    }

    /// Begins a stretch.
    pub fn feed(&self, runtime: &Runtime, signals: &[f32]) -> Result<()> {
        let gpu = &self.gpu;
        gpu.copy(runtime, &gpu.send(runtime, &[u32::MAX])?, 0, &self.alarm, 0, 4)?;
        if signals.is_empty() {
            return Ok(());
        }
        gpu.copy(runtime, &gpu.send(runtime, signals)?, 0, &self.signals, 0, size_of_val(signals) as u64)
    }

    /// Queues `steps` of the stretch that began at step `first`: all of them, or none.
    pub fn queue(
        &mut self,
        runtime: &Runtime,
        wiring: &Wiring,
        blocks: &mut [Block],
        steps: Range<usize>,
        first: usize,
    ) -> Result<()> {
        let (mut turns, mut way) = (Vec::new(), self.way);
        for step in steps {
            let Step { always, tones } = &self.steps[way];
            let due = tones.iter().zip(&wiring.tones).filter(|(_, tone)| tone.is_due(step)).map(|due| due.0);
            turns.extend(always.iter().chain(due).map(|dispatch| (dispatch.clone(), step - first)));
            way = (way + 1) % self.steps.len();
        }
        self.gpu.take_turns(runtime, turns)?;
        if std::mem::replace(&mut self.way, way) != way {
            blocks.swap(0, 1);
        }
        Ok(())
    }

    /// Waits, and gives the first turn after which the fields were not finite.
    pub fn wild_turn(&self, runtime: &Runtime) -> Result<Option<usize>> {
        let mut turn = [0_u32];
        self.gpu.fetch(runtime, &self.alarm, &mut turn)?;
        Ok((turn != [u32::MAX]).then_some(turn[0] as usize))
    }

    /// The stretch's first so many samples.
    pub fn samples(&self, runtime: &Runtime, count: usize) -> Result<Vec<f32>> {
        let mut samples = vec![0.0; count];
        self.gpu.fetch(runtime, &self.samples, &mut samples).map(|()| samples)
    }
}
