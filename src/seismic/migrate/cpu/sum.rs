//! Adds traces into a few image columns, as migrate.wgsl does:
//!
//! `image(tau) += taper * bank(t)`, with `t = sqrt(tau^2/4 + s^2 ds^2) + sqrt(tau^2/4 + s^2 dr^2)`.
//!
//! Vectors run along `tau`. As `t` seldom changes faster than `tau`, their lanes read entries that lie within one
//! vector's width: a load and a permutation then do the work of a gather, several times faster.

use super::Summer;
use super::sweep::{Legs, Sweep, groups_in_range};
use crate::runtime::simd::{Kernel, Lanes};
use crate::seismic::migrate::parcel::Spread;
use crate::seismic::migrate::slab::{GROUP, Group, SPAN, Span, TILE};
use crate::seismic::migrate::summation::Pass;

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

impl Kernel for Sum<'_> {
    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let Self { summer, pass: Pass { slab, class, .. }, traces, rows, first_column, image } = self;
        let (timeline, bank) = (summer.setup.timeline, &summer.setup.bank);
        let (bounds, muted) = (slab.tile_bounds[first_column / TILE], summer.setup.plan.has_stretch_mute());
        let plane = rows * bank.stride;
        let mut sweep = Sweep::new(summer.setup, class.spacing, rows);
        for (index, (vertical2, end_vertical2)) in
            summer.vertical2.chunks(SPAN).zip(&summer.end_vertical2).enumerate()
        {
            for ((spread, _), words) in traces.iter().zip(summer.banks.chunks_exact(4 * plane)) {
                if bounds.distance2(spread.midpoint) >= slab.range2 {
                    continue;
                }
                let planes = [
                    &words[..plane],
                    &words[plane..][..plane],
                    &words[2 * plane..][..plane],
                    &words[3 * plane..][..plane],
                ];
                for (column, image) in (first_column..).zip(image.chunks_exact_mut(timeline.length())) {
                    let legs = Legs::new(slab.positions[column], spread);
                    let row = if slab.lateral { column } else { 0 };
                    let span = &slab.spans[row * timeline.spans() + index];
                    if legs.distance2 >= span.range2_from[0] {
                        continue;
                    }
                    let live = groups_in_range(simd, span, legs.distance2);
                    let tables = &slab.groups[row * timeline.groups + index * SPAN..][..live.end];
                    let image = &mut image.as_chunks_mut().0[index * SPAN..][..live.end];
                    if bank.blended {
                        sweep.choose_rows(simd, legs, end_vertical2, span);
                    }
                    let orderly = sweep.find_entries(simd, legs, live.clone(), tables, vertical2);
                    let reader =
                        Reader { sweep: &sweep, planes, span, legs, offset: muted.then_some(spread.offset) };
                    for group in live.start..orderly.min(live.end) {
                        reader.add::<S, false>(simd, group, &tables[group], &mut image[group]);
                    }
                    for group in orderly..live.end {
                        reader.add::<S, true>(simd, group, &tables[group], &mut image[group]);
                    }
                }
            }
        }
    }
}

/// The last stage, which reads the bank.
struct Reader<'a> {
    sweep: &'a Sweep,
    planes: [&'a [f32]; 4],
    span: &'a Span,
    legs: Legs,
    /// Given when there is a stretch mute.
    offset: Option<f32>,
}

impl Reader<'_> {
    #[inline(always)]
    fn add<S: Lanes, const ORDERLY: bool>(
        &self,
        simd: S,
        group: usize,
        table: &Group,
        image: &mut [f32; GROUP],
    ) {
        let Self { sweep, span, legs, offset, .. } = *self;
        let (blended, tapered) = (sweep.is_blended(group), legs.distance2 >= span.plateau2[group]);
        for vector in 0..GROUP / S::COUNT {
            let lane = vector * S::COUNT;
            let mut cubic = self.look_up::<S, ORDERLY>(
                simd,
                sweep.start(group, lane),
                &sweep.picks[group][lane..][..S::COUNT],
            );
            if blended {
                let (first, step) =
                    (simd.splat_f32s(sweep.blends[group]), simd.splat_f32s(sweep.blend_steps[group]));
                let blend = simd.mul_add_e_f32s(step, simd.load(&RAMP[lane..]), first);
                for word in &mut cubic[..3] {
                    *word =
                        simd.mul_add_e_f32s(blend, simd.floats(simd.shift_left(simd.bits(*word), 16)), *word);
                }
            }
            let u = simd.load(&sweep.fractions[group][lane..]);
            let mut value = cubic[3];
            for power in [2, 1, 0] {
                value = simd.mul_add_e_f32s(value, u, cubic[power]);
            }
            if tapered {
                let rate = simd.load(&table.taper_rate[lane..]);
                let taper = simd.mul_add_e_f32s(simd.splat_f32s(-legs.distance), rate, simd.splat_f32s(5.0));
                value = simd.mul_f32s(value, simd.saturate(taper));
                if let Some(offset) = offset {
                    let muted =
                        simd.less_than_f32s(simd.load(&table.offset_limit[lane..]), simd.splat_f32s(offset));
                    value = simd.select_f32s(muted, simd.splat_f32s(0.0), value);
                }
            }
            let sum = simd.add_f32s(value, simd.load(&image[lane..]));
            simd.store(&mut image[lane..], sum);
        }
    }

    /// The four words of each lane's entry. An `ORDERLY` vector's are known to lie in the window from `start`;
    /// any other may run backward, or be scattered.
    #[inline(always)]
    fn look_up<S: Lanes, const ORDERLY: bool>(&self, simd: S, start: u32, picks: &[u32]) -> [S::f32s; 4] {
        let back = if ORDERLY { 0 } else { picks[S::COUNT - 1].cast_signed().min(0) };
        let from_lowest = simd.sub_u32s(
            simd.bits(simd.load(bytemuck::cast_slice(picks))),
            simd.splat_u32s(back.cast_unsigned()),
        );
        let mut words = [simd.splat_f32s(0.0); 4];
        if ORDERLY || simd.are_picks(from_lowest) {
            let lowest = start.wrapping_add_signed(back) as usize;
            for (word, plane) in words.iter_mut().zip(self.planes) {
                *word = simd
                    .floats(simd.pick(simd.bits(simd.load(&plane[lowest..lowest + S::COUNT])), from_lowest));
            }
        } else {
            for (word, plane) in words.iter_mut().zip(self.planes) {
                let mut gathered = [0.0; GROUP];
                for (value, &pick) in gathered.iter_mut().zip(picks) {
                    *value = plane[start.wrapping_add(pick) as usize];
                }
                *word = simd.load(&gathered);
            }
        }
        words
    }
}
