//! Traces as wiggly lines, with their peaks filled in.

use rayon::prelude::*;

use super::canvas::{Area, Canvas, Type};
use super::figure::{FAINT_INK, Figure, Headings, Room};
use super::gathers::Strips;
use super::image::Image;
use super::ink::{Ink, Pen};
use super::options::Style;
use super::overlay::{self, Sides};
use super::resample::{Extent, stretch};
use super::ruler::Ruler;
use super::scale::Scale;
use super::section::{Across, Section};
use super::shading::clipped;
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::units::rounded;

/// Wiggles stand at least so many thin lines apart.
const CLOSEST: f64 = 4.0;
/// Points of a wiggle in each row of pixels.
const FINENESS: usize = 3;
/// A wiggle is cut at this multiple of the clip, so that one burst does not hide its neighbours.
const CUT: f64 = 1.5;
const USUAL_EXCURSION: f64 = 1.25;

pub struct Wiggles<'a> {
    pub image: Image<'a>,
    excursion: f64,
}

/// The traces of one strip that are drawn, and where.
pub struct Row {
    numbers: Vec<usize>,
    /// As fractions of the strip's width.
    places: Vec<f64>,
    spacing: f64,
    pub sides: Sides,
    /// One trace in so many is drawn.
    pub stride: usize,
}

impl<'a> Wiggles<'a> {
    pub fn of(image: Image<'a>) -> Result<Self> {
        let excursion = image.options.excursion.unwrap_or(USUAL_EXCURSION);
        if !(excursion > 0.0 && excursion <= 100.0) {
            bail!("`excursion` is a number of trace spacings, above 0 and up to 100, not {excursion}");
        }
        if image.options.values.scale.is_some_and(|scale| scale != Scale::Linear) {
            bail!("wiggles have a linear scale"; hint: "leave out `scale`, or `style` for an image");
        }
        Ok(Self { image, excursion })
    }

    /// Chooses traces that stand at least `closest` of the width apart.
    pub fn row(&self, section: &Section<'_>, closest: f64) -> Row {
        let count = section.traces;
        let is_keyed = |name: &String| Some(name) == self.image.options.key.as_ref();
        let (positions, is_header) = match &section.across {
            Across::Header(header) if is_keyed(&header.name) && section.gathers().is_empty() => {
                (header.values.clone(), true)
            }
            _ => ((0..count).map(|number| number as f64).collect(), false),
        };
        let mut order: Vec<usize> = (0..count).filter(|&number| positions[number].is_finite()).collect();
        order.sort_by(|&a, &b| positions[a].total_cmp(&positions[b]));
        let mut steps: Vec<f64> =
            order.windows(2).map(|pair| positions[pair[1]] - positions[pair[0]]).collect();
        steps.retain(|&step| step > 0.0);
        let (span, middle) = (steps.iter().sum::<f64>(), steps.len() / 2);
        // The median step, unless traces come in close pairs, where it would leave the picture nearly empty.
        let step = match steps.is_empty() {
            true => 1.0,
            false => steps
                .select_nth_unstable_by(middle, f64::total_cmp)
                .1
                .max(0.5 * span / (2 * middle + 1) as f64),
        };
        let stride = (closest * (span / step + 2.0)).ceil().max(1.0) as usize;
        let (spacing, first) = (step * stride as f64, order.first().map_or(0.0, |&number| positions[number]));
        let margin = spacing * self.excursion.clamp(0.5, 2.0);
        let (start, end) = (first - margin, first + span + margin);
        // Many traces may share a position, or crowd around one.
        let stride = stride.max((closest * order.len() as f64 / 4.0) as usize);
        let numbers: Vec<usize> = order.into_iter().step_by(stride).collect();
        let places = numbers.iter().map(|&number| (positions[number] - start) / (end - start)).collect();
        let sides = if is_header { Sides::Values([start, end]) } else { Sides::Numbers([start, end]) };
        Row { numbers, places, spacing: spacing / (end - start), sides, stride }
    }

    pub fn ruler(&self, section: &Section<'_>, sides: Sides) -> Ruler {
        let label = self.image.options.across.label.as_deref();
        match (sides, &section.across) {
            (Sides::Values(ends), Across::Header(header)) => Ruler::of_axis(&header.axis(), label, ends),
            (Sides::Values([start, end]) | Sides::Numbers([start, end]), _) => {
                let place = |number: f64| (number - start) / (end - start);
                section.ruler_across(label).within([place(-0.5), place(section.traces as f64 - 0.5)])
            }
        }
    }

    /// The samples of a row's traces, at the points of wiggles that are so many pixels tall.
    pub fn read(
        &self,
        runtime: &Runtime,
        section: &Section<'_>,
        row: &Row,
        height: usize,
    ) -> Result<Vec<f64>> {
        let stretch = stretch(section.samples, FINENESS * height);
        let block = |numbers: &[usize]| {
            runtime.check_interrupt()?;
            Ok(section.read(numbers)?.chunks(section.samples).flat_map(&stretch).collect())
        };
        let blocks: Vec<Vec<f64>> = runtime.parallel(|| row.numbers.par_chunks(16).map(block).collect())?;
        Ok(blocks.concat())
    }

