//! A kernel that is a whole compute shader. Its variables are matched to the arguments by name.

use std::sync::Arc;

use wgpu::naga::{
    AddressSpace, ArraySize, GlobalVariable, Module, ShaderStage, Span, StorageAccess, TypeInner,
};

use super::pipeline::{Bound, Program, used_variables};
use super::source::Source;
use super::values::{Kind, bytes_of};
use super::{Grid, Input, Kernel, Launch, Results};
use crate::array::placement::profiled;
use crate::array::{Array, DType};
use crate::error::{Error, Result, bail};
use crate::runtime::Runtime;
use crate::runtime::gpu::Gpu;

pub struct Whole {
    source: Source,
    program: Program,
    arrays: Vec<Storage>,
    uniforms: Vec<Uniform>,
    /// Every name that the text declares for an argument, whether or not the entry point uses it.
    names: Vec<String>,
}

struct Storage {
    name: String,
    span: Span,
    binding: u32,
    element: Kind,
    /// Where the type fixes it.
    shape: Option<Vec<usize>>,
    is_result: bool,
}

struct Uniform {
    span: Span,
    binding: u32,
    words: usize,
    /// Each name, kind and first word.
    members: Vec<(String, Kind, usize)>,
}

impl Whole {
    pub fn new(source: &Source, entry: Option<&str>) -> Result<Self> {
        let (module, info) = source.check("")?;
        let entries =
            || module.entry_points.iter().enumerate().filter(|(_, each)| each.stage == ShaderStage::Compute);
        let wanted = entry.or((entries().count() != 1).then_some("main"));
        let Some((entry, _)) = entries().find(|(_, each)| wanted.is_none_or(|name| each.name == name)) else {
            let error = Error::unknown(
                "entry point",
                wanted.unwrap_or_default(),
                entries().map(|(_, each)| &*each.name),
            );
            return Err(error.within("`entry`"));
        };
        let program = Program::new(Source::completed(source.text(), ""), &module, &info, entry);
        let mut whole = Self {
            source: source.clone(),
            program,
            arrays: Vec::new(),
            uniforms: Vec::new(),
            names: Vec::new(),
        };
        for (handle, variable) in used_variables(&module, &info, entry) {
            let span = module.global_variables.get_span(handle);
            whole
                .add(&module, variable, span)
                .map_err(|error| Error { hint: error.hint, ..source.error_at(span, error.message) })?;
        }
        let bound = module.global_variables.iter().filter(|(_, variable)| variable.binding.is_some());
        let members =
            whole.uniforms.iter().flat_map(|uniform| uniform.members.iter().map(|member| member.0.clone()));
        let is_struct =
            |variable: &GlobalVariable| matches!(module.types[variable.ty].inner, TypeInner::Struct { .. });
        let plain = bound
            .filter(|(_, variable)| !is_struct(variable))
            .filter_map(|(_, variable)| variable.name.clone());
        whole.names = Vec::from_iter(std::collections::BTreeSet::from_iter(plain.chain(members)));
        if !whole.arrays.iter().any(|array| array.is_result) {
            bail!("`{}` writes no result", whole.entry(); hint: "it needs a var<storage, read_write> to write to");
        }
        Ok(whole)
    }

    pub fn entry(&self) -> &str {
        &self.program.entry
    }

