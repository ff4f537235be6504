//! A script typed line by line.

use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;

use super::Session;
use crate::error::{Error, Result};
use crate::script::Source;

pub fn run(session: &Session) -> Result<()> {
    let failed = |cause| Error::new(format!("cannot read from the terminal: {cause}"));
    let mut editor = DefaultEditor::new().map_err(failed)?;
    let mut interpreter = session.interpreter();
    let mut entry = String::new();
    session.terminal.say(concat!(
        "Undula ",
        env!("CARGO_PKG_VERSION"),
        ". Ctrl-C stops work; Ctrl-D leaves."
    ));
    while session.terminal.output_failure().is_none() {
        let prompt = if entry.is_empty() { ">> " } else { ".. " };
        match editor.readline_with_initial(prompt, (&session.terminal.take_typed(), "")) {
            Ok(line) => entry += &(line + "\n"),
            Err(ReadlineError::Interrupted) => entry.clear(),
            Err(ReadlineError::Eof) => break,
            Err(cause) => return Err(failed(cause)),
        }
        if entry.trim().is_empty() {
            entry.clear();
            continue;
        }
        let script = interpreter.compile(&Source::new("<input>", &entry));
        if script.as_ref().is_err_and(|diagnostic| diagnostic.incomplete) {
            continue;
        }
        editor.add_history_entry(std::mem::take(&mut entry).trim_end()).map_err(failed)?;
        session.runtime.clear_interrupt();
        match script.and_then(|script| interpreter.run(script)) {
            Ok(Some(value)) => session.print(&value),
            Ok(None) => {}
            Err(diagnostic) => session.terminal.say(&diagnostic.to_string()),
        }
    }
    Ok(())
}
