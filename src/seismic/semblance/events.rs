//! The reflections of one gather: its scan's peaks, and the chain of them that layers could have made.

use super::SILENCE;

/// How unlikely noise is to agree as well as a peak, as a negative logarithm. A panel has thousands of chances.
const LEAST_SURPRISE: f32 = 7.0;
/// Peaks that a chain is sought among.
const MOST_PEAKS: usize = 150;
/// A peak gains the square of its coherence over the best one's, less this.
const PRICE: f64 = 0.1;
/// Within so many windows and this fraction of its velocity, a peak that is this much weaker is another's side lobe.
const SIDE_LOBE: [f64; 3] = [3.0, 0.15, 0.6];
/// What the logarithm of a rise in interval velocity costs, and of a fall. Multiples ask for falls.
const CHANGE_COSTS: [f64; 2] = [0.2, 0.8];
/// Within so many windows, one with this fraction of another's power is its ringing, or an artefact of migrating it.
const ECHO: [f64; 2] = [6.0, 0.05];
/// Windows from one pick to the next: about two periods.
const LEAST_GAP: f64 = 2.75;
/// No layer is much slower than the slowest velocity that is scanned, or much faster than the fastest.
const BEYOND_RANGE: f64 = 1.25;

/// A scan's sums, `[velocity, 3, time]`.
pub struct Panel<'a> {
    pub sums: &'a [f32],
    /// Each a fixed ratio above the one before.
    pub velocities: &'a [f64],
    pub traces: usize,
    /// In samples: the first one's time, and the window's width.
    pub start: f64,
    pub window: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Peak {
    /// In samples from time zero.
    pub time: f64,
    pub velocity: f64,
    coherence: f64,
    power: f64,
    /// Whether it lies at the slowest or fastest velocity, and so probably beyond it.
    pub is_at_edge: bool,
}

