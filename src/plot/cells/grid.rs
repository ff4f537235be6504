//! Character cells, and text set in them.

use std::ops::Range;

use unicode_width::UnicodeWidthChar;

use crate::runtime::screen::{Cell, Rgb};

/// The bytes of a character and its accents, beyond which more accents are dropped.
const LONGEST_CELL: usize = 12;

/// What falls outside it is dropped.
pub struct Grid {
    pub rows: Vec<Vec<Cell>>,
}

pub fn cell(glyph: char, ink: Option<Rgb>) -> Cell {
    Cell { text: glyph.into(), ink, paper: None }
}

impl Grid {
    pub fn blank([width, height]: [usize; 2]) -> Self {
        Self { rows: vec![vec![cell(' ', None); width]; height] }
    }

    pub fn size(&self) -> [usize; 2] {
        [self.rows.first().map_or(0, Vec::len), self.rows.len()]
    }

    pub fn set(&mut self, [x, y]: [usize; 2], cell: Cell) {
        if let Some(place) = self.rows.get_mut(y).and_then(|row| row.get_mut(x)) {
            *place = cell;
        }
    }

    pub fn paste(&mut self, other: &Self, [left, top]: [usize; 2]) {
        for (y, row) in (top..).zip(&other.rows) {
            (left..).zip(row).for_each(|(x, cell)| self.set([x, y], cell.clone()));
        }
    }

    /// Writes text, or as much as fits in `room` columns with an ellipsis.
    pub fn write(&mut self, text: &str, [left, y]: [usize; 2], room: usize) {
        let mut letters = letters(text);
        if letters.len() > room {
            // A wide character is kept whole or not at all.
            letters.truncate((0..room).rev().find(|&k| !letters[k].is_empty()).unwrap_or(0));
            letters.extend((room > 0).then(|| "…".to_owned()));
        }
        for (x, text) in (left..).zip(letters) {
            self.set([x, y], Cell { text, ink: None, paper: None });
        }
    }

    /// Writes text as nearly centred on a cell as these columns allow.
    pub fn centre(&mut self, text: &str, [x, y]: [usize; 2], columns: Range<usize>) {
        let width = measure(text).min(columns.len());
        self.write(text, [x.saturating_sub(width / 2).min(columns.end - width).max(columns.start), y], width);
    }
}

/// The columns that text takes.
pub fn measure(text: &str) -> usize {
    letters(text).len()
}

/// The text of each cell. Nothing is left that would move the cursor, or reorder or resize its neighbours.
fn letters(text: &str) -> Vec<String> {
    let mut letters: Vec<String> = Vec::new();
    for letter in text.chars() {
        match (letter, letter.width()) {
            ('\u{2028}' | '\u{2029}', _) | (_, None) => letters.push(" ".to_owned()),
            ('\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}', _) => {}
            ('\u{2060}'..='\u{206f}' | '\u{fe00}'..='\u{fe0f}', _) => {}
            (_, Some(0)) => {
                let base = letters.iter_mut().rfind(|base| !base.is_empty());
                base.into_iter().filter(|base| base.len() < LONGEST_CELL).for_each(|base| base.push(letter));
            }
            (_, Some(width)) => {
                letters.push(letter.into());
                letters.extend((1..width).map(|_| String::new()));
            }
        }
    }
    letters
}
