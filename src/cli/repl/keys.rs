//! The keys that shape an entry of several lines.

use rustyline::history::History;
use rustyline::{
    Cmd, ConditionalEventHandler, Editor, Event, EventContext, EventHandler, Helper, KeyCode, KeyEvent,
    Modifiers, RepeatCount,
};

use super::editor::code_start;
use crate::script::prompt::{Kind, open_brackets, words};

pub const INDENT: &str = "    ";

struct Handler(fn(typed: &str, rest: &str) -> Option<Cmd>);

impl ConditionalEventHandler for Handler {
    fn handle(&self, _: &Event, _: RepeatCount, _: bool, context: &EventContext) -> Option<Cmd> {
        let (typed, rest) = context.line().split_at(context.pos());
        self.0(typed, rest)
    }
}

pub fn bind<H: Helper, I: History>(editor: &mut Editor<H, I>) {
    let mut bind = |code, modifiers, handler| {
        editor
            .bind_sequence(KeyEvent(code, modifiers), EventHandler::Conditional(Box::new(Handler(handler))));
    };
    bind(KeyCode::Enter, Modifiers::ALT, |_, _| Some(Cmd::Newline));
    bind(KeyCode::Enter, Modifiers::NONE, new_line);
    bind(KeyCode::Tab, Modifiers::NONE, |typed, _| margin(typed).map(|_| Cmd::Insert(1, INDENT.to_owned())));
    // No other command of rustyline both deletes and types. In the margin, Tab never reaches the completer.
    bind(KeyCode::Char('}'), Modifiers::NONE, |typed, _| closing_brace(typed).map(|_| Cmd::Complete));
}

/// The blanks before the cursor, if they are all that is on a line after the first.
fn margin(typed: &str) -> Option<&str> {
    typed.rsplit_once('\n').map(|(_, line)| line).filter(|line| line.trim().is_empty())
}

/// Where `}` goes when it is typed in the margin: one indent to the left.
pub fn closing_brace(typed: &str) -> Option<usize> {
    (margin(typed)?.ends_with(INDENT) && !is_in_text(typed)).then(|| typed.len() - INDENT.len())
}

fn is_in_text(typed: &str) -> bool {
    words(typed).last().is_some_and(|word| word.kind == Kind::OpenText)
}

/// Inside a bracket, Enter starts an indented line. Anywhere else the parser says whether the entry is whole.
fn new_line(typed: &str, rest: &str) -> Option<Cmd> {
    let words = words(&typed[code_start(typed)?..]);
    let depth = open_brackets(&words).len();
    let goes_on = depth > 0 && rest.is_empty() && !is_in_text(typed) && !is_given_up(typed);
    goes_on.then(|| Cmd::Insert(1, format!("\n{}", INDENT.repeat(depth))))
}

/// Whether Enter has been pressed on two empty lines, which ends an entry even if a bracket is open.
pub fn is_given_up(entry: &str) -> bool {
    let mut lines = entry.rsplit('\n');
    lines.by_ref().take(2).all(|line| line.trim().is_empty()) && lines.next().is_some() && !is_in_text(entry)
}
