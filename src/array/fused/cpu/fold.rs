//! A pass that ends in a reduction. Totals are kept in double precision, and are the same on any number of threads.

use bytemuck::{Pod, cast_slice};
use num_complex::Complex64;

use super::tile::{Routine, Tile};
use super::{TASK, both, inputs, threaded};
use crate::array::fused::space::Space;
use crate::array::fused::{Fold, Pass};
use crate::array::operations::{maximum, minimum};
use crate::array::values::for_type;
use crate::array::{DType, Element, Values};
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::simd::{Kernel, Lanes};

/// Past this many totals, a part is cut along a kept axis, so that they stay in cache.
const MOST_TOTALS: usize = 4096;
/// Totals that run side by side, to fill vectors and hide their latency.
const ABREAST: usize = 32;

/// The totals, in the program's own type or else, if `is_wide`, the widest of its kind.
pub fn fold(runtime: &Runtime, pass: &Pass, fold: Fold, shape: &[usize], is_wide: bool) -> Result<Values> {
    fn narrowed<T: Element>(shape: &[usize], totals: &[f64], parts: usize) -> Result<Values> {
        let value = |total: &[f64]| T::narrow(Complex64::new(total[0], total.get(1).copied().unwrap_or(0.0)));
        Values::from_shape(shape, totals.chunks_exact(parts).map(value).collect())
    }
    let inputs = inputs(runtime, pass)?;
    let (space, widest) = pass.space.tiled();
    let (dtype, parts) = (pass.program.dtype(), pass.program.results.len());
    let job = Job {
        runtime,
        routine: Routine::new(&pass.program, &inputs, widest),
        space,
        parts,
        count: shape.iter().product(),
    };
    let totals = match (dtype.real(), fold) {
        (DType::Int64 | DType::Bool, _) => return whole_numbers(&job, fold, dtype, shape),
        (DType::Float32, Fold::Minimum) => widened(job.totals::<f32, _>(f32::INFINITY, minimum)?),
        (DType::Float32, Fold::Maximum) => widened(job.totals::<f32, _>(f32::NEG_INFINITY, maximum)?),
        (DType::Float32, Fold::Sum) => job.totals::<f32, f64>(0.0, |a, b| a + b)?,
        (DType::Float32, _) => job.totals::<f32, f64>(1.0, |a, b| a * b)?,
        (_, Fold::Minimum) => job.totals::<f64, _>(f64::INFINITY, minimum)?,
        (_, Fold::Maximum) => job.totals::<f64, _>(f64::NEG_INFINITY, maximum)?,
        (_, Fold::Sum) => job.totals::<f64, f64>(0.0, |a, b| a + b)?,
        _ => job.totals::<f64, f64>(1.0, |a, b| a * b)?,
    };
    for_type!(if is_wide { dtype.wide() } else { dtype }, narrowed(shape, &totals, parts))
}

fn widened(totals: Vec<f32>) -> Vec<f64> {
    totals.into_iter().map(f64::from).collect()
}

fn whole_numbers(job: &Job, fold: Fold, dtype: DType, shape: &[usize]) -> Result<Values> {
    let mask = |bytes: Vec<u8>| Values::from_shape(shape, bytes.into_iter().map(|byte| byte != 0).collect());
    let (totals, what) = match (dtype, fold) {
        (DType::Bool, Fold::Maximum) => return mask(job.totals::<u8, u8>(0, |a, b| a | b)?),
        (DType::Bool, _) => return mask(job.totals::<u8, u8>(1, |a, b| a & b)?),
        (_, Fold::Minimum) => return Values::from_shape(shape, job.totals::<i64, _>(i64::MAX, i64::min)?),
        (_, Fold::Maximum) => return Values::from_shape(shape, job.totals::<i64, _>(i64::MIN, i64::max)?),
        (_, Fold::Sum) => (job.totals::<i64, i128>(0, |a, b| a + b)?, "sum"),
        _ => (job.totals::<i64, i128>(1, i128::saturating_mul)?, "product"),
    };
    match totals.into_iter().map(i64::try_from).collect() {
        Ok(totals) => Values::from_shape(shape, totals),
        Err(_) => {
            bail!("the {what} is not an int64"; hint: "convert the array first, with astype(\"float64\")")
        }
    }
}

struct Job<'a> {
    runtime: &'a Runtime,
    routine: Routine<'a>,
    space: Space,
    /// Two for complex values, whose totals lie in pairs.
    parts: usize,
    count: usize,
}

/// How values of one type become a total.
struct Rule<'a, T> {
    nothing: T,
    merge: &'a (dyn Fn(T, T) -> T + Sync),
    add: &'a AddTile<'a, T>,
}

