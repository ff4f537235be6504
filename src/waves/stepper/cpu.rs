//! Steps on the CPU.

use super::block::{Block, SHARE};
use super::wiring::{Tone, Wiring};
use crate::waves::cores::{Cores, without_denormals};
use crate::waves::scheme::Scheme;

pub struct OnCpu {
    pub cores: Cores,
    pub signals: Vec<f32>,
    pub samples: Vec<f32>,
}

impl OnCpu {
    /// Does step number `step`, which is its stretch's `turn`, and says whether the fields are still finite.
    pub fn step(
        &mut self,
        scheme: &dyn Scheme,
        wiring: &Wiring,
        blocks: &mut [Block],
        step: usize,
        turn: usize,
    ) -> bool {
        let outline = scheme.outline();
        let signals = &self.signals[turn * wiring.signals..];
        let mut is_finite = true;
        for stage in 0..outline.stages {
            let mut own: Vec<_> = blocks[..outline.buffers.len()].iter_mut().map(Block::floats_mut).collect();
            is_finite &= scheme.update(stage, &mut own, self.cores);
            if outline.alternates && stage + 1 == outline.stages {
                blocks.swap(0, 1);
            }
            for inlet in wiring.inlets.iter().filter(|inlet| inlet.component.stage == stage) {
                let field = blocks[inlet.component.buffer].floats_mut();
                without_denormals(|| inlet.apply(signals, |index, sum| field[index] += sum));
            }
        }
        let samples = &mut self.samples[turn * wiring.receivers..];
        for outlet in &wiring.outlets {
            let field = blocks[outlet.component.buffer].floats();
            without_denormals(|| outlet.apply(field, |receiver, sum| samples[receiver] = sum));
        }
        for tone in wiring.tones.iter().filter(|tone| tone.is_due(step)) {
            add_term(self.cores, tone, [signals[tone.factor], signals[tone.factor + 1]], blocks);
        }
        is_finite
    }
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
