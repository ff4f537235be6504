//! Selecting, sorting and joining traces. None of them reads a sample.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::columns::{Columns, take};
use super::rows::Rows;
use super::{Provenance, Traces};
use crate::array::{Array, DType, Element};
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::units::{bytes, counted};

impl Traces {
    /// The given traces, in that order. A row may repeat.
    pub fn select(&self, rows: Vec<usize>) -> Result<Self> {
        if let Some(row) = rows.iter().find(|&&row| row >= self.len()) {
            bail!("there is no trace {row} among {}", counted(self.len(), "trace"));
        }
        let assigned = self.columns.assigned.iter();
        let assigned = assigned.map(|(name, column)| Ok((name.clone(), take(column, &rows)?)));
        let columns = Columns::new(assigned.collect::<Result<_>>()?);
        let rows = Arc::new(rows);
        Ok(Self {
            samples: self.samples.select(&rows),
            headers: self.headers.select(&rows),
            columns,
            ..self.clone()
        })
    }

    /// As in NumPy, a range may run past the last trace.
    pub fn select_range(&self, rows: Range<usize>) -> Result<Self> {
        self.select((rows.start..rows.end.min(self.len())).collect())
    }

    /// The traces where a bool array is true, or those that an array of rows names; -1 is the last.
    pub fn select_by(&self, index: &Array) -> Result<Self> {
        self.select(Self::rows_chosen(index, self.len())?)
    }

    /// The rows that [`Self::select_by`] takes of `len`.
    pub fn rows_chosen(index: &Array, len: usize) -> Result<Vec<usize>> {
        if index.dtype() == DType::Bool {
            if index.shape() != [len] {
                bail!("a mask for {} cannot have the shape {:?}", counted(len, "trace"), index.shape());
            }
            let mask = index.cast::<bool>()?;
            return Ok(mask.iter().enumerate().filter(|(_, keep)| **keep).map(|(row, _)| row).collect());
        }
        if index.shape().len() > 1 {
            bail!("traces are chosen by a list of rows, not an array of shape {:?}", index.shape());
        }
        let row = |&number: &f64| {
            let row = if number < 0.0 { number + len as f64 } else { number };
            if row.fract() != 0.0 || !(0.0..len as f64).contains(&row) {
                bail!("there is no trace {number} among {}", counted(len, "trace"));
            }
            Ok(row as usize)
        };
        index.cast::<f64>()?.iter().map(row).collect()
    }

    /// Sorts by the first key, then the next; traces that tie keep their order. "-offset" descends.
    pub fn sort_by(&self, runtime: &Runtime, keys: &[&str]) -> Result<Self> {
        if keys.is_empty() {
            bail!("there is no header to sort by"; hint: "name one or more, as in sort_by([\"cdp\", \"offset\"])");
        }
        self.select(self.order(runtime, keys)?.0)
    }

    /// The rows as [`Self::sort_by`] has them, and each key's value as a rank.
    pub(super) fn order(&self, runtime: &Runtime, keys: &[&str]) -> Result<(Vec<usize>, Vec<Vec<i64>>)> {
        let names: Vec<&str> = keys.iter().map(|key| key.strip_prefix('-').unwrap_or(key)).collect();
        let columns = self.column_list(runtime, &names)?;
        let ranks = keys.iter().zip(columns).map(|(key, column)| ranks(&column, key.starts_with('-')));
        let ranks: Vec<Vec<i64>> = ranks.collect::<Result<_>>()?;
        let mut rows: Vec<usize> = (0..self.len()).collect();
        runtime.parallel(|| {
            rows.par_sort_by(|&a, &b| {
                let mut orders = ranks.iter().map(|rank| rank[a].cmp(&rank[b]));
                orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
            });
            runtime.check_interrupt()
        })?;
        Ok((rows, ranks))
    }

    /// The sets one after another, with the first one's text header. A column that a set lacks is zero there.
    pub fn concatenate(runtime: &Runtime, sets: &[Self]) -> Result<Self> {
        let Some(first) = sets.first() else { bail!("there are no traces to join") };
        for set in sets {
            first.check_same_axis(set)?;
        }
        let units: BTreeSet<&str> = sets.iter().map(Self::length_unit).collect();
        if units.contains("m") && units.contains("ft") {
            runtime
                .warn("traces with lengths in metres are joined to traces in feet, and neither is converted");
        }
        let names: BTreeSet<&str> = sets.iter().flat_map(Self::assigned_names).collect();
        let len: usize = sets.iter().map(Self::len).sum();
        let needed = 8.0 * len as f64 * (2 + names.len()) as f64;
        if needed > runtime.allowed_memory() as f64 / 2.0 {
            bail!("the index and headers of {len} traces would take {}, which is too much", bytes(needed));
        }
        let mut pieces: BTreeMap<&str, Vec<Array>> = BTreeMap::new();
        for set in sets {
            let known = set.header_names();
            let (present, absent): (Vec<&str>, Vec<&str>) =
                names.iter().partition(|name| known.contains(name));
            let columns = present.iter().copied().zip(set.column_list(runtime, &present)?);
            let zeros = absent.into_iter().map(|name| (name, Array::from_vec(vec![0_i64; set.len()])));
            columns.chain(zeros).for_each(|(name, piece)| pieces.entry(name).or_default().push(piece));
        }
        let assigned = pieces.into_iter().map(|(name, pieces)| {
            let is_whole = pieces.iter().all(|piece| piece.dtype() == DType::Int64);
            Ok((name.to_owned(), if is_whole { joined::<i64>(&pieces) } else { joined::<f64>(&pieces) }?))
        });
        let provenance = Provenance {
            length_unit: sets.iter().map(Self::length_unit).find(|unit| !unit.is_empty()).unwrap_or(""),
            has_extra_headers: sets.iter().any(|set| set.provenance.has_extra_headers),
            ..first.provenance().clone()
        };
        Ok(Self {
            provenance: Arc::new(provenance),
            samples: Rows::join(&sets.iter().map(|set| &set.samples).collect::<Vec<_>>()),
            headers: Rows::join(&sets.iter().map(|set| &set.headers).collect::<Vec<_>>()),
            columns: Columns::new(assigned.collect::<Result<_>>()?),
            recorded: sets.iter().map(|set| set.recorded).max().unwrap_or(0),
            ..first.clone()
        })
    }

    pub(super) fn check_same_axis(&self, other: &Self) -> Result<()> {
        if !self.sampling.matches(&other.sampling) {
            bail!("the time axes differ: one has {}, and the other {}", self.sampling, other.sampling);
        }
        Ok(())
    }
}

/// Integers in the order that the column's values sort in. NaN comes last.
fn ranks(column: &Array, descending: bool) -> Result<Vec<i64>> {
    let directed = |rank: i64| if descending { !rank } else { rank };
    if column.dtype() == DType::Int64 {
        return Ok(column.cast::<i64>()?.iter().map(|&value| directed(value)).collect());
    }
    let rank = |value: &f64| match value.abs().to_bits() as i64 {
        _ if value.is_nan() => i64::MAX,
        magnitude => directed(if *value < 0.0 { -magnitude } else { magnitude }),
    };
    Ok(column.cast::<f64>()?.iter().map(rank).collect())
}

fn joined<T: Element>(pieces: &[Array]) -> Result<Array> {
    let mut all = Vec::new();
    for piece in pieces {
        all.extend(piece.cast::<T>()?.iter().copied());
    }
    Ok(Array::from_vec(all))
}
