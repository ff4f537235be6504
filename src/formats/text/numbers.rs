//! A cell's text as a number, with a decimal point or a decimal comma.

use std::str::FromStr;

use super::Delimiter;
use crate::error::{Error, Result, bail, one_of};
use crate::formats::quoting::quoted;

/// Marks between thousands that mean nothing else. A plain space may also stand between two numbers.
const GROUPING: [char; 5] = ['\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];
/// What spreadsheets put in a cell that they could not compute.
pub const SPREADSHEET_ERRORS: [&str; 7] =
    ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"];
const SIGNS: [char; 3] = ['-', '+', '−'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    Point,
    Comma,
}

impl FromStr for Decimal {
    type Err = Error;

    fn from_str(mark: &str) -> Result<Self> {
        one_of("decimal mark", mark, &[(".", Self::Point), (",", Self::Comma)])
    }
}

pub fn is_missing(cell: &str) -> bool {
    ["", "NA", "N/A", "#N/A", "null", "None", "-"].iter().any(|word| word.eq_ignore_ascii_case(cell))
}

/// Whether a cell is a number under either decimal mark.
pub fn is_number(cell: &str) -> bool {
    [Decimal::Point, Decimal::Comma].into_iter().any(|decimal| parse(cell, decimal, true).is_some())
}

/// Whether a cell is a number, or was probably meant for one.
pub fn starts_as_number(cell: &str) -> bool {
    let digits = cell.trim_start_matches(SIGNS).trim_start_matches(['.', ',']);
    digits.starts_with(char::is_numeric) || cell.parse::<f64>().is_ok() || SPREADSHEET_ERRORS.contains(&cell)
}

fn parse(cell: &str, decimal: Decimal, spaces_group: bool) -> Option<f64> {
    let (mark, other) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    let unsigned = cell.strip_prefix(SIGNS).unwrap_or(cell);
    let (whole, rest) = unsigned.split_at(unsigned.find(mark).unwrap_or(unsigned.len()));
    let is_grouping =
        |letter: char| letter == other || GROUPING.contains(&letter) || (spaces_group && letter == ' ');
    if whole.contains(is_grouping) {
        let fits = |(k, group): (usize, &str)| {
            let has_length = if k == 0 {
                (1..=3).contains(&group.len()) && !group.starts_with('0')
            } else {
                group.len() == 3
            };
            has_length && group.bytes().all(|byte| byte.is_ascii_digit())
        };
        whole.split(is_grouping).enumerate().all(fits).then_some(())?;
    }
    let plain = |letter: char| match letter {
        '−' => '-',
        // Fortran's exponent of a double.
        'D' | 'd' => 'e',
        _ if letter == mark => '.',
        _ => letter,
    };
    let sign = &cell[..cell.len() - unsigned.len()];
    let digits = sign.chars().chain(whole.chars().filter(|&letter| !is_grouping(letter))).chain(rest.chars());
    digits.map(plain).collect::<String>().parse().ok()
}

/// Reads cells, and notes what they show of the table's decimal mark.
pub struct Numbers {
    decimal: Option<Decimal>,
    /// Semicolons go with decimal commas, where a point or a space may stand between thousands.
    is_continental: bool,
    /// The first cell, with its line, that can only have a decimal point; and a decimal comma.
    sure: [Option<(usize, String)>; 2],
    /// The first such as `1.500`; and `1,500`. They are read as one and a half, until [`Self::check`] doubts it.
    unsure: [Option<(usize, String)>; 2],
}

impl Numbers {
    pub fn new(decimal: Option<Decimal>, delimiter: Delimiter) -> Self {
        let is_continental = delimiter == Delimiter::SEMICOLON;
        Self { decimal, is_continental, sure: [None, None], unsure: [None, None] }
    }

    pub fn read(&mut self, cell: &str, line: usize) -> Option<f64> {
        let has_point = cell.contains('.');
        let is_settled = self.decimal.map_or(self.sure[0].is_some(), |decimal| decimal == Decimal::Point);
        if let Some(value) = cell.parse().ok().filter(|_| is_settled || !has_point) {
            return Some(value);
        }
        if let Some(decimal) = self.decimal {
            return parse(cell, decimal, true);
        }
        let (first, value) =
            match [Decimal::Point, Decimal::Comma].map(|mark| parse(cell, mark, self.is_continental)) {
                [None, None] => return None,
                [Some(value), None] => (&mut self.sure[0], value),
                [None, Some(value)] => (&mut self.sure[1], value),
                [Some(value), Some(same)] if value == same => return Some(value),
                [Some(value), _] if has_point => (&mut self.unsure[0], value),
                [_, Some(value)] => (&mut self.unsure[1], value),
            };
        first.get_or_insert_with(|| (line, quoted(cell)));
        Some(value)
    }

    /// Refuses a table whose numbers could mean something else.
    pub fn check(&self) -> Result<()> {
        let doubtful = match &self.sure {
            [Some((line, point)), Some((other_line, comma))] => {
                bail!("line {line} has a decimal point in {point}, but line {other_line} a decimal comma in {comma}";
                    hint: "use one decimal mark throughout")
            }
            [None, Some(_)] => self.unsure[0].as_ref(),
            [Some(_), None] => self.unsure[1].as_ref(),
            [None, None] => {
                self.unsure[1].as_ref().or(self.unsure[0].as_ref().filter(|_| self.is_continental))
            }
        };
        match doubtful {
            Some((line, cell)) => {
                bail!("line {line}: the mark in {cell} may be a decimal one, or stand between thousands";
                hint: "name the decimal mark, with #{{ decimal: \".\" }} or #{{ decimal: \",\" }}")
            }
            None => Ok(()),
        }
    }
}