    /// The amplitude that swings a wiggle as far as the next one.
    pub fn amplitude(&self, runtime: &Runtime, samples: &[f64]) -> f64 {
        let (options, extent) = (self.image.options, Extent::of(samples));
        if extent.has_gaps {
            runtime.warn("some samples are NaN or infinite; the wiggle breaks there");
        }
        let [low, high] = match options.values.limits {
            None if extent.least > extent.most => [0.0; 2],
            limits => limits.unwrap_or_else(|| clipped(samples, extent, true, options.clip.unwrap_or(99.0))),
        };
        Some(high.max(-low) / self.excursion).filter(|amplitude| amplitude.is_normal()).unwrap_or(1.0)
    }

    /// How much of each pixel is inked, row by row.
    pub fn cover(&self, row: &Row, samples: &[f64], amplitude: f64, size: [usize; 2], pen: Pen) -> Vec<f32> {
        let [width, height] = size;
        let (mut ink, mut cover) =
            (Ink::new(Area { left: 0, top: 0, width, height }, pen), vec![0.0; width * height]);
        let (most, points) = (CUT * self.excursion, FINENESS * height);
        for (place, trace) in row.places.iter().zip(samples.chunks(points)) {
            let (rest, mut previous) = (place * width as f64, None);
            for (k, sample) in trace.iter().enumerate() {
                let k = if self.image.rises { points - 1 - k } else { k };
                let x = rest + (sample / amplitude).clamp(-most, most) * row.spacing * width as f64;
                let point = (!x.is_nan()).then_some([x, (k as f64 + 0.5) / FINENESS as f64]);
                if let Some((from, to)) = previous.zip(point) {
                    ink.segment(from, to, Style::Line);
                }
                previous = point;
                if x > rest && self.image.options.fill != Some(false) {
                    for column in rest as usize..(x.ceil() as usize).min(width) {
                        let part = x.min(column as f64 + 1.0) - rest.max(column as f64);
                        cover[k / FINENESS * width + column] += part as f32 / FINENESS as f32;
                    }
                }
            }
        }
        // Half of a line lies on the fill and half beside it.
        ink.lift(|[x, y], line| cover[y * width + x] += line * (1.0 - 0.5 * cover[y * width + x].min(1.0)));
        cover.iter().map(|part| part.min(1.0)).collect()
    }

    pub fn draw(&self, runtime: &Runtime, headings: Headings<'_>, room: Room) -> Result<Canvas> {
        let Self { image, .. } = self;
        let mut figure = Figure::new(room, headings, &image.down, false, None);
        let strips = Strips::arrange(&mut figure, &image.section);
        let (plot, stroke) = (figure.plot, figure.stroke as f64);
        let row = |section: &Section<'_>, area: Area| self.row(section, CLOSEST * stroke / area.width as f64);
        let rows: Vec<Row> = strips.iter().map(|(section, area)| row(section, area)).collect();
        let read = |((section, _), row)| self.read(runtime, section, row, plot.height);
        let samples = strips.iter().zip(&rows).map(read).collect::<Result<Vec<_>>>()?;
        let amplitude = self.amplitude(runtime, &samples.concat());

        for (((_, area), row), samples) in strips.iter().zip(&rows).zip(&samples) {
            runtime.check_interrupt()?;
            figure.plot = area;
            figure.level_grid(&image.down);
            // Where wiggles crowd, lighter lines leave the peaks to be seen.
            let weight = (row.spacing * area.width as f64 / (12.0 * stroke)).clamp(0.4, 1.0);
            let pen = Pen { line_radius: 0.5 * weight * stroke, ..Pen::thin(figure.stroke) };
            let cover = self.cover(row, samples, amplitude, [area.width, area.height], pen);
            figure.canvas.repaint(area, |x, y, paper| {
                paper.map(|part| (f32::from(part) * (1.0 - cover[y * area.width + x])).round() as u8)
            });
        }
        figure.plot = plot;
        let placings =
            strips.iter().zip(&rows).map(|((section, area), row)| (image.placing(section, row.sides), area));
        overlay::draw(runtime, &mut figure, &image.options.overlays, &placings.collect::<Vec<_>>())?;
        let ruler = |number: usize, section: &Section<'_>| self.ruler(section, rows[number].sides);
        strips.frame(&mut figure, ruler, &image.across, &image.down);

        // In place of a colour bar.
        let quantity = image.options.values.label.as_deref().unwrap_or("amplitude");
        let mut note = format!("{quantity} {} per spacing", rounded(amplitude, 2));
        if let Some(stride @ 2..) = rows.iter().map(|row| row.stride).max() {
            note = format!("1 trace in {stride}; {note}");
        }
        let style = Type { size: 0.8 * figure.text.size, color: FAINT_INK, anchor: 1.0, upright: false };
        let note = figure.canvas.shortened(&note, style.size, plot.width as f32);
        let place = [plot.right() as f32, figure.canvas.size()[1] as f32 - 0.55 * figure.text.size];
        figure.canvas.text(&note, place, style);
        Ok(figure.canvas)
    }
}
