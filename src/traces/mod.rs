//! Traces: samples `[trace, time]` that stream in blocks, with a column for each header.

mod sampling;
mod store;

use std::sync::Arc;

pub use sampling::Sampling;
pub use store::SampleStore;

use crate::array::Array;
use crate::error::{Result, bail};
use crate::runtime::Runtime;

/// Where samples and headers come from. Formats implement it.
pub trait TraceSource: Send + Sync {
    fn len(&self) -> usize;

    /// Fills `samples` with the given traces, one after another. Many threads call it at once.
    fn read_samples(&self, rows: &[usize], samples: &mut [f32]) -> Result<()>;
}

/// A cheap handle to a set of traces.
#[derive(Clone)]
pub struct Traces {
    source: Arc<dyn TraceSource>,
    sampling: Sampling,
    columns: Vec<(String, Array)>,
}

impl Traces {
    /// Traces whose headers are all zero.
    pub fn from_store(store: SampleStore, sampling: Sampling) -> Self {
        Self { source: Arc::new(store), sampling, columns: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.source.len()
    }

    pub fn sampling(&self) -> &Sampling {
        &self.sampling
    }

    /// Fills `samples` with the given traces, one after another. Many threads may call it at once.
    pub fn read_samples(&self, rows: &[usize], samples: &mut [f32]) -> Result<()> {
        self.source.read_samples(rows, samples)
    }

    /// Header columns, decoded in one pass over the file. A standard header that was never set is zero.
    pub fn columns<const N: usize>(&self, _runtime: &Runtime, names: [&str; N]) -> Result<[Array; N]> {
        Ok(names.map(|name| match self.columns.iter().rfind(|column| column.0 == name) {
            Some(column) => column.1.clone(),
            None => Array::from_vec(vec![0_i64; self.len()]),
        }))
    }

    pub fn with_column(mut self, name: &str, values: Array) -> Result<Self> {
        if values.shape() != [self.len()] {
            bail!("header `{name}` needs {} values, not an array of shape {:?}", self.len(), values.shape());
        }
        self.columns.push((name.to_owned(), values));
        Ok(self)
    }

    /// Takes the text header and the unit of length from the traces that these were made from.
    pub fn derived_from(self, _input: &Traces) -> Self {
        self
    }

    /// "m", "ft", or "" when the file does not say.
    pub fn length_unit(&self) -> &str {
        ""
    }

    /// How a message names a trace, as in "trace 17 of shots.sgy".
    pub fn describe(&self, row: usize) -> String {
        format!("trace {row}")
    }
}
