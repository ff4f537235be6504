//! One trace's header, as its file holds it.

use super::fields::{Encoding, FIELDS, Family, Field, Group, Quantity};

pub const HEADER_BYTES: usize = 240;
/// Where the bytes that SU leaves unassigned begin.
pub const SU_UNASSIGNED: usize = 212;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteOrder {
    Big,
    Little,
}

/// How the bytes after the first 180 are to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// SEG-Y rev 0, which has no time scalar.
    EarlySegy,
    Segy,
    Su,
}

impl Dialect {
    pub fn family(self) -> Family {
        if self == Self::Su { Family::Su } else { Family::Segy }
    }
}

#[derive(Clone, Debug)]
pub struct TraceHeader {
    pub bytes: [u8; HEADER_BYTES],
    pub order: ByteOrder,
    pub dialect: Dialect,
}

impl TraceHeader {
    pub fn blank(dialect: Dialect) -> Self {
        Self { bytes: [0; HEADER_BYTES], order: ByteOrder::Big, dialect }
    }

    /// A field's value with its scalar applied; zero when this format has no such field.
    pub fn value(&self, field: &Field) -> f64 {
        if !field.is_in(self.dialect.family()) {
            return 0.0;
        }
        let scalar = if let Quantity::Scaled(group) = field.quantity { self.scalar(group) } else { 1.0 };
        field.value(self.stored(field), scalar)
    }

    pub fn scalar(&self, group: Group) -> f64 {
        if group == Group::Time && self.dialect != Dialect::Segy { 1.0 } else { self.stored(group.scalar()) }
    }

    pub fn stored(&self, field: &Field) -> f64 {
        let (bytes, order) = (&self.bytes[field.byte - 1..], self.order);
        match field.encoding {
            Encoding::Int16 => i16::from_be_bytes(order.to_big(bytes)).into(),
            Encoding::UInt16 => u16::from_be_bytes(order.to_big(bytes)).into(),
            Encoding::Int32 => i32::from_be_bytes(order.to_big(bytes)).into(),
            Encoding::UInt32 => u32::from_be_bytes(order.to_big(bytes)).into(),
            Encoding::Float32 => f32::from_be_bytes(order.to_big(bytes)).into(),
            Encoding::Float64 => f64::from_be_bytes(order.to_big(bytes)),
            Encoding::Ibm => from_ibm(u32::from_be_bytes(order.to_big(bytes))),
        }
    }

    /// Sets a standard field to a number that its encoding holds.
    pub fn store(&mut self, field: &Field, stored: f64) {
        let bits = if field.encoding.is_float() { (stored as f32).to_bits() } else { stored as i32 as u32 };
        let bytes = &mut self.bytes[field.bytes()];
        bytes.copy_from_slice(&bits.to_be_bytes()[4 - field.encoding.width()..]);
        if self.order == ByteOrder::Little {
            bytes.reverse();
        }
    }

    pub fn in_order(mut self, order: ByteOrder) -> Self {
        if self.order != order {
            let family = self.dialect.family();
            for field in FIELDS.iter().filter(|field| field.is_in(family)) {
                self.bytes[field.bytes()].reverse();
            }
            if family == Family::Su {
                self.bytes[SU_UNASSIGNED..].chunks_exact_mut(2).for_each(<[u8]>::reverse);
            }
            self.order = order;
        }
        self
    }
}

impl ByteOrder {
    /// The first `N` bytes, most significant first.
    #[inline(always)]
    pub fn to_big<const N: usize>(self, bytes: &[u8]) -> [u8; N] {
        let mut word = [0; N];
        word.copy_from_slice(&bytes[..N]);
        if self == Self::Little {
            word.reverse();
        }
        word
    }
}

/// An IBM float is `sign * fraction / 2^24 * 16^(exponent - 64)`, normalised or not. The result is exact.
#[inline(always)]
pub fn from_ibm(bits: u32) -> f64 {
    let exponent = 4 * (bits >> 24 & 0x7f) + (1023 - 4 * 64 - 24);
    let signed_power = f64::from_bits(u64::from(bits & 1 << 31 | exponent << 20) << 32);
    f64::from((bits & 0xff_ffff) as i32) * signed_power
}
