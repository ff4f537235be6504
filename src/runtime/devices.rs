//! Which processors take part in an operation.

use std::sync::{Arc, OnceLock};

use super::gpu::{Gpu, adapters};
use super::simd::Vectors;
use super::{Device, Runtime, units};
use crate::error::{Error, Result, bail};

/// About what loading a driver, opening a GPU and compiling for it take.
const SECONDS_TO_OPEN_A_GPU: f64 = 0.7;

/// An adapter, opened on first use.
pub(super) struct Candidate {
    adapter: wgpu::Adapter,
    opened: OnceLock<Result<Arc<Gpu>>>,
}

/// The processors that share one divisible job.
#[derive(Clone)]
pub struct Crew {
    pub gpus: Vec<Arc<Gpu>>,
    pub cpu: Option<Vectors>,
}

impl Runtime {
    /// The processors for divisible work that the CPU alone would do in about `cpu_seconds`.
    pub fn crew(&self, cpu_seconds: f64) -> Result<Crew> {
        let device = self.device();
        let mut gpus = Vec::new();
        for opened in self.open_gpus(cpu_seconds) {
            match opened {
                Ok(gpu) => gpus.push(gpu),
                Err(error) if device == Device::Auto => self.warn(error.message),
                Err(error) => return Err(error),
            }
        }
        match gpus.first() {
            None if matches!(device, Device::Gpu | Device::Both) => bail!(
                "no GPU adapter was found";
                hint: "install a Vulkan, Metal or DirectX 12 driver, or run with --device cpu"
            ),
            Some(gpu) if gpu.is_software => {
                self.notice(format!("{} is a software adapter, much slower than --device cpu", gpu.name));
            }
            _ => {}
        }
        Ok(Crew { gpus, cpu: (device != Device::Gpu).then(Vectors::widest) })
    }

    /// Does `work` while the GPUs that such a job would use are opened.
    pub fn while_opening_gpus<T>(&self, cpu_seconds: f64, work: impl FnOnce() -> T) -> T {
        std::thread::scope(|scope| {
            scope.spawn(|| self.open_gpus(cpu_seconds));
            work()
        })
    }

    fn open_gpus(&self, cpu_seconds: f64) -> Vec<Result<Arc<Gpu>>> {
        let device = self.device();
        let already_open = self.0.adapters.get().is_some();
        let worthwhile = cpu_seconds > if already_open { 0.05 } else { SECONDS_TO_OPEN_A_GPU };
        let most = match device {
            Device::Cpu => return Vec::new(),
            Device::Auto if !worthwhile => return Vec::new(),
            Device::Gpu => 1,
            Device::Auto | Device::Both => usize::MAX,
        };
        let open = |candidate: &Candidate| {
            let open = || Gpu::open(&candidate.adapter, self.limits(&candidate.adapter)?).map(Arc::new);
            candidate.opened.get_or_init(open).clone()
        };
        let wanted = |candidate: &&Candidate| {
            device != Device::Auto || !adapters::is_software(&candidate.adapter.get_info())
        };
        self.candidates().iter().filter(wanted).take(most).map(open).collect()
    }

    fn candidates(&self) -> &[Candidate] {
        let candidate = |adapter| Candidate { adapter, opened: OnceLock::new() };
        self.0.adapters.get_or_init(|| adapters::find().into_iter().map(candidate).collect())
    }

    fn limits(&self, adapter: &wgpu::Adapter) -> Result<wgpu::Limits> {
        let mut limits = match std::env::var("UNDULA_GPU_LIMITS").unwrap_or_default().as_str() {
            "" => adapter.limits(),
            "webgpu" => wgpu::Limits::default(),
            other => return Err(Error::unknown("UNDULA_GPU_LIMITS", other, ["webgpu"])),
        };
        if let Some(bytes) = self.0.settings.gpu_buffer_limit {
            limits.max_buffer_size = limits.max_buffer_size.min(bytes);
        }
        Ok(limits)
    }

    pub fn describe_cpu(&self, vectors: Vectors) -> String {
        format!("CPU ({}, {})", units::counted(self.threads(), "thread"), vectors.name())
    }

    /// The processors found, one to a line.
    pub fn describe_devices(&self) -> Result<String> {
        let memory = units::bytes(self.memory() as f64);
        let mut lines = vec![format!("{}: {memory} of working memory", self.describe_cpu(Vectors::widest()))];
        if self.device() == Device::Cpu {
            lines.push("No GPU was looked for, as the device is cpu".to_owned());
            return Ok(lines.join("\n"));
        }
        for Candidate { adapter, .. } in self.candidates() {
            let info = adapter.get_info();
            let kind = match info.device_type {
                wgpu::DeviceType::Cpu => "software adapter, used only with --device gpu or both",
                wgpu::DeviceType::IntegratedGpu => "integrated GPU",
                _ => "GPU",
            };
            let binding = units::bytes(self.limits(adapter)?.max_storage_buffer_binding_size as f64);
            let driver = format!("{:?}, {} {}", info.backend, info.driver, info.driver_info);
            lines.push(format!("{}: {kind}; {}; {binding} a binding", info.name, driver.trim_end()));
        }
        if lines.len() == 1 {
            lines.push("No GPU adapter was found".to_owned());
        }
        Ok(lines.join("\n"))
    }
}
