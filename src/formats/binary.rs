//! Numbers of one type stored back to back, as .npy, RSF and raw files hold them.

use std::io::Write;
use std::path::Path;
use std::str::FromStr;

use ndarray::{ArrayD, IxDyn, ShapeBuilder};
use num_complex::{Complex32, Complex64};

use super::Data;
use crate::array::{Array, DType, Element, elements};
use crate::error::{Error, Result, bail, one_of};
use crate::runtime::Runtime;
use crate::runtime::files::SharedFile;
use crate::runtime::units::bytes;
use crate::traces::header::ByteOrder;

const VALUES_IN_A_BLOCK: usize = 1 << 16;

/// How one number is stored: NumPy's letter for its kind, and its size in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Word(pub char, pub usize);

impl Word {
    pub const FLOAT32: Self = Self('f', 4);
    const NAMES: [(&str, Self); 14] = [
        ("float32", Self::FLOAT32),
        ("float64", Self('f', 8)),
        ("float16", Self('f', 2)),
        ("complex64", Self('c', 8)),
        ("complex128", Self('c', 16)),
        ("int8", Self('i', 1)),
        ("int16", Self('i', 2)),
        ("int32", Self('i', 4)),
        ("int64", Self('i', 8)),
        ("uint8", Self('u', 1)),
        ("uint16", Self('u', 2)),
        ("uint32", Self('u', 4)),
        ("uint64", Self('u', 8)),
        ("bool", Self('b', 1)),
    ];

    pub fn of(dtype: DType) -> Self {
        dtype.name().parse().expect("every type of array has a word")
    }

    /// None for a kind or a size that cannot be read.
    pub fn name(self) -> Option<&'static str> {
        Self::NAMES.iter().find(|each| each.1 == self).map(|each| each.0)
    }
}

impl FromStr for Word {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        one_of("dtype", name, &Self::NAMES)
    }
}

/// Where a file's values are, and how they are stored.
pub struct Stored<'a> {
    pub file: &'a SharedFile,
    pub start: u64,
    pub shape: Vec<usize>,
    pub word: Word,
    pub order: ByteOrder,
    pub is_fortran: bool,
}

impl Stored<'_> {
    /// The bytes that the shape asks for, as a float since a damaged header may ask for any number.
    pub fn needed(&self) -> f64 {
        self.shape.iter().map(|&length| length as f64).product::<f64>() * self.word.1 as f64
    }

    pub fn held(&self) -> u64 {
        self.file.len().saturating_sub(self.start)
    }

    /// Integers widen to int64, and float16 to float32.
    pub fn read(&self, runtime: &Runtime) -> Result<Array> {
        if self.needed() > self.held() as f64 {
            bail!(
                "the file is cut short: an array of shape {:?} needs {} bytes, and it holds {}",
                self.shape,
                self.needed(),
                self.held()
            );
        }
        macro_rules! widened {
            ($from:ty => $to:ty) => {
                self.values(runtime, |word| <$to>::from(<$from>::from_le_bytes(word)))
            };
        }
        match self.word {
            Word('b', _) => self.values(runtime, |[byte]| byte != 0),
            Word('i', 1) => widened!(i8 => i64),
            Word('i', 2) => widened!(i16 => i64),
            Word('i', 4) => widened!(i32 => i64),
            Word('i', _) => widened!(i64 => i64),
            Word('u', 1) => widened!(u8 => i64),
            Word('u', 2) => widened!(u16 => i64),
            Word('u', 4) => widened!(u32 => i64),
            Word('u', _) => {
                let array = widened!(i64 => i64)?;
                match array.host::<i64>(runtime)?.iter().min() {
                    Some(&wrapped @ ..0) => {
                        bail!("it holds {}, which is too large for int64", wrapped as u64)
                    }
                    _ => Ok(array),
                }
            }
            Word('f', 2) => widened!(half::f16 => f32),
            Word('f', 4) => widened!(f32 => f32),
            Word('f', _) => widened!(f64 => f64),
            Word(_, 8) => self.values(runtime, |word: [u8; 8]| {
                let [re, im] = [0, 1].map(|part| f32::from_le_bytes(word.as_chunks().0[part]));
                Complex32::new(re, im)
            }),
            Word(..) => self.values(runtime, |word: [u8; 16]| {
                let [re, im] = [0, 1].map(|part| f64::from_le_bytes(word.as_chunks().0[part]));
                Complex64::new(re, im)
            }),
        }
    }

    /// `convert` takes each value's bytes in little-endian order.
    fn values<const N: usize, T: Element>(
        &self,
        runtime: &Runtime,
        convert: impl Fn([u8; N]) -> T,
    ) -> Result<Array> {
        let count = self.needed() / N as f64;
        check_memory(runtime, count * size_of::<T>() as f64 * if self.is_fortran { 2.0 } else { 1.0 })?;
        let count = count as usize;
        let (mut values, mut block) = (Vec::with_capacity(count), Vec::new());
        while values.len() < count {
            runtime.check_interrupt()?;
            block.resize(N * VALUES_IN_A_BLOCK.min(count - values.len()), 0);
            self.file.read_at(self.start + (N * values.len()) as u64, &mut block)?;
            reorder(&mut block, self.word, self.order);
            values.extend(block.as_chunks().0.iter().map(|&word| convert(word)));
        }
        let Ok(array) = ArrayD::from_shape_vec(IxDyn(&self.shape).set_f(self.is_fortran), values) else {
            bail!("no array can have the shape {:?}", self.shape);
        };
        let array = if self.is_fortran { array.as_standard_layout().into_owned() } else { array };
        Array::from_shape(&self.shape, array.into_raw_vec_and_offset().0)
    }
}

