//! NumPy's .npy files.

use std::io::Write;
use std::path::Path;

use ndarray::{ArrayD, IxDyn, ShapeBuilder};
use npyz::{Endianness, NpyHeader, Order, TypeChar};
use num_complex::{Complex32, Complex64};

use crate::array::{Array, DType, Element};
use crate::error::{Error, Result, bail};
use crate::runtime::Runtime;
use crate::runtime::files::SharedFile;
use crate::runtime::units::bytes;
use crate::traces::Traces;

const MAGIC: &[u8] = b"\x93NUMPY";
/// NumPy's own limits.
const LONGEST_HEADER: u64 = 10_000;
const MOST_AXES: usize = 64;
const VALUES_IN_A_BLOCK: usize = 1 << 16;

/// The file's values, and how they are stored.
struct Stored<'a> {
    runtime: &'a Runtime,
    file: &'a SharedFile,
    start: u64,
    shape: Vec<usize>,
    is_fortran: bool,
    is_big_endian: bool,
}

/// The array, and a line that says how the file stores it.
pub fn read(runtime: &Runtime, file: &SharedFile) -> Result<(Array, String)> {
    let (header, start) = read_header(file)?;
    let npyz::DType::Plain(kind) = header.dtype() else { return Err(records()) };
    let stored = Stored {
        runtime,
        file,
        start,
        shape: header.shape().iter().map(|&length| length as usize).collect(),
        is_fortran: header.order() == Order::Fortran,
        is_big_endian: kind.endianness() == Endianness::Big,
    };
    macro_rules! widened {
        ($from:ty => $to:ty) => {
            stored.values(|word| <$to>::from(<$from>::from_le_bytes(word)))
        };
    }
    let array = match (kind.type_char(), kind.size_field()) {
        (TypeChar::Bool, 1) => stored.values(|[byte]| byte != 0),
        (TypeChar::Int, 1) => widened!(i8 => i64),
        (TypeChar::Int, 2) => widened!(i16 => i64),
        (TypeChar::Int, 4) => widened!(i32 => i64),
        (TypeChar::Int, 8) => widened!(i64 => i64),
        (TypeChar::Uint, 1) => widened!(u8 => i64),
        (TypeChar::Uint, 2) => widened!(u16 => i64),
        (TypeChar::Uint, 4) => widened!(u32 => i64),
        (TypeChar::Uint, 8) => {
            widened!(i64 => i64).and_then(|array| match array.cast::<i64>()?.iter().min() {
                Some(&wrapped @ ..0) => bail!("it holds {}, which is too large for int64", wrapped as u64),
                _ => Ok(array),
            })
        }
        (TypeChar::Float, 2) => widened!(half::f16 => f32),
        (TypeChar::Float, 4) => widened!(f32 => f32),
        (TypeChar::Float, 8) => widened!(f64 => f64),
        (TypeChar::Complex, 8) => stored.values(|word: [u8; 8]| {
            let [re, im] = [0, 1].map(|part| f32::from_le_bytes(word.as_chunks().0[part]));
            Complex32::new(re, im)
        }),
        (TypeChar::Complex, 16) => stored.values(|word: [u8; 16]| {
            let [re, im] = [0, 1].map(|part| f64::from_le_bytes(word.as_chunks().0[part]));
            Complex64::new(re, im)
        }),
        (TypeChar::Object, _) => bail!("it holds pickled Python objects, which are never loaded";
            hint: "save an array of numbers instead"),
        _ => bail!("its values are of type `{kind}`, which cannot be read";
            hint: "save it as bools, integers, float16 to float64, complex64 or complex128"),
    }?;
    Ok((array, format!("NumPy, `{kind}`, {} order", if stored.is_fortran { "Fortran" } else { "C" })))
}

fn records() -> Error {
    Error::new("it holds records with named fields, not an array of numbers")
        .hint("save one field on its own, as in np.save(path, records[\"name\"])")
}

/// The header, and where the values start.
fn read_header(file: &SharedFile) -> Result<(NpyHeader, u64)> {
    let mut bytes = vec![0; file.len().min(LONGEST_HEADER) as usize];
    file.read_at(0, &mut bytes)?;
    let (text_start, text_bytes) = match bytes.strip_prefix(MAGIC) {
        Some(&[1, _, a, b, ..]) => (10, u32::from_le_bytes([a, b, 0, 0])),
        Some(&[_, _, a, b, c, d, ..]) => (12, u32::from_le_bytes([a, b, c, d])),
        Some(_) => bail!("the file ends inside its header"),
        None if bytes.starts_with(b"PK") => bail!("it is a zip archive, as np.savez writes";
            hint: "save each array on its own with np.save"),
        None => bail!("it does not start as a .npy file does"),
    };
    let start = text_start + u64::from(text_bytes);
    if start > file.len() {
        bail!("the file ends inside its header");
    }
    let text = &mut bytes[text_start as usize..start.min(LONGEST_HEADER) as usize];
    let count = |wanted: &[u8]| text.iter().filter(|byte| wanted.contains(byte)).count();
    if count(b"[") > 0 {
        return Err(records());
    }
    // One map and one tuple: deeper nesting could keep the parser busy without end.
    if start > LONGEST_HEADER || count(b"{(") > 2 || count(b",") > MOST_AXES + 3 {
        bail!("its header is too long or too deeply nested for an array of numbers");
    }
    // Python 2 wrote lengths such as `3L`.
    for index in 1..text.len() {
        if text[index] == b'L' && text[index - 1].is_ascii_digit() {
            text[index] = b' ';
        }
    }
    let header = NpyHeader::from_reader(bytes.as_slice()).map_err(|cause| {
        Error::new(format!("its header is damaged: {}", cause.to_string().lines().next().unwrap_or_default()))
    })?;
    Ok((header, start))
}

