//! Consuming traces in blocks, within the memory allowed.

use std::sync::mpsc;

use rayon::prelude::*;

use super::Traces;
use crate::error::Result;
use crate::runtime::Runtime;

/// Small enough to stay in a core's cache while it is decoded and encoded.
const SAMPLES_IN_A_BLOCK: usize = 1 << 17;

/// Enough that threads seldom wait for one another at the end of a wave.
const BLOCKS_A_THREAD: usize = 8;
/// One is consumed while the next is prepared.
const WAVES_AT_ONCE: usize = 2;

/// Headers that one thread takes between checks for an interruption.
pub const HEADERS_IN_A_BLOCK: usize = 1024;

/// What `work` makes of each block of `len` headers' rows, in order, on many threads.
pub fn map_header_blocks<T: Send>(
    runtime: &Runtime,
    len: usize,
    work: impl Fn(&[usize]) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let block = |index: usize| {
        runtime.check_interrupt()?;
        work(&(index * HEADERS_IN_A_BLOCK..len).take(HEADERS_IN_A_BLOCK).collect::<Vec<_>>())
    };
    runtime.parallel(|| (0..len.div_ceil(HEADERS_IN_A_BLOCK)).into_par_iter().map(block).collect())
}

impl Traces {
    /// Reads and `prepare`s blocks on many threads, and hands the results to `consume` in order.
    /// `prepare` gets the block's rows and samples.
    pub fn stream<T: Send>(
        &self,
        runtime: &Runtime,
        label: &str,
        prepare: impl Fn(&[usize], Vec<f32>) -> Result<T> + Sync,
        mut consume: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let progress = runtime.progress(label, self.len() as u64);
        self.in_waves(runtime, prepare, |block, count| {
            consume(block).map(|()| progress.advance(count as u64))
        })
    }

    /// As [`Self::stream`], for a part of some longer work. `consume` also gets the number of traces in the block.
    pub fn in_waves<T: Send>(
        &self,
        runtime: &Runtime,
        prepare: impl Fn(&[usize], Vec<f32>) -> Result<T> + Sync,
        mut consume: impl FnMut(T, usize) -> Result<()>,
    ) -> Result<()> {
        let block = self.rows_in_a_block();
        let affordable =
            runtime.memory() / 8 / (WAVES_AT_ONCE * 8 * block * self.sampling.count.max(1)) as u64;
        let wave = block * (BLOCKS_A_THREAD * runtime.threads()).min(affordable as usize).max(1);
        let prepare_block = |rows: &[usize]| {
            runtime.check_interrupt()?;
            Ok((prepare(rows, self.samples_of(runtime, rows)?)?, rows.len()))
        };
        // Gathered before any fails, so that an error names the same trace on every run.
        let mut waves = (0..self.len()).step_by(wave).map(|start| {
            let rows: Vec<usize> = (start..self.len().min(start + wave)).collect();
            runtime.parallel(|| Ok(rows.par_chunks(block).map(prepare_block).collect::<Vec<Result<_>>>()))
        });
        let consume_wave = |wave: Result<Vec<Result<(T, usize)>>>| {
            wave?.into_iter().try_for_each(|block| block.and_then(|(block, rows)| consume(block, rows)))
        };
        // One of the engine's own threads must not wait for a wave that only it could prepare.
        if self.len() <= wave || rayon::current_thread_index().is_some() {
            return waves.try_for_each(consume_wave);
        }
        std::thread::scope(|scope| {
            let (sender, prepared) = mpsc::sync_channel(0);
            scope.spawn(move || waves.all(|wave| sender.send(wave).is_ok()));
            prepared.into_iter().try_for_each(consume_wave)
        })
    }

    pub(super) fn rows_in_a_block(&self) -> usize {
        // However short a trace is, its header takes the room of 60 samples.
        (SAMPLES_IN_A_BLOCK / (self.sampling.count + 60)).max(1)
    }
}
