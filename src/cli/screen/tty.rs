//! Asking the terminal, whose answers arrive on the line that also carries the user's keys.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::time::{Duration, Instant};

use libc::{STDOUT_FILENO, TCSANOW, termios};

use super::CLEAR_LINE;
use super::answers::{Answers, plausible_cell};

/// Long enough for a distant login, since a late answer would turn up at the prompt.
const PATIENCE: Duration = Duration::from_secs(2);
/// The smallest input queues drop what comes after about this many bytes.
const MOST_PUT_BACK: usize = 1000;

/// The terminal of standard output, with its echo and line editing off until this is dropped.
pub struct Tty {
    file: File,
    usual: termios,
    typed: Vec<u8>,
}

impl Tty {
    /// None if it is not ours to read, or if the user has typed ahead, since those keys would be read first.
    pub fn borrow() -> Option<Self> {
        // SAFETY: a termios is plain numbers, and the calls write only to it.
        let mut usual: termios = unsafe { std::mem::zeroed() };
        let is_foreground = unsafe {
            libc::tcgetpgrp(STDOUT_FILENO) == libc::getpgrp()
                && libc::tcgetattr(STDOUT_FILENO, &mut usual) == 0
        };
        // Line editing is off while another program is reading keys.
        if !is_foreground || usual.c_lflag & libc::ICANON == 0 || has_input(Duration::ZERO) {
            return None;
        }
        let tty = Self { file: File::open("/dev/tty").ok()?, usual, typed: Vec::new() };
        let mut quiet = usual;
        // Without signals, nothing ends or suspends us before the settings are restored.
        quiet.c_lflag &= !(libc::ICANON | libc::ECHO | libc::ECHONL | libc::ISIG);
        (quiet.c_cc[libc::VMIN], quiet.c_cc[libc::VTIME]) = (0, 0);
        // Only now does an unfinished line show.
        (apply(&quiet) && !has_input(Duration::ZERO)).then_some(tty)
    }

    pub fn ask(&mut self, questions: &str, answers: &mut Answers) {
        // A terminal that does not know a question may print it.
        if write!(io::stdout(), "{questions}{CLEAR_LINE}").and_then(|()| io::stdout().flush()).is_err() {
            return;
        }
        let deadline = Instant::now() + PATIENCE;
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            if self.read_byte(left) && answers.take_from(&mut self.typed) {
                break;
            }
        }
    }

    /// One at a time, so that what follows the last answer stays where it is.
    fn read_byte(&mut self, patience: Duration) -> bool {
        let mut byte = [0];
        let is_read = has_input(patience) && self.file.read(&mut byte).is_ok_and(|count| count == 1);
        self.typed.extend(is_read.then_some(byte[0]));
        is_read
    }

    /// Puts back the keys that came among the answers. Those that the system refuses are returned.
    pub fn give_back(mut self) -> Vec<u8> {
        // They must stay ahead of any that came later.
        while !self.typed.is_empty() && self.read_byte(Duration::ZERO) {}
        apply(&self.usual);
        let mut typed = std::mem::take(&mut self.typed);
        // SAFETY: the call reads one byte through the pointer.
        let put_back = |byte: &u8| unsafe { libc::ioctl(self.file.as_raw_fd(), libc::TIOCSTI, byte) == 0 };
        if typed.len() <= MOST_PUT_BACK {
            typed.drain(..typed.iter().take_while(|byte| put_back(byte)).count());
        }
        if typed.contains(&self.usual.c_cc[libc::VINTR]) {
            // SAFETY: it does what the key would have done.
            unsafe { libc::raise(libc::SIGINT) };
            typed.clear();
        }
        typed
    }
}

impl Drop for Tty {
    fn drop(&mut self) {
        apply(&self.usual);
    }
}

/// The pixels of a cell, if the terminal has told the kernel.
pub fn cell() -> Option<[usize; 2]> {
    let mut size = libc::winsize { ws_row: 0, ws_col: 0, ws_xpixel: 0, ws_ypixel: 0 };
    // SAFETY: the call writes a winsize, or fails and leaves the zeros.
    unsafe { libc::ioctl(STDOUT_FILENO, libc::TIOCGWINSZ, &mut size) };
    let cell = [size.ws_xpixel.checked_div(size.ws_col)?, size.ws_ypixel.checked_div(size.ws_row)?];
    plausible_cell(cell.map(usize::from))
}

fn apply(settings: &termios) -> bool {
    // SAFETY: the call only reads the settings.
    unsafe { libc::tcsetattr(STDOUT_FILENO, TCSANOW, settings) == 0 }
}

/// It watches standard output, which is the same terminal, because macOS cannot poll /dev/tty.
fn has_input(patience: Duration) -> bool {
    let mut watched = libc::pollfd { fd: STDOUT_FILENO, events: libc::POLLIN, revents: 0 };
    // SAFETY: the pointer is to the one entry that the count gives.
    unsafe { libc::poll(&mut watched, 1, patience.as_millis() as i32) > 0 }
}
