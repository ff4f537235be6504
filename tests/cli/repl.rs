//! The REPL, typed at through a pseudo-terminal.

use std::time::{Duration, Instant};

use crate::pty::{Pty, Window};
use crate::{Folder, testing};

const UP: &str = "\x1b[A";
const CTRL_C: &str = "\x03";
const CTRL_D: &str = "\x04";
const CTRL_L: &str = "\x0c";
const CTRL_R: &str = "\x12";
/// The editor asks for this each time that it starts to read.
const BRACKETED_PASTE: &[u8] = b"\x1b[?2004h";

struct Repl(Pty);

impl Repl {
    fn start(folder: &Folder, words: &[&str]) -> Self {
        let mut repl = Self(folder.on_terminal(words, Window { size: [120, 60], ..Window::PLAIN }));
        repl.wait_for_prompt(1);
        repl
    }

    fn prompts(pty: &Pty) -> usize {
        pty.bytes().windows(BRACKETED_PASTE.len()).filter(|bytes| *bytes == BRACKETED_PASTE).count()
    }

    #[track_caller]
    fn wait_for_prompt(&mut self, number: usize) {
        self.0.wait_until("a prompt", |pty| {
            Self::prompts(pty) >= number && pty.screen().trim_end().ends_with(">>")
        });
    }

    /// Presses keys on a clear screen, and gives that screen once the next prompt is there.
    #[track_caller]
    fn press(&mut self, keys: &str) -> String {
        let next = Self::prompts(&self.0) + 1;
        self.0.send(&format!("{CTRL_L}{keys}"));
        self.wait_for_prompt(next);
        self.0.screen().trim_end().trim_end_matches(">>").trim_end().to_owned()
    }

    /// The output of an entry.
    #[track_caller]
    fn enter(&mut self, entry: &str) -> String {
        let screen = self.press(&format!("{entry}\r"));
        screen.lines().skip(entry.split('\r').count()).collect::<Vec<_>>().join("\n")
    }

    #[track_caller]
    fn shows(&mut self, entry: &str, parts: &[&str]) {
        let output = self.enter(entry);
        parts.iter().for_each(|part| assert!(output.contains(part), "`{part}` is not in:\n{output}"));
    }

    /// The entry after Tab has been pressed at its end.
    #[track_caller]
    fn complete(&mut self, typed: &str) -> String {
        let screen = self.press(&format!("{typed}\t§{CTRL_C}"));
        screen.trim_start_matches(">> ").split('§').next().unwrap().to_owned()
    }

    /// Presses Ctrl-C once `sign` shows that the work has begun.
    #[track_caller]
    fn interrupt(&mut self, entry: &str, sign: &str) {
        let next = Self::prompts(&self.0) + 1;
        self.0.send(&format!("{CTRL_L}{entry}\r"));
        self.0.wait_until(sign, |pty| pty.screen().lines().any(|line| line == sign));
        self.0.send(CTRL_C);
        self.wait_for_prompt(next);
        assert!(self.0.screen().contains("error: interrupted"), "{}", self.0.screen());
    }

    #[track_caller]
    fn leave(mut self) {
        self.0.send(CTRL_D);
        assert_eq!(self.0.wait_for_exit(), 0);
    }
}

#[test]
fn everything_defined_lasts_and_ans_is_the_last_value() {
    let folder = Folder::with("lib.rhai", "const STEP = 100; fn bump(x) { x + global::STEP }");
    let mut repl = Repl::start(&folder, &[]);
    for entry in
        ["fn outer(x) { x.inner().bump() * global::K }", "const K = 2", "import \"lib\" as lib", "let x = 3"]
    {
        assert_eq!(repl.enter(entry), "");
    }
    repl.enter("fn inner(x) { x + 1 }");
    assert_eq!(repl.enter("x.outer()"), "208");
    assert_eq!(repl.enter("ans + lib::STEP;"), "");
    repl.enter("let y = 0");
    assert_eq!(repl.enter("ans"), "308");
    repl.shows("K = 3", &["constant"]);
    repl.enter("fn inner(x) { 0 }");
    std::fs::write(folder.path("lib.rhai"), "fn bump(x) { x + 7 }").unwrap();
    repl.enter("import \"lib\" as lib");
    assert_eq!(repl.enter("outer(x)"), "14");
    let listed =
        "ans          14\nx            3\ny            0\nfn inner(x)\nfn outer(x)\nlib::        lib.rhai";
    assert_eq!(repl.enter(":vars"), format!("const K      2\n{listed}"));
    repl.0.send("exit()\r");
    assert_eq!(repl.0.wait_for_exit(), 0);
}

