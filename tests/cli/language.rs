//! The scripts in `language/`. A line `// --- name` starts a case, which is run by itself and must succeed
//! unless it has an `// error:` line. That, `// hint:` and `// warning:` give part of the text, `// at:` what the
//! carets underline, and `// prints:` each line of the output.

use crate::{Folder, Run};

macro_rules! scripts {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            check(include_str!(concat!("language/", stringify!($name), ".rhai")));
        }
    )*};
}

scripts!(
    arrays,
    calls,
    elements,
    filters,
    fourier,
    gathers,
    kernels,
    limits,
    linear,
    maxwell,
    meshes,
    messages,
    migration,
    models,
    movies,
    numbers,
    ordering,
    pictures,
    signal,
    simulations,
    spatial,
    traces,
    velocity
);

pub fn check(file: &str) {
    let (folder, mut failures) = (Folder::new(), String::new());
    for case in file.split("// --- ").skip(1) {
        let code = case.lines().skip(1).filter(|line| !line.starts_with("// "));
        let run = folder.script(&code.collect::<Vec<_>>().join("\n"));
        if !holds(case, &run) {
            failures += &format!("\n--- {case}gave status {:?}:\n{}{}", run.status, run.out, run.err);
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

fn holds(case: &str, run: &Run) -> bool {
    let expected = |tag| case.lines().filter_map(move |line| line.strip_prefix(tag));
    let after = |label| run.err.split_once(label).map_or("", |(_, rest)| rest);
    let message = after("error: ").lines().next().unwrap_or_default();
    let leaks_rust = ["undula::", "rhai::", "alloc::", "core::", "ImmutableString", "__of_file", "anon$"];
    run.status == Some(expected("// error: ").count().min(1) as i32)
        && expected("// error: ").all(|text| message.contains(text))
        && expected("// hint: ").all(|text| after("\nhint: ").contains(text))
        && expected("// warning: ").all(|text| after("warning: ").contains(text))
        && expected("// at: ").all(|text| underlined(&run.err).as_deref() == Some(text))
        && expected("// prints: ").eq(run.out.lines())
        && !leaks_rust.iter().any(|path| run.err.contains(path))
}

fn underlined(diagnostic: &str) -> Option<String> {
    let mut lines = diagnostic.lines().skip_while(|line| !line.starts_with("error: ")).skip(2);
    let (quoted, carets) = (lines.next()?, lines.next()?);
    Some(quoted.chars().zip(carets.chars()).filter(|pair| pair.1 == '^').map(|pair| pair.0).collect())
}

#[test]
fn an_error_shows_its_message_place_line_and_hint() {
    let script =
        "let survey = synthetic_survey(#{ shape: 8 });\nsurvey\n    .migrate(2000, #{ apperture: 500 });\n";
    let run = Folder::with("flow.rhai", script).run_line("run flow.rhai");
    let expected = "\
error: migrate: unknown option `apperture`
  flow.rhai:3:6
3 |     .migrate(2000, #{ apperture: 500 });
  |      ^^^^^^^
hint: did you mean `aperture`?
";
    assert_eq!((run.status, run.err.as_str()), (Some(1), expected));
}

#[test]
fn an_error_in_a_function_shows_the_calls_that_led_there() {
    let run = Folder::new().script("fn inner(x) { x / 0 }\nfn outer(x) { x.inner() }\nouter(1);");
    let expected = "\
error: division by zero
  <stdin>:1:17
1 | fn inner(x) { x / 0 }
  |                 ^
  in `inner`, called at <stdin>:2:17
  in `outer`, called at <stdin>:3:1
";
    assert_eq!(run.err, expected);
}

#[test]
fn a_script_runs_the_same_with_a_byte_order_mark_crlf_or_a_shebang() {
    let script = "//! Café.\nlet text = `a\nb`;\nprint(text.len());\n\tmissing;\n";
    let run = |text: &str| Folder::with("a.rhai", text).run_line("run a.rhai");
    let clean = run(script);
    assert_eq!(clean.out, "3\n");
    assert!(clean.err.contains("a.rhai:5:2"), "{}", clean.err);
    let windows = format!("\u{feff}{}", script.replace('\n', "\r\n"));
    for saved in [windows, script.replace("//! Café.", "#!/usr/bin/env -S undula run")] {
        let other = run(&saved);
        assert_eq!((other.out, other.err), (clean.out.clone(), clean.err.clone()));
    }
}

#[test]
fn a_file_that_is_not_utf8_text_is_refused() {
    let utf16: Vec<u8> = "\u{feff}print(1)".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [utf16, vec![0; 4000], b"// caf\xe9".to_vec()] {
        Folder::with("a.rhai", bytes).run_line("run a.rhai").fails(1, "a.rhai is not UTF-8 text");
    }
    Folder::with("a.sgy", vec![b' '; 17 << 20]).run_line("run a.sgy").fails(1, "larger than 16 MiB");
}

#[test]
fn a_script_nested_thousands_deep_is_refused_in_a_short_message() {
    let pairs = [
        ("(", ")"),
        ("[", "]"),
        ("{", "}"),
        ("- ", ""),
        ("|| ", ""),
        ("`${", "}`"),
        ("", "+1"),
        ("", ".f()"),
    ];
    for (open, close) in pairs {
        let run = Folder::new().script(&format!("{}1{}", open.repeat(20_000), close.repeat(20_000)));
        assert!(run.err.len() < 1000, "{open}{close}");
        run.fails(1, "nested more than 200 deep");
    }
}

#[test]
fn a_list_of_arrays_that_grows_without_end_stops_before_the_memory_does() {
    let script = "let one = randn(1e6); let same = pad([], 1000, one); let all = []; loop { all.push(compute(one + 1)); }";
    let folder = Folder::new();
    let mut command = folder.command(&["eval", script, "--device", "cpu"]);
    let run = Run::from(command.env("SLURM_MEM_PER_NODE", "256").output().unwrap());
    run.fails(1, "`all`: the arrays in a list or map may take 192 MiB at most");
}

#[test]
fn the_stack_holds_the_deepest_expression_in_the_deepest_call() {
    for (open, close, count) in [("{ 1; ", "}", 90), ("- ", "", 180), ("abs(", ")", 60)] {
        let body = format!("{}f(x){}", open.repeat(count), close.repeat(count));
        Folder::new()
            .script(&format!("fn f(x) {{ {body} }} f(1)"))
            .fails(1, "calls are nested more than 500 deep");
    }
}

#[test]
fn a_place_too_far_to_count_is_not_shown_as_another() {
    let script = format!("let a = 1;{}a.nope()", "\n".repeat(70_000));
    Folder::with("tall.rhai", script).run_line("run tall.rhai").fails(1, "at or after tall.rhai:65535");
}
