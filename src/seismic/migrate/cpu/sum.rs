//! Adds traces into a few image columns, as migrate.wgsl does:
//!
//! `image(tau) += taper * bank(t)`, with `t = sqrt(tau^2/4 + s^2 ds^2) + sqrt(tau^2/4 + s^2 dr^2)`.
//!
//! Vectors run along `tau`. As `t` seldom grows faster than `tau`, their lanes read entries that lie within one
//! vector's width: a load and a permutation then do the work of a gather, several times faster.

use super::Summer;
use crate::runtime::simd::{Kernel, Lanes};
use crate::seismic::migrate::parcel::Spread;
use crate::seismic::migrate::slab::{GROUP, Group, TILE};
use crate::seismic::migrate::summation::Pass;

/// Groups summed in one sweep, which with their tables and bank entries fit in the first-level cache.
const SWEEP: usize = 32;
/// Adding 1.5 * 2^23 rounds a float32, and leaves the integer in its low bits.
const ROUNDER: f32 = 12_582_912.0;
const RAMP: [f32; GROUP] = [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];

pub struct Sum<'a> {
    pub summer: &'a Summer<'a>,
    pub pass: Pass<'a>,
    pub traces: &'a [(Spread, &'a [f32])],
    /// Rows in each trace's bank.
    pub rows: usize,
    pub first_column: usize,
    pub image: &'a mut [f32],
}

/// A trace as seen from one column.
#[derive(Clone, Copy)]
struct Legs {
    to_source: [f32; 2],
    to_receiver: [f32; 2],
    source2: f32,
    receiver2: f32,
    distance2: f32,
    offset: f32,
}

/// What one sweep works out for each group before it reads the bank.
#[repr(C, align(64))]
struct Sweep {
    /// Where in a row each sample falls.
    places: [[f32; GROUP]; SWEEP],
    /// The squared slope in samples a bin, at each knot.
    slopes2: [f32; SWEEP + 16],
    /// The bank's row, as the exponent of a float32.
    levels: [f32; SWEEP],
    /// The blend toward the next level at the first sample, and its growth with each further one.
    blends: [f32; SWEEP],
    blend_steps: [f32; SWEEP],
}

impl Kernel for Sum<'_> {
    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        match (self.summer.setup.bank.blended, self.summer.setup.plan.has_stretch_mute()) {
            (true, false) => self.add::<S, true, false>(simd),
            (true, true) => self.add::<S, true, true>(simd),
            (false, false) => self.add::<S, false, false>(simd),
            (false, true) => self.add::<S, false, true>(simd),
        }
    }
}

impl Sum<'_> {
    #[inline(always)]
    fn add<S: Lanes, const BLENDED: bool, const MUTED: bool>(self, simd: S) {
        let Self { summer, pass: Pass { slab, class, .. }, traces, rows, first_column, image } = self;
        let (timeline, bank) = (summer.setup.timeline, &summer.setup.bank);
        let (groups, knots) = (timeline.groups, timeline.knots());
        let bounds = slab.tile_bounds[first_column / TILE];
        let mut sweep = Sweep {
            places: [[0.0; GROUP]; SWEEP],
            slopes2: [0.0; SWEEP + 16],
            levels: [1.0; SWEEP],
            blends: [0.0; SWEEP],
            blend_steps: [0.0; SWEEP],
        };
        // Sweeps are counted back from the end, as distant traces reach late times only.
        for end in (1..=groups).rev().step_by(SWEEP) {
            let start = end.saturating_sub(SWEEP);
            for ((spread, _), words) in traces.iter().zip(summer.banks.chunks_exact(rows * 4 * bank.stride)) {
                if bounds.distance2(spread.midpoint) >= slab.range2 {
                    continue;
                }
                for (column, image) in (first_column..).zip(image.chunks_exact_mut(timeline.length())) {
                    let legs = Legs::new(slab.positions[column], spread);
                    let row = if slab.lateral { column } else { 0 };
                    let (knot_slowness2, ranges2) =
                        slab.knots[row * 2 * knots..][..2 * knots].split_at(knots);
                    let in_range = |range2: &f32| *range2 > legs.distance2;
                    let Some(first) = ranges2[start..end].iter().position(in_range) else { continue };
                    let last = ranges2[start..end].iter().rposition(in_range).unwrap_or(first);
                    let live = start + first..start + last + 1;
                    let tables = &slab.groups[row * groups..][live.clone()];
                    if BLENDED {
                        let knots = [&summer.knot_vertical2[live.start..], &knot_slowness2[live.start..]];
                        sweep.choose_levels(simd, legs, class.spacing, knots, live.len(), rows);
                    }
                    let vertical2 = &summer.vertical2.as_chunks().0[live.clone()];
                    sweep.find_places(simd, legs, tables, vertical2, 0.5 - timeline.t0, bank.entries);
                    let image = &mut image.as_chunks_mut().0[live];
                    sweep.add::<S, BLENDED, MUTED>(simd, legs, tables, words, bank.stride, image);
                }
            }
        }
    }
}

