//! Meshing shapes.
//!
//! Their outlines are cut into pieces that meet only at their ends. Nodes are spaced along the pieces, and a
//! constrained Delaunay triangulation of them shows the regions and any narrow gaps. Fronts of nearly equilateral
//! triangles then advance from the pieces, and the nodes that they leave are smoothed.

mod boundary;
mod curve;
mod front;
mod outlines;
mod sizes;
mod smooth;

use spade::{ConstrainedDelaunayTriangulation, HasPosition, Point2, Triangulation};

use super::{Group, Mesh, Parts, Point, edge, place};
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use outlines::Outlines;

/// Lengths stay between this and its reciprocal, where the triangulation's arithmetic is exact.
const LARGEST: f64 = 1e20;

/// What to mesh.
pub struct Recipe {
    /// Each covers those before it.
    pub shapes: Vec<Shape>,
    /// The typical length of an edge, in shapes that give none.
    pub size: Option<f64>,
    /// How much the size may grow over a unit of distance.
    pub grading: f64,
}

pub struct Shape {
    pub form: Form,
    /// Of its triangles; or of its edges, for a hole or a line.
    pub name: Option<String>,
    /// The name of its edges.
    pub boundary: Option<String>,
    pub size: Option<f64>,
    pub is_hole: bool,
}

pub enum Form {
    Polygon(Vec<Point>),
    Disc {
        centre: Point,
        radius: f64,
    },
    /// An open polyline.
    Line(Vec<Point>),
}

#[derive(Clone, Copy)]
struct Node {
    at: Point,
    /// The length that edges should have here.
    size: f64,
}

impl HasPosition for Node {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        spade::mitigate_underflow(self.at.into())
    }
}

#[derive(Clone, Copy, Default)]
struct Face {
    /// None in a hole, and outside.
    shape: Option<u32>,
    is_small_enough: bool,
}

/// A constraint edge carries the number of its piece.
type Cdt = ConstrainedDelaunayTriangulation<Node, (), u32, Face>;

impl Shape {
    fn is_region(&self) -> bool {
        !self.is_hole && !matches!(self.form, Form::Line(_))
    }

    fn check(&self) -> Result<()> {
        let (points, fewest, kind) = match &self.form {
            Form::Polygon(points) => (&points[..], 3, "polygon"),
            Form::Line(_) if self.is_hole => bail!("a line cannot be a hole"; hint: "make it a polygon"),
            Form::Line(points) => (&points[..], 2, "line"),
            Form::Disc { centre, radius } => {
                check_length("radius", Some(*radius))?;
                (std::slice::from_ref(centre), 1, "disc")
            }
        };
        if points.len() < fewest {
            bail!("a {kind} needs at least {fewest} points, not {}", points.len());
        }
        if let Some(number) = points.iter().position(|point| !point.iter().all(|x| x.abs() <= LARGEST)) {
            bail!("point {number} is {}", place(points[number]); hint: "coordinates are finite, and at most {LARGEST:e}");
        }
        check_length("size", self.size)
    }
}

fn check_length(name: &str, length: Option<f64>) -> Result<()> {
    match length.filter(|length| !(LARGEST.recip()..=LARGEST).contains(length)) {
        Some(length) => {
            bail!("`{name}` must be a positive length, not {length:?}"; hint: "lengths run from {:e} to {LARGEST:e}", LARGEST.recip())
        }
        None => Ok(()),
    }
}

impl Recipe {
    pub fn mesh(&self, runtime: &Runtime) -> Result<Mesh> {
        self.check()?;
        let outlines = Outlines::of(runtime, self)?;
        let (mut cdt, sizes) = boundary::triangulate(runtime, self, &outlines)?;
        let fixed = cdt.num_vertices();
        front::advance(runtime, self, &sizes, &mut cdt)?;
        smooth::improve(runtime, &mut cdt, fixed)?;
        let parts = self.parts(&outlines, &cdt);
        drop(cdt);
        Mesh::new(parts)
    }

    fn check(&self) -> Result<()> {
        check_length("size", self.size)?;
        if !(0.01..=0.5).contains(&self.grading) {
            bail!("`grading` must be from 0.01 to 0.5, not {}", self.grading);
        }
        for (number, shape) in self.shapes.iter().enumerate() {
            shape.check().map_err(|error| error.within(self.title(number)))?;
            if shape.is_region() && shape.size.or(self.size).is_none() {
                bail!("{} has no element size", self.title(number); hint: "give the typical length of an edge, as in mesh(shapes, #{{ size: 0.01 }})");
            }
        }
        if !self.shapes.iter().any(Shape::is_region) {
            bail!("there is nothing to mesh"; hint: "give a rectangle, disc or polygon that is not a hole");
        }
        Ok(())
    }

    /// A shape as messages name it.
    fn title(&self, number: usize) -> String {
        match &self.shapes[number].name {
            Some(name) => format!("shape {number} (`{name}`)"),
            None => format!("shape {number}"),
        }
    }

    /// Of the triangles in a region.
    fn size_in(&self, shape: u32) -> f64 {
        self.shapes[shape as usize].size.or(self.size).unwrap_or(f64::INFINITY)
    }

    fn parts(&self, outlines: &Outlines, cdt: &Cdt) -> Parts {
        let mut parts =
            Parts { nodes: cdt.vertices().map(|node| node.data().at).collect(), ..Parts::default() };
        let mut triangles = vec![Vec::new(); self.shapes.len()];
        for face in cdt.inner_faces() {
            if let Some(shape) = face.data().shape {
                triangles[shape as usize].push(parts.triangles.len() as u32);
                parts.triangles.push(face.vertices().map(|node| node.index() as u32));
            }
        }
        let mut edges = vec![Vec::new(); self.shapes.len()];
        for side in cdt.undirected_edges().filter(|side| side.is_constraint_edge()) {
            if boundary::shapes_beside(side).next().is_some() {
                let (piece, [a, b]) = (&outlines.pieces[*side.data().data() as usize], side.vertices());
                let ends = edge(a.index() as u32, b.index() as u32);
                piece.shapes.iter().for_each(|&shape| edges[shape].push(ends));
                parts
                    .midpoints
                    .extend(piece.curve.bulge([a.data().at, b.data().at]).map(|middle| (ends, middle)));
            }
        }
        let regions =
            self.shapes.iter().zip(triangles).filter_map(|(shape, own)| Some((shape.name.as_ref()?, own)));
        let edge_groups = self.shapes.iter().zip(&edges).flat_map(|(shape, own)| {
            shape
                .name
                .iter()
                .filter(|_| !shape.is_region())
                .chain(&shape.boundary)
                .map(|name| (name, own.clone()))
        });
        Parts { regions: Group::gather(regions), edge_groups: Group::gather(edge_groups), ..parts }
    }
}
