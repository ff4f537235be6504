//! `undula doc` and `undula completions`.

use std::process::Command;

use crate::{Folder, Run};

const RECIPE: &str = r#"//! Tapers for traces.
let input = param("input", "A SEG-Y file");
throw "documenting a recipe must not run it";

/// Fades both ends. It is a cosine.
///
/// ```rhai
/// if true {
///     ones(9).taper();
/// }
/// ```
fn taper(x, options) {
    let o = with_defaults(options, #{
        ends: [0.1, 0.2], // lengths, s
        "from": "http://a // b",
        power: 2 // of the cosine
    });
}
private fn secret() {}
"#;

fn doc(name: &str) -> Run {
    Folder::with_files(&[("lib/tapers.rhai", RECIPE)]).run(&["doc", name])
}

#[track_caller]
fn shows(run: Run, parts: &[&str]) {
    let page = run.succeeds().out;
    parts.iter().for_each(|part| assert!(page.contains(part), "`{part}` is not in:\n{page}"));
}

#[test]
fn every_kind_of_function_has_a_page() {
    shows(doc("migrate"), &["migrate(data, velocity, [options])", "max_dip", "[default: 60]", "\nExample\n"]);
    shows(
        doc("rms"),
        &["rms(array, [options])", "length 1 [default: false]", "  assert_close(rms(", "stdlib/"],
    );
    shows(doc("starts_with"), &["starts_with(string, match_string)", "Example"]);
    shows(doc("print"), &["print(value)"]);
    shows(doc(".dt"), &["a property of traces", "sample interval"]);
    shows(doc("fourier"), &["Fourier transforms", "  rfft(array, [options])"]);
    shows(Folder::new().run(&["doc"]), &["Migration\n  migrate", " polyval"]);
}

#[test]
fn a_recipe_is_documented_by_its_comments() {
    let overview = "\
lib/tapers.rhai

  Tapers for traces.

Parameters
  --input  A SEG-Y file [required]

Functions
  tapers::taper(x, [options])
      Fades both ends.";
    doc("lib/tapers.rhai").prints(overview);
    let page = r#"tapers::taper(x, [options])

  Fades both ends. It is a cosine.

Options
  ends   lengths, s [default: [0.1, 0.2]]
  from   [default: "http://a // b"]
  power  of the cosine [default: 2]

Example
  if true {
      ones(9).taper();
  }"#;
    doc("lib/tapers::taper").prints(page);
    doc("lib/tapers::secret").fails(1, "unknown function `secret`");
}

#[test]
fn a_built_in_does_not_hide_an_installed_recipe() {
    let folder = Folder::with_files(&[("theirs/fft.rhai", "//! A slow transform.")]);
    folder.run_line("recipe add theirs/fft.rhai").succeeds();
    shows(folder.run_line("doc fft"), &["fft(array, [options])", "A slow transform."]);
}

#[test]
fn a_name_with_no_page_leads_to_one() {
    doc("migrte").fails(1, "did you mean `migrate`?");
    doc("aperture").fails(1, "these mention it: migrate");
    doc("imshow").fails(1, "plot(");
}

#[cfg(unix)]
#[test]
fn bash_completes_commands_flags_and_function_names() {
    let folder = Folder::new();
    std::fs::write(folder.path("undula.bash"), folder.run_line("completions bash").succeeds().out).unwrap();
    let complete = |words: &str| {
        let script = format!(
            "source undula.bash; COMP_WORDS=(undula {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _undula undula \"${{COMP_WORDS[COMP_CWORD]}}\" \"${{COMP_WORDS[COMP_CWORD - 1]}}\"; echo ${{COMPREPLY[*]}}"
        );
        Run::from(Command::new("bash").args(["-c", &script]).current_dir(folder.path(".")).output().unwrap())
    };
    complete("reci").prints("recipe");
    complete("run --device g").prints("gpu");
    complete("doc polyf").prints("polyfit");
    folder.run_line("completions cmd").fails(2, "bash");
}
