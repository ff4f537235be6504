//! The record of the run that wrote a file: lines of printable ASCII, which SEG-Y and RSF each find room for.
//!
//! ```text
//! UNDULA> 0.1.0 ran flow.rhai sha256:5891b5b522d5
//! UNDULA+ --aperture 3000.0 --title 'Line 12'
//! ```

use std::path::Path;

use sha2::{Digest, Sha256};

use crate::runtime::Runtime;
use crate::runtime::files::from_working_directory;

/// Begins a record. Like the next, it is part of the format: a record of another form needs other marks.
pub const FIRST_MARK: &str = "UNDULA> ";
const NEXT_MARK: &str = "UNDULA+ ";
/// Characters of a value, or of code that has no file.
const LONGEST_TEXT: usize = 2000;
/// What gives a line of an RSF header its meaning, and how a record there spells it.
const RSF_ESCAPES: [(&str, &str); 2] = [("=", r"\x3d"), ("\"", r"\x22")];

/// Phrases, none of which is split between lines unless it must be.
pub struct Record(Vec<String>);

impl Record {
    /// For the file being written at `path`. None if no script is running.
    pub fn of_this_run(runtime: &Runtime, path: &Path) -> Option<Self> {
        let run = runtime.provenance()?;
        let file = |name: &str, text: &str| format!("{} {}", word(name), digest(text));
        let mut phrases = vec![format!("{} ran {}", env!("CARGO_PKG_VERSION"), file(&run.script, &run.text))];
        for (name, text) in &run.imports {
            let name = from_working_directory(Path::new(name));
            phrases.push(format!("import {}", file(&name.to_string_lossy(), text)));
        }
        for (name, value) in &run.parameters {
            if value.chars().count() > LONGEST_TEXT {
                let path = path.display();
                runtime.warn(format!(
                    "{path}: only the first {LONGEST_TEXT} characters of --{name} are recorded"
                ));
            }
            phrases.push(format!("--{} {}", word(name), word(value)));
        }
        if run.script.starts_with('<') && run.script.ends_with('>') {
            phrases.push(format!("code {}", word(run.text.trim())));
        }
        Some(Self(phrases))
    }

    pub fn for_rsf(self) -> Self {
        Self(self.0.into_iter().map(for_rsf).collect())
    }

    /// A line that ends in a backslash goes straight on in the next.
    pub fn lines(&self, width: usize) -> Vec<String> {
        let room = width - FIRST_MARK.len();
        let mut lines: Vec<String> = Vec::new();
        for phrase in &self.0 {
            match lines.last_mut() {
                Some(last) if last.len() + 1 + phrase.len() <= room => *last += &format!(" {phrase}"),
                _ => {
                    let mut rest = phrase.as_str();
                    while rest.len() > room {
                        let piece;
                        (piece, rest) = rest.split_at(room - 1);
                        lines.push(format!("{piece}\\"));
                    }
                    lines.push(rest.to_owned());
                }
            }
        }
        let marks = [FIRST_MARK].into_iter().chain(std::iter::repeat(NEXT_MARK));
        marks.zip(lines).map(|(mark, line)| format!("{mark}{line}")).collect()
    }
}

/// Part of a record, with nothing that a reader of RSF could take for a key or the start of a string.
pub fn for_rsf(words: String) -> String {
    RSF_ESCAPES.iter().fold(words, |words, (from, to)| words.replace(from, to))
}

pub fn is_line(text: &str) -> bool {
    text.starts_with(FIRST_MARK) || text.starts_with(NEXT_MARK)
}

/// The records among a header's lines, as `info` shows them.
pub fn describe<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut shown: Vec<String> = Vec::new();
    for line in lines.filter(|line| is_line(line)) {
        let (mark, words) = (&line[..FIRST_MARK.len()], line[FIRST_MARK.len()..].trim_end());
        match shown.last_mut() {
            _ if mark == FIRST_MARK => shown.push(format!("undula {words}")),
            Some(last) if last.ends_with('\\') => last.replace_range(last.len() - 1.., words),
            _ => shown.push(format!("  {words}")),
        }
    }
    let unescape =
        |text: &str| RSF_ESCAPES.iter().fold(text.to_owned(), |text, (to, from)| text.replace(from, to));
    shown.iter().map(|line| line.split(r"\\").map(unescape).collect::<Vec<_>>().join(r"\\")).collect()
}

/// The start of what `sha256sum` prints.
fn digest(text: &str) -> String {
    let digits: String = Sha256::digest(text)[..6].iter().map(|byte| format!("{byte:02x}")).collect();
    format!("sha256:{digits}")
}

/// Text as it stands if it is plain, and otherwise quoted with backslash escapes.
fn word(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-+.,:/@<>".contains(c);
    if (1..=LONGEST_TEXT).contains(&text.len()) && text.chars().all(is_plain) && !text.starts_with("--") {
        return text.to_owned();
    }
    let escape = |c: char| if c == '"' { c.to_string() } else { c.escape_default().to_string() };
    let start: String = text.chars().take(LONGEST_TEXT).map(escape).collect();
    match text.chars().count() {
        ..=LONGEST_TEXT => format!("'{start}'"),
        count => format!("'{start}' (cut from {count} characters, {})", digest(text)),
    }
}
