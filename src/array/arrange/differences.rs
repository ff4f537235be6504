//! Differences between neighbours.

use std::ops::Range;

use crate::array::along::elements;
use crate::array::{Array, Axis, BinaryOp, DType, Operand, binary};
use crate::error::{Result, bail};
use crate::runtime::Runtime;

/// Where the samples of an axis lie.
#[derive(Clone)]
pub enum Spacing {
    Even(f64),
    Coordinates(Array),
}

impl Array {
    /// Each value less the one before, `order` times over. A difference lies midway between its two samples.
    pub fn diff(&self, runtime: &Runtime, order: usize, axis: i64) -> Result<Self> {
        let (axis, mut x) = (self.axis_number(axis)?, self.clone());
        let op = if self.dtype() == DType::Bool { BinaryOp::NotEqual } else { BinaryOp::Subtract };
        for length in (1..=self.shape()[axis]).rev().take(order) {
            runtime.check_interrupt()?;
            x = binary(runtime, op, &x.part(axis, 1..length).into(), &x.part(axis, 0..length - 1).into())?;
        }
        let mut axes = self.axes().to_vec();
        if axes[axis] != Axis::default() {
            axes[axis].origin += axes[axis].step * order as f64 / 2.0;
        }
        x.with_axes(axes)
    }

    /// The slope along an axis: that of a parabola through three samples, and at the ends that of a polynomial
    /// of `edge_order`.
    pub fn gradient(
        &self,
        runtime: &Runtime,
        axis: usize,
        spacing: Spacing,
        edge_order: usize,
    ) -> Result<Self> {
        let length = self.shape()[axis];
        if !(1..=2).contains(&edge_order) {
            bail!("`edge_order` must be 1 or 2, not {edge_order}");
        }
        if length <= edge_order {
            bail!(
                "axis {axis} of an array of shape {:?} needs at least {} values",
                self.shape(),
                edge_order + 1
            );
        }
        let gaps = match spacing {
            Spacing::Even(step) => vec![step],
            Spacing::Coordinates(at) if at.shape() == [length] => {
                elements(&at.host::<f64>(runtime)?).windows(2).map(|pair| pair[1] - pair[0]).collect()
            }
            Spacing::Coordinates(at) => {
                bail!(
                    "coordinates of shape {:?} do not match axis {axis} of an array of shape {:?}",
                    at.shape(),
                    self.shape()
                )
            }
        };
        if let Some(odd) = gaps.iter().find(|gap| **gap == 0.0 || !gap.is_finite()) {
            bail!("the spacing of samples must be finite and not 0, but is {odd}");
        }
        let is_single = matches!(self.dtype(), DType::Float32 | DType::Complex64);
        let real = if is_single { DType::Float32 } else { DType::Float64 };
        let x = self
            .astype(runtime, if self.dtype().is_complex() { self.dtype() } else { real })?
            .computed(runtime)?;

        // Weights multiply differences, not samples, so that a large constant does no harm.
        let term = |from: Range<usize>, apart: usize, weights: Vec<f64>| -> Result<Array> {
            let later = x.part(axis, from.start + apart..from.end + apart);
            let rise = binary(runtime, BinaryOp::Subtract, &later.into(), &x.part(axis, from).into())?;
            let upright = [&[weights.len()], &vec![1; x.shape().len() - 1 - axis][..]].concat();
            let weights = Operand::from(Self::from_shape(&upright, weights)?.astype(runtime, real)?);
            binary(runtime, BinaryOp::Multiply, &rise.into(), &weights)
        };
        let gap = |k: usize| gaps[k.min(gaps.len() - 1)];
        // The slope at the sample `at` of each three, from the gaps `a` and `b` between them.
        let parabola = |from: Range<usize>, at: usize| {
            let weights = |second: bool| {
                let weight = |k| {
                    let (a, b) = (gap(k), gap(k + 1));
                    let share = [-a, a, 2.0 * b + a][at] / (a + b);
                    if second { share / b } else { (1.0 - share) / a }
                };
                from.clone().map(weight).collect()
            };
            let second = term(from.start + 1..from.end + 1, 1, weights(true))?;
            binary(runtime, BinaryOp::Add, &term(from.clone(), 1, weights(false))?.into(), &second.into())
        };
        let middle = match gaps[..] {
            [step] => term(0..length - 2, 2, vec![0.5 / step])?,
            _ => parabola(0..length - 2, 1)?,
        };
        let [first, last] = match edge_order {
            1 => [0, length - 2].map(|k| term(k..k + 1, 1, vec![1.0 / gap(k)])),
            _ => [parabola(0..1, 0), parabola(length - 3..length - 2, 2)],
        };
        Self::concatenate(runtime, &[first?, middle, last?], axis)?.with_axes(self.axes().to_vec())
    }
}
