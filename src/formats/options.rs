//! What a user may say about a file. Names are parsed here, so that their errors list the choices.

use std::path::Path;
use std::str::FromStr;

use super::segy::SampleFormat;
use crate::error::{Error, Result, bail};
use crate::traces::fields::{Encoding, FIELDS, Field, Quantity};
use crate::traces::header::{ByteOrder, HEADER_BYTES};

#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// By default, from the extension.
    pub format: Option<Format>,
    /// Replaces the file's sample interval.
    pub dt: Option<f64>,
    /// Replaces the delay of every trace.
    pub t0: Option<f64>,
    /// Puts traces on one axis however far apart their delays are.
    pub align: bool,
    /// Keeps the whole, sound traces of a damaged file.
    pub salvage: bool,
    pub sample_format: Option<SampleFormat>,
    pub endian: Option<ByteOrder>,
    pub headers: Vec<HeaderPlace>,
}

impl ReadOptions {
    /// An option that was given and that only files of traces take.
    pub(super) fn first_for_traces(&self) -> Option<&'static str> {
        let given = [
            ("dt", self.dt.is_some()),
            ("t0", self.t0.is_some()),
            ("align", self.align),
            ("salvage", self.salvage),
            ("sample_format", self.sample_format.is_some()),
            ("endian", self.endian.is_some()),
            ("headers", !self.headers.is_empty()),
        ];
        given.into_iter().find(|option| option.1).map(|option| option.0)
    }
}

#[derive(Clone, Debug, Default)]
pub struct WriteOptions {
    /// By default, from the extension.
    pub format: Option<Format>,
    /// For SEG-Y and SU; big by default.
    pub endian: Option<ByteOrder>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Segy,
    Su,
    Npy,
}

impl Format {
    const NAMES: [(&str, Self); 4] =
        [("segy", Self::Segy), ("sgy", Self::Segy), ("su", Self::Su), ("npy", Self::Npy)];

    /// The format that was asked for, or else the extension's.
    pub(super) fn of(path: &Path, asked: Option<Self>) -> Result<Self> {
        let by_extension = || path.extension()?.to_str()?.parse().ok();
        asked.or_else(by_extension).ok_or_else(|| {
            Error::new(format!("cannot tell the format of {} from its extension", path.display())).hint(
                "the formats are SEG-Y (.sgy, .segy), SU (.su) and NumPy (.npy); \
                 for a file of another name, say which, as in #{ format: \"segy\" }",
            )
        })
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        choose("format", name, &Self::NAMES)
    }
}

impl FromStr for ByteOrder {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        choose("byte order", name, &[("big", Self::Big), ("little", Self::Little)])
    }
}

pub(super) fn choose<T: Copy>(what: &str, name: &str, choices: &[(&str, T)]) -> Result<T> {
    let found = choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(name));
    found
        .map(|choice| choice.1)
        .ok_or_else(|| Error::unknown(what, name, choices.iter().map(|choice| choice.0)))
}

/// A column to read from bytes of the user's choice.
#[derive(Clone, Debug)]
pub struct HeaderPlace {
    pub(super) name: String,
    pub(super) field: Field,
}

impl HeaderPlace {
    /// `byte` counts from 1. A standard header keeps its own type unless one is given; a new one needs it.
    pub fn new(name: &str, byte: i64, encoding: Option<&str>) -> Result<Self> {
        let standard = Field::named(name);
        let encoding = match (encoding, standard) {
            (Some(encoding), _) => choose("header type", encoding, &Encoding::NAMES)?,
            (None, Some(standard)) => standard.encoding,
            (None, None) => {
                let error = Error::unknown("header", name, FIELDS.iter().map(|f| f.name));
                let adding = format!("to add a column, give its type too, as in {name}: [{byte}, \"int32\"]");
                return Err(if error.hint.is_some() { error } else { error.hint(adding) });
            }
        };
        if standard.is_some_and(Field::is_axis) {
            bail!("header `{name}` describes the time axis, so it cannot be moved";
                hint: "the options `dt` and `t0` replace what the file says");
        }
        let last = HEADER_BYTES + 1 - encoding.width();
        let Some(byte) = usize::try_from(byte).ok().filter(|byte| (1..=last).contains(byte)) else {
            bail!("header `{name}` cannot start at byte {byte}"; hint: "one of its type starts at 1 to {last}");
        };
        let quantity = match standard {
            // Scalars exist to give integers a fraction, so they do not apply to floats.
            _ if encoding.is_float() => Quantity::Real(1.0),
            Some(standard) => standard.quantity,
            None => Quantity::Count,
        };
        Ok(Self { name: name.to_owned(), field: Field { name: "", byte, encoding, quantity, only_in: None } })
    }
}
