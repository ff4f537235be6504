//! What a user may say about a file. Names are parsed here, so that their errors list the choices.

use std::path::Path;
use std::str::FromStr;

use super::binary::Word;
use super::segy::SampleFormat;
use super::text::{Column, Decimal, Delimiter};
use crate::error::{Error, Result, bail, one_of};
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
    /// For raw binary and text. One length may be -1.
    pub shape: Option<Vec<i64>>,
    pub dtype: Option<Word>,
    /// Bytes before the values of a raw file.
    pub skip: Option<u64>,
    pub delimiter: Option<Delimiter>,
    pub decimal: Option<Decimal>,
    /// Lines before a text table.
    pub skiprows: Option<usize>,
    pub max_rows: Option<usize>,
    pub usecols: Option<Vec<Column>>,
}

impl ReadOptions {
    pub(super) fn format_of(&self, path: &Path) -> Result<Format> {
        use Format::{Raw, Segy, Su, Text};
        // Only raw files take a type, and they go by many names.
        let is_unsaid = has_extension(path, "dat") || Format::of(path, None).is_err();
        let format = Format::of(path, self.format.or(self.dtype.filter(|_| is_unsaid).map(|_| Raw)))?;
        format
            .check_options(&[
                ("dt", self.dt.is_some(), &[Segy, Su]),
                ("t0", self.t0.is_some(), &[Segy, Su]),
                ("align", self.align, &[Segy, Su]),
                ("salvage", self.salvage, &[Segy, Su]),
                ("sample_format", self.sample_format.is_some(), &[Segy, Su]),
                ("headers", !self.headers.is_empty(), &[Segy, Su]),
                ("endian", self.endian.is_some(), &[Segy, Su, Raw]),
                ("shape", self.shape.is_some(), &[Raw, Text]),
                ("dtype", self.dtype.is_some(), &[Raw]),
                ("skip", self.skip.is_some(), &[Raw]),
                ("delimiter", self.delimiter.is_some(), &[Text]),
                ("decimal", self.decimal.is_some(), &[Text]),
                ("skiprows", self.skiprows.is_some(), &[Text]),
                ("max_rows", self.max_rows.is_some(), &[Text]),
                ("usecols", self.usecols.is_some(), &[Text]),
            ])
            .map_err(|error| error.within(path.display()))?;
        if let Some(shape) = &self.shape
            && (shape.iter().any(|&length| length < -1)
                || shape.iter().filter(|&&length| length < 0).count() > 1)
        {
            bail!("`shape` must be lengths, of which one may be -1, not {shape:?}");
        }
        if self.usecols.as_ref().is_some_and(Vec::is_empty) || self.max_rows == Some(0) {
            bail!("`usecols` and `max_rows` must leave something to read");
        }
        Ok(format)
    }
}

#[derive(Clone, Debug, Default)]
pub struct WriteOptions {
    /// By default, from the extension.
    pub format: Option<Format>,
    /// By default big for SEG-Y and SU, and otherwise little.
    pub endian: Option<ByteOrder>,
    /// The type to store, in place of the array's.
    pub dtype: Option<Word>,
    pub delimiter: Option<Delimiter>,
    /// The names of a text table's columns.
    pub header: Option<Vec<String>>,
    /// Whether SEG-Y may have extended text headers, as by default it may.
    pub extended_text: Option<bool>,
}

impl WriteOptions {
    pub(super) fn format_of(&self, path: &Path) -> Result<Format> {
        use Format::{Npy, Raw, Rsf, Segy, Su, Text};
        let format = Format::of(path, self.format)?;
        format
            .check_options(&[
                ("endian", self.endian.is_some(), &[Segy, Su, Rsf, Raw]),
                ("dtype", self.dtype.is_some(), &[Npy, Rsf, Raw]),
                ("delimiter", self.delimiter.is_some(), &[Text]),
                ("header", self.header.is_some(), &[Text]),
                ("extended_text", self.extended_text.is_some(), &[Segy]),
            ])
            .map_err(|error| error.within(path.display()))?;
        Ok(format)
    }
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Segy,
    Su,
    Npy,
    Rsf,
    Raw,
    Text,
    Msh,
}

impl Format {
    /// Each is an extension too.
    const NAMES: [(&str, Self); 13] = [
        ("segy", Self::Segy),
        ("sgy", Self::Segy),
        ("su", Self::Su),
        ("npy", Self::Npy),
        ("rsf", Self::Rsf),
        ("raw", Self::Raw),
        ("bin", Self::Raw),
        ("text", Self::Text),
        ("txt", Self::Text),
        ("csv", Self::Text),
        ("tsv", Self::Text),
        ("dat", Self::Text),
        ("msh", Self::Msh),
    ];

    /// The format that was asked for, or else the extension's.
    pub(super) fn of(path: &Path, asked: Option<Self>) -> Result<Self> {
        let by_extension = || path.extension()?.to_str()?.parse().ok();
        asked.or_else(by_extension).ok_or_else(|| {
            Error::new(format!("cannot tell the format of {} from its extension", path.display())).hint(
                "the formats are SEG-Y (.sgy, .segy), SU (.su), NumPy (.npy), RSF (.rsf), raw binary (.raw, .bin), \
                 text (.txt, .csv, .tsv, .dat) and Gmsh (.msh); for a file of another name, say which, as in #{ format: \"segy\" }",
            )
        })
    }

    fn title(self) -> &'static str {
        match self {
            Self::Segy => "SEG-Y",
            Self::Su => "SU",
            Self::Npy => "NumPy",
            Self::Rsf => "RSF",
            Self::Raw => "raw binary",
            Self::Text => "text",
            Self::Msh => "Gmsh",
        }
    }

    /// Each option has its name, whether it was given, and the formats that take it.
    fn check_options(self, options: &[(&str, bool, &[Self])]) -> Result<()> {
        let Some((name, _, takers)) = options.iter().find(|option| option.1 && !option.2.contains(&self))
        else {
            return Ok(());
        };
        let takers: Vec<_> = takers.iter().map(|format| format.title()).collect();
        let takers = takers.join(" and ").replacen(" and ", ", ", takers.len().saturating_sub(2));
        bail!("the option `{name}` is for {takers}, not {}", self.title())
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        one_of("format", name, &Self::NAMES)
    }
}

impl FromStr for ByteOrder {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        one_of("byte order", name, &[("big", Self::Big), ("little", Self::Little)])
    }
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
            (Some(encoding), _) => one_of("header type", encoding, &Encoding::NAMES)?,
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
