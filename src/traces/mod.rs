//! Traces: samples `[trace, time]` that stream in blocks, with a column for each header.

mod arrays;
mod bins;
mod blocks;
mod columns;
mod cube;
mod data;
pub mod fields;
mod gathers;
pub mod header;
mod operations;
mod rows;
mod sampling;
mod select;
mod store;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::Arc;

pub use arrays::{TraceOptions, counts_only, header_scale};
pub use bins::{Bins, Needs, Stretch};
pub use blocks::{HEADERS_IN_A_BLOCK, map_header_blocks};
pub use data::Data;
pub use gathers::{Collector, holds_no_data};
pub use sampling::Sampling;
pub use store::SampleStore;

use crate::array::blank;
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::units::counted;
use columns::Columns;
use header::TraceHeader;
use rows::Rows;

/// Where samples come from: a file, memory, or an operation on other traces.
pub trait SampleSource: Send + Sync {
    /// Fills `samples` with the given traces, one after another. Many threads call it at once.
    fn read_samples(&self, rows: &[usize], samples: &mut [f32]) -> Result<()>;

    /// The same traces, from a source that makes them in memory of its own and so can save a copy.
    fn made(&self, _rows: &[usize]) -> Option<Result<Vec<f32>>> {
        None
    }
}

/// A file of traces. Formats implement it.
pub trait TraceSource: SampleSource {
    fn name(&self) -> String;

    /// Visits the header of each row in turn.
    fn read_headers(&self, rows: &[usize], visit: &mut dyn FnMut(&TraceHeader)) -> Result<()>;
}

/// What a file says of all its traces.
#[derive(Clone, Debug, Default)]
pub struct Provenance {
    /// SEG-Y's text header and then any extended ones, as stored.
    pub text: Vec<u8>,
    /// SEG-Y's binary header, big-endian.
    pub binary: Option<[u8; 400]>,
    /// "m", "ft", or "" when the file does not say.
    pub length_unit: &'static str,
    /// Whether each trace has more headers than the standard one, which is all that is kept.
    pub has_extra_headers: bool,
}

/// A cheap handle to a set of traces.
#[derive(Clone)]
pub struct Traces {
    samples: Rows<dyn SampleSource>,
    /// None for traces that came from no file.
    headers: Rows<Option<Arc<dyn TraceSource>>>,
    columns: Columns,
    sampling: Sampling,
    provenance: Arc<Provenance>,
    /// How many recorded operations it takes to produce a trace.
    recorded: usize,
}

impl Traces {
    pub fn from_source(
        source: Arc<dyn TraceSource>,
        len: usize,
        sampling: Sampling,
        provenance: Provenance,
    ) -> Self {
        Self {
            headers: Rows::all(Arc::new(Some(source.clone())), len),
            provenance: Arc::new(provenance),
            ..Self::without_headers(source, len, sampling)
        }
    }

    /// Traces whose headers are all zero.
    pub fn from_store(store: SampleStore, sampling: Sampling) -> Self {
        let len = store.len();
        Self::without_headers(Arc::new(store), len, sampling)
    }

    fn without_headers(samples: Arc<dyn SampleSource>, len: usize, sampling: Sampling) -> Self {
        Self {
            samples: Rows::all(samples, len),
            headers: Rows::all(Arc::new(None), len),
            columns: Columns::default(),
            sampling,
            provenance: Arc::default(),
            recorded: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.samples.len()
    }

    pub fn sampling(&self) -> &Sampling {
        &self.sampling
    }

    /// Fills `samples` with the given traces, one after another. Many threads may call it at once.
    pub fn read_samples(&self, rows: &[usize], samples: &mut [f32]) -> Result<()> {
        let count = self.sampling.count;
        self.samples.for_each_run(rows, |source, rows, first| {
            source.read_samples(rows, &mut samples[first * count..][..rows.len() * count])
        })
    }

    /// As [`Self::read_samples`]. The result is worth handing to `array::recycle`.
    pub fn samples_of(&self, runtime: &Runtime, rows: &[usize]) -> Result<Vec<f32>> {
        if let Some(made) = self.samples.in_one_source(rows).and_then(|(source, rows)| source.made(&rows)) {
            return made;
        }
        let mut samples = blank(runtime, &[rows.len(), self.sampling.count])?;
        self.read_samples(rows, &mut samples).map(|()| samples)
    }

    /// Visits the file's own header of each row that has one, with its place in `rows`.
    /// Columns that were assigned are not in it.
    pub fn read_headers(&self, rows: &[usize], mut visit: impl FnMut(usize, &TraceHeader)) -> Result<()> {
        self.headers.for_each_run(rows, |source, rows, mut place| match source {
            None => Ok(()),
            Some(file) => file.read_headers(rows, &mut |header| {
                visit(place, header);
                place += 1;
            }),
        })
    }

    /// Takes the text header and the unit of length from the traces that these were made from.
    pub fn derived_from(self, input: &Traces) -> Self {
        let Provenance { text, length_unit, .. } = &*input.provenance;
        let provenance = Provenance { text: text.clone(), length_unit, ..Provenance::default() };
        Self { provenance: Arc::new(provenance), ..self }
    }

    /// Says that lengths are in "m" or "ft", or with "" that their unit is unknown. Nothing is converted.
    pub fn with_length_unit(mut self, unit: &'static str) -> Self {
        Arc::make_mut(&mut self.provenance).length_unit = unit;
        self
    }

    /// The same traces and headers, with whatever the options give in place of their own.
    pub fn amended(mut self, options: TraceOptions) -> Result<Self> {
        Sampling::check(options.dt, options.t0)?;
        self.sampling.dt = options.dt.or(self.sampling.dt);
        self.sampling.t0 = options.t0.unwrap_or(self.sampling.t0);
        options.headers.into_iter().try_fold(self, |traces, (name, values)| traces.with_column(&name, values))
    }

    pub fn provenance(&self) -> &Provenance {
        &self.provenance
    }

    /// "m", "ft", or "" when the file does not say.
    pub fn length_unit(&self) -> &'static str {
        self.provenance.length_unit
    }

    /// How a message names a trace, as in "trace 17 of shots.sgy". Traces count from 0, as indexes do.
    pub fn describe(&self, row: usize) -> String {
        match self.headers.locate(row) {
            (Some(file), row) => format!("trace {row} of {}", file.name()),
            (None, _) => format!("trace {row}"),
        }
    }
}

impl fmt::Display for Traces {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", counted(self.len(), "trace"), self.sampling)?;
        match self.length_unit() {
            "ft" => f.write_str(", lengths in feet"),
            _ => Ok(()),
        }
    }
}

impl fmt::Debug for Traces {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
