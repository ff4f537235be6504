//! Triangle meshes of a plane, with named groups of triangles and of edges.

mod borders;
mod check;
mod generate;
mod locate;
mod summary;
#[cfg(test)]
mod tests;
mod tree;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use crate::error::{Error, Result};
use crate::runtime::units::rounded;
pub use generate::{Form, Recipe, Shape};
pub use locate::weights;

/// `[x, y]`.
pub type Point = [f64; 2];

/// Two nodes, the lower first.
pub type Edge = [u32; 2];

/// A named set of triangles, edges or points. The first two are in rising order.
#[derive(Clone, Debug, PartialEq)]
pub struct Group<T> {
    pub name: String,
    pub members: Vec<T>,
}

impl<T> Group<T> {
    /// Joins the members of one name, in the order in which names first come. A name with none is left out.
    pub fn gather<S: AsRef<str>>(named: impl IntoIterator<Item = (S, Vec<T>)>) -> Vec<Self> {
        let (mut groups, mut places) = (Vec::<Self>::new(), BTreeMap::new());
        for (name, members) in named.into_iter().filter(|(_, members)| !members.is_empty()) {
            let place = *places.entry(name.as_ref().to_owned()).or_insert_with_key(|name| {
                groups.push(Self { name: name.clone(), members: Vec::new() });
                groups.len() - 1
            });
            groups[place].members.extend(members);
        }
        groups
    }
}

/// What a mesh is made of.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Parts {
    pub nodes: Vec<Point>,
    pub triangles: Vec<[u32; 3]>,
    /// A triangle may be in several, or in none.
    pub regions: Vec<Group<u32>>,
    /// On the boundary or inside. One may share its name with a region.
    pub edge_groups: Vec<Group<Edge>>,
    /// Places with names, such as a feed. They need not be nodes.
    pub point_groups: Vec<Group<Point>>,
    /// The true middle of each curved edge.
    pub midpoints: BTreeMap<Edge, Point>,
}

/// A cheap handle. Triangles are anticlockwise and have an area, and every node is a corner of one.
#[derive(Clone, Debug)]
pub struct Mesh(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    parts: Parts,
    bounds: [Point; 2],
    tree: OnceLock<tree::Tree>,
}

/// The members of every group of one name.
#[derive(Clone, Copy)]
pub struct Members<'a> {
    pub triangles: &'a [u32],
    pub edges: &'a [Edge],
}

impl Mesh {
    /// Checks the parts, turns clockwise triangles, and drops the nodes that no triangle uses.
    pub fn new(parts: Parts) -> Result<Self> {
        check::tidy(parts).map(Self::trusted)
    }

    /// From nodes and anticlockwise triangles that are known to be sound. Both keep their numbers.
    pub fn plain(nodes: Vec<Point>, triangles: Vec<[u32; 3]>) -> Self {
        Self::trusted(Parts { nodes, triangles, ..Parts::default() })
    }

    fn trusted(parts: Parts) -> Self {
        let bounds = bounds(parts.nodes.iter().copied());
        Self(Arc::new(Shared { parts, bounds, tree: OnceLock::new() }))
    }

    pub fn nodes(&self) -> &[Point] {
        &self.0.parts.nodes
    }

    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.0.parts.triangles
    }

    pub fn regions(&self) -> &[Group<u32>] {
        &self.0.parts.regions
    }

    pub fn edge_groups(&self) -> &[Group<Edge>] {
        &self.0.parts.edge_groups
    }

    pub fn point_groups(&self) -> &[Group<Point>] {
        &self.0.parts.point_groups
    }

    pub fn curved_edges(&self) -> usize {
        self.0.parts.midpoints.len()
    }

    /// The least and the greatest coordinates of the nodes.
    pub fn bounds(&self) -> [Point; 2] {
        self.0.bounds
    }

    pub fn corners(&self, triangle: usize) -> [Point; 3] {
        self.triangles()[triangle].map(|node| self.nodes()[node as usize])
    }

    /// Of the triangle with straight sides.
    pub fn area(&self, triangle: usize) -> f64 {
        signed_area(self.corners(triangle))
    }

    pub fn total_area(&self, triangles: impl Iterator<Item = usize>) -> f64 {
        triangles.map(|triangle| self.area(triangle)).sum()
    }

    pub fn ends(&self, edge: Edge) -> [Point; 2] {
        edge.map(|node| self.nodes()[node as usize])
    }

    /// The true middle of the edge between two nodes, if it is curved.
    pub fn curved_midpoint(&self, a: u32, b: u32) -> Option<Point> {
        self.0.parts.midpoints.get(&edge(a, b)).copied()
    }

    /// Those of regions, then of edges, then of points, each once.
    pub fn group_names(&self) -> Vec<&str> {
        let mut seen = std::collections::HashSet::new();
        let regions = self.regions().iter().map(|group| group.name.as_str());
        let edges = self.edge_groups().iter().map(|group| group.name.as_str());
        let points = self.point_groups().iter().map(|group| group.name.as_str());
        regions.chain(edges).chain(points).filter(|name| seen.insert(*name)).collect()
    }

    /// An unknown name is an error that suggests another.
    pub fn group(&self, name: &str) -> Result<Members<'_>> {
        fn find<'a, T>(groups: &'a [Group<T>], name: &str) -> Option<&'a [T]> {
            groups.iter().find(|group| group.name == name).map(|group| &group.members[..])
        }
        match (find(self.regions(), name), find(self.edge_groups(), name)) {
            (None, None) if find(self.point_groups(), name).is_some() => {
                Err(Error::new(format!("`{name}` is a group of points, not of triangles or edges")))
            }
            (None, None) => {
                let mut error = Error::unknown("group", name, self.group_names());
                if self.group_names().is_empty() {
                    error = error.hint("this mesh has no groups");
                }
                Err(error)
            }
            (triangles, edges) => {
                Ok(Members { triangles: triangles.unwrap_or_default(), edges: edges.unwrap_or_default() })
            }
        }
    }
}

pub fn edge(a: u32, b: u32) -> Edge {
    [a.min(b), a.max(b)]
}

/// A triangle's sides, each from a corner to the next.
pub fn sides<T: Copy>([a, b, c]: [T; 3]) -> [[T; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

/// Positive if anticlockwise.
pub fn signed_area([a, b, c]: [Point; 3]) -> f64 {
    0.5 * ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]))
}

pub fn distance(a: Point, b: Point) -> f64 {
    ((b[0] - a[0]).powi(2) + (b[1] - a[1]).powi(2)).sqrt()
}

/// The sine of a triangle's least angle, which lies between its two longer sides.
fn least_sine(corners: [Point; 3]) -> f64 {
    let [a, b, c] = sides(corners).map(|[from, to]| distance(from, to));
    2.0 * signed_area(corners) / (a * b).max(b * c).max(c * a)
}

/// The mean of some points.
pub fn centre<const N: usize>(points: [Point; N]) -> Point {
    [0, 1].map(|axis| points.iter().map(|point| point[axis]).sum::<f64>() / N as f64)
}

/// A point as messages show it.
pub fn place(point: Point) -> String {
    format!("({}, {})", rounded(point[0], 7), rounded(point[1], 7))
}

fn bounds(points: impl IntoIterator<Item = Point>) -> [Point; 2] {
    points.into_iter().fold([[f64::INFINITY; 2], [f64::NEG_INFINITY; 2]], |[low, high], [x, y]| {
        [[low[0].min(x), low[1].min(y)], [high[0].max(x), high[1].max(y)]]
    })
}
