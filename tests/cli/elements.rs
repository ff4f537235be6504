//! The warnings and the demos of finite elements and radiation.

use crate::Folder;

fn warns(script: &str, text: &str) {
    let run = Folder::new().script(script).succeeds();
    assert!(run.err.contains("warning: ") && run.err.contains(text), "{}", run.err);
}

#[test]
fn a_sliver_that_forces_a_tiny_step_is_placed() {
    let script = "let nodes = [[0, 0], [3, 0], [3, 3], [0, 3], [1.5, 0.003], [6, 0], [6, 3], [9, 0], [9, 3]];
        let triangles = [[0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4], [1, 5, 6], [1, 6, 2], [5, 7, 8], [5, 8, 6]];
        maxwell(mesh(nodes, triangles));";
    warns(script, "the sliver at (1.5, 0.001), 3 m long and 0.003 m high, forces a step");
}

#[test]
fn a_pml_that_will_echo_says_why() {
    warns(
        "maxwell(mesh([#{ rectangle: [[0, 0], [2, 2]] }], #{ size: 0.2 }), #{ pml: 0.2 });",
        "the size of its elements",
    );
    warns("maxwell(mesh([#{ disc: [0, 0], radius: 1 }], #{ size: 0.1 }), #{ pml: 0.4 });", "does not reach");
}

#[test]
fn a_far_field_warns_only_if_the_run_is_unfinished() {
    let script = |seconds: f64| {
        format!(
            "let sim = maxwell(ones([30, 30]), #{{ spacing: 0.005 }}).add_source([0.07, 0.08], ricker(2e9));
            sim.add_monitor(2e9).run({seconds}).far_field(2e9);"
        )
    };
    warns(&script(1.2e-9), "have not died away");
    assert_eq!(Folder::new().script(&script(3e-9)).succeeds().err, "");
}

#[test]
fn a_receiver_outside_a_plane_wave_is_named() {
    let script = "let sim = maxwell(ones([20, 20]), #{ spacing: 0.1 }).add_receivers([[1, 1], [0, 1]]);
        sim.add_plane_wave(ricker(1e8)).fdtd_step().record();";
    warns(script, "the receiver at [0, 1] is too near the PML");
}

/// The number before the first "%" after `words`.
fn percentage(out: &str, words: &str) -> f64 {
    out.split(words).nth(1).and_then(|rest| rest.split('%').next()?.parse().ok()).expect(out)
}

#[test]
fn the_demos_agree_with_their_closed_forms() {
    let folder = Folder::new();
    let out = folder.run_line("demo linesource").succeeds().out;
    assert!(percentage(&out, "the trace is ") < 1.0, "{out}");
    let out = folder.run_line("demo cylinder --cells 20").succeeds().out;
    assert!(percentage(&out, "the mesh is ") < 2.0, "{out}");
    assert!(folder.path("linesource.png").exists() && folder.path("cylinder.png").exists());
}
