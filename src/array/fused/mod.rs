//! Recorded elementwise work, with its slices, broadcasts and a final reduction, done in one pass.
//!
//! A [`Program`] is a list of steps on real values, and a [`Space`] says where each of its operands lies.
//! The CPU runs the steps over a block at a time; the GPU runs a shader that is generated from them.

mod complex;
mod cpu;
mod gpu;
mod program;
mod space;
mod term;

use std::sync::Arc;

use super::formula::Formula;
use super::pages::Pages;
use super::placement::{Job, Wish};
use super::source::Source;
use super::view::View;
use super::{Array, DType, Values};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::gpu::Gpu;
use program::Program;
use space::Space;

/// How values are combined into one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fold {
    /// Of a mask, the count.
    Sum,
    Product,
    Minimum,
    Maximum,
    /// The row-major position of a mask's first true value among those reduced.
    FirstTrue,
}

/// A program, and where its values go.
struct Pass {
    program: Program,
    space: Space,
}

impl Pass {
    fn new(program: Program, target: &View) -> Self {
        let space = Space::new(&target.shape, [&program.walks[..], &[target.walk()]].concat());
        Self { program, space }
    }
}

pub(super) fn evaluate(
    runtime: &Runtime,
    formula: &Formula,
    shape: &[usize],
    dtype: DType,
) -> Result<Arc<Source>> {
    let pass = Pass::new(Program::of_formula(runtime, formula, shape, dtype)?, &View::whole(shape));
    fill(runtime, shape, dtype, &[pass], Wish::Best)
}

/// A new source from parts that cover it: each a view of it, and the values that go there.
pub(super) fn assemble(
    runtime: &Runtime,
    shape: &[usize],
    dtype: DType,
    parts: &[(View, Array)],
    wish: Wish,
) -> Result<Arc<Source>> {
    let pass = |(target, values): &(View, Array)| Ok(Pass::new(Program::of(runtime, values)?, target));
    let passes = parts.iter().filter(|part| part.0.count() > 0).map(pass).collect::<Result<Vec<_>>>()?;
    fill(runtime, shape, dtype, &passes, wish)
}

fn fill(
    runtime: &Runtime,
    shape: &[usize],
    dtype: DType,
    passes: &[Pass],
    wish: Wish,
) -> Result<Arc<Source>> {
    let on_gpu = |gpu: &Arc<Gpu>| {
        let pages = Pages::allocate(gpu, shape.iter().product(), dtype.size_on_gpu())?;
        passes.iter().try_for_each(|pass| gpu::map(runtime, pass, &pages))?;
        Ok(Source::on_gpu(runtime, shape, dtype, pages))
    };
    let on_cpu = || {
        let mut values = Values::blank(runtime, shape, dtype)?;
        passes.iter().try_for_each(|pass| cpu::map(runtime, pass, &mut values, cpu::Interruption::Heeded))?;
        Ok(Source::on_host(Some(runtime), values))
    };
    let (source, regret) = Job { wish, ..job(passes) }.run(runtime, on_gpu, on_cpu)?;
    source.state().regret = regret;
    Ok(source)
}

/// Changes the part of `source` that `target` shows. Nothing else may be sharing the source.
pub(super) fn overwrite(runtime: &Runtime, source: &Source, target: &View, values: &Array) -> Result<()> {
    let passes = [Pass::new(Program::of(runtime, values)?, target)];
    source.force(runtime)?;
    let on_gpu = |gpu: &Arc<Gpu>| {
        gpu::map(runtime, &passes[0], &source.pages(runtime, gpu)?)?;
        let mut state = source.state();
        state.host = None;
        state.fetches *= usize::from(target.count() == 1);
        Ok(())
    };
    let on_cpu = || {
        source.host(runtime)?;
        let mut state = source.state();
        state.pages = None;
        cpu::map(
            runtime,
            &passes[0],
            state.host.as_mut().expect("it was fetched"),
            cpu::Interruption::Ignored,
        )
    };
    let mut job = job(&passes);
    job.sources.push(source);
    job.suits_gpu = passes[0].program.suits_gpu();
    job.run(runtime, on_gpu, on_cpu).map(drop)
}

/// Combines the values along the axes marked in `reduced`, which are left with length 1.
/// If it `gives_number`, the result is on the host, and a sum or product on the CPU keeps its double precision.
pub(super) fn fold(
    runtime: &Runtime,
    array: &Array,
    reduced: &[bool],
    fold: Fold,
    gives_number: bool,
) -> Result<Array> {
    let lengths = array.shape().iter().zip(reduced);
    let shape: Vec<usize> =
        lengths.map(|(&length, &is_reduced)| if is_reduced { 1 } else { length }).collect();
    let is_wide = gives_number && matches!(fold, Fold::Sum | Fold::Product);
    let mut program = Program::of(runtime, array)?;
    let suits_gpu = program.suits_gpu() && array.count() > 0 && array.count() < u32::MAX as usize;
    let fold = match fold {
        Fold::FirstTrue => {
            program.give_true_positions(array.shape(), reduced);
            Fold::Minimum
        }
        Fold::Sum if array.dtype() == DType::Bool => {
            program.give_counts();
            fold
        }
        _ => fold,
    };
    let dtype = program.dtype();
    let passes = [Pass::new(program, &View::spread(&shape, array.shape()))];
    let on_gpu = |gpu: &Arc<Gpu>| {
        let pages = Pages::allocate(gpu, shape.iter().product(), dtype.size_on_gpu())?;
        gpu::fold(runtime, &passes[0], fold, &pages)?;
        let source = Source::on_gpu(runtime, &shape, dtype, pages);
        // Fetched here, so that the copy joins the same submission.
        Ok(if dtype.suits_gpu() && !gives_number {
            source
        } else {
            Source::on_host(Some(runtime), source.host(runtime)?)
        })
    };
    let on_cpu =
        || Ok(Source::on_host(Some(runtime), cpu::fold(runtime, &passes[0], fold, &shape, is_wide)?));
    let job = job(&passes);
    let job = Job { name: "reduction", flops: job.flops + array.count() as f64, suits_gpu, ..job };
    let (source, regret) = job.run(runtime, on_gpu, on_cpu)?;
    source.state().regret = regret;
    Ok(Array::of(source))
}

fn job(passes: &[Pass]) -> Job<'_> {
    let mut sources: Vec<&Source> =
        passes.iter().flat_map(|pass| &pass.program.sources).map(|source| &**source).collect();
    sources.sort_by_key(|&source| std::ptr::from_ref(source));
    sources.dedup_by_key(|source| std::ptr::from_ref(*source));
    let total = |each: fn(&Program) -> usize| {
        passes.iter().map(|pass| pass.space.count() as f64 * each(&pass.program) as f64).sum()
    };
    let (flops, count): (f64, f64) = (total(Program::flops), total(|_| 1));
    Job {
        name: if flops > 0.0 { "expression" } else { "copy" },
        bytes: total(Program::bytes),
        flops,
        // Arithmetic on plain numbers is not worth a shader.
        suits_gpu: count > f64::from(sources.is_empty())
            && passes.iter().all(|pass| pass.program.suits_gpu()),
        sources,
        wish: Wish::Best,
    }
}
