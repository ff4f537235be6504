//! Where the image traces lie, and their headers.

use std::fmt;

use rayon::prelude::*;

use super::super::{Grid, Options};
use super::bins::Bins;
use super::headers::{CDP, ILINE, XLINE};
use super::lattice::Lattice;
use super::numbering::Numbering;
use super::path::Path;
use super::plane::{Extent, Point, length, unit};
use crate::array::{Array, Element};
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::span::span;
use crate::runtime::units::{bytes, counted, large, rounded};
use crate::traces::Traces;

const MOST_TRACES: f64 = 5e7;
const MOST_BYTES: f64 = (1_u64 << 40) as f64;
/// What an image trace's position and headers take in memory.
const BYTES_PER_TRACE: f64 = 112.0;
/// A grid of more columns than this must have one in a hundred within reach of the data.
const LARGE_GRID: usize = 100_000;

pub struct ImageGrid {
    pub shape: [usize; 2],
    /// The map position of a column, or with a path its distance along it.
    lattice: Lattice,
    /// With the map position that it is measured from.
    path: Option<(Path, Point)>,
    /// Each column's `cdp`, `iline` and `xline`.
    numbers: [Vec<i64>; 3],
    /// Those of the data's bin at each column of a given grid, where they differ.
    data_numbers: [Option<Vec<i64>>; 3],
    /// Whether the grid gives `first` or `increment`.
    pub is_numbered_as_told: bool,
}

impl ImageGrid {
    pub fn new(runtime: &Runtime, bins: &Bins, options: &Options, samples: usize) -> Result<Self> {
        let (counts, lattice, path) = match &options.grid {
            None => {
                let shift = if bins.line.is_some() { Point::ZERO } else { bins.origin };
                let lattice = Lattice { origin: bins.lattice.origin + shift, ..bins.lattice };
                (bins.shape, lattice, bins.line.clone().map(|line| (line, bins.origin)))
            }
            Some(Grid::Regular { origin, step, shape, angle, .. }) => {
                let axis = Point::cis((angle % 360.0).to_radians());
                let steps = [axis * step[0], axis * Point::I * step[1]];
                (*shape, Lattice { origin: Point::new(origin[0], origin[1]), steps }, None)
            }
            Some(Grid::Crooked { points, step, .. }) => {
                let path = Path::new(points.iter().map(|&[x, y]| Point::new(x, y)), 1e-6 * step);
                let count = (path.length() / step + 1.001) as usize;
                let lattice = Lattice { origin: Point::ZERO, steps: [Point::from(step), Point::ZERO] };
                ([count, 1], lattice, Some((path, Point::ZERO)))
            }
        };
        let is_numbered_as_told = matches!(&options.grid,
            Some(Grid::Regular { first, increment, .. } | Grid::Crooked { first, increment, .. })
                if first.is_some() || increment.is_some());
        let (numbers, data_numbers) = Default::default();
        let mut grid = Self { shape: counts, lattice, path, numbers, data_numbers, is_numbered_as_told };
        grid.check_size(runtime, bins, options, samples)?;
        if bins.line.is_some() && !grid.is_line() {
            bail!("the grid is an area of {} x {} bins, but the 2-D operator images one line", counts[0], counts[1];
                hint: "give the grid a `shape` of [n, 1]; `operator` \"3d\" spreads a line over an area");
        }
        grid.numbers = grid.number(bins, options.grid.as_ref());
        if options.grid.is_some() {
            let cells: Vec<[i64; 2]> = (0..grid.len()).map(|column| grid.data_cell(bins, column)).collect();
            grid.data_numbers = [CDP, ILINE, XLINE].map(|name| {
                let rule = bins.numberings[name]?;
                let numbers: Vec<i64> = cells.iter().map(|&cell| rule.at(cell)).collect();
                (numbers != grid.numbers[name]).then_some(numbers)
            });
        }
        Ok(grid)
    }

    /// The data's numbers, where the image had to count its own columns instead.
    fn kept_numbers(&self, name: usize) -> Option<&[i64]> {
        self.data_numbers[name].as_deref().filter(|_| !self.is_numbered_as_told)
    }

