//! Character cells as lines of text, with escape codes only where they have colours.

use crate::runtime::screen::{Cell, Rgb};

#[derive(Clone, Copy)]
pub enum Depth {
    /// 24 bits.
    Full,
    /// xterm's 256 colours.
    Indexed,
}

/// The levels of red, green and blue in the cube of colours 16 to 231.
const LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];

pub fn encode(rows: &[Vec<Cell>], depth: Depth) -> String {
    rows.iter().map(|row| line(row, depth)).collect::<Vec<_>>().join("\n")
}

fn line(row: &[Cell], depth: Depth) -> String {
    let length =
        row.iter().rposition(|cell| cell.text != " " || cell.paper.is_some()).map_or(0, |last| last + 1);
    let code = |color: Option<Rgb>| match (color, depth) {
        (None, _) => "9".to_owned(),
        (Some([r, g, b]), Depth::Full) => format!("8;2;{r};{g};{b}"),
        (Some(color), Depth::Indexed) => format!("8;5;{}", nearest(color)),
    };
    let (mut line, mut present) = (String::new(), [None; 2].map(code));
    // A last, empty cell restores the terminal's own colours.
    for cell in row[..length].iter().chain([&Cell { text: String::new(), ink: None, paper: None }]) {
        let wanted = [cell.ink, cell.paper].map(code);
        for (layer, (wanted, present)) in [3, 4].into_iter().zip(wanted.iter().zip(&present)) {
            if wanted != present {
                line += &format!("\x1b[{layer}{wanted}m");
            }
        }
        // Some terminals lighten a glyph that has too little contrast with its background.
        line += if cell.paper.is_some() && wanted[0] == wanted[1] { " " } else { &cell.text };
        present = wanted;
    }
    line
}

/// The number of the nearest colour. The first 16 are left out, since themes change them.
fn nearest(color: Rgb) -> usize {
    let cube = (0..216).map(|k| [k / 36, k / 6 % 6, k % 6].map(|level| LEVELS[level]));
    let grays = (0..24).map(|k| [8 + 10 * k; 3]);
    // Brightness carries the data, so an error in it counts for more than one in hue.
    let distance = |other: Rgb| {
        let [r, g, b] = [0, 1, 2].map(|k| i32::from(color[k]) - i32::from(other[k]));
        let brightness = (3 * r + 6 * g + b) / 10;
        2 * brightness.pow(2) + (r - brightness).pow(2) + (b - brightness).pow(2)
    };
    (16..).zip(cube.chain(grays)).min_by_key(|entry| distance(entry.1)).map_or(16, |entry| entry.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_have_xterms_numbers() {
        let colors = [[0, 0, 0], [255, 0, 0], [95, 135, 175], [250, 255, 252], [8, 8, 8], [119, 118, 117]];
        assert_eq!(colors.map(nearest), [16, 196, 67, 231, 232, 243]);
    }

    #[test]
    fn a_line_changes_colour_only_when_it_must_and_ends_in_the_terminals_own() {
        let cell = |text: &str, ink, paper| Cell { text: text.to_owned(), ink, paper };
        let block = cell("▄", Some([255, 0, 0]), Some([0, 0, 255]));
        let rows = [vec![cell("a", None, None), block.clone(), block, cell(" ", None, None)]];
        assert_eq!(encode(&rows, Depth::Full), "a\x1b[38;2;255;0;0m\x1b[48;2;0;0;255m▄▄\x1b[39m\x1b[49m");
        assert_eq!(encode(&rows, Depth::Indexed), "a\x1b[38;5;196m\x1b[48;5;21m▄▄\x1b[39m\x1b[49m");
    }
}
