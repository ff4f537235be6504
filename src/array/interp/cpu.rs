//! Table look-ups on the CPU, for values along one axis.

use std::ops::AddAssign;

use super::Table;
use super::histogram::Edges;
use super::search::{BLOCK, Float, Guide, Real};
use crate::array::along::{TASK, elements, fill, survey, vectorised};
use crate::array::{Array, Element, blank};
use crate::error::Result;
use crate::runtime::Runtime;

pub fn searchsorted<T: Real>(
    runtime: &Runtime,
    sorted: &Array,
    sought: &Array,
    after_equals: bool,
) -> Result<Array> {
    let (thresholds, values) = (sorted.host::<T>(runtime)?, sought.host::<T>(runtime)?);
    let (thresholds, values) = (elements(&thresholds), elements(&values));
    // Making a guide reads every threshold.
    let guide =
        if values.len() > thresholds.len() { Guide::new(thresholds) } else { Guide::none(thresholds.len()) };
    let for_nan = if after_equals { thresholds.len() } else { thresholds.partition_point(|at| !at.is_nan()) };
    let mut results = blank::<i64>(runtime, sought.shape())?;
    fill(runtime, &mut results, 1, &|start, results| {
        for (values, results) in values[start..].chunks(BLOCK).zip(results.chunks_mut(BLOCK)) {
            let counts = match after_equals {
                true => guide.counts(thresholds, values, |at, value| at <= value),
                false => guide.counts(thresholds, values, |at, value| at < value),
            };
            for ((result, value), count) in results.iter_mut().zip(values).zip(counts) {
                *result = if value.is_nan() { for_nan } else { count } as i64;
            }
        }
        Ok(())
    })?;
    Ok(Array::from_vec(results))
}

pub fn interp<T: Float>(runtime: &Runtime, x: &Array, table: &Table<T>) -> Result<Array> {
    let (values, mut results) = (x.host::<T>(runtime)?, blank::<T>(runtime, x.shape())?);
    fill(runtime, &mut results, 1, &|start, results| {
        vectorised(
            #[inline(always)]
            || {
                let (last, beyond, mut columns) = (table.last, table.beyond, [[T::zero(); BLOCK]; 4]);
                for (values, results) in
                    elements(&values)[start..].chunks(BLOCK).zip(results.chunks_mut(BLOCK))
                {
                    let counts = table.guide.counts(&table.thresholds, values, |at, value| at <= value);
                    let [starts, scales, levels, rises] = &mut columns;
                    for k in 0..values.len().min(BLOCK) {
                        [starts[k], scales[k], levels[k], rises[k]] = table.segments[counts[k]];
                    }
                    for k in 0..results.len().min(values.len()).min(BLOCK) {
                        let x = values[k];
                        let sloping = levels[k] + rises[k] * ((x - starts[k]) * scales[k]);
                        let inside =
                            if (rises[k] == T::zero()) | (x == starts[k]) { levels[k] } else { sloping };
                        let number = if x > last { beyond } else { inside };
                        results[k] = if Real::is_nan(x) { x } else { number };
                    }
                }
            },
        );
        Ok(())
    })?;
    Ok(Array::from_vec(results))
}

pub fn histogram<T: Float>(runtime: &Runtime, x: &Array, edges: &Edges<T>) -> Result<Array> {
    add_up(runtime, x, edges, |_| 1_i64)
}

pub fn weigh(runtime: &Runtime, x: &Array, weights: &Array, edges: &Edges<f64>) -> Result<Array> {
    let exact = weights.host::<f64>(runtime)?;
    let exact = elements(&exact);
    add_up(runtime, x, edges, |index| exact[index])
}

fn add_up<T: Float, W: Element + Default + AddAssign>(
    runtime: &Runtime,
    x: &Array,
    edges: &Edges<T>,
    weight: impl Fn(usize) -> W + Sync,
) -> Result<Array> {
    let values = x.host::<T>(runtime)?;
    let (values, bins) = (elements(&values), edges.thresholds.len());
    let parts = survey(runtime, values.len(), (4 * TASK).max(16 * bins), &|range| {
        // The first total takes what is outside.
        let mut totals = vec![W::default(); bins + 1];
        vectorised(
            #[inline(always)]
            || {
                for (first, values) in range.clone().step_by(BLOCK).zip(values[range].chunks(BLOCK)) {
                    let counts = edges.guide.counts(&edges.thresholds, values, |at, value| at <= value);
                    for ((index, &value), &count) in (first..).zip(values).zip(&counts) {
                        totals[count * usize::from(value <= edges.last)] += weight(index);
                    }
                }
            },
        );
        totals
    })?;
    let mut totals = vec![W::default(); bins];
    for part in parts {
        totals.iter_mut().zip(&part[1..]).for_each(|(total, &share)| *total += share);
    }
    Ok(Array::from_vec(totals))
}
