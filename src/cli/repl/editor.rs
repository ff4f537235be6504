//! Reads one entry from the keyboard, with history, completion and hints.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use console::style;
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::config::Configurer;
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::{Hint, Hinter};
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Behavior, CompletionType, Config, Context};

use super::commands::{self, COMMANDS};
use super::{highlight, history, keys, resizing};
use crate::error::{Error, Result};
use crate::runtime::{Device, Runtime};
use crate::script::Interpreter;

const PROMPT: &str = ">> ";
const HISTORY_ENTRIES: usize = 10_000;

pub struct Editor {
    lines: rustyline::Editor<Assistant, FileHistory>,
    /// None when there is nowhere to keep it.
    history: Option<PathBuf>,
    has_saved: bool,
    runtime: Runtime,
}

struct Assistant {
    interpreter: Rc<RefCell<Interpreter>>,
    /// False once the entry is submitted, when the cursor's bracket loses its mark.
    is_editing: Cell<bool>,
    recall: RefCell<history::Recall>,
}

/// Grey text after the cursor.
struct Suggestion {
    text: String,
    /// Whether the right arrow types it.
    is_code: bool,
}

fn failed(cause: ReadlineError) -> Error {
    Error::new(format!("cannot read from the terminal: {cause}"))
}

impl Editor {
    pub fn new(runtime: &Runtime, interpreter: Rc<RefCell<Interpreter>>) -> Result<Self> {
        // The prompt stays on the terminal when results go to a file.
        let is_typed = std::io::IsTerminal::is_terminal(&std::io::stdin());
        let config = Config::builder()
            .behavior(if is_typed { Behavior::PreferTerm } else { Behavior::Stdio })
            .completion_type(CompletionType::List)
            .indent_size(keys::INDENT.len() as u8)
            .max_history_size(HISTORY_ENTRIES);
        let mut lines = rustyline::Editor::with_config(config.map_err(failed)?.build()).map_err(failed)?;
        lines.set_helper(Some(Assistant {
            interpreter,
            is_editing: Cell::new(true),
            recall: RefCell::default(),
        }));
        keys::bind(&mut lines);
        let mut editor = Self {
            lines,
            history: history::file().filter(|_| is_typed),
            has_saved: false,
            runtime: runtime.clone(),
        };
        editor.use_history(|lines, path| {
            if path.exists() {
                lines.load_history(path).map_err(|cause| history::failed(path, cause))
            } else {
                Ok(())
            }
        });
        Ok(editor)
    }

    /// None at the end of the input. An entry that is given up is empty. It starts as `typed`.
    pub fn read(&mut self, typed: &str) -> Result<Option<String>> {
        if let Some(assistant) = self.lines.helper() {
            assistant.recall.take();
        }
        let prompt = (PROMPT, style(PROMPT).bold().green().to_string());
        let entry = match resizing::heeded(|| self.lines.readline_with_initial(&prompt, (typed, ""))) {
            Ok(entry) => entry,
            Err(ReadlineError::Interrupted) => String::new(),
            Err(ReadlineError::Io(cause)) if cause.kind() == std::io::ErrorKind::InvalidData => {
                self.runtime.warn("what was typed is not UTF-8 text; check the terminal's encoding");
                String::new()
            }
            Err(ReadlineError::Eof) => return Ok(None),
            Err(cause) => return Err(failed(cause)),
        };
        // It is saved before it runs, in case that never ends.
        if self.lines.add_history_entry(entry.trim_end()).map_err(failed)? {
            let is_first = !std::mem::replace(&mut self.has_saved, true);
            self.use_history(|lines, path| {
                history::add(path, lines.config_mut(), entry.trim_end(), is_first)
            });
        }
        Ok(Some(entry))
    }

    fn use_history(
        &mut self,
        work: impl FnOnce(&mut rustyline::Editor<Assistant, FileHistory>, &Path) -> Result<()>,
    ) {
        let Some(path) = &self.history else { return };
        if let Err(error) = work(&mut self.lines, path) {
            self.runtime.warn(error.message);
            self.history = None;
        }
    }
}

/// Where the code in an entry starts, if it has any.
pub fn code_start(entry: &str) -> Option<usize> {
    match commands::split(entry) {
        Some(("time", code)) if entry.trim_start() != ":time" => Some(entry.len() - code.len()),
        None if commands::question(entry).is_none() => Some(0),
        _ => None,
    }
}

impl rustyline::Helper for Assistant {}

