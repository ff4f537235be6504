//! Quantiles by NumPy's linear method.

use super::{cpu, gpu};
use crate::array::along::{Along, elements};
use crate::array::{Array, Axis, BinaryOp, DType, Lanes, Operand, Work, binary, choose, gather, run};
use crate::error::{Result, bail};
use crate::runtime::Runtime;

impl Array {
    /// The values below which lie the shares `q / whole` of a lane, or of everything. The axes of `q` come
    /// first. A NaN in a lane is its result.
    pub fn quantiles(&self, runtime: &Runtime, q: &Array, whole: f64, lanes: &Lanes) -> Result<Self> {
        let all = 0..self.shape().len();
        let mut reduced =
            lanes.axes.as_ref().map_or(Ok(all.clone().collect()), |axes| self.axis_numbers(axes))?;
        reduced.sort_unstable();
        let others: Vec<usize> = all.clone().filter(|axis| !reduced.contains(axis)).collect();
        let x = self.transpose(&[&others[..], &reduced].concat())?;
        let Along { outer, length, .. } = Along::new(x.shape(), others.len()..all.end);
        if x.dtype().is_complex() {
            bail!("real numbers are needed, but the array is {}", x.dtype().name(); hint: "take abs or real first");
        }
        if length == 0 {
            bail!("an array of shape {:?} has no values to choose from", self.shape());
        }
        let shares = q.host::<f64>(runtime)?;
        if let Some(odd) = shares.iter().find(|share| !(0.0..=whole).contains(*share)) {
            bail!("`q` must be from 0 to {whole}, not {odd}";
                hint: "percentile takes 0 to 100, and quantile takes 0 to 1");
        }
        let positions: Vec<f64> =
            elements(&shares).iter().map(|share| share / whole * (length - 1) as f64).collect();
        // The last rank shows whether there is a NaN.
        let around = positions
            .iter()
            .flat_map(|position| [position.floor(), position.ceil()].map(|rank| rank as usize));
        let mut ranks: Vec<usize> = around.chain([length - 1]).collect();
        ranks.sort_unstable();
        ranks.dedup();

        let found = select(runtime, &x.in_shape(&[outer, length])?.lanes(runtime)?, &ranks)?;
        // A plain number is interpolated in float64.
        let is_single =
            x.dtype() == DType::Float32 && (lanes.keeps_axes || others.len() + q.shape().len() > 0);
        let dtype = if is_single { DType::Float32 } else { DType::Float64 };
        let found = found.astype(runtime, dtype)?.move_axis(1, 0);
        let at = |rounded: fn(f64) -> f64| -> Result<Operand> {
            let row = |&position| ranks.partition_point(|&rank| rank < rounded(position) as usize) as i64;
            gather::take(runtime, &found, &Array::from_vec(positions.iter().map(row).collect()), 0)
                .map(Operand::from)
        };
        let weights = Array::from_shape(
            &[positions.len(), 1],
            positions.iter().map(|position| position.fract()).collect(),
        )?;
        let between = blend(runtime, &at(f64::floor)?, &at(f64::ceil)?, &weights, dtype)?;
        let greatest = found.part(0, ranks.len() - 1..ranks.len()).into();
        let is_number = binary(runtime, BinaryOp::Equal, &greatest, &greatest)?;
        let result = choose(runtime, &is_number.into(), &between.into(), &greatest)?;
        let (mut shape, mut axes) = (q.shape().to_vec(), vec![Axis::default(); q.shape().len()]);
        for axis in all.filter(|axis| lanes.keeps_axes || others.contains(axis)) {
            let is_kept = others.contains(&axis);
            shape.push(if is_kept { self.shape()[axis] } else { 1 });
            axes.push(if is_kept { self.axes()[axis].clone() } else { Axis::default() });
        }
        result.in_shape(&shape)?.with_axes(axes)
    }
}

fn select(runtime: &Runtime, x: &Array, ranks: &[usize]) -> Result<Array> {
    let shape = [x.shape()[0], ranks.len()];
    run(
        runtime,
        Work { name: "quantile", inputs: &[x], result: (&shape, x.dtype()), flops: 100.0 * x.count() as f64 },
        |gpu| gpu::select(runtime, gpu, x, ranks),
        || match x.dtype() {
            DType::Float32 => cpu::select::<f32>(runtime, x, ranks),
            DType::Int64 => cpu::select::<i64>(runtime, x, ranks),
            _ => cpu::select::<f64>(runtime, x, ranks),
        },
    )
}

/// `low` where a float64 weight is 0 and `high` where it is 1, worked out in the real type `dtype`.
/// Equal ends give that value exactly.
pub fn blend(
    runtime: &Runtime,
    low: &Operand,
    high: &Operand,
    weights: &Array,
    dtype: DType,
) -> Result<Array> {
    let rest = binary(runtime, BinaryOp::Subtract, &1.0.into(), &weights.clone().into())?;
    let share = |values, weights: &Array| {
        binary(runtime, BinaryOp::Multiply, values, &weights.astype(runtime, dtype)?.into())
            .map(Operand::from)
    };
    let between = binary(runtime, BinaryOp::Add, &share(low, &rest)?, &share(high, weights)?)?;
    choose(runtime, &binary(runtime, BinaryOp::Equal, low, high)?.into(), low, &between.into())
}
