//! Colours for an entry. They are the terminal's own, and so suit its background.

use console::Style;

use super::editor::code_start;
use crate::script::prompt::{Kind, Word, words};

/// The bracket that pairs with the one at the `cursor`, or just before it, is marked too.
pub fn entry(entry: &str, cursor: Option<usize>) -> String {
    let start = code_start(entry).unwrap_or(entry.len());
    let (command, code) = entry.split_at(start);
    let name = command.find(char::is_whitespace).unwrap_or(command.len());
    let mut painted = paint(&command[..name], &Style::new().magenta()) + &command[name..];

    let words = words(code);
    let marked = cursor.and_then(|cursor| partner(&words, cursor.checked_sub(start)?));
    let mut end = 0;
    for (index, word) in words.iter().enumerate() {
        let is_called = words.get(index + 1).is_some_and(|next| next.text == "(");
        let style = match word.kind {
            _ if marked == Some(index) => Style::new().bold().underlined(),
            Kind::Comment => Style::new().dim(),
            Kind::Text | Kind::OpenText => Style::new().green(),
            Kind::Number => Style::new().cyan(),
            Kind::Keyword => Style::new().magenta(),
            Kind::Name if is_called => Style::new().yellow(),
            Kind::Name | Kind::Symbol => Style::new(),
        };
        painted += &code[end..word.place.start];
        painted += &paint(word.text, &style);
        end = word.place.end;
    }
    painted + &code[end..]
}

fn paint(text: &str, style: &Style) -> String {
    if text.is_empty() { String::new() } else { style.apply_to(text).to_string() }
}

fn partner(words: &[Word], cursor: usize) -> Option<usize> {
    let touches = |word: &Word| word.nesting() != 0 && (word.place.start..=word.place.end).contains(&cursor);
    let bracket = words.iter().rposition(touches)?;
    let mut depth = 0;
    let closes = |&index: &usize| {
        depth += words[index].nesting();
        depth == 0
    };
    if words[bracket].nesting() > 0 {
        (bracket..words.len()).find(closes)
    } else {
        (0..=bracket).rev().find(closes)
    }
}
