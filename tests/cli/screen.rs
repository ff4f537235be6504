//! Pictures on standard output, with each kind of terminal behind it.

use std::process::Command;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use vt100::Color;

use crate::Folder;
use crate::pty::{Pty, Window};

/// Black on the left and white on the right, with enough noise at the bottom to make a long sequence.
const HALVES: &str = r#"let a = ones([40, 40]); a[[0..20, ..]] = 0; a[[.., 36..40]] = rand([40, 4]);
    plot(a, #{ colormap: "gray", aspect: "auto", limits: [0, 1], title: "Halves" })"#;

const ATTRIBUTES: &str = "\x1b[c";
const NAME: &str = "\x1b[>0q";
const KITTY: Window = Window {
    cell: [8, 16],
    answers: &[
        ("a=q,t=d,f=24;AAAA\x1b\\", "\x1b_Gi=31;OK\x1b\\"),
        (NAME, "\x1bP>|kitty(0.26.5)\x1b\\"),
        (ATTRIBUTES, "\x1b[?62;c"),
    ],
    ..Window::PLAIN
};

fn drawn(window: Window<'_>) -> Pty {
    let folder = Folder::new();
    let mut pty = folder.on_terminal(&["eval", HALVES], window);
    assert_eq!(pty.wait_for_exit(), 0, "{}", pty.screen());
    pty
}

/// Runs a line of the shell, in which `plot` draws the picture.
fn in_shell(folder: &Folder, line: &str, window: Window<'_>) -> Pty {
    let mut command = Command::new("sh");
    command.args([
        "-c",
        &format!(r#"plot() {{ "$0" eval "$CODE"; }}; {line}"#),
        env!("CARGO_BIN_EXE_undula"),
    ]);
    Pty::spawn(command.env("CODE", HALVES).current_dir(folder.path("")), window)
}

fn output(pty: &Pty) -> &str {
    str::from_utf8(pty.bytes()).unwrap()
}

/// What lies between each start and the next end.
fn sequences<'a>(pty: &'a Pty, start: &str, end: &str) -> Vec<&'a str> {
    output(pty).split(start).skip(1).map(|rest| rest.split_once(end).unwrap().0).collect()
}

/// Checks that the pixels show the halves, and gives their width and height.
#[track_caller]
fn size_of_halves(pixels: &[u8], width: usize, bytes_each: usize) -> [usize; 2] {
    let height = pixels.len() / bytes_each / width;
    let red = |x: usize| pixels[(height / 2 * width + x) * bytes_each];
    assert!(red(width / 4) < 16 && red(2 * width / 3) > 240);
    [width, height]
}

fn size_of_png(base64: &str) -> [usize; 2] {
    let mut reader =
        png::Decoder::new(std::io::Cursor::new(STANDARD.decode(base64).unwrap())).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut pixels).unwrap();
    size_of_halves(&pixels, frame.width as usize, 3)
}

/// The colours of the two halves.
#[track_caller]
fn blocks(pty: &Pty) -> [Color; 2] {
    assert!(pty.screen().contains("Halves"), "{}", pty.screen());
    [20, 55].map(|column| pty.cells().cell(8, column).unwrap().bgcolor())
}

const INDEXED: [Color; 2] = [Color::Idx(16), Color::Idx(231)];
const FULL: [Color; 2] = [Color::Rgb(0, 0, 0), Color::Rgb(255, 255, 255)];

#[test]
fn kitty_gets_a_png_in_chunks() {
    let pty = drawn(KITTY);
    let chunks: Vec<_> =
        sequences(&pty, "\x1b_G", "\x1b\\")[1..].iter().map(|chunk| chunk.split_once(';').unwrap()).collect();
    let keys: Vec<_> = chunks.iter().map(|chunk| chunk.0).collect();
    assert_eq!(keys, [vec!["a=T,f=100,q=2,m=1"], vec!["m=1"; keys.len() - 2], vec!["m=0"]].concat());
    assert!(chunks.iter().all(|chunk| chunk.1.len() <= 4096 && chunk.1.len() % 4 == 0));
    assert_eq!(size_of_png(&chunks.iter().map(|chunk| chunk.1).collect::<String>()), [79 * 8, 22 * 16]);
    assert!(output(&drawn(Window { cell: [0, 0], ..KITTY })).contains(",c=79,r=22,"));
}

