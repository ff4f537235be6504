//! Kernels, with a GPU and without.

use crate::testing::skip;
use crate::{Folder, Run, language};

fn has_gpu() -> bool {
    let found = Folder::new().run(&["eval", "has_gpu()"]).succeeds().out.trim() == "true";
    if !found {
        skip("no GPU adapter was found");
    }
    found
}

#[test]
fn launches() {
    if has_gpu() {
        language::check(include_str!("language/launches.rhai"));
    }
}

#[test]
fn the_examples_in_the_manual_run() {
    let page = include_str!("../../docs/kernels.md");
    let examples: Vec<_> =
        page.split("```rhai").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert_eq!(examples.len(), 3);
    if has_gpu() {
        Folder::new().script(&examples.concat()).succeeds();
    }
}

#[test]
fn the_coulomb_demo_agrees_with_itself_and_with_the_closed_form() {
    // 100 nC at 0.5 m gives 1797.5 V, and 599.2 V at the corners, which are 1.5 m away.
    let folder = Folder::with("one.txt", "0 0 100\n0 0 0\n");
    let run = |device: &str| {
        folder
            .run_line(&format!("demo coulomb --charges one.txt --height 0.5 --points 21 --device {device}"))
            .succeeds()
    };
    let out = run("cpu").out;
    assert!(out.contains("from 599 V to 1798 V") && out.contains("left out the kernel"), "{out}");
    assert!(folder.path("coulomb.png").exists());
    if has_gpu() {
        assert!(run("auto").out.contains("the kernel agrees"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_adapter_a_launch_says_so() {
    let folder = Folder::new();
    let script =
        r#"print(has_gpu()); kernel("fn main(i: i32) -> f32 { return 1; }").launch(#{}, #{ shape: 1 })"#;
    let mut command = folder.command(&["eval", script]);
    command
        .env("VK_DRIVER_FILES", folder.path("none.json"))
        .env("VK_ICD_FILENAMES", folder.path("none.json"));
    let run = Run::from(command.output().unwrap());
    assert_eq!(run.out, "false\n");
    run.fails(1, "launch: no GPU adapter was found");
}
