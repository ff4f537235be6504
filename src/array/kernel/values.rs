//! A script's numbers and arrays as a shader's, and back.

use std::sync::Arc;

use num_complex::Complex64;
use wgpu::naga::{self, Handle, Module, TypeInner};

use super::{Grid, Input};
use crate::array::{Array, Axis, DType, check_size};
use crate::error::{Error, Result, bail};
use crate::runtime::gpu::{Buffer, Gpu};
use crate::runtime::{Runtime, units};

#[derive(Clone, Copy, PartialEq)]
pub enum Scalar {
    Float,
    Signed,
    Unsigned,
    Bool,
}

/// A WGSL scalar or vector.
#[derive(Clone, Copy, PartialEq)]
pub struct Kind {
    pub scalar: Scalar,
    /// Its 32-bit words.
    pub width: usize,
    pub is_complex: bool,
}

impl Scalar {
    pub fn name(self) -> &'static str {
        match self {
            Self::Float => "f32",
            Self::Signed => "i32",
            Self::Unsigned => "u32",
            Self::Bool => "bool",
        }
    }

    fn word(self, value: f64) -> Option<u32> {
        let whole = (value.fract() == 0.0).then_some(value as i64);
        match self {
            Self::Float => {
                ((value as f32).is_finite() || !value.is_finite()).then(|| (value as f32).to_bits())
            }
            Self::Signed => i32::try_from(whole?).ok().map(i32::cast_unsigned),
            Self::Unsigned => u32::try_from(whole?).ok(),
            Self::Bool => u32::try_from(whole?).ok().filter(|&word| word < 2),
        }
    }
}

impl Kind {
    pub fn of(module: &Module, ty: Handle<naga::Type>) -> Option<Self> {
        let ty = &module.types[ty];
        let (scalar, width) = match ty.inner {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => (scalar, 1),
            TypeInner::Vector { size, scalar } => (scalar, size as usize),
            _ => return None,
        };
        let scalar = match scalar {
            naga::Scalar::F32 => Scalar::Float,
            naga::Scalar::I32 => Scalar::Signed,
            naga::Scalar::U32 => Scalar::Unsigned,
            naga::Scalar::BOOL => Scalar::Bool,
            _ => return None,
        };
        Some(Self { scalar, width, is_complex: ty.name.as_deref() == Some("complex64") })
    }

    /// What a function is given when it reads an element of this array.
    pub fn of_elements(input: &Input) -> Self {
        let scalar = match input.array.dtype() {
            DType::Bool => Scalar::Bool,
            DType::Int64 if !input.is_literal => Scalar::Signed,
            _ => Scalar::Float,
        };
        let is_complex = input.array.dtype().is_complex();
        Self { scalar, width: 1 + usize::from(is_complex), is_complex }
    }

    pub fn name(self) -> String {
        match self.width {
            1 => self.scalar.name().to_owned(),
            width => format!("vec{width}<{}>", self.scalar.name()),
        }
    }

    pub fn dtype(self) -> DType {
        match self.scalar {
            Scalar::Float if self.is_complex => DType::Complex64,
            Scalar::Float => DType::Float32,
            Scalar::Signed | Scalar::Unsigned => DType::Int64,
            Scalar::Bool => DType::Bool,
        }
    }

    /// A vector's components lie along one more axis.
    pub fn extend(self, grid: &Grid) -> Grid {
        let mut grid = grid.clone();
        if self.width > 1 && !self.is_complex {
            grid.shape.push(self.width);
            grid.axes.push(Axis::default());
        }
        grid
    }

    /// One value of this kind, for a uniform.
    pub fn words(self, runtime: &Runtime, name: &str, array: &Array) -> Result<Vec<u32>> {
        let is_complex = array.dtype().is_complex() || self.is_complex && array.count() == 1;
        let parts = 1 + usize::from(is_complex);
        if array.count() * parts != self.width {
            let found = match array.shape() {
                [] if array.dtype().is_complex() => "a complex number".to_owned(),
                [] => "one number".to_owned(),
                shape => format!("an array of shape {shape:?}"),
            };
            bail!("`{name}` is {} in the shader, but is given {found}", self.name());
        }
        let values = array.host::<Complex64>(runtime)?;
        let values = values.iter().flat_map(|z| [z.re, z.im].into_iter().take(parts));
        values.map(|value| self.word(name, value)).collect()
    }

    fn word(self, name: &str, value: f64) -> Result<u32> {
        self.scalar.word(value).ok_or_else(|| {
            let (scalar, value) = (self.scalar.name(), units::rounded(value, 15));
            Error::new(format!("`{name}` is {scalar} in the shader, which cannot hold {value}"))
        })
    }