#[test]
fn iterm2_gets_an_inline_png() {
    let answers = &[(NAME, "\x1bP>|iTerm2 3.5.0\x1b\\"), (ATTRIBUTES, "\x1b[?62;4c")];
    let pty = drawn(Window { answers, ..KITTY });
    let (keys, data) = sequences(&pty, "\x1b]1337;File=", "\x07")[0].split_once(':').unwrap();
    let size = format!("size={}", STANDARD.decode(data).unwrap().len());
    for key in ["inline=1", "width=79", "height=22", &size] {
        assert!(keys.split(';').any(|given| given == key), "{keys}");
    }
    assert_eq!(size_of_png(data), [79 * 8, 22 * 16]);
}

#[test]
fn sixel_keeps_to_the_terminals_colours_and_size() {
    let answers = &[
        ("\x1b[16t", "\x1b[6;18;9t"),
        ("\x1b[?1;1;0S", "\x1b[?1;0;16S"),
        ("\x1b[?2;4;0S", "\x1b[?2;0;600;1000S"),
        (ATTRIBUTES, "\x1b[?63;1;2;4;6;9;15;22c"),
    ];
    let pty = drawn(Window { answers, ..Window::PLAIN });
    let sixel = sequences(&pty, "\x1bP", "\x1b\\")[0];
    let image = icy_sixel::SixelImage::decode(format!("\x1bP{sixel}\x1b\\").as_bytes()).unwrap();
    assert_eq!(size_of_halves(&image.pixels, image.width, 4), [600, 22 * 18]);
    assert!(sixel.contains("#15;2;") && !sixel.contains("#16;2;"));
}

#[test]
fn other_terminals_get_blocks_in_the_colours_that_they_have() {
    let with = |environment| blocks(&drawn(Window { environment, ..Window::PLAIN }));
    assert_eq!(with(&[]), INDEXED);
    assert_eq!(with(&[("COLORTERM", "truecolor")]), FULL);
    let answers = &[(NAME, "\x1bP>|VTE(7600)\x1b\\"), (ATTRIBUTES, "\x1b[?65;1;9c")];
    assert_eq!(blocks(&drawn(Window { answers, ..Window::PLAIN })), FULL);
}

#[test]
fn a_multiplexer_is_not_asked_and_gets_blocks() {
    let tmux = [("TMUX", "/tmp/tmux"), ("TERM_PROGRAM", "tmux"), ("LC_TERMINAL", "iTerm2")];
    let screen = [("STY", "1.pts"), ("COLORTERM", "truecolor")];
    for (environment, colors) in
        [(&tmux[..], FULL), (&screen, INDEXED), (&[("TERM", "tmux-256color")], INDEXED)]
    {
        let pty = drawn(Window { environment, ..KITTY });
        assert_eq!((blocks(&pty), output(&pty).contains("\x1b_G")), (colors, false));
    }
}

#[test]
fn without_colour_or_a_terminal_the_picture_is_plain_text() {
    let piped = Folder::new().command(&["eval", HALVES]).env_remove("UNDULA_GRAPHICS").output().unwrap();
    let piped = crate::Run::from(piped).succeeds().out;
    assert!(piped.contains("Halves") && piped.contains("@@@@@@") && !piped.contains('\x1b'), "{piped}");
    for variable in [("NO_COLOR", "1"), ("TERM", "dumb"), ("UNDULA_GRAPHICS", "text")] {
        assert_eq!(output(&drawn(Window { environment: &[variable], ..KITTY })).replace("\r\n", "\n"), piped);
    }
}

