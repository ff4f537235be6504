//! A kernel that is a function from a position to an element of the result.

use std::ops::Range;
use std::sync::Arc;

use wgpu::naga::{self, AddressSpace, Module, TypeInner};

use super::pipeline::{Bound, Program};
use super::source::Source;
use super::values::{Kind, Scalar};
use super::wrapper::{self, Reader};
use super::{Grid, Input, Kernel, Launch, Outside, Results};
use crate::array::placement::profiled;
use crate::error::{Error, Result, bail, nearest};
use crate::runtime::gpu::{Buffer, Gpu};
use crate::runtime::{Runtime, units};

/// What a function takes and gives, with arguments of given names, types and numbers of axes.
pub struct Signature {
    /// An index, or a float coordinate, for each axis of the result.
    pub positions: Vec<Kind>,
    pub numbers: Vec<(String, Kind)>,
    /// With a name for each member of a struct.
    pub results: Vec<(Option<String>, Kind)>,
}

struct Prepared {
    signature: Signature,
    program: Program,
}

pub fn launch(runtime: &Runtime, kernel: &Kernel, outside: Outside, launch: &Launch) -> Result<Results> {
    if launch.threads.is_some() {
        bail!("`threads` applies only to a whole shader"; hint: "a function runs once for each element of `shape`");
    }
    let readers = readers(&kernel.source, launch)?;
    let read: Vec<&Input> =
        readers.iter().filter(|reader| reader.is_read).map(|reader| reader.input).collect();
    // A mistake in the shader may be the very reason that the shape is not known.
    let grid =
        launch.grid_or_that_of(&read).or_else(|error| check(kernel, launch, &readers, 32).and(Err(error)))?;
    let prepared = prepare(runtime, kernel, outside, launch, &readers, grid.shape.len())?;
    read.iter().try_for_each(|input| Kind::of_elements(input).check(input))?;
    let uniform = uniform(runtime, &prepared.signature, launch, &readers, &grid)?;

    let gpu = Kernel::gpu(runtime)?;
    profiled(runtime, "launch", Some(&gpu), || {
        let (buffers, report) = run(runtime, &gpu, &prepared, &read, &grid, uniform)?;
        if outside == Outside::Raise && !read.is_empty() || gpu.is_software {
            let mut words = vec![0_u32; report_words(&read)];
            gpu.fetch(runtime, &report, &mut words)?;
            explain(&kernel.source, launch, &words[1..], &gpu.name)?;
        }
        let mut named = Vec::new();
        for ((name, kind), buffer) in prepared.signature.results.iter().zip(buffers) {
            let array = kind.array(runtime, &gpu, buffer, kind.extend(&grid), kind.dtype())?;
            let Some(name) = name else { return Ok(Results::One(array)) };
            named.push((name.clone(), array));
        }
        Ok(Results::Named(named))
    })
}

/// The size of `UndulaReport` in shaders/kernel.wgsl.
fn report_words(read: &[&Input]) -> usize {
    2 + read.iter().map(|input| input.array.shape().len()).max().unwrap_or(1)
}

