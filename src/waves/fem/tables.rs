//! The numbers that a step reads. No matrix is assembled: a straight element is three numbers, a third of the bytes.

use std::array::from_fn;

use rayon::prelude::*;

use super::band::Band;
use super::limit::own_step;
use super::patches::{Layout, Patch, WIDTH};
use super::shape::Order;
use super::space::{Element, Space};
use crate::waves::fdtd::maxwell::LIGHT_SPEED;
use crate::waves::floats::LINE;

/// One number for each of a block of general elements: those that are curved, in the PML, or conducting in TE.
pub type Row = [f32; LINE];

/// Mirrored by the constants of fem_layout.wgsl.
#[derive(Clone, Copy)]
pub struct Format {
    pub order: Order,
    /// Whether any element conducts in TE.
    pub creeps: bool,
}

impl Format {
    /// A block's rows in `Tables::generals`: the viscosity over `dt`, and the creep times `dt / 2`. Then for each
    /// point, the four numbers of `Frame::inverse` times the root of its weight, and the PML's rates times `dt / 2`.
    pub const fn table_rows(self) -> usize {
        2 + 6 * self.order.points().len()
    }

    /// A block's rows of state: the last step's value at each node but the first, less the first's. Then for each
    /// point, the memories of the PML's filters along x and y, and those of the creep's if there is any.
    pub const fn state_rows(self) -> usize {
        self.order.nodes() - 1 + self.filters() * self.order.points().len()
    }

    pub const fn filters(self) -> usize {
        if self.creeps { 4 } else { 2 }
    }
}

pub struct Tables {
    pub format: Format,
    pub patches: Vec<Patch>,
    pub links: Vec<u32>,
    /// For each patch, three rows of `Layout::words` and three of the bits of the tensions: zero for a general element.
    pub elements: Vec<[[u32; WIDTH]; 6]>,
    /// Each unknown's gain. Then for each damped patch, its unknowns' `keep` and their `spring`. A step is
    /// `next = u + keep (u - last) - spring u - gain force`, where `keep` is 1 and `spring` 0 without damping.
    pub scales: Vec<f32>,
    pub generals: Vec<Row>,
    /// For a GPU: each block's row of unknowns for each node.
    pub general_nodes: Vec<[u32; LINE]>,
}

pub fn is_general(space: &Space, band: &Band, element: &Element) -> bool {
    element.is_curved || space.medium(element).creep > 0.0 || band.touches(space, element)
}

impl Tables {
    pub fn new(space: &Space, band: &Band, layout: Layout, dt: f64) -> Self {
        let Layout { mut patches, members, links, words } = layout;
        let format =
            Format { order: space.order, creeps: space.media.iter().any(|medium| medium.creep > 0.0) };
        let fill = |((patch, members), words): ((&Patch, &Vec<u32>), [[u32; WIDTH]; 3])| {
            let mut plain = [[0; WIDTH]; 6];
            plain[..3].copy_from_slice(&words);
            let mut rows = vec![[0.0; LINE]; (patch.generals as usize).div_ceil(LINE) * format.table_rows()];
            for (lane, &element) in members.iter().enumerate() {
                let element = &space.elements[element as usize];
                let general = lane.wrapping_sub(patch.first_general as usize);
                if general < patch.generals as usize {
                    let block = &mut rows[general / LINE * format.table_rows()..];
                    for (row, number) in block.iter_mut().zip(general_numbers(space, band, element, dt)) {
                        row[general % LINE] = number as f32;
                    }
                } else {
                    for (row, tension) in plain[3..].iter_mut().zip(space.shape(element).tensions()) {
                        row[lane] = ((tension * space.medium(element).tension) as f32).to_bits();
                    }
                }
            }
            (plain, rows)
        };
        let (elements, blocks): (Vec<_>, Vec<_>) =
            patches.par_iter().zip(&members).zip(words).map(fill).unzip();
        let (mut generals, mut general_nodes) = (Vec::new(), Vec::new());
        for ((patch, rows), members) in patches.iter_mut().zip(blocks).zip(&members) {
            patch.first_block = (generals.len() / format.table_rows()) as u32;
            generals.extend(rows);
            for block in members[patch.first_general as usize..][..patch.generals as usize].chunks(LINE) {
                // A block's spare lanes have no weight, and may read any element's values.
                let element = |lane: usize| &space.elements[block[lane.min(block.len() - 1)] as usize];
                general_nodes
                    .extend((0..space.order.nodes()).map(|node| from_fn(|lane| element(lane).nodes[node])));
            }
        }
        let scales = scales(space, band, &mut patches, dt);
        Self { format, patches, links, elements, scales, generals, general_nodes }
    }

    /// Of general elements.
    pub fn blocks(&self) -> usize {
        self.generals.len() / self.format.table_rows()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.patches[..])
            + size_of_val(&self.links[..])
            + size_of_val(&self.elements[..])
            + size_of_val(&self.scales[..])
            + size_of_val(&self.generals[..])
            + size_of_val(&self.general_nodes[..])
    }
}

/// One element's column of its block.
fn general_numbers(space: &Space, band: &Band, element: &Element, dt: f64) -> Vec<f64> {
    let (shape, medium) = (space.shape(element), space.medium(element));
    let viscosity = match band.touches(space, element) {
        true => band.viscosity(&shape) * own_step(&shape, medium.speed()),
        false => 0.0,
    };
    let mut numbers = vec![viscosity / dt, 0.5 * dt * medium.creep];
    for &(at, share) in space.order.points() {
        let frame = shape.frame(at);
        let root = (share * frame.area * medium.tension).sqrt();
        numbers.extend(frame.inverse.as_flattened().iter().map(|entry| entry * root));
        numbers.extend(band.rates(shape.position(at)).map(|rate| 0.5 * dt * rate));
    }
    numbers
}

/// The mass term is `(s + drag)(s + rate_x)(s + rate_y) / s`, by the trapezoidal rule, so that no rate limits the
/// step. The product of all three rates is left out: it is not zero only in the corners of a conducting PML.
fn scales(space: &Space, band: &Band, patches: &mut [Patch], dt: f64) -> Vec<f32> {
    let (masses, drags) =
        (space.lump(|medium| medium.inertia), space.lump(|medium| medium.inertia * medium.drag));
    let factors = |node: usize| {
        let [x, y] = band.rates(space.nodes[node].position).map(|rate| 0.5 * dt * rate);
        let drag = 0.5 * dt * drags[node] / masses[node];
        let (sum, pairs) = (x + y + drag, x * y + drag * (x + y));
        let gain = if space.nodes[node].is_held { 0.0 } else { (LIGHT_SPEED * dt).powi(2) / masses[node] };
        [gain, 1.0 - sum + pairs, 4.0 * pairs].map(|factor| (factor / (1.0 + sum + pairs)) as f32)
    };
    let factors: Vec<[f32; 3]> = (0..masses.len()).into_par_iter().map(factors).collect();
    let mut scales: Vec<f32> = factors.iter().map(|factors| factors[0]).collect();
    for patch in patches {
        let own = &factors[patch.unknowns()];
        if own.iter().any(|factors| factors[1] != 1.0) {
            patch.damping = scales.len() as u32;
            scales.extend(own.iter().map(|factors| factors[1]).chain(own.iter().map(|factors| factors[2])));
        }
    }
    scales
}