    fn add(&mut self, module: &Module, variable: &GlobalVariable, span: Span) -> Result<()> {
        let (name, inner) = (variable.name.clone().unwrap_or_default(), &module.types[variable.ty].inner);
        let Some(place) = variable.binding else { return Ok(()) };
        if place.group != 0 {
            bail!("`{name}` is in group {}", place.group; hint: "a kernel has only @group(0)");
        }
        match variable.space {
            AddressSpace::Uniform => {
                let members = match inner {
                    TypeInner::Struct { members, .. } => members
                        .iter()
                        .map(|each| {
                            Some((each.name.clone()?, Kind::of(module, each.ty)?, each.offset as usize / 4))
                        })
                        .collect(),
                    _ => Kind::of(module, variable.ty).map(|kind| vec![(name.clone(), kind, 0)]),
                };
                let Some(members) = members else {
                    bail!("`{name}` must be a number, a vector or a struct of those"; hint: "declare an array var<storage>");
                };
                let words = inner.size(module.to_ctx()) as usize / 4;
                self.uniforms.push(Uniform { span, binding: place.binding, words, members });
            }
            AddressSpace::Storage { access } => {
                let (element, shape) = match *inner {
                    TypeInner::Array { base, size: ArraySize::Constant(length), .. } => {
                        (base, Some(vec![length.get() as usize]))
                    }
                    TypeInner::Array { base, .. } => (base, None),
                    _ => (variable.ty, Some(Vec::new())),
                };
                let Some(element) = Kind::of(module, element).filter(|kind| kind.width != 3) else {
                    bail!("`{name}` must hold numbers, or vectors of 2 or 4";
                        hint: "declare it as array<f32>, and work out the index of each number");
                };
                let is_result = access.contains(StorageAccess::STORE);
                self.arrays.push(Storage { name, span, binding: place.binding, element, shape, is_result });
            }
            _ => bail!("`{name}` must be var<storage> or var<uniform>"),
        }
        Ok(())
    }

    pub fn launch(&self, runtime: &Runtime, launch: &Launch) -> Result<Results> {
        let missing = |name: &str, span: Span| {
            let hint = launch.hint_for_missing(name, |given| self.names.iter().any(|name| name == given));
            self.source.error_at(span, format!("`{name}` has no argument")).hint(hint)
        };
        if let Some(absent) =
            self.arrays.iter().find(|array| !array.is_result && launch.find(&array.name).is_none())
        {
            return Err(missing(&absent.name, absent.span));
        }
        let values: Vec<Array> =
            self.arrays.iter().map(|array| self.start(runtime, launch, array)).collect::<Result<_>>()?;
        let shape_named = |name: &str| {
            let owner =
                self.arrays.iter().position(|array| Some(&*array.name) == name.strip_suffix("_shape"))?;
            Some(Array::from_vec(values[owner].shape().iter().map(|&length| length as i64).collect()))
        };
        let mut uniforms = Vec::new();
        for uniform in &self.uniforms {
            let mut words = vec![0; uniform.words];
            for (name, kind, first) in &uniform.members {
                let value = launch.find(name).map(|input| input.array.clone()).or_else(|| shape_named(name));
                let value = value.ok_or_else(|| missing(name, uniform.span))?;
                words[*first..][..kind.width].copy_from_slice(&kind.words(runtime, name, &value)?);
            }
            uniforms.push((uniform.binding, words));
        }
        launch.refuse_spare(&Vec::from_iter(self.names.iter().map(String::as_str)))?;

        let gpu = Kernel::gpu(runtime)?;
        profiled(runtime, "launch", Some(&gpu), || self.run(runtime, &gpu, launch, &values, uniforms))
    }

    fn run(
        &self,
        runtime: &Runtime,
        gpu: &Arc<Gpu>,
        launch: &Launch,
        values: &[Array],
        uniforms: Vec<(u32, Vec<u32>)>,
    ) -> Result<Results> {
        let pipeline = self.program.compile(gpu, 0)?;
        let groups = self.groups(gpu, launch, values)?;
        let mut bound = Vec::new();
        for (array, value) in self.arrays.iter().zip(values) {
            bound.push(array.bind(runtime, gpu, value)?);
        }
        for (binding, words) in uniforms {
            bound.push(Bound { binding, buffer: gpu.send(runtime, &words)?, bytes: None });
        }
        self.program.dispatch(runtime, gpu, &pipeline, bound.iter(), groups)?;

        let mut named = Vec::new();
        for ((array, value), bound) in
            self.arrays.iter().zip(values).zip(bound).filter(|((array, _), _)| array.is_result)
        {
            let dtype = if value.dtype().is_complex() { DType::Complex64 } else { array.element.dtype() };
            named.push((
                array.name.clone(),
                array.element.array(runtime, gpu, bound.buffer, Grid::of(value), dtype)?,
            ));
        }
        Ok(if named.len() == 1 { Results::One(named.remove(0).1) } else { Results::Named(named) })
    }

