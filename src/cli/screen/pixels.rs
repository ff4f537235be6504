//! The escape sequences that carry an image.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use icy_sixel::{EncodeOptions, SixelImage};

use crate::error::{Error, Result};
use crate::runtime::screen::Bitmap;

/// The most base64 that kitty's protocol allows in one sequence.
const KITTY_CHUNK: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Protocol {
    Kitty,
    Iterm2,
    Sixel,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SixelLimits {
    pub colors: usize,
    pub size: [usize; 2],
}

impl Default for SixelLimits {
    fn default() -> Self {
        Self { colors: 256, size: [usize::MAX; 2] }
    }
}

fn png(bitmap: &Bitmap) -> Vec<u8> {
    let mut bytes = Vec::new();
    bitmap.encode(&mut bytes).expect("writing to memory cannot fail");
    bytes
}

/// With `cells`, the terminal scales the image to so many columns and rows.
pub fn kitty(bitmap: &Bitmap, cells: Option<[usize; 2]>) -> String {
    // Send and show a PNG, with no reply.
    let mut keys = "a=T,f=100,q=2,".to_owned();
    keys.extend(cells.map(|[columns, rows]| format!("c={columns},r={rows},")));
    let data = STANDARD.encode(png(bitmap));
    let chunk = |start: usize| {
        let end = data.len().min(start + KITTY_CHUNK);
        let (keys, more) = (std::mem::take(&mut keys), u8::from(end < data.len()));
        format!("\x1b_G{keys}m={more};{}\x1b\\", &data[start..end])
    };
    (0..data.len()).step_by(KITTY_CHUNK).map(chunk).collect()
}

/// The size is given in cells, since these terminals differ over what a pixel is on a dense display.
pub fn iterm2(bitmap: &Bitmap, [columns, rows]: [usize; 2]) -> String {
    let png = png(bitmap);
    let (size, data) = (png.len(), STANDARD.encode(png));
    format!(
        "\x1b]1337;File=inline=1;size={size};width={columns};height={rows};preserveAspectRatio=1:{data}\x07"
    )
}

pub fn sixel(bitmap: &Bitmap, colors: usize) -> Result<String> {
    let rgba = bitmap.rgb.as_chunks().0.iter().flat_map(|&[r, g, b]| [r, g, b, 255]).collect();
    // Dithering would look like noise in the data.
    let options = EncodeOptions { max_colors: colors.min(256) as u16, diffusion: 0.0, ..Default::default() };
    let image = SixelImage::try_from_rgba(rgba, bitmap.size[0], bitmap.size[1]);
    image.and_then(|image| image.encode_with(&options)).map_err(|cause| {
        Error::new(format!("cannot make a sixel image: {cause}")).hint("give a smaller `size`")
    })
}
