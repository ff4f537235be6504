//! Three slices of a cube, laid out as the faces of an unfolded box.

use super::canvas::{Area, Canvas, Rgb, Type};
use super::cube::Cube;
use super::figure::{Figure, Headings, Room};
use super::ink::{Ink, Pen};
use super::options::{Aspect, Options, Origin, Style};
use super::ruler::Ruler;
use super::section::Section;
use super::shading::{Patch, shade};
use super::volume::Camera;
use crate::error::{Error, Result, bail};
use crate::runtime::Runtime;
use crate::runtime::units::rounded;

/// The axes that run across and down the slice of each axis.
const FACES: [[usize; 2]; 3] = [[1, 2], [0, 2], [1, 0]];
/// The colour of each slice's frame, and of its line on the other two.
const COLORS: [Rgb; 3] = [[222, 60, 30], [20, 120, 230], [0, 160, 80]];
/// The part of the height that the slice of the last axis takes, when the cube is not drawn to scale.
const UPPER_SHARE: f64 = 0.42;

pub struct Slice {
    pub section: Section<'static>,
    pub across: Ruler,
    pub down: Ruler,
    pub rises: bool,
    /// As in "iline 120".
    pub caption: String,
    pub color: Rgb,
    /// Where the other slices cut it, from the left and from the top, each with its colour.
    pub cuts: [(f64, Rgb); 2],
}

pub struct Slices<'a> {
    /// One for each axis.
    pub slices: Vec<Slice>,
    pub options: &'a Options,
    /// How far along each axis its slice is.
    places: [f64; 3],
    sides: [f64; 3],
    is_to_scale: bool,
}

/// The sample of each axis that is nearest to the coordinate asked for, or else the middle one.
fn positions(cube: &Cube<'_>, asked: &[(Option<String>, Option<f64>)]) -> Result<[usize; 3]> {
    let (shape, names) = (cube.shape(), [0, 1, 2].map(|number| cube.axes[number].label.clone()));
    if asked.len() != 3 && asked.iter().any(|(label, _)| label.is_none()) {
        bail!("`slices` lists {} positions, and a cube has 3 axes", asked.len();
            hint: "give one for each of {}, or name some, as in #{{ \"{}\": {} }}",
                names.join(", "), names[2], rounded(cube.axes[2].coordinate(shape[2] / 2), 7));
    }
    let mut positions = shape.map(|length| length / 2);
    for (place, (label, coordinate)) in asked.iter().enumerate() {
        let find = |label: &String| {
            let unknown = || Error::unknown("axis", label, names.iter().map(String::as_str));
            names.iter().position(|name| name == label).ok_or_else(unknown)
        };
        let (number, &Some(coordinate)) = (label.as_ref().map_or(Ok(place), find)?, coordinate) else {
            continue;
        };
        let axis = &cube.axes[number];
        let position = ((coordinate - axis.origin) / axis.step).round();
        if !(0.0..shape[number] as f64).contains(&position) {
            let [first, last] = [0, shape[number] - 1].map(|k| rounded(axis.coordinate(k), 7));
            bail!("there is no slice at {} {coordinate}", names[number];
                hint: "that axis runs from {first} to {}", format!("{last} {}", axis.unit).trim_end());
        }
        positions[number] = position as usize;
    }
    Ok(positions)
}

impl<'a> Slices<'a> {
    pub fn of(runtime: &Runtime, cube: &Cube<'_>, options: &'a Options) -> Result<Self> {
        let (shape, positions) = (cube.shape(), positions(cube, &options.slices)?);
        let places = [0, 1, 2].map(|axis| (positions[axis] as f64 + 0.5) / shape[axis] as f64);
        let ruler = |axis: usize, rises| {
            Ruler::along(&cube.axes[axis], Cube::label(options, axis), shape[axis], rises)
        };
        let slice = |number: usize| {
            let ([across, down], axis) = (FACES[number], &cube.axes[number]);
            let rises = number == 2 || options.origin == Some(Origin::Lower);
            let from_top = if rises { 1.0 - places[down] } else { places[down] };
            Ok(Slice {
                section: cube.slice(runtime, positions[number], [across, down])?,
                across: ruler(across, false),
                down: ruler(down, rises),
                rises,
                caption: format!(
                    "{} at {}",
                    axis.label,
                    Ruler::reading(axis, positions[number], shape[number])
                ),
                color: COLORS[number],
                cuts: [(places[across], COLORS[across]), (from_top, COLORS[down])],
            })
        };
        let slices = (0..3).map(slice).collect::<Result<_>>()?;
        let is_to_scale = cube.true_proportions().is_some() && options.aspect != Some(Aspect::Auto);
        Ok(Self { slices, options, places, sides: cube.proportions(), is_to_scale })
    }

