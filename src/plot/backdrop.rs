//! What a wave field is drawn with: its model in faint greys beneath it, and its sources and receivers on top.

use super::canvas::{Canvas, Rgb};
use super::figure::{Figure, INK};
use super::ink::Point;
use super::resample::Extent;

/// A pixel's shade runs from 0, which leaves its colour as it is, to this, for a model's greatest value.
const DARKEST: u8 = 31;
/// The shade of what is not finite, such as metal. It hides the colour.
pub const SOLID: u8 = DARKEST + 1;
pub const SOURCE: Rgb = [255, 200, 0];
pub const RECEIVER: Rgb = [0, 170, 70];

/// The shade of each pixel of a model. A uniform one has none.
pub fn shades(pixels: &[f64], extent: Extent) -> Vec<u8> {
    let span = extent.most - extent.least;
    let is_uniform = span <= 1e-6 * extent.most.abs();
    let shade = |value: &f64| match (value - extent.least) / span {
        _ if !value.is_finite() => SOLID,
        _ if is_uniform => 0,
        fraction => (fraction.clamp(0.0, 1.0) * f64::from(DARKEST)).round() as u8,
    };
    pixels.iter().map(shade).collect()
}

/// Rows of pixels, moved right and down by fractions of their size. The edges fill what is left behind.
pub fn moved(pixels: &[f64], size: [usize; 2], shift: Point) -> Vec<f64> {
    let from = |to: usize, side: usize| {
        ((to as f64 - shift[side] * size[side] as f64).round() as usize).min(size[side] - 1)
    };
    (0..pixels.len()).map(|k| pixels[from(k / size[0], 1) * size[0] + from(k % size[0], 0)]).collect()
}

pub fn dimmed(color: Rgb, shade: u8) -> Rgb {
    let kept = 1.0 - 0.2 * f32::from(shade) / f32::from(DARKEST);
    if shade == SOLID { [90; 3] } else { color.map(|level| (kept * f32::from(level)).round() as u8) }
}

/// Positions in the coordinates of a picture's axes.
#[derive(Clone, Debug, Default)]
pub struct Marks {
    pub sources: Vec<Point>,
    pub receivers: Vec<Point>,
}

/// Those within the picture, as fractions of the way from its left and top. `place` gives these for a position.
pub fn in_view(points: &[Point], place: &impl Fn(Point) -> Point) -> impl Iterator<Item = Point> {
    let is_near = |fractions: &Point| fractions.iter().all(|fraction| (-0.02..=1.02).contains(fraction));
    points.iter().map(|&point| place(point)).filter(is_near).map(|point| point.map(|at| at.clamp(0.0, 1.0)))
}

impl Marks {
    /// Stars for sources and triangles for receivers. One that would cover another of its kind is left out.
    pub fn draw(&self, figure: &mut Figure, place: impl Fn(Point) -> Point) {
        let (plot, em) = (figure.plot, f64::from(figure.text.size));
        let kinds = [
            (&self.receivers, RECEIVER, 3, 0.33 * em, 0.5, 0.5),
            (&self.sources, SOURCE, 5, 0.6 * em, 0.42, -0.5),
        ];
        for (points, color, tips, radius, waist, turns) in kinds {
            let corner = |k: u8| {
                let angle = std::f64::consts::PI * (turns + f64::from(k) / f64::from(tips));
                let reach = if k.is_multiple_of(2) { radius } else { waist * radius };
                [reach * angle.cos(), reach * angle.sin()]
            };
            let outline: Vec<Point> = (0..2 * tips).map(corner).collect();
            let mut drawn: Vec<Point> = Vec::new();
            for [x, y] in in_view(points, &place) {
                let at = [plot.left as f64 + x * plot.width as f64, plot.top as f64 + y * plot.height as f64];
                if drawn.iter().rev().all(|other| (other[0] - at[0]).hypot(other[1] - at[1]) > 2.0 * radius) {
                    fill(&mut figure.canvas, &outline, at, 1.0 + 1.8 * figure.stroke as f64 / radius, INK);
                    fill(&mut figure.canvas, &outline, at, 1.0, color);
                    drawn.push(at);
                }
            }
        }
    }
}

/// A polygon about the origin, scaled and moved, with smooth edges.
fn fill(canvas: &mut Canvas, outline: &[Point], at: Point, scale: f64, color: Rgb) {
    let is_inside = |[x, y]: Point| {
        let sides = outline.iter().zip(outline.iter().cycle().skip(1));
        let crosses = |(a, b): &(&Point, &Point)| {
            (a[1] > y) != (b[1] > y) && x < a[0] + (y - a[1]) * (b[0] - a[0]) / (b[1] - a[1])
        };
        sides.filter(crosses).count() % 2 == 1
    };
    let reach = (scale * outline[0][0].hypot(outline[0][1])) as i32 + 1;
    let [left, top] = at.map(|at| at as i32);
    for (x, y) in (-reach..=reach).flat_map(|x| (-reach..=reach).map(move |y| (left + x, top + y))) {
        let part = |whole: i32, k: u8, side: usize| {
            (f64::from(whole) + (f64::from(k) + 0.5) / 4.0 - at[side]) / scale
        };
        let covered = (0..16).filter(|k| is_inside([part(x, k % 4, 0), part(y, k / 4, 1)])).count();
        canvas.blend((x, y), color, covered as f32 / 16.0);
    }
}
