//! What tests need from outside the project.

use std::io::Write;
use std::path::{Path, PathBuf};

/// Says that a test cannot run here. In CI, where everything is installed, that is a failure.
pub fn skip(reason: &str) {
    let thread = std::thread::current();
    let test = thread.name().unwrap_or("a test");
    assert!(std::env::var_os("CI").is_none(), "{test} cannot run: {reason}");
    // Written directly, since the test harness hides what `eprintln!` prints.
    let _ = writeln!(std::io::stderr(), "skipped {test}: {reason}");
}

/// A path in the folder of public test files, which is not part of the project.
pub fn shared(relative: &str) -> Option<PathBuf> {
    let beside = || Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("shared");
    let path = std::env::var_os("UNDULA_TEST_FILES").map_or_else(beside, PathBuf::from).join(relative);
    if !path.exists() {
        skip(&format!("{} is absent", path.display()));
        return None;
    }
    Some(path)
}
