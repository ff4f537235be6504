//! Carries a plan out: slab by slab and class by class, with every device drawing traces from one queue.

use std::time::Instant;

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::bank::Bank;
use super::parcel::{Conditioner, Parcel, Spread};
use super::plan::{OffsetClass, PlacedTrace, Plan};
use super::slab::{Line, Slab, TILE, Tiling, Timeline};
use super::{cpu, gpu};
use crate::error::{Error, Result};
use crate::runtime::queue::{Job, Queue, Worker};
use crate::runtime::{Crew, Device, DeviceShare, Event, Runtime, Timing, units};
use crate::traces::{SampleStore, Traces};

/// Contributions in a parcel: about a fiftieth of a second for one core.
const PARCEL_CONTRIBUTIONS: f64 = 4e7;

/// What every device is told about a migration.
pub struct Setup<'a> {
    pub runtime: &'a Runtime,
    pub plan: &'a Plan,
    pub bank: Bank,
    pub timeline: Timeline,
    /// The mean number of image samples within a trace's radius.
    reach: f64,
    pub longest_offset: f32,
    traces: usize,
}

/// One offset class summed into one slab.
#[derive(Clone, Copy)]
pub struct Pass<'a> {
    pub slab: &'a Slab,
    pub class: &'a OffsetClass,
}

impl<'a> Setup<'a> {
    pub fn new(runtime: &'a Runtime, plan: &'a Plan) -> Result<Self> {
        if plan.curved {
            scattered(plan.columns.len(), if plan.velocity_is_lateral() { 200 } else { 1 })
                .any(|column| plan.layering(column).warn_if_impossible(runtime, plan.dt));
        }
        let timeline = Timeline::new(plan);
        let traces = plan.classes.iter().map(|class| class.traces.len()).sum();
        let length = |trace: &PlacedTrace| {
            (trace.source[0] - trace.receiver[0]).hypot(trace.source[1] - trace.receiver[1])
        };
        let longest_offset =
            plan.classes.iter().flat_map(|class| &class.traces).map(length).fold(0.0, f32::max);
        let reach = runtime.parallel(|| Ok(mean_reach(plan, traces)))?;
        Ok(Self { runtime, plan, bank: Bank::new(plan), timeline, reach, longest_offset, traces })
    }

    pub fn contributions(&self) -> f64 {
        self.reach * self.traces as f64
    }

    /// The image, in rows of `column * classes + class`. `start` is when the migration began, for the report.
    pub fn sum(&self, data: &Traces, crew: &Crew, start: Instant) -> Result<SampleStore> {
        let Self { runtime, plan, timeline, .. } = *self;
        let mut store = SampleStore::new(runtime, plan.columns.len() * plan.classes.len(), plan.samples)?;
        let tiling = Tiling::new(plan.shape);
        let tile_bytes = TILE * (4 * timeline.length() + timeline.table_bytes(plan));
        let mut tiles = ((runtime.memory() / 4).min(1 << 30) as usize / tile_bytes).clamp(1, tiling.tiles());
        let mut gpus = self.start_gpus(crew, &mut tiles)?;
        let mut cpu = crew.cpu.map(|vectors| cpu::Summer::new(self, vectors));
        // Slabs of one size, rather than a last one too small to keep the devices busy.
        let slabs = tiling.tiles().div_ceil(tiles);
        let tiles = tiling.tiles().div_ceil(slabs);

        let on_cores: Vec<bool> =
            gpus.iter().map(gpu::Summer::is_software).chain(cpu.as_ref().map(|_| true)).collect();
        let steps = (self.traces * tiling.tiles()) as u64;
        let mut queue = Queue::new(runtime, runtime.progress("migrate", steps), &on_cores);
        let conditioner = Conditioner::new(plan);
        let mut lines = Vec::new();
        for columns in tiling.slabs(tiles) {
            let slab = runtime.parallel(|| Ok(Slab::new(self, columns)))?;
            gpus.iter_mut().for_each(gpu::Summer::forget_slab);
            for (index, class) in plan.classes.iter().enumerate() {
                lines.clear();
                let zeros = rayon::iter::repeat_n(Line::zeroed(), slab.columns.len() * timeline.groups);
                runtime.parallel(|| {
                    lines.par_extend(zeros);
                    Ok(())
                })?;
                let image: &mut [f32] = bytemuck::cast_slice_mut(&mut lines);
                let traces = within_range(&slab, class);
                let pass = Pass { slab: &slab, class };
                let mut workers: Vec<Worker<Parcel>> = Vec::new();
                workers.extend(gpus.iter_mut().map(|gpu| gpu.worker(pass)));
                workers.extend(cpu.as_mut().map(|cpu| cpu.worker(pass, image)));
                self.share_out(
                    &mut queue,
                    pass,
                    &traces,
                    &|traces| conditioner.parcel(data, traces),
                    workers,
                )?;
                for gpu in &mut gpus {
                    gpu.move_sums_to(image)?;
                }
                self.store_columns(&conditioner, &slab, index, image, &mut store)?;
            }
        }

        let devices = gpus.iter().map(gpu::Summer::traffic).chain(cpu.as_ref().map(cpu::Summer::traffic));
        let devices =
            devices.zip(queue.shares()).map(|(device, share)| DeviceShare { share, ..device }).collect();
        drop(queue);
        self.report(Timing { operation: "migrate".to_owned(), elapsed: start.elapsed(), devices }, slabs);
        Ok(store)
    }

