//! Where the points of a box fall in a picture, seen from far away.

use crate::plot::ink::Point;

pub type Vector = [f64; 3];

pub fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// Space has x and y along the first two axes of the box, z up, and its origin at the centre.
/// A place in the box is given as the fraction of the way along each of its axes.
#[derive(Clone, Copy)]
pub struct Camera {
    /// The lengths of the box. The last is negative if that axis runs down.
    pub sides: Vector,
    /// Unit vectors: right and up in the picture, and out of it.
    pub right: Vector,
    pub up: Vector,
    pub out: Vector,
    /// The pixel at the centre of the box.
    pub centre: Point,
    /// Pixels in a unit of length.
    pub scale: f64,
}

impl Camera {
    /// Angles are in degrees. With both zero, the first axis runs to the right and the second away.
    pub fn new(sides: Vector, azimuth: f64, elevation: f64) -> Self {
        let [(sin, cos), (rise, level)] = [azimuth, elevation].map(|angle| angle.to_radians().sin_cos());
        let (right, up) = ([cos, sin, 0.0], [-sin * rise, cos * rise, level]);
        Self { sides, right, up, out: [sin * level, -cos * level, rise], centre: [0.0; 2], scale: 1.0 }
    }

    /// The width and height of the box's outline, in units of length.
    pub fn outline(&self) -> [f64; 2] {
        [self.right, self.up].map(|way| dot(way.map(f64::abs), self.sides.map(f64::abs)))
    }

    /// Centres the box in a picture, which it just fits at a `zoom` of 1.
    pub fn framing(self, size: [usize; 2], zoom: f64) -> Self {
        let ([width, height], size) = (self.outline(), size.map(|side| side as f64));
        let scale = zoom * (size[0] / width).min(size[1] / height);
        Self { centre: size.map(|side| 0.5 * side), scale, ..self }
    }

    pub fn project(&self, place: Vector) -> Point {
        let position = [0, 1, 2].map(|axis| (place[axis] - 0.5) * self.sides[axis]);
        let [x, y] = self.centre;
        [x + self.scale * dot(position, self.right), y - self.scale * dot(position, self.up)]
    }

    /// The end of an axis, 0 or 1, that is nearer the camera.
    pub fn near_end(&self, axis: usize) -> f64 {
        f64::from(self.out[axis] * self.sides[axis] > 0.0)
    }

    /// The twelve edges of the box, each with the number of faces turned to the camera that meet there.
    pub fn edges(&self) -> impl Iterator<Item = ([Point; 2], usize)> {
        (0..12).map(|number| {
            let (axis, ends) = (number / 4, [number % 2, number / 2 % 2].map(|end| end as f64));
            let others = [(axis + 1) % 3, (axis + 2) % 3];
            let end = |along: f64| {
                let mut place = [along; 3];
                (place[others[0]], place[others[1]]) = (ends[0], ends[1]);
                self.project(place)
            };
            ([end(0.0), end(1.0)], (0..2).filter(|&k| ends[k] == self.near_end(others[k])).count())
        })
    }
}
