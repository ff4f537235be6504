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
