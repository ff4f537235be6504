//! WGSL for the short transforms that a thread does in its registers.

use std::collections::BTreeMap;

use super::tables::turn;
use crate::signal::fft::lengths::prime_factors;

/// The radices that the shader file has.
const WRITTEN: [usize; 3] = [1, 2, 4];

/// A function `dftN` for each radix, and for those that it calls.
pub fn functions(radices: &[usize]) -> String {
    let mut functions = BTreeMap::new();
    for &radix in radices {
        define(radix, &mut functions);
    }
    functions.into_values().collect()
}

pub fn call(inputs: impl IntoIterator<Item = String>) -> String {
    let inputs: Vec<String> = inputs.into_iter().collect();
    format!("dft{}({})", inputs.len(), inputs.join(", "))
}

fn define(radix: usize, functions: &mut BTreeMap<usize, String>) {
    if WRITTEN.contains(&radix) || functions.contains_key(&radix) {
        return;
    }
    let primes = prime_factors(radix);
    let power: usize = primes.iter().filter(|&&prime| prime == primes[0]).product();
    let (lines, outputs) = if primes.len() == 1 {
        odd_prime(radix)
    } else {
        let first = match primes[0] {
            _ if power < radix => power,
            2 => 4,
            prime => prime,
        };
        define(first, functions);
        define(radix / first, functions);
        composite(first, radix / first, power < radix)
    };
    let inputs: Vec<String> = (0..radix).map(|j| format!("x{j}: vec2f")).collect();
    let (inputs, lines, outputs) = (inputs.join(", "), lines.join("\n"), outputs.join(", "));
    let text = format!(
        "fn dft{radix}({inputs}) -> array<vec2f, {radix}> {{\n{lines}\nreturn array({outputs});\n}}\n"
    );
    functions.insert(radix, text);
}

/// Outputs k and -k share the cosines of the inputs' sums and the sines of their differences.
fn odd_prime(radix: usize) -> (Vec<String>, Vec<String>) {
    let half = 1..=radix / 2;
    let pair = |j| format!("let s{j} = x{j} + x{0}; let d{j} = x{j} - x{0};", radix - j);
    let mut lines: Vec<String> = half.clone().map(pair).collect();
    let sum = |term: &dyn Fn(usize) -> String| half.clone().map(term).collect::<Vec<_>>().join(" + ");
    let mut outputs = vec![format!("x0 + {}", sum(&|j| format!("s{j}"))); radix];
    for k in half.clone() {
        let even = sum(&|j| format!("s{j} * {:?}", turn(j * k, radix).re));
        let odd = sum(&|j| format!("d{j} * {:?}", -turn(j * k, radix).im));
        lines.push(format!("let even{k} = x0 + {even}; let odd{k} = turned({odd});"));
        outputs[k] = format!("even{k} + odd{k}");
        outputs[radix - k] = format!("even{k} - odd{k}");
    }
    (lines, outputs)
}

/// Transforms of length `first`, then of length `second`. Coprime lengths need no twiddles in between,
/// if the inputs and outputs are numbered as Good and Thomas do.
fn composite(first: usize, second: usize, are_coprime: bool) -> (Vec<String>, Vec<String>) {
    let radix = first * second;
    let mut lines = Vec::new();
    for column in 0..second {
        let offset = if are_coprime { column * first } else { column };
        let inputs = (0..first).map(|j| format!("x{}", (j * second + offset) % radix));
        lines.push(format!("let a{column} = {};", call(inputs)));
    }
    for k in 0..first {
        let input = |column| match k * column {
            steps if are_coprime || steps == 0 => format!("a{column}[{k}]"),
            steps if 4 * steps == radix => format!("turned(a{column}[{k}])"),
            steps => {
                let twiddle = turn(steps, radix);
                format!("times(a{column}[{k}], vec2f({:?}, {:?}))", twiddle.re, twiddle.im)
            }
        };
        lines.push(format!("let b{k} = {};", call((0..second).map(input))));
    }
    let output = |k| format!("b{}[{}]", k % first, if are_coprime { k % second } else { k / first });
    (lines, (0..radix).map(output).collect())
}
