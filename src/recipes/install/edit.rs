//! The new text of the manifest and the lock file. The manifest changes by one entry, and every other byte stays.

use std::collections::BTreeMap;
use std::ops::Range;

use toml::de::{DeTable, DeValue};

use crate::error::{Result, bail};
use crate::recipes::lock::Pin;
use crate::recipes::manifest::Manifest;
use crate::recipes::request::Request;
use crate::recipes::text::VERSION;

impl Manifest {
    /// Adds or replaces an entry, or with None removes it.
    pub(super) fn set(&mut self, name: &str, request: Option<&Request>) -> Result<()> {
        let mut expected = self.recipes.clone();
        let before = match request {
            Some(request) => expected.insert(name.to_owned(), request.clone()),
            None => expected.remove(name),
        };
        if before.as_ref() != request {
            let value = request.map(|request| format!("{{ {} }}", request.fields().join(", ")));
            let body = self.text.trim_start_matches('\u{feff}');
            let mark = &self.text[..self.text.len() - body.len()];
            self.text = format!("{mark}{}", edited(body, name, value.as_deref()));
            if !Self::parse(self.text.as_bytes()).is_ok_and(|edited| edited.recipes == expected) {
                bail!("undula.toml is laid out in a way that cannot be edited safely";
                    hint: "put each recipe on a line of its own, under [recipes]");
            }
        }
        self.recipes = expected;
        Ok(())
    }
}

/// Where things stand in a manifest's text.
#[derive(Default)]
struct Layout {
    /// The end of `[recipes]` or of the last entry under it.
    end_of_list: Option<usize>,
    /// The entry's value, when that is `{ .. }`.
    inline: Option<Range<usize>>,
    /// The entry's name and each of its fields.
    pieces: Vec<Range<usize>>,
}

impl Layout {
    fn of(text: &str, name: &str) -> Option<Self> {
        let document = DeTable::parse(text).ok()?;
        let list = document.get_ref().get("recipes")?;
        let opens_with = |span: Range<usize>, bracket| text[span].starts_with(bracket);
        let mut layout =
            Self { end_of_list: opens_with(list.span(), '[').then_some(list.span().end), ..Self::default() };
        for (key, value) in list.get_ref().as_table()? {
            let is_inline = opens_with(value.span(), '{');
            if is_inline {
                layout.end_of_list = layout.end_of_list.map(|end| end.max(value.span().end));
            }
            if let (true, DeValue::Table(fields)) = (key.get_ref() == name, value.get_ref()) {
                layout.inline = is_inline.then(|| value.span());
                layout.pieces.push(key.span().start..value.span().end);
                layout.pieces.extend(fields.iter().map(|(key, value)| key.span().start..value.span().end));
            }
        }
        Some(layout)
    }
}

fn edited(text: &str, name: &str, value: Option<&str>) -> String {
    let layout = Layout::of(text, name).unwrap_or_default();
    if let (Some(value), Some(old)) = (value, &layout.inline) {
        return format!("{}{value}{}", &text[..old.start], &text[old.end..]);
    }
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let key = if name.is_ascii() { name.to_owned() } else { format!("\"{name}\"") };
    let mut entry = value.map(|value| format!("{key} = {value}{newline}"));
    let mut result = if text.is_empty() { format!("version = {VERSION}\n") } else { String::new() };
    let mut append = |piece: &str| {
        let is_mid_line = !result.is_empty() && !result.ends_with('\n');
        result.extend([if is_mid_line { newline } else { "" }, piece]);
    };
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let end = start + line.len();
        let is_removed = layout.pieces.iter().any(|piece| piece.start < end && start < piece.end);
        if !is_removed || line.trim_start().starts_with('#') {
            append(line);
        }
        if let Some(entry) = entry.take_if(|_| layout.end_of_list.is_some_and(|place| place <= end)) {
            append(&entry);
        }
        start = end;
    }
    if let Some(entry) = entry {
        append(&format!("{newline}[recipes]{newline}{entry}"));
    }
    result
}

/// Sorted, with one fact to a line and nothing of the time or the machine.
pub fn lock_text(pins: &BTreeMap<String, Pin>) -> String {
    let mut lines = vec![
        "# Written by `undula recipe`. Commit it with undula.toml, and do not edit it.".to_owned(),
        format!("version = {VERSION}"),
    ];
    for (key, pin) in pins {
        lines.push(format!("\n[[recipe]]\nname = \"{key}\""));
        lines.extend(pin.request.fields());
        lines.extend(pin.commit.iter().map(|commit| format!("commit = \"{commit}\"")));
        lines.push(format!("checksum = \"{}\"", pin.checksum));
    }
    lines.join("\n") + "\n"
}

impl Request {
    /// Each as `key = "value"`.
    fn fields(&self) -> Vec<String> {
        let field = |key, value: &str| format!("{key} = {}", toml::Value::from(value));
        match self {
            Self::Git { address, rev } => {
                let rev = rev.iter().map(|rev| field("rev", rev));
                [field("git", &address.public)].into_iter().chain(rev).collect()
            }
            Self::Path(path) => vec![field("path", path)],
        }
    }
}
