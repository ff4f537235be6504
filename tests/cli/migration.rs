//! The migration scripts in `scripts/`, and `migrate` as scripts call it.

use crate::Folder;
use crate::testing::{shared, skip};

/// A flat reflector of amplitude 1 at sample 100 and a diffractor under bin 48 at sample 150.
const SURVEY: &str = "synthetic_survey(#{ shape: 97, bin: 12.5, fold: 4, max_offset: 400, samples: 200,
    velocity: 2000, gradient: 500, reflectors: [0.4], diffractors: [#{ x: 600, time: 0.6 }] })";

fn with_survey() -> Folder {
    let folder = Folder::new();
    folder.script(&format!(r#"{SURVEY}.write("in.sgy")"#)).succeeds();
    folder
}

#[test]
fn the_demo_writes_an_image_and_a_picture_and_says_what_ran() {
    let folder = Folder::new();
    let run = folder.run_line("demo").succeeds();
    assert_eq!(folder.files(), ["image.png", "image.sgy"]);
    assert!(run.out.contains("wrote image.sgy") && run.out.contains("wrote image.png"), "{}", run.out);
    assert!(run.err.contains("migrate"), "{}", run.err);
    assert!(std::fs::read(folder.path("image.png")).unwrap().starts_with(b"\x89PNG"));
    folder.run(&["eval", r#"read("image.sgy").shape"#]).prints("[320, 600]");
}

#[test]
fn a_gradient_and_a_velocity_file_give_the_same_focused_image() {
    let folder = with_survey();
    folder.script(r#"(2000 + 500 * 0.004 * arange(200)).write("v.npy")"#).succeeds();
    folder
        .run_line("demo --input in.sgy --velocity 2000 --gradient 500 --output a.sgy --picture=")
        .succeeds();
    folder.run_line("demo --input in.sgy --velocity v.npy --output b.npy --picture=").succeeds();
    assert_eq!(folder.files(), ["a.sgy", "b.npy", "in.sgy", "v.npy"]);
    let check = r#"let image = read("a.sgy").data;
        assert_close(image, read("b.npy"));
        assert_close(image[[40..57, 100]], 1, 0.05);
        let deep = abs(image[[.., 130..]]);
        assert(deep[48].max() == deep.max());"#;
    folder.script(check).succeeds();
}

#[test]
fn every_parameter_reaches_the_migration() {
    let folder = with_survey();
    std::fs::copy(folder.path("in.sgy"), folder.path("in.dat")).unwrap();
    let line = "demo --input in.dat --format segy --velocity 2200 --aperture 300 --max_dip 50 --bin 12.5 --operator 2d \
        --antialias false --offsets 0,250,500 --stretch_mute 0.3 --origin 900,0 --step 25 --shape 10 --angle 180";
    folder.run_line(line).succeeds();
    let check = r#"let image = read("image.sgy");
        assert_close(image, read("in.sgy").migrate(2200, #{ aperture: 300, max_dip: 50, bin: 12.5, operator: "2d",
            antialias: false, offsets: [0, 250, 500], stretch_mute: 0.3,
            grid: #{ origin: [900, 0], step: [25, 25], shape: [10, 1], angle: 180 } }));
        assert_close(image[0..4]["cdpx"], [900, 900, 875, 875]);
        assert_close(image[0..4]["offset"], [125, 375, 125, 375]);"#;
    folder.script(check).succeeds();
}

#[test]
fn a_grid_may_be_a_line_of_points_with_its_own_numbering() {
    let check = format!(
        r#"let t = {SURVEY};
        let regular = t.migrate(2200, #{{ grid: #{{ origin: [500, 0], step: 25, shape: [9] }} }});
        let line = #{{ line: array([[500, 0], [700, 0]]), step: 25, first: 101, increment: 2 }};
        let image = t.migrate(2200, #{{ grid: line, method: "kirchhoff", traveltime: "straight" }});
        assert_close(image, regular, 1e-4);
        assert_close(image["iline"], 101 + 2 * arange(9));"#
    );
    Folder::new().script(&check).succeeds();
}

#[test]
fn an_array_migrates_to_an_array_on_its_axes() {
    let check = r#"let section = zeros([81, 150]).with_axes([#{ unit: "m", step: 10 }, #{ unit: "s", step: 0.004 }]);
        let phase = (PI() * 20 * (section.coords(1) - 0.3))**2;
        section[..] = (1 - 2 * phase) * exp(-phase);
        let image = section.migrate(2000, #{ max_dip: 45 });
        assert(image.axes == section.axes);
        assert_close(image[[40, 75]], 1, 0.05);"#;
    Folder::new().script(check).succeeds();
}

/// Migrates a field file, and checks the image against the input as `image` and `input`.
fn migrate_field_file(name: &str, parameters: &str, check: &str) {
    let Some(path) = shared(&format!("data/field/{name}")) else { return };
    let (folder, path) = (Folder::new(), path.to_str().unwrap());
    let words = ["demo", "--input", path].into_iter().chain(parameters.split(' '));
    folder.run(&words.collect::<Vec<_>>()).succeeds();
    assert_eq!(folder.files(), ["image.png", "image.sgy"]);
    let common = r#"let image = read("image.sgy");
        assert(image.dt == input.dt && image.shape[1] == input.shape[1]);
        let energy = mean(image**2) / mean(input**2);"#;
    folder.script(&format!("let input = read({path:?}); {common} {check}")).succeeds();
}

#[test]
fn marine_shots_migrate_onto_their_own_bins() {
    let check = r#"let midpoints = (input["sx"] + input["gx"]) / 2;
        assert(abs(min(image["cdpx"]) - min(midpoints)) < 12.5 && abs(max(image["cdpx"]) - max(midpoints)) < 12.5);
        assert(energy > 0 && energy < 1, energy);"#;
    migrate_field_file("viking_small.segy", "--velocity 1500 --gradient 200", check);
}

#[test]
fn a_stack_with_junk_coordinates_migrates_by_its_bin() {
    // The section is mostly flat, and migration keeps flat events as they are.
    let check = "assert(image.len() == input.len());
        let likeness = mean(image * input) / sqrt(mean(image**2) * mean(input**2));
        assert(likeness > 0.5 && energy > 0.25 && energy < 1.1, [likeness, energy]);";
    migrate_field_file("npra_31_81.sgy", "--velocity 2500 --bin 16.76 --aperture 1500", check);
}

#[test]
fn every_device_gives_the_same_image_of_marine_shots() {
    let Some(path) = shared("data/field/viking_small.segy") else { return };
    let folder = Folder::new();
    if folder.run_line("devices").succeeds().out.contains("No GPU adapter") {
        return skip("no GPU adapter was found");
    }
    for device in ["cpu", "gpu", "both"] {
        let line =
            format!("demo --velocity 1500 --gradient 200 --picture= --device {device} --output {device}.sgy");
        let words = line.split(' ').chain(["--input", path.to_str().unwrap()]);
        folder.run(&words.collect::<Vec<_>>()).succeeds();
    }
    let check = r#"let cpu = read("cpu.sgy");
        assert(max(cpu) > 0);
        assert_close(read("gpu.sgy"), cpu, 0.005);
        assert_close(read("both.sgy"), cpu, 0.005);"#;
    folder.script(check).succeeds();
}

#[cfg(unix)]
#[test]
fn ctrl_c_during_a_migration_leaves_no_file() {
    use std::io::{BufRead, BufReader};

    let (folder, temporary) = (with_survey(), Folder::new());
    // Minutes of work, on an image that goes to a scratch file.
    let line = "demo --input in.sgy --velocity 2000 --origin 0,0 --step 0.005 --shape 200000 \
        --device cpu --threads 1 --memory 16M";
    let mut command = folder.command(&line.split_whitespace().collect::<Vec<_>>());
    let mut child = command.env("TMPDIR", temporary.path("")).spawn().unwrap();
    let mut plan = String::new();
    BufReader::new(child.stderr.as_mut().unwrap()).read_line(&mut plan).unwrap();
    assert!(plan.starts_with("migrate: "), "{plan}");

    let run = crate::Run::after_ctrl_c(child);
    assert_eq!(run.out, "");
    run.fails(130, "interrupted");
    assert_eq!((folder.files(), temporary.files()), (vec!["in.sgy".to_owned()], vec![]));
}

#[test]
fn picks_and_a_velocity_volume_give_the_image_that_a_gradient_does() {
    let folder = with_survey();
    std::fs::write(folder.path("picks.txt"), "cdp time velocity\n1 0 2000\n1 1 2500\n97 0 2000\n97 2 3000\n")
        .unwrap();
    let volume = r#"let x = [0, 500, 1200];
        traces(2000 + 10 * arange(51) + zeros([3, 1]), #{ dt: 0.02, headers: #{ cdpx: x } }).write("v.sgy")"#;
    folder.script(volume).succeeds();
    for (velocity, name) in [("2000 --gradient 500", "a"), ("picks.txt", "b"), ("v.sgy", "c")] {
        let rest = "--input in.sgy --traveltime curved --picture=";
        folder.run_line(&format!("demo --velocity {velocity} --output {name}.npy {rest}")).succeeds();
    }
    folder
        .script(r#"for name in ["b", "c"] { assert_close(read(name + ".npy"), read("a.npy"), 1e-3) }"#)
        .succeeds();
}

#[test]
fn the_poststack_demo_collapses_its_diffractions() {
    let folder = Folder::new();
    folder.run_line("demo poststack --method stolt").succeeds();
    assert_eq!(folder.files(), ["migrated.png", "migrated.sgy"]);
    // Between the reflectors there are only diffractors, which the stack spreads over every trace.
    let check = r#"let energy = sort((read("migrated.sgy").window([0.55, 0.85]).data**2).sum(#{ axis: 1 }));
        assert(energy[-15..].sum() > 0.85 * energy.sum(), energy[-15..].sum() / energy.sum());"#;
    folder.script(check).succeeds();
}

#[test]
fn a_field_stack_keeps_its_level_reflector() {
    let Some(path) = shared("data/field/npra_31_81.sgy") else { return };
    let folder = Folder::new();
    folder.script(&format!(r#"read({path:?})[150..400].window([1.9, 2.5]).write("in.sgy")"#)).succeeds();
    for method in ["stolt", "phase_shift"] {
        let line = format!(
            "demo poststack --input in.sgy --bin 16.76 --velocity 2000 --gradient 450 --method {method}"
        );
        folder.run_line(&line).succeeds();
        let check = r#"let both = ["in.sgy", "migrated.sgy"].map(|name| read(name)[60..190].window([2.1, 2.3]));
            assert(both[0]["cdp"].to_list() == both[1]["cdp"].to_list());
            assert_close(both[1].data.mean(#{ axis: 0 }), both[0].data.mean(#{ axis: 0 }), 0.15);"#;
        folder.script(check).succeeds();
    }
}

#[test]
fn the_radar_demo_focuses_its_pipes() {
    let folder = Folder::new();
    folder.run_line("demo radar --output image.rsf").succeeds();
    let check = r#"let image = envelope(read("image.rsf"));
        for pipe in [[100, 12], [200, 19.2], [300, 14.4]] {
            let near = image[pipe[0] - 40..pipe[0] + 40];
            let peak = argmax(near);
            assert(div(peak, near.shape[1]) == 40 && abs(near.coords(1)[peak % near.shape[1]] - pipe[1]) < 0.1);
        }"#;
    folder.script(check).succeeds();
}

#[test]
fn the_dipping_beds_of_a_radar_profile_steepen() {
    let Some(path) = shared("data/field/gpr_gssi.DZT") else { return };
    let folder = Folder::new();
    // So slow a wave moves nothing, which gives the section as it was before migration.
    for (velocity, output) in [("0.0001", "before.rsf"), ("0.1", "after.rsf")] {
        let words =
            ["demo", "radar", "--input", path.to_str().unwrap(), "--velocity", velocity, "--output", output];
        folder.run(&words).succeeds();
    }
    // A bed's slope, as a dip at 0.1 m/ns, from the shift that best matches traces 8 scans apart.
    let check = r#"fn dip(part) {
            let match_at = |lag| sum(part[[..-8, ..-20]] * part[[8.., lag..lag - 20]]);
            let matches = arange(20).to_list().map(|lag| match_at.call(lag.to_int()));
            let best = argmax(matches);
            let bend = matches[best - 1] - 2 * matches[best] + matches[best + 1];
            let lag = best + (matches[best - 1] - matches[best + 1]) / (2 * bend);
            0.05 * lag * 48 / 512 / (8 * 0.02)
        }
        let before = dip(read("before.rsf")[725..850].window([19e-9, 31e-9]));
        let after = dip(read("after.rsf")[705..830].window([18.5e-9, 30e-9]));
        // The migrator's equation: the sine of the true dip is the tangent of the apparent one.
        assert(before > 0.2 && after > 1.02 * before);
        assert_close(after, tan(asin(before)), 0.02);"#;
    folder.script(check).succeeds();
}
