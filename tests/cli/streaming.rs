//! A survey several times the size of `--memory` gives what it gives in memory.

use crate::Folder;

#[test]
fn gathers_and_stacks_spill_to_scratch_files_and_change_nothing() {
    let script = r#"
        let ramp = arange(3000).reshape([-1, 1]) + ones(300);
        let row = arange(3000, #{ dtype: "int64" });
        traces(ramp, #{ dt: 0.004, headers: #{ fldr: div(row, 500), cdp: 1000 - row % 1000 } }).write("in.sgy");
        let t = read("in.sgy");
        let stacked = t.map_gathers("fldr", |shot| shot - shot["fldr"][0] * 500).stack();
        // Every cdp has three traces, at one place in their shots.
        assert_close(stacked.data, (arange(999, -1, -1) % 500 + 1).reshape([-1, 1]) * ones(300), 0.0);
    "#;
    Folder::with("a.rhai", script).run_line("run a.rhai --memory 1M --device cpu").succeeds();
}
