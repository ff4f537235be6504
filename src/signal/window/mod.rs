//! What filters share: a box that slides over an array, and the values that it finds beyond the edges.

mod slabs;
mod tiles;

use std::str::FromStr;

pub use slabs::{Reach, in_slabs};
pub use tiles::Tile;

use crate::error::{Error, Result};

/// How `a b c d` goes on past its ends. shaders/window.wgsl knows these by number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// `k k | a b c d | k k`
    Constant,
    /// `a a | a b c d | d d`
    Nearest,
    /// `b a | a b c d | d c`
    Reflect,
    /// `c b | a b c d | c b`
    Mirror,
    /// `c d | a b c d | a b`
    Wrap,
}

impl FromStr for Mode {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "constant" | "grid-constant" => Ok(Self::Constant),
            "nearest" => Ok(Self::Nearest),
            "reflect" | "grid-mirror" => Ok(Self::Reflect),
            "mirror" => Ok(Self::Mirror),
            "wrap" | "grid-wrap" => Ok(Self::Wrap),
            _ => Err(Error::unknown("mode", name, ["reflect", "constant", "nearest", "mirror", "wrap"])),
        }
    }
}

impl Mode {
    /// The sample that stands at `position` on an axis of `len`, or None where the constant does.
    #[inline]
    pub fn source(self, position: isize, len: usize) -> Option<usize> {
        let len = len as isize;
        let folded = |period: isize, last: isize| {
            let phase = position.rem_euclid(period.max(1));
            if phase < len { phase } else { last - phase }
        };
        let source = match self {
            _ if (0..len).contains(&position) => position,
            Self::Constant => return None,
            Self::Nearest => position.clamp(0, len - 1),
            Self::Reflect => folded(2 * len, 2 * len - 1),
            Self::Mirror => folded(2 * len - 2, 2 * len - 2),
            Self::Wrap => position.rem_euclid(len),
        };
        Some(source as usize)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Boundary {
    pub mode: Mode,
    /// The value outside in [`Mode::Constant`].
    pub constant: f64,
}

impl Boundary {
    pub const ZEROS: Self = Self { mode: Mode::Constant, constant: 0.0 };

    /// The constant at even and odd places of a row of floats, which in a complex array are imaginary parts.
    pub fn fill(self, is_complex: bool) -> [f64; 2] {
        [self.constant, if is_complex { 0.0 } else { self.constant }]
    }
}

/// Along an axis of `len` samples, result `i` of `count` is made from `taps` samples from `first + i` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub len: usize,
    pub count: usize,
    pub first: isize,
    pub taps: usize,
}

impl Span {
    pub fn centred(len: usize, taps: usize) -> Self {
        Self { len, count: len, first: -(taps as isize / 2), taps }
    }

    /// An axis that is not filtered.
    pub fn idle(len: usize) -> Self {
        Self::centred(len, 1)
    }

    fn is_idle(self) -> bool {
        self == Self::idle(self.len)
    }
}

#[derive(Clone, Debug)]
pub struct Window {
    /// One for each axis. Those that are not idle are a single one, or are among the last three.
    pub spans: Vec<Span>,
    pub boundary: Boundary,
}

/// A window over floats laid out as `[batch, plane, row, column, channel]`.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub batch: usize,
    pub spans: [Span; 3],
    pub channels: usize,
    pub mode: Mode,
    pub fill: [f64; 2],
}

impl Window {
    pub fn shape(&self) -> Vec<usize> {
        self.spans.iter().map(|span| span.count).collect()
    }

    pub fn taps(&self) -> usize {
        self.spans.iter().map(|span| span.taps).product()
    }

    /// Idle axes merge. The last ones are the columns, unless they are too short to fill vectors.
    pub fn layout(&self, is_complex: bool, most_channels: usize) -> Layout {
        let mut merged: Vec<Span> = Vec::new();
        let parts = Span::idle(1 + usize::from(is_complex));
        for &span in self.spans.iter().chain([&parts]).filter(|&&span| span != Span::idle(1)) {
            match merged.last_mut() {
                Some(last) if last.is_idle() && span.is_idle() => *last = Span::idle(last.len * span.len),
                _ => merged.push(span),
            }
        }
        let follows_another = merged.len() > 1;
        let channels = merged.pop_if(|last| follows_another && last.is_idle() && last.len <= most_channels);
        let [columns, rows, planes, batch] = std::array::from_fn(|_| merged.pop().unwrap_or(Span::idle(1)));
        assert!(batch.is_idle() && merged.is_empty(), "a window spans the last three axes at most");
        Layout {
            batch: batch.len,
            spans: [planes, rows, columns],
            channels: channels.map_or(1, |span| span.len),
            mode: self.boundary.mode,
            fill: self.boundary.fill(is_complex),
        }
    }
}

impl Layout {
    pub fn taps(&self) -> [usize; 3] {
        self.spans.map(|span| span.taps)
    }

    /// Floats in a row of the result.
    pub fn width(&self) -> usize {
        self.spans[2].count * self.channels
    }

    /// The uniform `Window` of shaders/window.wgsl.
    pub fn uniform(&self) -> Vec<u32> {
        let [planes, rows, columns] = self.spans;
        let vector = |field: fn(Span) -> u32, last| [field(planes), field(rows), field(columns), last];
        let fill = self.fill.map(|value| (value as f32).to_bits());
        [
            vector(|span| span.len as u32, self.batch as u32),
            vector(|span| span.count as u32, self.mode as u32),
            vector(|span| span.first as u32, fill[0]),
            vector(|span| span.taps as u32, fill[1]),
        ]
        .concat()
    }
}
