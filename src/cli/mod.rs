//! The `undula` command.

mod bench;
mod line;
mod parameters;
mod recipe;
mod repl;
mod screen;
mod terminal;

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::sync::Arc;

use crate::error::{Error, ErrorKind};
use crate::formats;
use crate::runtime::{Runtime, Settings};
use crate::script::{Diagnostic, Interpreter, Source, on_large_stack};
use line::{Command, Line};
use terminal::Terminal;

const DEMOS: [(&str, &str); 4] = [
    ("pstm", include_str!("../../scripts/pstm.rhai")),
    ("coulomb", include_str!("../../scripts/coulomb.rhai")),
    ("denoise", include_str!("../../scripts/denoise.rhai")),
    ("spectrum", include_str!("../../scripts/spectrum.rhai")),
];
const INTERRUPTED: u8 = 130;

/// Why a command did not do its work.
enum Stop {
    Failed(Diagnostic),
    /// Bad usage or a request for help, in clap's words.
    Clap(clap::Error),
}

impl<E: Into<Diagnostic>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

pub fn main() -> ExitCode {
    hush_mesa();
    let line = Line::read(std::env::args_os()).unwrap_or_else(|error| error.exit());
    let host = &line.host;
    let terminal = Arc::new(Terminal::new(host.quiet, host.profile));
    let runtime = Runtime::new(Settings {
        device: host.device.unwrap_or_default(),
        threads: host.threads.map(usize::from),
        memory: host.memory,
        reporter: Some(terminal.clone()),
        ..Settings::default()
    });
    stop_on_ctrl_c(runtime.clone());

    let session = Session { runtime, terminal: terminal.clone() };
    let outcome = on_large_stack(|| session.execute(&line)).unwrap_or_else(|error| Err(error.into()));
    terminal.show_profile();
    let outcome = match terminal.output_failure() {
        Some(io::ErrorKind::BrokenPipe) => Ok(()),
        Some(cause) => Err(Error::new(format!("cannot write to standard output: {cause}")).into()),
        None => outcome,
    };
    let status = match outcome {
        Ok(()) => 0,
        Err(Stop::Clap(error)) => error.exit(),
        Err(Stop::Failed(diagnostic)) => {
            terminal.say(&diagnostic.to_string());
            match diagnostic.error.kind {
                ErrorKind::Failed | ErrorKind::BeyondGpu => 1,
                ErrorKind::Usage => 2,
                ErrorKind::Interrupted => INTERRUPTED,
            }
        }
    };
    if let Some(opening) = session.runtime.unfinished_opening() {
        leave_beside(opening, status);
    }
    ExitCode::from(status)
}

/// Ends the process without the exit handlers that a half-loaded driver has registered, rather than wait for it.
#[cfg(target_os = "linux")]
fn leave_beside(_: std::thread::JoinHandle<()>, status: u8) {
    // SAFETY: every file has been closed and every line written.
    unsafe { libc::_exit(status.into()) }
}

#[cfg(not(target_os = "linux"))]
fn leave_beside(opening: std::thread::JoinHandle<()>, _: u8) {
    drop(opening.join());
}

/// Outside a desktop session, Mesa's layer that looks for the screen's GPU prints errors that mean nothing to us.
fn hush_mesa() {
    if cfg!(target_os = "linux") && std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread has started yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}

/// The first Ctrl-C lets the work clean up. The second does not wait.
fn stop_on_ctrl_c(runtime: Runtime) {
    // Without a handler, Ctrl-C still ends the process.
    let _ = ctrlc::set_handler(move || match runtime.check_interrupt() {
        Ok(()) => runtime.interrupt(),
        Err(_) => std::process::exit(INTERRUPTED.into()),
    });
}

#[derive(Clone)]
struct Session {
    runtime: Runtime,
    terminal: Arc<Terminal>,
}

impl Session {
    fn execute(&self, line: &Line) -> Result<(), Stop> {
        if line.host.sandbox {
            self.runtime.confine(".".as_ref())?;
        }
        let run = |source: &Source, usage: &str| self.run(source, usage, &line.parameters);
        let result = match &line.command {
            None if io::stdin().is_terminal() => return Ok(repl::run(self)?),
            None => run(&Source::from_reader("<stdin>", io::stdin())?, "undula").map(|_| None)?,
            Some(Command::Run { file }) => {
                self.runtime.allow_reading(file);
                let source = Source::from_file(&self.runtime, file)?;
                run(&source, &format!("undula run {}", file.display())).map(|_| None)?
            }
            Some(Command::Eval { code }) => run(&Source::new("<eval>", code), "undula eval CODE")?,
            Some(Command::Demo { name, source }) => {
                let Some((_, text)) = DEMOS.iter().find(|demo| demo.0 == name) else {
                    let error = Error::unknown("demo", name, DEMOS.map(|demo| demo.0));
                    return Err(Error { kind: ErrorKind::Usage, ..error }.into());
                };
                if *source {
                    Some(text.trim_end().to_owned())
                } else {
                    run(&Source::new(&format!("{name}.rhai"), text), &format!("undula demo {name}"))
                        .map(|_| None)?
                }
            }
            Some(Command::Info { file }) => {
                self.runtime.allow(file);
                Some(formats::info(&self.runtime, file)?.trim_end().to_owned())
            }
            Some(Command::Devices) => Some(self.runtime.describe_devices()?.trim_end().to_owned()),
            Some(Command::Bench(bench)) => return bench.run(self),
            Some(Command::Recipe(recipe)) => return Ok(recipe.run(self)?),
        };
        result.inspect(|text| self.print(text));
        Ok(())
    }

    fn run(
        &self,
        source: &Source,
        usage: &str,
        words: &[std::ffi::OsString],
    ) -> Result<Option<String>, Stop> {
        let mut interpreter = self.interpreter();
        let mut script = interpreter.compile(source)?;
        let typed = parameters::set(&mut script, usage, words).map_err(Stop::Clap)?;
        if self.runtime.is_confined() {
            typed.iter().for_each(|text| self.runtime.allow(text.as_ref()));
        }
        Ok(interpreter.run(script)?)
    }

    fn interpreter(&self) -> Interpreter {
        let session = self.clone();
        Interpreter::new(&self.runtime, move |text| session.print(text))
    }

    /// Stops the work when nothing can receive its results.
    fn print(&self, text: &str) {
        self.terminal.print(text);
        if self.terminal.output_failure().is_some() {
            self.runtime.interrupt();
        }
    }
}