#[test]
fn an_entry_goes_on_until_it_is_whole() {
    let folder = Folder::new();
    let mut repl = Repl::start(&folder, &[]);
    let screen = repl.press("/// Twice.\rfn twice(x) {\rlet two = [1,\r1];\rx * two.sum()\r}\r");
    assert_eq!(screen, ">> /// Twice.\nfn twice(x) {\n    let two = [1,\n        1];\n    x * two.sum()\n}");
    assert_eq!(repl.enter("twice(2) +\r1"), "5");
    assert_eq!(repl.enter("`a {\r\r\rb`.len()"), "7");
    assert_eq!(repl.enter("3\x1b\r.twice()"), "6");
    assert_eq!(repl.enter("\x1b[200~let a = 1;\r\ta + 1\x1b[201~"), "2");
    repl.shows("twice(1\r\r", &["error: expected"]);
    repl.press(&format!("let lost = [\r{CTRL_C}"));
    repl.shows("lost", &["unknown variable"]);
    // Lines that are typed ahead all arrive.
    let last = Repl::prompts(&repl.0) + 3;
    repl.0.send("let b = 20\rlet c = b + 1\rc * 1000\r");
    repl.wait_for_prompt(last);
    assert!(repl.0.screen().contains("21000"));
    repl.leave();
}

#[test]
fn an_error_or_a_limit_loses_nothing_else() {
    let folder = Folder::new();
    let mut repl = Repl::start(&folder, &[]);
    repl.enter("let a = arange(4); fn f(x) { x / 0 } fn again() { again() }");
    repl.shows(
        "let b = 2; a[[0, 0]] = f(1)",
        &["division by zero", "<entry 1>:1:32", "called at <entry 2>:1:24"],
    );
    for failing in
        ["a += \"text\"", "a[9] = 1", "again()", "let a = missing", "import \"none\"", ":load none", "1 +* 2"]
    {
        repl.shows(failing, &["error: "]);
    }
    repl.shows("let list = [1]; loop { list += list; }", &["items at most", "`list` grew past a limit"]);
    assert_eq!(repl.enter("a.sum() + b"), "8");
}

#[test]
fn ctrl_c_stops_long_work_on_either_device_and_loses_nothing() {
    let folder = Folder::new();
    let mut repl = Repl::start(&folder, &[]);
    for device in ["cpu", "gpu"] {
        if repl.enter(&format!(":device {device}")).contains("error") {
            return testing::skip("there is no GPU adapter");
        }
        repl.enter("let a = ones([64, 64]).compute(); let later = 2 * a; let t = synthetic_survey(#{ shape: 60, fold: 4, samples: 200 });");
        repl.interrupt("let b = a; let n = 0; loop { b = b.fft().ifft().real(); b.sum(); n += 1; if n == 2 { print(6 * 7); } }", "42");
        repl.interrupt("print(7 * 7); loop { t.migrate(2000); }", "49");
        assert_eq!(
            repl.enter("[later.sum(), b.sum().round(), n >= 2, t.len()]"),
            "[8192.0, 4096.0, true, 240]"
        );
    }
}

#[test]
fn history_lasts_and_can_be_searched() {
    let folder = Folder::new();
    let mut first = Repl::start(&folder, &[]);
    for entry in ["[111,\r222].sum()", "40 + 2", "\"last\""] {
        first.enter(entry);
    }
    // Killed, not left.
    drop(first);
    assert!(folder.path(".local/state/undula/history").exists());
    let mut second = Repl::start(&folder, &[]);
    assert!(second.press(&format!("{UP}{UP}\r")).ends_with("\n42"));
    assert!(second.press(&format!("{CTRL_R}111\r")).ends_with("\n333"));
    second.leave();
}

