//! Margins around an array.

use std::ops::Range;
use std::str::FromStr;

use crate::array::{Array, Axis, Index, Operand, Selection, check_size, gather};
use crate::error::{Error, Result, bail};
use crate::runtime::Runtime;

/// What a margin holds, by NumPy's names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Padding {
    Constant,
    Edge,
    /// Mirrored about the last sample.
    Reflect,
    /// Mirrored beyond the last sample, which so comes twice.
    Symmetric,
    Wrap,
}

impl FromStr for Padding {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        use Padding::*;
        let known = [
            ("constant", Constant),
            ("edge", Edge),
            ("reflect", Reflect),
            ("symmetric", Symmetric),
            ("wrap", Wrap),
        ];
        let found = known.iter().find(|mode| mode.0 == name).map(|mode| mode.1);
        found.ok_or_else(|| Error::unknown("mode", name, known.map(|mode| mode.0)))
    }
}

impl Padding {
    /// The position inside an axis that stands for one beyond it.
    fn inside(self, position: i64, length: i64) -> i64 {
        match self {
            Self::Constant | Self::Edge => position.clamp(0, length - 1),
            Self::Wrap => position.rem_euclid(length),
            Self::Reflect => length - 1 - (position.rem_euclid((2 * length - 2).max(1)) - (length - 1)).abs(),
            Self::Symmetric => position.rem_euclid(2 * length).min((-1 - position).rem_euclid(2 * length)),
        }
    }
}

impl Array {
    /// `widths` and `constants` broadcast to `[axis, side]`. Samples keep their coordinates.
    pub fn pad(&self, runtime: &Runtime, widths: &Self, mode: Padding, constants: &Self) -> Result<Self> {
        let sides = [self.shape().len(), 2];
        let for_each_side = |name: &str, values: &Self| {
            values.broadcast_to(&sides).map_err(|_| {
                Error::new(format!(
                    "`{name}` of shape {:?} does not match an array of shape {:?}",
                    values.shape(),
                    self.shape()
                ))
                .hint("give one number, [before, after], or such a pair for each axis")
            })
        };
        let (widths, constants) = (
            for_each_side("width", widths)?.host::<f64>(runtime)?,
            for_each_side("constant_values", constants)?,
        );
        if let Some(odd) = widths.iter().find(|&&width| width < 0.0 || width.fract() != 0.0) {
            bail!("a width must be an integer that is not negative, not {odd}");
        }
        let padded = |(axis, &length): (usize, &usize)| {
            (length as f64 + widths[[axis, 0]] + widths[[axis, 1]]) as usize
        };
        check_size(&self.shape().iter().enumerate().map(padded).collect::<Vec<_>>(), self.dtype())?;

        let (mut x, mut axes) = (self.clone(), self.axes().to_vec());
        for (axis, &length) in self.shape().iter().enumerate() {
            let [before, after] = [0, 1].map(|side| widths[[axis, side]] as i64);
            if before + after == 0 {
                continue;
            }
            if length == 0 && mode != Padding::Constant {
                bail!(
                    "axis {axis} of an array of shape {:?} has no values to fill a margin with",
                    self.shape()
                );
            }
            let margin = |side: i64, positions: Range<i64>| {
                let mut shape = x.shape().to_vec();
                shape[axis] = (positions.end - positions.start) as usize;
                if mode == Padding::Constant {
                    let value = constants
                        .select(runtime, &Selection::Axes(vec![Index::At(axis as i64), Index::At(side)]))?;
                    // Assigning refuses a value that the type cannot hold.
                    let mut held = Self::full(runtime, &[1], &Operand::from(0.0), Some(x.dtype()))?;
                    held.assign(runtime, &Selection::Axes(Vec::new()), value.into())?;
                    return held.broadcast_to(&shape);
                }
                let picks =
                    Self::from_vec(positions.map(|position| mode.inside(position, length as i64)).collect());
                gather::take(runtime, &x, &picks, axis)
            };
            let end = length as i64;
            x = Self::concatenate(
                runtime,
                &[margin(0, -before..0)?, x.clone(), margin(1, end..end + after)?],
                axis,
            )?;
            if axes[axis] != Axis::default() {
                axes[axis].origin -= before as f64 * axes[axis].step;
            }
        }
        x.with_axes(axes)
    }
}
