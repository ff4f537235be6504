//! Automatic picks: a supergather every so many bins, each picked alone and then compared with its neighbours.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::events::{Panel, layer};
use super::{Options, Scan, Survey, range};
use crate::array::elements;
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::units::{counted, rounded};
use crate::seismic::velocity::{Function, Keys, Pick, Picks, distinct};
use crate::traces::Data;

/// From one trial velocity to the next.
const RATIO: f64 = 1.008;
const LEAST_FOLD: usize = 6;
/// Bins whose numbers are farther apart than this are a selection, and no neighbours of one another.
const WIDEST_INCREMENT: f64 = 4.0;
/// The most bins from one place to the next by default. A selection's gathers count as so many steps apart.
const LONGEST_STEP: usize = 50;
/// A pick that differs by more than this from its neighbours' is of a multiple, a diffraction or noise.
const MOST_DISAGREEMENT: f64 = 0.04;

/// In bins: along a line, or along `iline` and `xline`.
#[derive(Clone, Copy, Debug)]
pub struct Spacing {
    pub every: Option<[usize; 2]>,
    pub supergather: Option<[usize; 2]>,
}

/// A place's numbers among those that are picked along each key.
type Node = [usize; 2];
type Functions = BTreeMap<Node, Function>;
/// With its place and its rows.
type Supergather = (Node, [f64; 2], Vec<usize>);

struct Bins {
    keys: Keys,
    /// The values that each key has.
    lines: [Vec<f64>; 2],
    /// The live traces of each bin, by its positions in those.
    rows: BTreeMap<[usize; 2], Vec<usize>>,
}

pub fn pick(runtime: &Runtime, data: &Data, spacing: &Spacing, options: &Options) -> Result<Picks> {
    let survey = Survey::new(runtime, data)?;
    let ([low, high], _) = range(&survey, options)?;
    let steps = ((high / low).ln() / RATIO.ln()).ceil().max(8.0);
    let velocities: Vec<f64> =
        (0..=steps as usize).map(|k| low * (high / low).powf(k as f64 / steps)).collect();
    let (scan, dt) = (Scan::new(&survey, &velocities, options)?, survey.sampling().interval()?);
    let bins = Bins::new(runtime, &survey)?;
    let supergathers = bins.supergathers(runtime, spacing)?;

    let (progress, mut functions, mut at_edge) =
        (runtime.progress("picking", supergathers.len() as u64), BTreeMap::new(), 0);
    for (node, place, rows) in &supergathers {
        let gather = survey.gather(runtime, rows)?;
        let sums = scan.sums(runtime, &gather)?.host::<f32>(runtime)?;
        let panel = Panel {
            sums: elements(&sums),
            velocities: &velocities,
            traces: gather.len().max(1),
            start: survey.sampling().t0 / dt,
            window: scan.window(&gather),
        };
        let peaks = panel.peaks();
        at_edge += usize::from(peaks.first().is_some_and(|best| best.is_at_edge));
        let chain = panel.chain(&peaks);
        let (times, velocities) = chain.iter().map(|peak| (peak.time * dt, peak.velocity)).unzip();
        functions.insert(*node, Function { place: *place, times, velocities });
        progress.advance(1);
    }
    let picks = smoothed(&agreeing(&functions), &velocities);
    let [low, high] = [low, high].map(|end| rounded(end, 6));
    if picks.is_empty() {
        bail!("no reflection stands out from the noise at velocities from {low} to {high}";
            hint: "look at the `semblance` of a gather; filter it, or give another `range` or a wider `supergather`");
    }
    if 2 * at_edge >= supergathers.len() {
        runtime.warn(format!(
            "pick_velocity: the clearest events lie at an end of the velocities from {low} to {high}; give a wider `range`"
        ));
    }
    let empty = functions.values().filter(|function| function.times.is_empty()).count();
    if 4 * empty > functions.len() {
        runtime.warn(format!(
            "pick_velocity: nothing stands out at {empty} of {}",
            counted(functions.len(), "place")
        ));
    }
    Ok(Picks::new(bins.keys, &picks, |row| format!("pick {row}"))?.with_length_unit(survey.length_unit()))
}

/// With no more digits than a table needs.
fn tidy(value: f64, digits: usize) -> f64 {
    rounded(value, digits).parse().unwrap_or(value)
}

