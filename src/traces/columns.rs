//! Header columns: those that a script assigned, and those decoded from the file on first use.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use super::fields::{FIELDS, Field, Quantity};
use super::{HEADERS_IN_A_BLOCK, Traces};
use crate::array::{Array, DType, Element, elements};
use crate::error::{Error, Result, bail};
use crate::runtime::{Runtime, lock};

#[derive(Clone, Default)]
pub(super) struct Columns {
    /// Each is int64 or float64.
    pub assigned: BTreeMap<String, Array>,
    decoded: Arc<Mutex<BTreeMap<&'static str, Array>>>,
}

impl Columns {
    pub fn new(assigned: BTreeMap<String, Array>) -> Self {
        Self { assigned, decoded: Arc::default() }
    }
}

impl Traces {
    /// The column that numbers the files of a survey.
    pub const FILE_COLUMN: &str = "file";

    pub fn column(&self, runtime: &Runtime, name: &str) -> Result<Array> {
        self.columns(runtime, [name]).map(|[column]| column)
    }

    /// A column as numbers.
    pub fn values(&self, runtime: &Runtime, name: &str) -> Result<Vec<f64>> {
        Ok(self.column(runtime, name)?.cast::<f64>()?.iter().copied().collect())
    }

    /// Header columns, decoded in one pass over the file. A standard header that was never set is zero.
    pub fn columns<const N: usize>(&self, runtime: &Runtime, names: [&str; N]) -> Result<[Array; N]> {
        let columns = self.column_list(runtime, &names)?;
        Ok(std::array::from_fn(|index| columns[index].clone()))
    }

    /// As [`Self::columns`], for any number of names.
    pub fn column_list(&self, runtime: &Runtime, names: &[&str]) -> Result<Vec<Array>> {
        let mut missing = Vec::new();
        let mut columns = Vec::new();
        for &name in names {
            let field = Field::named(name);
            let column = self.ready_column(field.map_or(name, |field| field.name));
            match (&column, field) {
                (Some(_), _) => {}
                (None, Some(field)) => missing.push(*field),
                (None, None) => return Err(Error::unknown("header", name, self.header_names())),
            }
            columns.push(column);
        }
        let decoded = self.decode(runtime, &missing)?;
        let mut cache = lock(&self.columns.decoded);
        for (field, column) in missing.iter().zip(&decoded) {
            // The columns of a survey far larger than memory would crowd out its samples.
            if 8 * ((cache.len() + 1) * self.len()) as u64 <= runtime.memory() / 8 {
                cache.insert(field.name, column.clone());
            }
        }
        let mut decoded = decoded.into_iter();
        Ok(columns.into_iter().filter_map(|column| column.or_else(|| decoded.next())).collect())
    }

    /// The column in which an image with bin numbers of its own keeps the data's `cdp`, `iline` or `xline`.
    pub fn data_column(name: &str) -> String {
        format!("data_{name}")
    }

    /// The standard names, then those that were added.
    pub fn header_names(&self) -> Vec<&str> {
        let added = self.assigned_names().filter(|&name| Field::named(name).is_none());
        let added = added.filter(|&name| name != Self::FILE_COLUMN);
        FIELDS.iter().map(|field| field.name).chain([Self::FILE_COLUMN]).chain(added).collect()
    }

    /// The columns whose values are not those of [`Self::read_headers`].
    pub fn assigned_names(&self) -> impl Iterator<Item = &str> {
        self.columns.assigned.keys().map(String::as_str)
    }

    /// Sets or adds a column. An array with no axes, which is one number, fills it.
    pub fn with_column(mut self, name: &str, values: Array) -> Result<Self> {
        let field = Field::named(name);
        if field.is_some_and(Field::is_axis) {
            bail!("header `{name}` describes the time axis, so it cannot be assigned";
                hint: "give `dt` or `t0` as an option of `read` or `traces`");
        }
        if !values.shape().is_empty() && values.shape() != [self.len()] {
            bail!("header `{name}` needs {} values, not an array of shape {:?}", self.len(), values.shape());
        }
        let mut column = typed(field, &values).map_err(|error| error.within(format!("header `{name}`")))?;
        if values.shape().is_empty() {
            column = take(&column, &vec![0; self.len()])?;
        }
        // Numbers that are set anew are the ones to go by.
        self.columns.assigned.remove(&Self::data_column(name));
        self.columns.assigned.insert(field.map_or(name, |field| field.name).to_owned(), column);
        Ok(self)
    }

