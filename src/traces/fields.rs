//! The standard headers: their names, and where a trace header holds them.

use Encoding::{Float32, Int16, Int32, UInt16};
use Quantity::{Count, Real, Scaled};

/// Each `counit` that means angles, and a full turn in it: seconds of arc, degrees, and degrees with minutes and seconds.
pub const FULL_TURNS: [(f64, f64); 3] = [(2.0, 1_296_000.0), (3.0, 360.0), (4.0, 3_600_000.0)];

/// The standard field of a name, found at compile time.
macro_rules! field {
    ($name:ident) => {
        const { $crate::traces::fields::Field::standard(stringify!($name)) }
    };
}
pub(crate) use field;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field {
    pub name: &'static str,
    /// Counted from 1, as the SEG-Y standard does.
    pub byte: usize,
    pub encoding: Encoding,
    pub quantity: Quantity,
    /// The format that has this field, when the other uses its bytes differently.
    pub only_in: Option<Family>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Segy,
    Su,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Int16,
    UInt16,
    Int32,
    UInt32,
    Float32,
    Float64,
    Ibm,
}

/// What a stored number means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantity {
    /// An int64 column.
    Count,
    /// A float64 column, stored with this many steps to the unit.
    Real(f64),
    /// A float64 column that shares a scalar with its group.
    Scaled(Group),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Coordinate,
    Elevation,
    Time,
}

impl Group {
    pub const ALL: [Self; 3] = [Self::Coordinate, Self::Elevation, Self::Time];
    /// The scalars that the standard allows, in the order that a writer tries them.
    pub const SCALARS: [f64; 9] = [1.0, -10.0, -100.0, -1000.0, -10000.0, 10.0, 100.0, 1000.0, 10000.0];

    /// Zero and -1 pass as 1.
    pub fn is_legal(scalar: f64) -> bool {
        scalar.abs() <= 1.0 || Self::SCALARS.contains(&scalar)
    }

    pub fn holds(self, field: &Field) -> bool {
        field.quantity == Scaled(self)
    }

    pub fn scalar(self) -> &'static Field {
        match self {
            Self::Coordinate => field!(scalco),
            Self::Elevation => field!(scalel),
            Self::Time => field!(sctrh),
        }
    }

    pub fn fields(self) -> impl Iterator<Item = &'static Field> {
        FIELDS.iter().filter(move |field| self.holds(field))
    }

    /// The value of a stored number. A negative scalar divides, and zero is taken as 1.
    pub fn value(self, stored: f64, scalar: f64) -> f64 {
        let (times, over) = self.ratio(scalar);
        stored * times / over
    }

    pub fn stored(self, value: f64, scalar: f64) -> f64 {
        let (times, over) = self.ratio(scalar);
        value * over / times
    }

    fn ratio(self, scalar: f64) -> (f64, f64) {
        let steps = if self == Self::Time { 1e3 } else { 1.0 };
        (scalar.max(1.0), steps * (-scalar).max(1.0))
    }
}

impl Encoding {
    pub const NAMES: [(&str, Self); 7] = [
        ("int16", Self::Int16),
        ("uint16", Self::UInt16),
        ("int32", Self::Int32),
        ("uint32", Self::UInt32),
        ("float32", Self::Float32),
        ("float64", Self::Float64),
        ("ibm", Self::Ibm),
    ];

    pub fn width(self) -> usize {
        match self {
            Self::Int16 | Self::UInt16 => 2,
            Self::Float64 => 8,
            _ => 4,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float32 | Self::Float64 | Self::Ibm)
    }

    /// The nearest number that can be stored, or None when `value` is out of range.
    pub fn nearest(self, value: f64) -> Option<f64> {
        let range = match self {
            Self::Int16 => f64::from(i16::MIN)..=f64::from(i16::MAX),
            Self::UInt16 => 0.0..=f64::from(u16::MAX),
            Self::Int32 => f64::from(i32::MIN)..=f64::from(i32::MAX),
            Self::UInt32 => 0.0..=f64::from(u32::MAX),
            _ => return Some(f64::from(value as f32)).filter(|value| value.is_finite()),
        };
        Some(value.round()).filter(|value| range.contains(value))
    }
}

