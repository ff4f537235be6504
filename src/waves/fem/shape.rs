//! One triangle: its shape functions, its mass and its stiffness.
//!
//! Nodes 0 to 2 are the corners, node `3 + k` is the middle of the side opposite corner `k`, and node 6 is the centre.
//! Quadratic functions alone have no positive lumped mass; with the cubic bubble at the centre they do.

use std::array::from_fn;

use crate::waves::mesh::Point;

/// Of a quadratic element. A linear one has the first three.
pub const NODES: usize = 7;

/// The corners' weights at a point.
pub type Barycentric = [f64; 3];

const THIRD: f64 = 1.0 / 3.0;
const PLACES: [Barycentric; NODES] = [
    [1.0, 0.0, 0.0],
    [0.0, 1.0, 0.0],
    [0.0, 0.0, 1.0],
    [0.0, 0.5, 0.5],
    [0.5, 0.0, 0.5],
    [0.5, 0.5, 0.0],
    [THIRD; 3],
];

/// Dunavant's rule of degree 4, which is exact for the stiffness of a straight element.
const SIX_POINTS: [(Barycentric, f64); 6] = {
    let (a, b, first) = (0.445_948_490_915_965, 0.091_576_213_509_771, 0.223_381_589_678_011);
    let (c, d, second) = (1.0 - 2.0 * a, 1.0 - 2.0 * b, THIRD - first);
    [
        ([c, a, a], first),
        ([a, c, a], first),
        ([a, a, c], first),
        ([d, b, b], second),
        ([b, d, b], second),
        ([b, b, d], second),
    ]
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    Linear,
    Quadratic,
}

impl Order {
    pub const fn nodes(self) -> usize {
        self.shares().len()
    }

    /// Each node's part of the mass.
    const fn shares(self) -> &'static [f64] {
        match self {
            Self::Linear => &[THIRD; 3],
            Self::Quadratic => &[0.05, 0.05, 0.05, 2.0 / 15.0, 2.0 / 15.0, 2.0 / 15.0, 0.45],
        }
    }

    /// The points at which stiffness is summed, with their parts of the area.
    pub const fn points(self) -> &'static [(Barycentric, f64)] {
        match self {
            Self::Linear => &[([THIRD; 3], 1.0)],
            Self::Quadratic => &SIX_POINTS,
        }
    }

    pub fn values(self, at: Barycentric) -> [f64; NODES] {
        let bubble = at[0] * at[1] * at[2];
        from_fn(|node| match (self, node) {
            (Self::Linear, 0..3) => at[node],
            (Self::Linear, _) => 0.0,
            (_, 0..3) => at[node] * (2.0 * at[node] - 1.0) + 3.0 * bubble,
            (_, 3..6) => 4.0 * at[(node + 1) % 3] * at[(node + 2) % 3] - 12.0 * bubble,
            _ => 27.0 * bubble,
        })
    }

    /// Each function's derivatives on the way from corner 0 to corner 1, and to corner 2.
    pub const fn slopes(self, [a, b, c]: Barycentric) -> [[f64; 2]; NODES] {
        let (p, q) = (c * (a - b), b * (a - c));
        match self {
            Self::Linear => [[-1.0; 2], [1.0, 0.0], [0.0, 1.0], [0.0; 2], [0.0; 2], [0.0; 2], [0.0; 2]],
            Self::Quadratic => [
                [1.0 - 4.0 * a + 3.0 * p, 1.0 - 4.0 * a + 3.0 * q],
                [4.0 * b - 1.0 + 3.0 * p, 3.0 * q],
                [3.0 * p, 4.0 * c - 1.0 + 3.0 * q],
                [4.0 * c - 12.0 * p, 4.0 * b - 12.0 * q],
                [-4.0 * c - 12.0 * p, 4.0 * (a - c) - 12.0 * q],
                [4.0 * (a - b) - 12.0 * p, -4.0 * b - 12.0 * q],
                [27.0 * p, 27.0 * q],
            ],
        }
    }

    /// [`Self::slopes`] at each of [`Self::points`], for the CPU. fem_general.wgsl works them out.
    pub const fn slope_table(self) -> [[[f32; 2]; NODES]; 6] {
        let mut table = [[[0.0; 2]; NODES]; 6];
        let mut entry = 0;
        while entry < self.points().len() * NODES {
            let [first, second] = self.slopes(self.points()[entry / NODES].0)[entry % NODES];
            table[entry / NODES][entry % NODES] = [first as f32, second as f32];
            entry += 1;
        }
        table
    }
}

