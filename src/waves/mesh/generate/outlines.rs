//! The shapes' outlines, cut into pieces that meet only at their ends.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use super::curve::Curve;
use super::{Form, LARGEST, Recipe};
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::units::rounded;
use crate::waves::mesh::tree::{Cell, Tree};
use crate::waves::mesh::{Point, distance, place};

/// Points closer than this fraction of the whole extent are one. It covers the rounding of float32.
const CLOSE: f64 = 1e-6;

pub struct Outlines {
    pub corners: Vec<Point>,
    pub pieces: Vec<Piece>,
    /// The least distance that tells two points apart.
    pub tolerance: f64,
}

pub struct Piece {
    pub curve: Curve,
    /// Corners, which are the same for a whole circle.
    pub ends: [usize; 2],
    /// Those whose outlines run along it.
    pub shapes: Vec<usize>,
}

impl Outlines {
    pub fn of(runtime: &Runtime, recipe: &Recipe) -> Result<Self> {
        let mut curves = Vec::new();
        for (number, shape) in recipe.shapes.iter().enumerate() {
            curves.extend(curves_of(&shape.form).into_iter().map(|curve| (curve, number)));
        }
        let [low, high] =
            Cell::around(curves.iter().flat_map(|(curve, _)| curve.cell(0.0).bounds), 0.0).bounds;
        let tolerance = (CLOSE * (high[0] - low[0]).max(high[1] - low[1])).max(LARGEST.recip());
        let mut outlines = Self { corners: Vec::new(), pieces: Vec::new(), tolerance };
        outlines.cut(runtime, curves)?;

        let mut has_pieces = vec![false; recipe.shapes.len()];
        outlines.pieces.iter().flat_map(|piece| &piece.shapes).for_each(|&shape| has_pieces[shape] = true);
        if let Some(number) = has_pieces.iter().position(|has| !has) {
            bail!("{} is too small to mesh", recipe.title(number);
                hint: "points closer than {} count as one", rounded(tolerance, 2));
        }
        outlines.check_crossings(runtime, recipe)?;
        Ok(outlines)
    }

    /// Cuts each curve at every corner that lies on it, and keeps one of the pieces that coincide.
    fn cut(&mut self, runtime: &Runtime, mut curves: Vec<(Curve, usize)>) -> Result<()> {
        let tolerance = self.tolerance;
        curves.retain(|(curve, _)| !matches!(curve, Curve::Arc { radius, .. } if *radius <= 4.0 * tolerance));
        let ends =
            |(curve, _): &(Curve, usize)| if let Curve::Segment(ends) = curve { Some(*ends) } else { None };
        self.corners = distinct(curves.iter().filter_map(ends).flatten().collect(), tolerance);
        let tree = Tree::new(self.corners.len(), |corner| Cell::around([self.corners[corner]], 0.0));
        let (mut segments, mut circles) = (BTreeMap::new(), Vec::<(Curve, std::ops::Range<usize>)>::new());
        for (curve, shape) in curves {
            runtime.check_interrupt()?;
            let mut stops = Vec::new();
            tree.near(curve.cell(tolerance).bounds, |corner| {
                if curve.distance(self.corners[corner]) <= tolerance {
                    stops.push((curve.fraction(self.corners[corner]), corner));
                }
            });
            stops.sort_by(|a, b| a.0.total_cmp(&b.0));
            let Curve::Arc { centre, radius, .. } = curve else {
                for ends in stops.windows(2).map(|pair| [pair[0].1.min(pair[1].1), pair[0].1.max(pair[1].1)])
                {
                    let piece = *segments.entry(ends).or_insert_with(|| {
                        let curve = Curve::Segment(ends.map(|end| self.corners[end]));
                        self.pieces.push(Piece { curve, ends, shapes: Vec::new() });
                        self.pieces.len() - 1
                    });
                    self.pieces[piece].shapes.push(shape);
                }
                continue;
            };
            if let Some((_, same)) = circles.iter().find(|(earlier, _)| *earlier == curve) {
                self.pieces[same.clone()].iter_mut().for_each(|piece| piece.shapes.push(shape));
                continue;
            }
            if stops.is_empty() {
                stops.push((0.0, self.corners.len()));
                self.corners.push(curve.at(0.0));
            }
            stops.push((stops[0].0 + 1.0, stops[0].1));
            let first = self.pieces.len();
            self.pieces.extend(stops.windows(2).map(|pair| Piece {
                curve: Curve::Arc {
                    centre,
                    radius,
                    start: TAU * pair[0].0,
                    sweep: TAU * (pair[1].0 - pair[0].0),
                },
                ends: [pair[0].1, pair[1].1],
                shapes: vec![shape],
            }));
            circles.push((curve, first..self.pieces.len()));
        }
        Ok(())
    }

