//! A tree of boxes, packed along a Z-order curve, that finds the things near a place.

use super::{Point, bounds, centre};

const BRANCHES: usize = 4;

/// A box around some items, and the least of their weights.
#[derive(Clone, Copy, Debug)]
pub struct Cell {
    pub bounds: [Point; 2],
    pub least: f64,
}

impl Cell {
    pub fn around(points: impl IntoIterator<Item = Point>, margin: f64) -> Self {
        let [low, high] = bounds(points);
        Self { bounds: [low.map(|x| x - margin), high.map(|x| x + margin)], least: 0.0 }
    }

    fn joining(cells: impl Iterator<Item = Self>) -> Self {
        let mut least = f64::INFINITY;
        let corners = cells.inspect(|cell| least = least.min(cell.least)).flat_map(|cell| cell.bounds);
        Self { bounds: bounds(corners), least }
    }

    pub fn distance(&self, [x, y]: Point) -> f64 {
        let [low, high] = self.bounds;
        super::distance([x, y], [x.max(low[0]).min(high[0]), y.max(low[1]).min(high[1])])
    }
}

#[derive(Debug)]
pub struct Tree {
    items: Vec<u32>,
    /// A cell of the first level holds `BRANCHES` items, and one of a later level as many earlier cells.
    levels: Vec<Vec<Cell>>,
}

impl Tree {
    pub fn new(count: usize, cell_of: impl Fn(usize) -> Cell) -> Self {
        let centres: Vec<Point> = (0..count).map(|item| centre(cell_of(item).bounds)).collect();
        let whole = bounds(centres.iter().copied());
        let mut keyed: Vec<_> =
            centres.into_iter().map(|centre| z_order(centre, whole)).zip(0_u32..).collect();
        keyed.sort_unstable();
        let items: Vec<u32> = keyed.into_iter().map(|(_, item)| item).collect();
        let leaf = |some: &[u32]| Cell::joining(some.iter().map(|&item| cell_of(item as usize)));
        let mut levels = vec![items.chunks(BRANCHES).map(leaf).collect::<Vec<_>>()];
        while let Some(cells) = levels.last().filter(|cells| cells.len() > 1) {
            levels.push(cells.chunks(BRANCHES).map(|some| Cell::joining(some.iter().copied())).collect());
        }
        Self { items, levels }
    }

    /// The least `value` of any item, or `cap` if that is less. No item has a value below its cell's `floor`.
    pub fn least(
        &self,
        mut cap: f64,
        floor: impl Fn(&Cell) -> f64,
        mut value: impl FnMut(usize) -> f64,
    ) -> f64 {
        self.descend(self.levels.len(), 0, &mut cap, &floor, &mut value);
        cap
    }

    /// Visits every item whose box meets this one, and some others close by.
    pub fn near(&self, [low, high]: [Point; 2], mut visit: impl FnMut(usize)) {
        let meets =
            |[from, to]: [Point; 2]| (0..2).all(|axis| from[axis] <= high[axis] && low[axis] <= to[axis]);
        self.least(
            1.0,
            |cell| if meets(cell.bounds) { 0.0 } else { 1.0 },
            |item| {
                visit(item);
                1.0
            },
        );
    }

    fn descend(
        &self,
        height: usize,
        parent: usize,
        best: &mut f64,
        floor: &impl Fn(&Cell) -> f64,
        value: &mut impl FnMut(usize) -> f64,
    ) {
        let first = parent * BRANCHES;
        let Some(level) = height.checked_sub(1) else {
            for &item in self.items[first..].iter().take(BRANCHES) {
                *best = best.min(value(item as usize));
            }
            return;
        };
        let mut children: [_; BRANCHES] = std::array::from_fn(|k| {
            (self.levels[level].get(first + k).map_or(f64::INFINITY, floor), first + k)
        });
        children.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        for (lowest, child) in children {
            if lowest < *best {
                self.descend(level, child, best, floor, value);
            }
        }
    }
}

/// Where a point within some bounds comes on a curve that keeps neighbours mostly together.
fn z_order(point: Point, [low, high]: [Point; 2]) -> u64 {
    let extent = (high[0] - low[0]).max(high[1] - low[1]);
    let spread = |axis: usize| {
        let cell = u64::from(((point[axis] - low[axis]) / extent * f64::from(u32::MAX)) as u32);
        // Each mask is runs of `by` ones and `by` zeros in turn.
        [16, 8, 4, 2, 1].iter().fold(cell, |bits, by| (bits | bits << by) & (u64::MAX / ((1 << by) + 1)))
    };
    spread(0) | spread(1) << 1
}
