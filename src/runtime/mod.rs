//! Devices, threads, memory, files, progress and interruption: what every operation runs on.

pub mod allocation;
mod blocks;
mod cache;
pub mod checkpoint;
mod devices;
pub mod draft;
pub mod files;
pub mod gpu;
mod ledger;
pub mod memory;
mod patterns;
mod provenance;
pub mod queue;
mod report;
mod sandbox;
pub mod screen;
pub mod simd;
pub mod span;
pub mod units;

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use crate::error::{Error, Result, one_of};
pub use cache::Cache;
pub use devices::Crew;
pub use ledger::Account;
pub use provenance::{Preamble, Provenance};
#[cfg(test)]
pub use report::listening::Heard;
pub use report::{DeviceShare, Event, Progress, Reporter, Timing};

/// Where operations run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Device {
    /// Whatever is fastest, and never a software adapter.
    #[default]
    Auto,
    /// Never touches a GPU driver.
    Cpu,
    /// Every operation that has a GPU kernel runs there, even on a software adapter.
    Gpu,
    /// Divisible work is shared by every GPU and the CPU.
    Both,
}

impl Device {
    const NAMES: [(&str, Self); 4] =
        [("auto", Self::Auto), ("cpu", Self::Cpu), ("gpu", Self::Gpu), ("both", Self::Both)];

    pub(crate) fn names() -> [&'static str; 4] {
        Self::NAMES.map(|(name, _)| name)
    }

    pub(crate) fn named(name: &str) -> Result<Self> {
        one_of("device", name, &Self::NAMES)
    }
}

/// As `--device` takes it.
impl std::fmt::Display for Device {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(Self::NAMES.iter().find(|(_, device)| device == self).map_or("", |(name, _)| name))
    }
}

#[derive(Clone, Default)]
pub struct Settings {
    pub device: Device,
    /// By default, one for each core that the process may use.
    pub threads: Option<usize>,
    /// Bytes of samples to hold at once; by default half of what the process may use.
    pub memory: Option<u64>,
    /// Bytes of one array, when that is to be less than the process may use.
    pub array_limit: Option<u64>,
    /// The largest GPU buffer to ask for, when that is less than the adapter allows.
    pub gpu_buffer_limit: Option<u64>,
    /// A failure to bring about; by default what `UNDULA_GPU_FAULT` asks for.
    pub gpu_fault: Option<gpu::Fault>,
    /// Receives notices, warnings, progress and timings; without one they are dropped.
    pub reporter: Option<Arc<dyn Reporter>>,
}

/// A cheap handle to one engine's resources. Each is set up on first use.
#[derive(Clone)]
pub struct Runtime(Arc<Shared>);

struct Shared {
    settings: Settings,
    allocation: allocation::Allocation,
    ledger: Arc<OnceLock<ledger::Ledger>>,
    device: Mutex<Device>,
    interrupted: Arc<AtomicBool>,
    pool: Arc<OnceLock<Result<rayon::ThreadPool>>>,
    threads: OnceLock<usize>,
    memory: OnceLock<u64>,
    adapters: Arc<OnceLock<Vec<devices::Candidate>>>,
    best_gpu: devices::BestGpu,
    cache: Cache,
    /// The notices and warnings that are given only once, and have been.
    said: Mutex<HashSet<String>>,
    sandbox: Arc<Mutex<sandbox::Sandbox>>,
    origins: Arc<Mutex<provenance::Origins>>,
    checkpoint: OnceLock<checkpoint::Checkpoint>,
}

impl Default for Runtime {
    fn default() -> Self {
        Self::new(Settings::default())
    }
}

impl Runtime {
    pub fn new(settings: Settings) -> Self {
        Self(Arc::new(Shared {
            device: Mutex::new(settings.device),
            settings,
            allocation: allocation::Allocation::of_this_process(),
            ledger: Arc::default(),
            interrupted: Arc::default(),
            pool: Arc::default(),
            threads: OnceLock::new(),
            memory: OnceLock::new(),
            adapters: Arc::default(),
            best_gpu: devices::BestGpu::default(),
            cache: Cache::new(64),
            said: Mutex::default(),
            sandbox: Arc::default(),
            origins: Arc::default(),
            checkpoint: OnceLock::new(),
        }))
    }

    pub fn device(&self) -> Device {
        let wanted = *lock(&self.0.device);
        self.granted_device(wanted)
    }

    pub fn set_device(&self, device: Device) {
        *lock(&self.0.device) = device;
    }

    pub fn threads(&self) -> usize {
        *self.0.threads.get_or_init(|| self.granted_threads())
    }

    /// Plans and tables for the CPU.
    pub fn cache(&self) -> &Cache {
        &self.0.cache
    }

    /// Runs `work` with this engine's threads as rayon's pool.
    pub fn parallel<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        let pool = self.0.pool.get_or_init(|| {
            let threads = self.threads();
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
            pool.map_err(|cause| Error::new(format!("cannot start {threads} threads: {cause}")))
        });
        pool.as_ref().map_err(Error::clone)?.install(work)
    }

    /// Bytes of samples that an operation may hold at once.
    pub fn memory(&self) -> u64 {
        *self.0.memory.get_or_init(|| self.granted_memory())
    }

    /// Bytes that the machine, cgroup or Slurm job allows, or the host: the bound on anything that cannot stream.
    pub fn allowed_memory(&self) -> u64 {
        memory::allowed().min(self.0.settings.array_limit.unwrap_or(u64::MAX))
    }

    /// Asks the running operation to stop. Any thread may call it.
    pub fn interrupt(&self) {
        self.0.interrupted.store(true, Ordering::Relaxed);
    }

    /// What [`Self::interrupt`] sets, for a holder that must not keep a whole engine alive.
    pub fn interruption(&self) -> Arc<AtomicBool> {
        self.0.interrupted.clone()
    }

    pub fn clear_interrupt(&self) {
        self.0.interrupted.store(false, Ordering::Relaxed);
    }

    /// Long loops call this several times a second.
    pub fn check_interrupt(&self) -> Result<()> {
        if self.0.interrupted.load(Ordering::Relaxed) { Err(Error::interrupted()) } else { Ok(()) }
    }
}

/// Our locks guard plain values that a panic elsewhere leaves usable.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
