//! How a workgroup shares a transform among its threads and its memory.

use crate::runtime::gpu::Gpu;

/// The most complex values that a thread holds.
const MOST_HELD: usize = 32;
/// Holding more than so many leaves room for fewer threads.
const EASILY_HELD: usize = 16;
/// A workgroup takes more lanes until it has about so many threads, or twice as many for columns.
const ENOUGH_THREADS: usize = 128;
/// So many complex values fill a cache line, and so many the least that memory delivers.
const CACHE_LINE: usize = 16;
pub const SECTOR: usize = 4;
/// Real parts change threads first, then imaginary ones. That halves the memory, so more workgroups run at once.
pub const CELL_BYTES: usize = size_of::<f32>();
const BANKS: usize = 32;

/// What a workgroup may use.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    pub bytes: usize,
    pub threads: usize,
}

impl Room {
    pub fn of(gpu: &Gpu) -> Self {
        let limits = &gpu.limits;
        let threads = limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
        // A kernel's tables, which are up to six times its workgroup memory, must fit in one binding.
        let bytes = u64::from(limits.max_compute_workgroup_storage_size).min(gpu.binding_limit() / 8);
        Self { bytes: bytes as usize, threads: threads.min(512) as usize }
    }
}

/// A Stockham transform with a stage for each radix. Between stages the values change threads.
#[derive(Clone, Debug)]
pub struct Layout {
    pub radices: Vec<usize>,
    /// For each lane.
    pub threads: usize,
    pub lanes: usize,
    /// Whether neighbouring threads take neighbouring lanes, which is how columns lie in memory.
    pub is_across: bool,
}

impl Layout {
    /// The best layout that fits, with at least `least_lanes` in a workgroup.
    pub fn new(size: usize, is_across: bool, least_lanes: usize, room: Room) -> Option<Self> {
        if size * least_lanes * CELL_BYTES > room.bytes {
            return None;
        }
        let splits = splits(size, MOST_HELD);
        let wanted =
            std::iter::successors(Some(if is_across { CACHE_LINE } else { 1 }), |lanes| Some(lanes / 2));
        let mut best = wanted.take_while(|&lanes| lanes >= least_lanes).find_map(|lanes| {
            let layouts = splits.iter().flat_map(|radices| {
                let counts = radices.iter().flat_map(|radix| [size / radix, (size / radix).div_ceil(2)]);
                counts.map(|threads| Self { radices: radices.clone(), threads, lanes, is_across })
            });
            layouts.filter(|layout| layout.fits(room)).min_by_key(Self::cost)
        })?;
        while best.threads * best.lanes < ENOUGH_THREADS << usize::from(is_across) {
            let wider = Self { lanes: 2 * best.lanes, ..best.clone() };
            if !wider.fits(room) {
                break;
            }
            best = wider;
        }
        Some(best)
    }

    pub fn size(&self) -> usize {
        self.radices.iter().product()
    }

    /// How many a thread does in a stage.
    pub fn butterflies(&self, radix: usize) -> usize {
        (self.size() / radix).div_ceil(self.threads)
    }

    fn held(&self) -> impl Iterator<Item = usize> {
        self.radices.iter().map(|&radix| radix * self.butterflies(radix))
    }

    fn cost(&self) -> (usize, Vec<usize>) {
        let most_held = self.held().fold(EASILY_HELD, usize::max);
        (self.held().sum::<usize>() * self.threads * most_held, self.radices.clone())
    }

    fn fits(&self, room: Room) -> bool {
        self.threads * self.lanes <= room.threads
            && self.held().all(|held| held <= MOST_HELD)
            && self.lanes * self.row() * CELL_BYTES <= room.bytes
    }

    /// The cells of memory left empty after each block that a stage writes, where the blocks would otherwise
    /// start in the same banks. `span` is the product of the earlier radices.
    pub fn gap(span: usize, radix: usize) -> usize {
        if radix.is_multiple_of(2) && span < BANKS { span } else { 0 }
    }

    /// The cells of workgroup memory from one lane to the next.
    pub fn row(&self) -> usize {
        // An inverse in the same kernel takes the radices backwards.
        let longest = |radices: &mut dyn Iterator<Item = &usize>| {
            let mut span = 1;
            let cells = radices.take(self.radices.len() - 1).map(|&radix| {
                let gap = Self::gap(span, radix);
                span *= radix;
                self.size() / span * (span + gap)
            });
            cells.max().unwrap_or(self.size())
        };
        let cells = longest(&mut self.radices.iter()).max(longest(&mut self.radices.iter().rev()));
        if !self.is_across || self.lanes == 1 {
            return cells;
        }
        // The lanes of a warp start in evenly spaced banks.
        let spacing = (BANKS / self.lanes).max(1);
        (cells.div_ceil(spacing) | 1) * spacing
    }
}

/// Every way to write `size` as a product of falling factors.
fn splits(size: usize, largest: usize) -> Vec<Vec<usize>> {
    let mut all = Vec::from_iter((size <= largest).then(|| vec![size]));
    for radix in (2..=largest.min(size / 2)).filter(|&radix| size.is_multiple_of(radix)) {
        all.extend(splits(size / radix, radix).into_iter().map(|rest| [vec![radix], rest].concat()));
    }
    all
}
