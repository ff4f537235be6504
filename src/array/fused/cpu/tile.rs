//! A program's steps, run on tiles whose intermediate values stay in the first-level cache.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};

use super::{kernels, memory};
use crate::array::Values;
use crate::array::fused::program::{Program, Step};
use crate::array::fused::space::Space;
use crate::array::view::Walk;
use crate::error::Result;
use crate::runtime::simd::Vectors;

const TILE: usize = 1024;

/// Some rows and columns of a space's last two axes.
pub struct Tile<'a> {
    corner: &'a [usize],
    pub rows: usize,
    pub columns: usize,
}

impl Tile<'_> {
    /// The offset of the corner, and the strides between rows and between columns.
    pub fn place(&self, walk: &Walk) -> [isize; 3] {
        let moved: isize =
            self.corner.iter().zip(&walk.strides).map(|(&index, stride)| index as isize * stride).sum();
        let last = self.corner.len() - 1;
        [walk.offset + moved, walk.strides[last - 1], walk.strides[last]]
    }
}

/// Aligned, so that no vector straddles two cache lines.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u8; 64]);

pub struct Routine<'a> {
    program: &'a Program,
    inputs: &'a [Values],
    widest: usize,
    /// The slot that holds each step's values. One is used again as soon as nothing needs what it holds.
    slots: Vec<usize>,
    pub vectors: Vectors,
}

impl<'a> Routine<'a> {
    pub fn new(program: &'a Program, inputs: &'a [Values], widest: usize) -> Self {
        let mut last_use = vec![0; program.steps.len()];
        for (number, &(step, _)) in program.steps.iter().enumerate() {
            step.operands().for_each(|operand| last_use[operand] = number);
        }
        program.results.iter().for_each(|&result| last_use[result] = usize::MAX);
        let (mut slots, mut busy_until) = (Vec::new(), Vec::new());
        for (number, (step, _)) in program.steps.iter().enumerate() {
            // Constants are spread over their slots once, and keep them.
            let is_constant = matches!(step, Step::Constant(_));
            let free = busy_until.iter().position(|&until| until < number && !is_constant);
            let slot = free.unwrap_or(busy_until.len());
            busy_until.resize(busy_until.len().max(slot + 1), 0);
            busy_until[slot] = if is_constant { usize::MAX } else { last_use[number] };
            slots.push(slot);
        }
        Self { program, inputs, widest, slots, vectors: Vectors::widest() }
    }

    /// Hands `receive` each tile's results as bytes, row by row with no gaps.
    pub fn run(&self, space: &Space, receive: &mut dyn FnMut(&Tile, &[&[u8]])) -> Result<()> {
        let (steps, last) = (&self.program.steps, space.lengths.len() - 1);
        let columns = space.lengths[last].min(self.widest).min(TILE);
        let rows = space.lengths[last - 1].min(TILE / columns);
        let size = steps.iter().map(|step| step.1.size()).max().unwrap_or(1);
        let lines = (rows * columns * size).div_ceil(size_of::<Line>());
        let mut scratch = vec![Line::zeroed(); lines * (self.slots.iter().max().unwrap_or(&0) + 1)];
        let mut slots: Vec<&mut [u8]> = scratch.chunks_mut(lines).map(cast_slice_mut).collect();
        for (&(step, dtype), &slot) in steps.iter().zip(&self.slots) {
            if let Step::Constant(value) = step {
                memory::spread(value, dtype, slots[slot]);
            }
        }
        let mut lent = vec![None; steps.len()];
        let mut corner = vec![0; last + 1];
        loop {
            let rest = |axis: usize| space.lengths[axis] - corner[axis];
            let tile =
                Tile { corner: &corner, rows: rows.min(rest(last - 1)), columns: columns.min(rest(last)) };
            self.evaluate(space, &tile, &mut slots, &mut lent)?;
            let results = &self.program.results;
            let parts =
                [results[0], results[results.len() - 1]].map(|part| self.values(part, &tile, &slots, &lent));
            receive(&tile, &parts[..results.len()]);
            let mut advance = |axis: usize| {
                corner[axis] += [columns, rows, 1][(last - axis).min(2)];
                let is_inside = corner[axis] < space.lengths[axis];
                corner[axis] *= usize::from(is_inside);
                is_inside
            };
            if !(0..=last).rev().any(&mut advance) {
                return Ok(());
            }
        }
    }

    /// A load whose values lie side by side is `lent` them, and leaves its slot alone.
    fn evaluate(
        &self,
        space: &Space,
        tile: &Tile,
        slots: &mut [&mut [u8]],
        lent: &mut [Option<&'a [u8]>],
    ) -> Result<()> {
        let steps = &self.program.steps;
        for (number, &(step, dtype)) in steps.iter().enumerate() {
            let slot = std::mem::take(&mut slots[self.slots[number]]);
            let result = &mut slot[..tile.rows * tile.columns * dtype.size()];
            match step {
                Step::Constant(_) => {}
                Step::Position { walk } => {
                    memory::positions(tile, &space.walks[walk], cast_slice_mut(result))
                }
                Step::Load { source, walk, part } => {
                    lent[number] = memory::load(
                        self.vectors,
                        &self.inputs[source],
                        tile,
                        &space.walks[walk],
                        part,
                        result,
                    );
                }
                _ => {
                    let mut operands: [&[u8]; 3] = [cast_slice::<Line, u8>(&[]); 3];
                    let mut from = dtype;
                    for (values, operand) in operands.iter_mut().zip(step.operands()) {
                        (*values, from) = (self.values(operand, tile, slots, lent), steps[operand].1);
                    }
                    kernels::apply(self.vectors, step, [from, dtype], operands, result)?;
                }
            }
            slots[self.slots[number]] = slot;
        }
        Ok(())
    }

    fn values<'b>(
        &self,
        step: usize,
        tile: &Tile,
        slots: &'b [&mut [u8]],
        lent: &[Option<&'b [u8]>],
    ) -> &'b [u8] {
        let bytes = tile.rows * tile.columns * self.program.steps[step].1.size();
        lent[step].unwrap_or_else(|| &slots[self.slots[step]][..bytes])
    }
}