/// Queues the work, and gives the buffers of the results and of the report.
fn run(
    runtime: &Runtime,
    gpu: &Arc<Gpu>,
    Prepared { signature, program }: &Prepared,
    read: &[&Input],
    grid: &Grid,
    (mut words, work): (Vec<u32>, Vec<u32>),
) -> Result<(Vec<Buffer>, Buffer)> {
    let pipeline = program.compile(gpu, 1)?;
    let results: Vec<_> =
        signature.results.iter().map(|(_, kind)| kind.allocate(gpu, grid)).collect::<Result<_>>()?;
    let report = gpu.send(runtime, &vec![0_u32; report_words(read)])?;
    let mut buffers = [std::slice::from_ref(&report), &results].concat();
    for input in read {
        buffers.push(Kind::of_elements(input).buffer(runtime, gpu, &input.name, &input.array)?);
    }
    let bound: Vec<_> =
        (1..).zip(buffers).map(|(binding, buffer)| Bound { binding, buffer, bytes: None }).collect();

    let most = wrapper::THREADS * gpu.limits.max_compute_workgroups_per_dimension as usize;
    pipeline.pace.cut(runtime, gpu, work, [grid.shape.iter().product(), most], |run| {
        words[..wrapper::HEADER].copy_from_slice(&[
            run.start as u32,
            run.end as u32,
            2 * u32::from(gpu.is_software),
        ]);
        let uniform = Bound { binding: 0, buffer: gpu.send(runtime, &words)?, bytes: None };
        let groups = [run.len().div_ceil(wrapper::THREADS) as u32, 1, 1];
        program.dispatch(runtime, gpu, &pipeline, bound.iter().chain([&uniform]), groups)
    })?;
    Ok((results, report))
}

/// The arrays whose elements or shapes the text asks for.
fn readers<'a>(source: &Source, launch: &'a Launch) -> Result<Vec<Reader<'a>>> {
    let mut readers = Vec::new();
    for input in launch.inputs.iter().filter(|input| !input.array.shape().is_empty()) {
        if let Some(own) = source.functions().find(|own| own.text == input.name) {
            let error =
                source.error_at(own.place, format!("`{}` is both a function and an argument", own.text));
            return Err(error.hint("rename one of them"));
        }
        let is_read = source.calls().any(|call| call.text == input.name);
        if is_read || source.words().any(|word| word.text.strip_suffix("_shape") == Some(&input.name)) {
            readers.push(Reader { input, is_read });
        }
    }
    Ok(readers)
}

fn prepare(
    runtime: &Runtime,
    kernel: &Kernel,
    outside: Outside,
    launch: &Launch,
    readers: &[Reader],
    rank: usize,
) -> Result<Arc<Prepared>> {
    let describe =
        |input: &Input| (input.name.clone(), Kind::of_elements(input).name(), input.array.shape().len());
    let inputs: Vec<_> = launch.inputs.iter().map(describe).collect();
    let key = format!("kernel {} {outside:?} {rank} {inputs:?} {}", kernel.entry, kernel.source.text());
    runtime.cache().get(&key, || {
        let signature = signature(kernel, launch, &check(kernel, launch, readers, rank)?, rank)?;
        let numbers = signature.numbers.iter().map(|(name, _)| name.as_str());
        launch.refuse_spare(&Vec::from_iter(
            numbers.chain(readers.iter().map(|reader| reader.input.name.as_str())),
        ))?;

        let text = with_sites(&kernel.source, readers);
        let additions = wrapper::shader(&kernel.entry, &signature, readers, outside);
        let (module, info) = Source::new(&text)?.check(&additions).map_err(|error| {
            Error { quote: None, ..error }.hint(
                "use only what a compute shader may, and give nothing the name of a WGSL type or of select",
            )
        })?;
        Ok(Prepared {
            signature,
            program: Program::new(Source::completed(&text, &additions), &module, &info, 0),
        })
    })
}

