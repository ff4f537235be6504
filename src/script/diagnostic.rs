//! An error with the place in a script where it arose.

use std::fmt::{self, Write};

use rhai::Position;

use super::Source;
use crate::error::{Error, Quote};

/// Characters shown on each side of the fault in a long line.
const REACH: usize = 100;
const MOST_CALLERS: usize = 4;
/// Rhai stops counting lines and columns here.
const FARTHEST: usize = u16::MAX as usize;

#[derive(Debug)]
pub struct Diagnostic {
    pub error: Error,
    /// Whether more text could still make the script whole.
    pub incomplete: bool,
    pub place: Option<Box<Place>>,
    /// The lines between the message and the hint.
    excerpt: String,
    /// How far the script's own top level had run, if it had begun.
    pub(super) reached: Option<Position>,
}

/// Lines and columns count from 1.
#[derive(Debug)]
pub struct Place {
    pub file: String,
    pub line: usize,
    pub column: usize,
}

impl From<Error> for Diagnostic {
    fn from(error: Error) -> Self {
        Self { error, incomplete: false, place: None, excerpt: String::new(), reached: None }
    }
}

impl Diagnostic {
    pub(super) fn at(error: Error, source: &Source, position: Position) -> Self {
        let place = position.line().map(|line| (line, position.position().unwrap_or(1)));
        let excerpt = match (&error.quote, place) {
            (Some(quote), _) => quoted(quote, source, place),
            (None, Some((line, column))) if line.max(column) == FARTHEST => {
                Some(format!("\n  at or after {}:{line}:{column}", source.name()))
            }
            (None, _) => place.and_then(|place| excerpt(source, place, None)),
        };
        let place =
            place.map(|(line, column)| Box::new(Place { file: source.name().to_owned(), line, column }));
        Self { place, excerpt: excerpt.unwrap_or_default(), ..error.into() }
    }

    /// All but the word "error".
    pub fn text(&self) -> String {
        let hint = self.error.hint.as_ref().map(|hint| format!("\nhint: {}", hint.replace('\n', "\n      ")));
        format!("{}{}{}", self.error.message, self.excerpt, hint.unwrap_or_default())
    }

    /// Adds the calls that led here, innermost first: each function, and where it was called.
    pub(super) fn called_from(self, mut calls: Vec<(String, &Source, Position)>) -> Self {
        calls.dedup_by(|a, b| (&a.0, a.2) == (&b.0, b.2));
        calls.iter().take(MOST_CALLERS).fold(self, |diagnostic, (function, source, position)| {
            diagnostic.with_place(&format!("in {function}, called"), source, *position)
        })
    }

    pub(super) fn imported_at(mut self, source: &Source, position: Position) -> Self {
        // More text at the prompt cannot mend another file, and none of the importing script has run.
        (self.incomplete, self.reached) = (false, None);
        if self.excerpt.matches("\n  imported at ").count() >= MOST_CALLERS {
            return self;
        }
        self.with_place("imported", source, position)
    }

    fn with_place(mut self, what: &str, source: &Source, position: Position) -> Self {
        if let (Some(line), Some(column)) = (position.line(), position.position()) {
            let _ = write!(self.excerpt, "\n  {what} at {}:{line}:{column}", source.name());
        }
        self
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "error: {}", self.text())
    }
}

/// A fault in a shader is shown where the script spells it out, or else in the shader by itself.
fn quoted(Quote { text, place }: &Quote, script: &Source, call: Option<(usize, usize)>) -> Option<String> {
    let line_start = text[..place.start].rfind('\n').map_or(0, |newline| newline + 1);
    let line = text[line_start..].lines().next().unwrap_or_default();
    let width = text[place.clone()].lines().next().map_or(1, |marked| marked.chars().count().max(1));
    // With `${..}` in the shader, the line may still be there as it is.
    let only =
        |part: &str| script.text().find(part).filter(|&first| script.text().rfind(part) == Some(first));
    let whole = script.text().rfind(text.as_str()).map(|start| start + place.start);
    let found = whole.or_else(|| Some(only(line)? + place.start - line_start));
    let alone = Source::new("<shader>", text);
    let (source, before) = found.map_or((&alone, &text[..place.start]), |at| (script, &script.text()[..at]));
    let (number, start) = before.split('\n').enumerate().last()?;
    let mut excerpt = excerpt(source, (number + 1, start.chars().count() + 1), Some(width))?;
    if let Some((line, column)) = call.filter(|&(line, _)| found.is_none() || line != number + 1) {
        let _ = write!(excerpt, "\n  used at {}:{line}:{column}", script.name());
    }
    Some(excerpt)
}

/// Lines and columns count from 1.
fn excerpt(source: &Source, (number, column): (usize, usize), width: Option<usize>) -> Option<String> {
    let line = source.text().split('\n').nth(number - 1)?;
    let line: Vec<char> = line.chars().map(|c| if c.is_control() { ' ' } else { c }).collect();
    let start = (column - 1).min(line.len());
    let (first, last) = (start.saturating_sub(REACH), line.len().min(start + REACH));
    Some(format!(
        "\n  {}:{number}:{}\n{number} | {}\n{} | {}{}",
        source.name(),
        start + 1,
        String::from_iter(&line[first..last]),
        " ".repeat(number.to_string().len()),
        " ".repeat(start - first),
        "^".repeat(width.map_or_else(|| token_width(&line[start..last]), |width| width.min(REACH))),
    ))
}

/// Rhai says where a fault starts but not where it ends.
fn token_width(rest: &[char]) -> usize {
    let run = |belongs: fn(&char) -> bool| rest.iter().take_while(|c| belongs(c)).count();
    let width = match rest {
        ['"', inside @ ..] => inside.iter().position(|&c| c == '"').map_or(1, |end| end + 2),
        ['0'..='9', ..] => run(|c| c.is_alphanumeric() || matches!(c, '_' | '.')),
        _ => run(|c| c.is_alphanumeric() || *c == '_').max(run(|c| "+-*/%<>=!&|^".contains(*c))),
    };
    width.max(1)
}
