//! The electromagnetic flows in `scripts/`.

use crate::Folder;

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
