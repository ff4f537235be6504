//! Elementwise work that has been recorded and not yet done, and the bounds on how much of it may build up.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::source::{Recipe, Source};
use super::{Array, Axis, BinaryOp, DType, UnaryOp, check_size};
use crate::error::Result;
use crate::runtime::{Device, Runtime};

/// Room for an eighth-order stencil in three dimensions.
const MOST_OPERATIONS: usize = 96;
/// With the result, WebGPU's least limit on storage buffers. It also bounds the memory that a chain keeps alive.
pub(super) const MOST_SOURCES: usize = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operation {
    Convert,
    Unary(UnaryOp),
    Binary(BinaryOp),
    /// A mask, and the values where it is true and false.
    Choose,
}

pub(super) struct Formula {
    pub operation: Operation,
    /// Of the precision that the operation works in, and not yet broadcast.
    pub operands: Vec<Array>,
    /// Set once it has been fused into a pass. If something keeps it and wants it again, it is stored.
    pub was_fused: AtomicBool,
    /// Set once a slice of it has been used. Slices of one array overlap, so a second one stores it.
    was_sliced: AtomicBool,
}

impl Array {
    /// The result of an operation on operands that broadcast to `shape`, to be computed when it is wanted.
    pub(super) fn record(
        runtime: &Runtime,
        operation: Operation,
        operands: Vec<Self>,
        (shape, axes): (Vec<usize>, Vec<Axis>),
        dtype: DType,
    ) -> Result<Self> {
        check_size(&shape, dtype)?;
        let suits_gpu = dtype.suits_gpu() && operands.iter().all(|operand| operand.dtype().suits_gpu());
        for operand in &operands {
            operand.part_ways_unless(runtime, suits_gpu)?;
            if let Some(formula) = operand.source.formula()
                && !operand.view.is_whole()
                && formula.was_sliced.swap(true, Ordering::Relaxed)
            {
                operand.source.force(runtime)?;
            }
        }
        while Tally::of(&operands).is_too_large() {
            let pending = operands.iter().filter(|operand| operand.source.formula().is_some());
            let largest = pending.max_by_key(|&operand| Tally::of(std::slice::from_ref(operand)).operations);
            largest.expect("stored operands are within the bounds").source.force(runtime)?;
        }
        let formula = Formula { operation, operands, was_fused: false.into(), was_sliced: false.into() };
        let source = Source::pending(runtime, &shape, dtype, Recipe::Formula(Arc::new(formula)));
        // Arithmetic on integers can fail, and must do so on the line that asks for it.
        if dtype == DType::Int64 || shape.is_empty() {
            source.force(runtime)?;
        }
        Ok(Self { axes: axes.into(), ..Self::of(source) })
    }

    /// Computes a formula now if it and the work that uses it, which `suits_gpu` or not, belong on different devices.
    pub(super) fn part_ways_unless(&self, runtime: &Runtime, suits_gpu: bool) -> Result<()> {
        let Some(formula) = self.source.formula() else { return Ok(()) };
        let has_gpu = match runtime.device() {
            Device::Cpu => false,
            Device::Auto => runtime.open_gpu().is_some(),
            Device::Gpu | Device::Both => true,
        };
        let its_own =
            self.dtype().suits_gpu() && formula.operands.iter().all(|operand| operand.dtype().suits_gpu());
        if has_gpu && its_own != suits_gpu { self.source.force(runtime) } else { Ok(()) }
    }
}

/// What one pass over some operands would have to do.
#[derive(Default)]
struct Tally {
    seen: Vec<*const Source>,
    operations: usize,
    sources: usize,
}

impl Tally {
    fn of(operands: &[Array]) -> Self {
        let mut tally = Self::default();
        tally.add(operands);
        tally
    }

    fn add(&mut self, operands: &[Array]) {
        for Array { source, .. } in operands {
            let is_number = source.shape.is_empty() && source.is_on_host();
            if is_number || self.seen.contains(&Arc::as_ptr(source)) {
                continue;
            }
            self.seen.push(Arc::as_ptr(source));
            match source.formula() {
                Some(formula) => {
                    self.operations += 1;
                    self.add(&formula.operands);
                }
                None => self.sources += 1,
            }
        }
    }

    fn is_too_large(&self) -> bool {
        self.operations >= MOST_OPERATIONS || self.sources > MOST_SOURCES
    }
}