impl Panel<'_> {
    fn count(&self) -> usize {
        self.sums.len() / (3 * self.velocities.len())
    }

    /// The semblance, the number of traces in it, and their mean power.
    fn cell(&self, row: usize, k: usize) -> [f32; 3] {
        let count = self.count();
        let [stack, energy, most] = [0, 1, 2].map(|part| self.sums[(3 * row + part) * count + k]);
        let (traces, silence) = ((most / energy).max(2.0), SILENCE as f32 * (self.traces as f32).powi(2));
        [stack / (most + silence), traces, energy / traces]
    }

    /// The mean correlation between two traces, which for noise is 0 however few they are.
    fn coherence(&self, row: usize, k: usize) -> f32 {
        let [semblance, traces, _] = self.cell(row, k);
        ((semblance * traces - 1.0) / (traces - 1.0)).max(0.0)
    }

    /// Semblance is as high on a wavelet's flanks as at its centre, so the power says when an event is.
    fn strength(&self, row: usize, k: usize) -> f32 {
        self.cell(row, k)[2] * self.coherence(row, k).powi(3)
    }

    /// How many traces agree by chance. Neighbouring gathers share their noise and their other events.
    fn chance(&self) -> f32 {
        let cells = (0..self.velocities.len())
            .step_by(4)
            .flat_map(|row| (0..self.count()).step_by(4).map(move |k| (row, k)));
        let cells = cells.map(|(row, k)| self.cell(row, k)).filter(|cell| cell[2] > 100.0 * SILENCE as f32);
        let mut agreeing: Vec<f32> = cells.map(|[semblance, traces, _]| semblance * traces).collect();
        let middle = agreeing.len() / 2;
        // Where there is no noise, the median is that of the events.
        let most = 1.0 + self.traces as f32 / 10.0;
        if middle == 0 {
            1.0
        } else {
            agreeing.select_nth_unstable_by(middle, f32::total_cmp).1.clamp(1.0, most)
        }
    }

    /// The most coherent first.
    pub fn peaks(&self) -> Vec<Peak> {
        let (count, last, least) = (self.count(), self.velocities.len() - 1, LEAST_SURPRISE * self.chance());
        let mut peaks = Vec::new();
        for (row, k) in (0..=last).flat_map(|row| (1..count.saturating_sub(1)).map(move |k| (row, k))) {
            let [semblance, traces, _] = self.cell(row, k);
            // The first test is the quicker, and the second implies it.
            if semblance * traces < least * (1.0 - semblance)
                || -(traces - 1.0) * (1.0 - semblance).ln() < least
            {
                continue;
            }
            let (strength, rows) = (self.strength(row, k), row.saturating_sub(1)..=last.min(row + 1));
            let mut around = rows.flat_map(|row| (k - 1..=k + 1).map(move |k| (row, k)));
            if around.all(|(row, k)| self.strength(row, k) <= strength) {
                peaks.push(self.refined(row, k));
            }
        }
        peaks.retain(|peak| peak.time > 0.0);
        peaks.sort_by(|a, b| b.coherence.total_cmp(&a.coherence));
        peaks.truncate(MOST_PEAKS);
        let hides = |main: &Peak, side: &Peak| {
            let apart = (side.time - main.time).abs() / self.window;
            let is_beside =
                apart < SIDE_LOBE[0] && (side.velocity / main.velocity - 1.0).abs() < SIDE_LOBE[1];
            is_beside && side.coherence < SIDE_LOBE[2] * main.coherence
                || apart < ECHO[0] && side.power < ECHO[1] * main.power && side.coherence < main.coherence
        };
        peaks.iter().filter(|side| !peaks.iter().any(|main| hides(main, side))).copied().collect()
    }

    /// At that time, the top of the parabola through the best coherence and those beside it.
    fn refined(&self, mut row: usize, k: usize) -> Peak {
        let (at, last) = (|row: usize| f64::from(self.coherence(row, k)), self.velocities.len() - 1);
        while let Some(better) =
            [row.saturating_sub(1), last.min(row + 1)].into_iter().find(|&next| at(next) > at(row))
        {
            row = better;
        }
        let is_at_edge = row == 0 || row == last;
        let [below, top, above] = [row.saturating_sub(1), row, last.min(row + 1)].map(at);
        let shift = 0.5 * (above - below) / (2.0 * top - below - above).max(f64::MIN_POSITIVE);
        let velocity = self.velocities[row] * (self.velocities[1] / self.velocities[0]).powf(shift);
        Peak {
            time: self.start + k as f64,
            velocity,
            coherence: top,
            power: self.cell(row, k)[2].into(),
            is_at_edge,
        }
    }

    /// The peaks that gain the most, after paying for each change in the interval velocity between them.
    pub fn chain(&self, peaks: &[Peak]) -> Vec<Peak> {
        let best = peaks.iter().map(|peak| peak.coherence).fold(0.0, f64::max);
        let gain = |peak: &Peak| (peak.coherence / best).powi(2) - PRICE;
        let mut peaks: Vec<Peak> =
            peaks.iter().filter(|peak| !peak.is_at_edge && gain(peak) > 0.0).copied().collect();
        peaks.sort_by(|a, b| a.time.total_cmp(&b.time));

        // For each peak, the best chain that reaches it from the surface and from each earlier peak.
        let mut links: Vec<Vec<Link>> = Vec::new();
        for peak in &peaks {
            let mut own = vec![Link { total: gain(peak), layer: peak.velocity.ln(), from: None }];
            for (k, (above, chains)) in peaks.iter().zip(&links).enumerate() {
                let layer = layer([above, peak].map(|peak| [peak.time, peak.velocity]), self.velocities);
                let is_apart = peak.time - above.time >= LEAST_GAP * self.window.max(1.0);
                let Some(layer) = layer.filter(|_| is_apart).map(f64::ln) else { continue };
                let extended = chains.iter().enumerate().map(|(chain, link)| {
                    let cost =
                        (CHANGE_COSTS[0] * (layer - link.layer)).max(CHANGE_COSTS[1] * (link.layer - layer));
                    Link { total: link.total + gain(peak) - cost, layer, from: Some((k, chain)) }
                });
                own.extend(extended.max_by(|a, b| a.total.total_cmp(&b.total)));
            }
            links.push(own);
        }
        let ends =
            links.iter().enumerate().flat_map(|(k, chains)| (0..chains.len()).map(move |chain| (k, chain)));
        let end = ends.max_by(|a, b| links[a.0][a.1].total.total_cmp(&links[b.0][b.1].total));
        let upwards = std::iter::successors(end, |&(k, chain)| links[k][chain].from);
        let mut chain: Vec<Peak> = upwards.map(|(k, _)| peaks[k]).collect();
        chain.reverse();
        chain
    }
}

/// The interval velocity between two `[time, velocity]`, if it is plausible beside the velocities that are scanned.
pub fn layer([above, below]: [[f64; 2]; 2], scanned: &[f64]) -> Option<f64> {
    let [top, base] = [above, below].map(|[time, velocity]| velocity * velocity * time);
    let plausible = scanned[0] / BEYOND_RANGE..scanned[scanned.len() - 1] * BEYOND_RANGE;
    Some(((base - top) / (below[0] - above[0])).sqrt()).filter(|layer| plausible.contains(layer))
}

struct Link {
    total: f64,
    /// The logarithm of the interval velocity just above the peak.
    layer: f64,
    /// The peak above, and which of its chains.
    from: Option<(usize, usize)>,
}
