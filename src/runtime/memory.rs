//! How much memory the process may use.

use std::sync::LazyLock;

use sysinfo::{MemoryRefreshKind, System};

/// The least of the machine's memory, the cgroup's limit and the Slurm job's.
pub fn allowed() -> u64 {
    static ALLOWED: LazyLock<u64> = LazyLock::new(|| {
        let mut system = System::new();
        system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
        let cgroup = system.cgroup_limits().map(|limits| limits.total_memory);
        let slurm = slurm_limit(|name| std::env::var(name).ok()?.parse().ok());
        let limits = [Some(system.total_memory()), cgroup, slurm];
        // Zero means "unknown" or "all" in each of them.
        limits.into_iter().flatten().filter(|&bytes| bytes > 0).min().unwrap_or(4 << 30)
    });
    *ALLOWED
}

/// Slurm gives its limits in MiB, for the node or for each CPU.
fn slurm_limit(variable: impl Fn(&str) -> Option<u64>) -> Option<u64> {
    let per_cpu = || variable("SLURM_MEM_PER_CPU")?.checked_mul(variable("SLURM_CPUS_ON_NODE")?);
    variable("SLURM_MEM_PER_NODE").or_else(per_cpu)?.checked_mul(1 << 20)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_slurm_limit_for_each_cpu_counts_the_cpus() {
        let limit = super::slurm_limit(|name| match name {
            "SLURM_MEM_PER_CPU" => Some(512),
            "SLURM_CPUS_ON_NODE" => Some(4),
            _ => None,
        });
        assert_eq!(limit, Some(2 << 30));
        assert_eq!(super::slurm_limit(|_| None), None);
    }
}