impl Bins {
    fn new(runtime: &Runtime, survey: &Survey) -> Result<Self> {
        let live = survey.live_rows();
        let header =
            |name| survey.data.survey_header(runtime, name).unwrap_or_else(|_| vec![0.0; survey.data.len()]);
        let line = |values: &[f64]| distinct(live.iter().map(|&row| values[row]));
        let [cdp, iline, xline] = ["cdp", "iline", "xline"].map(header);
        let [cdps, ilines, xlines] = [&cdp, &iline, &xline].map(|values| line(values));
        let zeros = || vec![0.0; cdp.len()];
        // A line that crosses a grid, or has coordinates in these headers, passes through fewer bins than an area.
        let bins: HashSet<_> = live.iter().map(|&row| [iline[row], xline[row]].map(f64::to_bits)).collect();
        let is_area = bins.len() >= ilines.len() + xlines.len();
        let (keys, values) = match () {
            _ if is_area || bins.len() > 1 && cdps.len() == 1 => (Keys::Lines, [iline, xline]),
            _ if cdps != [0.0] => (Keys::Cdp, [cdp.clone(), zeros()]),
            _ => (Keys::None, [zeros(), zeros()]),
        };
        let (lines, mut rows) = ([0, 1].map(|k| line(&values[k])), BTreeMap::<_, Vec<usize>>::new());
        for &row in &live {
            rows.entry([0, 1].map(|k| lines[k].partition_point(|&value| value < values[k][row])))
                .or_default()
                .push(row);
        }
        if keys == Keys::None && live.len() > 4 * line(&header("offset")).len() {
            runtime.warn(format!(
                "pick_velocity: no `cdp` is set, so the {} traces are picked as one gather; `bin_midpoints` sets it",
                live.len()
            ));
        }
        Ok(Self { keys, lines, rows })
    }

    /// That of the bin which the middle trace is in, so that a survey's thin edges count for little.
    fn fold(&self) -> usize {
        let mut folds: Vec<usize> = self.rows.values().map(Vec::len).collect();
        folds.sort_unstable();
        let mut rest = folds.iter().sum::<usize>() / 2;
        let passes_middle = |fold: &usize| rest.checked_sub(*fold).map(|left| rest = left).is_none();
        folds.into_iter().find(passes_middle).unwrap_or(0)
    }

    /// Those on the thin edges are left out.
    fn supergathers(&self, runtime: &Runtime, spacing: &Spacing) -> Result<Vec<Supergather>> {
        if [spacing.every, spacing.supergather].iter().flatten().flatten().any(|&bins| bins == 0) {
            bail!("`every` and `supergather` count bins, and must be at least 1");
        }
        let fold = self.fold();
        if fold < LEAST_FOLD {
            runtime.warn(format!(
                "pick_velocity: a fold of {fold} is too little to pick velocities from, so do not trust these; \
                 it takes {LEAST_FOLD} or more traces in a bin, over a wide range of offsets"
            ));
        }
        let is_area = self.lines.iter().all(|line| line.len() > 1);
        let [first, second] = [0, 1].map(|k| {
            let [every, width] = [spacing.every, spacing.supergather].map(|bins| bins.map(|bins| bins[k]));
            stations(&self.lines[k], every, width, is_area)
        });
        let mut all = Vec::new();
        for (i, j) in first.iter().flat_map(|i| second.iter().map(move |j| (i, j))) {
            let bins = i.bins.clone().flat_map(|i| self.rows.range([i, j.bins.start]..[i, j.bins.end]));
            let rows: Vec<usize> = bins.flat_map(|bin| bin.1).copied().collect();
            all.push(([i.number, j.number], [i.place, j.place], rows));
        }
        let mut sizes: Vec<usize> = all.iter().map(|gather| gather.2.len()).collect();
        sizes.sort_unstable();
        let usual = sizes[sizes.len() * 3 / 4].max(1);
        all.retain(|gather| 5 * gather.2.len() >= 3 * usual);
        Ok(all)
    }
}

/// Where a supergather lies along one key.
struct Station {
    /// Neighbours differ in it by 1.
    number: usize,
    place: f64,
    /// Positions among the key's values.
    bins: Range<usize>,
}