    /// Sets each GPU up for slabs of `tiles` tiles, lowering that number until all can hold one.
    fn start_gpus(&'a self, crew: &'a Crew, tiles: &mut usize) -> Result<Vec<gpu::Summer<'a>>> {
        let mut summers = Vec::new();
        for gpu in &crew.gpus {
            match gpu::Summer::new(self, gpu, tiles) {
                Ok(summer) => summers.push(summer),
                Err(Error { message, .. }) if self.runtime.device() == Device::Auto => {
                    self.runtime.warn(format!("{message}; going on without it"));
                }
                Err(error) => return Err(error),
            }
        }
        Ok(summers)
    }

    fn share_out(
        &self,
        queue: &mut Queue,
        pass: Pass,
        traces: &[&PlacedTrace],
        parcel: &(dyn Fn(&[&PlacedTrace]) -> Result<Parcel> + Sync),
        workers: Vec<Worker<Parcel>>,
    ) -> Result<()> {
        let trace_bytes = 4 * self.bank.input_length();
        let ahead_bytes = (self.runtime.memory() / 8).min(128 << 20) as usize;
        let most = (ahead_bytes / 16 / trace_bytes).min(traces.len() / 16).clamp(1, 32);
        let cost = self.reach.min((pass.slab.columns.len() * self.plan.samples) as f64).max(1.0);
        let size = ((PARCEL_CONTRIBUTIONS / cost) as usize).clamp(1, most);
        let prepare = |piece: usize| parcel(&traces[piece * size..traces.len().min((piece + 1) * size)]);
        let job = Job {
            pieces: traces.len().div_ceil(size),
            work: size as f64 * cost,
            steps: (pass.class.traces.len() * pass.slab.tile_bounds.len()) as u64,
            ahead: ahead_bytes / (size * trace_bytes),
            prepare: &prepare,
        };
        queue.run(job, workers)
    }

    /// Turns a pass's sums into image traces.
    fn store_columns(
        &self,
        conditioner: &Conditioner,
        slab: &Slab,
        class: usize,
        sums: &mut [f32],
        store: &mut SampleStore,
    ) -> Result<()> {
        let Self { runtime, plan, timeline, .. } = *self;
        let used = timeline.lead..timeline.lead + plan.samples;
        let shared_gains = (plan.curved && !plan.velocity_is_lateral()).then(|| plan.curved_gains(class, 0));
        let finish = |velocity: &mut Vec<f32>, (sums, column): (&mut [f32], &Option<usize>)| {
            let Some(column) = *column else { return Ok(()) };
            let sums = &mut sums[used.clone()];
            plan.velocity(column, velocity);
            plan.restore_muted_fold(class, column, sums);
            if plan.curved {
                let own = shared_gains.is_none().then(|| plan.curved_gains(class, column));
                let gains = own.iter().chain(&shared_gains).flatten();
                sums.iter_mut().zip(gains).for_each(|(sum, gain)| *sum *= gain);
            }
            for (sample, (sum, &velocity)) in sums.iter_mut().zip(&*velocity).enumerate() {
                let weight = conditioner
                    .image_weight(plan.t0 / plan.dt + sample as f64, f64::from(velocity) * plan.dt);
                *sum = ((f64::from(*sum) * weight) as f32).clamp(f32::MIN, f32::MAX);
            }
            runtime.check_interrupt()
        };
        runtime.parallel(|| {
            let columns = sums.par_chunks_mut(timeline.length()).zip(&slab.columns);
            columns.try_for_each_init(|| vec![0.0; plan.samples], finish)
        })?;
        for (sums, column) in sums.chunks(timeline.length()).zip(&slab.columns) {
            if let Some(column) = column {
                store.write(column * plan.classes.len() + class, &sums[used.clone()])?;
            }
        }
        Ok(())
    }

    fn report(&self, timing: Timing, slabs: usize) {
        let seconds = timing.elapsed.as_secs_f64();
        self.runtime.notice(format!(
            "migrate: {} in {} s{}, {} contributions/s, {}",
            units::counted(self.traces, "trace"),
            units::rounded(seconds, 3),
            if slabs > 1 { format!(" and {slabs} slabs") } else { String::new() },
            units::large(self.contributions() / seconds),
            timing.places(),
        ));
        self.runtime.report(Event::Finished(&timing));
    }
}

