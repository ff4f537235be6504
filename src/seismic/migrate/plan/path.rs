//! A line on the map, straight or crooked, and the one that a cloud of midpoints follows.

use rayon::prelude::*;

use super::plane::{Point, centroid, dot, length, unit};
use crate::runtime::span::span;

/// The most segments of a line through scattered midpoints, and of one through a single file of them.
const SMOOTH_SEGMENTS: usize = 256;
const FINE_SEGMENTS: usize = 1 << 14;

/// Straight segments between knots. The first and last go on for ever.
#[derive(Clone, Debug)]
pub struct Path {
    knots: Vec<Point>,
    /// From the first knot to each.
    distances: Vec<f64>,
}

/// The point of a path that is nearest to another.
#[derive(Clone, Copy)]
pub struct Foot {
    pub along: f64,
    pub away: f64,
}

impl Path {
    /// Leaves out each point within `least_step` of the one before.
    pub fn new(points: impl IntoIterator<Item = Point>, least_step: f64) -> Self {
        let mut knots: Vec<Point> = points.into_iter().collect();
        knots.dedup_by(|next, last| length(*next - *last) <= least_step);
        if let [only] = knots[..] {
            knots.push(only + 1.0);
        }
        let mut distances = vec![0.0];
        for pair in knots.windows(2) {
            distances.push(distances[distances.len() - 1] + length(pair[1] - pair[0]));
        }
        Self { knots, distances }
    }

    pub fn length(&self) -> f64 {
        self.distances[self.knots.len() - 1]
    }

    pub fn is_straight(&self) -> bool {
        self.knots.len() == 2
    }

    fn segment(&self, along: f64) -> usize {
        self.distances.partition_point(|&distance| distance <= along).clamp(1, self.knots.len() - 1) - 1
    }

    fn heading(&self, segment: usize) -> Point {
        (self.knots[segment + 1] - self.knots[segment])
            / (self.distances[segment + 1] - self.distances[segment])
    }

    pub fn direction(&self, along: f64) -> Point {
        self.heading(self.segment(along))
    }

    pub fn point(&self, along: f64) -> Point {
        let segment = self.segment(along);
        self.knots[segment] + self.heading(segment) * (along - self.distances[segment])
    }

    pub fn project(&self, point: Point) -> Foot {
        let mut best = Foot { along: 0.0, away: f64::INFINITY };
        if !self.is_straight() {
            self.search(point, 0, self.knots.len() - 1, &mut best);
        }
        // Only what is nearest to an end segment lies beyond that end.
        let segment = self.segment(best.along);
        let open = |end: bool| if end { f64::INFINITY } else { 0.0 };
        self.foot(point, segment, [open(segment == 0), open(segment + 2 == self.knots.len())])
    }

    fn foot(&self, point: Point, segment: usize, [before, after]: [f64; 2]) -> Foot {
        let (start, heading) = (self.distances[segment], self.heading(segment));
        let from_knot = point - self.knots[segment];
        let along = dot(from_knot, heading).clamp(-before, self.distances[segment + 1] - start + after);
        Foot { along: start + along, away: length(from_knot - heading * along) }
    }

    /// Bisects the knots from `first` to `last`, skipping stretches too short to come any nearer.
    fn search(&self, point: Point, first: usize, last: usize, best: &mut Foot) {
        if last == first + 1 {
            let foot = self.foot(point, first, [0.0; 2]);
            if foot.away < best.away {
                *best = foot;
            }
            return;
        }
        let middle = (first + last) / 2;
        let [a, b, c] = [first, middle, last].map(|knot| length(point - self.knots[knot]));
        let half = |from: usize, to: usize, ends: f64| {
            ((ends - (self.distances[to] - self.distances[from])) / 2.0, from, to)
        };
        let (one, other) = (half(first, middle, a + b), half(middle, last, b + c));
        for (least, from, to) in if one.0 <= other.0 { [one, other] } else { [other, one] } {
            if least < best.away {
                self.search(point, from, to, best);
            }
        }
    }

    /// The width of an even band with the points' scatter about the path.
    pub fn width(&self, points: &[Point]) -> f64 {
        let squares: f64 = points.par_iter().map(|&point| self.project(point).away.powi(2)).sum();
        (12.0 * squares / points.len() as f64).sqrt()
    }

