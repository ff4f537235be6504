//! Steps on the CPU.

use std::ops::{Range, RangeFrom};

use super::block::{Block, SHARE};
use super::wiring::{Tone, Wiring};
use crate::waves::cores::{Cores, without_denormals};
use crate::waves::scheme::Scheme;

pub struct OnCpu {
    pub cores: Cores,
    pub signals: Vec<f32>,
    pub samples: Vec<f32>,
}

/// A run on the CPU, for some steps of one stretch.
pub struct Stretch<'a> {
    pub cpu: &'a mut OnCpu,
    pub scheme: &'a dyn Scheme,
    pub wiring: &'a Wiring,
    pub blocks: &'a mut [Block],
    /// The stretch's first step.
    pub first: usize,
}

impl Stretch<'_> {
    /// Stops at a step that leaves the fields no longer finite, and gives it.
    pub fn advance(&mut self, steps: Range<usize>) -> Option<usize> {
        let mut step = steps.start;
        while step < steps.end {
            let pair = if step + 1 < steps.end { self.two_steps(step) } else { None };
            let are_finite: &[bool] = match &pair {
                Some(pair) => pair,
                None => &[self.one_step(step)],
            };
            if let Some(wild) = are_finite.iter().position(|is_finite| !is_finite) {
                return Some(step + wild);
            }
            step += are_finite.len();
        }
        None
    }

    fn one_step(&mut self, step: usize) -> bool {
        let (outline, mut is_finite) = (self.scheme.outline(), true);
        for stage in 0..outline.stages {
            is_finite &= self.scheme.update(stage, &mut buffers(self.scheme, self.blocks), self.cpu.cores);
            if outline.alternates && stage + 1 == outline.stages {
                self.blocks.swap(0, 1);
            }
            self.emit(step, stage);
        }
        self.listen(step);
        is_finite
    }

    fn two_steps(&mut self, step: usize) -> Option<[bool; 2]> {
        let (inlets, signals) = (&self.wiring.inlets, &self.cpu.signals[self.signals_of(step)]);
        let sources = |start, piece: &mut [f32]| {
            inlets.iter().for_each(|inlet| inlet.add_within(signals, start, piece));
        };
        let are_finite =
            self.scheme.update_twice(&mut buffers(self.scheme, self.blocks), &sources, self.cpu.cores)?;
        self.blocks.swap(0, 1);
        self.listen(step);
        self.blocks.swap(0, 1);
        self.emit(step + 1, 0);
        self.listen(step + 1);
        Some(are_finite)
    }

    fn signals_of(&self, step: usize) -> RangeFrom<usize> {
        (step - self.first) * self.wiring.signals..
    }

    /// Adds the sources to what a stage has updated.
    fn emit(&mut self, step: usize, stage: usize) {
        let signals = &self.cpu.signals[self.signals_of(step)];
        for inlet in self.wiring.inlets.iter().filter(|inlet| inlet.component.stage == stage) {
            let field = self.blocks[inlet.component.buffer].floats_mut();
            without_denormals(|| inlet.apply(signals, |index, sum| field[index] += sum));
        }
    }

    /// Gives a step's fields to the receivers and monitors.
    fn listen(&mut self, step: usize) {
        let signals = &self.cpu.signals[self.signals_of(step)];
        let samples = &mut self.cpu.samples[(step - self.first) * self.wiring.receivers..];
        for outlet in &self.wiring.outlets {
            let field = self.blocks[outlet.component.buffer].floats();
            without_denormals(|| outlet.apply(field, |receiver, sum| samples[receiver] = sum));
        }
        for tone in self.wiring.tones.iter().filter(|tone| tone.is_due(step)) {
            add_term(self.cpu.cores, tone, [signals[tone.factor], signals[tone.factor + 1]], self.blocks);
        }
    }
}

/// The scheme's own, without the monitors'.
fn buffers<'a>(scheme: &dyn Scheme, blocks: &'a mut [Block]) -> Vec<&'a mut [f32]> {
    blocks[..scheme.outline().buffers.len()].iter_mut().map(Block::floats_mut).collect()
}

fn add_term(cores: Cores, tone: &Tone, factor: [f32; 2], blocks: &mut [Block]) {
    let (fields, sums) = blocks.split_at_mut(tone.sums);
    let field = fields[tone.component.buffer].floats();
    let parts = sums.iter_mut().zip(factor).flat_map(|(sums, factor)| {
        sums.floats_mut().chunks_mut(SHARE).zip(field.chunks(SHARE)).map(move |part| (part, factor))
    });
    cores.all(parts.collect(), |((sums, field), factor)| {
        sums.iter_mut().zip(field).for_each(|(sum, value)| *sum += factor * value);
        true
    });
}