    /// Columns for fields that may lie anywhere in the header, in one parallel pass.
    pub fn decode(&self, runtime: &Runtime, fields: &[Field]) -> Result<Vec<Array>> {
        if fields.is_empty() {
            return Ok(Vec::new());
        }
        // The bits of an int64 or a float64: zero is the same in both.
        let mut columns: Vec<Vec<u64>> = fields.iter().map(|_| vec![0; self.len()]).collect();
        let mut blocks: Vec<Vec<&mut [u64]>> = Vec::new();
        blocks.resize_with(self.len().div_ceil(HEADERS_IN_A_BLOCK), Vec::new);
        for column in &mut columns {
            blocks.iter_mut().zip(column.chunks_mut(HEADERS_IN_A_BLOCK)).for_each(|(all, one)| all.push(one));
        }
        runtime.parallel(|| {
            blocks.into_par_iter().enumerate().try_for_each(|(index, mut block)| {
                runtime.check_interrupt()?;
                let rows: Vec<usize> = (index * HEADERS_IN_A_BLOCK..).take(block[0].len()).collect();
                self.read_headers(&rows, |place, header| {
                    for (field, column) in fields.iter().zip(&mut block) {
                        let value = header.value(field);
                        // Most headers are unused, and pages that are never written take no memory.
                        if value != 0.0 {
                            let is_count = field.quantity == Quantity::Count;
                            column[place] = if is_count { value as i64 as u64 } else { value.to_bits() };
                        }
                    }
                })
            })
        })?;
        let typed = |(field, bits): (&Field, Vec<u64>)| match field.quantity {
            Quantity::Count => Array::from_vec::<i64>(bytemuck::cast_vec(bits)),
            _ => Array::from_vec::<f64>(bytemuck::cast_vec(bits)),
        };
        Ok(fields.iter().zip(columns).map(typed).collect())
    }

    fn ready_column(&self, name: &str) -> Option<Array> {
        let len = self.len();
        match (self.columns.assigned.get(name), name) {
            (Some(column), _) => Some(column.clone()),
            (_, "ns") => Some(Array::from_vec(vec![self.sampling.count as i64; len])),
            (_, "dt") => Some(Array::from_vec(vec![self.sampling.dt.unwrap_or(0.0); len])),
            (_, "delrt") => Some(Array::from_vec(vec![self.sampling.t0; len])),
            (_, Self::FILE_COLUMN) => Some(Array::from_vec(vec![0_i64; len])),
            _ => lock(&self.columns.decoded).get(name).cloned(),
        }
    }
}

/// The values in the type of their column: a standard header's own, or the widest of their kind.
fn typed(field: Option<&Field>, values: &Array) -> Result<Array> {
    let is_whole = values.dtype().is_whole();
    let is_count = field.map_or(is_whole, |field| field.quantity == Quantity::Count);
    if is_whole && is_count {
        return Ok(Array::from_vec(values.cast::<i64>()?.iter().copied().collect()));
    }
    let reals: Vec<f64> = values.cast::<f64>()?.iter().copied().collect();
    if let Some(row) = reals.iter().position(|value| field.is_some() && !value.is_finite()) {
        bail!("the value for trace {row} is {}", reals[row]);
    }
    if !is_count {
        return Ok(Array::from_vec(reals));
    }
    if let Some(row) = reals.iter().position(|&value| value as i64 as f64 != value) {
        bail!("the value for trace {row} is {}, which is not a whole number that int64 holds", reals[row];
            hint: "round the values first, or give them to a column of another name");
    }
    Ok(Array::from_vec(reals.into_iter().map(|value| value as i64).collect()))
}

/// The given rows of a column.
pub(super) fn take(column: &Array, rows: &[usize]) -> Result<Array> {
    fn pick<T: Element>(column: &Array, rows: &[usize]) -> Result<Array> {
        let values = column.cast::<T>()?;
        let values = elements(&values);
        Ok(Array::from_vec(rows.iter().map(|&row| values[row]).collect()))
    }
    if column.dtype() == DType::Int64 { pick::<i64>(column, rows) } else { pick::<f64>(column, rows) }
}
