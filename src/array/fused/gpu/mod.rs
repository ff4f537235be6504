//! A pass on a GPU: one dispatch, or one for each piece of a space that is too large for that.

mod source;
mod windows;

use super::program::Program;
use super::space::Space;
use super::{Fold, Pass};
use crate::array::pages::Pages;
use crate::array::view::{View, Walk};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::gpu::{self, Buffer, Gpu};
use source::Ending;

const THREADS: usize = 256;
/// Values that a thread of a map computes, so that it has several loads in flight.
const EACH: usize = 4;
/// Arithmetic in one dispatch: a fraction of a second on a weak GPU.
const MOST_FLOPS: usize = 1 << 33;
const MOST_ELEMENTS: usize = 1 << 28;
/// Workgroups that keep the largest GPUs busy.
const MANY_GROUPS: usize = 4096;
/// The least and most values that a thread adds up before a tree takes over. The most bounds the rounding error.
const RUN: [usize; 2] = [16, 256];

/// Writes a pass's values into `target`.
pub fn map(runtime: &Runtime, pass: &Pass, target: &Pages) -> Result<()> {
    let (space, widest) = pass.space.tiled();
    let most = most_elements(&pass.program);
    windows::each_piece(runtime, &pass.program, &space, target, most, &mut |space, buffers, _| {
        let fours = in_fours(&pass.program, space);
        let (space, each) = fours.as_ref().map_or((space, EACH), |fours| (fours, EACH / 2));
        let (last, tile) = (space.lengths.len() - 1, THREADS * each);
        let shift = tile_shift(tile, space.lengths[last - 1], space.lengths[last], widest);
        let side = |axis: usize| [1 << shift, tile >> shift, 1][(last - axis).min(2)];
        let tiles: Vec<usize> = (0..=last).map(|axis| space.lengths[axis].div_ceil(side(axis))).collect();
        let launch = Launch { groups: tiles.iter().product(), settings: &[shift], tiles: &tiles };
        let ending = Ending::Store { each, in_fours: fours.is_some() };
        launch.dispatch(runtime, &target.gpu, &pass.program, ending, space, buffers)
    })
}

/// The space in vectors of four real values, if every row is made of whole ones. They move faster than single values.
/// A source that is broadcast along rows is still read one value at a time.
fn in_fours(program: &Program, space: &Space) -> Option<Space> {
    let (last, mut fours) = (space.lengths.len() - 1, space.clone());
    let is_real =
        !program.dtype().is_complex() && program.sources.iter().all(|source| !source.dtype.is_complex());
    let moves = |walk: usize| space.walks[walk].strides[last] != 0;
    let is_read_one_way =
        |(source, walk)| program.loads().all(|other| other.0 != source || moves(other.1) == moves(walk));
    if !is_real || !space.lengths[last].is_multiple_of(4) || !program.loads().all(is_read_one_way) {
        return None;
    }
    fours.lengths[last] /= 4;
    for Walk { offset, strides } in fours.walks.iter_mut().filter(|walk| walk.strides[last] != 0) {
        let (across, outer) = strides.split_last_mut()?;
        for step in outer.iter_mut().chain([offset]) {
            *step = (*across == 1 && *step % 4 == 0).then_some(*step / 4)?;
        }
    }
    Some(fours)
}

/// The power of two that is a tile's width: the widest that leaves few threads without work.
fn tile_shift(tile: usize, rows: usize, columns: usize, widest: usize) -> usize {
    let covered = |shift: usize| rows.next_multiple_of(tile >> shift) * columns.next_multiple_of(1 << shift);
    let most = tile.min(widest).ilog2() as usize;
    // Narrower than a warp only where the array is.
    let shifts = (columns.next_power_of_two().ilog2() as usize).min(5).min(most)..=most;
    let least = shifts.clone().map(covered).min().unwrap_or(0);
    shifts.rev().find(|&shift| covered(shift) <= least + least / 16).unwrap_or(most)
}

fn most_elements(program: &Program) -> usize {
    MOST_ELEMENTS.min(MOST_FLOPS / (program.flops() + program.walks.len() + 1))
}

/// Writes a pass's totals into `target`.
pub fn fold(runtime: &Runtime, pass: &Pass, fold: Fold, target: &Pages) -> Result<()> {
    // The partial totals of a piece must fit a binding too.
    let most = most_elements(&pass.program).min(target.page() * RUN[0] / 2);
    windows::each_piece(runtime, &pass.program, &pass.space, target, most, &mut |space, buffers, is_first| {
        fold_piece(runtime, &target.gpu, &pass.program, fold, space, buffers, !is_first)
    })
}

