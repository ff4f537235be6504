//! A pass's twiddles, computed in float64 since WGSL promises little of `sin` and `cos`.

use std::f64::consts::TAU;

use num_complex::{Complex32, Complex64};

use super::pass::Pass;
use crate::error::Result;
use crate::runtime::Runtime;
use crate::signal::fft::cpu;

/// `exp(-2 pi i steps / whole)`
pub fn exact_turn(steps: usize, whole: usize) -> Complex64 {
    Complex64::cis(-TAU * (steps % whole) as f64 / whole as f64)
}

pub fn single(value: Complex64) -> Complex32 {
    Complex32::new(value.re as f32, value.im as f32)
}

pub fn turn(steps: usize, whole: usize) -> Complex32 {
    single(exact_turn(steps, whole))
}

/// Bluestein's `exp(-i pi k^2 / n)`. A transform is the product with this chirp, convolved with the chirp's
/// conjugate, times the chirp.
pub fn chirp(k: usize, n: usize) -> Complex64 {
    exact_turn((k as u128 * k as u128 % (2 * n as u128)) as usize, 2 * n)
}

/// Sample `j` of the chirp's conjugate on a circle of `size` samples.
fn chirp_response(j: usize, n: usize, size: usize) -> Complex64 {
    let lag = j.min(size - j);
    if lag < n { chirp(lag, n).conj() } else { Complex64::ZERO }
}

/// All the tables of a pass, end to end, and where each starts.
#[derive(Default)]
pub struct Tables {
    pub values: Vec<Complex32>,
    pub half_turns: usize,
    pub chirp: usize,
    pub chirp_spectrum: usize,
    pub coarse_twists: usize,
    pub fine_twists: usize,
    pub fine_count: usize,
}

impl Tables {
    pub fn new(runtime: &Runtime, pass: &Pass) -> Result<Self> {
        let (length, size) = (pass.length, pass.layout.size());
        let mut tables = Self { fine_count: 1, ..Self::default() };
        if pass.is_halved() {
            tables.half_turns = tables.add((0..length).map(|k| turn(k, 2 * length)));
        }
        if size > length {
            tables.chirp = tables.add((0..length).map(|k| single(chirp(k, length))));
            let mut response: Vec<_> = (0..size).map(|j| chirp_response(j, length, size)).collect();
            cpu::complex_plan::<f64>(runtime, size, false)?.process(&mut response);
            tables.chirp_spectrum = tables.add(response.iter().map(|value| single(value / size as f64)));
        }
        if pass.rest > 1 {
            let whole = length * pass.rest;
            let fine = whole.isqrt().next_power_of_two();
            tables.fine_count = fine;
            tables.fine_twists = tables.add((0..fine).map(|steps| turn(steps, whole)));
            tables.coarse_twists = tables.add((0..whole).step_by(fine).map(|steps| turn(steps, whole)));
        }
        Ok(tables)
    }

    /// Returns where the values start.
    pub fn add(&mut self, values: impl Iterator<Item = Complex32>) -> usize {
        let start = self.values.len();
        self.values.extend(values);
        start
    }
}