impl Stored<'_> {
    /// `convert` takes each value's bytes in little-endian order.
    fn values<const N: usize, T: Element>(&self, convert: impl Fn([u8; N]) -> T) -> Result<Array> {
        let count: f64 = self.shape.iter().map(|&length| length as f64).product();
        let held = self.file.len() - self.start;
        if count * N as f64 > held as f64 {
            bail!(
                "the file is cut short: an array of shape {:?} needs {} bytes, and it holds {held}",
                self.shape,
                count * N as f64
            );
        }
        let copies = if self.is_fortran { 2.0 } else { 1.0 };
        let (needed, allowed) =
            (copies * count * size_of::<T>() as f64, self.runtime.allowed_memory() as f64);
        if needed > allowed {
            bail!("reading it takes {}, and only {} of memory is allowed", bytes(needed), bytes(allowed));
        }
        let count = count as usize;
        let part = if T::DTYPE.is_complex() { N / 2 } else { N };
        let mut values = Vec::with_capacity(count);
        let mut block = Vec::new();
        while values.len() < count {
            self.runtime.check_interrupt()?;
            block.resize(N * VALUES_IN_A_BLOCK.min(count - values.len()), 0);
            self.file.read_at(self.start + (N * values.len()) as u64, &mut block)?;
            if self.is_big_endian {
                block.chunks_exact_mut(part).for_each(<[u8]>::reverse);
            }
            values.extend(block.as_chunks().0.iter().map(|&word| convert(word)));
        }
        let Ok(array) = ArrayD::from_shape_vec(IxDyn(&self.shape).set_f(self.is_fortran), values) else {
            bail!("no array can have the shape {:?}", self.shape);
        };
        let array = if self.is_fortran { array.as_standard_layout().into_owned() } else { array };
        Ok(Array::new(T::wrap(array.into_shared())))
    }
}

pub fn write_array(runtime: &Runtime, array: &Array, path: &Path) -> Result<()> {
    fn complex<const N: usize, const PAIR: usize>(re: [u8; N], im: [u8; N]) -> [u8; PAIR] {
        std::array::from_fn(|index| if index < N { re[index] } else { im[index - N] })
    }
    match array.dtype() {
        DType::Bool => write_as(runtime, array, path, "|b1", |value: bool| [u8::from(value)]),
        DType::Int64 => write_as(runtime, array, path, "<i8", i64::to_le_bytes),
        DType::Float32 => write_as(runtime, array, path, "<f4", f32::to_le_bytes),
        DType::Float64 => write_as(runtime, array, path, "<f8", f64::to_le_bytes),
        DType::Complex64 => write_as(runtime, array, path, "<c8", |z: Complex32| {
            complex::<4, 8>(z.re.to_le_bytes(), z.im.to_le_bytes())
        }),
        DType::Complex128 => write_as(runtime, array, path, "<c16", |z: Complex64| {
            complex::<8, 16>(z.re.to_le_bytes(), z.im.to_le_bytes())
        }),
    }
}

fn write_as<const N: usize, T: Element>(
    runtime: &Runtime,
    array: &Array,
    path: &Path,
    kind: &str,
    encode: impl Fn(T) -> [u8; N],
) -> Result<()> {
    let values = array.cast::<T>()?;
    runtime.create(path, |file| {
        put(file, path, &header(kind, array.shape()))?;
        for block in values.as_slice().expect("a cast is in row-major order").chunks(VALUES_IN_A_BLOCK) {
            runtime.check_interrupt()?;
            put(file, path, block.iter().map(|&value| encode(value)).collect::<Vec<_>>().as_flattened())?;
        }
        Ok(())
    })
}

/// The samples alone, as float32 `[trace, time]`, a block at a time.
pub fn write_traces(runtime: &Runtime, traces: &Traces, path: &Path) -> Result<()> {
    let encode =
        |_: &[usize], block: Vec<f32>| Ok(block.into_iter().map(f32::to_le_bytes).collect::<Vec<_>>());
    runtime.create(path, |file| {
        put(file, path, &header("<f4", &[traces.len(), traces.sampling().count]))?;
        let label = format!("writing {}", path.display());
        traces.stream(runtime, &label, encode, |words| put(file, path, words.as_flattened()))
    })
}

fn put(file: &mut dyn Write, path: &Path, bytes: &[u8]) -> Result<()> {
    file.write_all(bytes).map_err(|cause| Error::io("write", path, cause))
}

/// A version 1.0 header, padded so that the values start at a multiple of 64 bytes.
fn header(kind: &str, shape: &[usize]) -> Vec<u8> {
    let lengths: String = shape.iter().map(|length| format!("{length}, ")).collect();
    let text = format!("{{'descr': '{kind}', 'fortran_order': False, 'shape': ({lengths}), }}");
    let width = (10 + text.len() + 1).next_multiple_of(64) - 10 - 1;
    let text = format!("{text:<width$}\n");
    [MAGIC, &[1, 0], &(text.len() as u16).to_le_bytes(), text.as_bytes()].concat()
}