pub fn check_memory(runtime: &Runtime, needed: f64) -> Result<()> {
    let allowed = runtime.allowed_memory() as f64;
    if needed > allowed {
        bail!("reading it takes {}, and only {} of memory is allowed", bytes(needed), bytes(allowed));
    }
    Ok(())
}

/// Between little-endian and `order`, in either direction.
fn reorder(bytes: &mut [u8], Word(kind, size): Word, order: ByteOrder) {
    if order == ByteOrder::Big {
        bytes.chunks_exact_mut(if kind == 'c' { size / 2 } else { size }).for_each(<[u8]>::reverse);
    }
}

/// Writes a header and then the values. Floats are rounded to their word, but integers must fit it exactly.
pub fn write(
    runtime: &Runtime,
    data: &Data,
    path: &Path,
    header: &[u8],
    word: Word,
    order: ByteOrder,
) -> Result<()> {
    runtime.create(path, |file| {
        file.write_all(header).map_err(|cause| Error::io("write", path, cause))?;
        let mut out = Output { runtime, file, path, word, order };
        data.for_each_block(runtime, path, |block| out.put(block))
    })
}

struct Output<'a> {
    runtime: &'a Runtime,
    file: &'a mut dyn Write,
    path: &'a Path,
    word: Word,
    order: ByteOrder,
}

impl Output<'_> {
    fn put(&mut self, array: &Array) -> Result<()> {
        fn complex<const N: usize, const PAIR: usize>(re: [u8; N], im: [u8; N]) -> [u8; PAIR] {
            std::array::from_fn(|index| if index < N { re[index] } else { im[index - N] })
        }
        match self.word {
            Word('b', _) => self.encode(array, |value: bool| [u8::from(value)]),
            Word('f', 2) => self.encode(array, |value| half::f16::from_f64(value).to_le_bytes()),
            Word('f', 4) => self.encode(array, f32::to_le_bytes),
            Word('f', _) => self.encode(array, f64::to_le_bytes),
            Word('c', 8) => {
                self.encode(array, |z: Complex32| complex::<4, 8>(z.re.to_le_bytes(), z.im.to_le_bytes()))
            }
            Word('c', _) => {
                self.encode(array, |z: Complex64| complex::<8, 16>(z.re.to_le_bytes(), z.im.to_le_bytes()))
            }
            Word(_, size) => {
                if let Some(odd) = misfit(self.runtime, array, self.word)? {
                    bail!("{odd} cannot be stored as {}", self.word.name().unwrap_or_default();
                        hint: "round and scale the values first, or choose another `dtype`");
                }
                match size {
                    1 => self.encode(array, |value: i64| [value as u8]),
                    2 => self.encode(array, |value: i64| (value as u16).to_le_bytes()),
                    4 => self.encode(array, |value: i64| (value as u32).to_le_bytes()),
                    _ => self.encode(array, i64::to_le_bytes),
                }
            }
        }
    }

    fn encode<const N: usize, T: Element>(
        &mut self,
        array: &Array,
        encode: impl Fn(T) -> [u8; N],
    ) -> Result<()> {
        let values = array.host::<T>(self.runtime)?;
        for block in elements(&values).chunks(VALUES_IN_A_BLOCK) {
            self.runtime.check_interrupt()?;
            let mut words: Vec<[u8; N]> = block.iter().map(|&value| encode(value)).collect();
            reorder(words.as_flattened_mut(), self.word, self.order);
            self.file
                .write_all(words.as_flattened())
                .map_err(|cause| Error::io("write", self.path, cause))?;
        }
        Ok(())
    }
}

/// The first value that an integer word cannot hold.
pub fn misfit(runtime: &Runtime, array: &Array, word: Word) -> Result<Option<f64>> {
    if word == Word::of(array.dtype()) {
        return Ok(None);
    }
    let span = 2_f64.powi(8 * word.1 as i32);
    let range = if word.0 == 'u' { 0.0..span.min(2_f64.powi(63)) } else { -span / 2.0..span / 2.0 };
    Ok(array
        .host::<f64>(runtime)?
        .iter()
        .copied()
        .find(|value| value.fract() != 0.0 || !range.contains(value)))
}
