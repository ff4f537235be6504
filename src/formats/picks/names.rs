//! What a column's name says it holds, and in which unit.

use std::str::FromStr;

use crate::error::{Error, Result, one_of};
use crate::seismic::velocity::seconds_in;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Cdp,
    Iline,
    Xline,
    Time,
    Velocity,
}

const NAMES: [(Role, &[&str]); 5] = [
    (Role::Cdp, &["cdp", "cmp"]),
    (Role::Iline, &["iline", "inline", "inline3d", "il"]),
    (Role::Xline, &["xline", "crossline", "crossline3d", "xl"]),
    (Role::Time, &["time", "traveltime", "tnmo", "twtt", "twt", "t0", "t"]),
    (Role::Velocity, &["velocities", "velocity", "vel", "vrms", "vnmo", "vstack", "vstk", "v"]),
];
/// Words that may stand before a name or after it, and change nothing.
const FILLERS: [&str; 11] =
    ["rms", "nmo", "stacking", "stack", "twoway", "two", "way", "number", "num", "no", "in"];

/// Names of what says where a pick is, though it locates no trace here.
const OTHER_PLACES: [&str; 16] = [
    "x",
    "y",
    "cdpx",
    "cdpy",
    "cmpx",
    "cmpy",
    "easting",
    "northing",
    "distance",
    "position",
    "location",
    "station",
    "sp",
    "shotpoint",
    "shot",
    "trace",
];
/// Names of what may be mistaken for a two-way time or an RMS velocity.
const OTHER_QUANTITIES: [&str; 6] = ["depth", "z", "owt", "vint", "vp", "vavg"];

/// So many seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeUnit(pub f64);

/// So many of `length` a second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SpeedUnit {
    pub factor: f64,
    pub length: &'static str,
}

const SPEEDS: [(&str, SpeedUnit); 7] = {
    const fn unit(factor: f64, length: &'static str) -> SpeedUnit {
        SpeedUnit { factor, length }
    }
    [
        ("m/s", unit(1.0, "m")),
        ("km/s", unit(1e3, "m")),
        ("ft/s", unit(1.0, "ft")),
        ("kft/s", unit(1e3, "ft")),
        ("m/us", unit(1e6, "m")),
        ("cm/ns", unit(1e7, "m")),
        ("m/ns", unit(1e9, "m")),
    ]
};

impl FromStr for TimeUnit {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        seconds_in(name)
            .map(Self)
            .ok_or_else(|| Error::unknown("time unit", name, ["s", "ms", "us", "ns", "ps"]))
    }
}

impl FromStr for SpeedUnit {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        one_of("velocity unit", name, &SPEEDS)
    }
}

impl TimeUnit {
    /// From text such as `(ms)`.
    pub fn of(text: &str) -> Option<Self> {
        Some(letters(text)).filter(|name| !name.is_empty()).and_then(|name| seconds_in(&name)).map(Self)
    }
}

impl SpeedUnit {
    /// From text such as `[km/s]`, `km_per_sec`, `mps` or `m s-1`.
    pub fn of(text: &str) -> Option<Self> {
        let spellings =
            [("per", ""), ("sec", "s"), ("fps", "fts"), ("ps", "s"), ("feet", "ft"), ("µ", "u"), ("μ", "u")];
        let name = spellings.iter().fold(letters(text), |name, (from, to)| name.replace(from, to));
        SPEEDS.iter().find(|known| letters(known.0) == name.trim_end_matches(['1', '¹'])).map(|known| known.1)
    }
}

/// In lower case, and without the spaces and marks that people part words with.
fn letters(text: &str) -> String {
    text.to_lowercase().chars().filter(|letter| letter.is_alphanumeric()).collect()
}

fn without_fillers(mut text: &str) -> &str {
    let only_looks_so = |text: &str| text.starts_with("inl") || text.starts_with("int");
    while let Some(rest) =
        FILLERS.iter().find_map(|filler| text.strip_prefix(filler).filter(|_| !only_looks_so(text)))
    {
        text = rest;
    }
    text
}

/// Whether a word says nothing, as in `RMS velocity` or `cdp no.`.
pub fn is_filler(word: &str) -> bool {
    without_fillers(&letters(word)).is_empty()
}

/// Whether a heading is one of `names`, with or without a unit of length, time or speed.
fn is_among(names: &[&str], heading: &str) -> bool {
    let heading = letters(heading);
    names.iter().filter_map(|name| heading.strip_prefix(name)).map(without_fillers).any(|unit| {
        ["", "m", "km", "ft"].contains(&unit) || TimeUnit::of(unit).is_some() || SpeedUnit::of(unit).is_some()
    })
}

pub fn is_other_place(heading: &str) -> bool {
    is_among(&OTHER_PLACES, heading)
}

pub fn is_other_quantity(heading: &str) -> bool {
    is_among(&OTHER_QUANTITIES, heading)
}

/// The role, and the letters of its unit, if a heading is one that we know.
pub fn role(heading: &str) -> Option<(Role, String)> {
    let heading = letters(heading);
    let heading = without_fillers(&heading);
    let fits = |role: Role, name: &str| {
        let unit = without_fillers(heading.strip_prefix(name)?);
        let is_known = match role {
            Role::Time => TimeUnit::of(unit).is_some(),
            Role::Velocity => SpeedUnit::of(unit).is_some(),
            _ => false,
        };
        (is_known || unit.is_empty()).then(|| (role, unit.to_owned()))
    };
    NAMES.iter().find_map(|(role, names)| names.iter().find_map(|name| fits(*role, name)))
}