#[test]
fn the_variable_overrides_the_choice() {
    let forced = |name| {
        let run = Folder::new().command(&["eval", HALVES]).env("UNDULA_GRAPHICS", name).output();
        crate::Run::from(run.unwrap())
    };
    for (name, start) in [("kitty", "\x1b_G"), ("iterm2", "\x1b]1337;"), ("sixel", "\x1bP")] {
        assert!(forced(name).succeeds().out.starts_with(start));
    }
    forced("png").fails(2, "UNDULA_GRAPHICS is 'png': choose auto, kitty");
    assert_eq!(blocks(&drawn(Window { environment: &[("UNDULA_GRAPHICS", "blocks")], ..KITTY })), INDEXED);
}

#[test]
fn a_terminal_is_left_as_it_was_whether_or_not_it_answers() {
    for answers in [Window::PLAIN.answers, &[]] {
        let folder = Folder::new();
        let mut pty =
            in_shell(&folder, "stty -g > before; plot; stty -g > after", Window { answers, ..Window::PLAIN });
        assert_eq!((pty.wait_for_exit(), blocks(&pty)), (0, INDEXED));
        assert!(output(&pty).contains(ATTRIBUTES));
        let [before, after] =
            ["before", "after"].map(|name| std::fs::read_to_string(folder.path(name)).unwrap());
        assert_eq!(before, after);
    }
}

#[test]
fn what_was_typed_ahead_is_left_for_the_next_reader() {
    for [ahead, later] in [["go\rone two\r", ""], ["go\rone", " two\r"]] {
        let folder = Folder::new();
        let mut pty = in_shell(&folder, r#"read go; plot; read line; echo "[$line]""#, KITTY);
        pty.send(ahead);
        pty.wait_for("Halves");
        pty.send(later);
        pty.wait_for("[one two]");
    }
}

#[test]
fn a_background_job_asks_nothing_and_goes_by_the_environment() {
    let folder = Folder::new();
    let mut pty = in_shell(
        &folder,
        "set -m; plot & wait $!",
        Window { environment: &[("TERM", "xterm-kitty")], ..KITTY },
    );
    assert_eq!(pty.wait_for_exit(), 0);
    assert!(!output(&pty).contains(ATTRIBUTES) && output(&pty).contains("\x1b_Ga=T"));
}

#[test]
fn the_repl_asks_once_at_the_first_picture_and_follows_the_window() {
    let folder = Folder::new();
    let mut pty = folder.on_terminal(&[], Window::PLAIN);
    pty.wait_for(">>");
    assert!(!output(&pty).contains(ATTRIBUTES));
    for (size, title) in [([80, 24], "FIRST"), ([50, 16], "SECOND")] {
        pty.resize(size);
        pty.send(&format!("plot([0, 1], #{{ title: \"{}\".to_upper() }})\r", title.to_lowercase()));
        pty.wait_until("a prompt", |pty| {
            pty.screen().split_once(title).is_some_and(|parts| parts.1.contains(">>"))
        });
        let axis = pty.screen().lines().rfind(|line| line.contains('└')).unwrap().trim_end().chars().count();
        assert_eq!(axis, usize::from(size[0]) - 1);
    }
    assert_eq!(output(&pty).matches(ATTRIBUTES).count(), 1);
}

#[test]
fn keys_pressed_while_the_terminal_is_asked_reach_the_repl() {
    // The longer input is more than is put back in the terminal's queue.
    for spaces in [0, 1100] {
        let (folder, answer) = (Folder::new(), format!("4000{}\x1b[?62c + 321", " ".repeat(spaces)));
        let mut pty = folder.on_terminal(&[], Window { answers: &[(ATTRIBUTES, &answer)], ..Window::PLAIN });
        pty.wait_for(">>");
        pty.send("plot([0, 1])\r");
        pty.wait_for(">> 4000");
        pty.send("\r");
        pty.wait_for("4321");
    }
}

#[test]
fn a_closed_pipe_ends_a_loop_of_pictures() {
    let folder = Folder::new();
    let mut child = folder.command(&["eval", "loop { plot([0, 1]); }"]).spawn().unwrap();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_second_array_is_the_values_and_not_a_path() {
    let picture = |code| Folder::new().script(code).succeeds().out;
    let pair = picture("plot([100, 300], [0, 1])");
    assert!(pair.contains(" 200 "), "{pair}");
    assert_eq!(pair, picture("plot([0, 1], #{ x: [100, 300] })"));
}
