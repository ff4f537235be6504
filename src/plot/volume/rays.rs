//! The plan of a volume picture, which either device carries out. The shaders give the equations.

use bytemuck::{Pod, Zeroable};

use super::camera::{Camera, dot};
use super::opacity::Curve;
use crate::array::{self, Array, DType, Work};
use crate::error::Result;
use crate::plot::colormap::Colormap;
use crate::runtime::Runtime;

/// A voxel holds fractions of the colour bar from `LEAST` to `MOST`, in steps of `1 / CODES`. They go past its ends
/// so that a surface at one end of the bar is still smooth.
pub const LEAST: f32 = -3.5;
pub const MOST: f32 = 4.499;
pub const CODES: f32 = 8192.0;
/// The diffuse light of a surface that faces the lamp, as a voxel holds it.
pub const BRIGHTEST: f32 = 32767.0;
/// The diffuse light where values do not change. It leaves colours as the bar shows them.
pub const FLAT: f32 = 0.8;
/// The voxel of a sample that is not finite.
pub const MISSING: u32 = 1 << 31;
/// The level of a sample beside such a voxel. Those below it span the colour bar.
pub const ABSENT: u32 = 255;
/// A ray ends where it has this opacity.
pub const OPAQUE: f32 = 0.998;
pub const MOST_STEPS: f32 = 16384.0;
/// A step spans at most so many samples, and so much of the longest side of the box.
const STEP_IN_SAMPLES: f64 = 0.75;
const LONGEST_STEP: f64 = 1.0 / 48.0;
/// Towards the lamp: right, up and out of the picture.
const LAMP: [f64; 3] = [-0.48, 0.6, 0.64];
/// How much darker a surface is when lit from the side, under full lighting.
const SHADOW: f64 = 0.65;

/// How samples become voxels.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Packing {
    pub shape: [u32; 3],
    pub low: f32,
    pub density: [f32; 3],
    pub gain: f32,
    pub light: [f32; 3],
    unused: u32,
}

/// The ray of each pixel, in samples of the cube.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Rays {
    /// A point on the ray of the first pixel.
    pub corner: [f32; 3],
    /// A sample's light is `ambient` plus `diffuse` times that of the voxels.
    pub ambient: f32,
    pub per_column: [f32; 3],
    pub diffuse: f32,
    pub per_row: [f32; 3],
    pub width: u32,
    /// No component is zero.
    pub step: [f32; 3],
    pub height: u32,
    pub shape: [u32; 3],
}

/// What the values look like.
pub struct Material {
    /// The values at the ends of the colour bar.
    pub ends: [f64; 2],
    pub colormap: Colormap,
    pub opacity: Curve,
    /// From 0, for the bar's own colours, to 1.
    pub lighting: f64,
}

pub struct Casting {
    pub packing: Packing,
    pub rays: Rays,
    pub table: Vec<[f32; 4]>,
    /// The most that a ray takes.
    pub steps: f64,
}

impl Casting {
    /// Each axis has at least two samples.
    pub fn new(shape: [usize; 3], camera: &Camera, material: &Material, size: [usize; 2]) -> Self {
        let Camera { sides, right, up, out, centre, scale } = *camera;
        let density = [0, 1, 2].map(|axis| (shape[axis] - 1) as f64 / sides[axis]);
        let in_samples =
            |way: [f64; 3], length: f64| [0, 1, 2].map(|axis| length * way[axis] * density[axis]);
        let (diagonal, speed) = (dot(sides, sides).sqrt(), in_samples(out, 1.0));
        let length = (STEP_IN_SAMPLES / dot(speed, speed).sqrt()).min(LONGEST_STEP);
        let length = length.max(diagonal / f64::from(MOST_STEPS));
        let (per_column, per_row) = (in_samples(right, 1.0 / scale), in_samples(up, -1.0 / scale));
        let corner = [0, 1, 2].map(|axis| {
            let shift = (0.5 - centre[0]) * per_column[axis] + (0.5 - centre[1]) * per_row[axis];
            0.5 * (shape[axis] - 1) as f64 + shift
        });
        let singles = |vector: [f64; 3]| vector.map(|part| part as f32);
        let ([low, high], shadow) = (material.ends, SHADOW * material.lighting);
        let shape = shape.map(|length| length as u32);
        let packing = Packing {
            shape,
            low: low as f32,
            density: singles(density),
            gain: ((high - low).recip() as f32).min(f32::MAX),
            light: singles([0, 1, 2].map(|axis| dot(LAMP, [right[axis], up[axis], out[axis]]))),
            unused: 0,
        };
        let rays = Rays {
            corner: singles(corner),
            ambient: (1.0 - shadow) as f32,
            per_column: singles(per_column),
            diffuse: shadow as f32 / (FLAT * BRIGHTEST),
            per_row: singles(per_row),
            width: size[0] as u32,
            step: singles(in_samples(out, -length)).map(|part| if part.abs() < 1e-9 { 1e-9 } else { part }),
            height: size[1] as u32,
            shape,
        };
        let table = material.opacity.table(material.colormap, length);
        Self { packing, rays, table, steps: diagonal / length }
    }

    /// Row by row from the top, each pixel's red, green and blue times its opacity, and that opacity.
    pub fn cast(&self, runtime: &Runtime, cube: &Array) -> Result<Vec<[f32; 4]>> {
        let shape = [self.rays.height as usize, self.rays.width as usize, 4];
        let flops = 100.0 * cube.count() as f64 + 100.0 * (shape[0] * shape[1]) as f64 * self.steps;
        array::run(
            runtime,
            Work { name: "render", inputs: &[cube], result: (&shape, DType::Float32), flops },
            |gpu| self.on_gpu(runtime, gpu, cube),
            || self.on_cpu(runtime, cube),
        )
    }
}
