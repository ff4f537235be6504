//! Dispatches that are bound once and queued many times, each time with another number.

use std::num::NonZero;
use std::sync::Arc;

use super::stream::Command;
use super::{Buffer, Gpu, Shader};
use crate::error::Result;
use crate::runtime::Runtime;

/// A turn's number is below this.
pub const TURNS: usize = 1024;
/// The binding of the `u32` uniform that holds it.
const BINDING: u32 = 31;
/// Between two numbers in the table that is bound: the coarsest alignment that an adapter may ask for.
const BYTES_APART: usize = 256;

pub struct Repeatable {
    pub(super) shader: Arc<Shader>,
    pub(super) bindings: wgpu::BindGroup,
    pub(super) groups: [u32; 3],
    /// Held so that the pool lends them to no one else.
    _buffers: Vec<Buffer>,
}

impl Gpu {
    /// Binds a uniform, `inputs` and `outputs` to a shader, which is compiled as by [`Self::shader`].
    ///
    /// # Safety
    /// The shader must stay within its buffers and leave every loop, on every turn that it will be given.
    pub unsafe fn repeatable(
        &self,
        runtime: &Runtime,
        source: &str,
        uniform: &[u8],
        [inputs, outputs]: [&[Buffer]; 2],
        groups: [u32; 3],
    ) -> Result<Arc<Repeatable>> {
        let number = wgpu::BindGroupLayoutEntry {
            binding: BINDING,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Uniform,
                has_dynamic_offset: true,
                min_binding_size: None,
            },
            count: None,
        };
        let counts = [inputs.len(), outputs.len()];
        // SAFETY: the caller's promise.
        let shader = unsafe { self.shader_with(source, counts, Some(number), || source.to_owned()) }?;
        let numbers = self.cache.get("turns", || {
            let words = BYTES_APART / 4;
            self.send(runtime, &(0..TURNS * words).map(|word| (word / words) as u32).collect::<Vec<_>>())
        })?;
        let uniform = self.send(runtime, if uniform.is_empty() { &[0; 16] } else { uniform })?;
        let mut buffers = [&[uniform], inputs, outputs].concat();
        let one_number = wgpu::BufferBinding { buffer: numbers.raw(), offset: 0, size: NonZero::new(16) };
        let entries: Vec<_> = (0..)
            .zip(buffers.iter().map(Buffer::binding))
            .chain([(BINDING, wgpu::BindingResource::Buffer(one_number))])
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        let descriptor = wgpu::BindGroupDescriptor { label: None, layout: &shader.layout, entries: &entries };
        let bindings = self.guarded(|| Ok(self.device.create_bind_group(&descriptor)))?;
        buffers.push(Buffer::clone(&numbers));
        Ok(Arc::new(Repeatable { shader, bindings, groups, _buffers: buffers }))
    }

    /// Queues each dispatch with its turn: all of them, or after an interruption none.
    pub fn take_turns(&self, runtime: &Runtime, turns: Vec<(Arc<Repeatable>, usize)>) -> Result<()> {
        let command = |(dispatch, turn)| Command::Turn { dispatch, offset: (turn * BYTES_APART) as u32 };
        self.record_all(runtime, turns.into_iter().map(command))
    }
}