#[test]
fn tab_completes_what_fits_the_place() {
    let recipe = "const LIMIT = 1; fn clean(x, options) { options.with_defaults(#{ window: 1 }) }";
    let folder =
        Folder::with_files(&[("lib/denoise.rhai", recipe), ("lib/data one.sgy", ""), (".hidden", "")]);
    let mut repl = Repl::start(&folder, &[]);
    repl.enter("import \"lib/denoise\" as dn; let shots = traces(ones([2, 4])); shots[\"quality\"] = 1;");
    repl.enter("let picks = #{ near: #{ depth: 1 } }; fn my_filter(x) { x }");
    for (typed, added) in [
        ("synthetic_sur", "vey("),
        ("1 + polyf", "it("),
        ("sho", "ts"),
        ("my_f", "ilter("),
        ("shots.migr", "ate("),
        ("shots.cle", "an("),
        ("shots.t0", ""),
        ("shots.da", "ta"),
        ("picks.near.", "depth"),
        ("dn::c", "lean("),
        ("dn::L", "IMIT"),
        ("shots.migrate(2000, #{ grid: #{ step: 1 }, ape", "rture: "),
        ("shots.clean(#{ ", "window: "),
        ("plot(shots, #{ colormap: \"vir", "idis\""),
        ("shots[\"offs", "et\""),
        ("shots[\"qua", "lity\""),
        ("shots.sort_by([\"cdp\", \"xli", "ne\""),
        ("read(\"l", "ib/"),
        ("read(\"lib/da", "ta one.sgy\""),
        ("`${sho", "ts"),
        ("import \"lib/d", "enoise\""),
        ("// sho", ""),
        (":va", "rs "),
        (":load lib/de", "noise.rhai"),
        (":device b", "oth"),
        (":time sho", "ts"),
        ("?migr", "ate"),
    ] {
        assert_eq!(repl.complete(typed), format!("{typed}{added}"));
    }
    assert!(repl.press(&format!("irff\t\t{CTRL_C}")).contains("irfft2"));
}

#[test]
fn code_is_coloured_unless_the_user_says_not() {
    let folder = Folder::new();
    let colours = |environment| {
        let mut pty = folder.on_terminal(&[], Window { environment, ..Window::PLAIN });
        pty.wait_for(">>");
        pty.send("let a = sum(12, \"b\") // end");
        pty.wait_for("// end");
        let row = pty.cells().cursor_position().0;
        [3, 7, 11, 15, 20].map(|column| pty.cells().cell(row, column).unwrap().fgcolor())
    };
    let [keyword, variable, function, number, text] = colours(&[]);
    assert_eq!(variable, vt100::Color::Default);
    let all = [keyword, variable, function, number, text];
    assert!((1..all.len()).all(|index| !all[..index].contains(&all[index])), "{all:?}");
    assert_eq!(colours(&[("NO_COLOR", "1")]), [vt100::Color::Default; 5]);
}

