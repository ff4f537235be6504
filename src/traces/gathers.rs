//! Traces that share a header's value, and sets that are built up a gather at a time.

use std::sync::Arc;

use super::rows::Rows;
use super::{SampleSource, SampleStore, Sampling, Traces};
use crate::error::{Result, bail};
use crate::runtime::Runtime;

/// Whether a `trid` marks a dead trace or an auxiliary one, such as a time break or a sweep.
pub fn holds_no_data(trid: f64) -> bool {
    matches!(trid as i64, 2..=10 | 18..=22)
}

impl Traces {
    /// The rows of each gather, in order of the keys. With no key, all the traces are one gather.
    pub fn gathers(&self, runtime: &Runtime, keys: &[&str]) -> Result<Vec<Vec<usize>>> {
        let (rows, ranks) = self.order(runtime, keys)?;
        let is_same = |&a: &usize, &b: &usize| ranks.iter().all(|rank| rank[a] == rank[b]);
        Ok(rows.chunk_by(is_same).map(Vec::from).collect())
    }

    /// Whether each trace is marked as holding no data.
    pub fn dead(&self, runtime: &Runtime) -> Result<Vec<bool>> {
        Ok(self.values(runtime, "trid")?.into_iter().map(holds_no_data).collect())
    }

    /// These headers with other samples, as many traces as there are here.
    pub fn with_store(&self, store: SampleStore, sampling: Sampling) -> Self {
        let samples = Rows::all(Arc::new(store) as Arc<dyn SampleSource>, self.len());
        Self { samples, sampling, recorded: 0, ..self.clone() }
    }
}

/// Sets of traces, one after another. Each is computed as it is added, so nothing that it was made from is kept.
#[derive(Default)]
pub struct Collector {
    store: Option<SampleStore>,
    /// With no samples of their own.
    headers: Vec<Traces>,
}

impl Collector {
    pub fn add(&mut self, runtime: &Runtime, traces: &Traces) -> Result<()> {
        if let Some(first) = self.headers.first().filter(|first| !first.sampling.matches(&traces.sampling)) {
            bail!(
                "the results' time axes differ: one has {}, and another {}",
                first.sampling,
                traces.sampling
            );
        }
        let empty = || SampleStore::new(runtime, 0, traces.sampling.count);
        let store = match &mut self.store {
            Some(store) => store,
            none => none.insert(empty()?),
        };
        traces.in_waves(runtime, |_, samples| Ok(samples), |samples, _| store.append(runtime, &samples))?;
        self.headers.push(traces.with_store(empty()?, traces.sampling.clone()));
        Ok(())
    }

    /// None if nothing was added.
    pub fn finish(self, runtime: &Runtime) -> Result<Option<Traces>> {
        let Some(store) = self.store else { return Ok(None) };
        let headers = Traces::concatenate(runtime, &self.headers)?;
        Ok(Some(headers.with_store(store, headers.sampling.clone())))
    }
}