    /// The numbers by which a velocity finds each column, as `Data::survey_header` reads them from the image.
    pub fn survey_numbers(&self, name: usize) -> &[i64] {
        self.kept_numbers(name).unwrap_or(&self.numbers[name])
    }

    /// Whether the grid's `first` or `increment` replaces other numbers of the data's.
    pub fn overrides(&self, name: usize) -> bool {
        self.is_numbered_as_told && self.data_numbers[name].is_some()
    }

    pub fn len(&self) -> usize {
        self.shape[0] * self.shape[1]
    }

    pub fn is_line(&self) -> bool {
        self.shape.contains(&1)
    }

    pub fn indices(&self, column: usize) -> [usize; 2] {
        [column / self.shape[1], column % self.shape[1]]
    }

    fn at(&self, indices: [f64; 2]) -> Point {
        let point = self.lattice.centre(indices);
        self.path.as_ref().map_or(point, |(path, origin)| path.point(point.re) + origin)
    }

    /// A column's map position.
    pub fn point(&self, column: usize) -> Point {
        self.at(self.indices(column).map(|index| index as f64))
    }

    /// The distance between columns along each axis.
    pub fn steps(&self) -> [f64; 2] {
        self.lattice.steps.map(length)
    }

    /// Sampled, so that it is quick for a grid of any size.
    fn extent(&self) -> Extent {
        let last = self.shape.map(|count| (count - 1) as f64);
        let along = (0..=256).map(|k| (last[0] * f64::from(k) / 256.0).round());
        Extent::of(along.flat_map(|i| [self.at([i, 0.0]), self.at([i, last[1]])]))
    }

    fn extents(&self, bins: &Bins) -> String {
        format!("the grid covers {}, and the midpoints {}", self.extent(), bins.extent)
    }

    fn check_size(&self, runtime: &Runtime, bins: &Bins, options: &Options, samples: usize) -> Result<()> {
        let classes = options.offsets.as_ref().map_or(1, |edges| edges.len() - 1);
        let traces = self.shape[0] as f64 * self.shape[1] as f64 * classes as f64;
        let most = MOST_TRACES.min(runtime.allowed_memory() as f64 / 2.0 / BYTES_PER_TRACE);
        let size = 4.0 * traces * samples as f64;
        if traces > most || size > MOST_BYTES {
            let ([ni, nj], extents) = (self.shape, self.extents(bins));
            let remedy = match options.grid {
                Some(_) => "check the grid's `step` and `shape`, or migrate it in parts",
                None => "check `bin` and the coordinates, or give a `grid`",
            };
            bail!("the grid of {ni} x {nj} bins is too large: its image would be {} traces ({}), \
                and the limit is {} traces or {}", large(traces), bytes(size), large(most), bytes(MOST_BYTES);
                hint: "{extents}; {remedy}");
        }
        Ok(())
    }

    /// The columns in the plan's frame, and the farthest that one can be from a midpoint.
    /// No trace contributes from beyond `reach`.
    pub fn columns(&self, runtime: &Runtime, bins: &Bins, reach: f64) -> Result<(Vec<[f32; 2]>, f64)> {
        let (turn, middle) = (bins.turn(), bins.middle());
        let [last_i, last_j] = bins.shape.map(|count| count as f64 - 0.5);
        let corners = [[-0.5, -0.5], [-0.5, last_j], [last_i, -0.5], [last_i, last_j]];
        let data = Extent::of(corners.map(|corner| (bins.lattice.centre(corner) - middle) * turn));
        let place = |column| {
            let (point, away) = bins.project(self.point(column));
            let point = (point - middle) * turn;
            ([point.re as f32, point.im as f32], [data.distance_to(point) as f32, away as f32])
        };
        let (columns, gaps): (Vec<[f32; 2]>, Vec<[f32; 2]>) =
            (0..self.len()).into_par_iter().map(place).unzip();
        let band = bins.width + 2.0 * bins.steps()[0];
        let within = |distance: f64| {
            let near = |&&[beyond, away]: &&[f32; 2]| {
                f64::from(beyond).hypot((f64::from(away) - band).max(0.0)) <= distance
            };
            gaps.iter().filter(near).count()
        };
        let (reached, extents) = (within(reach), self.extents(bins));
        if reached == 0 {
            bail!("the grid misses the data: {extents}";
                hint: "the grid's `origin` is a map position, in the coordinates of the trace headers");
        }
        if self.len() > LARGE_GRID && 100 * reached < self.len() {
            bail!("the grid is too large for the data, which reaches under 1% of it: {extents}";
                hint: "check the grid's `step` and `shape`");
        }
        let farthest = span(gaps.iter().map(|gap| gap[1].into()))[1];
        if within(0.0) == 0 {
            runtime.warn(format!("migrate: the grid lies beside the data, not over it: {extents}"));
        } else if farthest > band + 0.05 * data.size().re {
            let farthest = rounded(farthest, 3);
            runtime.warn(format!(
                "migrate: the grid strays up to {farthest} from the data's line, and is projected onto it"
            ));
        }
        let points = columns.iter().map(|&[x, y]| Point::new(x.into(), y.into()));
        let span = length(Extent::of(points.chain([data.low, data.high])).size());
        Ok((columns, span))
    }