/// Each workgroup takes `across` totals and one part of their values, `along` at a time.
/// With more than one part, their totals go to a scratch buffer, which is reduced in its turn.
fn fold_piece(
    runtime: &Runtime,
    gpu: &Gpu,
    program: &Program,
    fold: Fold,
    space: &Space,
    buffers: &[&Buffer],
    merges: bool,
) -> Result<()> {
    let long = || (0..space.lengths.len()).filter(|&axis| space.lengths[axis] > 1);
    let is_along_first = long().next_back().is_some_and(|axis| space.is_reduced(axis));
    let [kept, reduced] = [false, true].map(|is_reduced| {
        let axes: Vec<_> = long().filter(|&axis| space.is_reduced(axis) == is_reduced).map(Some).collect();
        if axes.is_empty() { vec![None] } else { axes }
    });
    let mut space = space.reordered(kept.iter().chain(&reduced).copied());
    let lengths = space.lengths[..kept.len()].to_vec();
    let totals: usize = lengths.iter().product();
    let values = space.count() / totals;

    let most_along = if is_along_first { THREADS } else { THREADS / totals.next_power_of_two().min(64) };
    let along = values.div_ceil(EACH).next_power_of_two().min(most_along);
    let across = THREADS / along;
    let run = (space.count() / (THREADS * MANY_GROUPS)).clamp(RUN[0], RUN[1]);
    let run = if totals.div_ceil(across) >= MANY_GROUPS / 4 { RUN[1] } else { run };
    let parts = values.div_ceil(along * run);
    let span = values.div_ceil(parts).next_multiple_of(along * EACH);
    let parts = values.div_ceil(span);

    let [along_shift, across_shift] =
        if is_along_first { [0, along.ilog2()] } else { [across.ilog2(), 0] }.map(|shift| shift as usize);
    let settings =
        [totals, values, span, parts, along, along_shift, across_shift, usize::from(merges && parts == 1)];
    let launch = Launch {
        groups: totals.div_ceil(across) * parts,
        settings: &settings,
        tiles: &space.lengths.clone(),
    };
    let ending = Ending::Fold { fold, kept: kept.len() };
    if parts == 1 {
        return launch.dispatch(runtime, gpu, program, ending, &space, buffers);
    }
    let (target, inputs) = buffers.split_last().expect("the target is the last");
    let partial = gpu.allocate((parts * totals * program.dtype().size_on_gpu()) as u64)?;
    let shape = [&[parts], &lengths[..]].concat();
    let in_partial = View::whole(&shape).walk();
    let mut strides = in_partial.strides[1..].to_vec();
    strides.resize(space.lengths.len(), 0);
    let in_target =
        std::mem::replace(space.walks.last_mut().expect("the target's"), Walk { offset: 0, strides });
    launch.dispatch(runtime, gpu, program, ending, &space, &[inputs, &[&partial]].concat())?;

    let in_target = Walk { strides: [&[0], &in_target.strides[..kept.len()]].concat(), ..in_target };
    let rest = Space::new(&shape, vec![in_partial, in_target]);
    fold_piece(runtime, gpu, &Program::reading(program.dtype()), fold, &rest, &[&partial, target], merges)
}

struct Launch<'a> {
    groups: usize,
    /// The fields of the shader's `Settings`.
    settings: &'a [usize],
    /// How many there are along each axis.
    tiles: &'a [usize],
}

impl Launch<'_> {
    fn dispatch(
        &self,
        runtime: &Runtime,
        gpu: &Gpu,
        program: &Program,
        ending: Ending,
        space: &Space,
        buffers: &[&Buffer],
    ) -> Result<()> {
        let mut words: Vec<u32> =
            [self.groups].iter().chain(self.settings).map(|&word| word as u32).collect();
        words.resize(source::SETTINGS, 0);
        words.extend(
            space
                .lengths
                .iter()
                .zip(self.tiles)
                .flat_map(|(&length, &tiles)| [length as u32, tiles as u32, 0, 0]),
        );
        // Negative strides wrap around, and so do the sums that they are in.
        for Walk { offset, strides } in &space.walks {
            words.extend([offset].into_iter().chain(strides).map(|&word| word as u32));
        }
        words.extend(source::constants(program));
        let text = source::generate(program, ending, space, buffers.len() - 1);
        // SAFETY: every index is clamped to the space, whose walks stay within their buffers.
        let shader = unsafe { gpu.shader(&text, buffers.len() - 1, 1, || source::complete(&text, ending))? };
        gpu.dispatch(runtime, &shader, bytemuck::cast_slice(&words), buffers, gpu::grid(self.groups))
    }
}
