//! Keeps docs/functions.md true to the catalogue, and the catalogue's examples true to the functions.

use std::fmt::Write;
use std::path::Path;

use super::bindings::{self, TOPICS};
use super::{Interpreter, Source, on_large_stack};
use crate::runtime::{Device, Runtime, Settings};

const INTRODUCTION: &str = "\
# Functions

Every function also chains as a method: `write(t, path)` is `t.write(path)`. Brackets mark what may be left out.
`options` is one map, such as `#{ aperture: 3000 }`, in which `()` stands for the default.
[The language](language.md) covers operators, indexing, and Rhai's own functions for strings, lists and maps.

This page is made from the definitions in `src/script/bindings/` by `UNDULA_UPDATE_DOCS=1 cargo test reference`.
";

fn page() -> Result<String, std::fmt::Error> {
    let mut page = INTRODUCTION.to_owned();
    for topic in TOPICS {
        writeln!(page, "\n## {}", topic.title)?;
        if !topic.properties.is_empty() {
            writeln!(page, "\n| property | of | meaning |\n|---|---|---|")?;
        }
        for property in topic.properties {
            writeln!(page, "| `.{}` | {} | {} |", property.name, property.owner.kind, property.doc)?;
        }
        for function in topic.functions {
            writeln!(page, "\n### `{}`\n\n{}", function.usage(), function.doc)?;
            if !function.options.is_empty() {
                writeln!(page, "\n| option | default | meaning |\n|---|---|---|")?;
            }
            for [name, default, meaning] in function.options {
                writeln!(page, "| `{name}` | {default} | {meaning} |")?;
            }
            let lines: Vec<&str> = function.example.lines().map(str::trim).collect();
            writeln!(page, "\n```rhai\n{}\n```", lines.join("\n"))?;
        }
    }
    Ok(page)
}

#[test]
fn the_page_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/functions.md");
    let page = page().unwrap();
    if std::env::var_os("UNDULA_UPDATE_DOCS").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    let saved = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(saved == page, "docs/functions.md is stale: run UNDULA_UPDATE_DOCS=1 cargo test reference");
}

#[test]
fn every_function_has_a_doc_and_an_example_that_runs() {
    let folder = tempfile::tempdir().unwrap();
    let runtime = Runtime::new(Settings { device: Device::Cpu, ..Settings::default() });
    for function in bindings::functions() {
        let name = function.name();
        assert!(function.doc.ends_with('.'), "{name} has no doc");
        assert!(function.example.contains(&format!("{name}(")), "{name} has no example");
        // Tests share one working directory, so the examples' files go elsewhere.
        let moved = format!("{:?}", folder.path().join("example"));
        let example = function.example.replace("\"example", moved.trim_end_matches('"'));
        let outcome = on_large_stack(|| {
            let mut interpreter = Interpreter::new(&runtime, |_| {});
            interpreter.compile(&Source::new(name, &example)).and_then(|script| interpreter.run(script))
        });
        outcome.unwrap().unwrap_or_else(|diagnostic| panic!("{diagnostic}"));
    }
}
