//! A graph of formulas, flattened into steps on real values.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::complex::Number;
use super::term::Term;
use crate::array::formula::{Formula, MOST_SOURCES, Operation};
use crate::array::source::Source;
use crate::array::view::{View, Walk};
use crate::array::{Array, BinaryOp, DType, Scalar, UnaryOp};
use crate::error::Result;
use crate::runtime::Runtime;

/// The number of the step that gives a value.
pub type Register = usize;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    /// Part 1 is the imaginary one.
    Load {
        source: usize,
        walk: usize,
        part: usize,
    },
    /// The offset itself that a walk has reached.
    Position {
        walk: usize,
    },
    Constant(Scalar),
    Convert(Register),
    Unary(UnaryOp, Register),
    Binary(BinaryOp, Register, Register),
    Choose(Register, Register, Register),
}

impl Step {
    pub fn operands(self) -> impl Iterator<Item = Register> {
        let (all, count) = match self {
            Self::Load { .. } | Self::Position { .. } | Self::Constant(_) => ([0; 3], 0),
            Self::Convert(a) | Self::Unary(_, a) => ([a, 0, 0], 1),
            Self::Binary(_, a, b) => ([a, b, 0], 2),
            Self::Choose(a, b, c) => ([a, b, c], 3),
        };
        all.into_iter().take(count)
    }
}

#[derive(Default)]
pub struct Program {
    /// Each with the type that it gives, which is never complex.
    pub steps: Vec<(Step, DType)>,
    pub sources: Vec<Arc<Source>>,
    pub walks: Vec<Walk>,
    /// One register, or the two parts of a complex value.
    pub results: Vec<Register>,
}

impl Program {
    pub fn of(runtime: &Runtime, array: &Array) -> Result<Self> {
        let program =
            Self::build(runtime, array.dtype(), |builder| builder.value(&array.source, &array.view, 0))?;
        if program.sources.len() <= MOST_SOURCES {
            return Ok(program);
        }
        array.source.force(runtime)?;
        Self::of(runtime, array)
    }

    pub fn of_formula(runtime: &Runtime, formula: &Formula, shape: &[usize], dtype: DType) -> Result<Self> {
        let program =
            Self::build(runtime, dtype, |builder| builder.apply(formula, &View::whole(shape), dtype))?;
        if program.sources.len() <= MOST_SOURCES {
            return Ok(program);
        }
        // Formulas that were stored on the way have become sources too.
        formula.operands.iter().try_for_each(|operand| operand.source.force(runtime))?;
        Self::of_formula(runtime, formula, shape, dtype)
    }

    /// A copy of real or complex values from the first binding.
    pub fn reading(dtype: DType) -> Self {
        let results: Vec<Register> = (0..=usize::from(dtype.is_complex())).collect();
        let steps =
            results.iter().map(|&part| (Step::Load { source: 0, walk: 0, part }, dtype.real())).collect();
        Self { steps, results, ..Self::default() }
    }

    fn build(
        runtime: &Runtime,
        dtype: DType,
        root: impl for<'a> FnOnce(&mut Builder<'a>) -> Result<Number<'a>>,
    ) -> Result<Self> {
        let program = RefCell::default();
        let value = root(&mut Builder { runtime, program: &program, done: Vec::new() })?;
        let parts = [Some(value.re), dtype.is_complex().then(|| value.imaginary())];
        let results = parts.into_iter().flatten().map(|part| part.register).collect();
        Ok(Self { results, ..program.into_inner() })
    }

    pub fn push(&mut self, step: Step, dtype: DType) -> Register {
        self.steps.push((step, dtype));
        self.steps.len() - 1
    }

    /// The source and the walk of each value that is read.
    pub fn loads(&self) -> impl Iterator<Item = (usize, usize)> {
        self.steps.iter().filter_map(|step| match step.0 {
            Step::Load { source, walk, part: 0 } => Some((source, walk)),
            _ => None,
        })
    }

    pub fn dtype(&self) -> DType {
        let part = self.steps[self.results[0]].1;
        if self.results.len() == 2 { part.complex() } else { part }
    }

    /// Turns a mask into ones and zeros.
    pub fn give_counts(&mut self) {
        self.results[0] = self.push(Step::Convert(self.results[0]), DType::Int64);
    }

    /// Turns a mask into row-major positions among the reduced axes where it is true, and their count elsewhere.
    pub fn give_true_positions(&mut self, shape: &[usize], reduced: &[bool]) {
        let lengths =
            shape.iter().zip(reduced).map(|(&length, &is_reduced)| if is_reduced { length } else { 1 });
        let lanes = View::whole(&lengths.collect::<Vec<_>>());
        let position = self.push(Step::Position { walk: self.walks.len() }, DType::Int64);
        self.walks.push(lanes.walk());
        let count = self.push(Step::Constant(Scalar::Int(lanes.count() as i64)), DType::Int64);
        self.results[0] = self.push(Step::Choose(self.results[0], position, count), DType::Int64);
    }

    pub fn suits_gpu(&self) -> bool {
        self.steps.iter().all(|step| step.1.suits_gpu())
    }

    /// Roughly, for each element.
    pub fn flops(&self) -> usize {
        use {BinaryOp::*, UnaryOp::*};
        let cost = |&(step, _): &(Step, DType)| match step {
            Step::Load { .. } | Step::Position { .. } | Step::Constant(_) => 0,
            Step::Unary(Exp | Expm1 | Ln | Log1p | Log2 | Log10 | Sin | Cos, _) => 15,
            Step::Binary(Power | Atan2 | Remainder | FloorDivide, ..) => 30,
            _ => 2,
        };
        self.steps.iter().map(cost).sum()
    }

    /// Read and written for each element.
    pub fn bytes(&self) -> usize {
        self.dtype().size() + self.sources.iter().map(|source| source.dtype.size()).sum::<usize>()
    }
}

