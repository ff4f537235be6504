//! Migration of a stack by Fourier transforms. Across the traces each wavenumber is a problem of its own: a complex
//! signal in time, which a method turns into one in vertical time.
//!
//! A cube is transformed along its second axis a few lines at a time, then along its first a few planes at a time,
//! so that what lies between may be in a scratch file. Times are in samples, and frequencies in cycles a sample.

mod phase_shift;
mod stolt;

use std::ops::Range;
use std::time::Instant;

use num_complex::Complex32;
use rayon::prelude::*;

use super::layering::Layering;
use super::plan::{Plan, Stack};
use super::{Method, Options};
use crate::array::{self, Array, elements};
use crate::error::{Result, bail};
use crate::runtime::gpu::Gpu;
use crate::runtime::{Runtime, units};
use crate::signal::fft::{Along, Kind, Norm, next_fast_len, transform};
use crate::traces::{SampleSource, SampleStore, Traces};
use phase_shift::PhaseShift;
use stolt::Stolt;

/// The padding stops at so many times an axis, or so many bins if that is more: on a line, and over an area.
/// What still wraps round is by then spread too thin to see.
const MOST_PADDING: [[usize; 2]; 2] = [[8, 4096], [2, 256]];
/// Arrays of one block's size that exist at once.
const COPIES: usize = 6;
const MOST_BLOCK_BYTES: usize = 2 << 30;
/// Of the spectra in time that are worked on at once.
const MOST_PIECE_BYTES: usize = 64 << 20;
/// Samples that one thread reads at a time.
const TASK: usize = 1 << 16;

/// A method's part of the work.
trait Continuation: Sync {
    /// The length of a signal, and of its transform in time.
    fn lengths(&self) -> [usize; 2];

    /// From the samples of a trace that are not before time zero to a signal.
    fn enter(&self, trace: &[f32], signal: &mut [f32]) {
        signal.copy_from_slice(trace);
    }

    fn leave(&self, signal: &[f32], trace: &mut [f32]) {
        trace.copy_from_slice(signal);
    }

    /// From the spectra `[row, frequency]` of signals with these squared wavenumbers, to images `[row, time]`.
    fn image(&self, runtime: &Runtime, spectra: &Array, wavenumbers2: &Array) -> Result<Array>;
}

struct Transforms<'a> {
    runtime: &'a Runtime,
    plan: &'a Plan,
    stack: Stack,
    method: Box<dyn Continuation>,
    /// Bins along each axis, with the padding.
    padded: [usize; 2],
    /// Samples before time zero, which are left out.
    early: usize,
    /// A power of two that brings the samples near 1, so that no sum overflows.
    scale: f32,
}

/// The image, with a row for each column.
pub fn migrate(
    runtime: &Runtime,
    data: &Traces,
    plan: &Plan,
    options: &Options,
    start: Instant,
) -> Result<SampleStore> {
    let name = options.method.name();
    let stack = runtime.parallel(|| Stack::new(runtime, plan, name))?;
    let layering = plan.mean_layering(runtime, name);
    layering.warn_if_impossible(runtime, plan.dt);
    let early = (-plan.t0 / plan.dt - 1e-6).ceil().max(0.0) as usize;
    let Layering { layers, above } = &layering;
    let (layers, count) = (&layers[if *above > 0 { 0 } else { early }..], plan.samples - early);
    // The taper is `5 - taper_rate * tan(dip)`, as Kirchhoff's is.
    let taper_rate = (5.0 * (90.0 - options.max_dip).to_radians().tan()) as f32;
    let method: Box<dyn Continuation> = match options.method {
        Method::Stolt => Box::new(Stolt::new(layers, count, plan.dt, taper_rate)?),
        _ => Box::new(PhaseShift::new(layers, count, plan.dt, taper_rate)),
    };

    // Nothing moves farther than this, and so nothing that leaves one edge comes in at the other.
    let fastest = layers.iter().fold(0.0, |most, layer| layer.rms2.max(most)).sqrt();
    let reach = fastest * layers[layers.len() - 1].base * plan.dt / 2.0 * options.max_dip.to_radians().sin();
    let [times, least] = MOST_PADDING[usize::from(stack.shape[0] > 1)];
    let padded = [0, 1].map(|axis| {
        let (count, needed) = (stack.shape[axis], (reach * stack.wavevectors[axis].norm()) as usize);
        if count == 1 {
            1
        } else {
            next_fast_len(count + (needed.saturating_add(8)).min(least.max(times * count)))
        }
    });
    let scale = (-f64::from(plan.peak).log2().round().clamp(-100.0, 100.0)).exp2() as f32;
    let image = Transforms { runtime, plan, stack, method, padded, early, scale }.run(data)?;

    let bins = if padded[0] == 1 { padded[1].to_string() } else { format!("{} x {}", padded[0], padded[1]) };
    runtime.notice(format!(
        "migrate: {} in {} s by \"{name}\", padded to {bins} bins",
        units::counted(plan.classes[0].traces.len(), "trace"),
        units::rounded(start.elapsed().as_secs_f64(), 3),
    ));
    Ok(image)
}

