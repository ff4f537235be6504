//! Traces as a cube `[iline, xline, time]`, and a cube as the traces that it came from.

use super::fields::Field;
use super::{Bins, TraceOptions, Traces};
use crate::array::{Array, Axis};
use crate::error::{Error, Result, bail};
use crate::runtime::Runtime;
use crate::runtime::units::{bytes, counted};

/// A number 0 that lies so many increments from all the others was never set.
const UNSET_BEYOND: i64 = 10;
/// A cube with more bins than this for each trace is more likely a mistake than a survey.
const MOSTLY_EMPTY: usize = 10;

/// Each trace's two line numbers.
struct Numbers<'a> {
    traces: &'a Traces,
    keys: [&'a str; 2],
    pairs: Vec<[i64; 2]>,
    dead: Vec<bool>,
}

/// Evenly spaced line numbers.
#[derive(Clone, Copy)]
struct Lines {
    first: i64,
    increment: i64,
    count: usize,
}

impl Lines {
    /// The fewest that hold all these.
    fn holding(numbers: impl Iterator<Item = i64> + Clone) -> Option<Self> {
        let (first, last) = (numbers.clone().min()?, numbers.clone().max()?);
        let divisor = |mut a: i64, mut b: i64| {
            while a != 0 {
                (a, b) = (b % a, a);
            }
            b
        };
        let increment = numbers.fold(0, |increment, number| divisor(increment, number - first)).max(1);
        Some(Self { first, increment, count: ((last - first) / increment) as usize + 1 })
    }

    fn last(self) -> i64 {
        self.first + (self.count as i64 - 1) * self.increment
    }
}

impl<'a> Numbers<'a> {
    fn read(runtime: &Runtime, traces: &'a Traces, keys: [&'a str; 2]) -> Result<Self> {
        if keys[0] == keys[1] {
            bail!("a cube needs two different headers, not `{}` twice", keys[0]);
        }
        let mut pairs = vec![[0; 2]; traces.len()];
        for (axis, column) in traces.columns(runtime, keys)?.iter().enumerate() {
            for (row, (pair, &number)) in pairs.iter_mut().zip(&column.cast::<f64>()?).enumerate() {
                if number.fract() != 0.0 || number.abs() > 1e15 {
                    bail!("`{}` of {} is {number}, which cannot number a line", keys[axis], traces.describe(row);
                        hint: "round it to whole numbers first");
                }
                pair[axis] = number as i64;
            }
        }
        Ok(Self { traces, keys, pairs, dead: traces.dead(runtime)? })
    }

    /// Padding is often dead and has no numbers.
    fn along(&self, axis: usize) -> impl Iterator<Item = i64> + Clone {
        let numbered = self.pairs.iter().zip(&self.dead).filter(|(pair, dead)| !**dead || **pair != [0, 0]);
        numbered.map(move |(pair, _)| pair[axis])
    }

    fn lines(&self, axis: usize) -> Result<Lines> {
        let key = self.keys[axis];
        let Some(lines) = Lines::holding(self.along(axis)) else { bail!("there are no live traces") };
        let set = Lines::holding(self.along(axis).filter(|&number| number != 0));
        if let Some(set) = set.filter(|set| set.count > 1 && set.first > UNSET_BEYOND * set.increment)
            && let Some(row) =
                (0..self.pairs.len()).find(|&row| self.pairs[row][axis] == 0 && !self.dead[row])
        {
            bail!("{} has no `{key}`: it is 0 there, and {} to {} elsewhere",
                self.traces.describe(row), set.first, set.last();
                hint: "leave such traces out, as in t[t[\"{key}\"] != 0]");
        }
        Ok(lines)
    }

    fn axes(&self, lines: [Lines; 2]) -> [Axis; 2] {
        [0, 1].map(|axis| {
            Axis::new(self.keys[axis], "", lines[axis].first as f64, lines[axis].increment as f64)
        })
    }

    /// `bin_bytes` is what each bin is about to take.
    fn bins(&self, runtime: &Runtime, bin_bytes: usize) -> Result<(Bins, [Axis; 2])> {
        let lines = [self.lines(0)?, self.lines(1)?];
        let shape = lines.map(|lines| lines.count);
        let [down, across] = [0, 1].map(|axis| {
            let Lines { first, increment, .. } = lines[axis];
            format!("`{}` {first} to {} by {increment}", self.keys[axis], lines[axis].last())
        });
        let (size, len) = (shape[0] as f64 * shape[1] as f64, self.pairs.len());
        let is_sparse = size > (MOSTLY_EMPTY * len) as f64;
        let grid = format!("{down} and {across} make {size} bins for {}", counted(len, "trace"));
        let (needed, allowed) =
            (size * (bin_bytes + size_of::<Option<usize>>()) as f64, runtime.allowed_memory());
        if needed > allowed as f64 {
            bail!("{grid}, which take {}, and only {} of memory is allowed", bytes(needed), bytes(allowed as f64);
            hint: "{}", match is_sparse {
                true => "look for wrong line numbers, and leave those traces out",
                false => "select fewer lines, or a window of time, first",
            });
        }
        let mut rows = vec![None; shape[0] * shape[1]];
        for (row, pair) in self.pairs.iter().enumerate().filter(|&(row, _)| !self.dead[row]) {
            let [i, j] =
                [0, 1].map(|axis| ((pair[axis] - lines[axis].first) / lines[axis].increment) as usize);
            if let Some(other) = rows[i * shape[1] + j].replace(row) {
                return Err(self.clash(other, row));
            }
        }
        if is_sparse {
            runtime.warn(format!("{grid}, so most of the cube is empty; check the line numbers"));
        }
        Ok((Bins { shape, rows }, self.axes(lines)))
    }

    fn clash(&self, first: usize, second: usize) -> Error {
        let ([down, across], [i, j]) = (self.keys, self.pairs[first]);
        let unset = (0..2).filter(|&axis| self.along(axis).all(|number| number == 0));
        let unset: Vec<&str> = unset.map(|axis| self.keys[axis]).collect();
        if !unset.is_empty() {
            return Error::new(format!("the traces have no `{}`: it is 0 on all of them", unset.join("` or `")))
                .hint("if the file holds line numbers at other bytes, say where, as in read(path, #{ headers: #{ iline: 9, xline: 21 } })");
        }
        let [first, second] = [first, second].map(|row| self.traces.describe(row));
        Error::new(format!(
            "{first} and {second} are both at `{down}` {i}, `{across}` {j}, and a bin holds one trace"
        ))
        .hint(format!(
            "stack them first, as in stack(t, #{{ key: [\"{down}\", \"{across}\"] }}), or select one offset"
        ))
    }
}