    /// Refuses an array that would lose something as elements of this kind.
    pub fn check(self, input: &Input) -> Result<()> {
        let (name, dtype) = (&input.name, input.array.dtype());
        let is_float = self.scalar == Scalar::Float;
        let fits = match dtype {
            DType::Bool | DType::Int64 => true,
            DType::Float32 | DType::Float64 => is_float || input.is_literal,
            DType::Complex64 | DType::Complex128 => is_float && self.width == 2,
        };
        if !fits || self.is_complex && !dtype.is_complex() {
            bail!("`{name}` holds {} in the shader, but is given {}", self.name(), dtype.name();
                hint: "float32 is f32, complex64 is complex64 or vec2f, and int64 or bool is i32 or u32");
        }
        if matches!(dtype, DType::Float64 | DType::Complex128) && !input.is_literal {
            let single = if dtype.is_complex() { "complex64" } else { "float32" };
            bail!("`{name}` is {}, but a GPU works in single precision", dtype.name();
                hint: "convert it with .astype(\"{single}\"), after taking any large origin from coordinates");
        }
        if self.width > 1
            && !dtype.is_complex()
            && input.array.shape().last().is_none_or(|last| last % self.width != 0)
        {
            bail!("`{name}` holds {} in the shader, but is given an array of shape {:?}", self.name(), input.array.shape();
                hint: "the length of the last axis must be a multiple of {}", self.width);
        }
        Ok(())
    }

    /// The elements of an array that has passed [`Self::check`].
    pub fn buffer(self, runtime: &Runtime, gpu: &Arc<Gpu>, name: &str, array: &Array) -> Result<Buffer> {
        check_binding(gpu, &format!("`{name}`"), bytes_of(array))?;
        match self.scalar {
            _ if array.count() == 0 => gpu.allocate(0),
            Scalar::Float if !array.dtype().is_complex() => {
                array.astype(runtime, DType::Float32)?.buffer(runtime, gpu)
            }
            Scalar::Float => array.astype(runtime, DType::Complex64)?.buffer(runtime, gpu),
            Scalar::Bool => array.buffer(runtime, gpu),
            Scalar::Signed | Scalar::Unsigned => {
                let values = array.host::<f64>(runtime)?;
                let words: Result<Vec<u32>> = values.iter().map(|&value| self.word(name, value)).collect();
                gpu.send(runtime, &words?)
            }
        }
    }

    /// Room for a result on `grid`.
    pub fn allocate(self, gpu: &Gpu, grid: &Grid) -> Result<Buffer> {
        let count = check_size(&self.extend(grid).shape, self.dtype())?;
        let bytes = count as u64 * if self.is_complex { 8 } else { 4 };
        check_binding(gpu, &format!("a result of shape {:?}", grid.shape), bytes)?;
        gpu.allocate(bytes)
    }

    /// What a shader has written. Integers come to the host, where int64 lives.
    pub fn array(
        self,
        runtime: &Runtime,
        gpu: &Arc<Gpu>,
        buffer: Buffer,
        grid: Grid,
        dtype: DType,
    ) -> Result<Array> {
        let count = grid.shape.iter().product();
        let array = if count == 0 {
            Array::full(runtime, &grid.shape, &0.0.into(), Some(dtype))?
        } else if dtype == DType::Int64 {
            let mut words = vec![0_u32; count];
            gpu.fetch(runtime, &buffer, &mut words)?;
            let widen = |word: u32| {
                if self.scalar == Scalar::Signed { word.cast_signed().into() } else { word.into() }
            };
            Array::from_shape::<i64>(&grid.shape, words.into_iter().map(widen).collect())?
        } else {
            Array::from_buffer(runtime, gpu, buffer, &grid.shape, dtype)
        };
        array.with_axes(grid.axes)
    }
}

/// On a GPU.
pub fn bytes_of(array: &Array) -> u64 {
    array.count() as u64 * if array.dtype().is_complex() { 8 } else { 4 }
}

fn check_binding(gpu: &Gpu, what: &str, bytes: u64) -> Result<()> {
    if bytes > gpu.binding_limit() {
        let [bytes, limit] = [bytes, gpu.binding_limit()].map(|bytes| units::bytes(bytes as f64));
        bail!("{what} takes {bytes}, but a shader sees at most {limit} of one array on this GPU";
            hint: "launch the kernel on one part at a time, and concatenate the results");
    }
    Ok(())
}
