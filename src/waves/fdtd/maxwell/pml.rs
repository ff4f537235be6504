//! The convolutional PML. Inside it a difference `D` along its axis becomes `D + psi`, where each step
//!
//! ```text
//! psi = decay psi + uptake D,   decay = exp(-(sigma + alpha) dt),   uptake = (decay - 1) sigma / (sigma + alpha)
//! ```

use super::media::Media;
use super::{Field, speed};
use crate::waves::fdtd::Grid;
use crate::waves::floats::LINE;

// Each is a greatest value, in cells a second at the speed of the waves that meet the face, and a power.
// They were fitted together for the least echo from ten cells, over wavelengths of 15 to 1500 cells.
/// It grows with the depth.
const SIGMA: (f64, f64) = (2.2, 2.2);
/// It falls with the depth, so every frequency meets first a real stretch, which damps a nearby source's
/// evanescent field, and then a loss.
const ALPHA: (f64, f64) = (0.09, 3.6);

/// The layers at both ends of one axis, whose `psi` are stored as if the cells between them were cut out.
pub struct Layers {
    /// The first cell that is cut out, and how many are. Along z they are whole cache lines.
    pub gap: [usize; 2],
    /// Of what is left, with z in whole cache lines.
    pub size: [usize; 3],
    /// Where they start in the buffer of memories. Each row holds every `psi` of the magnetic field, then the electric.
    pub first: usize,
    /// The `psi` of one field in a cell.
    terms: usize,
    /// For each field the decays, then the uptakes, in whole cache lines.
    pub profiles: Vec<f32>,
}

/// The layers of each axis, one after another in the buffer of memories. `spacing` is in metres.
pub fn around(grid: &Grid, media: &Media, spacing: [f64; 3], [dt, max_dt]: [f64; 2]) -> [Layers; 3] {
    // The shortest waves echo most, so dispersive materials are taken at about the top of the grid's band.
    let frequency = 1.0 / (30.0 * max_dt);
    let mut first = 0;
    [0, 1, 2].map(|axis| {
        let courant = |side: usize| {
            if grid.pml[axis][side] == 0 {
                return 0.0;
            }
            let span = media.span_on_face(grid, axis, side, frequency);
            // One profile serves the whole face. Made for its fastest waves alone, it would be steep for the slowest.
            let eased = (speed(span.most) / speed(span.least)).powf(0.25).max(0.6);
            eased * speed(span.least) * dt / spacing[axis]
        };
        let layers = Layers::new(grid, axis, [0, 1].map(courant), first);
        first = layers.end();
        layers
    })
}

impl Layers {
    /// `courant` is the cells that a wave at each face crosses in a step.
    fn new(grid: &Grid, axis: usize, courant: [f64; 2], first: usize) -> Self {
        let (mut size, [before, after]) = (grid.padded(), grid.pml[axis]);
        let cells = size[axis];
        size[2] = size[2].next_multiple_of(LINE);
        let grain = if axis == 2 { LINE } else { 1 };
        let start = before.next_multiple_of(grain);
        let end = if after == 0 { size[axis] } else { ((cells - after) / grain * grain).max(start) };
        size[axis] -= end - start;

        let factors = |place: f64| {
            let depths = [(before as f64 - place, before), (place - (cells - after) as f64, after)];
            let Some(side) = depths.iter().position(|&(depth, _)| depth > 0.0 && place < cells as f64) else {
                return [0.0; 2];
            };
            let depth = depths[side].0 / depths[side].1 as f64;
            let sigma = courant[side] * SIGMA.0 * depth.powf(SIGMA.1);
            let alpha = courant[side] * ALPHA.0 * (1.0 - depth).powf(ALPHA.1);
            let decay = (-sigma - alpha).exp();
            [decay, (decay - 1.0) * sigma / (sigma + alpha).max(f64::MIN_POSITIVE)]
        };
        let profile = |(offset, factor): (f64, usize)| {
            (0..cells.next_multiple_of(LINE)).map(move |cell| factors(cell as f64 + offset)[factor] as f32)
        };
        let profiles = [(0.5, 0), (0.5, 1), (0.0, 0), (0.0, 1)].into_iter().flat_map(profile).collect();
        Self { gap: [start, end - start], size, first, terms: grid.dimensions() - 1, profiles }
    }

    /// Where the next axis's memories may start.
    pub fn end(&self) -> usize {
        self.first + 2 * self.terms * self.size.iter().product::<usize>()
    }

    /// A cell's number among those that are stored, if it is.
    #[inline(always)]
    pub fn slot(&self, cell: usize) -> Option<usize> {
        let [start, length] = self.gap;
        if cell < start { Some(cell) } else { (cell >= start + length).then(|| cell - length) }
    }

    /// Where a stored row of one `psi` starts.
    #[inline(always)]
    pub fn memory(&self, [i, j]: [usize; 2], field: Field, term: usize) -> usize {
        self.first + (((i * self.size[1] + j) * 2 + field as usize) * self.terms + term) * self.size[2]
    }

    /// The decays and the uptakes, by cell.
    #[inline(always)]
    pub fn profile(&self, field: Field) -> (&[f32], &[f32]) {
        let length = self.profiles.len() / 4;
        self.profiles[2 * field as usize * length..][..2 * length].split_at(length)
    }
}