fn within_range<'a>(slab: &Slab, class: &'a OffsetClass) -> Vec<&'a PlacedTrace> {
    class
        .traces
        .iter()
        .filter(|&trace| slab.bounds.distance2(Spread::from(trace).midpoint) < slab.range2)
        .collect()
}

/// Indexes spread evenly below `count`, in a pattern that no regular geometry shares.
pub fn scattered(count: usize, most: usize) -> impl Iterator<Item = usize> {
    (0..count.min(most)).map(move |index| match count <= most {
        true => index,
        false => ((index as f64 * 0.618_033_988_749_895).fract() * count as f64) as usize,
    })
}

/// Estimated to a percent or two from a sample of the traces and of the columns.
fn mean_reach(plan: &Plan, traces: usize) -> f64 {
    let sample = |class: &OffsetClass| {
        let most = (1000 * class.traces.len()).div_ceil(traces.max(1));
        scattered(class.traces.len(), most)
            .map(|index| Spread::from(&class.traces[index]).midpoint)
            .collect::<Vec<_>>()
    };
    let midpoints: Vec<[f32; 2]> = plan.classes.iter().flat_map(sample).collect();
    let columns: Vec<usize> = scattered(plan.columns.len(), 200).collect();
    let reached = |&column: &usize| {
        let mut radii = vec![0.0; plan.samples];
        plan.velocity(column, &mut radii);
        for (sample, value) in radii.iter_mut().enumerate() {
            *value = plan.radius(*value, (plan.t0 + sample as f64 * plan.dt) as f32);
        }
        radii.sort_by(|a, b| b.total_cmp(a));
        let [x, y] = plan.columns[column];
        let distances = midpoints.iter().map(|midpoint| (midpoint[0] - x).hypot(midpoint[1] - y));
        distances.map(|distance| radii.partition_point(|&radius| radius > distance)).sum::<usize>()
    };
    let pairs = (midpoints.len() * columns.len()).max(1);
    columns.par_iter().map(reached).sum::<usize>() as f64 / pairs as f64 * plan.columns.len() as f64
}
