//! Pictures on standard output: what the terminal can show, and how to say it.

#[cfg_attr(not(unix), expect(dead_code, reason = "only Unix terminals are asked"))]
mod answers;
mod blocks;
mod pixels;
#[cfg(unix)]
mod tty;

use std::io::{self, IsTerminal};

use crate::error::Result;
use crate::runtime::screen::{Picture, Pixels, Screen};
use answers::Answers;
use blocks::Depth;
use pixels::{Protocol, SixelLimits};

/// The columns and rows of a file, a pipe, or a terminal that does not know its size.
const USUAL_WINDOW: [usize; 2] = [80, 24];
/// The pixels of a cell, where the terminal does not say: those of a VT340.
const USUAL_CELL: [usize; 2] = [10, 20];
/// Left free: the last column, where terminals differ in how they wrap, and rows for the command and the next prompt.
const MARGINS: [usize; 2] = [1, 2];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Graphics {
    Pixels(Protocol),
    Blocks,
    #[default]
    Text,
}

impl Graphics {
    /// What `UNDULA_GRAPHICS` asks for.
    pub fn chosen() -> Result<Option<Self>, String> {
        let name = variable("UNDULA_GRAPHICS");
        Ok(Some(match name.to_ascii_lowercase().as_str() {
            "" | "auto" => return Ok(None),
            "kitty" => Self::Pixels(Protocol::Kitty),
            "iterm2" => Self::Pixels(Protocol::Iterm2),
            "sixel" => Self::Pixels(Protocol::Sixel),
            "blocks" => Self::Blocks,
            "text" => Self::Text,
            _ => {
                let name = name.escape_debug();
                return Err(format!(
                    "UNDULA_GRAPHICS is '{name}': choose auto, kitty, iterm2, sixel, blocks or text"
                ));
            }
        }))
    }
}

/// Standard output, as a place for pictures.
#[derive(Default)]
pub struct Display {
    /// What the terminal said, once it has been asked.
    answers: Option<Answers>,
    typed: Vec<u8>,
    /// How the next picture is sent, and the pixels of a cell if they are known.
    graphics: Graphics,
    cell: Option<[usize; 2]>,
}

impl Display {
    /// The room for a picture now.
    pub fn look(&mut self) -> Screen {
        let chosen = Graphics::chosen().ok().flatten();
        self.graphics = chosen.unwrap_or(if wants_escapes() { Graphics::Blocks } else { Graphics::Text });
        let is_open = chosen.is_none() && self.graphics == Graphics::Blocks && !is_multiplexed();
        if is_open || self.graphics == Graphics::Pixels(Protocol::Sixel) {
            self.ask();
        }
        let answers = self.answers.clone().unwrap_or_default();
        if is_open {
            self.graphics = answers.protocol(announced()).map_or(Graphics::Blocks, Graphics::Pixels);
        }

        let window = console::Term::stdout().size_checked();
        let window = window.map_or(USUAL_WINDOW, |(rows, columns)| [columns.into(), rows.into()]);
        let cells = [0, 1].map(|side| window[side].saturating_sub(MARGINS[side]).max(1));
        self.cell = measured_cell().or(answers.cell);
        let cell = self.cell.unwrap_or(USUAL_CELL);
        let pixels = match self.graphics {
            Graphics::Pixels(protocol) => {
                let most =
                    if protocol == Protocol::Sixel { answers.sixel_limits.size } else { [usize::MAX; 2] };
                Some(Pixels {
                    size: [0, 1].map(|side| (cells[side] * cell[side]).min(most[side])),
                    line: cell[1],
                })
            }
            _ => None,
        };
        Screen { cells, has_color: self.graphics != Graphics::Text, pixels }
    }

