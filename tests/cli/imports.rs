//! Scripts that import one another.

use crate::{Folder, Run};

const DENOISE: &str = r#"//! Takes noise away.
import "gains" as gains;
const FLOOR = 2;
export let note = "clean";
let hidden = 1;

/// Scales, then lifts.
fn clean(x, options) {
    let o = options.with_defaults(#{ lift: global::FLOOR });
    x.gain() + o.lift
}
fn adder(k) { |x| helper(x) + k }
fn each(list, f) { list.map(|x| f.call(x)) }
private fn helper(x) { 100 * x }
"#;

fn project(main: &str) -> Folder {
    let gains = "const FLOOR = 10; fn gain(x) { x * global::FLOOR }";
    Folder::with_files(&[
        ("flows/main.rhai", main),
        ("flows/lib/denoise.rhai", DENOISE),
        ("flows/lib/gains.rhai", gains),
    ])
}

fn run(code: &str) -> Run {
    project(&format!("import \"lib/denoise\" as dn;\n{code}")).run_line("run flows/main.rhai")
}

fn run_files(files: &[(&str, &str)]) -> Run {
    Folder::with_files(files).run(&["run", files[0].0])
}

#[test]
fn an_import_is_beside_its_file_and_chains_as_methods() {
    run("print([dn::clean(1), 1.clean().clean(#{ lift: 0 }), dn::FLOOR, dn::note]);")
        .prints(r#"[12, 120, 2, "clean"]"#);
    run("fn f(x) { x.clean() + dn::clean(x) } print([1, 2].map(|x| x.f()));").prints("[24, 44]");
    project("import \"lib/gains.rhai\"; print(3.gain());").run_line("run flows/main").prints("30");
}

#[test]
fn each_file_keeps_its_own_functions_and_constants() {
    let code = "const FLOOR = -1; fn helper(x) { -x } fn gain(x) { 0 } fn with_defaults(a, b) { 0 }
        for turn in 0..3 { print([helper(1), dn::adder(5).call(1), 1.clean(), global::FLOOR]); }
        print([1, 2].each(|x| helper(x))); print([1].each(helper)); print([3].map(dn::adder)[0].call(1));";
    run(code).prints(&("[-1, 105, 12, -1]\n".repeat(3) + "[-1, -2]\n[-1]\n103"));

    let recipe =
        "fn abs(x) { \"theirs\" } fn apply(f) { [abs(-1), (-1).abs(), f.call(-1), [-1].map(abs), sqrt(4)] }";
    let main = "import \"r\" as r; fn sqrt(x) { \"mine\" } print(r::apply(|x| abs(x)));";
    run_files(&[("a.rhai", main), ("r.rhai", recipe)]).prints(r#"["theirs", "theirs", 1, ["theirs"], 2.0]"#);
    for call in ["mine(1)", "1.mine(2)"] {
        let recipe = format!("fn f() {{ {call} }}");
        run_files(&[("a.rhai", "import \"r\" as r; fn mine(x) { x } r::f();"), ("r.rhai", &recipe)])
            .fails(1, "`mine`");
    }
}

#[test]
fn a_pointer_never_strays_to_the_importer() {
    let recipe = "private fn f(x) { 1 } fn by(name) { Fn(name).call(0) } fn g(x, options) { x }
        fn shaded() { [0].map(|f| f).map(f) }";
    let with = |code| {
        let main = format!("import \"r\" as r; fn f(x) {{ 2 }} fn mine(x) {{ 2 }} print({code});");
        run_files(&[("a.rhai", &main), ("r.rhai", recipe)])
    };
    with("[r::by(\"f\"), r::by(\"cos\"), r::shaded(), [5].map(r::g)]").prints("[1, 1.0, [1], [5]]");
    with("r::by(\"mine\")").fails(1, "`mine`");
}

#[test]
fn a_method_that_two_files_offer_is_never_a_guess() {
    let with = |main| {
        run_files(&[
            ("a.rhai", main),
            ("b.rhai", "fn f(x) { 1 } fn sum(x) { 0 }"),
            ("c.rhai", "fn f(x) { 2 }"),
        ])
    };
    with("import \"b\" as b; import \"c\" as c; print(0); 0.f()").fails(1, "`f` is in both `b` and `c`");
    with("import \"b\" as b; import \"c\" as c; print(b::f(0) + 10 * c::f(0))").prints("21");
    with("import \"b\" as b; import \"b\" as again; print(0.f())").prints("1");
    with("import \"b\" as m; print(0.f()); import \"c\" as m; print(m::f(0) + 0.f())").prints("1\n4");
    let hidden = with("import \"b\" as b; print([[1, 2].sum(), b::sum(1)])");
    assert!(hidden.err.contains("calls the built-in `sum`, not the one in `b`"), "{}", hidden.err);
    hidden.prints("[3, 0]");
}

#[test]
fn a_file_runs_once_and_knows_whether_it_is_the_main_one() {
    let shared = "print(param(\"n\", 1, \"\")); fn am_i() { is_main() }
        if is_main() { param(\"input\", \"Needed only here\"); assert_close(1, 2); }";
    let main = "import \"b\" as b; import \"s\" as s; print([is_main(), s::am_i(), param(\"n\", 2, \"\")]);";
    let folder =
        Folder::with_files(&[("a.rhai", main), ("b.rhai", "import \"./s\" as s;"), ("s.rhai", shared)]);
    folder.run_line("run a.rhai --n 3").prints("1\n[true, false, 3]");
    folder.run_line("run s.rhai --input x").fails(1, "1 is not close to 2");
}

#[test]
fn a_cycle_is_shown() {
    let files =
        [("a.rhai", "import \"x/b\";"), ("x/b.rhai", "import \"c\";"), ("x/c.rhai", "import \"../x/b\";")];
    run_files(&files).fails(1, "cycle: x/b.rhai -> x/c.rhai -> x/b.rhai");
    run_files(&[("a.rhai", "print(1); import \"a\" as a;")]).fails(1, "cycle: a.rhai -> a.rhai");
}

#[test]
fn imports_nested_without_end_are_refused_and_a_ladder_of_diamonds_is_read_once() {
    let chain = |length: usize| {
        let folder = Folder::with(&format!("{length}.rhai"), "print(\"end\");");
        for step in 0..length {
            let text = format!("import \"{0}\" as a; import \"{0}\" as b;", step + 1);
            std::fs::write(folder.path(&format!("{step}.rhai")), text).unwrap();
        }
        folder.run_line("run 0.rhai")
    };
    chain(100).prints("end");
    let deep = chain(101);
    assert!(deep.err.len() < 1000);
    deep.fails(1, "nested more than 100 deep");
}

#[test]
fn a_wrong_use_is_found_before_anything_runs() {
    for (code, cause) in [
        ("dn::clen(1)", "did you mean `clean`?"),
        ("dn::clean(1, 2, 3)", "call it as dn::clean(x, [options])"),
        ("dn::helper(1)", "`helper` is private to flows/lib/denoise.rhai"),
        ("dn::hidden", "`dn` has no function or constant `hidden`"),
        ("1.dn::clean()", "a method by its own name"),
        ("import \"lib/gain\" as g;", "did you mean `lib/gains`?"),
        ("import \"gains\" as g;", "there is no flows/gains.rhai"),
        ("let name = \"lib/gains\"; import name as g;", "must be written out"),
    ] {
        let run = run(&format!("print(1); {code}"));
        assert_eq!(run.out, "");
        run.fails(1, cause);
    }
    run("clean(1)").fails(1, "call it as dn::clean(x, [options])");
    run("1.gain()").fails(1, "unknown function `gain`");
    run("nd::clean(1)").fails(1, "unknown module `nd`");
}

#[test]
fn an_error_shows_the_file_that_it_is_in() {
    let expected = "\
error: `*` cannot take a string and an integer
  flows/lib/gains.rhai:1:34
1 | const FLOOR = 10; fn gain(x) { x * global::FLOOR }
  |                                  ^
  in `gain`, called at flows/lib/denoise.rhai:10:7
  in `clean`, called at flows/main.rhai:2:5
";
    assert_eq!(run("\"a\".clean();").err, expected);
    let option = run("1.clean(#{ lif: 1 });").err;
    assert!(option.starts_with("error: clean: unknown option `lif`\n  flows/main.rhai:2:3"), "{option}");
    let closure = run("[1].each(|x| x / 0);").err;
    assert!(closure.starts_with("error: division by zero\n  flows/main.rhai:2:16"), "{closure}");
    for broken in ["let = 1;", "1 / 0;"] {
        let error = run_files(&[("a.rhai", "\nimport \"b\";"), ("b.rhai", broken)]).err;
        assert!(error.contains("\n  b.rhai:1:") && error.contains("imported at a.rhai:2:8"), "{error}");
    }
}

#[test]
fn an_imported_file_may_be_saved_in_any_usual_way_but_must_be_text() {
    let main = ("a.rhai", "import \"b\" as b; print(b::f());");
    run_files(&[main, ("b.rhai", "\u{feff}//! Doc\r\n/// Doc\r\nfn f() {\r\n  `a\r\nb`.len()\r\n}")])
        .prints("3");
    run_files(&[main, ("b.rhai", "\0\0")]).fails(1, "b.rhai is not UTF-8 text");
}

#[cfg(unix)]
#[test]
fn a_sandboxed_script_imports_only_from_its_working_directory() {
    let folder =
        Folder::with_files(&[("secret.rhai", "print(\"secret\");"), ("work/near.rhai", "print(\"near\");")]);
    std::os::unix::fs::symlink("../secret.rhai", folder.path("work/link.rhai")).unwrap();
    let import = |path: &str, flag| -> Run {
        let mut command = folder.command(&["eval", &format!("import \"{path}\";"), flag]);
        command.current_dir(folder.path("work")).output().unwrap().into()
    };
    let typed = r#"param("library", ""); import "../secret";"#;
    let mut command = folder.command(&["eval", typed, "--sandbox", "--library", "../secret.rhai"]);
    Run::from(command.current_dir(folder.path("work")).output().unwrap()).prints("secret");
    import("near", "--sandbox").prints("near");
    import("link", "--no-sandbox").prints("secret");
    for path in ["../secret", "../missing", "link", folder.path("secret").to_str().unwrap()] {
        import(path, "--sandbox").fails(1, "outside the sandbox");
    }
}

#[test]
fn a_written_file_names_the_imports_that_made_it() {
    let folder = project("import \"lib/denoise\"; traces(ones([2, 4]).clean()).write(\"a.sgy\");");
    folder.run_line("run flows/main.rhai").succeeds();
    let info = folder.run_line("info a.sgy").succeeds().out;
    assert!(info.contains("lib/denoise.rhai") && info.contains("lib/gains.rhai"), "{info}");
}
