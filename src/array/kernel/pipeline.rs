//! A user's shader on a GPU, compiled with all of wgpu's run-time checks.

use std::num::NonZero;
use std::sync::Arc;

use wgpu::naga::valid::ModuleInfo;
use wgpu::naga::{AddressSpace, GlobalVariable, Handle, Module};

use super::pace::Pace;
use crate::error::{Result, bail};
use crate::runtime::gpu::{Buffer, Gpu};
use crate::runtime::{Runtime, units};

/// A valid shader, and what it asks of a GPU.
pub struct Program {
    text: String,
    pub entry: String,
    pub workgroup: [u32; 3],
    workgroup_bytes: u32,
    arrays: u32,
    /// The bindings that the entry point uses. The layout has no others.
    bindings: Vec<u32>,
}

pub struct Pipeline {
    raw: wgpu::ComputePipeline,
    pub pace: Pace,
}

pub struct Bound {
    pub binding: u32,
    pub buffer: Buffer,
    /// The length that `arrayLength` is to see, where that matters.
    pub bytes: Option<u64>,
}

/// The variables that entry point number `entry` reads or writes.
pub fn used_variables<'a>(
    module: &'a Module,
    info: &'a ModuleInfo,
    entry: usize,
) -> impl Iterator<Item = (Handle<GlobalVariable>, &'a GlobalVariable)> {
    module.global_variables.iter().filter(move |(handle, _)| !info.get_entry_point(entry)[*handle].is_empty())
}

impl Program {
    pub fn new(text: String, module: &Module, info: &ModuleInfo, entry: usize) -> Self {
        let used = || used_variables(module, info, entry).map(|(_, variable)| variable);
        let shared = used().filter(|variable| variable.space == AddressSpace::WorkGroup);
        let size = |variable: &GlobalVariable| module.types[variable.ty].inner.size(module.to_ctx());
        Self {
            text,
            entry: module.entry_points[entry].name.clone(),
            workgroup: module.entry_points[entry].workgroup_size,
            workgroup_bytes: shared.map(size).fold(0, u32::saturating_add),
            arrays: used().filter(|variable| matches!(variable.space, AddressSpace::Storage { .. })).count()
                as u32,
            bindings: used().filter_map(|variable| Some(variable.binding?.binding)).collect(),
        }
    }

    pub fn uses(&self, binding: u32) -> bool {
        self.bindings.contains(&binding)
    }

    /// `ours` of the storage buffers are not the user's.
    pub fn compile(&self, gpu: &Gpu, ours: u32) -> Result<Arc<Pipeline>> {
        self.check_limits(&gpu.limits, ours)?;
        let compile = || {
            let source = wgpu::ShaderSource::Wgsl(self.text.as_str().into());
            let module =
                gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
            let raw = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: None,
                module: &module,
                entry_point: Some(&self.entry),
                compilation_options: Default::default(),
                cache: None,
            });
            Ok(Pipeline { raw, pace: Pace::default() })
        };
        gpu.shaders.get(&format!("kernel {} {}", self.entry, self.text), || {
            gpu.guarded(compile)
                .map_err(|error| error.hint("the shader is valid WGSL, but this driver cannot run it"))
        })
    }

    fn check_limits(&self, limits: &wgpu::Limits, ours: u32) -> Result<()> {
        let (size, most) = (self.workgroup, limits.max_compute_invocations_per_workgroup);
        let sides = [
            limits.max_compute_workgroup_size_x,
            limits.max_compute_workgroup_size_y,
            limits.max_compute_workgroup_size_z,
        ];
        let threads: u64 = size.iter().map(|&side| u64::from(side)).product();
        if threads > most.into() || size.iter().zip(sides).any(|(&side, most)| side > most) {
            bail!("the workgroup size {size:?} is too large for this GPU, which allows {most} threads within {sides:?}";
                hint: "every GPU allows 256 threads within [256, 256, 64]");
        }
        if self.workgroup_bytes > limits.max_compute_workgroup_storage_size {
            let [used, most] = [self.workgroup_bytes, limits.max_compute_workgroup_storage_size]
                .map(|bytes| units::bytes(bytes.into()));
            bail!("the workgroup variables take {used}, but this GPU has {most}"; hint: "every GPU has 16 KiB");
        }
        if self.arrays > limits.max_storage_buffers_per_shader_stage {
            bail!(
                "the kernel has {} arrays, counting its results, but this GPU allows {}",
                self.arrays - ours, limits.max_storage_buffers_per_shader_stage - ours;
                hint: "stack arrays of one shape into one"
            );
        }
        Ok(())
    }

    pub fn dispatch<'a>(
        &self,
        runtime: &Runtime,
        gpu: &Gpu,
        pipeline: &Pipeline,
        bound: impl Iterator<Item = &'a Bound>,
        groups: [u32; 3],
    ) -> Result<()> {
        let entry = |Bound { binding, buffer, bytes }: &'a Bound| {
            let mut resource = buffer.binding();
            if let (wgpu::BindingResource::Buffer(part), Some(bytes)) = (&mut resource, bytes) {
                part.size = NonZero::new(*bytes);
            }
            wgpu::BindGroupEntry { binding: *binding, resource }
        };
        let entries: Vec<_> = bound.filter(|bound| self.uses(bound.binding)).map(entry).collect();
        let bindings = gpu.guarded(|| {
            let layout = &pipeline.raw.get_bind_group_layout(0);
            Ok(gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout,
                entries: &entries,
            }))
        })?;
        gpu.enqueue(runtime, &pipeline.raw, bindings, groups)
    }
}
