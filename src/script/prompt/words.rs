//! Splits text that is still being typed. Rhai's lexer needs its parser to get through `${..}`, and stops at a fault.

use std::ops::Range;

pub const KEYWORDS: [&str; 26] = [
    "as", "break", "catch", "const", "continue", "do", "else", "export", "false", "fn", "for", "global",
    "if", "import", "in", "let", "loop", "private", "return", "switch", "this", "throw", "true", "try",
    "until", "while",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Comment,
    Text,
    /// A string that has not been closed.
    OpenText,
    Number,
    Keyword,
    Name,
    Symbol,
}

#[derive(Clone, Debug)]
pub struct Word<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// In bytes.
    pub place: Range<usize>,
}

impl Word<'_> {
    /// 1 for a bracket that opens, -1 for one that closes.
    pub fn nesting(&self) -> i32 {
        match (self.kind, self.text) {
            (Kind::Symbol, "(" | "[" | "{" | "#{" | "${") => 1,
            (Kind::Symbol, ")" | "]" | "}") => -1,
            _ => 0,
        }
    }
}

/// Everything but the blanks.
pub fn words(code: &str) -> Vec<Word<'_>> {
    let (mut words, mut braces, mut start) = (Vec::<Word>::new(), Vec::new(), 0);
    let mut resumes_text = false;
    while let Some(first) = code[start..].chars().next() {
        let rest = &code[start..];
        let run = |belongs: fn(char) -> bool| rest.find(|c| !belongs(c)).unwrap_or(rest.len());
        let (kind, length) = match first {
            _ if std::mem::take(&mut resumes_text) => template(rest, 0),
            _ if first.is_whitespace() => {
                start += first.len_utf8();
                continue;
            }
            '/' if rest.starts_with("//") => (Kind::Comment, run(|c| c != '\n')),
            '/' if rest.starts_with("/*") => (Kind::Comment, block_comment(rest).unwrap_or(rest.len())),
            '#' if rest.trim_start_matches('#').starts_with('"') => raw(rest, run(|c| c == '#')),
            '"' | '\'' => quoted(rest, first),
            '`' => template(rest, 1),
            '0'..='9' => (Kind::Number, number(rest)),
            _ if first.is_alphabetic() || first == '_' => {
                let length = run(|c| c.is_alphanumeric() || c == '_');
                (if KEYWORDS.contains(&&rest[..length]) { Kind::Keyword } else { Kind::Name }, length)
            }
            _ if ["#{", "${", "::", ".."].iter().any(|pair| rest.starts_with(pair)) => (Kind::Symbol, 2),
            _ => (Kind::Symbol, first.len_utf8()),
        };
        let text = &rest[..length];
        match (kind, text) {
            (Kind::Symbol, "{" | "#{" | "${") => braces.push(text),
            (Kind::Symbol, "}") => resumes_text = braces.pop() == Some("${"),
            _ => {}
        }
        words.push(Word { kind, text, place: start..start + length });
        start += length;
    }
    words
}

/// The places among `words` of the brackets that are still open at their end, outermost first.
pub fn open_brackets(words: &[Word]) -> Vec<usize> {
    let mut open = Vec::new();
    for (index, word) in words.iter().enumerate() {
        match word.nesting() {
            1 => open.push(index),
            -1 => drop(open.pop()),
            _ => {}
        }
    }
    open
}

/// Whether the code ends in a comment or a string of a kind that may have more lines.
pub fn ends_inside_a_word(code: &str) -> bool {
    words(code).last().is_some_and(|word| match word.kind {
        Kind::Comment => word.text.starts_with("/*") && block_comment(word.text).is_none(),
        Kind::OpenText => !word.text.starts_with(['"', '\'']),
        _ => false,
    })
}

/// Its length, if it is closed. One may hold another.
fn block_comment(rest: &str) -> Option<usize> {
    let (mut depth, mut end) = (1, 2);
    while depth > 0 {
        (depth, end) = match rest.as_bytes().get(end..end + 2)? {
            b"/*" => (depth + 1, end + 2),
            b"*/" => (depth - 1, end + 2),
            _ => (depth, end + 1),
        };
    }
    Some(end)
}

/// As in `#"text"#`.
fn raw(rest: &str, hashes: usize) -> (Kind, usize) {
    let end = rest[hashes + 1..].find(&format!("\"{}", &rest[..hashes]));
    end.map_or((Kind::OpenText, rest.len()), |end| (Kind::Text, end + 2 * (hashes + 1)))
}

fn quoted(rest: &str, quote: char) -> (Kind, usize) {
    let mut characters = rest.char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => drop(characters.next()),
            '\n' => return (Kind::Text, at),
            _ if character == quote => return (Kind::Text, at + 1),
            _ => {}
        }
    }
    (Kind::OpenText, rest.len())
}

/// Up to the closing backtick, or the next `${`.
fn template(rest: &str, from: usize) -> (Kind, usize) {
    let ends = [rest[from..].find('`').map(|at| at + 1), rest[from..].find("${")];
    ends.into_iter().flatten().min().map_or((Kind::OpenText, rest.len()), |end| (Kind::Text, from + end))
}

fn number(rest: &str) -> usize {
    let bytes = rest.as_bytes();
    let goes_on = |&at: &usize| match bytes[at] {
        b'.' => bytes.get(at + 1).is_some_and(u8::is_ascii_digit),
        b'+' | b'-' => bytes[at - 1] == b'e' && !rest.starts_with("0x"),
        byte => byte.is_ascii_alphanumeric() || byte == b'_',
    };
    (0..bytes.len()).take_while(goes_on).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_comments_and_numbers_are_whole() {
        let split = |code| words(code).iter().map(|word| word.text).collect::<Vec<_>>();
        assert_eq!(split("1.5e-3..2.abs() // (é"), ["1.5e-3", "..", "2", ".", "abs", "(", ")", "// (é"]);
        assert_eq!(split(r#"f("a\"(", '"') /* ) */"#), ["f", "(", r#""a\"(""#, ",", "'\"'", ")", "/* ) */"]);
        assert_eq!(split("`a ${#{}} b` + é"), ["`a ", "${", "#{", "}", "}", " b`", "+", "é"]);
        assert_eq!(words("read(\"a b").last().unwrap().kind, Kind::OpenText);
        assert_eq!(open_brackets(&words("f([1], #{ a: \")\", b: (")), [1, 6, 13]);
    }
}
