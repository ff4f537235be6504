//! Where the traces of one gather or section lie: evenly spaced places along a line, some of them empty.

use num_complex::Complex64 as Point;

use crate::array::Array;
use crate::error::{Error, Result, bail};
use crate::runtime::Runtime;
use crate::runtime::span::span;
use crate::runtime::units::{length_of, rounded};
use crate::traces::fields::FULL_TURNS;
use crate::traces::{Bins, Traces, counts_only};

/// A step that is further than this part of the spacing from a whole number of them is uneven.
const EVEN_WITHIN: f64 = 0.25;
/// With more places than this for each trace, the positions are not those of a line.
const MOSTLY_EMPTY: f64 = 8.0;
const GIVE_SPACING: &str = "as in #{ spacing: 25 }, which takes the traces in their order";

pub struct Line {
    pub spacing: f64,
    /// Of `spacing`, or "" if it is not known.
    pub unit: &'static str,
    /// In order of position.
    pub bins: Bins,
    /// In a split spread, the first place past the source.
    pub source: Option<usize>,
}

/// The place where the offsets change their sign, if they do so once.
pub fn source_of(offsets: impl Iterator<Item = (usize, f64)>) -> Option<usize> {
    let offsets = Vec::from_iter(offsets);
    let mut changes = offsets.windows(2).filter(|pair| (pair[0].1 < 0.0) != (pair[1].1 < 0.0));
    changes.next().filter(|_| changes.next().is_none()).map(|pair| pair[1].0)
}

pub fn check_spacing(spacing: Option<f64>) -> Result<()> {
    if let Some(spacing) = spacing.filter(|spacing| !(spacing.is_normal() && *spacing > 0.0)) {
        bail!("`spacing` must be a positive distance, not {spacing}");
    }
    Ok(())
}

/// The step from one trace to the next along an array's second last axis, and its unit. It may be negative.
pub fn step_of(array: &Array, spacing: Option<f64>) -> Result<(f64, &'static str)> {
    check_spacing(spacing)?;
    let axis = &array.axes()[array.axes().len() - 2];
    let length = length_of(&axis.unit);
    let unit = length.map_or("m", |length| length.1);
    let scale = length.map(|length| length.0).or((axis.unit.is_empty() && !counts_only(axis)).then_some(1.0));
    match spacing.or(scale.map(|scale| scale * axis.step)).filter(|step| step.is_normal()) {
        Some(step) => Ok((step, unit)),
        None => Err(Error::new(
            "the trace spacing is missing: the array's axis across traces is not a length",
        )
        .hint("give it, as in #{ spacing: 25 }, or give that axis a `step` and a `unit` with `with_axes`")),
    }
}

