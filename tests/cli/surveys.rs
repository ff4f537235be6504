//! Models and records that follow other programs' conventions.

use crate::Folder;

#[test]
fn a_model_on_its_side_is_warned_of() {
    let warnings = Folder::new().script("acoustic(model([9, 7], 10, 2000).transpose());").succeeds().err;
    assert!(warnings.contains("first axis is `z`"), "{warnings}");
}

#[test]
fn a_sources_elevation_is_warned_of_unless_it_repeats_its_depth() {
    for (elevation, is_warned_of) in [(0, false), (-20, false), (15, true)] {
        let script = format!(
            r#"let sim = acoustic(model([12, 12], 10, 2000), #{{ pml: 2 }});
            let data = sim.shots([50, 20], ricker(15), 0.01, #{{ offsets: [50, 0] }});
            data["selev"] = {elevation};
            data.rtm(sim, ricker(15));"#
        );
        assert_eq!(Folder::new().script(&script).succeeds().err.contains("`selev`"), is_warned_of);
    }
}
