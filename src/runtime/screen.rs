//! What a host can show, and the pictures that it is handed.

use std::io::Write;

pub type Rgb = [u8; 3];

/// The room that there is for a picture. Sizes are a width and a height.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Screen {
    /// In character cells, each about twice as tall as it is wide.
    pub cells: [usize; 2],
    pub has_color: bool,
    /// Where they are too few for readable labels, the picture is made of cells.
    pub pixels: Option<Pixels>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pixels {
    pub size: [usize; 2],
    /// The height of a line of the text that the user reads.
    pub line: usize,
}

#[derive(Clone, Debug)]
pub enum Picture {
    Pixels(Bitmap),
    /// Rows from the top.
    Cells(Vec<Vec<Cell>>),
}

#[derive(Clone, Debug)]
pub struct Bitmap {
    pub size: [usize; 2],
    /// Three bytes a pixel, row by row from the top.
    pub rgb: Vec<u8>,
}

/// Colours that are left out are the screen's own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cell {
    /// One character with its accents, and never a control character. It is empty after a wide character.
    pub text: String,
    pub ink: Option<Rgb>,
    pub paper: Option<Rgb>,
}

impl Bitmap {
    /// Writes it as a PNG.
    pub fn encode(&self, file: impl Write) -> Result<(), png::EncodingError> {
        let mut encoder = png::Encoder::new(file, self.size[0] as u32, self.size[1] as u32);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&self.rgb)?;
        writer.finish()
    }
}
