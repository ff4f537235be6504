//! The box around a volume: its walls, edges, ticks and labels, and the colour bar.

use super::camera::{Camera, Vector};
use super::{Volume, over};
use crate::error::Result;
use crate::plot::canvas::{Area, Canvas, Rgb, Type};
use crate::plot::figure::{Figure, GRID, Headings, INK, Room};
use crate::plot::ink::{Ink, Pen, Point};
use crate::plot::options::Style;
use crate::plot::ruler::{Ruler, Tick};
use crate::runtime::Runtime;

const FAR_EDGE: Rgb = [170, 170, 170];
/// The room for labels at the left, right, top and bottom of the box, in units of the text's size.
const MARGINS: [f32; 4] = [1.0, 2.5, 0.5, 0.6];

/// The edge of the box that an axis is marked along.
struct Edge {
    ends: [Point; 2],
    /// A unit vector away from the box.
    outwards: Point,
    ticks: Vec<Tick>,
}

impl Volume {
    pub fn draw(&self, runtime: &Runtime, headings: Headings<'_>, room: Room) -> Result<Canvas> {
        let [wide, tall] = self.camera.outline();
        let shape = (self.zoom <= 1.0).then(|| (wide / tall + 0.12).clamp(0.8, 2.5));
        let mut figure = Figure::new(room, headings, &self.rulers[2], true, shape);
        let plot = figure.plot;
        let [left, right, top, bottom] =
            MARGINS.map(|margin| figure.pixels(margin).min(plot.width.min(plot.height) / 8));
        let (left, width) = (plot.left + left, plot.width - left - right);
        let stage = Area { left, top: plot.top + top, width, height: plot.height - top - bottom };
        let size = [stage.width, stage.height];
        let camera = self.camera.framing(size, self.zoom);
        let pixels = self.cast(runtime, &camera, size)?;

        // Lines go on the whole canvas, which has room for their width, unless they must stop with the picture.
        let [width, height] = figure.canvas.size();
        let paper = if self.zoom > 1.0 { stage } else { Area { left: 0, top: 0, width, height } };
        let corner = [stage.left - paper.left, stage.top - paper.top];
        let camera =
            Camera { centre: [0, 1].map(|side| camera.centre[side] + corner[side] as f64), ..camera };
        let mut ink = Ink::new(paper, Pen::thin(figure.stroke));
        let edges = [0, 1, 2].map(|axis| marked_edge(&figure, &camera, axis, &self.rulers[axis]));
        for (axis, edge) in edges.iter().enumerate() {
            edge.ticks.iter().for_each(|tick| rule_walls(&mut ink, &camera, axis, tick.position));
        }
        ink.print(&mut figure.canvas, GRID);
        let mut outline = |canvas: &mut Canvas, faces: usize, color: Rgb, strength: f32| {
            for ([from, to], _) in camera.edges().filter(|edge| edge.1 == faces) {
                ink.segment(from, to, Style::Line);
            }
            ink.lift(|[x, y], coverage| canvas.blend((x as i32, y as i32), color, strength * coverage));
        };
        outline(&mut figure.canvas, 0, FAR_EDGE, 1.0);
        figure.canvas.repaint(stage, |x, y, behind| over(pixels[y * stage.width + x], behind));
        outline(&mut figure.canvas, 1, INK, 1.0);
        outline(&mut figure.canvas, 2, INK, 0.45);
        let mut written = Vec::new();
        for (edge, ruler) in edges.iter().zip(&self.rulers).rev() {
            edge.label(&mut figure, &mut ink, paper, &ruler.label, &mut written);
        }
        ink.print(&mut figure.canvas, INK);
        if self.zoom > 1.0 {
            figure.outline(stage, FAR_EDGE);
        }
        self.color_bar(&mut figure);
        Ok(figure.canvas)
    }

    /// The bar, with the opacity curve as a silhouette beside it.
    fn color_bar(&self, figure: &mut Figure) {
        let plot = figure.plot;
        figure.plot = Area { top: plot.top + plot.height / 8, height: plot.height * 3 / 4, ..plot };
        let (reach, Area { top, height, .. }) = (figure.pixels(0.9), figure.plot);
        let edge = plot.right() + figure.pixels(1.0) - figure.stroke;
        for row in 0..height {
            let length = reach as f64 * self.material.opacity.at(1.0 - (row as f64 + 0.5) / height as f64);
            for k in 0..reach {
                let coverage = (length - k as f64).clamp(0.0, 1.0) as f32;
                figure.canvas.blend(((edge - 1 - k) as i32, (top + row) as i32), FAR_EDGE, coverage);
            }
        }
        figure.color_bar(&self.bar, |fraction| self.color(fraction));
    }
}

