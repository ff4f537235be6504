//! Pictures of traces and arrays.

mod canvas;
mod cells;
mod colormap;
mod curve;
mod figure;
mod image;
mod ink;
mod options;
mod resample;
mod ruler;
mod scale;
mod section;
mod sheet;
#[cfg(test)]
mod tests;
mod window;

use std::path::Path;

pub use options::Options;
pub use sheet::Sheet;
pub use window::show;

use crate::error::{Error, Result, bail};
use crate::formats::Data;
use crate::runtime::Runtime;
use canvas::Canvas;
use curve::Chart;
use figure::{Headings, Room};
use image::Image;
use section::Section;

/// One pair of axes: an image, or any number of curves.
pub struct Panel {
    /// At least one.
    pub subjects: Vec<Data>,
    pub options: Options,
}

/// Writes a PNG file.
pub fn write(runtime: &Runtime, panels: &[Panel], path: &Path, sheet: &Sheet) -> Result<()> {
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
        bail!("cannot write a picture to {}", path.display(); hint: "pictures are PNG files: end the name in .png");
    }
    let columns = sheet.columns_for(panels.len())?;
    let room = sheet.room([columns, panels.len().div_ceil(columns)])?;
    let canvases = draw_each(runtime, panels, |plan| {
        plan.parts.iter().for_each(|part| runtime.notice(format!("{} shows {part}", path.display())));
        plan.draw(runtime, room)
    })?;
    let bitmap = sheet.compose(&canvases, columns, room.text).finish();
    runtime.create(path, |file| bitmap.encode(file).map_err(|cause| Error::io("write", path, cause)))
}

/// Whether data is a single row of values, which is drawn as a curve.
pub fn is_curve(data: &Data) -> bool {
    match data {
        Data::Traces(traces) => traces.len() == 1,
        Data::Array(array) => array.shape().iter().filter(|&&length| length != 1).count() <= 1,
    }
}

fn draw_each<T>(runtime: &Runtime, panels: &[Panel], draw: impl Fn(Plan<'_>) -> Result<T>) -> Result<Vec<T>> {
    let one = |(number, panel)| {
        let drawn = Plan::of(runtime, panel).and_then(&draw);
        drawn.map_err(|error| if panels.len() > 1 { error.within(format!("panel {number}")) } else { error })
    };
    panels.iter().enumerate().map(one).collect()
}

/// What a panel shows, whether in pixels or in character cells.
struct Plan<'a> {
    content: Content<'a>,
    options: &'a Options,
    /// Which part is shown of each subject that is not shown whole.
    parts: Vec<String>,
}

enum Content<'a> {
    Curves(Box<Chart>),
    Image(Box<Image<'a>>),
}

impl<'a> Plan<'a> {
    fn of(runtime: &Runtime, Panel { subjects, options }: &'a Panel) -> Result<Self> {
        options.check()?;
        let section = |subject| Section::of(runtime, subject, options);
        let mut sections = subjects.iter().map(section).collect::<Result<Vec<_>>>()?;
        let parts = sections.iter().filter_map(|section| section.part.clone()).collect();
        let content = if sections.len() > 1 || is_curve(&subjects[0]) || options.asks_for_curves() {
            Content::Curves(Chart::of(runtime, &sections, options)?.into())
        } else {
            Content::Image(Image::of(sections.remove(0), options)?.into())
        };
        Ok(Self { content, options, parts })
    }

    fn headings(&self) -> Headings<'_> {
        let title = self.options.title.as_deref().filter(|title| !title.is_empty());
        Headings { title, part: self.parts.first().map(String::as_str) }
    }

    fn draw(&self, runtime: &Runtime, room: Room) -> Result<Canvas> {
        match &self.content {
            Content::Curves(chart) => chart.draw(runtime, self.headings(), &self.options.legend, room),
            Content::Image(image) => image.draw(runtime, self.headings(), room),
        }
    }
}
