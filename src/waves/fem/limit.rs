//! The longest stable step, `2 / sqrt(e)`, where `e` is the largest eigenvalue of `M^-1 K`.
//!
//! For any positive `w`, `e` is at most the largest ratio of `M^-1 |K| w` to `w`. A few rounds of power iteration
//! on `w` bring that bound within a few percent of the truth, and it never errs on the unstable side.

use rayon::prelude::*;

use super::band::{Band, MOST_VISCOSITY};
use super::shape::{NODES, Order, Triangle};
use super::space::{Element, Space};
use crate::error::Result;
use crate::runtime::Runtime;
use crate::runtime::units::rounded;
use crate::waves::fdtd::maxwell::LIGHT_SPEED;
use crate::waves::mesh::{Point, distance, place, sides};

const ROUNDS: usize = 2;

pub struct Limit {
    pub dt: f64,
    /// The middle of the element that sets it.
    pub cause: Point,
}

/// Roughly the pattern of an element's fastest mode.
const FIRST_GUESS: [f64; NODES] = [1.0, 1.0, 1.0, 0.5, 0.5, 0.5, 0.3];

/// `|K| w` for one element.
fn product(shape: &Triangle, weights: [f64; NODES]) -> [f64; NODES] {
    shape.stiffness().map(|row| row.iter().zip(weights).map(|(entry, weight)| entry.abs() * weight).sum())
}

/// A little less than the longest step of an element on its own.
pub fn own_step(shape: &Triangle, speed: f64) -> f64 {
    let sums = product(shape, FIRST_GUESS);
    let ratios = shape.masses().enumerate().map(|(node, mass)| sums[node] / (mass * FIRST_GUESS[node]));
    2.0 / (speed * ratios.fold(0.0, f64::max).sqrt())
}

pub fn find(runtime: &Runtime, space: &Space, band: &Band) -> Result<Limit> {
    let masses = space.lump(|medium| medium.inertia);
    let mut weights = vec![0.0; masses.len()];
    for element in &space.elements {
        space.nodes_of(element).zip(FIRST_GUESS).for_each(|(node, guess)| weights[node] = guess);
    }
    let mut ratios = Vec::new();
    for _ in 0..ROUNDS {
        ratios = vec![0.0; masses.len()];
        for elements in space.elements.chunks(1 << 16) {
            runtime.check_interrupt()?;
            let stiffened = |element: &Element| {
                let shape = space.shape(element);
                let viscosity = if band.touches(space, element) { band.viscosity(&shape) } else { 0.0 };
                let factor = space.medium(element).tension * (1.0 + 2.0 * viscosity);
                product(&shape, element.nodes.map(|node| factor * weights[node as usize]))
            };
            for (element, sums) in elements.iter().zip(elements.par_iter().map(stiffened).collect::<Vec<_>>())
            {
                space.nodes_of(element).zip(sums).for_each(|(node, sum)| ratios[node] += sum);
            }
        }
        for ((ratio, weight), mass) in ratios.iter_mut().zip(&mut weights).zip(&masses) {
            *ratio /= mass * *weight;
            *weight *= *ratio;
        }
    }
    // Viscosity is scaled to an element's own step, so under a shorter one it takes a little more than was counted.
    let room = if band.thickness == [0.0; 2] { 4.0 } else { 4.0 - 2.0 * MOST_VISCOSITY };
    let step = |ratio: f64| (room / ratio).sqrt() / LIGHT_SPEED;
    let worst = (0..ratios.len()).max_by(|&a, &b| ratios[a].total_cmp(&ratios[b])).unwrap_or_default();
    let (dt, half) = (step(ratios[worst]), ratios.len() / 2);
    let usual = step(*ratios.select_nth_unstable_by(half, f64::total_cmp).1);
    Ok(Limit { dt, cause: blame(runtime, space, worst, dt, usual) })
}

/// Finds the element at fault among those at a node, and warns if it costs much.
fn blame(runtime: &Runtime, space: &Space, node: usize, dt: f64, usual: f64) -> Point {
    let around = space.elements.iter().filter(|element| element.nodes.contains(&(node as u32)));
    let timed =
        around.map(|element| (own_step(&space.shape(element), space.medium(element).speed()), element));
    let Some((_, element)) = timed.min_by(|a, b| a.0.total_cmp(&b.0)) else {
        return space.nodes[node].position;
    };
    let shape = Triangle { order: Order::Linear, is_curved: false, ..space.shape(element) };
    let [a, b, c, ..] = shape.nodes;
    let length = sides([a, b, c]).map(|[from, to]| distance(from, to)).into_iter().fold(0.0, f64::max);
    let height = 2.0 * shape.area() / length;
    let is_sliver = height < 0.1 * length;
    if usual > dt * if is_sliver { 4.0 } else { 100.0 } {
        runtime.warn(format!(
            "the {} at {}, {} m long and {} m high, forces a step {} times shorter than most of the mesh needs",
            if is_sliver { "sliver" } else { "triangle" },
            place(shape.middle()),
            rounded(length, 3),
            rounded(height, 3),
            rounded(usual / dt, 2),
        ));
    }
    shape.middle()
}