/// The user's text as a module, with hints for the mistakes that concern arguments.
fn check(kernel: &Kernel, launch: &Launch, readers: &[Reader], rank: usize) -> Result<Module> {
    let source = &kernel.source;
    let (module, _) = source.check(&wrapper::declarations(readers, rank)).map_err(|error| {
        let found = error.quote.as_ref().map_or("", |quote| &source.text()[quote.place.clone()]);
        let name = found.split(['(', '[']).next().unwrap_or_default();
        let shape = launch.find(name).map(|input| input.array.shape());
        let is_unknown = error.message.contains("unknown name");
        let hint = match shape.map(<[usize]>::len) {
            Some(0) if is_unknown => {
                format!("a number comes as a parameter: add {name}: f32 to those of `{}`", kernel.entry)
            }
            Some(axes @ 1..) if name == found || error.message.contains("` takes ") => {
                let indexes = Vec::from_iter(["i", "j", "k"].into_iter().chain([".."]).take(axes)).join(", ");
                format!(
                    "`{name}` is an array of shape {:?}: read an element as {name}({indexes})",
                    shape.unwrap_or_default()
                )
            }
            None if is_unknown && name == "ln" => "in WGSL the natural logarithm is log(x)".to_owned(),
            None if is_unknown && name == "len" => "the length of an array `x` is x_shape[0]".to_owned(),
            None if is_unknown && name.eq_ignore_ascii_case("pi") => {
                format!("define it above the function: const {name} = 3.14159265;")
            }
            None if is_unknown => {
                let given = launch
                    .inputs
                    .iter()
                    .flat_map(|input| [input.name.clone(), format!("{}_shape", input.name)]);
                let known: Vec<String> =
                    given.chain(source.words().map(|word| word.text.to_owned())).collect();
                match nearest(
                    name,
                    known.iter().map(String::as_str).filter(|known| *known != name && known.len() > 1),
                ) {
                    Some(near) => format!("did you mean `{near}`?"),
                    None => format!(
                        "define it, or give an array of that name, as in #{{ {}: a }}",
                        name.trim_end_matches("_shape")
                    ),
                }
            }
            _ => return error,
        };
        error.hint(hint)
    })?;
    let shared = module.global_variables.iter().find(|(_, variable)| variable.space != AddressSpace::Private);
    match shared.map(|(handle, _)| handle) {
        Some(handle) => Err(source
            .error_at(module.global_variables.get_span(handle), "only a whole shader has such variables")
            .hint("mark its entry point @compute, or drop this and read the argument as x(i)")),
        None => Ok(module),
    }
}

fn signature(kernel: &Kernel, launch: &Launch, module: &Module, rank: usize) -> Result<Signature> {
    let Kernel { source, entry, .. } = kernel;
    let Some((_, function)) = module.functions.iter().find(|(_, own)| own.name.as_ref() == Some(entry))
    else {
        bail!("`{entry}` is not a plain function"; hint: "a whole shader's entry point is marked @compute");
    };
    let start = source.functions().find(|own| own.text == entry).map_or(0, |own| own.place.start);
    let error_at = |name: &str, message: String| {
        let word = source.words().find(|word| word.place.start >= start && word.text == name);
        source.error_at(word.map_or(0..0, |word| word.place), message)
    };
    let name_of = |parameter: &naga::FunctionArgument| parameter.name.clone().unwrap_or_default();
    let leading = function.arguments.iter().take_while(|each| launch.find(&name_of(each)).is_none()).count();
    if leading < rank {
        let message =
            format!("`{entry}` takes {}, but the result needs {rank}", units::counted(leading, "position"));
        return Err(error_at(entry, message)
            .hint("its first parameters are an index for each axis, as in (i: i32, j: i32); numbers come after them. \
                The option `shape` gives the result other axes"));
    }

    let (mut positions, mut numbers) = (Vec::new(), Vec::new());
    for parameter in &function.arguments {
        let name = name_of(parameter);
        match Kind::of(module, parameter.ty) {
            Some(kind) if positions.len() < rank && kind.width == 1 && kind.scalar != Scalar::Bool => {
                positions.push(kind)
            }
            _ if positions.len() < rank => {
                let message = format!("`{name}` is a position on an axis, so it must be i32, u32 or f32");
                return Err(error_at(&name, message));
            }
            Some(kind) if launch.find(&name).is_some() => numbers.push((name, kind)),
            Some(_) => {
                let is_wanted = |name: &str| source.words().any(|word| word.text == name);
                let hint = format!(
                    "{}; if it is an index, the result needs more axes than {rank}",
                    launch.hint_for_missing(&name, is_wanted)
                );
                return Err(error_at(&name, format!("`{name}` has no argument")).hint(hint));
            }
            None => {
                let error = error_at(&name, format!("`{name}` must be a number or a vector"));
                return Err(error.hint(format!("an array is not a parameter: just read it, as in {name}(i)")));
            }
        }
    }

    let result = function.result.as_ref().and_then(|result| match &module.types[result.ty].inner {
        TypeInner::Struct { members, .. } => {
            members.iter().map(|member| Some((member.name.clone(), Kind::of(module, member.ty)?))).collect()
        }
        _ => Some(vec![(None, Kind::of(module, result.ty)?)]),
    });
    let results = result.ok_or_else(|| {
        error_at(entry, format!("`{entry}` must return a number, a vector or a struct of those"))
            .hint("put the type after the parameters, as in -> f32")
    })?;
    Ok(Signature { positions, numbers, results })
}

