//! Pictures of traces and arrays.

mod canvas;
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

use std::path::Path;

pub use options::Options;
pub use sheet::Sheet;

use crate::error::{Error, Result, bail};
use crate::formats::Data;
use crate::runtime::Runtime;
use canvas::Canvas;
use figure::Room;
use section::Section;

/// One pair of axes: an image, or any number of curves.
pub struct Panel {
    /// At least one.
    pub subjects: Vec<Data>,
    pub options: Options,
}

/// Writes a PNG file.
pub fn write(runtime: &Runtime, panels: &[Panel], path: Option<&Path>, sheet: &Sheet) -> Result<()> {
    let Some(path) = path else {
        bail!("a picture needs a file to go in"; hint: "give a path, as in plot(data, \"section.png\")");
    };
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
        bail!("cannot write a picture to {}", path.display(); hint: "pictures are PNG files: end the name in .png");
    }
    let canvas = sheet.compose(panels.len(), |number, room| {
        let drawn = panels[number].draw(runtime, room, path);
        drawn.map_err(|error| if panels.len() > 1 { error.within(format!("panel {number}")) } else { error })
    })?;
    runtime.create(path, |file| canvas.encode(file).map_err(|cause| Error::io("write", path, cause)))
}

/// Whether data is a single row of values, which is drawn as a curve.
pub fn is_curve(data: &Data) -> bool {
    match data {
        Data::Traces(traces) => traces.len() == 1,
        Data::Array(array) => array.shape().iter().filter(|&&length| length != 1).count() <= 1,
    }
}

impl Panel {
    fn draw(&self, runtime: &Runtime, room: Room, path: &Path) -> Result<Canvas> {
        let options = &self.options;
        options.check()?;
        let section = |subject| Section::of(runtime, subject, options);
        let mut sections = self.subjects.iter().map(section).collect::<Result<Vec<_>>>()?;
        for part in sections.iter().filter_map(|section| section.part.as_ref()) {
            runtime.notice(format!("{} shows {part}", path.display()));
        }
        if sections.len() > 1 || is_curve(&self.subjects[0]) || options.asks_for_curves() {
            curve::draw(runtime, &sections, options, room)
        } else {
            image::draw(runtime, sections.remove(0), options, room)
        }
    }
}
