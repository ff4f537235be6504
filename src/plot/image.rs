//! A matrix or a section in colour.

use super::axes::in_rising_order;
use super::backdrop;
use super::canvas::Canvas;
use super::figure::{Figure, Headings, INK, Room};
use super::gathers::Strips;
use super::options::{Aspect, Interpolation, Options, Origin};
use super::overlay::{self, Placing, Sides};
use super::ruler::Ruler;
use super::scale::Scale;
use super::section::{Across, Section};
use super::shading::{Patch, shade};
use crate::error::{Error, Result, bail};
use crate::runtime::Runtime;

/// A gather narrower than this many pixels gets no line around it.
const NARROWEST_GATHER: usize = 24;
/// An image that would be longer than this many times its width is stretched, unless equal scales are asked for.
const SLIMMEST: f64 = 5.0;
/// The same, where both axes have a unit, as those of a model do.
const SLIMMEST_MODEL: f64 = 10.0;

/// A section and its axes, whatever it is drawn on.
pub struct Image<'a> {
    pub section: Section<'a>,
    pub options: &'a Options,
    pub across: Ruler,
    pub down: Ruler,
    /// Width over height, if both axes are to have one scale.
    pub shape: Option<f64>,
    pub rises: bool,
}

impl<'a> Image<'a> {
    pub fn of(mut section: Section<'a>, options: &'a Options) -> Result<Self> {
        for (name, axis) in [("xscale", &options.across), ("yscale", &options.up)] {
            if axis.scale.is_some_and(|scale| scale != Scale::Linear) {
                bail!("`{name}` is for curves, and this is an image"; hint: "for the scale of its colours, use `scale`");
            }
        }
        section.lay_x_across();
        section.crop(options.across.limits, options.up.limits)?;
        let (label, has_unit) = (section.down.name(), !section.down.unit.is_empty());
        let is_map = label == "xline" || has_unit && ["y", "y wavenumber"].contains(&label.as_str());
        let rises = options.origin.map_or(is_map, |origin| origin == Origin::Lower);
        let across = section.ruler_across(options.across.label.as_deref());
        let down = Ruler::along(&section.down, options.up.label.as_deref(), section.samples, rises);
        let shape = true_shape(&section, options.aspect)?;
        Ok(Self { section, options, across, down, shape, rises })
    }

    pub fn draw(&self, runtime: &Runtime, headings: Headings<'_>, room: Room) -> Result<Canvas> {
        let mut figure = Figure::new(room, headings, &self.down, true, self.shape);
        let strips = Strips::arrange(&mut figure, &self.section);
        let patches = strips.iter().map(|(section, area)| Patch {
            section,
            size: [area.width, area.height],
            rises: self.rises,
        });
        let mut shading = shade(runtime, &patches.collect::<Vec<_>>(), self.options, false)?;
        shading.shades = self.shades(runtime, [figure.plot.width, figure.plot.height])?;
        for (number, (_, area)) in strips.iter().enumerate() {
            shading.paint(&mut figure.canvas, number, area);
        }
        if strips.is_whole() {
            for boundary in self.boundaries(figure.plot.width / NARROWEST_GATHER) {
                figure.divide(boundary, INK);
            }
        }
        let placings = strips.iter().map(|(section, area)| (self.placing(section, Sides::of(section)), area));
        overlay::draw(runtime, &mut figure, &self.options.overlays, &placings.collect::<Vec<_>>())?;
        let label = self.options.across.label.as_deref();
        strips.frame(&mut figure, |_, section| section.ruler_across(label), &self.across, &self.down);
        figure.color_bar(&shading.bar, |fraction| shading.color(fraction));
        let placing = self.placing(&self.section, Sides::of(&self.section));
        self.options.marks.draw(&mut figure, |point| placing.point(point));
        Ok(figure.canvas)
    }

    /// Those of the backdrop's pixels, if there is one.
    pub fn shades(&self, runtime: &Runtime, size: [usize; 2]) -> Result<Option<Vec<u8>>> {
        let Some(model) = &self.options.backdrop else { return Ok(None) };
        let whole = Section::of_array(runtime, &in_rising_order(runtime, model)?)?;
        let section = &self.section.with_values_of(whole).ok_or_else(|| {
            Error::new(format!("`backdrop` has shape {:?}, unlike the image", model.shape()))
                .hint("it goes beneath one matrix or section, sample for sample")
        })?;
        // Smooth pixels would ring at the edge of a body.
        let blocks = Options { interpolation: Some(Interpolation::Nearest), ..Options::default() };
        let (pixels, extent) = Patch { section, size, rises: self.rises }.rows(runtime, &blocks)?;
        let placing = self.placing(section, Sides::of(section));
        let shift = match self.options.backdrop_offset {
            [0.0, 0.0] => [0.0; 2],
            offset => [0, 1].map(|side| placing.point(offset)[side] - placing.point([0.0; 2])[side]),
        };
        Ok(Some(backdrop::shades(&backdrop::moved(&pixels, size, shift), extent)))
    }

    pub fn placing<'s>(&self, section: &'s Section<'s>, sides: Sides) -> Placing<'s> {
        Placing { section, sides, rises: self.rises }
    }

    /// Where one gather ends and the next begins, if there are at most `most`.
    pub fn boundaries(&self, most: usize) -> Vec<f64> {
        self.across.boundaries(self.section.traces, most)
    }
}

/// Width over height, if both axes are to have one scale.
fn true_shape(section: &Section<'_>, aspect: Option<Aspect>) -> Result<Option<f64>> {
    let Across::Axis(across) = &section.across else {
        if aspect == Some(Aspect::Equal) {
            bail!("traces are drawn evenly spaced, so they have no true aspect");
        }
        return Ok(None);
    };
    let down = &section.down;
    // Line numbers may go up in steps of their own, which say nothing of a bin's shape.
    let cell = if down.name() == "xline" { 1.0 } else { across.step / down.step };
    let ratio = (cell * section.traces as f64 / section.samples as f64).abs();
    let slimmest = if down.unit.is_empty() { SLIMMEST } else { SLIMMEST_MODEL };
    let is_natural = across.unit == down.unit && !section.is_traces() && ratio.max(1.0 / ratio) <= slimmest;
    Ok((aspect.map_or(is_natural, |aspect| aspect == Aspect::Equal) && ratio.is_normal()).then_some(ratio))
}
