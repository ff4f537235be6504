//! Kernels for workgroups smaller than the adapter's.

use wgpu::naga;

use super::*;
use crate::signal::fft::Along;
use crate::signal::fft::lengths::is_smooth;
use crate::signal::fft::tests::{KINDS, assert_transforms, jumble};

/// The least that WebGPU promises.
const LEAST: Room = Room { bytes: 16 << 10, threads: 256 };

#[test]
fn every_length_has_valid_kernels_within_the_least_limits() {
    let runtime = Runtime::default();
    let lengths =
        (1..40).chain((40..5000).step_by(397)).chain([1500, 1501, 2048, 4096, 19 * 19 * 19, 1 << 20]);
    for (number, n) in lengths.enumerate() {
        let (kind, axis) = (KINDS[number % 4], number / 4 % 2);
        let plan = Plan::new(kind, Along { axis, n }, 1.0);
        let Some(passes) = Pass::all(&plan, &jumble(&[2, 2], kind != Kind::Rfft), LEAST) else {
            assert!(!is_smooth(n) && n > 1800, "{n}");
            continue;
        };
        for pass in passes {
            let text = source::write(&pass, &mut Tables::new(&runtime, &pass).unwrap());
            let module = naga::front::wgsl::parse_str(&text).unwrap();
            naga::valid::Validator::new(Default::default(), Default::default()).validate(&module).unwrap();
            let is_shared =
                |variable: &&naga::GlobalVariable| variable.space == naga::AddressSpace::WorkGroup;
            let shared = module.global_variables.iter().map(|(_, variable)| variable).filter(is_shared);
            let bytes: u32 =
                shared.map(|variable| module.types[variable.ty].inner.size(module.to_ctx())).sum();
            assert!(bytes as usize <= LEAST.bytes, "{pass:?}");
            assert!(module.entry_points[0].workgroup_size[0] as usize <= LEAST.threads, "{pass:?}");
        }
    }
}

#[test]
fn a_tiny_workgroup_takes_more_passes() {
    let Some(runtime) = &crate::testing::devices().into_iter().nth(1) else { return };
    let gpu = &runtime.required_gpu().unwrap();
    for (kind, shape, n, bytes, count) in
        [(Kind::Ifft, [2, 500, 1], 540, 512, 3), (Kind::Irfft, [2, 50, 3], 99, 512, 2)]
    {
        let (x, along) = (jumble(&shape, kind != Kind::Rfft), Along { axis: 1, n });
        let plan = Plan::new(kind, along, 1.0);
        let passes = Pass::all(&plan, &x, Room { bytes, threads: 16 }).unwrap();
        assert_eq!(passes.len(), count, "{passes:?}");
        let kernels: Vec<_> =
            passes.into_iter().map(|pass| Kernel::new(runtime, gpu, pass).unwrap()).collect();
        assert_transforms(runtime, &x, kind, along, &dispatch(runtime, gpu, &kernels, &plan, &x).unwrap());
    }
}
