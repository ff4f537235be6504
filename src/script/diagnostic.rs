//! An error with the place in a script where it arose.

use std::fmt::{self, Write};

use rhai::Position;

use super::Source;
use crate::error::Error;

/// Characters shown on each side of the fault in a long line.
const REACH: usize = 100;
const MOST_CALLERS: usize = 4;

#[derive(Debug)]
pub struct Diagnostic {
    pub error: Error,
    /// Whether more text could still make the script whole.
    pub incomplete: bool,
    /// The lines between the message and the hint.
    excerpt: String,
}

impl From<Error> for Diagnostic {
    fn from(error: Error) -> Self {
        Self { error, incomplete: false, excerpt: String::new() }
    }
}

impl Diagnostic {
    pub(super) fn at(error: Error, source: &Source, position: Position) -> Self {
        Self { excerpt: excerpt(source, position).unwrap_or_default(), ..error.into() }
    }

    /// Adds the calls that led here, innermost first.
    pub(super) fn called_from(mut self, source: &Source, mut calls: Vec<(String, Position)>) -> Self {
        calls.dedup();
        for (function, position) in calls.iter().take(MOST_CALLERS) {
            if let (Some(line), Some(column)) = (position.line(), position.position()) {
                let _ =
                    write!(self.excerpt, "\n  in {function}, called at {}:{line}:{column}", source.name());
            }
        }
        self
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "error: {}{}", self.error.message, self.excerpt)?;
        self.error.hint.iter().try_for_each(|hint| write!(f, "\nhint: {}", hint.replace('\n', "\n      ")))
    }
}

fn excerpt(source: &Source, position: Position) -> Option<String> {
    let number = position.line()?;
    let line = source.text().split('\n').nth(number - 1)?;
    let line: Vec<char> = line.chars().map(|c| if c.is_control() { ' ' } else { c }).collect();
    let start = position.position().map_or(0, |column| column - 1).min(line.len());
    let (first, last) = (start.saturating_sub(REACH), line.len().min(start + REACH));
    Some(format!(
        "\n  {}:{number}:{}\n{number} | {}\n{} | {}{}",
        source.name(),
        start + 1,
        String::from_iter(&line[first..last]),
        " ".repeat(number.to_string().len()),
        " ".repeat(start - first),
        "^".repeat(token_width(&line[start..last])),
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
