//! What tests share.

mod outside;

use std::sync::LazyLock;

pub use outside::{shared, skip};

use crate::runtime::{Device, Runtime, Settings};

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
