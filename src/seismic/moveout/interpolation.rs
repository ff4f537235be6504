//! A trace between its samples, from the eight around each position.

use crate::runtime::simd::Lanes;

/// A position that gives an exact zero, as any negative one does.
pub const MUTED: f32 = -1.0;
/// Adding this rounds a float32 to a whole number, which is then in its low bits.
pub const ROUNDER: f32 = 12_582_912.0;

/// At the fraction f from x[0] to x[1], with u = f - 1/2, the value is
///
/// (1 - f) x[0] + f x[1] + f (1 - f) sum over p and k of `BULGE[p][k]` u^p (x[1 + k] + (-1)^p x[-k]).
///
/// So a sample and a constant come back as they are. The weights are the least-squares fit to a sinc up to 60% of
/// the Nyquist frequency, where the error is 1%; at 40% it is 0.15%.
pub(super) const BULGE: [[f32; 4]; 4] = [
    [0.454_226_9, -0.602_494, 0.183_724_6, -0.035_457_5],
    [0.896_122_3, -0.392_747_9, 0.068_828_7, -0.008_978_6],
    [-0.114_626_3, 0.203_281_1, -0.112_995_2, 0.024_340_4],
    [-0.218_809_2, 0.128_058_5, -0.041_396_3, 0.006_030_5],
];

/// Zeros before a trace, and after it for two of the widest vectors.
const BEFORE: usize = 3;
const AFTER: usize = 40;

pub struct Interpolator {
    padded: Vec<f32>,
}

impl Interpolator {
    pub fn new(count: usize) -> Self {
        Self { padded: vec![0.0; BEFORE + count + AFTER] }
    }

    /// Each position is at most the last sample's. Between two zeros the value is zero, so that a mute stays one.
    #[inline(always)]
    pub fn evaluate<S: Lanes>(&mut self, simd: S, trace: &[f32], positions: &[f32], values: &mut [f32]) {
        self.padded[BEFORE..][..trace.len()].copy_from_slice(trace);
        let whole = values.len() - values.len() % S::COUNT;
        for at in (0..whole).step_by(S::COUNT) {
            match self.vector(simd, simd.load(&positions[at..])) {
                Some(vector) => simd.store(&mut values[at..], vector),
                None => self.one_by_one(&positions[at..][..S::COUNT], &mut values[at..]),
            }
        }
        self.one_by_one(&positions[whole..values.len()], &mut values[whole..]);
    }

    fn one_by_one(&self, positions: &[f32], values: &mut [f32]) {
        for (value, &position) in values.iter_mut().zip(positions) {
            *value = self.vector(pulp::Scalar, position).unwrap_or(0.0);
        }
    }

    /// None if some of the positions are muted, or they do not lie within two vectors after the first.
    #[inline(always)]
    fn vector<S: Lanes>(&self, simd: S, positions: S::f32s) -> Option<S::f32s> {
        let (zero, rounder) = (simd.splat_f32s(0.0), simd.splat_f32s(ROUNDER));
        match simd.less_bits(positions, zero).count_ones() as usize {
            0 => {}
            muted => return (muted == S::COUNT).then_some(zero),
        }
        let floors = simd.add_f32s(simd.sub_f32s(positions, simd.splat_f32s(0.5)), rounder);
        let first: u32 = bytemuck::cast_slice(&[floors])[0];
        let picks = simd.sub_u32s(simd.bits(floors), simd.splat_u32s(first));
        let near = &self.padded[(first - ROUNDER.to_bits()) as usize..][..2 * S::COUNT + 7];
        let mut taps = [zero; 8];
        if simd.are_picks(picks) {
            for (k, tap) in taps.iter_mut().enumerate() {
                *tap = picked(simd, &near[k..], picks);
            }
        } else if simd.are_picks(simd.shift_right(picks, 1)) {
            let is_first = simd.less_than_u32s(picks, simd.splat_u32s(S::COUNT as u32));
            for (k, tap) in taps.iter_mut().enumerate() {
                let (first, second) =
                    (picked(simd, &near[k..], picks), picked(simd, &near[k + S::COUNT..], picks));
                *tap = simd.select_f32s(is_first, first, second);
            }
        } else {
            return None;
        }
        Some(between(simd, taps, simd.sub_f32s(positions, simd.sub_f32s(floors, rounder))))
    }
}

#[inline(always)]
fn picked<S: Lanes>(simd: S, samples: &[f32], picks: S::u32s) -> S::f32s {
    simd.floats(simd.pick(simd.bits(simd.load(samples)), picks))
}

/// The formula of [`BULGE`], where x[0] is `taps[3]`.
#[inline(always)]
fn between<S: Lanes>(simd: S, taps: [S::f32s; 8], fraction: S::f32s) -> S::f32s {
    let zero = simd.splat_f32s(0.0);
    let mut terms = [zero; 4];
    for k in 0..4 {
        let pair = [simd.add_f32s(taps[4 + k], taps[3 - k]), simd.sub_f32s(taps[4 + k], taps[3 - k])];
        for (power, term) in terms.iter_mut().enumerate() {
            *term = simd.mul_add_e_f32s(simd.splat_f32s(BULGE[power][k]), pair[power % 2], *term);
        }
    }
    let (u, rest) =
        (simd.sub_f32s(fraction, simd.splat_f32s(0.5)), simd.sub_f32s(simd.splat_f32s(1.0), fraction));
    let (low, high) =
        (simd.mul_add_e_f32s(terms[1], u, terms[0]), simd.mul_add_e_f32s(terms[3], u, terms[2]));
    let bulge = simd.mul_add_e_f32s(high, simd.mul_f32s(u, u), low);
    let value = simd.mul_add_e_f32s(
        rest,
        simd.mul_add_e_f32s(fraction, bulge, taps[3]),
        simd.mul_f32s(fraction, taps[4]),
    );
    simd.select_f32s(simd.equal_f32s(simd.or_f32s(taps[3], taps[4]), zero), zero, value)
}
