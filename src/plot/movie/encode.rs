//! Frames as numbers in a palette, compressed side by side. Each holds only what has changed since the one before.

use std::collections::BTreeMap;
use std::io::Write;

use gif::{DisposalMethod, Encoder, EncodingError, Repeat};
use rayon::prelude::*;

use super::palette::{Palette, UNCHANGED};
use super::tones::{LEVELS, Tones};
use super::{Film, Stage};
use crate::error::{Error, Result};
use crate::plot::backdrop::{SOLID, dimmed};
use crate::plot::canvas::{Area, Canvas, Rgb, Type};
use crate::plot::figure::{Figure, TITLE};
use crate::plot::shading::MISSING;
use crate::runtime::Runtime;

/// The shade of a pixel that lies under a mark or an overlay.
const COVERED: u8 = u8::MAX;
/// Bytes for each pixel of a frame that is being worked on.
const BYTES_A_PIXEL: usize = 8;

/// What all frames share.
pub struct Scene {
    size: [usize; 2],
    plot: Area,
    title: Type,
    /// The rows that hold the title.
    band: Area,
    tones: Tones,
    palette: Palette,
    /// A frame, but for its title and its values.
    still: Vec<u8>,
    shades: Vec<u8>,
    /// The palette's number for each shade and level.
    table: Vec<[u8; 256]>,
}

impl Scene {
    /// The figure is centred in `size`, if that is given.
    pub fn new(
        runtime: &Runtime,
        stage: &dyn Stage,
        mut figure: Figure,
        size: Option<[usize; 2]>,
        tones: Tones,
        mut shades: Vec<u8>,
        film: &Film,
    ) -> Result<Self> {
        let color = |level: u8, shade: u8| match level {
            LEVELS => dimmed(MISSING, shade),
            _ => dimmed(tones.colormap.color(f64::from(level) / f64::from(LEVELS - 1)), shade),
        };
        let mut levels = [0.0_f32; 256];
        film.sample.iter().for_each(|&value| levels[usize::from(tones.level(value))] += 1.0);
        // The soft edges of marks are mixed with the commonest colour.
        let usual = (0..LEVELS).max_by_key(|&level| levels[usize::from(level)] as u32).unwrap_or(0);
        let quiet: Vec<Rgb> = (0..=SOLID).map(|shade| color(usual, shade)).collect();
        let (plot, used) = (figure.plot, figure.canvas.size());
        figure.canvas.paint(plot, |x, y| quiet[usize::from(shades[y * plot.width + x])]);
        stage.finish(runtime, &mut figure)?;
        figure.color_bar(&tones.bar, |fraction| tones.colormap.color(fraction));

        let size = size.unwrap_or(used);
        let [left, top] = [0, 1].map(|side| (size[side] - used[side]) / 2);
        let mut whole = Canvas::white(size);
        whole.paste(&figure.canvas, [left, top]);
        let (bitmap, plot) = (whole.finish(), Area { left: left + plot.left, top: top + plot.top, ..plot });
        let pixels: &[Rgb] = bitmap.rgb.as_chunks().0;
        let within = pixels.chunks(size[0]).skip(plot.top).flat_map(|row| &row[plot.left..plot.right()]);
        let mut shaded = [0.0_f32; 256];
        for (shade, pixel) in shades.iter_mut().zip(within) {
            *shade = if *pixel == quiet[usize::from(*shade)] { *shade } else { COVERED };
            shaded[usize::from(*shade)] += 1.0;
        }

        let mut areas: BTreeMap<Rgb, f32> = (0..=255).map(|grey| ([grey; 3], 0.0)).collect();
        pixels.chunk_by(|a, b| a == b).for_each(|run| *areas.entry(run[0]).or_default() += run.len() as f32);
        let is_used = |shade: u8| shaded[usize::from(shade)] > 0.0;
        for (shade, level) in (0..=SOLID)
            .filter(|&shade| is_used(shade))
            .flat_map(|shade| (0..=LEVELS).map(move |level| (shade, level)))
        {
            let share = levels[usize::from(level)] / film.sample.len() as f32;
            *areas.entry(color(level, shade)).or_default() += share * shaded[usize::from(shade)];
        }
        let palette = Palette::of(areas);
        let row = |shade| match is_used(shade) {
            true => std::array::from_fn(|level| palette.number(color(level as u8, shade))),
            false => [0; 256],
        };
        let (table, still) = ((0..=SOLID).map(row).collect(), palette.numbers(pixels));
        let title = Type { size: TITLE * figure.text.size, ..figure.text };
        let band =
            Area { left: 0, top: top + figure.pixels(0.6), width: size[0], height: figure.pixels(1.6) };
        Ok(Self { size, plot, title, band, tones, palette, still, shades, table })
    }

