//! What a prompt needs to know of the language.

mod completion;
mod summary;
mod transcript;
mod words;

use rhai::Token;

pub use transcript::Transcript;
pub use words::{Kind, Word, ends_inside_a_word, open_brackets, words};

use super::{Interpreter, Script, Value, tokens};
use crate::array::Array;
use crate::error::Result;

/// The variable that holds the last value.
pub const ANSWER: &str = "ans";

impl Script {
    pub fn ends_in_semicolon(&self) -> bool {
        self.parsed.tokens.last().is_some_and(|(token, _)| *token == Token::SemiColon)
    }
}

impl Interpreter {
    /// Computes the arrays in `value` and in the variables that a script names, and waits for them.
    pub fn finish(&self, script: &Script, value: Option<&Value>) -> Result<()> {
        fn gather(value: &rhai::Dynamic, arrays: &mut Vec<Array>) {
            arrays.extend(value.read_lock::<Array>().as_deref().cloned());
            value.as_array_ref().iter().flat_map(|list| list.iter()).for_each(|item| gather(item, arrays));
            value.as_map_ref().iter().flat_map(|map| map.values()).for_each(|item| gather(item, arrays));
        }
        let (tokens, mut arrays) = (&script.parsed.tokens, Vec::new());
        let named = (0..tokens.len()).filter_map(|index| self.scope.get(tokens::identifier(tokens, index)?));
        named.chain(value.map(|value| &value.0)).for_each(|value| gather(value, &mut arrays));
        Array::compute_all(&self.host.runtime, &arrays).map(drop)
    }
}
