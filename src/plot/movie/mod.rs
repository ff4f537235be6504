//! Frames on one pair of axes and one colour scale, as an animated GIF.
//!
//! The scale is known only after the last frame, so each frame's pixels wait in a scratch file until then.

mod encode;
mod images;
mod meshes;
mod palette;
#[cfg(test)]
mod tests;
mod tones;

use std::ops::RangeInclusive;
use std::path::Path;

pub use images::Images;
pub use meshes::Meshes;
pub use tones::wave_limits;

use super::backdrop::SOLID;
use super::figure::{Figure, Headings, Room};
use super::options::Options;
use super::resample::{Extent, pick};
use super::ruler::Ruler;
use super::sheet::Sheet;
use crate::array::{Array, Axis, Index, Selection};
use crate::error::{Error, Result, bail};
use crate::runtime::Runtime;
use crate::runtime::files::SharedFile;
use crate::runtime::units::counted;
use tones::Tones;

const USUAL_SIZE: [usize; 2] = [960, 640];
const USUAL_FPS: f64 = 20.0;
/// A GIF counts hundredths of a second, and browsers slow down a frame that lasts only one.
const FPS: RangeInclusive<f64> = 0.01..=50.0;
pub const MOST_FRAMES: usize = 10_000;
/// The pixels, of all frames together, that choose the colour scale.
const SAMPLE: usize = 1 << 19;

pub struct Movie {
    pub options: Options,
    pub size: Option<[usize; 2]>,
    pub fps: Option<f64>,
}

pub struct Frame {
    pub values: Array,
    /// It follows the movie's title.
    pub caption: String,
}

/// What frames are drawn on.
pub(super) trait Stage {
    fn figure(&self, room: Room, headings: Headings<'_>) -> Figure;

    /// A value for each pixel, row by row from the top.
    fn pixels(&self, runtime: &Runtime, values: &Array, size: [usize; 2]) -> Result<Vec<f64>>;

    /// The backdrop's shade for each pixel.
    fn shades(&self, runtime: &Runtime, size: [usize; 2]) -> Result<Vec<u8>>;

    /// Draws the axes, and what lies over the values.
    fn finish(&self, runtime: &Runtime, figure: &mut Figure) -> Result<()>;
}

/// The pixels of every frame.
struct Film {
    file: SharedFile,
    pixels: usize,
    captions: Vec<String>,
    sample: Vec<f64>,
    extent: Extent,
    /// Whether a pixel that shows is NaN.
    has_gaps: bool,
}

impl Movie {
    /// Of an array `[frame, x, z]`. Unless they have `titles`, the first axis names the frames.
    pub fn of_cube(
        &self,
        runtime: &Runtime,
        path: &Path,
        cube: &Array,
        titles: Option<Vec<String>>,
    ) -> Result<()> {
        let &[count, _, _] = cube.shape() else {
            bail!("a movie needs an array [frame, x, z], not one of shape {:?}", cube.shape());
        };
        let frame = |number: usize| cube.select(runtime, &Selection::Axes(vec![Index::At(number as i64)]));
        self.of_images(runtime, path, count, frame, &cube.axes()[0], titles)
    }

    pub fn of_list(
        &self,
        runtime: &Runtime,
        path: &Path,
        frames: &[Array],
        titles: Option<Vec<String>>,
    ) -> Result<()> {
        if let Some(odd) = frames.iter().position(|frame| frame.shape() != frames[0].shape()) {
            bail!(
                "frame {odd} has shape {:?}, and the first has {:?}",
                frames[odd].shape(),
                frames[0].shape()
            );
        }
        self.of_images(
            runtime,
            path,
            frames.len(),
            |number| Ok(frames[number].clone()),
            &Axis::default(),
            titles,
        )
    }

    fn of_images(
        &self,
        runtime: &Runtime,
        path: &Path,
        count: usize,
        values: impl Fn(usize) -> Result<Array>,
        axis: &Axis,
        titles: Option<Vec<String>>,
    ) -> Result<()> {
        if count == 0 {
            bail!("there are no frames");
        }
        if let Some(titles) = titles.as_ref().filter(|titles| titles.len() != count) {
            bail!("`titles` lists {} for {}", titles.len(), counted(count, "frame"));
        }
        let largest = axis.origin.abs().max(axis.coordinate(count - 1).abs());
        let caption = |number: usize| {
            let moment = Ruler::moment(&axis.unit, axis.coordinate(number), axis.step, largest);
            match (&titles, axis.label.as_str()) {
                (Some(titles), _) => titles[number].clone(),
                (_, "") if axis.is_index() => format!("frame {number}"),
                (_, "") => moment,
                (_, label) => format!("{label} = {moment}"),
            }
        };
        let (first, mut options) = (values(0)?, self.options.clone());
        options.check()?;
        options.align_backdrop(&first)?;
        let stage = Images::like(runtime, &first, &options)?;
        let frame = |number| Ok(Frame { values: values(number)?, caption: caption(number) });
        self.write(runtime, path, &stage, false, count, frame)
    }