/// An element's place in the plane. Its own shape functions map to it, so its sides may be parabolas.
pub struct Triangle {
    pub order: Order,
    pub nodes: [Point; NODES],
    pub is_curved: bool,
}

/// The map near one point.
pub struct Frame {
    /// What the whole element's area would be, if the map were the same everywhere. Negative where it is folded.
    pub area: f64,
    /// Turns [`Order::slopes`] into derivatives along x and y.
    pub inverse: [[f64; 2]; 2],
}

impl Frame {
    pub fn gradient(&self, slopes: [f64; 2]) -> [f64; 2] {
        self.inverse.map(|row| row[0] * slopes[0] + row[1] * slopes[1])
    }
}

impl Triangle {
    pub fn position(&self, at: Barycentric) -> Point {
        let values = self.order.values(at);
        [0, 1].map(|axis| (0..self.order.nodes()).map(|node| values[node] * self.nodes[node][axis]).sum())
    }

    pub fn middle(&self) -> Point {
        self.position([THIRD; 3])
    }

    pub fn frame(&self, at: Barycentric) -> Frame {
        let order = if self.is_curved { self.order } else { Order::Linear };
        let [mut xp, mut xq, mut yp, mut yq] = [0.0; 4];
        for (node, [p, q]) in self.nodes[..order.nodes()].iter().zip(order.slopes(at)) {
            let (x, y) = (node[0] - self.nodes[0][0], node[1] - self.nodes[0][1]);
            [xp, xq, yp, yq] = [xp + x * p, xq + x * q, yp + y * p, yq + y * q];
        }
        let twice = xp * yq - xq * yp;
        Frame { area: 0.5 * twice, inverse: [[yq / twice, -yp / twice], [-xq / twice, xp / twice]] }
    }

    pub fn area(&self) -> f64 {
        self.frame([THIRD; 3]).area
    }

    /// The side of an equilateral triangle of the same area.
    pub fn size(&self) -> f64 {
        (self.area() * 4.0 / 3_f64.sqrt()).sqrt()
    }

    pub fn is_folded(&self) -> bool {
        let points = self.order.points().iter().map(|point| point.0);
        self.is_curved && points.chain(PLACES).any(|at| self.frame(at).area <= 0.0)
    }

    /// The area that each node stands for.
    pub fn masses(&self) -> impl Iterator<Item = f64> {
        let straight = (!self.is_curved).then(|| self.area());
        let shares = self.order.shares().iter().zip(PLACES);
        shares.map(move |(share, at)| share * straight.unwrap_or_else(|| self.frame(at).area))
    }

    /// Where a point lies, by Newton's method from its place `at` in the straight triangle.
    pub fn find(&self, point: Point, mut at: Barycentric) -> Barycentric {
        for _ in 0..if self.is_curved { 6 } else { 0 } {
            let (reached, [x, y]) = (self.position(at), self.frame(at).inverse);
            let [p, q] =
                [0, 1].map(|way| x[way] * (point[0] - reached[0]) + y[way] * (point[1] - reached[1]));
            at = [at[0] - p - q, at[1] + p, at[2] + q];
        }
        at
    }

    /// Half the cotangent of the angle at each corner: all that a straight element's stiffness depends on.
    pub fn tensions(&self) -> [f64; 3] {
        let area = self.area();
        from_fn(|k| {
            let [own, next, last] = [k, (k + 1) % 3, (k + 2) % 3].map(|corner| self.nodes[corner]);
            ((next[0] - own[0]) * (last[0] - own[0]) + (next[1] - own[1]) * (last[1] - own[1])) / (4.0 * area)
        })
    }

    /// The integrals of the products of the functions' gradients.
    pub fn stiffness(&self) -> [[f64; NODES]; NODES] {
        let mut matrix = [[0.0; NODES]; NODES];
        let straight = (!self.is_curved).then(|| self.frame([THIRD; 3]));
        for &(at, share) in self.order.points() {
            let frame = match &straight {
                Some(frame) => frame,
                None => &self.frame(at),
            };
            let gradients = self.order.slopes(at).map(|slopes| frame.gradient(slopes));
            for (row, [x, y]) in matrix.iter_mut().zip(gradients) {
                let (x, y) = (x * share * frame.area, y * share * frame.area);
                for (entry, other) in row.iter_mut().zip(&gradients) {
                    *entry += x * other[0] + y * other[1];
                }
            }
        }
        matrix
    }
}
