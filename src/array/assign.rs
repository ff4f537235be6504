//! Putting values into part of an array, and joining arrays.

use super::placement::Wish;
use super::view::View;
use super::{Array, Axis, DType, Operand, Selection, check_size, fused, gather};
use crate::error::{Result, bail};
use crate::runtime::Runtime;

impl Array {
    /// Broadcasts `value` into a part of the array, which keeps its type. On an error nothing changes.
    pub fn assign(&mut self, runtime: &Runtime, selection: &Selection, value: Operand) -> Result<()> {
        self.check_that_it_holds(runtime, &value.array)?;
        // Whatever still holds the value would keep the array from changing in place.
        let value = { value }.to_array(runtime, Some(self.dtype()))?;
        match selection {
            Selection::Array(picks) => gather::put(runtime, self, picks, &value),
            Selection::Axes(entries) => self.assign_part(runtime, &self.indexed(entries)?.0, value),
        }
    }

    fn check_that_it_holds(&self, runtime: &Runtime, value: &Self) -> Result<()> {
        let is_lost: fn(&&f64) -> bool = match (self.dtype(), value.dtype()) {
            (DType::Bool, DType::Bool) | (DType::Int64, DType::Bool | DType::Int64) => return Ok(()),
            (DType::Bool, _) => |&&x| x != 0.0 && x != 1.0,
            (DType::Int64, _) => |x| x.fract() != 0.0,
            _ => return Ok(()),
        };
        match value.host::<f64>(runtime)?.iter().find(is_lost) {
            None => Ok(()),
            Some(lost) => bail!(
                "an array of type {} cannot hold {lost}", self.dtype().name();
                hint: "round the value, or convert the array with astype(\"float64\")"
            ),
        }
    }

    fn assign_part(&mut self, runtime: &Runtime, part: &View, mut value: Self) -> Result<()> {
        while value.shape().len() > part.shape.len() && value.shape()[0] == 1 {
            value = value.in_shape(&value.shape()[1..])?;
        }
        if value.broadcast_to(&part.shape).is_err() {
            bail!("cannot assign values of shape {:?} to a part of shape {:?}", value.shape(), part.shape);
        }
        if part.count() == 0 {
            return Ok(());
        }
        if *part == View::whole(self.shape()) {
            *self = Self { axes: self.axes.clone(), ..value.broadcast_to(&part.shape)? };
            return Ok(());
        }
        value.part_ways_unless(runtime, self.dtype().suits_gpu())?;
        if !self.is_alone() {
            // A stencil's step reads the array that it updates: its interior and the old edges make a new one.
            if let Some(edges) = surroundings(part).filter(|_| 2 * part.count() >= self.count()) {
                let edges =
                    edges.into_iter().map(|edge| (edge.clone(), self.viewed(&edge, self.axes.to_vec())));
                let parts: Vec<_> =
                    [(part.clone(), value.broadcast_to(&part.shape)?)].into_iter().chain(edges).collect();
                let source = fused::assemble(runtime, self.shape(), self.dtype(), &parts, Wish::Best)?;
                *self = Self { axes: self.axes.clone(), ..Self::of(source) };
                return Ok(());
            }
            if value.source.constant().is_none() {
                value = value.copied(runtime)?;
            }
        }
        if !self.is_alone() {
            *self = self.copied(runtime)?;
        }
        fused::overwrite(
            runtime,
            &self.source,
            &self.view.seen_through(part),
            &value.broadcast_to(&part.shape)?,
        )
    }

    /// Joins arrays along an axis, in the type that holds them all. The first one's axes are kept,
    /// except that the joined axis only counts samples if another array says that its own are spaced differently.
    pub fn concatenate(runtime: &Runtime, arrays: &[Self], axis: usize) -> Result<Self> {
        let Some(first) = arrays.first() else { bail!("there is nothing to join") };
        first.axis_number(axis as i64)?;
        let others = |array: &Self| [array.shape()[..axis].to_vec(), array.shape()[axis + 1..].to_vec()];
        if let Some(odd) =
            arrays.iter().find(|array| array.axes.len() != first.axes.len() || others(array) != others(first))
        {
            bail!(
                "shapes {:?} and {:?} do not match", first.shape(), odd.shape();
                hint: "they may differ only on axis {axis}, along which they are joined"
            );
        }
        let mut shape = first.shape().to_vec();
        shape[axis] = arrays.iter().fold(0, |length, array| array.shape()[axis].saturating_add(length));
        let dtype = super::operand::promoted(arrays.iter().map(Self::dtype));
        check_size(&shape, dtype)?;
        let (mut parts, mut start) = (Vec::new(), 0);
        for array in arrays {
            let (array, length) = (array.astype(runtime, dtype)?, array.shape()[axis]);
            array.part_ways_unless(runtime, dtype.suits_gpu())?;
            parts.push((View::whole(&shape).narrowed(axis, start, length, 1), array));
            start += length;
        }
        let source = fused::assemble(runtime, &shape, dtype, &parts, Wish::Best)?;
        let mut axes = first.axes.to_vec();
        let is_spaced_otherwise = |other: &Axis| {
            !other.is_index()
                && (other.unit != axes[axis].unit || (other.step / axes[axis].step - 1.0).abs() > 1e-6)
        };
        if arrays.iter().any(|array| array.shape()[axis] > 1 && is_spaced_otherwise(&array.axes[axis])) {
            axes[axis] = Axis::default();
        }
        Ok(Self { axes: axes.into(), ..Self::of(source) })
    }
}

/// Boxes that cover what `part` leaves of its base, if it is a box itself.
fn surroundings(part: &View) -> Option<Vec<View>> {
    let mut lengths = vec![1; part.base.len()];
    for (&length, along) in part.shape.iter().zip(&part.along) {
        match *along {
            Some((axis, 1)) => lengths[axis] = length,
            Some(_) => return None,
            None => {}
        }
    }
    let (mut boxes, mut rest) = (Vec::new(), View::whole(&part.base));
    for (axis, (&start, length)) in part.start.iter().zip(lengths).enumerate() {
        boxes.push(rest.clone().narrowed(axis, 0, start, 1));
        boxes.push(rest.clone().narrowed(axis, start + length, part.base[axis] - start - length, 1));
        rest = rest.narrowed(axis, start, length, 1);
    }
    Some(boxes)
}