impl Legs {
    #[inline(always)]
    fn new(column: [f32; 2], spread: &Spread) -> Self {
        let from = |point: [f32; 2]| [column[0] - point[0], column[1] - point[1]];
        let square = |[x, y]: [f32; 2]| x * x + y * y;
        let (to_source, to_receiver) = (from(spread.source), from(spread.receiver));
        let (source2, receiver2) = (square(to_source), square(to_receiver));
        Self {
            to_source,
            to_receiver,
            source2,
            receiver2,
            distance2: square(from(spread.midpoint)),
            offset: spread.offset,
        }
    }

    /// The squared time of the way down and of the way up.
    #[inline(always)]
    fn times2<S: Lanes>(&self, simd: S, vertical2: S::f32s, slowness2: S::f32s) -> [S::f32s; 2] {
        let down = simd.mul_add_e_f32s(slowness2, simd.splat_f32s(self.source2), vertical2);
        [down, simd.mul_add_e_f32s(slowness2, simd.splat_f32s(self.receiver2), vertical2)]
    }
}

impl Sweep {
    /// `knots` is `(tau / 2)^2` and the squared slowness, from the first of `count` groups on.
    #[inline(always)]
    fn choose_levels<S: Lanes>(
        &mut self,
        simd: S,
        legs: Legs,
        spacing: [f32; 2],
        knots: [&[f32]; 2],
        count: usize,
        rows: usize,
    ) {
        for knot in (0..=count).step_by(S::COUNT) {
            let slowness2 = simd.load(&knots[1][knot..]);
            let [down2, up2] = legs.times2(simd, simd.load(&knots[0][knot..]), slowness2);
            let (per_down, per_up) = (simd.inverse_root(down2), simd.inverse_root(up2));
            let mut steepest = simd.splat_f32s(0.0);
            for (axis, spacing) in spacing.into_iter().enumerate() {
                let down = simd.mul_f32s(simd.splat_f32s(spacing * legs.to_source[axis]), per_down);
                let both =
                    simd.mul_add_e_f32s(simd.splat_f32s(spacing * legs.to_receiver[axis]), per_up, down);
                steepest = simd.max_f32s(steepest, simd.abs_f32s(both));
            }
            let slope = simd.mul_f32s(steepest, slowness2);
            simd.store(&mut self.slopes2[knot..], simd.mul_f32s(slope, slope));
        }
        let (one, top) = (simd.splat_f32s(1.0), simd.splat_f32s((1_u32 << (rows - 1)) as f32));
        for group in (0..count).step_by(S::COUNT) {
            let (first, next) = (simd.load(&self.slopes2[group..]), simd.load(&self.slopes2[group + 1..]));
            let mean = simd.mul_f32s(simd.add_f32s(first, next), simd.splat_f32s(0.5));
            let level = simd.and_u32s(
                simd.bits(simd.min_f32s(simd.max_f32s(mean, one), top)),
                simd.splat_u32s(0x7f80_0000),
            );
            let per_level = simd.floats(simd.sub_u32s(simd.splat_u32s(0x7f00_0000), level));
            let first = simd.saturate(simd.sub_f32s(simd.mul_f32s(first, per_level), one));
            let next = simd.saturate(simd.sub_f32s(simd.mul_f32s(next, per_level), one));
            let step = simd.mul_f32s(simd.sub_f32s(next, first), simd.splat_f32s(1.0 / GROUP as f32));
            simd.store(&mut self.levels[group..], simd.floats(level));
            simd.store(&mut self.blends[group..], first);
            simd.store(&mut self.blend_steps[group..], step);
        }
    }