    fn number(&self, bins: &Bins, given: Option<&Grid>) -> [Vec<i64>; 3] {
        let (first, increment) = match given {
            Some(Grid::Regular { first, increment, .. } | Grid::Crooked { first, increment, .. }) => {
                (*first, *increment)
            }
            None => (None, None),
        };
        let own = match given {
            None => {
                Some((0..self.len()).map(|column| self.indices(column).map(|index| index as i64)).collect())
            }
            Some(_) if !self.is_numbered_as_told => self.data_cells(bins),
            Some(_) => None,
        };
        let from_data = |name: usize| -> Option<Vec<i64>> {
            let rule = bins.numberings[name]?;
            Some(own.as_ref()?.iter().map(|&cell| rule.at(cell)).collect())
        };
        let (first, increment) = (first.unwrap_or([1, 1]), increment.unwrap_or([1, 1]));
        let by_rule = |rule: Numbering| -> Vec<i64> {
            (0..self.len()).map(|column| rule.at(self.indices(column).map(|index| index as i64))).collect()
        };
        let iline = Numbering { first: first[0], steps: [increment[0], 0] };
        let xline = Numbering { first: first[1], steps: [0, increment[1]] };
        let cdp = from_data(CDP).filter(|cdp| distinct(cdp.clone()));
        let lines = from_data(ILINE).zip(from_data(XLINE));
        let lines = lines.filter(|(iline, xline)| distinct(iline.iter().zip(xline).collect()));
        let (ilines, xlines) = match (lines, &cdp) {
            (Some(lines), _) => lines,
            (None, Some(cdp)) if self.shape[1] == 1 => (cdp.clone(), by_rule(xline)),
            _ => (by_rule(iline), by_rule(xline)),
        };
        let in_order = Numbering { first: 1, steps: [self.shape[1] as i64, 1] };
        [cdp.unwrap_or_else(|| by_rule(if self.shape[1] == 1 { iline } else { in_order })), ilines, xlines]
    }

    fn data_cell(&self, bins: &Bins, column: usize) -> [i64; 2] {
        bins.lattice.cell(bins.project(self.point(column)).0).map(i64::from)
    }

    /// The data's bin at each column, if the grid is a line or steps by whole bins along the data's axes.
    fn data_cells(&self, bins: &Bins) -> Option<Vec<[i64; 2]>> {
        let place = |column| bins.project(self.point(column)).0;
        let cell = |column| self.data_cell(bins, column);
        if self.is_line() {
            return Some((0..self.len()).map(cell).collect());
        }
        let start = bins.lattice.locate(place(0));
        let stride = |axis: usize, last_column: usize| {
            let (end, count) = (bins.lattice.locate(place(last_column)), (self.shape[axis] - 1) as f64);
            let stride = [0, 1].map(|k| ((end[k] - start[k]) / count).round());
            let whole = (0..2).all(|k| {
                (start[k] + stride[k] * count - end[k]).abs() < 0.25
                    && end[k].abs() < 1e9
                    && start[k].abs() < 1e9
            });
            (whole && stride.contains(&0.0)).then_some(stride.map(|bins| bins as i64))
        };
        let (first, a, b) = (cell(0), stride(0, self.len() - self.shape[1])?, stride(1, self.shape[1] - 1)?);
        let indices = (0..self.len()).map(|column| self.indices(column).map(|index| index as i64));
        Some(indices.map(|[i, j]| [0, 1].map(|k| first[k] + i * a[k] + j * b[k])).collect())
    }

