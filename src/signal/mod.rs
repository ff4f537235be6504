//! Transforms, convolution and resampling.

pub mod fft;
