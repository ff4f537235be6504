//! The ground-roll and coherence demos.

use crate::Folder;
use crate::testing::shared;

#[test]
fn the_ground_roll_demo_takes_twenty_decibels_off() {
    let run = Folder::new().run_line("demo groundroll --picture=").succeeds();
    let drop = run.out.split_once("the ground roll is ").and_then(|(_, rest)| rest.split(' ').next());
    assert!(drop.unwrap().parse::<f64>().unwrap() > 20.0, "{}", run.out);
}

#[test]
fn the_ground_roll_demo_asks_for_the_spacing_of_a_field_record() {
    let Some(path) = shared("data/formats/su/ozdata16.su") else { return };
    let folder = Folder::with("in.su", std::fs::read(path).unwrap());
    folder.run_line("demo groundroll --input in.su").fails(1, "--spacing 25");
    let run = folder.run_line("demo groundroll --input in.su --spacing 25 --gain 1 --end 3").succeeds();
    assert!(run.out.contains("filtered.sgy: 48 traces") && run.out.contains("groundroll.png"), "{}", run.out);
}

#[test]
fn the_coherence_demo_keeps_a_field_cubes_headers() {
    let Some(path) = shared("data/formats/segy/f3.sgy") else { return };
    let folder = Folder::with("in.sgy", std::fs::read(path).unwrap());
    assert!(folder.run_line("demo coherence --input in.sgy").succeeds().out.contains("faults.png"));
    let script = r#"let c = read("coherence.sgy"); let t = read("in.sgy");
        assert(all(c["cdpx"] == t["cdpx"]) && all(c["iline"] == t["iline"]) && min(c) > 0 && max(c) <= 1);
        assert_close(t.to_cube().coherence().from_cube(t), c, 1e-5);"#;
    folder.script(script).succeeds();
}