    fn check_crossings(&self, runtime: &Runtime, recipe: &Recipe) -> Result<()> {
        let (pieces, tolerance) = (&self.pieces, self.tolerance);
        let tree = Tree::new(pieces.len(), |piece| pieces[piece].curve.cell(0.0));
        for (number, piece) in pieces.iter().enumerate() {
            runtime.check_interrupt()?;
            let mut crossing = None;
            tree.near(piece.curve.cell(tolerance).bounds, |earlier| {
                if earlier < number && crossing.is_none() {
                    crossing =
                        self.crossing(piece, &pieces[earlier]).map(|at| (at, pieces[earlier].shapes[0]));
                }
            });
            match crossing {
                Some((at, other)) if other == piece.shapes[0] => {
                    bail!("the outline of {} crosses itself at {}", recipe.title(other), place(at);
                        hint: "list its points in order along it")
                }
                Some((at, other)) => {
                    bail!("the outlines of {} and {} cross or graze at {}", recipe.title(other), recipe.title(piece.shapes[0]), place(at);
                        hint: "outlines may share a stretch, or meet at a corner of either; move one, or give it a corner there")
                }
                None => {}
            }
        }
        Ok(())
    }

    /// Where two pieces meet, other than at a corner.
    fn crossing(&self, first: &Piece, second: &Piece) -> Option<Point> {
        let lies_on = |piece: &Piece, at: Point| {
            piece.curve.distance(at) <= self.tolerance && piece.curve.fraction(at) <= 1.0
        };
        let shared =
            || first.ends.into_iter().filter(|end| second.ends.contains(end)).map(|end| self.corners[end]);
        // Curves that leave a corner at a fine angle stay together for a while, and have not parted by then.
        let is_corner = |at: Point| {
            shared().any(|corner| {
                let between = Curve::Segment([corner, at]).at(0.5);
                [first, second].iter().all(|piece| piece.curve.distance(between) <= 2.0 * self.tolerance)
            })
        };
        let meetings = first.curve.meetings(&second.curve, self.tolerance);
        meetings.into_iter().find(|&at| lies_on(first, at) && lies_on(second, at) && !is_corner(at))
    }
}

fn curves_of(form: &Form) -> Vec<Curve> {
    let joining = |(&a, &b)| Curve::Segment([a, b]);
    match form {
        Form::Polygon(points) => points.iter().zip(points.iter().cycle().skip(1)).map(joining).collect(),
        Form::Line(points) => points.iter().zip(&points[1..]).map(joining).collect(),
        &Form::Disc { centre, radius } => vec![Curve::Arc { centre, radius, start: 0.0, sweep: TAU }],
    }
}

/// The points that are not within `tolerance` of an earlier one that is kept.
fn distinct(points: Vec<Point>, tolerance: f64) -> Vec<Point> {
    let tree = Tree::new(points.len(), |point| Cell::around([points[point]], 0.0));
    let (mut is_covered, mut kept) = (vec![false; points.len()], Vec::new());
    for (number, &point) in points.iter().enumerate() {
        if !is_covered[number] {
            kept.push(point);
            let reach = Cell::around([point], tolerance).bounds;
            tree.near(reach, |other| is_covered[other] |= distance(point, points[other]) <= tolerance);
        }
    }
    kept
}