    /// A picture that was made for the last [`Self::look`], without the final newline.
    pub fn encode(&self, picture: &Picture) -> Result<String> {
        let text = match (picture, self.graphics) {
            (Picture::Cells(rows), _) => blocks::encode(rows, depth(self.answers.as_ref())),
            (Picture::Pixels(bitmap), Graphics::Pixels(protocol)) => {
                let cell = self.cell.unwrap_or(USUAL_CELL);
                let cells = [0, 1].map(|side| bitmap.size[side].div_ceil(cell[side]));
                let limits = self.answers.as_ref().map_or(SixelLimits::default(), |said| said.sixel_limits);
                match protocol {
                    Protocol::Kitty => pixels::kitty(bitmap, self.cell.is_none().then_some(cells)),
                    Protocol::Iterm2 => pixels::iterm2(bitmap, cells),
                    Protocol::Sixel => pixels::sixel(bitmap, limits.colors)?,
                }
            }
            (Picture::Pixels(_), _) => unreachable!("no pixels were offered"),
        };
        // The echo of keys that were typed ahead would push the first row aside.
        let clears = self.graphics != Graphics::Text && io::stdout().is_terminal();
        Ok(if clears { format!("{CLEAR_LINE}{text}") } else { text })
    }

    pub fn take_typed(&mut self) -> String {
        let typed = std::mem::take(&mut self.typed);
        String::from_utf8_lossy(&typed).replace(|key: char| key.is_control() && !key.is_whitespace(), "")
    }

    #[cfg(unix)]
    fn ask(&mut self) {
        if self.answers.is_some() || is_multiplexed() {
            return;
        }
        let Some(mut tty) = tty::Tty::borrow() else { return };
        let mut answers = Answers::default();
        tty.ask(answers::QUESTIONS, &mut answers);
        if answers.protocol(None) == Some(Protocol::Sixel) {
            tty.ask(answers::SIXEL_QUESTIONS, &mut answers);
        }
        self.typed = tty.give_back();
        self.answers = Some(answers);
    }

    #[cfg(not(unix))]
    fn ask(&mut self) {}
}

const CLEAR_LINE: &str = "\r\x1b[K";

fn variable(name: &str) -> String {
    std::env::var_os(name).unwrap_or_default().to_string_lossy().into_owned()
}

fn is_set(name: &str) -> bool {
    !variable(name).is_empty()
}

fn wants_escapes() -> bool {
    let term = variable("TERM");
    let has_colors = match cfg!(windows) {
        // This also turns escape codes on.
        true => console::Term::stdout().features().colors_supported(),
        false => !["", "linux", "vt100", "vt102", "vt220"].contains(&term.as_str()),
    };
    io::stdout().is_terminal() && has_colors && term != "dumb" && !is_set("NO_COLOR")
}

/// A multiplexer takes kitty's question for a title, and claims sixel whatever terminal is showing it.
fn is_multiplexed() -> bool {
    let term = variable("TERM");
    ["TMUX", "STY", "ZELLIJ"].into_iter().any(is_set)
        || term.starts_with("tmux")
        || term.starts_with("screen")
}

/// The protocol of the terminal that the environment names.
fn announced() -> Option<Protocol> {
    if ["xterm-kitty", "xterm-ghostty"].contains(&variable("TERM").as_str()) {
        return Some(Protocol::Kitty);
    }
    let names = ["TERM_PROGRAM", "LC_TERMINAL"].map(variable);
    names.iter().any(|name| answers::has_inline_images(name)).then_some(Protocol::Iterm2)
}

fn depth(answers: Option<&Answers>) -> Depth {
    let is_claimed = ["truecolor", "24bit"].contains(&variable("COLORTERM").as_str());
    // ssh drops COLORTERM, but a terminal that gives its name is recent enough. tmux converts what it must.
    let is_recent = answers.is_some_and(|said| said.name.is_some()) || variable("TERM_PROGRAM") == "tmux";
    // GNU screen passes those variables on, but before version 5 it has no 24-bit colour.
    if (is_claimed || is_recent || cfg!(windows)) && !is_set("STY") { Depth::Full } else { Depth::Indexed }
}

fn measured_cell() -> Option<[usize; 2]> {
    #[cfg(unix)]
    return tty::cell();
    #[cfg(not(unix))]
    None
}
