//! Where in a trace's bank each sample of a span is to be read.
//!
//! This is a stage of its own because one loop from traveltime to sum would be too long a chain of latencies for
//! the processor to overlap.

use std::ops::Range;

use crate::runtime::simd::Lanes;
use crate::seismic::migrate::parcel::Spread;
use crate::seismic::migrate::slab::{GROUP, Group, Line, SPAN, Span};
use crate::seismic::migrate::summation::Setup;

/// Adding 2^23 rounds a float32, and leaves the integer in its low bits.
const ROUNDER: f32 = 8_388_608.0;

/// A trace as seen from one column.
#[derive(Clone, Copy)]
pub struct Legs {
    to_source: [f32; 2],
    to_receiver: [f32; 2],
    source2: f32,
    receiver2: f32,
    /// To the midpoint.
    pub distance: f32,
    pub distance2: f32,
}

#[repr(C, align(64))]
pub struct Sweep {
    /// At each vector's first lane, the bits of `ROUNDER` plus the index that it reads in a plane of the bank.
    starts: [[u32; GROUP]; SPAN],
    /// How far from its vector's first lane each one reads, wrapping round if backward.
    pub picks: [[u32; GROUP]; SPAN],
    /// Where in its entry each sample falls.
    pub fractions: [[f32; GROUP]; SPAN],
    /// The blend toward the next level at each group's first sample, and its growth with each further one.
    pub blends: [f32; SPAN],
    pub blend_steps: [f32; SPAN],
    /// `ROUNDER` plus the index at which each group's row starts.
    rows: [f32; SPAN],
    spacing: [f32; 2],
    /// The squared slope of the bank's last row.
    top_slope2: f32,
    stride: u32,
    /// From a traveltime to its place in a row, and the place of the zero after the trace.
    shift: f32,
    past_the_end: f32,
}

#[inline(always)]
pub fn groups_in_range<S: Lanes>(simd: S, span: &Span, distance2: f32) -> Range<usize> {
    // Counting has no branch to mispredict, as a search would.
    let (distance2, mut reached_until, mut reached_from) = (simd.splat_f32s(distance2), 0, 0);
    for vector in 0..SPAN / S::COUNT {
        reached_until += simd.count_less(distance2, simd.load(&span.range2_until[vector * S::COUNT..]));
        reached_from += simd.count_less(distance2, simd.load(&span.range2_from[vector * S::COUNT..]));
    }
    SPAN - reached_until..reached_from.min(SPAN)
}

impl Legs {
    #[inline(always)]
    pub fn new(column: [f32; 2], spread: &Spread) -> Self {
        let from = |point: [f32; 2]| [column[0] - point[0], column[1] - point[1]];
        let square = |[x, y]: [f32; 2]| x * x + y * y;
        let (to_source, to_receiver) = (from(spread.source), from(spread.receiver));
        let (source2, receiver2) = (square(to_source), square(to_receiver));
        let distance2 = square(from(spread.midpoint));
        Self { to_source, to_receiver, source2, receiver2, distance: distance2.sqrt(), distance2 }
    }

    /// The squared time of the way down and of the way up.
    #[inline(always)]
    fn times2<S: Lanes>(&self, simd: S, vertical2: S::f32s, slowness2: S::f32s) -> [S::f32s; 2] {
        let down = simd.mul_add_e_f32s(slowness2, simd.splat_f32s(self.source2), vertical2);
        [down, simd.mul_add_e_f32s(slowness2, simd.splat_f32s(self.receiver2), vertical2)]
    }

    /// The squared slope of the operator, in samples a bin along the steeper axis.
    #[inline(always)]
    fn slope2<S: Lanes>(&self, simd: S, spacing: [f32; 2], vertical2: &[f32], slowness2: &[f32]) -> S::f32s {
        let slowness2 = simd.load(slowness2);
        let [down2, up2] = self.times2(simd, simd.load(vertical2), slowness2);
        let (per_down, per_up) = (simd.inverse_root(down2), simd.inverse_root(up2));
        let mut slopes = [slowness2; 2];
        for axis in 0..2 {
            let down = simd.mul_f32s(simd.splat_f32s(spacing[axis] * self.to_source[axis]), per_down);
            let up = simd.splat_f32s(spacing[axis] * self.to_receiver[axis]);
            slopes[axis] = simd.abs_f32s(simd.mul_add_e_f32s(up, per_up, down));
        }
        let slope = simd.mul_f32s(simd.max_f32s(slopes[0], slopes[1]), slowness2);
        simd.mul_f32s(slope, slope)
    }
}

impl Sweep {
    pub fn new(setup: &Setup, spacing: [f32; 2], rows: usize) -> Self {
        Self {
            starts: [[0; GROUP]; SPAN],
            picks: [[0; GROUP]; SPAN],
            fractions: [[0.0; GROUP]; SPAN],
            blends: [0.0; SPAN],
            blend_steps: [0.0; SPAN],
            rows: [ROUNDER; SPAN],
            spacing,
            top_slope2: (1_u32 << (rows - 1)) as f32,
            stride: setup.bank.stride as u32,
            shift: 0.5 - setup.timeline.t0,
            past_the_end: setup.bank.entries as f32,
        }
    }

