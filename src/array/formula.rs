//! Elementwise work that has been recorded and not yet done, and the bounds on how much of it may build up.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::source::{Recipe, Source};
use super::view::Layout;
use super::{Array, BinaryOp, DType, UnaryOp, check_size};
use crate::error::Result;
use crate::runtime::{Device, Runtime};

/// Room for an eighth-order stencil in three dimensions.
const MOST_OPERATIONS: usize = 96;
/// With the result, WebGPU's least limit on storage buffers. It also bounds the memory that a chain keeps alive.
pub(super) const MOST_SOURCES: usize = 7;
/// Values that take about as long to copy as a line of a script takes to run.
const CHEAP_TO_COPY: usize = 1 << 14;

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
    /// No less than what its operands need.
    beneath: Needs,
}

impl Formula {
    /// How many plain operations it counts as. A shader with dozens of long functions takes minutes to compile.
    fn size(&self) -> usize {
        use {BinaryOp::*, UnaryOp::*};
        let is_long = match self.operation {
            Operation::Unary(op) => !matches!(
                op,
                Negate
                    | Not
                    | Abs
                    | Sign
                    | Sqrt
                    | Floor
                    | Ceil
                    | Round
                    | Trunc
                    | Real
                    | Imag
                    | Conj
                    | IsNan
                    | IsInf
                    | IsFinite
            ),
            Operation::Binary(op) => matches!(op, Power | Atan2 | Remainder | FloorDivide),
            Operation::Convert | Operation::Choose => false,
        };
        match is_long {
            true if self.operands.iter().any(|operand| operand.dtype().is_complex()) => 16,
            true => 4,
            false => 1,
        }
    }
}

impl Array {
    /// The result of an operation on operands that broadcast to `shape`, to be computed when it is wanted.
    pub(super) fn record(
        runtime: &Runtime,
        operation: Operation,
        operands: Vec<Self>,
        Layout { view, axes }: Layout,
        dtype: DType,
    ) -> Result<Self> {
        let shape = &view.shape;
        check_size(shape, dtype)?;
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
        // Adding up counts shared operands twice, but is quick, and seldom too much.
        let mut beneath = operands.iter().map(Needs::at_most).fold(Needs::default(), Needs::plus);
        while beneath.are_too_many() {
            beneath = Tally::of(&operands).needs;
            if !beneath.are_too_many() {
                break;
            }
            let pending = operands.iter().filter(|operand| operand.source.formula().is_some());
            let largest =
                pending.max_by_key(|&operand| Tally::of(std::slice::from_ref(operand)).needs.operations);
            largest.expect("stored operands are within the bounds").source.force(runtime)?;
        }
        let formula =
            Formula { operation, operands, was_fused: false.into(), was_sliced: false.into(), beneath };
        let source = Source::pending(runtime, shape, dtype, Recipe::Formula(Arc::new(formula)));
        // Arithmetic on integers can fail, and must do so on the line that asks for it.
        if dtype == DType::Int64 || shape.is_empty() {
            source.force(runtime)?;
        }
        Ok(Self { source, view, axes })
    }

    /// The same values, in memory of their own if they would otherwise keep a much larger array alive.
    pub fn detached(&self, runtime: &Runtime) -> Result<Self> {
        let is_small_part = Tally::of(std::slice::from_ref(self)).largest > 2 * self.count();
        if is_small_part { self.copied(runtime) } else { Ok(self.clone()) }
    }

