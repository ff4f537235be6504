//! Straight segments and arcs of circles.

use std::f64::consts::TAU;

use crate::waves::mesh::tree::Cell;
use crate::waves::mesh::{Point, centre, distance, signed_area};

#[derive(Clone, Copy, PartialEq)]
pub enum Curve {
    Segment([Point; 2]),
    /// Anticlockwise from the angle `start`.
    Arc {
        centre: Point,
        radius: f64,
        start: f64,
        sweep: f64,
    },
}

impl Curve {
    /// The point a fraction of the way along.
    pub fn at(&self, fraction: f64) -> Point {
        match *self {
            Self::Segment([a, b]) => [0, 1].map(|axis| a[axis] + fraction * (b[axis] - a[axis])),
            Self::Arc { centre, radius, start, sweep } => {
                let (sin, cos) = (start + fraction * sweep).sin_cos();
                [centre[0] + radius * cos, centre[1] + radius * sin]
            }
        }
    }

    /// How far along the nearest point is. Here and below, an arc stands for its whole circle.
    pub fn fraction(&self, [x, y]: Point) -> f64 {
        match *self {
            Self::Segment([a, b]) => {
                let along = (x - a[0]) * (b[0] - a[0]) + (y - a[1]) * (b[1] - a[1]);
                if along > 0.0 { (along / distance(a, b).powi(2)).min(1.0) } else { 0.0 }
            }
            Self::Arc { centre, start, sweep, .. } => {
                ((y - centre[1]).atan2(x - centre[0]) - start).rem_euclid(TAU) / sweep
            }
        }
    }

    pub fn nearest(&self, point: Point) -> Point {
        self.at(self.fraction(point))
    }

    pub fn distance(&self, point: Point) -> f64 {
        match *self {
            Self::Segment(_) => distance(point, self.nearest(point)),
            Self::Arc { centre, radius, .. } => (distance(point, centre) - radius).abs(),
        }
    }

    pub fn length(&self) -> f64 {
        match *self {
            Self::Segment([a, b]) => distance(a, b),
            Self::Arc { radius, sweep, .. } => radius * sweep,
        }
    }

    pub fn cell(&self, margin: f64) -> Cell {
        match *self {
            Self::Segment(ends) => Cell::around(ends, margin),
            Self::Arc { centre, radius, .. } => Cell::around([centre], radius + margin),
        }
    }

    /// The middle of an arc between two close points on it.
    pub fn bulge(&self, ends: [Point; 2]) -> Option<Point> {
        matches!(self, Self::Arc { .. }).then(|| self.nearest(centre(ends)))
    }

    /// Points where two curves may cross or touch, among which are all those where they do.
    pub fn meetings(&self, other: &Self, tolerance: f64) -> Vec<Point> {
        // Both ends of the chord that a line cuts from a circle, or its middle if the line only grazes it.
        let chord = |foot: Point, along: Point, centre: Point, radius: f64| {
            let depth = radius - distance(foot, centre);
            let half = if depth > tolerance { (depth * (2.0 * radius - depth)).sqrt() } else { 0.0 };
            [half, -half].map(|by| [foot[0] + by * along[0], foot[1] + by * along[1]]).to_vec()
        };
        let direction = |a: Point, b: Point| [0, 1].map(|axis| (b[axis] - a[axis]) / distance(a, b));
        match (*self, *other) {
            (Self::Segment(ends), Self::Segment([c, d])) => {
                let [from, to] = ends.map(|end| signed_area([c, d, end]));
                Vec::from_iter((from * to < 0.0).then(|| self.at(from / (from - to))))
            }
            (Self::Segment([a, b]), Self::Arc { centre, radius, .. }) => {
                let along = direction(a, b);
                let reach = (centre[0] - a[0]) * along[0] + (centre[1] - a[1]) * along[1];
                chord(self.at(reach / self.length()), along, centre, radius)
            }
            (Self::Arc { .. }, Self::Segment(_)) => other.meetings(self, tolerance),
            (Self::Arc { centre: a, radius, .. }, Self::Arc { centre: b, radius: second, .. }) => {
                let (apart, [x, y]) = (distance(a, b), direction(a, b));
                let reach = (apart * apart + radius * radius - second * second) / (2.0 * apart);
                if apart == 0.0 {
                    Vec::new()
                } else {
                    chord([a[0] + reach * x, a[1] + reach * y], [-y, x], a, radius)
                }
            }
        }
    }
}