/// Along a key with these rising values. `every` and `width` count its increments, so that no gap is bridged.
fn stations(line: &[f64], every: Option<usize>, width: Option<usize>, is_area: bool) -> Vec<Station> {
    let increment = line.windows(2).map(|pair| pair[1] - pair[0]).reduce(f64::min).unwrap_or(1.0);
    let steps: Vec<usize> =
        line.iter().map(|value| ((value - line[0]) / increment).round() as u32 as usize).collect();
    let last = steps[steps.len() - 1];
    let (stride, usual_width) = match increment > WIDEST_INCREMENT {
        true => (increment as u32 as usize, 1),
        false => (1, if is_area { 3 } else { 5 }),
    };
    let width = width.unwrap_or(usual_width);
    let usual = ((last + 1).saturating_mul(stride) / if is_area { 6 } else { 16 }).clamp(5, LONGEST_STEP);
    let every = every.unwrap_or(usual.div_ceil(stride).max(width)).min(last + 1);
    let margin = last % every / 2;
    let number = |step: usize| (step + (every - 1) / 2 - margin) / every;
    let station = |near: &[usize]| {
        let number = number(near[0]);
        let distance = |step: &usize| step.abs_diff(margin + number * every);
        let centre = near.iter().copied().min_by_key(distance).expect("a run is not empty");
        // At an end it narrows, so as to stay centred on its place.
        let room = centre.min(last - centre);
        let [start, place, end] =
            [centre - room.min((width - 1) / 2), centre, centre + room.min(width / 2) + 1]
                .map(|step| steps.partition_point(|&other| other < step));
        Station { number: number * stride.div_ceil(LONGEST_STEP), place: line[place], bins: start..end }
    };
    steps.chunk_by(|&a, &b| number(a) == number(b)).map(station).collect()
}

/// The places within `reach` of one, itself among them.
fn around(functions: &Functions, [a, b]: Node, reach: usize) -> impl Iterator<Item = &Function> {
    let near = move |centre: usize| centre.saturating_sub(reach)..=centre + reach;
    near(a).flat_map(move |a| near(b).filter_map(move |b| functions.get(&[a, b])))
}

/// What a function says of a time, if it has picks there.
fn opinion(function: &Function, time: f64) -> Option<f64> {
    let (first, last) = function.times.first().zip(function.times.last())?;
    (0.95 * first..1.05 * last).contains(&time).then(|| function.at(time))
}

/// Without the picks that are far from the median of their neighbours' at the same time.
fn agreeing(functions: &Functions) -> Functions {
    let kept = |(&node, function): (&Node, &Function)| {
        let agrees = |&(time, velocity): &(f64, f64)| {
            let mut all: Vec<f64> =
                around(functions, node, 2).filter_map(|other| opinion(other, time)).collect();
            all.sort_by(f64::total_cmp);
            all.len() < 3 || (velocity / all[all.len() / 2] - 1.0).abs() <= MOST_DISAGREEMENT
        };
        let picks = function.times.iter().copied().zip(function.velocities.iter().copied());
        let (times, velocities) = picks.filter(agrees).unzip();
        (node, Function { place: function.place, times, velocities })
    };
    functions.iter().map(kept).collect()
}

/// Each pick is averaged with those of the same event at the next places, and counts twice.
fn smoothed(functions: &Functions, scanned: &[f64]) -> Vec<Pick> {
    let mut picks: Vec<Pick> = Vec::new();
    for (&node, Function { place, times, velocities }) in functions {
        let mut above = None;
        for (&time, &own) in times.iter().zip(velocities) {
            let has_event =
                |other: &&Function| other.times.iter().any(|near| (near / time - 1.0).abs() < 0.05);
            let alike = around(functions, node, 1).filter(has_event).map(|other| other.at(time));
            let alike: Vec<f64> =
                alike.filter(|other| (other / own - 1.0).abs() <= MOST_DISAGREEMENT).collect();
            let velocity = (own + alike.iter().sum::<f64>()) / (1 + alike.len()) as f64;
            if above.is_none_or(|above| layer([above, [time, velocity]], scanned).is_some()) {
                above = Some([time, velocity]);
                picks.push(Pick { place: *place, time: tidy(time, 7), velocity: tidy(velocity, 5) });
            }
        }
    }
    picks
}
