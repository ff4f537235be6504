//! The electromagnetic flows in `scripts/`, and what needs more than a script to test.

use crate::simulations::has_gpu;
use crate::{Folder, Run};

/// The number that follows `words` in what a demo prints.
fn figure(line: &str, words: &str) -> f64 {
    let out = Folder::new().run_line(line).succeeds().out;
    let rest = out.split_once(words).expect(&out).1;
    rest.split([' ', '%']).next().unwrap().parse().unwrap()
}

#[test]
fn the_migrated_bscan_finds_the_top_of_the_pipe() {
    let depth = figure("demo bscan --device cpu", "the top of the pipe is ");
    assert!((depth - 0.08).abs() < 0.005, "{depth}");
}

#[test]
fn the_dipole_follows_the_exact_field() {
    let line = "demo dipole --device cpu --cells 24 --away 0.008,0.006,0.004 --sigma 0.1 --delta 1";
    let percent = figure(line, "differs from the exact field by ");
    assert!(percent < 2.0, "{percent}");
}

#[test]
fn three_dimensions_fit_the_eight_buffers_of_webgpu_and_still_notice_an_overflow() {
    let script = r#"
        let shot = |strength| maxwell(model([6, 5, 7], 0.002, 2), #{ pml: 2 })
            .add_source([0.004, 0.004, 0.005], [0, 0, strength]).add_receivers([0.008, 0.006, 0.007]);
        let expected = shot.call(1).fdtd_step(20).record();
        set_device("gpu");
        assert_close(shot.call(1).fdtd_step(20).record(), expected, 1e-4);
        shot.call(1e36).fdtd_step(20).record();"#;
    if has_gpu() {
        let folder = Folder::with("a.rhai", script);
        let mut command = folder.command(&["run", "a.rhai", "--device", "cpu"]);
        Run::from(command.env("UNDULA_GPU_LIMITS", "webgpu").output().unwrap())
            .fails(1, "diverged at step 2");
    }
}

#[test]
fn a_picture_follows_the_source_component_in_3d_and_the_order_of_the_axes() {
    let folder = Folder::new();
    let script = r#"
        let solid = maxwell(model([6, 6, 6], 0.002, 1), #{ pml: 0 });
        solid.add_source([0.006, 0.005, 0.006], ricker(5e9), #{ component: "ey" }).fdtd_step(40);
        solid.plot("usual.png", #{ size: 200 });
        solid.plot("named.png", #{ size: 200, component: "ey" });
        for way in [["xy.png", "x", "y", [8, 4], [7, 1]], ["yx.png", "y", "x", [4, 8], [1, 7]]] {
            let axes = [way[1], way[2]].map(|label| #{ label: label, unit: "mm" });
            maxwell(ones(way[3]).with_axes(axes)).add_receivers(way[4]).plot(way[0], #{ size: 200 });
        }"#;
    folder.script(script).succeeds();
    let picture = |name| std::fs::read(folder.path(name)).unwrap();
    assert!(picture("usual.png") == picture("named.png"));
    assert!(picture("xy.png") == picture("yx.png"));
}