    fn frame(&self, film: &Film, number: usize) -> Result<Vec<u8>> {
        let (mut frame, values, plot) = (self.still.clone(), film.read(number)?, self.plot);
        let rows = frame.chunks_mut(self.size[0]).skip(plot.top).map(|row| &mut row[plot.left..plot.right()]);
        for ((row, values), shades) in rows.zip(values.chunks(plot.width)).zip(self.shades.chunks(plot.width))
        {
            for ((pixel, &value), &shade) in row.iter_mut().zip(values).zip(shades) {
                if let Some(numbers) = self.table.get(usize::from(shade)) {
                    *pixel = numbers[usize::from(self.tones.level(value.into()))];
                }
            }
        }

        let Area { top, width, height, .. } = self.band;
        let (mut band, middle) = (Canvas::white([width, height]), (plot.left + plot.width / 2) as f32);
        let room = 2.0 * middle.min(width as f32 - middle) - self.title.size;
        let words = band.shortened(&film.captions[number], self.title.size, room);
        band.text(&words, [middle, 0.5 * height as f32], self.title);
        let numbers = self.palette.numbers(band.finish().rgb.as_chunks().0);
        // A mark on the top edge may reach into the band.
        let (white, rows) = (self.palette.number([255; 3]), &mut frame[top * width..]);
        rows.iter_mut()
            .zip(numbers)
            .filter(|pair| pair.1 != white)
            .for_each(|(pixel, number)| *pixel = number);
        Ok(frame)
    }

    pub fn encode(
        &self,
        runtime: &Runtime,
        film: &Film,
        fps: f64,
        file: &mut dyn Write,
        failed: &dyn Fn(EncodingError) -> Error,
    ) -> Result<()> {
        let ([width, height], count) = (self.size.map(|side| side as u16), film.captions.len());
        let mut encoder =
            Encoder::new(file, width, height, self.palette.colors.as_flattened()).map_err(failed)?;
        encoder.set_repeat(Repeat::Infinite).map_err(failed)?;
        let compressed = |number: usize, before: &[u8], now: &[u8]| {
            let changes =
                now.iter().zip(before).map(|(now, before)| if now == before { UNCHANGED } else { *now });
            // Rounding each frame's end, and not its length, keeps the rate true.
            let [start, end] = [number, number + 1].map(|k| (100.0 * k as f64 / fps).round());
            let mut frame = gif::Frame {
                delay: (end - start) as u16,
                dispose: DisposalMethod::Keep,
                transparent: (number > 0).then_some(UNCHANGED),
                width,
                height,
                buffer: changes.collect(),
                ..gif::Frame::default()
            };
            frame.make_lzw_pre_encoded();
            frame
        };
        let fitting = runtime.memory() as usize / (BYTES_A_PIXEL * self.still.len());
        let batch = fitting.clamp(1, 4 * runtime.threads());
        let (mut last, progress) =
            (vec![UNCHANGED; self.still.len()], runtime.progress("encoding", count as u64));
        for first in (0..count).step_by(batch) {
            runtime.check_interrupt()?;
            let numbers = first..count.min(first + batch);
            let ready: Vec<_> = runtime.parallel(|| {
                let draw = |number| self.frame(film, number);
                let mut frames: Vec<_> = numbers.into_par_iter().map(draw).collect::<Result<_>>()?;
                frames.insert(0, std::mem::take(&mut last));
                let pairs = frames.par_windows(2).enumerate();
                let ready = pairs.map(|(k, pair)| compressed(first + k, &pair[0], &pair[1])).collect();
                last = frames.pop().unwrap_or_default();
                Ok(ready)
            })?;
            ready.iter().try_for_each(|frame| encoder.write_lzw_pre_encoded_frame(frame)).map_err(failed)?;
            progress.advance(ready.len() as u64);
        }
        encoder.into_inner().map(drop).map_err(failed)
    }
}