    /// Asks for each frame in turn, but for none unless the path and the options are sound.
    pub(super) fn write(
        &self,
        runtime: &Runtime,
        path: &Path,
        stage: &dyn Stage,
        is_wave: bool,
        count: usize,
        mut frame: impl FnMut(usize) -> Result<Frame>,
    ) -> Result<()> {
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gif")) {
            bail!("cannot write a movie to {}", path.display(); hint: "movies are GIF files: end the name in .gif");
        }
        let fps = self.fps.unwrap_or(USUAL_FPS);
        if !FPS.contains(&fps) {
            bail!("`fps` must be from {} to {}, not {fps}", FPS.start(), FPS.end());
        }
        if count > MOST_FRAMES {
            bail!("a movie holds {MOST_FRAMES} frames at most, not {count}"; hint: "take every second or tenth");
        }
        let sheet = Sheet { size: self.size.or(Some(USUAL_SIZE)), ..Sheet::default() };
        sheet.columns_for(1)?;
        let room = sheet.room([1, 1])?;
        // A movie is smaller than a picture, but is seen at its own size.
        let room = Room { text: (1.15 * room.text).round(), ..room };
        let blank = || stage.figure(room, Headings { title: Some(" "), part: None });
        let mut trial = blank();
        let size = [trial.plot.width, trial.plot.height];
        let shades = stage.shades(runtime, size)?;
        stage.finish(&runtime.for_blocks(), &mut trial)?;
        Tones::of(&[], Extent::NOTHING, &self.options, is_wave, "")?;

        runtime.create(path, |file| {
            let (mut film, mut quantity) = (Film::new(runtime, size[0] * size[1], count)?, "");
            let progress = runtime.progress("movie", count as u64);
            for number in 0..count {
                runtime.check_interrupt()?;
                let Frame { values, caption } = frame(number)?;
                quantity = if values.dtype().is_complex() { "magnitude" } else { quantity };
                let title = self.options.title.iter().chain([&caption]).filter(|words| !words.is_empty());
                let title = title.map(String::as_str).collect::<Vec<_>>().join(", ");
                let pixels = stage.pixels(runtime, &values, size)?;
                film.has_gaps |=
                    pixels.iter().zip(&shades).any(|(value, &shade)| value.is_nan() && shade != SOLID);
                film.add(&pixels, title, count)?;
                progress.advance(1);
            }
            drop(progress);
            if film.has_gaps {
                runtime.warn("some samples are NaN or infinite; where they fill a pixel it is pink");
            }
            let tones = Tones::of(&film.sample, film.extent, &self.options, is_wave, quantity)?;
            let scene = encode::Scene::new(runtime, stage, blank(), self.size, tones, shades, &film)?;
            scene.encode(runtime, &film, fps, file, &|cause| Error::io("write", path, cause))
        })
    }
}

impl Film {
    fn new(runtime: &Runtime, pixels: usize, count: usize) -> Result<Self> {
        let file = runtime.scratch(4 * (pixels * count) as u64)?;
        Ok(Self {
            file,
            pixels,
            captions: Vec::new(),
            sample: Vec::new(),
            extent: Extent::NOTHING,
            has_gaps: false,
        })
    }

    /// One of `count` frames.
    fn add(&mut self, pixels: &[f64], caption: String, count: usize) -> Result<()> {
        let single = |&value: &f64| value.clamp(f32::MIN.into(), f32::MAX.into()) as f32;
        let (singles, number): (Vec<f32>, _) = (pixels.iter().map(single).collect(), self.captions.len());
        self.file.write_at(4 * (number * self.pixels) as u64, bytemuck::cast_slice(&singles))?;
        let share = SAMPLE.div_ceil(count).min(self.pixels);
        // Each frame gives other pixels.
        let place = |k| (pick(k, share, self.pixels) + 7919 * number) % self.pixels;
        self.sample.extend((0..share).map(|k| f64::from(singles[place(k)])));
        self.extent = self.extent.join(Extent::of(pixels));
        self.captions.push(caption);
        Ok(())
    }

    fn read(&self, number: usize) -> Result<Vec<f32>> {
        let mut pixels = vec![0.0_f32; self.pixels];
        self.file.read_at(4 * (number * self.pixels) as u64, bytemuck::cast_slice_mut(&mut pixels))?;
        Ok(pixels)
    }
}
