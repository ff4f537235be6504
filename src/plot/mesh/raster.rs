//! Which triangle each pixel shows.

use crate::array::{self, Array, UnaryOp};
use crate::error::{Result, bail};
use crate::plot::section::drawable;
use crate::runtime::Runtime;
use crate::runtime::units::counted;
use crate::waves::mesh::{Mesh, Point, weights};

/// How far outside a triangle a pixel's centre may be, so that rounding leaves no cracks.
const SLACK: f64 = 1e-9;

pub struct Raster {
    mesh: Mesh,
    /// Row by row from the top: the triangle at the pixel's centre, and the weights of its corners.
    pub pixels: Vec<Option<(u32, [f32; 3])>>,
    /// How many triangles reach into the picture.
    pub shown: usize,
}

impl Raster {
    /// `place` gives a point's position in pixels.
    pub fn new(
        runtime: &Runtime,
        mesh: &Mesh,
        size: [usize; 2],
        place: impl Fn(Point) -> Point,
    ) -> Result<Self> {
        let (mut pixels, mut shown) = (vec![None; size[0] * size[1]], 0);
        for triangle in 0..mesh.triangles().len() {
            runtime.check_interrupt()?;
            let corners = mesh.corners(triangle).map(&place);
            let reach = [0, 1].map(|side| {
                let [a, b, c] = corners.map(|corner| corner[side]);
                [a.min(b).min(c), a.max(b).max(c)]
            });
            shown +=
                usize::from((0..2).all(|side| reach[side][1] > 0.0 && reach[side][0] < size[side] as f64));
            let [columns, rows] = [0, 1].map(|side| {
                let [low, high] = reach[side];
                (low - 0.5).ceil() as usize..((high + 0.5) as usize).min(size[side])
            });
            for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
                let weights = weights(corners, [x as f64 + 0.5, y as f64 + 0.5]);
                if weights.iter().all(|&weight| weight >= -SLACK) {
                    pixels[y * size[0] + x] = Some((triangle as u32, weights.map(|weight| weight as f32)));
                }
            }
        }
        Ok(Self { mesh: mesh.clone(), pixels, shown })
    }

    /// A field at each pixel, or its magnitude if it is complex. It is NaN outside the mesh.
    pub fn values(&self, runtime: &Runtime, field: &Array) -> Result<Vec<f64>> {
        let (nodes, triangles) = (self.mesh.nodes().len(), self.mesh.triangles());
        if field.shape() != [nodes] && field.shape() != [triangles.len()] {
            bail!("`field` has shape {:?}, and the mesh has {} and {}", field.shape(), counted(nodes, "node"), counted(triangles.len(), "triangle");
                hint: "give one value for each node, or for each triangle; a simulation's field lies on sim.mesh");
        }
        let real = if field.dtype().is_complex() {
            array::unary(runtime, UnaryOp::Abs, field)?
        } else {
            field.clone()
        };
        let values: Vec<f64> = real.into_vec(runtime)?;
        let value = |(triangle, weights): (u32, [f32; 3])| {
            if values.len() != nodes {
                return values[triangle as usize];
            }
            // From differences, so that a uniform field stays exactly so.
            let [a, b, c] = triangles[triangle as usize].map(|node| values[node as usize]);
            a + f64::from(weights[1]) * (b - a) + f64::from(weights[2]) * (c - a)
        };
        Ok(self.pixels.iter().map(|pixel| pixel.map_or(f64::NAN, |pixel| drawable(value(pixel)))).collect())
    }
}
