//! Traces laid out on a grid of bins, and work on their neighbours a tile of it at a time.

use std::ops::Range;

use rayon::prelude::*;

use super::{SampleStore, Traces};
use crate::array::{Array, Axis, blank, elements};
use crate::error::Result;
use crate::runtime::Runtime;

/// With fewer lines in a tile, too many of them would be its neighbours'.
const FEWEST_LINES: usize = 16;

/// The trace in each bin, in row-major order. A section has the shape `[1, traces]`.
pub struct Bins {
    pub shape: [usize; 2],
    pub rows: Vec<Option<usize>>,
}

/// What work on a tile needs.
#[derive(Clone, Copy)]
pub struct Needs {
    /// How many bins away a result's inputs may lie.
    pub reach: usize,
    /// Tiles start at multiples of this, and `reach` is one too.
    pub grain: usize,
    /// How many times its own size a tile takes while it is worked on.
    pub copies: usize,
}

/// Along one axis, the bins that a tile gives results for, and those that it needs for them.
#[derive(Clone)]
pub struct Stretch {
    pub own: Range<usize>,
    pub needed: Range<usize>,
}

impl Stretch {
    /// Where its own bins lie among those that it needs.
    pub fn within(&self) -> Range<usize> {
        self.own.start - self.needed.start..self.own.end - self.needed.start
    }
}

impl Needs {
    /// Cuts each axis so that a tile of traces of `count` samples takes `bytes` at most, if its reach allows.
    pub fn cut(self, shape: [usize; 2], count: usize, bytes: u64) -> [Vec<Stretch>; 2] {
        let Self { reach, grain, copies } = self;
        let most = bytes as usize / (4 * copies * count);
        let mut size = shape;
        while (size[0] + 2 * reach).min(shape[0]) * (size[1] + 2 * reach).min(shape[1]) > most {
            // Whole lines are read the most quickly.
            let axis = usize::from(size[0] <= FEWEST_LINES && size[0] < size[1]);
            if size[axis] <= 2 * reach.max(grain) {
                break;
            }
            size[axis] = size[axis].div_ceil(2).next_multiple_of(grain);
        }
        [0, 1].map(|axis| {
            let stretch = |start: usize| {
                let end = shape[axis].min(start + size[axis]);
                Stretch { own: start..end, needed: start.saturating_sub(reach)..shape[axis].min(end + reach) }
            };
            (0..shape[axis]).step_by(size[axis].max(1)).map(stretch).collect()
        })
    }
}

impl Bins {
    /// The traces side by side in their order. A dead one leaves its bin empty.
    pub fn in_order(runtime: &Runtime, traces: &Traces) -> Result<Self> {
        let rows = traces.dead(runtime)?.into_iter().enumerate().map(|(row, dead)| (!dead).then_some(row));
        Ok(Self { shape: [1, traces.len()], rows: rows.collect() })
    }

    /// Whether each bin has a trace.
    pub fn live(&self) -> Vec<bool> {
        self.rows.iter().map(Option::is_some).collect()
    }

    fn part(&self, [lines, along]: [Range<usize>; 2]) -> Self {
        let shape = [lines.len(), along.len()];
        let rows = lines.flat_map(|line| &self.rows[line * self.shape[1]..][along.clone()]);
        Self { shape, rows: rows.copied().collect() }
    }

    /// The samples as `[i, j, time]`, with `fill` in the empty bins.
    pub fn read(&self, runtime: &Runtime, traces: &Traces, fill: f32) -> Result<Array> {
        let (count, block) = (traces.sampling.count, traces.rows_in_a_block());
        let shape = [self.shape[0], self.shape[1], count];
        let mut samples = blank::<f32>(runtime, &shape)?;
        let read = |(mut samples, bins): (&mut [f32], &[Option<usize>])| {
            runtime.check_interrupt()?;
            for run in bins.chunk_by(|a, b| a.is_some() == b.is_some()) {
                let samples = samples.split_off_mut(..run.len() * count).expect("each bin has its samples");
                match run[0] {
                    Some(_) => {
                        traces.read_samples(&Vec::from_iter(run.iter().flatten().copied()), samples)?
                    }
                    None => samples.fill(fill),
                }
            }
            Ok(())
        };
        runtime.parallel(|| {
            samples.par_chunks_mut(block * count).zip(self.rows.par_chunks(block)).try_for_each(read)
        })?;
        let axes = vec![Axis::default(), Axis::default(), traces.sampling.axis()];
        Array::from_shape(&shape, samples)?.with_axes(axes)
    }

    /// The traces with the samples that `work` makes of each tile `[i, j, time]`, whose empty bins hold zeros.
    /// A trace that is in no bin becomes zeros.
    pub fn map_tiles(
        &self,
        runtime: &Runtime,
        traces: &Traces,
        label: &str,
        needs: Needs,
        work: impl Fn(Array, &Self) -> Result<Array>,
    ) -> Result<Traces> {
        let count = traces.sampling.count;
        let mut store = SampleStore::new(runtime, traces.len(), count)?;
        // The result takes a quarter of the memory, and the input may take another.
        let [down, across] = needs.cut(self.shape, count, runtime.memory() / 2);
        let tiles = down.len() * across.len();
        let progress = (tiles > 1).then(|| runtime.progress(label, tiles as u64));
        for (lines, along) in down.iter().flat_map(|lines| across.iter().map(move |along| (lines, along))) {
            let tile = self.part([lines.needed.clone(), along.needed.clone()]);
            if tile.rows.iter().any(Option::is_some) {
                let result = work(tile.read(runtime, traces, 0.0)?, &tile)?.host::<f32>(runtime)?;
                for line in lines.within() {
                    let mut bin = line * tile.shape[1] + along.within().start;
                    let own = &tile.rows[bin..][..along.own.len()];
                    for run in own.chunk_by(|a, b| a.map(|row| row + 1) == *b) {
                        if let Some(row) = run[0] {
                            store.write(row, &elements(&result)[bin * count..][..run.len() * count])?;
                        }
                        bin += run.len();
                    }
                }
            }
            progress.iter().for_each(|progress| progress.advance(1));
        }
        Ok(traces.with_store(store, traces.sampling.clone()))
    }
}
