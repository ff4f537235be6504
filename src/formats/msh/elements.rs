//! Gmsh's nodes, elements and physical groups, gathered into a mesh.

use std::collections::{BTreeMap, HashMap};

use crate::error::{Result, bail};
use crate::runtime::span::span;
use crate::runtime::units::rounded;
use crate::waves::mesh::{Edge, Group, Mesh, Parts, Point, centre, distance, edge, signed_area};

/// A side whose middle is off its chord by less than this fraction of its length is straight.
const STRAIGHT: f64 = 1e-7;
/// A mesh whose z varies by less than this fraction of its extent is flat.
const FLAT: f64 = 1e-6;
/// Coordinates below this leave products of four lengths finite.
const FARTHEST: f64 = 1e30;

/// An element lists its corners, then `order - 1` nodes along each side in turn, and then any inside.
#[derive(Clone, Copy)]
pub struct Kind {
    corners: usize,
    order: usize,
    pub nodes: u64,
}

impl Kind {
    pub fn of(code: i32) -> Result<Self> {
        let (corners, order, nodes) = match code {
            15 => (1, 1, 1),
            1 => (2, 1, 2),
            8 => (2, 2, 3),
            26..=28 => (2, code - 23, code - 22),
            2 => (3, 1, 3),
            9 => (3, 2, 6),
            20 | 22 | 24 => (3, code / 2 - 7, 3 * (code / 2 - 7)),
            21 => (3, 3, 10),
            23 => (3, 4, 15),
            25 => (3, 5, 21),
            3 => (4, 1, 4),
            10 => (4, 2, 9),
            16 => (4, 2, 8),
            36..=38 => (4, code - 33, (code - 32).pow(2)),
            39..=41 => (4, code - 36, 4 * (code - 36)),
            _ => {
                let solids = match code {
                    4 | 11 | 29..=33 | 137 => "tetrahedra",
                    5 | 12 | 17 | 92..=94 | 99..=101 => "hexahedra",
                    6 | 13 | 18 | 90 | 91 | 106 | 111..=113 => "prisms",
                    7 | 14 | 19 | 118..=120 | 125..=127 => "pyramids",
                    _ => bail!("it has elements of type {code}";
                        hint: "a mesh is 2-D, of triangles and quadrangles up to the fifth order"),
                };
                bail!("it is a 3-D mesh, of {solids}"; hint: "only 2-D meshes are read: mesh a section of it, with gmsh -2")
            }
        };
        Ok(Self { corners, order: order as usize, nodes: nodes as u64 })
    }
}

#[derive(Default)]
pub struct Gathered {
    parts: Parts,
    heights: Vec<f64>,
    /// Of nodes, by their tags.
    numbers: HashMap<u64, u32>,
    /// Version 2 repeats an element for each group that it is in.
    triangle_numbers: HashMap<[u32; 3], u32>,
    /// By dimension and tag.
    pub names: BTreeMap<(u32, u32), String>,
    points: BTreeMap<u32, Vec<Point>>,
    edges: BTreeMap<u32, Vec<Edge>>,
    regions: BTreeMap<u32, Vec<u32>>,
}

impl Gathered {
    pub fn add_node(&mut self, tag: u64, [x, y, z]: [f64; 3]) -> Result<()> {
        if ![x, y, z].iter().all(|value| value.abs() <= FARTHEST) {
            bail!(
                "node {tag} is at ({x:?}, {y:?}, {z:?}), and coordinates must be within {FARTHEST:e} of zero"
            );
        }
        if self.numbers.insert(tag, self.heights.len() as u32).is_some() {
            bail!("there are two nodes with the tag {tag}");
        }
        self.parts.nodes.push([x, y]);
        self.heights.push(z);
        Ok(())
    }

