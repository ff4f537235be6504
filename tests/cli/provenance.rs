//! The record that a written SEG-Y or RSF file keeps of the run that made it.

use std::fs;
use std::process::Command;

use super::testing::skip;
use super::{Folder, Run};

const FLOW: &str = r#"let input = param("input", "in.sgy", "from");
let gain = param("gain", 2.0, "factor");
let title = param("title", "", "words");
(read(input) * gain).write(param("output", "out.sgy", "to"));
"#;
/// From `sha256sum`.
const FLOW_DIGEST: &str = "49d55d5b5b49";
const AWKWARD: &str = "a \"b\" n1=7\n\tin='x' \\ é \x0c\x0c\x04";
const AWKWARD_SHOWN: &str = r#"'a "b" n1=7\n\tin=\'x\' \\ \u{e9} \u{c}\u{c}\u{4}'"#;

/// An ASCII text header whose first `used` cards have words, and whose cards end in a newline.
fn cards(used: usize) -> Vec<u8> {
    let card = |k: usize| format!("C{k:2} {:75}\n", if k <= used { "THE CONTRACTOR'S WORDS" } else { "" });
    (1..=40).map(card).collect::<String>().into_bytes()
}

/// `flow.rhai`, and `in.sgy` with three traces of 1, 2, 3, 4 under the given text headers.
fn folder_with(text: &[u8]) -> Folder {
    let mut binary = [0; 400];
    let extended = text.len() as u16 / 3200 - 1;
    for (byte, value) in [(3217, 4000), (3221, 4), (3225, 5), (3501, 0x0100), (3503, 1), (3505, extended)] {
        binary[byte - 3201..][..2].copy_from_slice(&u16::to_be_bytes(value));
    }
    let mut trace = vec![0; 240];
    trace[114..118].copy_from_slice(&[0, 4, 0x0f, 0xa0]);
    trace.extend([1_f32, 2.0, 3.0, 4.0].map(f32::to_be_bytes).concat());
    let folder = Folder::with("flow.rhai", FLOW);
    fs::write(folder.path("in.sgy"), [&text[..3200], &binary, &text[3200..], &trace.repeat(3)].concat())
        .unwrap();
    folder
}

fn bytes(folder: &Folder, name: &str) -> Vec<u8> {
    fs::read(folder.path(name)).unwrap()
}

fn extended_headers(file: &[u8]) -> usize {
    u16::from_be_bytes([file[3504], file[3505]]).into()
}

/// What `info` shows of the records, on one line.
fn history(folder: &Folder, name: &str) -> String {
    let info = folder.run(&["info", name]).succeeds().out;
    let lines = info.split_once("\nhistory\n").expect(&info).1.lines();
    lines.map(str::trim).collect::<Vec<_>>().join(" ")
}

fn flow_record(gain: &str, title: &str, input: &str, output: &str) -> String {
    let version = env!("CARGO_PKG_VERSION");
    format!(
        "undula {version} ran flow.rhai sha256:{FLOW_DIGEST} \
         --input {input} --gain {gain} --title {title} --output {output}"
    )
}

#[test]
fn the_record_takes_blank_cards_and_changes_nothing_else() {
    let folder = folder_with(&cards(30));
    folder.run_line("run flow.rhai --gain 1").succeeds();
    assert_eq!(history(&folder, "out.sgy"), flow_record("1.0", "''", "in.sgy", "out.sgy"));
    let (input, output) = (bytes(&folder, "in.sgy"), bytes(&folder, "out.sgy"));
    assert_eq!((&output[..30 * 80], &output[32 * 80..]), (&input[..30 * 80], &input[32 * 80..]));
    assert!(output[30 * 80..].starts_with(b"C31 UNDULA> ") && output[31 * 80 - 1] == b'\n');
    folder.run_line("run flow.rhai --gain 1 --threads 1").succeeds();
    assert_eq!(bytes(&folder, "out.sgy"), output, "a rerun gives the same bytes");
}

