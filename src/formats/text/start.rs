//! Where a table's titles end and its numbers begin.

use super::numbers::{is_missing, is_number, starts_as_number};
use super::rows::{Delimiter, LINES_INSPECTED, Row, split};
use crate::error::{Error, Result, bail};
use crate::runtime::units::counted;

/// A column, by its place from 0 (from the end if negative) or by its heading.
#[derive(Clone, Debug)]
pub enum Column {
    At(i64),
    Named(String),
}

pub struct Start {
    /// The row that names the columns.
    pub heading: Option<Row>,
    /// The first row of numbers.
    pub first: Row,
    /// The places of the cells to read.
    pub columns: Vec<usize>,
}

impl Start {
    /// Takes rows up to the first of numbers.
    pub fn find(
        rows: &mut dyn Iterator<Item = Row>,
        wanted: Option<&[Column]>,
        delimiter: Delimiter,
    ) -> Result<Self> {
        let (mut heading, mut unknown): (Option<Row>, _) = (None, None);
        // The rows since the last one of words alone, each with its first word. They are titles or faulty data.
        let mut doubtful: Vec<(Row, usize)> = Vec::new();
        for row in rows {
            if is_words(&row) {
                doubtful.clear();
                match &heading {
                    Some(names)
                        if names.width() > 1 && names.cells.len() == row.cells.len() && is_units(&row) => {}
                    Some(names) if has_all(names, wanted) && !has_all(&row, wanted) => {}
                    _ => heading = Some(row),
                }
                continue;
            }
            let columns = match wanted.map(|wanted| places(wanted, heading.as_ref(), row.cells.len())) {
                None => (0..row.cells.len()).collect(),
                Some(Ok(columns)) => columns,
                Some(Err(error)) => {
                    unknown = Some(error);
                    continue;
                }
            };
            match columns.iter().find(|&&column| !is_value(&row.cells[column])) {
                Some(&column) => doubtful.extend((doubtful.len() < LINES_INSPECTED).then_some((row, column))),
                None => return Self { heading, first: row, columns }.checked(&doubtful, wanted, delimiter),
            }
        }
        Err(match (doubtful.first(), unknown) {
            (Some((row, column)), _) => {
                let numbers: Vec<_> =
                    (0..row.width()).filter(|&k| is_value(&row.cells[k])).take(12).collect();
                let example = if numbers.is_empty() { "[0, 2]".to_owned() } else { format!("{numbers:?}") };
                row.not_a_number(*column)
                    .hint(format!("list the columns of numbers, as in #{{ usecols: {example} }}"))
            }
            (None, unknown) => unknown.unwrap_or_else(|| Error::new("it holds no numbers")),
        })
    }

    /// Refuses to pass over what may be data, or to cut numbers at their own commas.
    fn checked(
        mut self,
        doubtful: &[(Row, usize)],
        wanted: Option<&[Column]>,
        delimiter: Delimiter,
    ) -> Result<Self> {
        let width = self.first.width();
        let is_under_names = self.heading.as_ref().is_some_and(|heading| heading.width() == width);
        let is_like_data = |row: &Row| {
            let numbers = row.cells.iter().filter(|cell| starts_as_number(cell)).count();
            is_under_names
                || row.width() == width
                || starts_as_number(&row.cells[0])
                || 2 * numbers > row.cells.len()
        };
        if let Some((row, column)) = doubtful.iter().find(|(row, _)| is_like_data(row)) {
            let hint = format!(
                "correct it; or if the line is a heading, pass over it with #{{ skiprows: {} }}",
                row.line
            );
            return Err(row.not_a_number(*column).hint(hint));
        }
        let (line, names) =
            self.heading.as_ref().map_or((0, 0), |heading| (heading.line, heading.cells.len()));
        if delimiter == Delimiter::COMMA && (2..width).contains(&names) {
            bail!("line {line} names {names} columns, but line {} has {width} cells", self.first.line;
                hint: "commas inside numbers need quotes around them; if line {line} is a title, pass over it with #{{ skiprows: {line} }}");
        }
        // Among spaces, a heading's words need not be one to a column.
        let dropped = self.heading.take_if(|_| delimiter == Delimiter::SPACES && names != width);
        if dropped.is_some() && has_names(wanted) {
            bail!("line {line} has {} above {}, so its names cannot be matched to them", counted(names, "word"), counted(width, "column");
                hint: "give `usecols` the columns' numbers, from 0");
        }
        Ok(self)
    }
}

fn has_names(wanted: Option<&[Column]>) -> bool {
    wanted.into_iter().flatten().any(|column| matches!(column, Column::Named(_)))
}

/// A `#` comment above the first row that names all its columns, as `np.savetxt` writes, if names are wanted.
pub fn commented_heading(
    text: &str,
    first: &Row,
    wanted: Option<&[Column]>,
    delimiter: Delimiter,
) -> Option<Row> {
    let above = text.lines().take(if has_names(wanted) { first.line - 1 } else { 0 });
    let comments = (1..).zip(above).filter_map(|(line, text)| {
        Some(Row { line, ..split(text.trim_start().strip_prefix('#')?, delimiter).next()? })
    });
    comments.filter(|row| is_words(row) && row.width() == first.width() && has_all(row, wanted)).last()
}

fn is_value(cell: &str) -> bool {
    is_number(cell) || is_missing(cell)
}

fn is_words(row: &Row) -> bool {
    !row.cells.iter().any(starts_as_number) && (is_units(row) || !row.cells.iter().all(is_missing))
}

/// As in `(m), [s], -`.
fn is_units(row: &Row) -> bool {
    row.cells.iter().all(|cell| matches!(cell, "" | "-") || cell.starts_with(['(', '[']))
}

fn has_all(heading: &Row, wanted: Option<&[Column]>) -> bool {
    wanted.is_some_and(|wanted| places(wanted, Some(heading), usize::MAX).is_ok())
}

/// Where the wanted columns are in a row of `width` cells.
fn places(wanted: &[Column], heading: Option<&Row>, width: usize) -> Result<Vec<usize>> {
    let names = || heading.iter().flat_map(|heading| &heading.cells);
    let place = |column: &Column| {
        let place = match column {
            Column::At(place @ 0..) => Some(*place as usize),
            Column::At(place) => width.checked_sub(place.unsigned_abs() as usize),
            Column::Named(name) => {
                let found = names().position(|each| each.eq_ignore_ascii_case(name));
                Some(found.ok_or_else(|| Error::unknown("column", name, names()))?)
            }
        };
        place.filter(|&place| place < width).ok_or_else(|| {
            Error::new(format!("`usecols` asks for more than its {}", counted(width, "column")))
                .hint("the first column is 0")
        })
    };
    wanted.iter().map(place).collect()
}
