//! A pass on the CPU: threads take parts of the space, and each runs the steps on one small tile at a time.

mod fold;
mod kernels;
mod math;
mod memory;
mod tile;

pub use fold::fold;

use super::Pass;
use super::space::Space;
use crate::array::Values;
use crate::error::Result;
use crate::runtime::Runtime;
use memory::Target;
use tile::Routine;

/// Elements that a thread takes at a time: enough to hide the cost of waking it.
const TASK: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Interruption {
    Heeded,
    /// For values that would otherwise be left half changed.
    Ignored,
}

/// Writes a pass's values into `target`.
pub fn map(runtime: &Runtime, pass: &Pass, target: &mut Values, interruption: Interruption) -> Result<()> {
    if pass.space.count() == 0 {
        return Ok(());
    }
    let inputs = inputs(runtime, pass)?;
    let (space, widest) = pass.space.tiled();
    let routine = Routine::new(&pass.program, &inputs, widest);
    let target = Target::new(target);
    let task = |space: &Space| {
        if interruption == Interruption::Heeded {
            runtime.check_interrupt()?;
        }
        routine.run(space, &mut |tile, results| {
            // SAFETY: tasks have no index in common, and the target's walk gives each index a place of its own.
            unsafe { target.store(tile, space.target(), results) }
        })
    };
    // Cutting the longest axis keeps a transposition's tiles whole.
    let axis = |space: &Space| match widest {
        usize::MAX => space.outermost_axis(),
        _ => (0..space.lengths.len()).max_by_key(|&axis| space.lengths[axis]).unwrap_or(0),
    };
    threaded(runtime, &space, |is_threaded| divide(&space, is_threaded, &axis, &task))
}

fn inputs(runtime: &Runtime, pass: &Pass) -> Result<Vec<Values>> {
    pass.program.sources.iter().map(|source| source.host(runtime)).collect()
}

fn threaded(runtime: &Runtime, space: &Space, work: impl FnOnce(bool) -> Result<()> + Send) -> Result<()> {
    if space.count() > TASK && runtime.threads() > 1 { runtime.parallel(|| work(true)) } else { work(false) }
}

fn both(
    is_threaded: bool,
    first: impl FnOnce() -> Result<()> + Send,
    second: impl FnOnce() -> Result<()> + Send,
) -> Result<()> {
    let (first, second) = if is_threaded { rayon::join(first, second) } else { (Ok(first()?), second()) };
    first.and(second)
}

fn divide(
    space: &Space,
    is_threaded: bool,
    axis: &(dyn Fn(&Space) -> usize + Sync),
    task: &(dyn Fn(&Space) -> Result<()> + Sync),
) -> Result<()> {
    if space.count() <= TASK {
        return task(space);
    }
    let [first, second] = space.halves(axis(space));
    both(is_threaded, || divide(&first, is_threaded, axis, task), || divide(&second, is_threaded, axis, task))
}