impl Transforms<'_> {
    fn run(&self, data: &Traces) -> Result<SampleStore> {
        let Self { runtime, plan, padded, .. } = *self;
        let (lines, planes, length) = (self.stack.shape[0], padded[1] / 2 + 1, self.method.lengths()[0]);
        let [line_bytes, plane_bytes] = [planes, padded[0]].map(|rows| 8 * rows * length);
        let room = runtime.memory() as usize / 2 / COPIES;
        if line_bytes.max(plane_bytes) > 2 * room {
            let [needed, allowed] = [COPIES * line_bytes.max(plane_bytes), runtime.memory() as usize]
                .map(|bytes| units::bytes(bytes as f64));
            bail!("one padded line of the stack takes {needed} to transform, and memory is limited to {allowed}";
                hint: "raise --memory, migrate it in parts that overlap, or use the default method, \"kirchhoff\"");
        }
        let room = room.min(MOST_BLOCK_BYTES);
        let mut image = SampleStore::new(runtime, plan.columns.len(), plan.samples)?;
        let progress = runtime.progress("migrate", (planes * padded[0]) as u64);
        let migrate =
            |spectra, planes| self.migrate_planes(spectra, planes, &|rows| progress.advance(rows as u64));
        if lines == 1 || planes * plane_bytes <= room {
            let spectra = self.read_lines(data, 0..lines)?;
            self.write_lines(migrate(spectra, 0..planes)?, 0, &mut image)?;
            return Ok(image);
        }

        // Its rows are `[line, plane]`.
        let mut between = SampleStore::new(runtime, lines * planes, 2 * length)?;
        let load = |between: &SampleStore, lines: Range<usize>, some: Range<usize>| {
            let shape = [lines.len(), some.len(), length];
            let rows: Vec<usize> =
                lines.flat_map(|line| some.clone().map(move |plane| line * planes + plane)).collect();
            let mut values = array::blank::<Complex32>(runtime, &shape)?;
            let size = (TASK / length).max(1);
            runtime.parallel(|| {
                let tasks = rows.par_chunks(size).zip(values.par_chunks_mut(size * length));
                tasks.try_for_each(|(rows, values)| {
                    between.read_samples(rows, bytemuck::cast_slice_mut(values))
                })
            })?;
            Array::from_shape(&shape, values)
        };
        let save = |between: &mut SampleStore, spectra: Array, [line, plane]: [usize; 2]| {
            let values = spectra.host::<Complex32>(runtime)?;
            let mut lines = (line..).zip(elements(&values).chunks(spectra.shape()[1] * length));
            lines.try_for_each(|(line, values)| {
                between.write(line * planes + plane, bytemuck::cast_slice(values))
            })
        };
        for some in blocks(lines, room / line_bytes) {
            save(&mut between, self.read_lines(data, some.clone())?, [some.start, 0])?;
        }
        for some in blocks(planes, room / plane_bytes) {
            let spectra = migrate(load(&between, 0..lines, some.clone())?, some.clone())?;
            save(&mut between, spectra, [0, some.start])?;
        }
        for some in blocks(lines, room / line_bytes) {
            self.write_lines(load(&between, some.clone(), 0..planes)?, some.start, &mut image)?;
        }
        Ok(image)
    }

    /// The signals of some lines, transformed along each: `[line, plane, time]`.
    fn read_lines(&self, data: &Traces, lines: Range<usize>) -> Result<Array> {
        let (runtime, samples) = (self.runtime, self.plan.samples);
        let shape = [lines.len(), self.stack.shape[1], self.method.lengths()[0]];
        let (size, mut signals) = ((TASK / samples).max(1), array::blank::<f32>(runtime, &shape)?);
        let read = |(task, signals): (usize, &mut [f32])| {
            let (first, count) = (lines.start * shape[1] + task * size, signals.len() / shape[2]);
            let (mut sums, mut recorded) = (vec![0.0; count * samples], Vec::new());
            for shares in self.stack.shares(first..first + count).chunks(size) {
                recorded.resize(shares.len() * samples, 0.0);
                data.read_samples(&shares.iter().map(|share| share.row).collect::<Vec<_>>(), &mut recorded)?;
                for (share, trace) in shares.iter().zip(recorded.chunks(samples)) {
                    let (sum, weight) =
                        (&mut sums[(share.column - first) * samples..], self.scale * share.weight);
                    sum.iter_mut().zip(trace).for_each(|(sum, sample)| *sum += weight * sample);
                }
            }
            for (sum, signal) in sums.chunks(samples).zip(signals.chunks_mut(shape[2])) {
                self.method.enter(&sum[self.early..], signal);
            }
            runtime.check_interrupt()
        };
        runtime.parallel(|| signals.par_chunks_mut(size * shape[2]).enumerate().try_for_each(read))?;
        along(runtime, &Array::from_shape(&shape, signals)?, Kind::Rfft, 1, self.padded[1])?.computed(runtime)
    }

    /// Migrates `[line, plane, time]`, which holds every line of some planes. `done` hears of each piece's rows.
    fn migrate_planes(&self, spectra: Array, planes: Range<usize>, done: &dyn Fn(usize)) -> Result<Array> {
        let Self { runtime, padded, .. } = *self;
        let ([length, period], shape) = (self.method.lengths(), [padded[0], planes.len()]);
        let signals = along(runtime, &spectra, Kind::Fft, 0, padded[0])?.computed(runtime)?;
        drop(spectra);
        let signals = signals.reshape(&[-1, length as i64])?;
        let wavenumber2 = |row: usize| {
            let (line, plane) = (row / shape[1], planes.start + row % shape[1]);
            let signed = line as f64 - if 2 * line > padded[0] { padded[0] as f64 } else { 0.0 };
            let [first, second] = self.stack.wavevectors;
            (first * (signed / padded[0] as f64) + second * (plane as f64 / padded[1] as f64)).norm_sqr()
                as f32
        };
        let most = MOST_PIECE_BYTES.min(runtime.memory() as usize / 32) / (8 * period);
        let mut row = 0;
        let images = signals.in_pieces(runtime, 0, most, |signals| {
            let rows = row..row + signals.shape()[0];
            row = rows.end;
            let spectra = along(runtime, &signals, Kind::Fft, 1, period)?.computed(runtime)?;
            let wavenumbers2 = Array::from_vec(rows.clone().map(wavenumber2).collect());
            self.method.image(runtime, &spectra, &wavenumbers2).inspect(|_| done(rows.len()))
        })?;
        drop(signals);
        let images = images.reshape(&[shape[0], shape[1], length].map(|count| count as i64))?;
        Ok(along(runtime, &images, Kind::Ifft, 0, padded[0])?.part(0, 0..self.stack.shape[0]))
    }

    /// Turns `[line, plane, time]` back into image traces, from line `first` on.
    fn write_lines(&self, spectra: Array, first: usize, image: &mut SampleStore) -> Result<()> {
        let (runtime, samples, length) = (self.runtime, self.plan.samples, self.method.lengths()[0]);
        let columns = self.stack.shape[1];
        let signals = along(runtime, &spectra, Kind::Irfft, 1, self.padded[1])?.part(1, 0..columns);
        drop(spectra);
        let signals = signals.host::<f32>(runtime)?;
        let signals = elements(&signals);
        let mut traces = array::blank::<f32>(runtime, &[signals.len() / length, samples])?;
        runtime.parallel(|| {
            traces.par_chunks_mut(samples).zip(signals.par_chunks(length)).try_for_each(|(trace, signal)| {
                trace[..self.early].fill(0.0);
                self.method.leave(signal, &mut trace[self.early..]);
                let unscale = 1.0 / self.scale;
                trace.iter_mut().for_each(|sample| *sample = (*sample * unscale).clamp(f32::MIN, f32::MAX));
                runtime.check_interrupt()
            })
        })?;
        image.write(first * columns, &traces)
    }
}

