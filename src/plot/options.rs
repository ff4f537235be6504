//! What the user asks of a panel.

use std::str::FromStr;

use super::backdrop::Marks;
use super::colormap::Colormap;
use super::overlay::Overlay;
use super::scale::Scale;
use super::volume::View;
use crate::array::Array;
use crate::error::{Error, Result, bail};
use crate::waves::mesh::Mesh;

/// What is left out is chosen to suit the data.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub title: Option<String>,
    /// The horizontal axis.
    pub across: AxisOptions,
    /// The vertical axis.
    pub up: AxisOptions,
    /// The colour bar. For curves it fills in what `up` leaves out.
    pub values: AxisOptions,
    /// The positions of the points: one array for all curves, or one for each.
    pub x: Vec<Array>,
    pub legend: Vec<String>,
    /// One for all curves, or one for each.
    pub styles: Vec<Style>,
    /// Whether curves are patterns by angle.
    pub is_polar: bool,
    /// Decibels from the rim of a polar plot to its centre.
    pub range: Option<f64>,
    /// The percentile at which colours saturate.
    pub clip: Option<f64>,
    pub colormap: Option<Colormap>,
    pub aspect: Option<Aspect>,
    pub origin: Option<Origin>,
    pub interpolation: Option<Interpolation>,
    /// The header that labels traces along the horizontal axis.
    pub key: Option<String>,
    /// The header, or an array's first axis, that tells one gather from the next.
    pub gather: Option<String>,
    pub form: Option<Form>,
    /// How many trace spacings a wiggle swings at the clip.
    pub excursion: Option<f64>,
    /// Whether the peaks of wiggles are filled.
    pub fill: Option<bool>,
    pub overlays: Vec<Overlay>,
    /// Where a cube is cut: the label of an axis, unless they are in order, and a coordinate, unless it is the middle.
    pub slices: Vec<(Option<String>, Option<f64>)>,
    pub view: View,
    /// A model to draw beneath an image.
    pub backdrop: Option<Array>,
    /// How far its samples lie past the image's, across and down, as cells' centres do past their edges.
    pub backdrop_offset: [f64; 2],
    pub marks: Marks,
    /// The name of a simulation's field.
    pub component: Option<String>,
    /// It is drawn in place of any subjects.
    pub mesh: Option<Mesh>,
    /// A value for each of the mesh's nodes or triangles.
    pub field: Option<Array>,
    /// Whether the mesh's edges are drawn.
    pub edges: Option<bool>,
}

#[derive(Clone, Debug, Default)]
pub struct AxisOptions {
    pub label: Option<String>,
    pub limits: Option<[f64; 2]>,
    pub scale: Option<Scale>,
}

impl Options {
    /// Takes `style`, which names a form or else the look of each curve.
    pub fn set_styles(&mut self, names: &[String]) -> Result<()> {
        let only = names.first().filter(|_| names.len() == 1);
        (self.form, self.styles) = (only.and_then(|name| name.parse().ok()), Vec::new());
        for name in names.iter().filter(|_| self.form.is_none()) {
            let known = Style::NAMES.iter().chain(if only.is_some() { Form::NAMES } else { &[] });
            self.styles.push(name.parse().map_err(|_| Error::unknown("style", name, known.copied()))?);
        }
        Ok(())
    }

    /// Gives the backdrop the axes of what lies over it, so that both are turned and ordered alike.
    pub(super) fn align_backdrop(&mut self, subject: &Array) -> Result<()> {
        if let Some(model) = self.backdrop.as_mut().filter(|model| model.shape() == subject.shape()) {
            *model = model.clone().with_axes(subject.axes().to_vec())?;
        }
        Ok(())
    }

    /// Whether it has what only a simulation's movie takes.
    pub fn is_for_a_simulation(&self) -> bool {
        self.component.is_some() || !self.slices.is_empty()
    }

    pub(super) fn asks_for_a_cube(&self) -> bool {
        matches!(self.form, Some(Form::Slices | Form::Volume)) || !self.slices.is_empty()
    }

    /// Whether a matrix is wanted as a curve for each row.
    pub(super) fn asks_for_curves(&self) -> bool {
        self.is_polar || !(self.x.is_empty() && self.legend.is_empty() && self.styles.is_empty())
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.is_polar && self.form.is_some() {
            bail!("`polar` is for curves, and that `style` for a section or a cube");
        }
        if self.range.is_some() && !self.is_polar {
            bail!("`range` is for a polar plot"; hint: "add `polar: true`, or give `limits`");
        }
        if self.mesh.is_none() && (self.field.is_some() || self.edges.is_some()) {
            bail!("`field` and `edges` are for a mesh"; hint: "write plot(mesh, path, #{{ field: values }})");
        }
        if let Some(clip) = self.clip.filter(|&clip| !(clip > 50.0 && clip <= 100.0)) {
            bail!(
                "`clip` is a percentile above 50 and up to 100, not {clip}";
                hint: "to give the values at the ends of the colour bar, use `limits: [low, high]`"
            );
        }
        for (name, axis) in [("xlim", &self.across), ("ylim", &self.up), ("limits", &self.values)] {
            if let Some([a, b]) = axis.limits.filter(|[a, b]| a == b || !a.is_finite() || !b.is_finite()) {
                bail!("`{name}` must be two different finite numbers, not {:?}", [a, b]);
            }
        }
        match self.values.limits {
            Some([low, high]) if low > high => {
                bail!("`limits` must have the lower number first, not {:?}", [low, high])
            }
            _ => Ok(()),
        }
    }
}

pub trait Choice {
    /// The usual name of each variant.
    const NAMES: &[&str];
}

/// An enum whose variants the user chooses by name.
macro_rules! choices {
    ($(#[$doc:meta])* $type:ident, $what:literal: $($variant:ident = $($name:literal)|+),+) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $type { $($variant),+ }

        impl Choice for $type {
            const NAMES: &[&str] = &[$([$($name),+][0]),+];
        }

        impl FromStr for $type {
            type Err = Error;

            fn from_str(name: &str) -> Result<Self> {
                match name.to_ascii_lowercase().as_str() {
                    $($($name)|+ => Ok(Self::$variant),)+
                    _ => Err(Error::unknown($what, name, Self::NAMES.iter().copied())),
                }
            }
        }
    };
}
pub(super) use choices;

choices!(Style, "style": Line = "line" | "-", Dashed = "dashed" | "--", Points = "points" | "o" | ".",
    Marked = "marked" | "o-" | "-o");
choices!(
    /// A way to draw what is not a curve.
    Form, "style": Image = "image", Wiggle = "wiggle" | "wiggles", Slices = "slices", Volume = "volume"
);
choices!(Aspect, "aspect": Equal = "equal", Auto = "auto");
choices!(Interpolation, "interpolation": Nearest = "nearest", Cubic = "cubic" | "bicubic");
choices!(
    /// The edge at which an image's vertical axis starts.
    Origin, "origin": Upper = "upper", Lower = "lower"
);

impl Style {
    pub(super) fn has_dots(self) -> bool {
        matches!(self, Self::Points | Self::Marked)
    }
}
