//! Which of a velocity's picks or traces lie around each image column.

use std::collections::BTreeMap;

use super::bins::Bins;
use super::chart::Chart;
use super::headers::{CDP, ILINE, XLINE};
use super::image::ImageGrid;
use super::lattice::{Cell, Lattice};
use super::plane::{Extent, Point, length};
use super::positions::Positions;
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::units::counted;
use crate::seismic::velocity::{Blend, Keys, Locator, Place, scant_cover};
use crate::traces::Traces;

/// The data and its image, among which functions of velocity are to be found.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub runtime: &'a Runtime,
    pub positions: &'a Positions,
    pub bins: &'a Bins,
    pub grid: &'a ImageGrid,
}

impl Scene<'_> {
    /// Traces lie at their coordinates, if the data has its own; else by their numbers; else one to a column.
    pub fn among_traces(self, velocity: &Traces) -> Result<Vec<Blend>> {
        let names = ["cdpx", "cdpy", "sx", "sy", "gx", "gy", "cdp", "iline", "xline"];
        // A velocity that was made on a finer image has the data's numbers beside the image's.
        let kept = names.map(Traces::data_column);
        let names = std::array::from_fn::<_, 9, _>(|k| {
            velocity.assigned_names().find(|own| *own == kept[k]).unwrap_or(names[k])
        });
        let columns = velocity.columns(self.runtime, names)?;
        let columns = columns.iter().map(|column| column.cast::<f64>()).collect::<Result<Vec<_>>>()?;
        let pairs = |x: usize, y: usize| columns[x].iter().zip(&columns[y]).map(|(&x, &y)| Point::new(x, y));
        let [centres, sources, receivers, lines] =
            [(0, 1), (2, 3), (4, 5), (7, 8)].map(|(x, y)| pairs(x, y).collect::<Vec<_>>());
        let cdps: Vec<Point> = columns[6].iter().map(Point::from).collect();
        let varies = |points: &[Point]| {
            points.iter().all(|point| point.is_finite()) && points.iter().any(|point| *point != points[0])
        };
        let midpoints = match varies(&receivers) {
            true => sources.iter().zip(&receivers).map(|(s, g)| (s + g) / 2.0).collect(),
            false => sources,
        };
        if let Some(sites) =
            [centres, midpoints].iter().find(|sites| self.positions.is_on_map && varies(sites))
        {
            return self.on_map(sites, &lines);
        }
        for (keys, numbers) in [(Keys::Lines, lines), (Keys::Cdp, cdps)] {
            if varies(&numbers) && self.has(keys) {
                return self.by_numbers(keys, &numbers.into_iter().map(place).collect::<Vec<_>>(), "traces");
            }
        }
        if velocity.len() != self.grid.len() {
            bail!("nothing places the velocity's {} on the image of {}", counted(velocity.len(), "trace"), self.grid;
                hint: "it needs headers that the data has too: `cdpx` and `cdpy`, `iline` and `xline`, or `cdp`");
        }
        self.runtime.notice("migrate: the velocity's traces are taken in order, one for each image column");
        Ok((0..velocity.len()).map(|trace| [(trace, 1.0), (0, 0.0), (0, 0.0), (0, 0.0)]).collect())
    }

    fn on_map(self, sites: &[Point], lines: &[Point]) -> Result<Vec<Blend>> {
        let (extent, columns) = (Extent::of(sites.iter().copied()), 0..self.grid.len());
        let points: Vec<Point> = columns.map(|column| self.grid.point(column)).collect();
        let spacing = length(extent.size()) / (sites.len() as f64).sqrt();
        if points.iter().all(|&point| extent.distance_to(point) > spacing.max(self.bins.steps()[0])) {
            bail!("the velocity's traces, over {extent}, miss the image of {}", self.grid;
                hint: "check their coordinates and `scalco`, or set the coordinates to 0 to place them by their numbers");
        }
        // A few sites cannot trace a crooked line, but the data has.
        let band = self.bins.width.max(self.bins.steps()[0]);
        if self.bins.line.as_ref().is_some_and(|line| !line.is_straight())
            && sites.iter().all(|&site| self.bins.project(site).1 <= band)
        {
            let along = |&point: &Point| place(self.bins.project(point).0);
            return self.blends(sites.iter().map(along).enumerate().collect(), points.iter().map(along));
        }
        let [sites, lines] = [sites, lines].map(|all| all.iter().copied().map(place).collect::<Vec<_>>());
        let chart = Chart::new(&sites, &lines, self.bins.line.is_some());
        let sites = chart.sites.iter().copied().enumerate().collect();
        self.blends(sites, points.into_iter().map(|point| chart.place(place(point))))
    }

    /// Whether the data has these headers.
    fn has(self, keys: Keys) -> bool {
        (0..self.positions.numbers.len()).any(|k| self.numbers(keys, k) != Point::ZERO)
    }

    fn numbers(self, keys: Keys, trace: usize) -> Point {
        let numbers = self.positions.numbers[trace].map(f64::from);
        if keys == Keys::Cdp { numbers[CDP].into() } else { Point::new(numbers[ILINE], numbers[XLINE]) }
    }

    fn numbered_cells(self, keys: Keys) -> impl Iterator<Item = (Cell, Point)> {
        self.bins.cells.iter().enumerate().map(move |(trace, &cell)| (cell, self.numbers(keys, trace)))
    }

    /// Each column's fractional index among the data's bins.
    fn indices(self) -> impl Iterator<Item = [f64; 2]> {
        let Self { bins, grid, .. } = self;
        (0..grid.len()).map(move |column| bins.lattice.locate(bins.project(grid.point(column)).0))
    }

    /// `sites` are in the numbers of the data's headers, whatever those of the image are. `what` names them.
    pub fn by_numbers(self, keys: Keys, sites: &[Place], what: &str) -> Result<Vec<Blend>> {
        let names = keys.names().iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(" and ");
        if !self.has(keys) {
            bail!("the velocity's {what} are located by {names}, but the data has 0 there on every trace";
                hint: "number the data's bins first, as `bin_midpoints` does, or give one function for all");
        }
        let spans = |points: &mut dyn Iterator<Item = Point>| {
            let Extent { low, high } = Extent::of(points);
            [[low.re, high.re], [low.im, high.im]]
        };
        let given = spans(&mut sites.iter().map(|&[a, b]| Point::new(a, b)));
        let own = spans(&mut self.numbered_cells(keys).map(|(_, numbers)| numbers));
        let [given_text, own_text] = [given, own].map(|spans| {
            let spans = spans.iter().take(keys.names().len());
            spans.map(|[low, high]| format!("{low} to {high}")).collect::<Vec<_>>().join(" and ")
        });
        let apart =
            format!("the velocity's {what} have {names} from {given_text}, and the data from {own_text}");

        let headers: &[usize] = if keys == Keys::Cdp { &[CDP] } else { &[ILINE, XLINE] };
        if headers.iter().any(|&name| self.grid.overrides(name))
            || headers.iter().all(|&name| self.bins.numberings[name].is_none())
        {
            self.runtime.warn(format!(
                "migrate: the image is numbered otherwise than the data, so the velocity's {what} do not fit its \
                 {names}; for `time_to_depth` or `nmo` on it, locate the velocity by coordinates"
            ));
        }

        if keys == Keys::Cdp && !self.is_line() {
            return self.by_cdp_over_area(sites, &apart);
        }
        if (0..2).any(|k| given[k][0] < given[k][1] && (given[k][1] < own[k][0] || given[k][0] > own[k][1])) {
            self.runtime.warn(format!("migrate: {apart}, so only the nearest of them count"));
        }
        self.blends(sites.iter().copied().enumerate().collect(), self.data_numbers(keys)?.into_iter())
    }

    fn is_line(self) -> bool {
        self.bins.line.is_some() || self.bins.shape.contains(&1)
    }

    /// Each column's `cdp`, `iline` or `xline`, for an axis of an array: the data's, unless the grid gives its own.
    pub fn column_numbers(self, name: usize) -> Result<Vec<f64>> {
        let keys = if name == CDP { Keys::Cdp } else { Keys::Lines };
        if self.bins.numberings[name].is_some() || self.grid.is_numbered_as_told || !self.has(keys) {
            return Ok(self.grid.survey_numbers(name).iter().map(|&number| number as f64).collect());
        }
        if keys == Keys::Cdp && !self.is_line() {
            bail!("the velocity's axis is `cdp`, but the data's `cdp` follows no rule over its bins";
                hint: "over an area, locate the velocity by `iline` and `xline`, or by `x` and `y`");
        }
        Ok(self.data_numbers(keys)?.into_iter().map(|place| place[usize::from(name == XLINE)]).collect())
    }

    /// The data's numbers at each column, with fractions. Over an area they are its lines.
    fn data_numbers(self, keys: Keys) -> Result<Vec<Place>> {
        if self.is_line() {
            return Ok(self.numbers_along_line(keys));
        }
        let member = |trace| (self.bins.cells[trace], self.numbers(keys, trace));
        let Some(rule) = Lattice::regress(self.bins.cells.len(), member, 2) else {
            bail!("the data's bins do not cover an area, so `iline` and `xline` cannot locate the velocity";
                hint: "give `operator` \"2d\"");
        };
        Ok(self.indices().map(|index| place(rule.centre(index))).collect())
    }

    /// Each column's numbers: linear between those of the bins, and beyond the ends at their mean rate.
    fn numbers_along_line(self, keys: Keys) -> Vec<Place> {
        let axis = usize::from(self.bins.line.is_none() && self.bins.shape[0] == 1);
        let bins = means(self.numbered_cells(keys).map(|(cell, numbers)| (cell[axis].into(), numbers)));
        let bins: Vec<(f64, Point)> = bins.into_iter().map(|(index, mean)| (index as f64, mean)).collect();
        let at = |index: f64| {
            let next = bins.partition_point(|bin| bin.0 <= index);
            let [a, b] = if (1..bins.len()).contains(&next) { [next - 1, next] } else { [0, bins.len() - 1] };
            let (a, b) = (bins[a], bins[b]);
            a.1 + (b.1 - a.1) * ((index - a.0) / (b.0 - a.0).max(1.0))
        };
        self.indices().map(|index| place(at(index[axis]))).collect()
    }

    /// Over an area a `cdp` is a name rather than a coordinate, so each lies where the data's traces of it do.
    fn by_cdp_over_area(self, sites: &[Place], apart: &str) -> Result<Vec<Blend>> {
        let as_point = |[i, j]: Cell| Point::new(i.into(), j.into());
        let cells = means(self.numbered_cells(Keys::Cdp).map(|(cell, cdp)| (cdp.re as i64, as_point(cell))));
        let locate = |(k, site): (usize, &Place)| Some((k, place(*cells.get(&(site[0] as i64))?)));
        let found: Vec<(usize, Place)> = sites.iter().enumerate().filter_map(locate).collect();
        if found.is_empty() {
            bail!("{apart}, with none in common"; hint: "over an area, locate the velocity by `iline` and `xline`");
        }
        if found.len() < sites.len() {
            self.runtime.warn(format!(
                "migrate: the velocity is left out at {}, whose `cdp` no trace of the data has",
                counted(sites.len() - found.len(), "place")
            ));
        }
        self.blends(found, self.indices())
    }

    /// Of functions at one place, the first stands for all.
    fn blends(
        self,
        mut sites: Vec<(usize, Place)>,
        columns: impl Iterator<Item = Place>,
    ) -> Result<Vec<Blend>> {
        sites.sort_by(|a, b| a.1.partial_cmp(&b.1).expect("places are finite"));
        sites.dedup_by_key(|site| site.1);
        let (own, columns): (Vec<Place>, Vec<Place>) =
            (sites.iter().map(|site| site.1).collect(), columns.collect());
        if let Some(percent) = (0..2).find_map(|k| scant_cover(&own, &columns, k)) {
            self.runtime.warn(format!(
                "migrate: the velocity covers only {percent}% of the image of {}; the rest takes its nearest end",
                self.grid
            ));
        }
        let locator = Locator::new(&own)?;
        let blend = |place| {
            self.runtime.check_interrupt()?;
            Ok(locator.blend(place).map(|(site, share)| (sites[site].0, share)))
        };
        columns.into_iter().map(blend).collect()
    }
}

fn place(point: Point) -> Place {
    [point.re, point.im]
}

fn means(members: impl Iterator<Item = (i64, Point)>) -> BTreeMap<i64, Point> {
    let mut sums: BTreeMap<i64, (Point, f64)> = BTreeMap::new();
    for (key, point) in members {
        let (sum, count) = sums.entry(key).or_default();
        (*sum, *count) = (*sum + point, *count + 1.0);
    }
    sums.into_iter().map(|(key, (sum, count))| (key, sum / count)).collect()
}