#[test]
fn cards_in_another_alphabet_are_not_blank() {
    let mut text = cards(20);
    text.chunks_mut(80).skip(20).for_each(|card| card[4..10].copy_from_slice(b"\xcf\xf0\xee\xf4\xe8\xeb"));
    let folder = folder_with(&text);
    assert!(folder.run_line("run flow.rhai").succeeds().err.contains("in an extended text header"));
    let output = bytes(&folder, "out.sgy");
    assert_eq!((&output[..3200], extended_headers(&output)), (&text[..], 1));
    assert_eq!(history(&folder, "out.sgy"), flow_record("2.0", "''", "in.sgy", "out.sgy"));
}

#[test]
fn a_chain_of_runs_keeps_its_records_in_order() {
    let folder = folder_with(&cards(35));
    let gains = ["1.0", "2.0", "3.0", "4.0"];
    for gain in gains {
        folder.run_line(&format!("run flow.rhai --gain {gain} --output in.sgy")).succeeds();
    }
    assert_eq!(
        history(&folder, "in.sgy"),
        gains.map(|gain| flow_record(gain, "''", "in.sgy", "in.sgy")).join(" ")
    );
    assert_eq!(extended_headers(&bytes(&folder, "in.sgy")), 1);
    folder.run(&["eval", r#"read("in.sgy").data.max()"#]).prints("96.0");
}

#[test]
fn a_script_has_the_digest_of_its_file_however_that_was_saved() {
    let script = "\u{feff}#!/usr/bin/env -S undula run\r\nones([2]).write(\"a.rsf\");\r\n";
    let folder = Folder::with("saved.rhai", script);
    for line in ["run saved.rhai", "eval import\"saved\""] {
        folder.run_line(line).succeeds();
        // From `sha256sum`.
        assert!(history(&folder, "a.rsf").contains("saved.rhai sha256:d1c7729f7247"));
    }
}

#[test]
fn without_extended_text_the_latest_records_that_fit_are_kept() {
    let plain = r#"read("in.sgy").write("out.sgy", #{ extended_text: false }); read("out.sgy").data.sum()"#;
    let write = |folder: &Folder, code: &str| {
        fs::write(folder.path("plain.rhai"), format!("print({{ {code} }})")).unwrap();
        let run = folder.run_line("run plain.rhai").succeeds();
        let output = bytes(folder, "out.sgy");
        assert_eq!((extended_headers(&output), output.len()), (0, 3600 + 3 * (240 + 16)));
        run
    };
    let folder = folder_with(&cards(36));
    assert_eq!(write(&folder, plain).err, "");
    for gain in 1..=3 {
        folder.run_line(&format!("run flow.rhai --gain {gain} --output in.sgy")).succeeds();
    }
    assert_eq!(extended_headers(&bytes(&folder, "in.sgy")), 1);
    let run = write(&folder, plain);
    assert!(run.err.contains("left out the history") && run.out == "180.0\n", "{run:?}");
    let kept = format!("undula runs left out: 2 {}", flow_record("3.0", "''", "in.sgy", "in.sgy"));
    let history = history(&folder, "out.sgy");
    assert!(history.starts_with(&kept) && history.contains("ran plain.rhai"), "{history}");

    let folder = folder_with(&[cards(40), cards(3)].concat());
    let run = write(&folder, &plain.replacen("\")", "\", #{ dt: 1e-10 })", 1));
    for loss in ["the input's extended text headers", "the exact t0, dt and unit", "the history"] {
        assert!(run.err.contains(&format!("left out {loss}")), "{}", run.err);
    }
    assert_eq!(bytes(&folder, "out.sgy")[..3200], cards(40));
    folder.script(r#"write([1], "a.rsf", #{ extended_text: false })"#).fails(1, "is for SEG-Y, not RSF");
}

#[test]
fn a_long_chain_drops_its_oldest_records_and_counts_them() {
    let folder = folder_with(&cards(40));
    folder.script(r#"for k in 0..450 { read("in.sgy").write("in.sgy") }"#).succeeds();
    let history = history(&folder, "in.sgy");
    let left_out = history.split("runs left out: ").nth(1).unwrap().split(' ').next().unwrap();
    assert_eq!(left_out.parse::<usize>().unwrap() + history.matches("ran <stdin>").count(), 450);
    assert_eq!(extended_headers(&bytes(&folder, "in.sgy")), 10);
}

#[test]
fn any_value_is_recorded_or_said_to_be_cut() {
    let folder = folder_with(&cards(1));
    // In EBCDIC, `@` is a space.
    let long = "@".repeat(2000);
    for output in ["out.sgy", "out.rsf"] {
        for (title, shown) in [(AWKWARD, AWKWARD_SHOWN), (&long, &long), (r"\x3d", r"'\\x3d'")] {
            folder.run(&["run", "flow.rhai", "--title", title, "--output", output]).succeeds();
            assert_eq!(history(&folder, output), flow_record("2.0", shown, "in.sgy", output));
        }
        let run =
            folder.run(&["run", "flow.rhai", "--title", &"a".repeat(5000), "--output", output]).succeeds();
        assert!(run.err.contains("only the first 2000 characters of --title"), "{}", run.err);
        assert!(history(&folder, output).contains("(cut from 5000 characters, sha256:c526c6222044)"));
    }
}

#[test]
fn code_without_a_file_is_recorded_itself() {
    let folder = folder_with(&cards(1));
    let code = r#"let t = read("in.sgy"); t.write("a.sgy"); t.data.write("a.rsf")"#;
    folder.run(&["eval", code]).succeeds();
    for name in ["a.sgy", "a.rsf"] {
        let history = history(&folder, name);
        assert!(history.contains("ran <eval>") && history.ends_with(&format!("code '{code}'")), "{history}");
    }
}

#[test]
fn an_exact_axis_survives_beside_the_record() {
    for used in [1, 38, 40] {
        let folder = folder_with(&cards(used));
        folder.script(r#"read("in.sgy", #{ dt: 1e-10, t0: -3e-9 }).write("radar.sgy")"#).succeeds();
        folder.run_line("run flow.rhai --input radar.sgy").succeeds();
        folder.script(r#"let t = read("out.sgy"); assert(t.dt == 1e-10 && t.t0 == -3e-9);"#).succeeds();
        assert_eq!(history(&folder, "out.sgy").matches(" ran ").count(), 2);
        assert_eq!(bytes(&folder, "out.sgy")[..used * 80], cards(used)[..used * 80]);
    }
}

#[test]
fn derived_traces_keep_the_text_header() {
    let folder = folder_with(&cards(10));
    let derivations = [
        r#"t.migrate(2000, #{ bin: 10, operator: "2d" })"#,
        "t[1..3]",
        "[1, 2, 3, 4] * t",
        "concatenate([t, t])",
        "t - t.data",
    ];
    for derived in derivations {
        folder.script(&format!(r#"let t = read("in.sgy"); ({derived}).write("out.sgy")"#)).succeeds();
        assert_eq!(bytes(&folder, "out.sgy")[..800], cards(10)[..800], "{derived}");
    }
    folder.run_line("run flow.rhai --input out.sgy --output out.rsf").succeeds();
    assert!(rsf_header(&folder, "out.rsf").contains("C10 THE CONTRACTOR'S WORDS"));
    assert_eq!(history(&folder, "out.rsf").matches(" ran ").count(), 2);
}

#[test]
fn segyio_reads_the_record_and_the_same_traces() {
    let python = |folder: &Folder, code: &str| {
        Command::new("python3").args(["-c", code]).current_dir(folder.path("")).output().map(Run::from)
    };
    if !python(&Folder::new(), "import segyio").is_ok_and(|run| run.status == Some(0)) {
        return skip("python3 with segyio is not installed");
    }
    let closed = [cards(40), format!("{:3200}", "((SEG: EndText))").into_bytes()].concat();
    for (text, extended) in [(cards(40), 1), (closed, 2)] {
        let folder = folder_with(&text);
        folder.run_line("run flow.rhai").succeeds();
        folder.script(r#"read("out.sgy").write("little.sgy", #{ endian: "little" })"#).succeeds();
        folder.script(r#"traces(ones([1, 2]), #{ dt: 0.004 }).write("new.sgy")"#).succeeds();
        let code = format!(
            "
import hashlib, segyio
digest = hashlib.sha256(open('flow.rhai', 'rb').read()).hexdigest()[:12]
for name, endian in [('out.sgy', 'big'), ('little.sgy', 'little')]:
    with segyio.open(name, ignore_geometry=True, endian=endian) as f:
        assert f.ext_headers == {extended}
        assert f.trace.raw[:].tolist() == [[2, 4, 6, 8]] * 3
        assert ('ran flow.rhai sha256:' + digest).encode() in f.text[1]
with segyio.open('new.sgy', ignore_geometry=True) as f:
    assert f.ext_headers == 0 and b'ran <stdin>' in f.text[0]"
        );
        python(&folder, &code).unwrap().succeeds();
        assert_eq!(bytes(&folder, "out.sgy")[3600 + 3200..][..text.len() - 3200], text[3200..]);
    }
}

fn rsf_header(folder: &Folder, name: &str) -> String {
    String::from_utf8_lossy(&bytes(folder, name)).split_once("\x0c\x0c\x04").unwrap().0.to_owned()
}

/// Madagascar takes any word with `=` for a key, even after `#`, and stops at a line with an open quotation.
fn rsf_keys(header: &str) -> Vec<&str> {
    assert!(header.lines().all(|line| line.matches('"').count() % 2 == 0), "{header}");
    header.split_whitespace().filter_map(|word| Some(word.split_once('=')?.0)).collect()
}

const ONE_AXIS: [&str; 8] = ["n1", "o1", "d1", "label1", "unit1", "data_format", "esize", "in"];

#[test]
fn no_parameter_becomes_a_key_of_an_rsf_header() {
    let code = r#"param("n1", 9, "a"); param("in", "b"); write(ones([3]), "a.rsf")"#;
    let folder = Folder::new();
    folder.run(&["eval", code, "--in", AWKWARD]).succeeds();
    assert_eq!(rsf_keys(&rsf_header(&folder, "a.rsf")), ONE_AXIS);
    assert!(history(&folder, "a.rsf").contains(&format!("--n1 9 --in {AWKWARD_SHOWN}")));
    folder.run(&["eval", r#"read("a.rsf").shape"#]).prints("[3]");
}

#[test]
fn a_record_keeps_its_values_from_segy_through_rsf() {
    let folder = folder_with(&cards(1));
    folder.run(&["run", "flow.rhai", "--title", AWKWARD]).succeeds();
    folder.run_line("run flow.rhai --input out.sgy --output a.rsf").succeeds();
    folder.script(r#"read("a.rsf")[0].write("b.rsf")"#).succeeds();
    assert!(history(&folder, "b.rsf").starts_with(&flow_record("2.0", AWKWARD_SHOWN, "in.sgy", "out.sgy")));
    assert_eq!(rsf_keys(&rsf_header(&folder, "b.rsf")), ONE_AXIS);
}

#[test]
fn an_rsf_file_keeps_the_history_of_its_inputs_but_not_their_keys() {
    let folder = Folder::with("flow.rhai", FLOW);
    for name in ["spike", "noise"] {
        let header = format!("4.0\tsf{name}\n\n\tn1=2 n2=2 label2=\"x\" esize=0\n\x0c\x0c\x041 2 3 4");
        fs::write(folder.path(&format!("{name}.rsf")), header).unwrap();
    }
    folder
        .script(r#"for name in ["spike", "noise"] { read(`${name}.rsf`)[0].write(`${name}2.rsf`) }"#)
        .succeeds();
    folder.run_line("run flow.rhai --input noise2.rsf --output out.rsf").succeeds();
    let header = rsf_header(&folder, "out.rsf");
    assert!(header.starts_with("4.0\tsfnoise\n\n\tn1: 2 n2: 2") && !header.contains("sfspike"), "{header}");
    assert_eq!(rsf_keys(&header), ONE_AXIS);
    let history = history(&folder, "out.rsf");
    assert!(
        history.contains("<stdin>") && history.ends_with(&flow_record("2.0", "''", "noise2.rsf", "out.rsf"))
    );

    folder.script(r#"for k in 0..300 { read("out.rsf").write("out.rsf") }"#).succeeds();
    let header = rsf_header(&folder, "out.rsf");
    assert!(header.starts_with("(earlier history is left out)") && header.len() < 66 << 10);
}
