//! Units of time and length, and numbers as messages show them.

/// A size in powers of 1024, as `--memory` takes it.
pub fn bytes(count: f64) -> String {
    scaled(count, 1024.0, &["B", "KiB", "MiB", "GiB", "TiB", "PiB"])
}

/// A large count, as in "3.33 T".
pub fn large(count: f64) -> String {
    scaled(count, 1000.0, &["", "k", "M", "G", "T", "P"]).trim_end().to_owned()
}

fn scaled(mut value: f64, base: f64, units: &[&str]) -> String {
    let mut unit = 0;
    while value >= 999.5 && unit + 1 < units.len() {
        value /= base;
        unit += 1;
    }
    format!("{} {}", rounded(value, 3), units[unit])
}

/// At most `digits` significant digits, with an exponent only when very large or small.
pub fn rounded(value: f64, digits: usize) -> String {
    let value: f64 = format!("{value:.*e}", digits.saturating_sub(1)).parse().unwrap_or(value);
    if value == 0.0 || (1e-4..1e9).contains(&value.abs()) {
        format!("{}", value + 0.0)
    } else {
        format!("{value:e}")
    }
}

/// Gives an exponent to each float that `{}` has written out in dozens of digits.
pub fn with_short_numbers(text: &str) -> String {
    let is_gap = |c: char| !c.is_ascii_digit() && c != '.';
    let shorten = |piece: &str| {
        let digits = piece.trim_end_matches(is_gap);
        match digits.parse::<f64>() {
            Ok(value) if digits.len() > 24 && value.to_string() == digits => {
                format!("{value:e}{}", &piece[digits.len()..])
            }
            _ => piece.to_owned(),
        }
    };
    text.split_inclusive(is_gap).map(shorten).collect()
}

/// Each unit of time, how many of it make a second, and its reciprocal.
pub const TIMES: [(&str, f64, &str); 5] =
    [("s", 1.0, "Hz"), ("ms", 1e3, "kHz"), ("us", 1e6, "MHz"), ("ns", 1e9, "GHz"), ("ps", 1e12, "THz")];

/// Each unit of length, as so many metres or feet, which are all that trace headers know.
const LENGTHS: [(&str, f64, &str); 8] = [
    ("m", 1.0, "m"),
    ("km", 1e3, "m"),
    ("cm", 1e-2, "m"),
    ("mm", 1e-3, "m"),
    ("um", 1e-6, "m"),
    ("nm", 1e-9, "m"),
    ("ft", 1.0, "ft"),
    ("kft", 1e3, "ft"),
];

/// In metres.
pub const FOOT: f64 = 0.3048;

/// The symbol of a unit of time or length, from a spelling such as `Km`, `msec` or `feet`. Any other unit is kept.
pub fn symbol(unit: &str) -> &str {
    let find = |name: &str| TIMES.iter().chain(&LENGTHS).map(|known| known.0).find(|known| *known == name);
    // These differ from a time or a length only in their case.
    if matches!(unit, "" | "Mm" | "Nm" | "mM" | "nM" | "mS" | "nS" | "pS") || find(unit).is_some() {
        return unit;
    }
    // The micro sign and Greek mu look alike.
    let name = unit.trim().to_lowercase().replace(['\u{b5}', '\u{3bc}'], "u");
    let prefixes =
        [("kilo", "k"), ("centi", "c"), ("milli", "m"), ("micro", "u"), ("nano", "n"), ("pico", "p")];
    let words = [
        ("second", "s"),
        ("sec", "s"),
        ("metre", "m"),
        ("meter", "m"),
        ("micron", "um"),
        ("feet", "ft"),
        ("foot", "ft"),
    ];
    let singular = name.strip_suffix('s').unwrap_or(&name);
    let spelt_out = words.iter().find_map(|(word, short)| {
        let prefix = singular.strip_suffix(word)?;
        let prefix = prefixes.iter().find(|known| known.0 == prefix).map_or(prefix, |known| known.1);
        find(&format!("{prefix}{short}"))
    });
    find(&name).or(spelt_out).unwrap_or(unit)
}

/// How many of a unit make a second, if it is one of time.
pub fn per_second(unit: &str) -> Option<f64> {
    let unit = symbol(unit);
    TIMES.iter().find(|known| known.0 == unit).map(|known| known.1)
}

/// A unit of length as so many "m" or "ft".
pub fn length_of(unit: &str) -> Option<(f64, &'static str)> {
    let unit = symbol(unit);
    LENGTHS.iter().find(|known| known.0 == unit).map(|known| (known.1, known.2))
}

/// "1 trace", "2 traces".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn usual_spellings_of_a_unit_give_its_symbol() {
        let spellings = [
            ("s", "s S sec Secs second Seconds"),
            ("ms", "ms MS msec millisecs milliseconds"),
            ("us", "\u{b5}s \u{3bc}s usec microseconds"),
            ("m", "M meter Metres"),
            ("km", "Km KM kilometers"),
            ("um", "\u{3bc}m microns micrometre"),
            ("ft", "Ft foot feet"),
            ("kft", "Kft kilofeet"),
        ];
        for (expected, all) in spellings {
            all.split(' ').for_each(|unit| assert_eq!(symbol(unit), expected, "{unit}"));
        }
        for other in ["", "Mm", "mS", "Hz", "m/s", "1/m", "parsec", "arcsec", "samples", "miles"] {
            assert_eq!(symbol(other), other);
        }
    }

    #[test]
    fn numbers_keep_their_leading_digits() {
        assert_eq!(bytes(1.5 * 1024.0 * 1024.0), "1.5 MiB");
        assert_eq!(large(3.3271e12), "3.33 T");
        assert_eq!(large(12.0), "12");
        assert_eq!(rounded(0.1 + 0.2, 6), "0.3");
        assert_eq!(rounded(9.376e-11, 3), "9.38e-11");
        let text = format!("[{}, {}] in 123456789012345678901234567890.sgy, 0.25", -1e300, 2.5e-40);
        assert_eq!(
            with_short_numbers(&text),
            "[-1e300, 2.5e-40] in 123456789012345678901234567890.sgy, 0.25"
        );
    }
}