/// One transform, which does nothing to an axis of one bin that is complex already.
fn along(runtime: &Runtime, x: &Array, kind: Kind, axis: usize, n: usize) -> Result<Array> {
    if n == 1 && matches!(kind, Kind::Fft | Kind::Ifft) {
        return Ok(x.clone());
    }
    transform(runtime, x, kind, &[Along { axis, n }], Norm::Backward)
}

/// `0..count` in even parts of at most `most`, or of one.
fn blocks(count: usize, most: usize) -> impl Iterator<Item = Range<usize>> {
    let size = count.div_ceil(count.div_ceil(most.max(1)));
    (0..count).step_by(size).map(move |start| start..count.min(start + size))
}

/// Gives a shader the rows of `spectra` and of `wavenumbers2` in pieces: as many as a binding holds, and `most`.
fn in_bindings(
    runtime: &Runtime,
    gpu: &Gpu,
    [spectra, wavenumbers2]: [&Array; 2],
    most: usize,
    work: impl Fn([Array; 2]) -> Result<Array>,
) -> Result<Array> {
    let mut row = 0;
    spectra.in_pieces(
        runtime,
        0,
        most.min(gpu.binding_limit() as usize / (8 * spectra.shape()[1])),
        |piece| {
            let rows = row..row + piece.shape()[0];
            row = rows.end;
            work([piece, wavenumbers2.part(0, rows)])
        },
    )
}