/// Each read of an array also says where in the text it stands, for the report of an index out of bounds.
fn with_sites(source: &Source, readers: &[Reader]) -> String {
    let mut text = source.text().to_owned();
    let reads = source.calls().filter(|call| readers.iter().any(|reader| reader.input.name == call.text));
    for Range { start, end } in Vec::from_iter(reads.map(|call| call.place)).into_iter().rev() {
        let inside = end + text[end..].find('(').unwrap_or(0) + 1;
        text.insert_str(inside, &format!("{}u, ", start + 1));
    }
    text
}

/// The words that `wrapper::shader` reads, and those things among them that set the cost of an element.
fn uniform(
    runtime: &Runtime,
    signature: &Signature,
    launch: &Launch,
    readers: &[Reader],
    grid: &Grid,
) -> Result<(Vec<u32>, Vec<u32>)> {
    let lengths = grid.shape.iter().chain(readers.iter().flat_map(|reader| reader.input.array.shape()));
    let mut work = Vec::new();
    for &length in lengths {
        let too_long = |_| Error::new(format!("an axis of length {length} is too long for a shader's i32"));
        work.push(i32::try_from(length).map_err(too_long)?.cast_unsigned());
    }
    let mut words = [&[0; wrapper::HEADER], &work[..]].concat();
    for (axis, &length) in grid.axes.iter().zip(&grid.shape) {
        let jump = axis.jump(length).unwrap_or(length);
        words.extend(
            [axis.coordinate(0), axis.step, axis.coordinate(jump)].map(|value| (value as f32).to_bits()),
        );
        words.push(jump as u32);
    }
    for (name, kind) in &signature.numbers {
        let Some(input) = launch.find(name) else { continue };
        let value = kind.words(runtime, name, &input.array)?;
        // An integer may count a loop's turns.
        if kind.scalar != Scalar::Float {
            work.extend(value.iter().map(|word| word.cast_signed().unsigned_abs().leading_zeros()));
        }
        words.extend(value);
    }
    Ok((words, work))
}

/// A report is the site of a bad read and its indexes.
fn explain(source: &Source, launch: &Launch, report: &[u32], adapter: &str) -> Result<()> {
    if report[0] == wrapper::LOOP_WAS_CUT {
        bail!("{adapter} ended a loop early, as it allows a thread about 65,000 turns in all";
            hint: "use a hardware GPU, or spread the loop over several launches");
    }
    let Some(call) = source.calls().find(|call| call.place.start + 1 == report[0] as usize) else {
        return Ok(());
    };
    let shape = launch.find(call.text).map_or(&[][..], |input| input.array.shape());
    let index: Vec<_> =
        report[1..].iter().take(shape.len()).map(|word| word.cast_signed().to_string()).collect();
    let message = format!("{}({}) is outside an array of shape {shape:?}", call.text, index.join(", "));
    Err(source.error_at(call.place, message).hint(
        "test the index with `if`, or make the kernel with #{ mode: \"constant\" }, \"nearest\" or \"wrap\"",
    ))
}