    /// What a variable holds when the shader starts: its argument, or else zeros.
    fn start(&self, runtime: &Runtime, launch: &Launch, array: &Storage) -> Result<Array> {
        let Storage { name, element, shape, .. } = array;
        let value = match launch.find(name) {
            Some(input) => element.check(input).map(|()| input.array.clone())?,
            None => {
                let grid = match shape {
                    Some(shape) => element.extend(&Grid::new(shape.clone())),
                    None => element.extend(&self.grid(launch)?),
                };
                Array::full(runtime, &grid.shape, &0.0.into(), Some(element.dtype()))?.with_axes(grid.axes)?
            }
        };
        let elements = array.elements(&value);
        let expected = shape.as_ref().map(|shape| shape.iter().product::<usize>());
        if expected.is_some_and(|expected| expected != elements) || elements == 0 {
            let expected = expected.map_or("at least 1".to_owned(), |count| count.to_string());
            let message = format!(
                "`{name}` needs {expected} of {}, but its shape is {:?}",
                element.name(),
                value.shape()
            );
            return Err(self.source.error_at(array.span, message));
        }
        Ok(value)
    }

    /// The arguments give no default where one holds vectors, as its last axis may or may not count.
    fn grid(&self, launch: &Launch) -> Result<Grid> {
        let arrays = self.arrays.iter().filter(|array| array.shape.is_none());
        let given = arrays.filter_map(|array| Some((array.element, launch.find(&array.name)?)));
        let given =
            given.map(|(kind, input)| (kind.width == 1 || input.array.dtype().is_complex()).then_some(input));
        launch.grid_or_that_of(&given.collect::<Option<Vec<&Input>>>().unwrap_or_default())
    }

    /// Enough workgroups for the threads asked for, or else for a thread to each element of arrays of one length.
    fn groups(&self, gpu: &Gpu, launch: &Launch, values: &[Array]) -> Result<[u32; 3]> {
        let size = self.program.workgroup;
        let threads = match &launch.threads {
            Some(threads) if (1..=3).contains(&threads.len()) => threads.clone(),
            Some(threads) => bail!("`threads` needs one, two or three numbers, not {}", threads.len()),
            None if size[1..] != [1, 1] => {
                bail!("a workgroup of size {size:?} needs the option `threads`"; hint: "write #{{ threads: [nx, ny] }}")
            }
            None => {
                let arrays = self.arrays.iter().zip(values).filter(|(array, _)| array.shape.is_none());
                let mut counts = Vec::from_iter(arrays.map(|(array, value)| array.elements(value)));
                counts.dedup();
                if counts.len() != 1 {
                    bail!("the number of threads is not known, as the arrays do not share one length";
                        hint: "write #{{ threads: n }}");
                }
                counts
            }
        };
        let most = gpu.limits.max_compute_workgroups_per_dimension;
        let mut groups = [1; 3];
        for ((groups, &count), side) in groups.iter_mut().zip(&threads).zip(size) {
            let needed = count.div_ceil(side as usize);
            if needed > most as usize {
                bail!("{count} threads are {needed} workgroups of {side}, but a GPU takes {most} along one side";
                    hint: "use larger workgroups, or spread the threads over x and y with #{{ threads: [nx, ny] }}");
            }
            *groups = needed as u32;
        }
        Ok(groups)
    }
}

impl Storage {
    fn elements(&self, value: &Array) -> usize {
        bytes_of(value) as usize / (4 * self.element.width)
    }

    fn bind(&self, runtime: &Runtime, gpu: &Arc<Gpu>, value: &Array) -> Result<Bound> {
        let (mut buffer, bytes) = (self.element.buffer(runtime, gpu, &self.name, value)?, bytes_of(value));
        // The argument may be sharing that buffer, and must not change.
        if self.is_result {
            let own = gpu.allocate(bytes)?;
            gpu.copy(runtime, &buffer, 0, &own, 0, bytes)?;
            buffer = own;
        }
        Ok(Bound { binding: self.binding, buffer, bytes: Some(bytes) })
    }
}
