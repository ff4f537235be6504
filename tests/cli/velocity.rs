//! Velocity analysis of field records.

use crate::Folder;
use crate::testing::shared;

#[test]
fn a_land_gather_is_picked_at_its_known_velocities() {
    let Some(path) = shared("data/field/cdp700.su") else { return };
    let script = format!(
        "let gather = read({path:?});
        let velocity = gather.pick_velocity(#{{ range: [2000, 5500] }}).velocity_field(gather[0]).data[0];
        assert_close(velocity.take([400, 750]), [3100, 4200], 0.04);"
    );
    Folder::new().script(&script).succeeds();
}

#[test]
fn picking_warns_of_a_low_fold() {
    let Some(path) = shared("data/field/viking_small.segy") else { return };
    let run = Folder::new().script(&format!("read({path:?}).pick_velocity(#{{ every: 60 }});"));
    assert!(run.err.contains("a fold of 4 is too little"), "{}", run.err);
}

#[test]
fn picks_that_may_not_fit_the_traces_are_warned_of() {
    for (columns, warning) in [
        ("time: [10, 45], velocity: [1500, 2000]", "the picks lie from 10 to 45 s"),
        ("cdp: [0, 50], time: 1, velocity: [1500, 2000]", "every trace has 0 in `cdp`"),
    ] {
        let traces = "traces(ones([2, 20]), #{ dt: 0.1, headers: #{ offset: 5 } })";
        let run = Folder::new().script(&format!("{traces}.nmo(picks(#{{ {columns} }}));"));
        assert!(run.err.contains(warning), "{}", run.err);
    }
}

#[test]
fn a_velocity_that_fits_the_data_or_its_image_badly_is_warned_of() {
    let renumbered = "migrate(p, #{ grid: #{ origin: [0, 0], step: 12.5, shape: 5, first: 100 } })";
    for (step, warning) in [
        ("nmo(p)", "covers only 12% of the traces"),
        ("migrate(p)", "the velocity covers only"),
        (renumbered, "the image is numbered otherwise than the data"),
    ] {
        let run = Folder::new().script(&format!(
            "let p = picks(#{{ cdp: [1, 5], time: 0, velocity: [1800, 2200] }});
            synthetic_survey(#{{ shape: 40, fold: 2, samples: 20 }}).{step};"
        ));
        assert!(run.err.contains(warning), "{}", run.err);
    }
}

#[test]
fn the_shots_demo_says_which_parameter_supplies_missing_geometry() {
    let folder = Folder::new();
    for (headers, advice) in [("cdp: [1, 2]", "add --layout"), ("offset: [5, 9]", "add --bin")] {
        let script =
            format!("traces(ones([2, 9]), #{{ dt: 0.004, headers: #{{ {headers} }} }}).write(\"in.sgy\");");
        folder.script(&script).succeeds();
        let run = folder.run_line("demo shots --input in.sgy");
        assert!(run.err.contains(&format!("hint: {advice}")), "{}", run.err);
    }
}
