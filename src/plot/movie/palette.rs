//! The one table of colours that all the frames of a GIF share.

use std::collections::BTreeMap;

use crate::plot::canvas::Rgb;

/// The number of a pixel that is left as the frame before has it.
pub const UNCHANGED: u8 = 255;

pub struct Palette {
    pub colors: Vec<Rgb>,
    numbers: BTreeMap<Rgb, u8>,
}

impl Palette {
    /// For colours that cover so many pixels each. It takes, in turn, the one whose absence would show most.
    pub fn of(areas: BTreeMap<Rgb, f32>) -> Self {
        struct Wanted {
            color: Rgb,
            weight: f32,
            nearest: u8,
            distance: f32,
        }
        // A rare colour must still be about right.
        let wanted = |(color, area): (Rgb, f32)| Wanted {
            color,
            weight: (1.0 + area).sqrt(),
            nearest: 0,
            distance: 1e6,
        };
        let mut all: Vec<Wanted> = areas.into_iter().map(wanted).collect();
        let mut colors = Vec::new();
        for number in 0..UNCHANGED {
            let harm = |wanted: &Wanted| wanted.weight * wanted.distance;
            let worst =
                all.iter().filter(|wanted| wanted.distance > 0.0).max_by(|a, b| harm(a).total_cmp(&harm(b)));
            let Some(&Wanted { color, .. }) = worst else { break };
            colors.push(color);
            for wanted in &mut all {
                let distance = (0..3).map(|k| f32::from(wanted.color[k].abs_diff(color[k])).powi(2)).sum();
                if distance < wanted.distance {
                    (wanted.nearest, wanted.distance) = (number, distance);
                }
            }
        }
        colors.resize(usize::from(UNCHANGED) + 1, [255; 3]);
        Self { colors, numbers: all.into_iter().map(|wanted| (wanted.color, wanted.nearest)).collect() }
    }

    /// Of one of the colours that it was made for.
    pub fn number(&self, color: Rgb) -> u8 {
        self.numbers[&color]
    }

    pub fn numbers(&self, pixels: &[Rgb]) -> Vec<u8> {
        let runs = pixels.chunk_by(|a, b| a == b);
        runs.flat_map(|run| std::iter::repeat_n(self.number(run[0]), run.len())).collect()
    }
}