/// Lines at one position of an axis, on the two far walls that run along it.
fn rule_walls(ink: &mut Ink, camera: &Camera, axis: usize, position: f64) {
    let mut far: Vector = [0, 1, 2].map(|axis| 1.0 - camera.near_end(axis));
    far[axis] = position;
    for across in [(axis + 1) % 3, (axis + 2) % 3] {
        let mut near = far;
        near[across] = 1.0 - far[across];
        ink.segment(camera.project(far), camera.project(near), Style::Line);
    }
}

/// Of the two edges along an axis that are on the box's outline, the lower, or the left one if they are upright.
fn marked_edge(figure: &Figure, camera: &Camera, axis: usize, ruler: &Ruler) -> Edge {
    let candidate = |(near, far): (usize, usize)| {
        let ends = [0.0, 1.0].map(|along| {
            let mut place = [along; 3];
            (place[near], place[far]) = (camera.near_end(near), 1.0 - camera.near_end(far));
            camera.project(place)
        });
        let [dx, dy] = [0, 1].map(|side| ends[1][side] - ends[0][side]);
        let length = dx.hypot(dy).max(1e-9);
        let side = (dx * (ends[0][1] - camera.centre[1]) - dy * (ends[0][0] - camera.centre[0])).signum();
        let outwards = [-side * dy / length, side * dx / length];
        // Numbers that stand side by side need more room than those above one another.
        let text = f64::from(figure.text.size);
        let count = (dx.abs() / (3.6 * text)).max(dy.abs() / (1.7 * text));
        let ticks = if count < 1.0 { Vec::new() } else { ruler.densest_ticks(10, count.recip()) };
        Edge { ends, outwards, ticks }
    };
    let (a, b) = ((axis + 1) % 3, (axis + 2) % 3);
    let [first, second] = [(a, b), (b, a)].map(candidate);
    let merit = |edge: &Edge| edge.outwards[1] - 0.01 * edge.outwards[0];
    if merit(&first) >= merit(&second) { first } else { second }
}

impl Edge {
    fn at(&self, position: f64, away: f64) -> Point {
        let [start, end] = self.ends;
        [0, 1].map(|side| start[side] + position * (end[side] - start[side]) + away * self.outwards[side])
    }

    /// `written` holds the centre and width of each number so far, since two axes may meet at a corner.
    fn label(
        &self,
        figure: &mut Figure,
        ink: &mut Ink,
        paper: Area,
        label: &str,
        written: &mut Vec<(Point, f64)>,
    ) {
        let (style, size) = (figure.text, f64::from(figure.text.size));
        let is_seen =
            |[x, y]: Point| (0.0..paper.width as f64).contains(&x) && (0.0..paper.height as f64).contains(&y);
        let on_canvas = |[x, y]: Point| [(x + paper.left as f64) as f32, (y + paper.top as f64) as f32];
        // How far text of this size reaches from its centre towards the box.
        let reach =
            |[width, height]: Point| 0.5 * (width * self.outwards[0].abs() + height * self.outwards[1].abs());
        let (mut clear, mut positions) = (0.0_f64, Vec::new());
        for tick in self.ticks.iter().filter(|tick| is_seen(self.at(tick.position, 0.0))) {
            ink.segment(self.at(tick.position, 0.0), self.at(tick.position, 0.35 * size), Style::Line);
            let width = f64::from(figure.canvas.measure(&tick.text, style.size));
            let half = reach([width, 0.8 * size]);
            let centre @ [x, y] = self.at(tick.position, 0.6 * size + half);
            let is_apart = |(at, other): &(Point, f64)| {
                (x - at[0]).abs() > 0.5 * (width + other + size) || (y - at[1]).abs() > size
            };
            if written.iter().all(is_apart) {
                figure.canvas.text(&tick.text, on_canvas(centre), style);
                written.push((centre, width));
            }
            clear = clear.max(0.6 * size + 2.0 * half);
            positions.push(tick.position);
        }
        let Some((first, last)) = positions.first().zip(positions.last()) else { return };
        let middle = if positions.len() == self.ticks.len() { 0.5 } else { 0.5 * (first + last) };
        let upright = self.outwards[1].abs() < 0.3;
        let label = figure.canvas.shortened(label, style.size, 12.0 * style.size);
        let length = f64::from(figure.canvas.measure(&label, style.size));
        let half = reach(if upright { [size, length] } else { [length, size] });
        let place = on_canvas(self.at(middle, clear + 0.4 * size + half));
        figure.canvas.text(&label, place, Type { upright, ..style });
    }
}