impl Line {
    /// With a `spacing`, the traces are taken in their order.
    pub fn of(runtime: &Runtime, traces: &Traces, spacing: Option<f64>, operation: &str) -> Result<Self> {
        check_spacing(spacing)?;
        let unit = if traces.length_unit() == "ft" { "ft" } else { "m" };
        let in_order = Bins::in_order(runtime, traces)?;
        let rows: Vec<usize> = in_order.rows.iter().flatten().copied().collect();
        if rows.is_empty() {
            return Ok(Self { spacing: spacing.unwrap_or(1.0), unit, bins: in_order, source: None });
        }
        let (positions, is_gather) = positions(runtime, traces, &rows)?;
        let offsets = positions.first().filter(|_| is_gather).map(|(_, offsets)| offsets);
        let line = |spacing, bins: Bins| {
            let offset = |offsets: &[f64], row: usize| offsets[rows.partition_point(|&other| other < row)];
            let places = bins.rows.iter().enumerate();
            let source = offsets.and_then(|offsets| {
                source_of(places.filter_map(|(place, row)| Some((place, offset(offsets, (*row)?)))))
            });
            Ok(Self { spacing, unit, bins, source })
        };
        if let Some(spacing) = spacing {
            return line(spacing, in_order);
        }
        let fits = positions.iter().map(|(name, at)| Fit::new(name, &rows, at));
        let Some(fit) = fits.min_by_key(|fit| (fit.clash().is_some(), !fit.is_even())) else {
            // Seismic Unix keeps a section's spacing there.
            let spacing = traces.values(runtime, "d2")?[rows[0]].abs();
            if spacing.is_normal() {
                return line(spacing, in_order);
            }
            bail!("the trace spacing is missing: neither `offset` nor the coordinates tell these traces apart";
                hint: "give the distance between traces, {GIVE_SPACING}");
        };
        let (name, spacing) = (fit.name, fit.spacing);
        let usual = format!("{} {unit}", rounded(spacing, 4));
        if let Some(pair) = fit.clash() {
            let [a, b] = pair.map(|row| traces.describe(row));
            bail!("{a} and {b} are less than half a step apart by {name}, where the usual step is {usual}";
                hint: "give one evenly spaced gather at a time; or give the distance between traces, {GIVE_SPACING}");
        }
        let widest = fit.steps.iter().copied().fold(0.0, f64::max);
        if fit.steps.iter().sum::<f64>() > MOSTLY_EMPTY * rows.len() as f64 {
            let after = fit.steps.iter().position(|&step| step == widest).unwrap_or(0);
            bail!("{} lies {} {unit} from its neighbour by {name}, where the usual step is {usual}",
                traces.describe(fit.rows[after + 1]), rounded(widest * spacing, 4);
                hint: "correct or leave out what lies far off; or give the distance between traces, {GIVE_SPACING}");
        }
        if !fit.is_even() && runtime.is_news(&format!("{operation} met uneven traces")) {
            runtime.warn(format!("{operation}: the traces are unevenly spaced by {name}, and are taken to lie a whole number of steps of {usual} apart"));
        }
        let mut places = vec![Some(fit.rows[0])];
        for (step, &row) in fit.steps.iter().zip(&fit.rows[1..]) {
            places.resize(places.len() + step.round() as usize - 1, None);
            places.push(Some(row));
        }
        line(spacing, Bins { shape: [1, places.len()], rows: places })
    }
}

/// How well one kind of position suits an even spacing.
struct Fit {
    name: &'static str,
    /// In order of position.
    rows: Vec<usize>,
    spacing: f64,
    /// From each to the next, in spacings.
    steps: Vec<f64>,
}

impl Fit {
    /// The positions must not all be equal.
    fn new(name: &'static str, rows: &[usize], positions: &[f64]) -> Self {
        let mut order: Vec<(f64, usize)> = positions.iter().copied().zip(rows.iter().copied()).collect();
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        let steps: Vec<f64> = order.windows(2).map(|pair| pair[1].0 - pair[0].0).collect();
        // Missing traces only lengthen steps, and a mean undoes the rounding of headers.
        let short = quantile(steps.iter().copied().filter(|&step| step > 0.0), 0.25);
        let single = || steps.iter().filter(|&step| (0.6 * short..1.6 * short).contains(step));
        let spacing = single().sum::<f64>() / single().count() as f64;
        let steps = steps.iter().map(|step| step / spacing).collect();
        Self { name, rows: order.into_iter().map(|(_, row)| row).collect(), spacing, steps }
    }

    fn clash(&self) -> Option<[usize; 2]> {
        self.steps.iter().position(|&step| step < 0.5).map(|k| [self.rows[k], self.rows[k + 1]])
    }

    /// The gap of a split spread may be any length.
    fn is_even(&self) -> bool {
        let uneven = self.steps.iter().filter(|step| (*step - step.round()).abs() > EVEN_WITHIN).count();
        uneven <= (self.steps.len() / 10).max(1)
    }
}

fn quantile(values: impl Iterator<Item = f64>, fraction: f64) -> f64 {
    let mut values: Vec<f64> = values.collect();
    let place = (fraction * values.len() as f64) as usize;
    *values.select_nth_unstable_by(place, f64::total_cmp).1
}

fn breadth(values: &[f64]) -> f64 {
    let [least, greatest] = span(values.iter().copied());
    greatest - least
}