impl Validator for Assistant {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        let entry = context.input();
        let is_incomplete = |start| self.interpreter.borrow().is_incomplete(&entry[start..]);
        Ok(match !keys::is_given_up(entry) && code_start(entry).is_some_and(is_incomplete) {
            true => ValidationResult::Incomplete,
            false => ValidationResult::Valid(None),
        })
    }
}

impl Completer for Assistant {
    type Candidate = Pair;

    fn complete(&self, entry: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<Pair>)> {
        let typed = &entry[..cursor];
        if let Some(start) = keys::closing_brace(typed) {
            return Ok((start, vec![pair("}", "")]));
        }
        let among = |names: &[&str], partial: &str, suffix: &str| {
            let names = names.iter().filter(|name| name.starts_with(partial));
            (cursor - partial.len(), names.map(|name| pair(name, suffix)).collect())
        };
        let (start, is_question) = match (code_start(typed), commands::split(typed)) {
            (Some(start), _) => (start, false),
            (_, Some((name, ""))) if typed.ends_with(name) => {
                return Ok(among(&COMMANDS.map(|it| it[0]), name, " "));
            }
            (_, Some(("device", partial))) => return Ok(among(&Device::names(), partial, "")),
            (_, Some(("help", name))) => (cursor - name.len(), true),
            (_, Some((_, partial))) => return Ok((cursor - partial.len(), paths(partial))),
            _ => (usize::from(typed.starts_with('?')), true),
        };
        let completion = self.interpreter.borrow().complete(&typed[start..]);
        let (start, rest) = (start + completion.start, &entry[cursor..]);
        let suffix = |suffix: &'static str| {
            if is_question && suffix != "::" || suffix.chars().next() == rest.chars().next() {
                ""
            } else {
                suffix
            }
        };
        let mut found: Vec<Pair> =
            completion.candidates.iter().map(|it| pair(&it.name, suffix(it.suffix))).collect();
        for path in if completion.takes_paths { paths(&typed[start..]) } else { Vec::new() } {
            let whole = match path.replacement.strip_suffix(".rhai") {
                _ if path.replacement.ends_with(std::path::MAIN_SEPARATOR) => {
                    path.replacement.replace('\\', "/")
                }
                Some(stem) if completion.is_import => stem.to_owned() + suffix("\""),
                _ if completion.is_import => continue,
                _ => path.replacement.replace('\\', "\\\\").replace('"', "\\\"") + suffix("\""),
            };
            found.push(Pair { replacement: whole, ..path });
        }
        Ok((start, found))
    }
}

fn pair(name: &str, suffix: &str) -> Pair {
    Pair { display: name.to_owned(), replacement: format!("{name}{suffix}") }
}

/// The files and folders that start so. As in a shell, hidden ones need their dot.
fn paths(partial: &str) -> Vec<Pair> {
    // Between single quotes, rustyline escapes nothing.
    let quoted = format!("'{partial}");
    let mut found = FilenameCompleter::new().complete_path(&quoted, quoted.len()).unwrap_or_default().1;
    let wants_hidden =
        partial.rsplit(std::path::is_separator).next().is_some_and(|name| name.starts_with('.'));
    found.retain(|path| {
        path.replacement.starts_with(partial) && (wants_hidden || !path.display.starts_with('.'))
    });
    found.retain(|path| !path.display.contains(char::is_control));
    found
}

impl Hinter for Assistant {
    type Hint = Suggestion;

    fn hint(&self, entry: &str, cursor: usize, context: &Context) -> Option<Suggestion> {
        // Without colour, a suggestion would look as if it had been typed.
        if cursor < entry.len() || !console::colors_enabled() {
            return None;
        }
        let parameters =
            code_start(entry).and_then(|at| self.interpreter.borrow().remaining_parameters(&entry[at..]));
        parameters.map(|text| Suggestion { text, is_code: false }).or_else(|| {
            let rest = self.recall.borrow_mut().rest_of(entry, context.history(), context.history_index());
            Some(Suggestion { text: rest.filter(|text| !text.contains('\n'))?, is_code: true })
        })
    }
}

impl Hint for Suggestion {
    fn display(&self) -> &str {
        &self.text
    }

    fn completion(&self) -> Option<&str> {
        self.is_code.then_some(&self.text)
    }
}

impl Highlighter for Assistant {
    fn highlight<'l>(&self, entry: &'l str, cursor: usize) -> Cow<'l, str> {
        highlight::entry(entry, Some(cursor).filter(|_| self.is_editing.get())).into()
    }

    fn highlight_hint<'h>(&self, hint: &'h str) -> Cow<'h, str> {
        style(hint).dim().to_string().into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        self.is_editing.set(kind != CmdKind::ForcedRefresh);
        console::colors_enabled()
    }
}
