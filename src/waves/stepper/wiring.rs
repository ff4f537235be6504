//! Sources, receivers and monitors as sparse sums over a scheme's buffers, for either device.

use std::f64::consts::TAU;
use std::sync::Arc;

use num_complex::Complex64;
use rayon::prelude::*;

use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::gpu::TURNS;
use crate::waves::rig::{Rig, Source};
use crate::waves::scheme::{Component, Outline};

/// Floats in a table of signals or samples.
const TABLE: usize = 4 << 20;
const SIGNALS_WORTH_THREADS: usize = 16;

/// Signals are a table with a column for each wavelet and a line for each step. Samples are another, of receivers.
pub struct Wiring {
    sources: Vec<Arc<Source>>,
    dt: f64,
    /// The time before step 0.
    start: f64,
    pub signals: usize,
    /// Lines of signals before a stretch's first, for the feeds that lag.
    pub history: usize,
    pub receivers: usize,
    /// The steps in a stretch.
    pub turns: usize,
    /// From signals to a component.
    pub inlets: Vec<Sums>,
    /// From a component to samples.
    pub outlets: Vec<Sums>,
    pub tones: Vec<Tone>,
}

/// Rows of weighted values, each for one result.
pub struct Sums {
    pub component: Component,
    /// With one more, which ends the last.
    pub rows: Vec<Row>,
    pub terms: Vec<Term>,
}

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Row {
    pub written: u32,
    pub first_term: u32,
}

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Term {
    pub read: u32,
    pub weight: f32,
}

/// A monitor, whose sums are two buffers after the scheme's own.
pub struct Tone {
    pub component: Component,
    frequency: f64,
    /// Steps between its terms.
    every: usize,
    /// The real part's buffer. The imaginary part's follows.
    pub sums: usize,
    /// Likewise, the factor's place in a stretch's signals at turn 0.
    pub factor: usize,
}

impl Tone {
    pub fn is_due(&self, step: usize) -> bool {
        (step + 1).is_multiple_of(self.every)
    }
}

impl Wiring {
    /// One rig for each of the runs that go side by side. Only a run on its own has monitors.
    pub fn new(outline: &Outline, rigs: &[Rig], start: f64) -> Self {
        let sources: Vec<_> = rigs.iter().flat_map(|rig| rig.sources.iter().cloned()).collect();
        let wavelets: usize = sources.iter().map(|source| source.wavelets.rows()).sum();
        let signals = wavelets + 2 * rigs[0].monitors.len();
        let history = sources.iter().flat_map(|source| &source.feeds).map(|feed| feed.lag).max().unwrap_or(0);

        let components = &outline.components;
        let (mut inlets, mut outlets) =
            (vec![Vec::new(); components.len()], vec![Vec::new(); components.len()]);
        let (mut signal, mut receivers) = (0, 0);
        for (member, rig) in rigs.iter().enumerate() {
            let base = |component: usize| member * outline.buffers[components[component].buffer];
            for source in &rig.sources {
                for feed in &source.feeds {
                    let read = (history - feed.lag) * signals + signal + feed.row;
                    inlets[feed.component].push(term(
                        base(feed.component) + feed.tap.index,
                        read,
                        feed.tap.weight,
                    ));
                }
                signal += source.wavelets.rows();
            }
            for receiver in &rig.receivers {
                let base = base(receiver.component);
                // A receiver on a wall has no taps, and still needs its zeros written.
                let nothing = receiver.taps.is_empty().then(|| term(receivers, 0, 0.0));
                let terms = receiver.taps.iter().map(|tap| term(receivers, base + tap.index, tap.weight));
                outlets[receiver.component].extend(terms.chain(nothing));
                receivers += 1;
            }
        }
        let gathered = |lists: Vec<Vec<(u32, Term)>>| {
            let used = components.iter().zip(lists).filter(|(_, terms)| !terms.is_empty());
            used.map(|(&component, terms)| Sums::new(component, terms)).collect()
        };

        let edge = rigs[0].band().map_or(f64::INFINITY, |band| band.edge);
        let tones = rigs[0].monitors.iter().enumerate().map(|(number, monitor)| Tone {
            component: components[monitor.component],
            frequency: monitor.frequency,
            // Twice as often as it takes to alias nothing of the sources onto the monitor's frequency.
            every: ((0.5 / ((monitor.frequency + edge) * outline.dt)) as usize).max(1),
            sums: outline.buffers.len() + 2 * number,
            factor: history * signals + wavelets + 2 * number,
        });
        Self {
            turns: (TABLE / signals.max(receivers).max(1)).clamp(1, TURNS),
            inlets: gathered(inlets),
            outlets: gathered(outlets),
            tones: tones.collect(),
            dt: outline.dt,
            sources,
            start,
            signals,
            history,
            receivers,
        }
    }

