//! A fixed sequence of minima and maxima that leaves the medians of several windows, one below another.
//!
//! Each row is sorted once. The rows that a run of windows share are merged once, values that cannot now be a
//! median are dropped, and each half of the run goes on from there.

use std::ops::Range;

/// A step names earlier steps by their numbers.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// The sample at a plane, row and column, counted from the first window's corner.
    Load([usize; 3]),
    Min(usize, usize),
    Max(usize, usize),
}

pub struct Network {
    /// With their numbers, in an order that keeps few values alive.
    pub steps: Vec<(usize, Step)>,
    /// The step that gives each window's median.
    pub medians: Vec<usize>,
    /// More than any step's number.
    pub numbers: usize,
}

struct Builder {
    taps: [usize; 3],
    steps: Vec<Step>,
    sorted_rows: Vec<Option<Vec<usize>>>,
    medians: Vec<usize>,
}

impl Network {
    pub fn new(taps: [usize; 3], windows: usize) -> Self {
        let sorted_rows = vec![None; windows + taps[1] - 1];
        let mut builder = Builder { taps, steps: Vec::new(), sorted_rows, medians: Vec::new() };
        let count = taps.iter().product::<usize>();
        builder.solve(0..windows, None, Vec::new(), count / 2, count);
        let Builder { steps, medians, .. } = builder;
        let mut is_needed = vec![false; steps.len()];
        medians.iter().for_each(|&median| is_needed[median] = true);
        for (number, &step) in steps.iter().enumerate().rev() {
            if let (true, Step::Min(a, b) | Step::Max(a, b)) = (is_needed[number], step) {
                (is_needed[a], is_needed[b]) = (true, true);
            }
        }
        let needed = steps.iter().copied().enumerate().filter(|&(number, _)| is_needed[number]);
        Self { steps: needed.collect(), medians, numbers: steps.len() }
    }

    /// How many windows are worth solving together.
    pub fn windows(taps: [usize; 3]) -> usize {
        if taps[1] == 1 { 1 } else { 1 << (taps[1] + 1).ilog2().min(3) }
    }
}

impl Builder {
    /// `sorted` is what remains of the rows `seen`. The median has `rank` among the `count` values not yet dropped.
    fn solve(
        &mut self,
        windows: Range<usize>,
        seen: Option<Range<usize>>,
        sorted: Vec<usize>,
        rank: usize,
        count: usize,
    ) {
        let shared = windows.end - 1..windows.start + self.taps[1];
        let is_new = |row: &usize| seen.as_ref().is_none_or(|seen| !seen.contains(row));
        let rows: Vec<_> = shared.clone().filter(is_new).map(|row| self.sorted_row(row)).collect();
        let added = self.merge_all(&rows);
        let (added, rank, count) = candidates(added, rank, count);
        let (sorted, rank, count) = candidates(self.merge(&sorted, &added), rank, count);
        if windows.len() == 1 {
            return self.medians.push(sorted[rank]);
        }
        let middle = windows.start + windows.len() / 2;
        self.solve(windows.start..middle, Some(shared.clone()), sorted.clone(), rank, count);
        self.solve(middle..windows.end, Some(shared), sorted, rank, count);
    }

    fn sorted_row(&mut self, row: usize) -> Vec<usize> {
        if let Some(sorted) = &self.sorted_rows[row] {
            return sorted.clone();
        }
        let [planes, _, columns] = self.taps;
        let load = |k: usize| vec![self.push(Step::Load([k / columns, row, k % columns]))];
        let samples: Vec<_> = (0..planes * columns).map(load).collect();
        let sorted = self.merge_all(&samples);
        self.sorted_rows[row].insert(sorted).clone()
    }

    fn merge_all(&mut self, lists: &[Vec<usize>]) -> Vec<usize> {
        if lists.len() < 2 {
            return lists.concat();
        }
        let (first, second) = lists.split_at(lists.len() / 2);
        let (first, second) = (self.merge_all(first), self.merge_all(second));
        self.merge(&first, &second)
    }

    /// Batcher's odd-even merge, for any two lengths.
    fn merge(&mut self, a: &[usize], b: &[usize]) -> Vec<usize> {
        match (a, b) {
            ([], rest) | (rest, []) => return rest.to_vec(),
            (&[a], &[b]) => return self.exchange(a, b).into(),
            _ => {}
        }
        let alternate =
            |list: &[usize], first| list.iter().skip(first).step_by(2).copied().collect::<Vec<_>>();
        let [even, odd] = [0, 1].map(|first| self.merge(&alternate(a, first), &alternate(b, first)));
        let pairs = odd.len().min(even.len() - 1);
        let mut merged = vec![even[0]];
        (0..pairs).for_each(|k| merged.extend(self.exchange(odd[k], even[k + 1])));
        merged.extend(odd[pairs..].iter().chain(&even[pairs + 1..]));
        merged
    }

    fn exchange(&mut self, a: usize, b: usize) -> [usize; 2] {
        [self.push(Step::Min(a, b)), self.push(Step::Max(a, b))]
    }

    fn push(&mut self, step: Step) -> usize {
        self.steps.push(step);
        self.steps.len() - 1
    }
}

/// Drops the ends of a sorted list that cannot have `rank` among `count` values, and renumbers what is left.
fn candidates(sorted: Vec<usize>, rank: usize, count: usize) -> (Vec<usize>, usize, usize) {
    let kept = rank.saturating_sub(count - sorted.len())..sorted.len().min(rank + 1);
    (sorted[kept.clone()].to_vec(), rank - kept.start, count - sorted.len() + kept.len())
}