    pub fn draw(&self, runtime: &Runtime, headings: Headings<'_>, room: Room) -> Result<Canvas> {
        let [first, second, third] = self.sides;
        let shape = self.is_to_scale.then(|| (second + first) / (first + third));
        let longest = |ruler: &&Ruler| ruler.ticks(6).iter().map(|tick| tick.text.chars().count()).max();
        let widest = std::cmp::max_by_key(&self.slices[0].down, &self.slices[2].down, longest);
        let mut figure = Figure::new(room, headings, widest, true, shape);
        let whole = figure.plot;
        let gap = figure.pixels(1.7).min(whole.width.min(whole.height) / 6);
        // The captions take a second gap from the height, so a cube that is to scale gives up as much width.
        let height = whole.height - 2 * gap;
        let width = shape.map_or(usize::MAX, |shape| (shape * height as f64) as usize).min(whole.width - gap);
        let upper_share = if self.is_to_scale { first / (first + third) } else { UPPER_SHARE };
        let (wide, tall) =
            ((width as f64 * second / (second + first)) as usize, (height as f64 * upper_share) as usize);
        let (left, right, top) = (whole.left, whole.left + wide + gap, whole.top + gap);
        let (bottom, rest) = (top + tall + gap, [width - wide, height - tall]);
        let areas = [
            Area { left, top: bottom, width: wide, height: rest[1] },
            Area { left: right, top: bottom, width: rest[0], height: rest[1] },
            Area { left, top, width: wide, height: tall },
        ];
        let patches = self.patches(&areas);
        let shading = shade(runtime, &patches, self.options, false)?;
        for (number, (slice, area)) in self.slices.iter().zip(areas).enumerate() {
            figure.plot = area;
            shading.paint(&mut figure.canvas, number, area);
            let thin = Pen::thin(figure.stroke);
            let (mut ink, mut edge) =
                (Ink::new(area, thin), Ink::new(area, Pen { line_radius: 2.5 * thin.line_radius, ..thin }));
            for (side, (at, color)) in slice.cuts.into_iter().enumerate() {
                let (mut from, mut to) = ([0.0; 2], [area.width as f64, area.height as f64]);
                from[side] = (at * to[side]).floor() + 0.5;
                to[side] = from[side];
                // A pale edge lets the line show on a colour like its own.
                edge.segment(from, to, Style::Line);
                edge.lift(|[x, y], coverage| {
                    figure.canvas.blend((x as i32, y as i32), [255; 3], 0.45 * coverage)
                });
                ink.segment(from, to, Style::Line);
                ink.print(&mut figure.canvas, color);
            }
            if number != 2 {
                figure.bottom_ruler(&slice.across);
            }
            if number != 1 {
                figure.left_ruler(&slice.down);
            }
            figure.outline(area, slice.color);
            let line = figure.stroke;
            let (width, height) = (area.width + 2 * line, area.height + 2 * line);
            figure.outline(Area { left: area.left - line, top: area.top - line, width, height }, slice.color);
            figure.caption(&slice.caption, Type { color: slice.color, ..figure.text });
        }
        self.sketch(&mut figure, Area { left: right, top, width: rest[0], height: tall });
        figure.plot = Area { top, width: width + gap, height: height + gap, ..whole };
        figure.color_bar(&shading.bar, |fraction| shading.color(fraction));
        Ok(figure.canvas)
    }

    /// The first slices, one for each area.
    pub fn patches(&self, areas: &[Area]) -> Vec<Patch<'_>> {
        let all = self.slices.iter().zip(areas);
        all.map(|(slice, area)| Patch {
            section: &slice.section,
            size: [area.width, area.height],
            rises: slice.rises,
        })
        .collect()
    }

    /// The box with the outline of each slice, in the corner that they leave free.
    fn sketch(&self, figure: &mut Figure, area: Area) {
        let [first, second, third] = self.sides;
        let sides = [first, second, if self.slices[0].rises { third } else { -third }];
        // From here the first slice faces the reader, as it does below.
        let camera = Camera::new(sides, -115.0, 22.0).framing([area.width, area.height], 0.8);
        let camera = Camera { right: camera.right.map(|part| -part), ..camera };
        let mut ink = Ink::new(area, Pen::thin(figure.stroke));
        for ([from, to], faces) in camera.edges() {
            ink.segment(from, to, if faces == 0 { Style::Dashed } else { Style::Line });
        }
        ink.print(&mut figure.canvas, [170; 3]);
        let mut ink = Ink::new(area, Pen::of_stroke(figure.stroke));
        for (number, [across, down]) in FACES.into_iter().enumerate() {
            let corner = |k: usize| {
                let mut place = self.places;
                (place[across], place[down]) = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)][k % 4];
                camera.project(place)
            };
            (0..4).for_each(|k| ink.segment(corner(k), corner(k + 1), Style::Line));
            ink.print(&mut figure.canvas, COLORS[number]);
        }
    }
}