    #[inline(always)]
    fn find_places<S: Lanes>(
        &mut self,
        simd: S,
        legs: Legs,
        tables: &[Group],
        vertical2: &[[f32; GROUP]],
        shift: f32,
        entries: usize,
    ) {
        let (shift, past_the_end) = (simd.splat_f32s(shift), simd.splat_f32s(entries as f32));
        for ((places, table), vertical2) in self.places.iter_mut().zip(tables).zip(vertical2) {
            for vector in 0..GROUP / S::COUNT {
                let lane = vector * S::COUNT;
                let [down2, up2] =
                    legs.times2(simd, simd.load(&vertical2[lane..]), simd.load(&table.slowness2[lane..]));
                let place = simd.add_f32s(simd.sum_of_roots(down2, up2), shift);
                simd.store(&mut places[lane..], simd.min_f32s(place, past_the_end));
            }
        }
    }

    #[inline(always)]
    fn add<S: Lanes, const BLENDED: bool, const MUTED: bool>(
        &self,
        simd: S,
        legs: Legs,
        tables: &[Group],
        words: &[f32],
        stride: usize,
        image: &mut [[f32; GROUP]],
    ) {
        let (distance, rounder) = (simd.splat_f32s(-legs.distance2.sqrt()), simd.splat_f32s(ROUNDER));
        for (group, ((image, table), places)) in image.iter_mut().zip(tables).zip(&self.places).enumerate() {
            let level = if BLENDED { (self.levels[group].to_bits() >> 23) as usize - 127 } else { 0 };
            let row = &words[level * 4 * stride..][..4 * stride];
            for vector in 0..GROUP / S::COUNT {
                let lane = vector * S::COUNT;
                let place = simd.load(&places[lane..]);
                let rounded = simd.add_f32s(place, rounder);
                let u = simd.sub_f32s(place, simd.sub_f32s(rounded, rounder));
                let mut cubic =
                    look_up(simd, row, stride, simd.bits(rounded), (places[lane] + ROUNDER).to_bits());
                if BLENDED {
                    let (first, step) =
                        (simd.splat_f32s(self.blends[group]), simd.splat_f32s(self.blend_steps[group]));
                    let blend = simd.mul_add_e_f32s(step, simd.load(&RAMP[lane..]), first);
                    for word in &mut cubic {
                        *word = simd.mul_add_e_f32s(
                            blend,
                            simd.floats(simd.shift_left(simd.bits(*word), 16)),
                            *word,
                        );
                    }
                }
                let mut value = cubic[3];
                for power in [2, 1, 0] {
                    value = simd.mul_add_e_f32s(value, u, cubic[power]);
                }
                let rate = simd.load(&table.taper_rate[lane..]);
                let mut taper = simd.saturate(simd.mul_add_e_f32s(distance, rate, simd.splat_f32s(5.0)));
                if MUTED {
                    let muted = simd
                        .less_than_f32s(simd.load(&table.offset_limit[lane..]), simd.splat_f32s(legs.offset));
                    taper = simd.select_f32s(muted, simd.splat_f32s(0.0), taper);
                }
                let sum = simd.mul_add_e_f32s(taper, value, simd.load(&image[lane..]));
                simd.store(&mut image[lane..], sum);
            }
        }
    }
}

/// The four words of each lane's entry. Entries, and the first lane's, come as the bits of `entry + ROUNDER`.
#[inline(always)]
fn look_up<S: Lanes>(simd: S, row: &[f32], stride: usize, entries: S::u32s, first: u32) -> [S::f32s; 4] {
    let entry = |bits: u32| bits.wrapping_sub(ROUNDER.to_bits()) as usize;
    let picks = simd.sub_u32s(entries, simd.splat_u32s(first));
    let mut words = [simd.splat_f32s(0.0); 4];
    if simd.are_picks(picks) {
        let planes = &row[entry(first)..][..3 * stride + S::COUNT];
        for (plane, word) in words.iter_mut().enumerate() {
            *word = simd.floats(simd.pick(simd.bits(simd.load(&planes[plane * stride..])), picks));
        }
        words
    } else {
        gather::<S>(row, stride, entries)
    }
}

#[cold]
#[inline(never)]
fn gather<S: Lanes>(row: &[f32], stride: usize, entries: S::u32s) -> [S::f32s; 4] {
    let mut words: [S::f32s; 4] = bytemuck::Zeroable::zeroed();
    for (plane, word) in words.iter_mut().enumerate() {
        let lanes: &mut [f32] = bytemuck::cast_slice_mut(std::slice::from_mut(word));
        for (lane, bits) in lanes.iter_mut().zip(bytemuck::cast_slice::<_, u32>(&[entries])) {
            *lane = row[plane * stride + bits.wrapping_sub(ROUNDER.to_bits()) as usize];
        }
    }
    words
}