    /// The floats in a stretch's table of signals.
    pub fn table_length(&self) -> usize {
        (self.history + self.turns) * self.signals
    }

    /// The signals of the stretch that begins at step `first`.
    pub fn signals_from(&self, runtime: &Runtime, first: usize, is_threaded: bool) -> Result<Vec<f32>> {
        let (mut table, width) = (vec![0.0; self.table_length()], self.signals.max(1));
        let fill = |(number, line): (usize, &mut [f32])| {
            self.fill_line((first + number) as f64 - self.history as f64, line)
        };
        if !is_threaded || width < SIGNALS_WORTH_THREADS {
            table.chunks_exact_mut(width).enumerate().for_each(fill);
            return Ok(table);
        }
        runtime.parallel(|| {
            table.par_chunks_exact_mut(width).enumerate().for_each(fill);
            Ok(table)
        })
    }

    fn fill_line(&self, step: f64, mut line: &mut [f32]) {
        let time = self.start + step * self.dt;
        for source in &self.sources {
            let own = line.split_off_mut(..source.wavelets.rows()).expect("a column for each row");
            source.wavelets.drive(source.drive, time, self.dt, own);
        }
        for (tone, factor) in self.tones.iter().zip(line.chunks_exact_mut(2)) {
            let time = time + self.dt * if tone.component.is_half_step { 0.5 } else { 1.0 };
            let Complex64 { re, im } = Complex64::from_polar(tone.every as f64, -TAU * tone.frequency * time);
            factor.copy_from_slice(&[re as f32, im as f32]);
        }
    }
}

fn term(written: usize, read: usize, weight: f64) -> (u32, Term) {
    (written as u32, Term { read: read as u32, weight: weight as f32 })
}

impl Sums {
    fn new(component: Component, mut terms: Vec<(u32, Term)>) -> Self {
        terms.sort_by_key(|term| term.0);
        let is_first = |number: &usize| *number == 0 || terms[number - 1].0 != terms[*number].0;
        let rows = (0..terms.len())
            .filter(is_first)
            .map(|number| (terms[number].0, number))
            .chain([(0, terms.len())]);
        let rows = rows.map(|(written, first)| Row { written, first_term: first as u32 }).collect();
        Self { component, rows, terms: terms.into_iter().map(|term| term.1).collect() }
    }

    /// Hands `store` each row's place and sum.
    pub fn apply(&self, values: &[f32], store: impl FnMut(usize, f32)) {
        self.apply_rows(&self.rows, values, store);
    }

    /// Adds their sums to the places in a piece of a buffer that begins at `start`.
    pub fn add_within(&self, values: &[f32], start: usize, piece: &mut [f32]) {
        let whole = &self.rows[..self.rows.len() - 1];
        let [first, end] = [start, start + piece.len()]
            .map(|place| whole.partition_point(|row| (row.written as usize) < place));
        self.apply_rows(&self.rows[first..=end], values, |place, sum| piece[place - start] += sum);
    }

    fn apply_rows(&self, rows: &[Row], values: &[f32], mut store: impl FnMut(usize, f32)) {
        for [row, next] in rows.array_windows() {
            let terms = &self.terms[row.first_term as usize..next.first_term as usize];
            let product = |term: &Term| term.weight * values[term.read as usize];
            // Four sums, since one would wait for each addition.
            let (fours, rest) = terms.as_chunks::<4>();
            let sums = fours
                .iter()
                .fold([0.0; 4], |sums, four| std::array::from_fn(|lane| sums[lane] + product(&four[lane])));
            store(row.written as usize, sums.into_iter().chain(rest.iter().map(product)).sum());
        }
    }
}
