//! Waves that come from far away, and waves that go there, in two dimensions.
//!
//! Both work on a ring just inside the PML, which a grid or a mesh describes by the couplings that cross it.

mod far_field;
mod plane_wave;

use std::f64::consts::{PI, TAU};

use super::mesh::Point;
use crate::runtime::span::span;
pub use far_field::far_field;
pub use plane_wave::{PlaneWave, add_plane_wave, warn_of_outer_receivers};

/// It concerns a scheme's first component, `ez` or `hz`. Lengths are metres.
pub struct Ring<'a> {
    pub links: Vec<Link>,
    /// They make the field the total one inside the ring, and the scattered one outside.
    pub inlets: Vec<Inlet>,
    /// Of the medium at the ring and beyond it.
    pub speed: f64,
    /// A grid's spacing, which slows its waves. Zeros for a mesh.
    pub cell: [f64; 2],
    /// Whether a source or a receiver, at a position as the user gave it, is wholly inside.
    pub encloses: Box<Test<'a>>,
}

type Test<'a> = dyn Fn(&[f64]) -> bool + 'a;

#[derive(Clone, Copy)]
pub struct Site {
    /// In the component's buffer.
    pub index: usize,
    pub position: Point,
}

/// Two neighbours on either side of the ring.
pub struct Link {
    pub inside: Site,
    pub outside: Site,
    /// Their entry in the matrix of `-div grad`, integrated over the area.
    pub stiffness: f64,
}

/// A value to which each step adds a multiple of the incident wave at some point.
pub struct Inlet {
    pub component: usize,
    /// Whether the wave is taken in the middle of the step, and not at its start.
    pub is_half_step_on: bool,
    pub index: usize,
    pub sampled_at: Point,
    /// The multiple is their product with `[1, cos(angle), sin(angle)]`.
    pub weights: [f64; 3],
}

fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

/// A plane wave's time of arrival at each point, as the scheme carries it.
#[derive(Clone, Copy)]
struct Front {
    slowness: Point,
    /// At the origin.
    time: f64,
}

impl Front {
    fn arrival(&self, point: Point) -> f64 {
        self.time + dot(self.slowness, point)
    }
}

impl Ring<'_> {
    fn centre(&self) -> Point {
        [0, 1].map(|axis| {
            let [low, high] = span(self.links.iter().map(|link| link.outside.position[axis]));
            0.5 * (low + high)
        })
    }

    /// It is on time at `centre`, for a wave that passes the origin at time 0, and has the scheme's own speed there.
    fn front(&self, centre: Point, direction: Point, frequency: f64, dt: f64) -> Front {
        let sinc = |x: f64| if x == 0.0 { 1.0 } else { x.sin() / x };
        // The dispersion relation of central differences. A wave too short for them keeps about the true speed.
        let wanted = sinc((PI * frequency * dt).min(1.0)) / self.speed;
        let mut slowness = wanted;
        for _ in 0..8 {
            let phase = |axis: usize| 0.5 * TAU * frequency * slowness * direction[axis] * self.cell[axis];
            let [x, y] = [0, 1].map(|axis| direction[axis] * sinc(phase(axis).abs().min(1.0)));
            slowness = wanted / x.hypot(y);
        }
        let time = dot(direction, centre) * (1.0 / self.speed - slowness);
        Front { slowness: direction.map(|part| part * slowness), time }
    }
}