/// Adds a tile's values to totals that have the given offset and strides.
type AddTile<'a, T> = dyn Fn(&Tile, &[u8], [usize; 3], &mut [T]) + Sync + 'a;

impl Job<'_> {
    fn totals<V: Pod + Into<T>, T: Copy + Send + Sync>(
        &self,
        nothing: T,
        merge: impl Fn(T, T) -> T + Copy + Sync,
    ) -> Result<Vec<T>> {
        let vectors = self.routine.vectors;
        let add = |tile: &Tile, values: &[u8], place, totals: &mut [T]| {
            vectors.run(Accumulate::<V, T, _> {
                values: cast_slice(values),
                columns: tile.columns,
                place,
                totals,
                nothing,
                merge,
            });
        };
        self.follow(&Rule { nothing, merge: &merge, add: &add })
    }

    fn follow<T: Copy + Send + Sync>(&self, rule: &Rule<T>) -> Result<Vec<T>> {
        let mut totals = vec![rule.nothing; self.count * self.parts];
        if self.space.count() > 0 {
            threaded(self.runtime, &self.space, |is_threaded| {
                self.divide(rule, &self.space, is_threaded, &mut totals)
            })?;
        }
        Ok(totals)
    }

    /// `totals` are those of this part of the space.
    fn divide<T: Copy + Send + Sync>(
        &self,
        rule: &Rule<T>,
        space: &Space,
        is_threaded: bool,
        totals: &mut [T],
    ) -> Result<()> {
        let target = space.target();
        if space.count() <= TASK {
            self.runtime.check_interrupt()?;
            return self.routine.run(space, &mut |tile, results| {
                let [corner, down, across] = tile.place(target);
                let [corner, down, across] =
                    [corner - target.offset, down, across].map(|offset| offset as usize * self.parts);
                for (part, values) in results.iter().enumerate() {
                    (rule.add)(tile, values, [corner + part, down, across], totals);
                }
            });
        }
        let cuts_a_kept_axis = totals.len() > MOST_TOTALS || !space.is_reduced(space.outermost_axis());
        let axis = if cuts_a_kept_axis { space.outermost_kept_axis() } else { space.outermost_axis() };
        let [first, second] = space.halves(axis);
        let mut others = if cuts_a_kept_axis { Vec::new() } else { vec![rule.nothing; totals.len()] };
        let (mine, theirs) = match cuts_a_kept_axis {
            true => totals.split_at_mut(first.lengths[axis] * target.strides[axis] as usize * self.parts),
            false => (&mut *totals, &mut others[..]),
        };
        both(
            is_threaded,
            || self.divide(rule, &first, is_threaded, mine),
            || self.divide(rule, &second, is_threaded, theirs),
        )?;
        totals.iter_mut().zip(others).for_each(|(total, other)| *total = (rule.merge)(*total, other));
        Ok(())
    }
}

struct Accumulate<'a, V, T, F> {
    values: &'a [V],
    columns: usize,
    place: [usize; 3],
    totals: &'a mut [T],
    nothing: T,
    merge: F,
}

impl<V: Copy + Into<T>, T: Copy, F: Fn(T, T) -> T> Kernel for Accumulate<'_, V, T, F> {
    #[inline(always)]
    fn run<S: Lanes>(self, _: S) {
        let Self { values, columns, place: [corner, down, across], totals, nothing, merge } = self;
        let columns = if down == 0 && across == 0 { values.len() } else { columns };
        for (number, row) in values.chunks_exact(columns).enumerate() {
            let totals = &mut totals[corner + number * down..];
            if across == 1 {
                for (total, &value) in totals.iter_mut().zip(row) {
                    *total = merge(*total, value.into());
                }
            } else if across > 1 {
                for (total, &value) in totals.iter_mut().step_by(across).zip(row) {
                    *total = merge(*total, value.into());
                }
            } else if row.len() < ABREAST {
                totals[0] = row.iter().fold(totals[0], |total, &value| merge(total, value.into()));
            } else {
                let (groups, rest) = row.as_chunks::<ABREAST>();
                let mut lanes = [nothing; ABREAST];
                for group in groups {
                    for (lane, &value) in lanes.iter_mut().zip(group) {
                        *lane = merge(*lane, value.into());
                    }
                }
                let mut width = ABREAST / 2;
                while width > 0 {
                    for lane in 0..width {
                        lanes[lane] = merge(lanes[lane], lanes[lane + width]);
                    }
                    width /= 2;
                }
                totals[0] =
                    rest.iter().fold(merge(totals[0], lanes[0]), |total, &value| merge(total, value.into()));
            }
        }
    }
}