    /// The points' principal axis, from the first of them to the last, towards +x or else +y.
    pub fn straight_through(points: &[Point]) -> Self {
        let middle = centroid(points);
        let axis = unit(points.iter().map(|point| (point - middle) * (point - middle)).sum()).sqrt();
        let axis = if axis.re + axis.im * 1e-3 < 0.0 { -axis } else { axis };
        Self::new(
            span(points.iter().map(|point| dot(point - middle, axis))).map(|end| middle + axis * end),
            0.0,
        )
    }

    /// The simplest line that the points follow about as closely as they follow any.
    pub fn through(points: &[Point]) -> Self {
        let straight = Self::straight_through(points);
        let straight_width = straight.width(points);
        if straight_width < 1e-3 * straight.length() {
            return straight;
        }
        let slices = Slices::new(&straight, points);
        let stations = slices.occupied();
        let counts: Vec<usize> = (1..=SMOOTH_SEGMENTS.ilog2())
            .map(|level| 1 << level)
            .filter(|count| 4 * count <= stations)
            .collect();
        let mut fits: Vec<(Self, f64)> = counts.par_iter().map(|&count| slices.smoothed(count)).collect();
        // Segments shorter than the scatter follow the scatter.
        fits.retain(|(path, width)| {
            let segments = path.knots.len() - 1;
            let turns_back = (1..segments).any(|k| dot(path.heading(k - 1), path.heading(k)) < -0.2);
            path.length() / segments as f64 >= *width
                && path.length() < 2.0 * straight.length()
                && !turns_back
        });
        let least = fits.iter().fold(straight_width, |least, fit| least.min(fit.1));
        let fit = fits.into_iter().find(|fit| fit.1 <= 1.2 * least);
        let Some((path, _)) = fit.filter(|_| straight_width > 1.5 * least) else { return straight };
        let spacing = path.length() / stations as f64;
        if least < spacing && stations < FINE_SEGMENTS / 4 {
            // Smoothing would only cut the corners of a single file.
            let file = Self::new(slices.centroids(FINE_SEGMENTS).into_iter().flatten(), 0.4 * spacing);
            if file.length() < 1.03 * path.length() + 4.0 * spacing {
                return file;
            }
        }
        path
    }
}

/// Points, and how far along a straight line each lies, from 0 to 1.
struct Slices<'a> {
    points: &'a [Point],
    fractions: Vec<f64>,
}

impl<'a> Slices<'a> {
    fn new(straight: &Path, points: &'a [Point]) -> Self {
        let fraction = |&point| (straight.project(point).along / straight.length()).clamp(0.0, 1.0 - 1e-12);
        Self { points, fractions: points.par_iter().map(fraction).collect() }
    }

    /// About how many distinct places there are along the line.
    fn occupied(&self) -> usize {
        let mut seen = vec![false; FINE_SEGMENTS];
        self.fractions.iter().for_each(|fraction| seen[(fraction * FINE_SEGMENTS as f64) as usize] = true);
        seen.iter().filter(|&&seen| seen).count()
    }

    /// The centroid around each edge of `count` slices. Weights fall off linearly, so that no tie matters.
    fn centroids(&self, count: usize) -> Vec<Option<Point>> {
        let mut sums = vec![(Point::ZERO, 0.0); count + 1];
        for (point, fraction) in self.points.iter().zip(&self.fractions) {
            let place = fraction * count as f64;
            let slice = place as usize;
            let share = place - slice as f64;
            for (sum, weight) in sums[slice..].iter_mut().zip([1.0 - share, share]) {
                *sum = (sum.0 + point * weight, sum.1 + weight);
            }
        }
        sums.into_iter().map(|(sum, weight)| (weight > 1e-6).then(|| sum / weight)).collect()
    }

    /// The path through the centroids, and the points' width about it.
    fn smoothed(&self, count: usize) -> (Path, f64) {
        let centroids = self.centroids(count);
        let squares = self.points.iter().zip(&self.fractions).map(|(point, fraction)| {
            match centroids[(fraction * count as f64) as usize..] {
                [Some(a), Some(b), ..] if a != b => {
                    ((point - a) * (b - a).conj()).im.powi(2) / (b - a).norm_sqr()
                }
                [Some(a), ..] | [_, Some(a), ..] => (point - a).norm_sqr(),
                _ => 0.0,
            }
        });
        let width = (12.0 * squares.sum::<f64>() / self.points.len() as f64).sqrt();
        let knots = Path::new(centroids.into_iter().flatten(), 0.0);
        let least_step = 0.05 * knots.length() / count as f64;
        (Path::new(knots.knots, least_step), width)
    }
}