    /// Header coordinates are whole numbers over this. It is the finest that SEG-Y can store, where that is
    /// far below a bin, and otherwise just enough to shed the fit's rounding noise.
    fn coordinate_scale(&self, offsets: &[f64]) -> f64 {
        let Extent { low, high } = self.extent();
        let arm = offsets.last().map_or(0.0, |offset| offset / 2.0);
        let largest = [low.re, low.im, high.re, high.im].map(f64::abs).into_iter().fold(0.0, f64::max) + arm;
        let storable = 10_f64.powf((f64::from(i32::MAX) / largest).log10().floor().min(4.0));
        let steps = self.steps().into_iter().zip(self.shape).filter(|&(_, count)| count > 1);
        let step = steps.map(|(step, _)| step).fold(10.0, f64::min);
        if step * storable >= 100.0 { storable } else { 10_f64.powf(6.0 - step.log10().floor()) }
    }

    /// Sets the headers of an image that has a trace for each of `offsets` at each column.
    pub fn label(&self, mut image: Traces, offsets: &[f64]) -> Result<Traces> {
        let scale = self.coordinate_scale(offsets);
        let tidy = |value: f64| (value * scale).round() / scale + 0.0;
        let position = |side: f64| {
            let point = |column: usize, offset: f64| {
                let along = self.lattice.centre([self.indices(column)[0] as f64, 0.0]).re;
                let heading =
                    self.path.as_ref().map_or(unit(self.lattice.steps[0]), |(path, _)| path.direction(along));
                self.point(column) + heading * (side * offset / 2.0)
            };
            [
                self.header(offsets, |column, offset| tidy(point(column, offset).re)),
                self.header(offsets, |column, offset| tidy(point(column, offset).im)),
            ]
        };
        // SU files have no `cdpx`, so sources and receivers hold the position too.
        let centre = position(0.0);
        let ends = [-1.0, 1.0].map(|side| if offsets == [0.0] { centre.clone() } else { position(side) });
        let positions = [centre].into_iter().chain(ends).flatten();
        let numbers = self.numbers.iter().map(|numbers| self.header(offsets, |column, _| numbers[column]));
        let rest = [self.header(offsets, |_, offset| offset), self.header(offsets, |_, _| 1_i64)];
        let names = ["cdpx", "cdpy", "sx", "sy", "gx", "gy", "cdp", "iline", "xline", "offset", "trid"];
        for (name, values) in names.into_iter().zip(positions.chain(numbers).chain(rest)) {
            image = image.with_column(name, values)?;
        }
        for (name, header) in [(CDP, "cdp"), (ILINE, "iline"), (XLINE, "xline")] {
            if let Some(numbers) = self.kept_numbers(name) {
                let numbers = self.header(offsets, |column, _| numbers[column]);
                image = image.with_column(&Traces::data_column(header), numbers)?;
            }
        }
        Ok(image)
    }

    fn header<T: Element>(&self, offsets: &[f64], value: impl Fn(usize, f64) -> T) -> Array {
        let traces = (0..self.len()).flat_map(|column| offsets.iter().map(move |&offset| (column, offset)));
        Array::from_vec(traces.map(|(column, offset)| value(column, offset)).collect())
    }
}

fn distinct<T: Ord>(mut values: Vec<T>) -> bool {
    values.sort_unstable();
    values.windows(2).all(|pair| pair[0] != pair[1])
}

impl fmt::Display for ImageGrid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.shape {
            [_, 1] | [1, _] => write!(f, "{} over {}", counted(self.len(), "column"), self.extent()),
            [ni, nj] => write!(f, "{ni} x {nj} columns over {}", self.extent()),
        }
    }
}
