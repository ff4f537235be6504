//! One pass over the samples: which traces are live, which are muted, and whether all are finite.

use std::sync::atomic::{AtomicI32, Ordering};

use rayon::prelude::*;

use super::positions::Positions;
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::units::rounded;
use crate::traces::Traces;

/// A block stays in a core's cache between being read and being scanned.
const BLOCK_SAMPLES: usize = 1 << 16;
const BLOCKS_PER_TASK: usize = 8;
const INFINITY_BITS: i32 = f32::INFINITY.to_bits() as i32;

pub struct Census {
    /// By row.
    pub live: Vec<bool>,
    /// By row: the time at which a top mute ends, or 0.
    pub mutes: Vec<f32>,
    pub peak: f32,
}

impl Census {
    pub fn take(
        runtime: &Runtime,
        data: &Traces,
        positions: &Positions,
        mut mutes: Vec<f32>,
    ) -> Result<Self> {
        let mut live = vec![false; data.len()];
        for &row in positions.rows.iter().chain(positions.strays.iter().map(|(row, _)| row)) {
            live[row as usize] = true;
        }
        let block = (BLOCK_SAMPLES / data.sampling().count).max(1);
        let task = block * BLOCKS_PER_TASK;
        let progress = runtime.progress("checking traces", data.len() as u64);
        let tasks = live.par_chunks_mut(task).zip(mutes.par_chunks_mut(task)).enumerate();
        let peaks = tasks.map_init(Vec::new, |buffer, (index, (live, mutes))| {
            let mut peak = 0;
            for (k, (live, mutes)) in live.chunks_mut(block).zip(mutes.chunks_mut(block)).enumerate() {
                runtime.check_interrupt()?;
                peak = peak.max(scan(data, index * task + k * block, live, mutes, buffer)?);
            }
            progress.advance(live.len() as u64);
            Ok(peak)
        });
        let peak = AtomicI32::new(0);
        // The first fault, rather than whichever a thread meets soonest.
        let fault = peaks.find_map_first(|found: Result<i32>| {
            found.map(|bits| peak.fetch_max(bits, Ordering::Relaxed)).err()
        });
        match fault {
            Some(error) => Err(error),
            None => Ok(Self { live, mutes, peak: f32::from_bits(peak.into_inner() as u32) }),
        }
    }
}

/// Reads the traces marked in `live`, from row `start`, and unmarks those of zeros. Gives the peak's bits.
fn scan(
    data: &Traces,
    start: usize,
    live: &mut [bool],
    mutes: &mut [f32],
    buffer: &mut Vec<f32>,
) -> Result<i32> {
    let sampling = data.sampling();
    let dt = sampling.interval()?;
    let rows: Vec<usize> = (start..).zip(&*live).filter(|(_, live)| **live).map(|(row, _)| row).collect();
    buffer.resize(rows.len() * sampling.count, 0.0);
    data.read_samples(&rows, buffer)?;
    let mut peak = 0;
    for (&row, trace) in rows.iter().zip(buffer.chunks_exact(sampling.count)) {
        let bits = peak_bits(trace);
        if bits >= INFINITY_BITS {
            let k = trace.iter().take_while(|sample| sample.is_finite()).count();
            let time = rounded(sampling.t0 + k as f64 * dt, 6);
            bail!("{} holds {} at sample {k} ({time} s)", data.describe(row), trace[k];
                hint: "leave the trace out, or mark it as dead by setting its `trid` to 2");
        }
        peak = peak.max(bits);
        live[row - start] = bits > 0;
        let mute = &mut mutes[row - start];
        // The header is in whole milliseconds, so the last sample before it may be live.
        let zeros = (((f64::from(*mute) - sampling.t0) / dt - 0.5) as usize).min(trace.len());
        if *mute > 0.0 && (zeros == 0 || peak_bits(&trace[..zeros]) > 0) {
            *mute = 0.0;
        }
    }
    Ok(peak)
}

/// Magnitudes order as their bits do, with NaN above infinity, and an integer maximum vectorises.
fn peak_bits(samples: &[f32]) -> i32 {
    pulp::Arch::new().dispatch(
        #[inline(always)]
        || samples.iter().fold(0, |peak, sample| peak.max(sample.to_bits() as i32 & i32::MAX)),
    )
}
