//! The sample formats of SEG-Y, decoded to float32.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result, one_of};
use crate::traces::header::{ByteOrder, from_ibm};

/// Each has its code in the binary header.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SampleFormat {
    Ibm = 1,
    Int32 = 2,
    Int16 = 3,
    Float32 = 5,
    Float64 = 6,
    Int24 = 7,
    Int8 = 8,
    Int64 = 9,
    UInt32 = 10,
    UInt16 = 11,
    UInt64 = 12,
    UInt24 = 15,
    UInt8 = 16,
}

impl SampleFormat {
    const NAMES: [(&str, Self); 14] = [
        ("ibm", Self::Ibm),
        ("float32", Self::Float32),
        ("ieee", Self::Float32),
        ("float64", Self::Float64),
        ("int8", Self::Int8),
        ("int16", Self::Int16),
        ("int24", Self::Int24),
        ("int32", Self::Int32),
        ("int64", Self::Int64),
        ("uint8", Self::UInt8),
        ("uint16", Self::UInt16),
        ("uint24", Self::UInt24),
        ("uint32", Self::UInt32),
        ("uint64", Self::UInt64),
    ];

    pub fn from_code(code: i64) -> Result<Self> {
        let found = Self::NAMES.iter().map(|entry| entry.1).find(|&format| format as i64 == code);
        found.ok_or_else(|| {
            Error::new(format!("sample format {code} is not one that can be read (1-3, 5-12, 15 and 16)"))
        })
    }

    pub(super) fn width(self) -> usize {
        match self {
            Self::Int8 | Self::UInt8 => 1,
            Self::Int16 | Self::UInt16 => 2,
            Self::Int24 | Self::UInt24 => 3,
            Self::Ibm | Self::Float32 | Self::Int32 | Self::UInt32 => 4,
            Self::Float64 | Self::Int64 | Self::UInt64 => 8,
        }
    }

    pub(super) fn decode(self, order: ByteOrder, bytes: &[u8], samples: &mut [f32]) {
        // Each arm becomes a loop of its own, with the widest vectors that the processor has.
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || {
                macro_rules! each {
                    ($word:ident: $type:ty => $sample:expr) => {{
                        let pairs = samples.iter_mut().zip(bytes.as_chunks().0);
                        let convert = |$word: $type| $sample as f32;
                        match order {
                            ByteOrder::Big => {
                                pairs.for_each(|(x, &b)| *x = convert(<$type>::from_be_bytes(b)))
                            }
                            ByteOrder::Little => {
                                pairs.for_each(|(x, &b)| *x = convert(<$type>::from_le_bytes(b)))
                            }
                        }
                    }};
                }
                match self {
                    Self::Ibm => each!(bits: u32 => from_ibm(bits)),
                    Self::Float32 => each!(bits: u32 => f32::from_bits(bits)),
                    Self::Float64 => each!(word: f64 => word),
                    Self::Int8 => each!(word: i8 => word),
                    Self::Int16 => each!(word: i16 => word),
                    Self::Int32 => each!(word: i32 => word),
                    Self::Int64 => each!(word: i64 => word),
                    Self::UInt8 => each!(word: u8 => word),
                    Self::UInt16 => each!(word: u16 => word),
                    Self::UInt32 => each!(word: u32 => word),
                    Self::UInt64 => each!(word: u64 => word),
                    Self::Int24 | Self::UInt24 => {
                        for (sample, word) in samples.iter_mut().zip(bytes.chunks_exact(3)) {
                            let [high, middle, low] = order.to_big(word);
                            let sign = if self == Self::Int24 && high >= 0x80 { 0xff } else { 0 };
                            *sample = i32::from_be_bytes([sign, high, middle, low]) as f32;
                        }
                    }
                }
            },
        );
    }
}

/// Stores samples as IEEE floats.
pub(super) fn encode(order: ByteOrder, samples: &[f32], bytes: &mut [u8]) {
    let pairs = bytes.as_chunks_mut().0.iter_mut().zip(samples);
    pulp::Arch::new().dispatch(
        #[inline(always)]
        || match order {
            ByteOrder::Big => pairs.for_each(|(word, sample)| *word = sample.to_be_bytes()),
            ByteOrder::Little => pairs.for_each(|(word, sample)| *word = sample.to_le_bytes()),
        },
    );
}

impl FromStr for SampleFormat {
    type Err = Error;

    /// A name such as "ibm" or "int16", or a code.
    fn from_str(name: &str) -> Result<Self> {
        name.parse().map_or_else(|_| one_of("sample format", name, &Self::NAMES), Self::from_code)
    }
}

impl fmt::Display for SampleFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = Self::NAMES.iter().find(|entry| entry.1 == *self).map_or("", |entry| entry.0);
        write!(f, "{} (format {})", if *self == Self::Ibm { "IBM float" } else { name }, *self as u8)
    }
}
