//! The entry of a function that is written in Rhai, from its doc comment and its call of `with_defaults`.

use std::ops::Range;

use rhai::Token;

use super::{Entry, Home};
use crate::script::compiler::{Definition, Parsed};
use crate::script::{outline, tokens};

impl Entry {
    /// Private functions are listed only in their own file.
    pub fn of_file(file: &Parsed, home: Home) -> impl Iterator<Item = Self> {
        let is_own = home == Home::Own;
        let listed = file.definitions.iter().filter(move |definition| is_own || !definition.is_private);
        listed.map(move |definition| Self::of_script(file, definition, home.clone()))
    }

    pub(super) fn of_script(file: &Parsed, definition: &Definition, home: Home) -> Self {
        let comments = file.tokens[definition.tokens.clone()].iter().map_while(|(token, _)| match token {
            Token::Comment(text) => Some(text.as_str()),
            _ => None,
        });
        let comments = comments.collect::<Vec<_>>().join("\n");
        let options = options(file, definition.tokens.clone());
        Self { options, ..Self::described(&definition.name, definition.usage(), &comments, home) }
    }

    /// Fenced code in the comments is the example.
    pub(super) fn described(name: &str, signature: String, comments: &str, home: Home) -> Self {
        let (mut doc, mut example, mut is_fenced) = (String::new(), String::new(), false);
        for line in comments.lines() {
            let line = line.trim_start().trim_end_matches("*/");
            let line = ["///", "/**", "*"].iter().find_map(|mark| line.strip_prefix(mark)).unwrap_or(line);
            let line = line.strip_prefix(' ').unwrap_or(line).trim_end();
            if line.starts_with("```") {
                is_fenced = !is_fenced;
            } else if is_fenced {
                example += &format!("{line}\n");
            } else if !line.starts_with("# Example") {
                doc += &format!("{line}\n");
            }
        }
        let (doc, example) = (doc.trim().to_owned(), example.trim_end().to_owned());
        Self { name: name.to_owned(), signature, doc, options: Vec::new(), example, home }
    }
}

/// The entries of the map that the function gives to `with_defaults`, each with the comment after it.
fn options(file: &Parsed, mut function: Range<usize>) -> Vec<[String; 3]> {
    let tokens = &file.tokens;
    let call = function.find(|&index| tokens::callee(tokens, index) == Some("with_defaults"));
    let map = call.and_then(|index| outline::arguments(tokens, index + 1).pop());
    let Some(map) = map.filter(|map| *tokens::at(tokens, map.start) == Token::MapStart) else {
        return Vec::new();
    };
    let text = |part: Range<usize>| file.source.text().get(file.offset(part.start)..file.offset(part.end));
    let option = |entry: Range<usize>| {
        let (Token::Identifier(name) | Token::StringConstant(name)) = tokens::at(tokens, entry.start) else {
            return None;
        };
        // A comment can only follow the last token, of the value or else the comma.
        let last = if *tokens::at(tokens, entry.end) == Token::Comma { entry.end } else { entry.end - 1 };
        let tail = text(last..last + 1)?;
        let (_, comment) = tail
            .rsplit_once("// ")
            .filter(|(code, _)| code.matches('"').count() % 2 == 0)
            .unwrap_or_default();
        let default = text(entry.start + 2..entry.end)?.trim_end();
        let default =
            default.strip_suffix(comment.trim_end()).and_then(|it| it.strip_suffix("// ")).unwrap_or(default);
        let default = default.split_whitespace().collect::<Vec<_>>().join(" ");
        Some([
            name.to_string(),
            if default == "()" { "none".into() } else { format!("`{default}`") },
            comment.trim().into(),
        ])
    };
    outline::arguments(tokens, map.start).into_iter().filter_map(option).collect()
}
