//! Rows of values as curves on one pair of axes.

use super::canvas::{Canvas, Rgb};
use super::figure::{Figure, Headings, Room, usable};
use super::ink::{Ink, Pen, Point};
use super::legend;
use super::options::{Aspect, Options, Style};
use super::resample::Extent;
use super::ruler::Ruler;
use super::scale::Scale;
use super::section::{Section, drawable};
use crate::array::Axis;
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::units::counted;

/// Decibels shown below the peak. Float32 holds little but rounding beyond them.
const DECIBELS_SHOWN: f64 = 140.0;
const MOST_CURVES: usize = 10_000;

/// Coordinates as their scales space them. NaN breaks the curve.
pub struct Curve {
    pub x: Vec<f64>,
    pub y: Vec<f64>,
    pub style: Style,
}

pub fn color(number: usize) -> Rgb {
    colorous::CATEGORY10[number % 10].into_array()
}

/// Curves and their axes, whatever they are drawn on.
pub struct Chart {
    pub curves: Vec<Curve>,
    pub across: Ruler,
    pub up: Ruler,
    /// Width over height, if both axes are to have one scale.
    pub shape: Option<f64>,
    /// The coordinates at the left and right, and at the top and bottom.
    ends: [[f64; 2]; 2],
}

impl Chart {
    pub fn of(runtime: &Runtime, sections: &[Section<'_>], options: &Options) -> Result<Self> {
        let x_scale = options.across.scale.unwrap_or(Scale::Linear);
        let y_scale = options.up.scale.or(options.values.scale).unwrap_or(Scale::Linear);
        let curves = curves(runtime, sections, options, [x_scale, y_scale])?;

        let x_ends = match options.across.limits {
            Some(limits) => x_scale.ends(limits)?,
            None => {
                let has_dots = curves.iter().any(|curve| curve.style.has_dots());
                let margin = if has_dots || !options.x.is_empty() { 0.03 } else { 0.0 };
                widened(span(curves.iter().flat_map(|curve| curve.x.iter().copied())), margin)
            }
        };
        let [bottom, top] = match options.up.limits.or(options.values.limits) {
            Some(limits) => y_scale.ends(limits)?,
            None => {
                let shown = x_ends[0].min(x_ends[1])..=x_ends[0].max(x_ends[1]);
                let points = curves.iter().flat_map(|curve| curve.x.iter().zip(&curve.y));
                let [low, high] = span(points.filter(|point| shown.contains(point.0)).map(|point| *point.1));
                let floor = if y_scale.is_decibels() { high - DECIBELS_SHOWN } else { low };
                widened([low.max(floor), high], 0.05)
            }
        };
        let x_label = options.across.label.as_deref();
        let across = match (options.x.is_empty(), x_scale) {
            (true, Scale::Linear) => Ruler::of_axis(shared_axis(sections)?, x_label, x_ends),
            (true, _) => x_scale.ruler(x_label, &Ruler::name(shared_axis(sections)?, ""), x_ends),
            (false, _) => x_scale.ruler(x_label, "", x_ends),
        };
        let y_label = options.up.label.as_deref().or(options.values.label.as_deref());
        let up = y_scale.ruler(y_label, sections[0].quantity, [top, bottom]);
        let counts = y_scale == Scale::Linear
            && (top - bottom).abs() > 1.0
            && sections.iter().all(|section| section.counts);
        let up = if counts { up.in_whole_steps() } else { up };

        let ratio = ((x_ends[1] - x_ends[0]) / (top - bottom)).abs();
        let shape = (options.aspect == Some(Aspect::Equal)).then_some(ratio);
        Ok(Self { curves, across, up, shape, ends: [x_ends, [top, bottom]] })
    }

    /// A curve's points in a plot of this size.
    pub fn points(&self, curve: &Curve, size: [usize; 2]) -> impl Iterator<Item = Point> {
        let place = move |value: f64, side: usize| {
            let [start, end] = self.ends[side];
            ((value - start) / (end - start)).clamp(-1e6, 1e6) * size[side] as f64
        };
        curve.x.iter().zip(&curve.y).map(move |(&x, &y)| [place(x, 0), place(y, 1)])
    }

    pub fn draw(
        &self,
        runtime: &Runtime,
        headings: Headings<'_>,
        names: &[String],
        room: Room,
    ) -> Result<Canvas> {
        let mut figure = Figure::new(room, headings, &self.up, false, self.shape);
        figure.grid(&self.across, &self.up);
        let plot = figure.plot;
        let mut ink = Ink::new(plot, Pen::of_stroke(figure.stroke));
        for (number, curve) in self.curves.iter().enumerate() {
            trace(runtime, &mut ink, self.points(curve, [plot.width, plot.height]), curve.style)?;
            ink.print(&mut figure.canvas, color(number));
        }
        let look = |number: usize| (self.curves[number].style, color(number));
        legend::draw(runtime, &mut figure, &ink, names, look);
        figure.frame(&self.across, &self.up);
        Ok(figure.canvas)
    }
}

pub fn curves(
    runtime: &Runtime,
    sections: &[Section<'_>],
    options: &Options,
    [x_scale, y_scale]: [Scale; 2],
) -> Result<Vec<Curve>> {
    let count: usize = sections.iter().map(|section| section.traces).sum();
    let hint = "each row of a matrix is a curve: for its columns, transpose it";
    if count > MOST_CURVES {
        bail!("a panel holds {MOST_CURVES} curves at most, not {count}"; hint: "{hint}");
    }
    let lists =
        [("x", options.x.len(), 1), ("style", options.styles.len(), 1), ("legend", options.legend.len(), 0)];
    if let Some((name, given, _)) = lists.into_iter().find(|&(_, given, any)| given > any && given != count) {
        bail!("`{name}` lists {given} for {}", counted(count, "curve"); hint: "{hint}");
    }
    let (mut curves, mut has_gaps, mut has_negatives) = (Vec::new(), false, false);
    for (section, row) in
        sections.iter().flat_map(|section| (0..section.traces).map(move |row| (section, row)))
    {
        runtime.check_interrupt()?;
        let mut y = section.read(&[row])?;
        let mut x: Vec<f64> = match options.x.get(curves.len()).or(options.x.first()) {
            None => (0..y.len()).map(|k| drawable(section.down.coordinate(k))).collect(),
            Some(x) if x.shape() == [y.len()] => {
                x.host::<f64>(runtime)?.iter().copied().map(drawable).collect()
            }
            Some(x) => {
                bail!("`x` has shape {:?}, but curve {} has shape {:?}", x.shape(), curves.len(), [y.len()];
                hint: "{hint}")
            }
        };
        for (values, scale) in [(&mut x, x_scale), (&mut y, y_scale)] {
            let extent = Extent::of(values);
            has_gaps |= extent.has_gaps;
            has_negatives |= scale == Scale::Log && extent.least < 0.0;
            values.iter_mut().for_each(|value| *value = scale.apply(*value));
        }
        // A curve may plunge to zero, but a position of zero is nowhere on a logarithmic axis.
        x.iter_mut().filter(|x| x.is_infinite()).for_each(|x| *x = f64::NAN);
        let usual = if y.len() == 1 { Style::Points } else { Style::Line };
        let style = options.styles.get(curves.len()).or(options.styles.first()).copied().unwrap_or(usual);
        curves.push(Curve { x, y, style });
    }
    if has_gaps {
        runtime.warn("some samples are NaN or infinite; the curve breaks there");
    }
    if has_negatives {
        runtime.warn("some values are negative; a logarithmic scale leaves them out");
    }
    Ok(curves)
}

/// The axis that labels curves which are drawn against their own axes.
fn shared_axis<'a>(sections: &'a [Section<'_>]) -> Result<&'a Axis> {
    let axes = || sections.iter().map(|section| &section.down);
    let first = axes().find(|axis| !axis.unit.is_empty()).unwrap_or(&sections[0].down);
    match axes().find(|axis| axis.unit != first.unit && (axis.is_index() || !axis.unit.is_empty())) {
        Some(other) => bail!(
            "one curve runs along {} and another along {}", Ruler::name(first, ""), Ruler::name(other, "");
            hint: "give both the same axis with with_axes, place them with `x`, or use two panels: plot([[a], [b]], ..)"
        ),
        None => Ok(first),
    }
}

/// The least and the greatest of the finite values.
pub fn span(values: impl Iterator<Item = f64>) -> [f64; 2] {
    crate::runtime::span::span(values.filter(|value| value.is_finite()))
}

fn widened(ends: [f64; 2], margin: f64) -> [f64; 2] {
    let [low, high] = usable(ends);
    [low - margin * (high - low), high + margin * (high - low)]
}

/// Inks a curve through the points. NaN breaks it.
pub fn trace(
    runtime: &Runtime,
    ink: &mut Ink,
    points: impl Iterator<Item = Point>,
    style: Style,
) -> Result<()> {
    let is_gap = |point: &Point| point[0].is_nan() || point[1].is_nan();
    let (mut points, mut previous) = (points.peekable(), None);
    while let Some(first) = points.next() {
        runtime.check_interrupt()?;
        if is_gap(&first) {
            previous = None;
            continue;
        }
        ink.segment(previous.unwrap_or(first), first, style);
        // Where many points share a column of pixels, their extremes draw all that the rest would.
        let is_beside = |next: &Point| !style.has_dots() && !is_gap(next) && (next[0] - first[0]).abs() < 0.4;
        let (mut highest, mut lowest, mut last) = (first, first, first);
        while let Some(next) = points.next_if(is_beside) {
            highest = if next[1] < highest[1] { next } else { highest };
            lowest = if next[1] > lowest[1] { next } else { lowest };
            last = next;
        }
        if highest != lowest {
            ink.segment(highest, lowest, style);
        }
        previous = Some(last);
    }
    Ok(())
}
