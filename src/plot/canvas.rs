//! Pixels, and the marks that figures are made of.

use ab_glyph::{Font, FontRef, Glyph, ScaleFont};
use plotters::backend::{BitMapBackend, DrawingBackend};
use plotters::style::{Color, RGBColor};

use crate::runtime::screen::Bitmap;
pub use crate::runtime::screen::Rgb;

/// A rectangle of whole pixels, or of character cells.
#[derive(Clone, Copy)]
pub struct Area {
    pub left: usize,
    pub top: usize,
    pub width: usize,
    pub height: usize,
}

impl Area {
    pub fn right(&self) -> usize {
        self.left + self.width
    }

    pub fn bottom(&self) -> usize {
        self.top + self.height
    }
}

/// How a line of text is set.
#[derive(Clone, Copy)]
pub struct Type {
    pub size: f32,
    pub color: Rgb,
    /// The part of the line that comes before its position: 0 to start there, 0.5 to centre, 1 to end.
    pub anchor: f32,
    /// Whether it reads from the bottom up.
    pub upright: bool,
}

pub struct Canvas {
    size: [usize; 2],
    pixels: Vec<u8>,
    font: FontRef<'static>,
}

const IN_MEMORY: &str = "drawing in memory cannot fail";

impl Canvas {
    pub fn white(size: [usize; 2]) -> Self {
        let font = FontRef::try_from_slice(dejavu::sans::regular()).expect("the built-in font is valid");
        Self { size, pixels: vec![255; 3 * size[0] * size[1]], font }
    }

    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// Copies in another canvas, with its top left corner here.
    pub fn paste(&mut self, other: &Self, [left, top]: [usize; 2]) {
        let size = (other.size[0] as u32, other.size[1] as u32);
        self.bitmap().blit_bitmap((left as i32, top as i32), size, &other.pixels).expect(IN_MEMORY);
    }

    fn bitmap(&mut self) -> BitMapBackend<'_> {
        BitMapBackend::with_buffer(&mut self.pixels, (self.size[0] as u32, self.size[1] as u32))
    }

    pub fn fill(&mut self, area: Area, [r, g, b]: Rgb) {
        let (first, end) = ((area.left as i32, area.top as i32), (area.right() as i32, area.bottom() as i32));
        self.bitmap().draw_rect(first, end, &RGBColor(r, g, b), true).expect(IN_MEMORY);
    }

    /// Gives each pixel of an area the colour for its column and row.
    pub fn paint(&mut self, area: Area, color: impl Fn(usize, usize) -> Rgb) {
        self.repaint(area, |x, y, _| color(x, y));
    }

    /// As [`Self::paint`], given also the colour that each pixel has now.
    pub fn repaint(&mut self, area: Area, color: impl Fn(usize, usize, Rgb) -> Rgb) {
        let rows = self.pixels.as_chunks_mut().0.chunks_mut(self.size[0]).skip(area.top).take(area.height);
        for (y, row) in rows.enumerate() {
            for (x, pixel) in row.iter_mut().skip(area.left).take(area.width).enumerate() {
                *pixel = color(x, y, *pixel);
            }
        }
    }

    /// Lays ink over part of a pixel. Outside the canvas it does nothing.
    pub fn blend(&mut self, pixel: (i32, i32), [r, g, b]: Rgb, coverage: f32) {
        let ink = RGBColor(r, g, b).mix(coverage.into()).to_backend_color();
        self.bitmap().draw_pixel(pixel, ink).expect(IN_MEMORY);
    }

    /// Each glyph and where it ends. plotters' own text drops side bearings, which spaces letters unevenly.
    fn glyphs(&self, text: &str, size: f32) -> Vec<(Glyph, f32)> {
        let font = self.font.as_scaled(size);
        let (mut pen, mut previous) = (0.0, None);
        let place = |letter: char| {
            let mut glyph = font.scaled_glyph(if letter.is_control() { ' ' } else { letter });
            pen += previous.replace(glyph.id).map_or(0.0, |previous| font.kern(previous, glyph.id));
            glyph.position.x = pen;
            pen += font.h_advance(glyph.id);
            (glyph, pen)
        };
        text.chars().map(place).collect()
    }

    pub fn measure(&self, text: &str, size: f32) -> f32 {
        self.glyphs(text, size).last().map_or(0.0, |glyph| glyph.1)
    }

    /// The text, or as much of it as fits in `room` with an ellipsis.
    pub fn shortened(&self, text: &str, size: f32, room: f32) -> String {
        // No letter that shows is narrower than a pixel.
        let text: String = text.chars().take(room as usize).collect();
        if self.measure(&text, size) <= room {
            return text;
        }
        let fitting = self.glyphs(&text, size).iter().take_while(|glyph| glyph.1 <= room - size).count();
        text.chars().take(fitting).chain(['…']).collect()
    }

    /// Writes one line, whose digits and capitals are centred on `position` from top to bottom.
    pub fn text(&mut self, text: &str, position: [f32; 2], style: Type) {
        let start = -style.anchor * self.measure(text, style.size);
        let [x, y] = position.map(|at| at.round() as i32);
        for (mut glyph, _) in self.glyphs(text, style.size) {
            glyph.position = (glyph.position.x + start, (0.31 * style.size).round()).into();
            let Some(outline) = self.font.outline_glyph(glyph) else { continue };
            let corner = outline.px_bounds().min;
            outline.draw(|column, row, coverage| {
                let (along, down) = (corner.x as i32 + column as i32, corner.y as i32 + row as i32);
                let pixel = if style.upright { (x + down, y - along) } else { (x + along, y + down) };
                self.blend(pixel, style.color, coverage.min(1.0));
            });
        }
    }

    pub fn finish(self) -> Bitmap {
        Bitmap { size: self.size, rgb: self.pixels }
    }
}
