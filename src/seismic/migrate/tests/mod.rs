//! Migration from end to end, on synthetic surveys whose right image is known.

mod devices;
mod exact;
mod fourier;
mod geometry;
mod operator;
mod rays;
mod survey;

use std::sync::LazyLock;

use ndarray::{Array2, ArrayView, Dimension, Ix2};

use super::{Options, Velocity, migrate};
use crate::runtime::{Device, Runtime, Settings};
use crate::traces::Traces;
use survey::Survey;

fn runtime(device: Device) -> Runtime {
    Runtime::new(Settings { device, ..Settings::default() })
}

/// One runtime with a GPU for all tests, as opening one is slow; None, and a note, when there is no adapter.
fn gpu() -> Option<Runtime> {
    static GPU: LazyLock<Runtime> = LazyLock::new(|| runtime(Device::Gpu));
    match GPU.crew(0.0) {
        Ok(_) => Some(GPU.clone()),
        Err(error) => {
            crate::testing::skip(&format!("on the GPU, as {}", error.message));
            None
        }
    }
}

/// The CPU, and the GPU when there is one.
fn each_device() -> impl Iterator<Item = Runtime> {
    [Some(runtime(Device::Cpu)), gpu()].into_iter().flatten()
}

/// The migrated samples, `[trace, time]`.
fn image(runtime: &Runtime, data: &Traces, velocity: &Velocity, options: &Options) -> Array2<f32> {
    samples(runtime, &migrate(runtime, data, velocity, options).unwrap())
}

fn samples(runtime: &Runtime, traces: &Traces) -> Array2<f32> {
    traces.data(runtime).unwrap().cast::<f32>().unwrap().into_dimensionality::<Ix2>().unwrap().to_owned()
}

fn norm<D: Dimension>(values: ArrayView<f32, D>) -> f64 {
    values.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>().sqrt()
}

/// The relative L2 difference.
fn misfit(found: &Array2<f32>, expected: &Array2<f32>) -> f64 {
    norm((found - expected).view()) / norm(expected.view())
}