    /// `groups` are physical tags. Zero is none, and a sign only tells a direction.
    pub fn add_element(&mut self, kind: Kind, tags: &[u64], groups: &[i32]) -> Result<()> {
        let number = |tag| match self.numbers.get(tag) {
            Some(&number) => Ok(number),
            None => bail!("an element uses node {tag}, which is not among the nodes"),
        };
        let nodes = tags.iter().map(number).collect::<Result<Vec<u32>>>()?;
        let groups = groups.iter().filter(|&&tag| tag != 0).map(|tag| tag.unsigned_abs());
        let triangles = match nodes[..kind.corners] {
            [a, b, c] => &[[a, b, c]][..],
            [a, b, c, d] => &self.halves([a, b, c, d]),
            [a, b] => {
                groups.for_each(|group| self.edges.entry(group).or_default().push(edge(a, b)));
                return Ok(());
            }
            _ => {
                groups.for_each(|group| {
                    self.points.entry(group).or_default().push(self.parts.nodes[nodes[0] as usize])
                });
                return Ok(());
            }
        };
        for &corners in triangles {
            let mut key = corners;
            key.sort_unstable();
            let number = *self.triangle_numbers.entry(key).or_insert_with(|| {
                self.parts.triangles.push(corners);
                self.parts.triangles.len() as u32 - 1
            });
            groups.clone().for_each(|group| self.regions.entry(group).or_default().push(number));
        }
        for side in (0..kind.corners).filter(|_| kind.order > 1) {
            let along = &nodes[kind.corners + side * (kind.order - 1)..][..kind.order - 1];
            self.bend(&[&[nodes[side]], along, &[nodes[(side + 1) % kind.corners]]].concat());
        }
        Ok(())
    }

    /// Splits a quadrangle along the diagonal that lies within it and leaves the higher triangles.
    fn halves(&self, [a, b, c, d]: [u32; 4]) -> [[u32; 3]; 2] {
        let at = |node: u32| self.parts.nodes[node as usize];
        let merit = |[p, q]: [[u32; 3]; 2]| {
            signed_area(p.map(at)) * signed_area(q.map(at)) / distance(at(p[0]), at(p[2])).powi(2)
        };
        let (first, second) = ([[a, b, c], [c, d, a]], [[b, c, d], [d, a, b]]);
        // A repeated quadrangle may run the other way, and must be split alike.
        if (merit(first), a.min(c)) >= (merit(second), b.min(d)) { first } else { second }
    }

    /// Keeps the middle of the polynomial through a side's evenly spaced nodes.
    fn bend(&mut self, nodes: &[u32]) {
        let (order, at) = (nodes.len() - 1, |k: usize| self.parts.nodes[nodes[k] as usize]);
        let weight = |k: usize| -> f64 {
            (0..=order)
                .filter(|&j| j != k)
                .map(|j| (0.5 * order as f64 - j as f64) / (k as f64 - j as f64))
                .product()
        };
        let middle = [0, 1].map(|axis| (0..=order).map(|k| weight(k) * at(k)[axis]).sum());
        if distance(middle, centre([at(0), at(order)])) > STRAIGHT * distance(at(0), at(order)) {
            self.parts.midpoints.insert(edge(nodes[0], nodes[order]), middle);
        }
    }

    pub fn into_mesh(self) -> Result<Mesh> {
        if self.parts.triangles.is_empty() {
            bail!("it has no triangles or quadrangles";
                hint: "mesh it with gmsh -2; once there is a physical group, Gmsh saves only surfaces that are in one");
        }
        let range = |value: &dyn Fn(usize) -> f64| {
            span(self.parts.triangles.as_flattened().iter().map(|&node| value(node as usize)))
        };
        let [x, y] = [0, 1].map(|axis| range(&|node| self.parts.nodes[node][axis]));
        let [low, high] = range(&|node| self.heights[node]);
        if high - low > FLAT * (x[1] - x[0]).max(y[1] - y[0]) {
            bail!("it is a surface in 3-D, whose z runs from {} to {}", rounded(low, 7), rounded(high, 7);
                hint: "only 2-D meshes are read: draw it in the x-y plane");
        }
        let (regions, edge_groups) = (named(&self.names, 2, self.regions), named(&self.names, 1, self.edges));
        Mesh::new(Parts {
            regions,
            edge_groups,
            point_groups: named(&self.names, 0, self.points),
            ..self.parts
        })
    }
}

/// A group with no name goes by its tag.
fn named<T>(
    names: &BTreeMap<(u32, u32), String>,
    dimension: u32,
    groups: BTreeMap<u32, Vec<T>>,
) -> Vec<Group<T>> {
    let name = |tag: u32| {
        names
            .get(&(dimension, tag))
            .filter(|name| !name.is_empty())
            .cloned()
            .unwrap_or_else(|| tag.to_string())
    };
    Group::gather(groups.into_iter().map(|(tag, members)| (name(tag), members)))
}