    #[inline(always)]
    pub fn is_blended(&self, group: usize) -> bool {
        self.blends[group].to_bits() | self.blend_steps[group].to_bits() != 0
    }

    /// `vertical2` is `(tau / 2)^2` at both ends of each group.
    #[inline(always)]
    pub fn choose_rows<S: Lanes>(&mut self, simd: S, legs: Legs, vertical2: &[[f32; SPAN]; 2], span: &Span) {
        // Two loops, for the same reason as there are two stages.
        for vector in 0..SPAN / S::COUNT {
            let group = vector * S::COUNT;
            let first = legs.slope2(simd, self.spacing, &vertical2[0][group..], &span.slowness2[0][group..]);
            let last = legs.slope2(simd, self.spacing, &vertical2[1][group..], &span.slowness2[1][group..]);
            simd.store(&mut self.blends[group..], first);
            simd.store(&mut self.blend_steps[group..], last);
        }
        let (one, top) = (simd.splat_f32s(1.0), simd.splat_f32s(self.top_slope2));
        for vector in 0..SPAN / S::COUNT {
            let group = vector * S::COUNT;
            let (first, last) = (simd.load(&self.blends[group..]), simd.load(&self.blend_steps[group..]));
            // Level l is for a squared slope of 2^l, so it is that number's exponent.
            let mean = simd.mul_f32s(simd.add_f32s(first, last), simd.splat_f32s(0.5));
            let exponent = simd.shift_right(simd.bits(simd.min_f32s(simd.max_f32s(mean, one), top)), 23);
            let per_level = simd.floats(simd.shift_left(simd.sub_u32s(simd.splat_u32s(254), exponent), 23));
            let first = simd.saturate(simd.mul_add_e_f32s(first, per_level, simd.splat_f32s(-1.0)));
            let last = simd.saturate(simd.mul_add_e_f32s(last, per_level, simd.splat_f32s(-1.0)));
            let step = simd.mul_f32s(simd.sub_f32s(last, first), simd.splat_f32s(1.0 / (GROUP - 1) as f32));
            let row =
                simd.mul_u32s(simd.sub_u32s(exponent, simd.splat_u32s(127)), simd.splat_u32s(self.stride));
            simd.store(
                &mut self.rows[group..],
                simd.floats(simd.add_u32s(row, simd.splat_u32s(ROUNDER.to_bits()))),
            );
            simd.store(&mut self.blends[group..], first);
            simd.store(&mut self.blend_steps[group..], step);
        }
    }

    /// Returns the group from which on every vector's entries lie in the window that starts at its first lane's.
    #[inline(always)]
    pub fn find_entries<S: Lanes>(
        &mut self,
        simd: S,
        legs: Legs,
        live: Range<usize>,
        tables: &[Group],
        vertical2: &[Line],
    ) -> usize {
        let (shift, past_the_end) = (simd.splat_f32s(self.shift), simd.splat_f32s(self.past_the_end));
        let vertical2 = &vertical2[..live.end];
        let mut all_picks = simd.splat_u32s(0);
        for group in live.clone() {
            let row = simd.splat_f32s(self.rows[group]);
            for vector in 0..GROUP / S::COUNT {
                let lane = vector * S::COUNT;
                let slowness2 = simd.load(&tables[group].slowness2[lane..]);
                let [down2, up2] = legs.times2(simd, simd.load(&vertical2[group].0[lane..]), slowness2);
                let place = simd.min_f32s(simd.add_f32s(simd.sum_of_roots(down2, up2), shift), past_the_end);
                let index = simd.add_f32s(place, row);
                let start = bytemuck::cast_slice::<_, u32>(&[index])[0];
                let picks = simd.sub_u32s(simd.bits(index), simd.splat_u32s(start));
                all_picks = simd.or_u32s(all_picks, picks);
                self.starts[group][lane] = start;
                simd.store(bytemuck::cast_slice_mut(&mut self.picks[group][lane..]), simd.floats(picks));
                simd.store(
                    &mut self.fractions[group][lane..],
                    simd.sub_f32s(place, simd.sub_f32s(index, row)),
                );
            }
        }
        if simd.are_picks(all_picks) {
            return live.start;
        }
        // Times that run backward belong to far offsets at the top of the image.
        let is_disorderly =
            |&group: &usize| self.picks[group].iter().fold(0, |all, pick| all | pick) >= S::COUNT as u32;
        live.clone().rfind(is_disorderly).map_or(live.start, |group| group + 1)
    }

    /// The index in a plane of the bank that a vector's first lane reads.
    #[inline(always)]
    pub fn start(&self, group: usize, lane: usize) -> u32 {
        self.starts[group][lane].wrapping_sub(ROUNDER.to_bits())
    }
}
