//! What tests need from outside the project.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::runtime::{Device, Runtime, Settings};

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

/// The CPU, and a GPU if there is an adapter. Tests share the GPU, so that each shader is compiled once.
pub fn devices() -> Vec<Runtime> {
    static GPU: LazyLock<Runtime> =
        LazyLock::new(|| Runtime::new(Settings { device: Device::Gpu, ..Settings::default() }));
    let cpu = Runtime::new(Settings { device: Device::Cpu, ..Settings::default() });
    [cpu].into_iter().chain(if_it_opens(GPU.clone())).collect()
}

/// A GPU of the test's own, whose bindings hold only so many bytes.
pub fn small_gpu(bytes: u64) -> Option<Runtime> {
    if_it_opens(Runtime::new(Settings {
        device: Device::Gpu,
        gpu_buffer_limit: Some(bytes),
        ..Settings::default()
    }))
}

fn if_it_opens(runtime: Runtime) -> Option<Runtime> {
    runtime.required_gpu().inspect_err(|error| skip(&error.message)).ok().map(|_| runtime)
}
