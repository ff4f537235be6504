//! Curved rays: a leg through flat layers takes as long as a shorter, straight one at the RMS velocity.
//!
//! The square of its horizontal length `d` shrinks to `d^2 (1 - loss d^2 / (d^2 + knee2))`. That is Tsvankin and
//! Thomsen's moveout, which is exact to the fourth power of `d`, and far away runs at the fastest layer's speed.

use super::Operator;
use super::layering::Layering;

const GREATEST_LOSS: f64 = 0.95;
/// The fastest layer is found with weights of `v^2` to the power `2^SQUARINGS`, so that it changes smoothly.
const SQUARINGS: usize = 5;

#[derive(Clone, Copy, Debug)]
pub struct Bend {
    pub loss: f32,
    pub knee2: f32,
}

impl Bend {
    pub const NONE: Self = Self { loss: 0.0, knee2: 1.0 };

    /// One for each of the data's samples, which are `dt` seconds apart.
    pub fn down(layering: &Layering, dt: f64) -> Vec<Self> {
        let per_greatest = 1.0 / layering.layers.iter().fold(0.0, |most, layer| layer.interval2.max(most));
        let (mut weights, mut weighted) = (0.0, 0.0);
        let mut bends = Vec::with_capacity(layering.layers.len());
        for layer in &layering.layers {
            let power = (0..SQUARINGS).fold(layer.interval2 * per_greatest, |power, _| power * power);
            weights += layer.thickness * power;
            weighted += layer.thickness * power * layer.interval2;
            let quartic = (layer.heterogeneity - 1.0) / 4.0;
            let loss = 1.0 - layer.rms2 * weights / weighted;
            let depth2 = layer.rms2 * (layer.base * dt / 2.0).powi(2);
            bends.push(if quartic > 1e-9 && loss > 1e-6 {
                let loss = loss.min(GREATEST_LOSS);
                Self { loss: loss as f32, knee2: ((depth2 * loss / quartic) as f32).clamp(1e-30, 1e30) }
            } else {
                Self::NONE
            });
        }
        bends.split_off(layering.above)
    }

    /// How far a leg is toward its whole loss, from 0 to 1.
    #[inline(always)]
    fn turn(self, leg2: f32) -> f32 {
        leg2 / (leg2 + self.knee2)
    }

    #[inline(always)]
    pub fn shortened(self, leg2: f32) -> f32 {
        leg2 * (1.0 - self.loss * self.turn(leg2))
    }

    /// No leg whose square is beyond this is shortened to `straight2`.
    pub fn longest(self, straight2: f32) -> f32 {
        straight2 / (1.0 - self.loss * self.turn(straight2.max(0.0) / (1.0 - self.loss)))
    }

    /// What keeps the amplitude of a flat event at half an offset of `sqrt(leg2)`. The operator's weight expects
    /// the curvature of straight rays, and curved ones have less, which widens the zone that sums in phase.
    pub fn gain(self, operator: Operator, leg2: f32, depth2: f32) -> f32 {
        // The squared time over the vertical one's is a function of `tan2`, with these derivatives.
        let (tan2, turn) = (leg2 / depth2, self.turn(leg2));
        let time2 = 1.0 + tan2 * (1.0 - self.loss * turn);
        let first = 1.0 - self.loss * turn * (2.0 - turn);
        let second_times_tan2 = -2.0 * self.loss * turn * (1.0 - turn).powi(2);
        let along = time2 * (first + 2.0 * second_times_tan2) - tan2 * first * first;
        let across = if operator == Operator::Area { first } else { 1.0 };
        // Far beyond the depth no ray turns up again, and the formula means nothing.
        if along.is_finite() { (along * across).clamp(0.25, 1.0).sqrt() } else { 1.0 }
    }
}
