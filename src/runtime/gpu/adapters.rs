//! Which adapters this process may use, best first.

use wgpu::{Adapter, AdapterInfo, Backends, DeviceType};

const NVIDIA: u32 = 0x10de;
const AMD: u32 = 0x1002;

/// The hardware GPUs that the process was given; with none, any software adapter.
pub fn find() -> Vec<Adapter> {
    // One back end, or a card is listed twice.
    let mut software = Vec::new();
    for backends in [Backends::VULKAN, Backends::METAL | Backends::DX12] {
        let descriptor = wgpu::InstanceDescriptor {
            backends,
            flags: wgpu::InstanceFlags::empty(),
            // Leaves room for wgpu's own buffers, as it loses the device when one of those cannot be made.
            memory_budget_thresholds: wgpu::MemoryBudgetThresholds {
                for_resource_creation: Some(97),
                for_device_loss: None,
            },
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        };
        let found = pollster::block_on(wgpu::Instance::new(descriptor).enumerate_adapters(backends));
        let (emulated, hardware): (Vec<_>, Vec<_>) =
            found.into_iter().partition(|adapter| is_software(&adapter.get_info()));
        let hardware = visible(hardware);
        if !hardware.is_empty() {
            return hardware;
        }
        software.extend(emulated);
    }
    software.truncate(1);
    software
}

pub fn is_software(info: &AdapterInfo) -> bool {
    info.device_type == DeviceType::Cpu
}

/// Applies the variables with which schedulers hand out cards, since Vulkan ignores them.
fn visible(mut adapters: Vec<Adapter>) -> Vec<Adapter> {
    adapters.sort_by_key(|adapter| adapter.get_info().device_pci_bus_id);
    for (vendor, variable) in [(NVIDIA, "CUDA_VISIBLE_DEVICES"), (AMD, "ROCR_VISIBLE_DEVICES")] {
        let Ok(list) = std::env::var(variable) else { continue };
        let mut index = 0;
        adapters.retain(|adapter| {
            let info = adapter.get_info();
            index += usize::from(info.vendor == vendor);
            info.vendor != vendor || is_listed(&list, index - 1, &identity(&info))
        });
    }
    adapters.sort_by_key(|adapter| adapter.get_info().device_type != DeviceType::DiscreteGpu);
    adapters
}

/// Text that holds the card's UUID as its driver spells it, which wgpu does not report.
fn identity(info: &AdapterInfo) -> String {
    let read = |path: String| std::fs::read_to_string(path).unwrap_or_default();
    match info.vendor {
        NVIDIA => read(format!("/proc/driver/nvidia/gpus/{}/information", info.device_pci_bus_id)),
        _ => format!("GPU-{}", read(format!("/sys/bus/pci/devices/{}/unique_id", info.device_pci_bus_id))),
    }
}

/// A list holds indexes or UUIDs, and ends at its first entry that is neither.
fn is_listed(list: &str, index: usize, identity: &str) -> bool {
    let names_it = |entry: &str| match entry.parse::<usize>() {
        Ok(listed) => Some(listed == index),
        Err(_) => entry.starts_with("GPU-").then(|| identity.contains(entry)),
    };
    list.split(',').map_while(|entry| names_it(entry.trim())).any(|named| named)
}

#[cfg(test)]
mod tests {
    use super::is_listed;

    #[test]
    fn a_visibility_list_picks_cards_by_index_or_uuid() {
        let picked = |list| {
            (0..3).filter(|&card| is_listed(list, card, &format!("UUID: GPU-a{card}f"))).collect::<Vec<_>>()
        };
        assert_eq!(picked("2, 0"), [0, 2]);
        assert_eq!(picked("GPU-a1"), [1]);
        assert_eq!(picked("0,-1,2"), [0]);
        assert_eq!(picked(""), [0; 0]);
        assert_eq!(picked("NoDevFiles"), [0; 0]);
    }
}
