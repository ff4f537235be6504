//! The comparisons with NumPy and SciPy in `tests/parity/`.

use std::process::Command;

use crate::testing::skip;
use crate::{Folder, Run};

fn compare_on(device: &str) {
    let probe = Command::new("python3").args(["-c", "import numpy, scipy"]).output();
    if !probe.is_ok_and(|probe| probe.status.success()) {
        return skip("python3 with numpy and scipy is not installed");
    }
    let mut python = Command::new("python3");
    python.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/parity/run.py"));
    python.args(["--undula", env!("CARGO_BIN_EXE_undula"), "--device", device]);
    let run = Run::from(python.output().unwrap());
    assert_eq!(run.status, Some(0), "\n{}{}", run.out, run.err);
}

#[test]
fn the_cpu_agrees_with_numpy_and_scipy() {
    compare_on("cpu");
}

#[test]
fn the_gpu_agrees_with_numpy_and_scipy() {
    if Folder::new().run_line("devices").succeeds().out.contains("No GPU adapter") {
        return skip("no GPU adapter was found");
    }
    compare_on("gpu");
}