struct Builder<'a> {
    runtime: &'a Runtime,
    program: &'a RefCell<Program>,
    done: Vec<(Arc<Source>, Arc<View>, Number<'a>)>,
}

impl<'a> Builder<'a> {
    /// `uses` is how many of the source's holders are the formula that asks for it.
    fn value(&mut self, source: &Arc<Source>, view: &Arc<View>, uses: usize) -> Result<Number<'a>> {
        let earlier = || self.done.iter().filter(|done| Arc::ptr_eq(&done.0, source));
        if let Some(done) = earlier().find(|done| done.1 == *view) {
            return Ok(done.2);
        }
        // What is broadcast is smaller than the pass, and so is cheaper to compute on its own.
        let is_fusible = view.base == source.shape && !view.repeats() && earlier().next().is_none();
        let is_kept = Arc::strong_count(source) > uses;
        let is_wanted_again =
            |formula: &Arc<Formula>| formula.was_fused.swap(true, Ordering::Relaxed) && is_kept;
        let value = match source.formula().filter(|formula| is_fusible && !is_wanted_again(formula)) {
            Some(formula) => self.apply(&formula, view, source.dtype)?,
            None => self.load(source, view)?,
        };
        self.done.push((source.clone(), view.clone(), value));
        Ok(value)
    }

    fn load(&mut self, source: &Arc<Source>, view: &View) -> Result<Number<'a>> {
        source.force(self.runtime)?;
        let steps = match source.constant() {
            Some(Scalar::Complex(z)) => [z.re, z.im].map(|part| Step::Constant(part.into())),
            Some(number) => [Step::Constant(number); 2],
            None => {
                let Program { sources, walks, .. } = &mut *self.program.borrow_mut();
                let known = sources.iter().position(|known| Arc::ptr_eq(known, source));
                let number = known.unwrap_or(sources.len());
                sources.extend(known.is_none().then(|| source.clone()));
                walks.push(view.walk());
                [0, 1].map(|part| Step::Load { source: number, walk: walks.len() - 1, part })
            }
        };
        let term = |step| Term::new(self.program, step, source.dtype.real());
        Ok(Number { re: term(steps[0]), im: source.dtype.is_complex().then(|| term(steps[1])) })
    }

    /// `view` is of the formula's result.
    fn apply(&mut self, formula: &Formula, view: &View, dtype: DType) -> Result<Number<'a>> {
        let mut operands = Vec::with_capacity(3);
        for operand in &formula.operands {
            let is_unchanged = operand.shape() == view.base && view.shape == view.base && view.is_in_order();
            let seen = if is_unchanged || operand.source.shape.is_empty() {
                operand.view.clone()
            } else if operand.shape() == view.base {
                Arc::new(operand.view.seen_through(view))
            } else {
                Arc::new(
                    operand.view.seen_through(&View::spread(operand.shape(), &view.base).seen_through(view)),
                )
            };
            let uses =
                formula.operands.iter().filter(|other| Arc::ptr_eq(&other.source, &operand.source)).count();
            operands.push(self.value(&operand.source, &seen, uses)?);
        }
        let value = match formula.operation {
            Operation::Convert => operands[0].convert(dtype),
            Operation::Unary(op) => operands[0].unary(op),
            Operation::Binary(op) => operands[0].binary(op, operands[1]),
            Operation::Choose => Number::choose(operands[0].re, operands[1], operands[2]),
        };
        // What follows tells complex values from real ones by this part.
        Ok(Number { im: dtype.is_complex().then(|| value.imaginary()), ..value })
    }
}