    /// A short slice of a long array on the host, as a copy. Were it kept while the array is assigned to,
    /// as in a recurrence from row to row, the whole array would be copied at every turn.
    pub fn detached_if_cheap(self, runtime: &Runtime) -> Result<Self> {
        let is_cheap =
            self.count() <= CHEAP_TO_COPY && self.source.count() > CHEAP_TO_COPY.max(16 * self.count());
        if is_cheap && self.source.is_on_host() && self.source.state().pages.is_none() {
            self.copied(runtime)
        } else {
            Ok(self)
        }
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

/// What one pass would have to do.
#[derive(Clone, Copy, Default)]
struct Needs {
    operations: usize,
    sources: usize,
}

impl Needs {
    fn at_most(array: &Array) -> Self {
        match array.source.formula() {
            Some(formula) => formula.beneath.plus(Self { operations: formula.size(), sources: 0 }),
            None => Self { operations: 0, sources: usize::from(!is_number(&array.source)) },
        }
    }

    fn plus(self, other: Self) -> Self {
        Self { operations: self.operations + other.operations, sources: self.sources + other.sources }
    }

    fn are_too_many(self) -> bool {
        self.operations >= MOST_OPERATIONS || self.sources > MOST_SOURCES
    }
}

fn is_number(source: &Source) -> bool {
    source.shape.is_empty() && source.is_on_host()
}

/// The exact needs of some operands.
#[derive(Default)]
struct Tally {
    seen: Vec<*const Source>,
    needs: Needs,
    /// The most values in any one source, computed or not.
    largest: usize,
}

impl Tally {
    fn of(operands: &[Array]) -> Self {
        let mut tally = Self { seen: Vec::with_capacity(32), ..Self::default() };
        tally.add(operands);
        tally
    }

    fn add(&mut self, operands: &[Array]) {
        for Array { source, .. } in operands {
            if is_number(source) || self.seen.contains(&Arc::as_ptr(source)) {
                continue;
            }
            self.seen.push(Arc::as_ptr(source));
            self.largest = self.largest.max(source.count());
            match source.formula() {
                Some(formula) => {
                    self.needs.operations += formula.size();
                    self.add(&formula.operands);
                }
                None => self.needs.sources += 1,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::array::{binary, unary};

    #[test]
    fn a_chain_of_long_functions_is_stored_sooner() {
        let runtime = &crate::testing::devices()[0];
        for (dtype, op, most) in [
            (DType::Float32, UnaryOp::Negate, 96),
            (DType::Float32, UnaryOp::Sin, 24),
            (DType::Complex64, UnaryOp::Sin, 6),
        ] {
            let start =
                Array::from_vec(vec![0.5_f32; 4]).astype(runtime, dtype).unwrap().computed(runtime).unwrap();
            let next = |a: &Array| unary(runtime, op, a).ok();
            let chain: Vec<_> = std::iter::successors(next(&start), next).take(100).collect();
            assert_eq!(chain.iter().position(|link| link.source.formula().is_none()), Some(most - 1));
        }
    }

    #[test]
    fn a_row_of_a_long_array_does_not_keep_it_from_changing_in_place() {
        let runtime = &crate::testing::devices()[0];
        let whole = Array::from_shape(&[200, 100], (0..20_000_i64).collect()).unwrap();
        let row = whole.part(0, 3..4).detached_if_cheap(runtime).unwrap();
        assert!(whole.is_alone());
        assert!(row.host::<i64>(runtime).unwrap().into_iter().eq(300..400));
    }

    #[test]
    fn a_small_part_lets_go_of_its_array_and_a_large_one_is_not_copied() {
        for runtime in &crate::testing::devices() {
            let doubled = |a: Array| binary(runtime, BinaryOp::Multiply, &a.into(), &2.0.into()).unwrap();
            let whole = doubled(Array::from_vec((0..100).map(|k| k as f32).collect()));
            let parts = [whole.part(0, 3..5), doubled(whole.part(0, 3..5))];
            let parts = parts.map(|part| part.detached(runtime).unwrap());
            assert_eq!(Arc::strong_count(&whole.source), 1);
            assert_eq!(parts[0].host::<f32>(runtime).unwrap().as_slice().unwrap(), [6.0, 8.0]);
            assert_eq!(parts[1].host::<f32>(runtime).unwrap().as_slice().unwrap(), [12.0, 16.0]);
            assert!(Arc::ptr_eq(&whole.part(0, 1..99).detached(runtime).unwrap().source, &whole.source));
        }
    }
}