impl Traces {
    pub const LINE_NUMBERS: [&str; 2] = ["iline", "xline"];

    /// The live traces by their `iline` and `xline`.
    pub fn bins(&self, runtime: &Runtime) -> Result<Bins> {
        Ok(self.grid(runtime)?.0)
    }

    /// As [`Self::bins`], with the line numbers as axes.
    pub fn grid(&self, runtime: &Runtime) -> Result<(Bins, [Axis; 2])> {
        Numbers::read(runtime, self, Self::LINE_NUMBERS)?.bins(runtime, 0)
    }

    /// The samples by two headers, which rise along the first two axes. A bin with no live trace holds `fill`.
    pub fn to_cube(&self, runtime: &Runtime, keys: [&str; 2], fill: f32) -> Result<Array> {
        let (bins, [down, across]) =
            Numbers::read(runtime, self, keys)?.bins(runtime, 4 * self.sampling.count)?;
        bins.read(runtime, self, fill)?.with_axes(vec![down, across, self.sampling.axis()])
    }

    /// Those of these traces that lie in the cube, in their order, with its samples and its time axis.
    pub fn with_cube(&self, runtime: &Runtime, cube: &Array) -> Result<Self> {
        let (&[lines, along, _], [down, across, _]) = (cube.shape(), cube.axes()) else {
            bail!("a cube is [iline, xline, time], not of shape {:?}", cube.shape());
        };
        let header = |axis: &Axis| {
            let assigned = self.assigned_names().find(|name| *name == axis.label);
            assigned.or(Field::named(&axis.name()).map(|field| field.name)).filter(|_| axis.unit.is_empty())
        };
        let named = header(down).zip(header(across));
        let (is_numbered, keys) = (named.is_some(), named.map_or(Self::LINE_NUMBERS, <[&str; 2]>::from));
        let numbers = Numbers::read(runtime, self, keys)?;
        let axes = if is_numbered {
            [down.clone(), across.clone()]
        } else {
            let own = [numbers.lines(0)?, numbers.lines(1)?];
            if own.map(|lines| lines.count) != [lines, along] {
                bail!("the cube has {lines} by {along} bins and no line numbers, and the traces cover {} by {}",
                    own[0].count, own[1].count;
                    hint: "label its axes \"iline\" and \"xline\" with `with_axes`, and give their `origin` and `step`");
            }
            numbers.axes(own)
        };
        let index = |axis: usize, number: i64| {
            let index = (number as f64 - axes[axis].origin) / axes[axis].step;
            let is_inside = (0.0..cube.shape()[axis] as f64).contains(&index.round());
            (is_inside && (index - index.round()).abs() < 1e-6).then_some(index.round() as usize)
        };
        let place = |(row, &[i, j]): (usize, &[i64; 2])| Some((row, index(0, i)? * along + index(1, j)?));
        let (rows, bins): (Vec<usize>, Vec<usize>) =
            numbers.pairs.iter().enumerate().filter_map(place).unzip();
        if rows.is_empty() {
            bail!("none of the traces lies in the cube, which starts at `{}` {}, `{}` {}",
                keys[0], axes[0].origin, keys[1], axes[1].origin;
                hint: "give the traces that the cube was made from");
        }
        let samples = Self::from_array(cube, TraceOptions::default())?.select(bins)?;
        let sampling = match samples.sampling.dt {
            Some(_) => samples.sampling,
            None => super::Sampling { count: samples.sampling.count, ..self.sampling.clone() },
        };
        Ok(Self { samples: samples.samples, sampling, recorded: 0, ..self.select(rows)? })
    }
}
