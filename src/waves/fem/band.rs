//! The perfectly matched layer: the outer band of the mesh's bounding box.
//!
//! There `d/dx` becomes `s / (s + rate_x) d/dx`, and likewise along y. The rates grow as the square of the depth.

use super::shape::{Order, Triangle};
use super::space::{Element, Space};
use crate::error::{Result, bail};
use crate::runtime::Runtime;
use crate::runtime::units::rounded;
use crate::waves::mesh::{Mesh, Point, place};

/// The part of its thickness by which rounding may put a point inside the band.
const SLACK: f64 = 1e-6;

/// On irregular triangles a PML lets waves of the mesh's own scale grow, by 1e-3 a step or more. A little viscosity
/// takes more than that from them. This is its longest time, as a part of an element's own longest step.
pub const MOST_VISCOSITY: f64 = 0.1;

pub struct Band {
    /// At the ends of x, and of y.
    pub thickness: [f64; 2],
    /// The box that it surrounds.
    pub inner: [Point; 2],
    /// At its outer edge, in 1/s.
    rates: [f64; 2],
}

impl Band {
    pub fn new(runtime: &Runtime, mesh: &Mesh, space: &Space, thickness: [f64; 2]) -> Result<Self> {
        let [low, high] = mesh.bounds();
        for axis in 0..2 {
            let (given, width) = (thickness[axis], high[axis] - low[axis]);
            if !(0.0..0.5 * width).contains(&given) {
                bail!("`pml` must be from 0 to less than half of the mesh's {} m along {}, not {given}",
                    rounded(width, 6), ["x", "y"][axis];
                    hint: "on a mesh it is a thickness in metres, inside the bounding box; half a wavelength serves");
            }
        }
        let inner =
            [[0, 1].map(|axis| low[axis] + thickness[axis]), [0, 1].map(|axis| high[axis] - thickness[axis])];
        let mut band = Self { thickness, inner, rates: [0.0; 2] };
        let (mut speed, mut area, mut weighted_size) = (0.0_f64, 0.0, 0.0);
        for element in space.elements.iter().filter(|element| band.touches(space, element)) {
            let shape = space.shape(element);
            speed = speed.max(space.medium(element).speed());
            area += shape.area();
            weighted_size += shape.area() * shape.size();
        }
        if area == 0.0 {
            return Ok(band);
        }
        let (size, thinnest) =
            (weighted_size / area, thickness.into_iter().filter(|&t| t > 0.0).fold(f64::MAX, f64::min));
        // Quadratic elements follow a decay as well as twice as many linear ones.
        let spacing = if space.order == Order::Quadratic { 0.5 * size } else { size };
        if thinnest < 6.0 * spacing {
            runtime.warn(format!(
                "a PML of {} m is only {} times the size of its elements, so it will echo: make it at least {} m, \
                 or use smaller elements there",
                rounded(thinnest, 6),
                rounded(thinnest / size, 2),
                rounded(8.0 * spacing, 2)
            ));
        }
        // A wave that crosses the band and returns falls by so many nepers. A steeper fall echoes from the elements.
        let nepers =
            |thickness: f64| (1.5 * thickness / spacing).min(8.0 + 0.15 * thickness / spacing).min(16.0);
        band.rates = thickness.map(|t| if t > 0.0 { 1.5 * nepers(t) * speed / t } else { 0.0 });
        let corners = [low, [low[0], high[1]], [high[0], low[1]], high];
        if let Some(corner) = corners.into_iter().find(|&corner| mesh.locate(corner).is_none()) {
            runtime.warn(format!(
                "the mesh does not reach {}, a corner of its bounding box: the PML is that box's outer band, \
                 and a boundary outside the band reflects",
                place(corner)
            ));
        }
        Ok(band)
    }

    /// From 0 to 1, along each axis.
    fn depths(&self, point: Point) -> [f64; 2] {
        [0, 1].map(|axis| {
            let past = (self.inner[0][axis] - point[axis]).max(point[axis] - self.inner[1][axis]);
            let thickness = self.thickness[axis];
            if thickness > 0.0 && past > SLACK * thickness { (past / thickness).min(1.0) } else { 0.0 }
        })
    }

    pub fn holds(&self, point: Point) -> bool {
        self.depths(point) != [0.0; 2]
    }

    pub fn touches(&self, space: &Space, element: &Element) -> bool {
        let telling = if element.is_curved { 6 } else { 3 };
        element.nodes[..telling].iter().any(|&node| self.holds(space.nodes[node as usize].position))
    }

    pub fn rates(&self, point: Point) -> [f64; 2] {
        let depths = self.depths(point);
        [0, 1].map(|axis| self.rates[axis] * depths[axis] * depths[axis])
    }

    /// As in [`MOST_VISCOSITY`], for an element that touches the band.
    pub fn viscosity(&self, shape: &Triangle) -> f64 {
        // The jump where the band begins makes most of the echo. It is twice what rough, thin bands need, or more.
        let [first, last] = if shape.order == Order::Linear { [0.01, 0.06] } else { [0.02, MOST_VISCOSITY] };
        let [x, y] = self.depths(shape.middle());
        first + (last - first) * x.max(y)
    }
}
