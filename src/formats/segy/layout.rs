//! Where a file's traces lie, and reading them in few calls.

use std::ops::Range;

use super::SampleFormat;
use crate::error::Result;
use crate::runtime::files::SharedFile;
use crate::traces::header::{ByteOrder, Dialect, HEADER_BYTES, TraceHeader};

/// Consecutive traces are read together up to this size, which stays in a core's cache.
const READ_BYTES: u64 = 128 << 10;
thread_local!(static READ_BUFFER: std::cell::Cell<Vec<u8>> = const { std::cell::Cell::new(Vec::new()) });
/// Past this size, copying a trace costs more than a call that reads its header alone.
const SHORT_TRACE_BYTES: u64 = 4 << 10;

#[derive(Clone, Debug)]
pub struct Layout {
    pub dialect: Dialect,
    pub order: ByteOrder,
    pub format: SampleFormat,
    /// The part of the file that holds traces.
    pub bytes: Range<u64>,
    /// 240 for each header that a trace has.
    pub header_bytes: usize,
    /// In a trace, or in the longest.
    pub samples: usize,
    /// For traces of different lengths: where each starts, and then where the last ends.
    pub starts: Option<Vec<u64>>,
}

impl Layout {
    pub fn trace_bytes(&self, samples: usize) -> u64 {
        self.header_bytes as u64 + samples as u64 * self.format.width() as u64
    }

    /// Whole traces.
    pub fn len(&self) -> usize {
        match &self.starts {
            Some(starts) => starts.len() - 1,
            None => ((self.bytes.end - self.bytes.start) / self.trace_bytes(self.samples)) as usize,
        }
    }

    pub fn start_of(&self, row: usize) -> u64 {
        match &self.starts {
            Some(starts) => starts[row],
            None => self.bytes.start + row as u64 * self.trace_bytes(self.samples),
        }
    }

    /// The bytes after the last whole trace.
    pub fn left_over(&self) -> u64 {
        self.bytes.end - self.start_of(self.len())
    }

    pub fn fits(&self) -> bool {
        self.left_over() == 0
    }

    pub fn truncate(&mut self, len: usize) {
        self.bytes.end = self.start_of(len);
        if let Some(starts) = &mut self.starts {
            starts.truncate(len + 1);
            let longest = starts.windows(2).map(|pair| pair[1] - pair[0]).max();
            self.samples =
                longest.map_or(0, |bytes| (bytes as usize - self.header_bytes) / self.format.width());
        }
    }

    pub fn header_in(&self, trace: &[u8]) -> TraceHeader {
        let mut header = TraceHeader { order: self.order, ..TraceHeader::blank(self.dialect) };
        header.bytes.copy_from_slice(&trace[..HEADER_BYTES]);
        header
    }

    /// None when the traces end before a header that starts there would.
    pub fn header_at(&self, file: &SharedFile, start: u64) -> Result<Option<TraceHeader>> {
        if start.saturating_add(HEADER_BYTES as u64) > self.bytes.end {
            return Ok(None);
        }
        let mut bytes = [0; HEADER_BYTES];
        file.read_at(start, &mut bytes)?;
        Ok(Some(self.header_in(&bytes)))
    }

    /// Visits the bytes of each trace: its headers, then its samples.
    pub fn read_traces(&self, file: &SharedFile, rows: &[usize], mut visit: impl FnMut(&[u8])) -> Result<()> {
        let together = (READ_BYTES / self.trace_bytes(self.samples)).max(1) as usize;
        // Zeroing a new buffer for each block takes as long as reading into it.
        let mut buffer = READ_BUFFER.take();
        for run in rows.chunk_by(|&row, &next| next == row + 1).flat_map(|run| run.chunks(together)) {
            let start = self.start_of(run[0]);
            let within = |row| (self.start_of(row) - start) as usize;
            let length = within(run[0] + run.len());
            buffer.resize(length.max(buffer.len()), 0);
            file.read_at(start, &mut buffer[..length])?;
            run.iter().for_each(|&row| visit(&buffer[within(row)..within(row + 1)]));
        }
        READ_BUFFER.set(buffer);
        Ok(())
    }

    pub fn read_headers(
        &self,
        file: &SharedFile,
        rows: &[usize],
        mut visit: impl FnMut(&TraceHeader),
    ) -> Result<()> {
        if self.trace_bytes(self.samples) <= SHORT_TRACE_BYTES {
            return self.read_traces(file, rows, |trace| visit(&self.header_in(trace)));
        }
        let mut header = self.header_in(&[0; HEADER_BYTES]);
        for &row in rows {
            file.read_at(self.start_of(row), &mut header.bytes)?;
            visit(&header);
        }
        Ok(())
    }
}
