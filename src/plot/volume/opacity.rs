//! How much light each value stops, and the colour that it gives back.

use super::rays::ABSENT;
use crate::error::{Result, bail};
use crate::plot::colormap::Colormap;

/// An opacity is that of a layer this thick, where the longest side of the box is 1.
pub const LAYER: f64 = 0.01;
/// An opacity of 1 would stop light in no distance at all.
const MOST_OPAQUE: f64 = 0.9999;

/// The length of the cubes that the default curves suit as they are.
const USUAL_SAMPLES: f64 = 128.0;

/// What the user asks for.
#[derive(Clone, Debug)]
pub enum Opacity {
    /// At even steps from the bottom of the colour bar to its top.
    Even(Vec<f64>),
    /// Values, each with its opacity.
    Points(Vec<[f64; 2]>),
}

/// Opacities at fractions of the way up the colour bar, with straight lines between them.
pub struct Curve(Vec<[f64; 2]>);

impl Opacity {
    pub fn curve(&self, [low, high]: [f64; 2]) -> Result<Curve> {
        let points: Vec<[f64; 2]> = match self {
            Self::Even(all) => {
                let last = all.len().max(2) as f64 - 1.0;
                all.iter().enumerate().map(|(k, &opacity)| [k as f64 / last, opacity]).collect()
            }
            Self::Points(all) => {
                all.iter().map(|&[value, opacity]| [(value - low) / (high - low), opacity]).collect()
            }
        };
        let hint = "give opacities at even steps up the colour bar, as [1, 0, 1], or pairs of a value and \
            its opacity, as [[0.5, 1], [0.9, 0]]";
        if points.is_empty() {
            bail!("`opacity` is empty"; hint: "{hint}");
        }
        if let Some([_, opacity]) = points.iter().find(|point| !(0.0..=1.0).contains(&point[1])) {
            bail!("an opacity must be from 0 to 1, not {opacity}"; hint: "{hint}");
        }
        if !points.is_sorted_by_key(|point| point[0]) || points.iter().any(|point| !point[0].is_finite()) {
            bail!("the values in `opacity` must be finite and in rising order"; hint: "{hint}");
        }
        Ok(Curve(points))
    }
}

impl Curve {
    /// Strong peaks and troughs show, and what lies between them is clear, down to a Ricker wavelet's side lobes.
    pub fn for_waves() -> Self {
        Self(vec![[0.0, 0.99], [0.16, 0.5], [0.27, 0.0], [0.73, 0.0], [0.84, 0.5], [1.0, 0.99]])
    }

    /// The usual value, which lies so far up the bar, is clear. What is far from it shows.
    pub fn for_outliers(usual: f64) -> Self {
        let reach = usual.max(1.0 - usual);
        let side = |sign: f64| {
            [[0.5, 0.0], [0.75, 0.3], [1.0, 0.9]]
                .map(|[away, opacity]| [usual + sign * away * reach, opacity])
        };
        Self(side(-1.0).into_iter().rev().chain(side(1.0)).collect())
    }

    /// The more samples a cube has along an axis, the thinner its events, so the denser they must be to look solid.
    pub fn for_samples(self, count: usize) -> Self {
        let layers = (count as f64 / USUAL_SAMPLES).clamp(1.0, 8.0);
        Self(self.0.into_iter().map(|[at, opacity]| [at, 1.0 - (1.0 - opacity).powf(layers)]).collect())
    }

    pub fn at(&self, fraction: f64) -> f64 {
        let next = self.0.partition_point(|point| point[0] <= fraction);
        let [[x0, y0], [x1, y1]] = [next.saturating_sub(1), next.min(self.0.len() - 1)].map(|k| self.0[k]);
        if x1 > x0 { y0 + (y1 - y0) * (fraction - x0) / (x1 - x0) } else { y0 }
    }

    /// Red, green and blue times opacity, and opacity, of a step of this length from one level to another, at
    /// `256 * from + to`. It takes in all the levels between, so a narrow peak of the curve is never stepped over.
    pub fn table(&self, colormap: Colormap, length: f64) -> Vec<[f32; 4]> {
        let mut sums = vec![[0.0; 4]];
        for level in 0..ABSENT as usize {
            let fraction = level as f64 / f64::from(ABSENT - 1);
            let depth = -(-self.at(fraction).min(MOST_OPAQUE)).ln_1p() * length / LAYER;
            let [r, g, b] = colormap.color(fraction).map(|part| f64::from(part) / 255.0);
            sums.push(std::array::from_fn(|k| sums[level][k] + depth * [r, g, b, 1.0][k]));
        }
        let mut table = vec![[0.0; 4]; 256 * 256];
        for to in 0..ABSENT as usize {
            for from in 0..=to {
                let (before, after) = (sums[from], sums[to + 1]);
                let depth = after[3] - before[3];
                if depth > 0.0 {
                    let share = -(-depth / (to + 1 - from) as f64).exp_m1() / depth;
                    let part = |k: usize| (share * (after[k] - before[k])) as f32;
                    table[256 * from + to] = [part(0), part(1), part(2), part(3)];
                    table[256 * to + from] = table[256 * from + to];
                }
            }
        }
        table
    }
}
