//! The text of a user's shader. Whatever we add goes after it, so that its positions stay true.

use std::ops::Range;
use std::sync::Arc;

use wgpu::naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use wgpu::naga::{Module, Span, front::wgsl};

use super::mistakes;
use crate::error::{Error, Quote, Result, bail};
use crate::runtime::units;

const MOST_BYTES: usize = 1 << 20;
/// Uses of a name that are tried in the search for a mistake.
const MOST_USES: usize = 50;
/// naga keeps an alias's name, which tells a complex result from a vector.
const COMPLEX: &str = "\nalias complex64 = vec2<f32>;\n";

#[derive(Clone)]
pub struct Source(Arc<str>);

/// A name or keyword that is not in a comment.
pub struct Word<'a> {
    pub text: &'a str,
    pub place: Range<usize>,
    /// The nearest characters that are not spaces.
    pub before: Option<char>,
    pub after: Option<char>,
}

impl Source {
    /// Refuses bad syntax. Names and types may depend on the arguments, so they are checked later.
    pub fn new(text: &str) -> Result<Self> {
        if text.len() > MOST_BYTES {
            bail!("the shader is longer than {}", units::bytes(MOST_BYTES as f64));
        }
        let source = Self(text.into());
        // naga looks for a name that is defined twice after it has read the syntax, and before anything else.
        let twice = wgsl::parse_str(&format!("{text}{}", "\nalias undula_end = f32;".repeat(2)));
        let is_well_formed = twice.is_err_and(|error| error.message().contains("`undula_end`"));
        match wgsl::parse_str(text) {
            Err(error) if !is_well_formed => Err(mistakes::in_parsing(&source, &error)),
            _ => Ok(source),
        }
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    /// With what every kernel may use.
    pub fn completed(text: &str, additions: &str) -> String {
        [text, COMPLEX, additions].concat()
    }

    /// Parses and validates the text with our additions.
    pub fn check(&self, additions: &str) -> Result<(Module, ModuleInfo)> {
        self.check_as_it_is(additions).map_err(|error| self.moved_to_use(&error, additions).unwrap_or(error))
    }

    /// naga blames a misused parameter or `let` on its declaration. The use at fault is the one that draws the
    /// blame when it is made into an expression of its own.
    fn moved_to_use(&self, error: &Error, additions: &str) -> Option<Error> {
        let blamed = error.quote.as_ref()?.place.clone();
        let statement = self.0[..blamed.start].rfind([';', '{']).unwrap_or(0);
        let mut words = self.words().skip_while(|word| word.place.start < statement);
        let name = match self.words().find(|word| word.place == blamed && word.after == Some(':')) {
            Some(parameter) => parameter.text,
            None => words.next().filter(|first| first.text == "let").and(words.next())?.text,
        };
        let uses = self.words().filter(|word| word.text == name && word.place.start >= blamed.end);
        uses.take(MOST_USES).find_map(|Word { place, .. }| {
            let (before, after) = (&self.0[..place.start], &self.0[place.end..]);
            let tried = Self(format!("{before}select({name}, {name}, true){after}").into());
            let found = tried.check_as_it_is(additions).err()?;
            let quote = Some(Box::new(Quote { text: self.0.to_string(), place: place.clone() }));
            (found.quote.as_ref()?.place.start == place.start && found.hint == error.hint)
                .then_some(Error { quote, ..found })
        })
    }

    fn check_as_it_is(&self, additions: &str) -> Result<(Module, ModuleInfo)> {
        let module = wgsl::parse_str(&Self::completed(&self.0, additions));
        let module = module.map_err(|error| mistakes::in_parsing(self, &error))?;
        if let Some((handle, _)) = module.overrides.iter().next() {
            let error =
                self.error_at(module.overrides.get_span(handle), "a kernel cannot have an `override`");
            return Err(error.hint("write `const`, or give the number as an argument"));
        }
        let info = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module);
        let info = info.map_err(|error| mistakes::in_validation(self, &module, &error))?;
        Ok((module, info))
    }

    /// The part of the user's text that a span covers, if it does not lie in our additions.
    pub fn place_of(&self, span: Span) -> Option<Range<usize>> {
        span.to_range().filter(|place| self.0.get(place.clone()).is_some())
    }

    pub fn error_at(&self, span: impl Into<Span>, message: impl Into<String>) -> Error {
        let error = Error::new(message);
        let Some(mut place) = self.place_of(span.into()) else { return error };
        // The end of the text is shown as the end of its last line.
        let end = self.0.trim_end().len();
        place = place.start.min(end)..place.end.min(end);
        let line = 1 + self.0[..place.start].matches('\n').count();
        let quote = Some(Box::new(Quote { text: self.0.to_string(), place }));
        Error { quote, ..error }.within(format_args!("line {line} of the shader"))
    }

    pub fn words(&self) -> impl Iterator<Item = Word<'_>> {
        let (text, mut at, mut depth) = (self.text(), 0, 0);
        let is_letter = |c: char| c.is_alphanumeric() || c == '_';
        std::iter::from_fn(move || {
            loop {
                let (start, rest) = (at, &text[at..]);
                let first = rest.chars().next()?;
                if rest.starts_with("/*") {
                    (depth, at) = (depth + 1, at + 2);
                } else if depth > 0 && rest.starts_with("*/") {
                    (depth, at) = (depth - 1, at + 2);
                } else if depth == 0 && rest.starts_with("//") {
                    at += rest.find('\n').unwrap_or(rest.len());
                } else if depth > 0 || !is_letter(first) {
                    at += first.len_utf8();
                } else {
                    at += rest.find(|c| !is_letter(c)).unwrap_or(rest.len());
                    if !first.is_ascii_digit() {
                        let before = text[..start].trim_end().chars().next_back();
                        let after = text[at..].trim_start().chars().next();
                        return Some(Word { text: &text[start..at], place: start..at, before, after });
                    }
                }
            }
        })
    }

    /// The names of the functions that it defines.
    pub fn functions(&self) -> impl Iterator<Item = Word<'_>> {
        self.words().zip(self.words().skip(1)).filter(|(first, _)| first.text == "fn").map(|(_, name)| name)
    }

    /// Each `name(` that is not an attribute.
    pub fn calls(&self) -> impl Iterator<Item = Word<'_>> {
        self.words().filter(|word| word.after == Some('(') && word.before != Some('@'))
    }
}