/// One for each trace, beside what a message calls them.
type Positions = (&'static str, Vec<f64>);

/// Each way that the headers tell these traces apart, the most trusted first: offsets in a gather, and
/// midpoints in a section. Also whether they are a gather.
fn positions(runtime: &Runtime, traces: &Traces, rows: &[usize]) -> Result<(Vec<Positions>, bool)> {
    let names = ["offset", "sx", "sy", "gx", "gy", "cdpx", "cdpy", "counit"];
    let columns = traces.column_list(runtime, &names)?;
    let live = |column: &Array| column.cast::<f64>().map(|all| rows.iter().map(|&row| all[row]).collect());
    let columns: Vec<Vec<f64>> = columns.iter().map(live).collect::<Result<_>>()?;
    // Some files set the flag by mistake, with coordinates that no angle could be.
    let fits = |turn: f64| columns[1..7].iter().flatten().all(|value| value.abs() <= turn);
    let are_angles = FULL_TURNS.iter().any(|(unit, turn)| columns[7].contains(unit) && fits(*turn));
    let points = |x: usize| -> Vec<Point> {
        let point = |(&x, &y)| if are_angles { Point::ZERO } else { Point::new(x, y) };
        columns[x].iter().zip(&columns[x + 1]).map(point).collect()
    };
    let (sources, receivers, centres) = (points(1), points(3), points(5));
    let is_set = |points: &[Point]| points.iter().any(|&point| point != Point::ZERO);
    let pairs = || sources.iter().zip(&receivers);
    // A stack often has its coordinates in only one of the two, and a lone shot may really be at the origin.
    let is_one_shot = is_set(&receivers) && (is_set(&sources) || breadth(&columns[0]) > 0.0);
    let arms =
        projected(&Vec::from_iter(pairs().map(|(s, g)| if is_one_shot { g - s } else { Point::ZERO })));
    let midpoints = match is_set(&sources) && is_set(&receivers) {
        true => pairs().map(|(s, g)| (s + g) / 2.0).collect(),
        false => Vec::from_iter(pairs().map(|(s, g)| s + g)),
    };
    let (offsets, midpoints, centres) = (signed(&columns[0], &arms), walked(&midpoints), walked(&centres));
    // Along a shot the offset changes twice as fast as the midpoint.
    let is_gather = breadth(&offsets).max(breadth(&arms)) > 0.75 * breadth(&midpoints).max(breadth(&centres));
    let found = match is_gather {
        true => [("`offset`", offsets), ("their sources and receivers", arms)],
        false => [("`cdpx` and `cdpy`", centres), ("their midpoints", midpoints)],
    };
    Ok((found.into_iter().filter(|(_, at)| breadth(at).is_normal()).collect(), is_gather))
}

/// The distances along the direction in which the points spread the most, east or else north.
fn projected(points: &[Point]) -> Vec<f64> {
    let centre = points.iter().sum::<Point>() / points.len() as f64;
    let squares: Point = points.iter().map(|point| (point - centre).powi(2)).sum();
    let turn = Point::cis(-squares.arg() / 2.0);
    points.iter().map(|point| (point * turn).re).collect()
}

/// The distances along a line that may bend, though not back on itself.
fn walked(points: &[Point]) -> Vec<f64> {
    let mut distances = projected(points);
    let mut order = Vec::from_iter(0..points.len());
    order.sort_by(|&a, &b| distances[a].total_cmp(&distances[b]));
    for pair in order.windows(2) {
        distances[pair[1]] = distances[pair[0]] + (points[pair[1]] - points[pair[0]]).norm();
    }
    distances
}

/// Offsets with the signs that many files leave off a split spread: those of the `arms` from source to receiver,
/// or else negative for as long as they fall toward the source.
fn signed(offsets: &[f64], arms: &[f64]) -> Vec<f64> {
    let has_both = |values: &[f64]| values.iter().any(|&x| x < 0.0) && values.iter().any(|&x| x > 0.0);
    if has_both(offsets) {
        return offsets.to_vec();
    }
    if has_both(arms) {
        return offsets.iter().zip(arms).map(|(offset, &arm)| offset.copysign(arm)).collect();
    }
    let far: Vec<f64> = offsets.iter().map(|offset| offset.abs()).collect();
    let nearest = far.windows(2).take_while(|pair| pair[1] < pair[0]).count();
    let rises = far[nearest..].windows(2).skip(1).all(|pair| pair[1] > pair[0]);
    if nearest == 0 || nearest + 1 == far.len() || !rises || far[nearest + 1] < far[nearest] {
        return offsets.to_vec();
    }
    // The nearest trace belongs to the side that it is one step from.
    let step = quantile(far.windows(2).map(|pair| (pair[1] - pair[0]).abs()), 0.5);
    let misfit = |neighbour: usize| (far[neighbour] - far[nearest] - step).abs();
    let behind = nearest + usize::from(misfit(nearest - 1) <= misfit(nearest + 1));
    far.iter().enumerate().map(|(k, &far)| if k < behind { -far } else { far }).collect()
}
