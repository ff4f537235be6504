//! A script's parameters on the command line.

use crate::Folder;

const SCRIPT: &str = r#"//! Shows its parameters.
//! A second line.
let input = param("input", "A file");
print([input, param("count", 3, "How many"), param("max_dip", 60.0, "Degrees"),
    param("taper", false, "Whether to taper"), param("edges", [0, 1.5], "Class edges")]);
"#;

fn run(words: &str) -> crate::Run {
    Folder::with("a.rhai", SCRIPT).run_line(&format!("run a.rhai {words}"))
}

#[test]
fn each_takes_the_type_of_its_default() {
    run("--input 7").prints(r#"["7", 3, 60.0, false, [0, 1.5]]"#);
    run("--input a --count 4 --max_dip 45 --taper true --edges 1,2.5")
        .prints(r#"["a", 4, 45.0, true, [1, 2.5]]"#);
}

#[test]
fn values_may_be_negative_or_joined_to_their_flag() {
    run("--input -5 --count -4 --max-dip -1e-3 --edges -1,-2")
        .prints(r#"["-5", -4, -0.001, false, [-1, -2]]"#);
    run("--taper --input=--a=b --count=1 --count=2 --edges=[]").prints(r#"["--a=b", 2, 60.0, true, []]"#);
}

#[test]
fn host_flags_may_stand_among_them() {
    run("--threads 1 --input a --quiet --memory=1G --count 9 --device cpu")
        .prints(r#"["a", 9, 60.0, false, [0, 1.5]]"#);
}

#[test]
fn a_wrong_one_is_refused_before_the_script_starts() {
    for (words, cause) in [
        ("", "--input"),
        ("--input", "a value is required"),
        ("--input --count 3", "a value is required"),
        ("--input a --cuont 3", "a similar argument exists: '--count'"),
        ("--input a --count 2.5", "expected an integer"),
        ("--input a --max_dip steep", "expected a number"),
        ("--input a --max_dip nan", "expected a number"),
        ("--input a --taper maybe", "expected true or false"),
        ("--input a --edges 1,,2", "expected numbers"),
        ("--input a stray", "unexpected argument 'stray'"),
    ] {
        let run = run(words);
        assert_eq!(run.out, "");
        run.fails(2, cause);
    }
}

#[test]
fn help_describes_the_script_without_running_it() {
    let help = run("--help").succeeds().out;
    assert!(help.starts_with("Shows its parameters.\nA second line.\n"), "{help}");
    for part in
        ["undula run a.rhai --input <TEXT>", "--max_dip <NUMBER>", "Degrees [default: 60.0]", "--device"]
    {
        assert!(help.contains(part), "{help}");
    }
    assert!(!help.contains("60.0, false"));
    assert_eq!(Folder::with("a.rhai", SCRIPT).run_line("run --help a.rhai").succeeds().out, help);
}

#[test]
fn a_declaration_that_cannot_be_read_ahead_is_refused() {
    for (script, cause) in [
        (r#"let d = 1; param("a", d, "Help")"#, "must be literals"),
        (r#"param("a", 1 + 1, "Help")"#, "must be literals"),
        (r#"param("a", 1)"#, "must be literals"),
        (r#"if true { param("a", 1, "Help") }"#, "inside a block"),
        (r#"param("a_b", 1, "Help"); param("a-b", 2, "Help")"#, "declared twice"),
        (r#"param("two words", 1, "Help")"#, "cannot be typed as a flag"),
        (r#"param("device", "cpu", "Help")"#, "`--device` belongs to undula"),
        (r#"param("checkpoint", "", "Help")"#, "`--checkpoint` belongs to undula"),
    ] {
        let run = Folder::new().script(&format!("print(1); {script}"));
        assert_eq!(run.out, "");
        run.fails(1, cause);
    }
}