#[test]
fn values_show_as_summaries_and_questions_get_answers() {
    let folder = Folder::new();
    let mut repl = Repl::start(&folder, &[]);
    repl.shows(
        "linspace(0, 100, 101)",
        &["float32 array [101]", "...", "min 0, max 100, mean 50, std 29.155"],
    );
    repl.shows("where(ans < 3, NAN(), ans)", &["min 3, max 100, mean 51.5, and 3 NaN"]);
    repl.shows("arange(100) > 89", &["10 of 100 are true"]);
    let headers = "#{ dt: 0.002, headers: #{ offset: [50, 75, 25], fldr: 4 } }";
    repl.shows(
        &format!("let t = traces(ones([3, 9]), {headers}); t"),
        &["3 traces", "fldr    4\n  offset  25 to 75"],
    );
    assert_eq!(repl.enter("#{ a: ones([9, 9]), b: [1, 2] }"), r#"#{"a": float32 array [9, 9], "b": [1, 2]}"#);
    repl.shows("arange(5000).to_list()", &["38, 39, ... 4960 more]"]);
    repl.shows("?convolve", &["convolve(data, kernel, [options])", "[default: \"full\"]", "Example"]);
    repl.shows("?print(1)", &["print(value)\n\n  Writes a value"]);
    repl.shows("rms?", &["rms(array, [options])"]);
    repl.shows("?t", &["t is a variable: 3 traces"]);
    repl.enter("/// Mine alone.\rfn mine(a) { a }");
    assert_eq!(repl.enter("?mine"), "mine(a)\n\n  Mine alone.");
    repl.shows(":help", &[":save FILE", "Ctrl-R"]);
    repl.shows(":var", &["did you mean `vars`?"]);
    repl.shows(":time let n = [1, 2].sum(); n", &["3\ntime: "]);
    repl.shows(":device cpu", &["The device is cpu"]);
    repl.shows(":device", &["CPU (", "The device is cpu"]);
    repl.shows(":device tpu", &["unknown device"]);
}

#[test]
fn a_saved_session_runs_and_gives_the_same_results() {
    let loaded =
        "import \"lib\"; let gain = param(\"gain\", 1, \"A \\\"gain\\\"\"); fn f(x) { x.inc() * 1000 }";
    let files =
        [("parts/lib.rhai", "fn inc(x) { x + 1 }"), ("parts/setup.rhai", loaded), ("out/old.rhai", "kept")];
    let folder = Folder::with_files(&files);
    let mut repl = Repl::start(&folder, &[]);
    for entry in [
        ":load parts/setup.rhai --gain 5",
        ":load parts/setup.rhai --gain 3",
        ":device cpu",
        "fn g(x) { x.f() + 1 }",
        "let first = g(1) // a comment",
        "fn f(x) { 0 }",
        "fn f(x) { 10 * x }",
        "oops",
        "let part = 7; fn h() { 9 } part += 1; missing(); part = 0",
        "if part > 1 { g(2) } else { 0 }",
        "ans * gain",
        "let kept = ans",
        ":time [part].map(f)",
        "plot([1, 3, 2])",
    ] {
        repl.enter(entry);
    }
    let results = repl.enter("print([first, kept, ans, h(), 1.inc()])");
    assert_eq!(results, "[2001, 63, [80], 9, 2]");
    repl.shows(":save out/old.rhai", &["exists already", ":save! out/old.rhai"]);
    assert_eq!(std::fs::read(folder.path("out/old.rhai")).unwrap(), b"kept");
    for command in [":save out/my flow.rhai", ":save out/my flow.rhai", ":save! out/old.rhai"] {
        repl.shows(command, &["Saved"]);
    }
    let saved = std::fs::read_to_string(folder.path("out/my flow.rhai")).unwrap();
    assert!(
        !saved.contains("oops") && !saved.contains("{ 0 }\nfn") && saved.contains("set_device(\"cpu\");"),
        "{saved}"
    );
    let run = folder.run(&["run", "out/my flow.rhai"]).succeeds();
    assert_eq!(run.out.lines().last(), Some(results.as_str()), "{saved}");
}

#[test]
fn a_saved_session_keeps_what_each_name_meant_at_the_time() {
    let early = "fn quit() { exit(); } let before = 1; if false { quit(); } before = 2; quit(); before = 3;";
    let folder = Folder::with("early.rhai", early);
    let mut repl = Repl::start(&folder, &[]);
    for entry in [
        "fn level(x) { x.rms() } let built_in = [rms([2, -2]), level([3])]",
        "fn rms(x) { 0 }",
        "let gain = 2",
        "let product = gain * 3",
        "fn gain(x) { x } gain(1)",
        "fn gain(x) { 2 * x }",
        "return 6; product = 0",
        "try { ans + 1 } catch { 0 } // a comment",
        ":load ~/early.rhai",
    ] {
        repl.enter(entry);
    }
    let results = repl.enter("print([built_in, rms(1), level(1), product, ans, before])");
    assert_eq!(results, "[[2.0, 3.0], 0, 0, 6, 7, 2]");
    repl.shows(":save ~/saved.rhai", &["Saved"]);
    folder.run_line("run saved.rhai").prints(&results);
}

#[test]
fn a_line_is_drawn_again_when_the_window_changes_size() {
    let folder = Folder::new();
    let mut repl = Repl::start(&folder, &[]);
    repl.0.send(&format!("{}9999", "1 + ".repeat(15)));
    repl.0.wait_for("9999");
    let before = repl.0.bytes().len();
    // The editor notices only while it waits for a key, which cannot be seen from here.
    let is_drawn_again = (0..600).any(|turn| {
        repl.0.resize([40 + turn % 2, 60]);
        repl.0.receive(Instant::now() + Duration::from_millis(100));
        String::from_utf8_lossy(&repl.0.bytes()[before..]).contains("9999")
    });
    assert!(is_drawn_again);
}

#[test]
fn a_script_can_end_in_the_repl_even_when_it_fails() {
    let folder = Folder::with("a.rhai", "let n = param(\"n\", 1, \"\"); fn f() { 5 } let share = 6 / n;");
    let mut repl = Repl::start(&folder, &["run", "-i", "a.rhai", "--n", "3"]);
    assert_eq!(repl.enter("share + f()"), "7");
    repl.enter("traces(ones([2, 2])).write(\"a.sgy\")");
    repl.leave();
    let info = folder.run_line("info a.sgy").succeeds().out;
    assert!(info.contains("let share"), "{info}");
    let mut repl = Repl::start(&folder, &["run", "a.rhai", "--n", "0", "-i"]);
    assert!(repl.0.screen().contains("division by zero"));
    assert_eq!(repl.enter("n + f()"), "5");
    folder.run_line("run -i a.rhai --m 1").fails(2, "--m");
}