impl Field {
    pub fn named(name: &str) -> Option<&'static Self> {
        // segyio's spelling of the sweep taper at the start.
        let name = if name == "stat" { "stas" } else { name };
        FIELDS.iter().find(|field| field.name == name)
    }

    /// For [`field!`].
    pub const fn standard(name: &str) -> &'static Self {
        let mut index = 0;
        while !FIELDS[index].name.as_bytes().eq_ignore_ascii_case(name.as_bytes()) {
            index += 1;
        }
        &FIELDS[index]
    }

    /// The value of a stored number. Only a field of a group takes notice of `scalar`.
    pub fn value(&self, stored: f64, scalar: f64) -> f64 {
        match self.quantity {
            Count => stored,
            Real(steps) => stored / steps,
            Scaled(group) => group.value(stored, scalar),
        }
    }

    /// The inverse of [`Self::value`], before rounding.
    pub fn stored(&self, value: f64, scalar: f64) -> f64 {
        match self.quantity {
            Count => value,
            Real(steps) => value * steps,
            Scaled(group) => group.stored(value, scalar),
        }
    }

    pub fn is_in(&self, family: Family) -> bool {
        self.only_in.is_none_or(|only| only == family)
    }

    pub fn bytes(&self) -> std::ops::Range<usize> {
        self.byte - 1..self.byte - 1 + self.encoding.width()
    }

    /// Whether the column is the traces' sampling, whatever their file said.
    pub fn is_axis(&self) -> bool {
        matches!(self.name, "ns" | "dt" | "delrt")
    }
}

const COORDINATE: Quantity = Scaled(Group::Coordinate);
const ELEVATION: Quantity = Scaled(Group::Elevation);
const TIME: Quantity = Scaled(Group::Time);
const PLAIN: Quantity = Real(1.0);
const MILLISECONDS: Quantity = Real(1e3);

macro_rules! fields {
    ($($only_in:expr => { $($encoding:ident $quantity:expr => $($name:ident $byte:literal)*;)* })*) => {
        &[$($($(Field {
            name: stringify!($name),
            byte: $byte,
            encoding: $encoding,
            quantity: $quantity,
            only_in: $only_in,
        },)*)*)*]
    };
}

pub const FIELDS: &[Field] = fields! {
    None => {
        Int32 Count => tracl 1 tracr 5 fldr 9 tracf 13 ep 17 cdp 21 cdpt 25;
        Int16 Count => trid 29 nvs 31 nhs 33 duse 35;
        Int32 PLAIN => offset 37;
        Int32 ELEVATION => gelev 41 selev 45 sdepth 49 gdel 53 sdel 57 swdep 61 gwdep 65;
        Int16 Count => scalel 69 scalco 71;
        Int32 COORDINATE => sx 73 sy 77 gx 81 gy 85;
        Int16 Count => counit 89 wevel 91 swevel 93;
        Int16 TIME => sut 95 gut 97 sstat 99 gstat 101 tstat 103;
        Int16 TIME => laga 105 lagb 107 delrt 109 muts 111 mute 113;
        UInt16 Count => ns 115;
        UInt16 Real(1e6) => dt 117;
        Int16 Count => gain 119 igc 121 igi 123 corr 125 sfs 127 sfe 129;
        Int16 MILLISECONDS => slen 131;
        Int16 Count => styp 133;
        Int16 MILLISECONDS => stas 135 stae 137;
        Int16 Count => tatyp 139 afilf 141 afils 143 nofilf 145 nofils 147 lcf 149 hcf 151 lcs 153 hcs 155;
        Int16 Count => year 157 day 159 hour 161 minute 163 sec 165 timbas 167;
        Int16 Count => trwf 169 grnors 171 grnofr 173 grnlof 175 gaps 177 otrav 179;
    }
    Some(Family::Segy) => {
        Int32 COORDINATE => cdpx 181 cdpy 185;
        Int32 Count => iline 189 xline 193 sp 197;
        Int16 Count => scalsp 201 trunit 203;
        Int32 Count => tdcm 205;
        Int16 Count => tdcp 209 tdunit 211 triden 213 sctrh 215 stype 217;
        Int32 Count => sedm 219;
        Int16 Count => sede 223;
        Int32 Count => smm 225;
        Int16 Count => sme 229 smunit 231;
        Int32 Count => uint1 233 uint2 237;
    }
    Some(Family::Su) => {
        Float32 PLAIN => d1 181 f1 185 d2 189 f2 193 ungpow 197 unscale 201;
        Int32 Count => ntr 205;
        Int16 Count => mark 209 shortpad 211;
    }
};
