//! A transform or a frequency filter along one axis, for either device to carry out.

use std::ops::Range;

use super::{Along, Kind, cpu, floats, gpu};
use crate::array::{self, Array, DType, Work};
use crate::error::Result;
use crate::runtime::Runtime;

/// Its input is real or complex floats, and complex for an inverse.
#[derive(Clone, Debug)]
pub struct Plan {
    pub kind: Kind,
    pub axis: usize,
    /// The length of the signal.
    pub n: usize,
    /// Multiplies the plain sums.
    pub scale: f64,
    /// Makes a forward transform a filter: the spectrum is multiplied by this and transformed back.
    /// It has one axis, and the input's precision.
    pub gain: Option<Array>,
    /// The samples of the result. Only a filter leaves out any that it is not known to repeat.
    pub keep: Range<usize>,
}

impl Plan {
    pub fn new(kind: Kind, Along { axis, n }: Along, scale: f64) -> Self {
        Self { kind, axis, n, scale, gain: None, keep: 0..if kind == Kind::Rfft { n / 2 + 1 } else { n } }
    }

    pub fn along(&self) -> Along {
        Along { axis: self.axis, n: self.n }
    }

    /// The samples that each lane of the input is cut or padded to.
    pub fn taken(&self) -> usize {
        if self.kind == Kind::Irfft { self.n / 2 + 1 } else { self.n }
    }

    pub fn given(&self, x: &Array) -> usize {
        x.shape()[self.axis]
    }

    /// `x` without the samples that are not taken.
    pub fn cut(&self, x: &Array) -> Array {
        x.part(self.axis, 0..self.given(x).min(self.taken()))
    }

    /// The distance between neighbours in a lane.
    pub fn inner(&self, x: &Array) -> usize {
        x.shape()[self.axis + 1..].iter().product()
    }

    pub fn lanes(&self, x: &Array) -> usize {
        x.shape()[..self.axis].iter().product::<usize>() * self.inner(x)
    }

    pub fn shape(&self, x: &Array) -> Vec<usize> {
        let mut shape = x.shape().to_vec();
        shape[self.axis] = self.keep.len();
        shape
    }

    pub fn dtype(&self, x: &Array) -> DType {
        let is_real = self.kind == Kind::Irfft || (self.kind == Kind::Rfft && self.gain.is_some());
        floats(x.dtype(), !is_real)
    }

    /// The result's axes are left to the caller.
    pub fn run(&self, runtime: &Runtime, x: &Array) -> Result<Array> {
        let (name, transforms) = match (&self.gain, self.kind) {
            (Some(_), _) => ("frequency filter", 2.0),
            (_, Kind::Fft) => ("fft", 1.0),
            (_, Kind::Ifft) => ("ifft", 1.0),
            (_, Kind::Rfft) => ("rfft", 1.0),
            (_, Kind::Irfft) => ("irfft", 1.0),
        };
        let (n, each) = (self.n as f64, if self.kind.is_real() { 2.5 } else { 5.0 });
        let flops = transforms * self.lanes(x) as f64 * each * n * n.log2();
        let work = Work { name, inputs: &[x], result: (&self.shape(x), self.dtype(x)), flops };
        array::run(runtime, work, |on| gpu::run(runtime, on, self, x), || cpu::run(runtime, self, x))
    }
}
