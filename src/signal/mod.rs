//! Transforms, convolution and resampling.

mod convolve;
pub mod fft;
mod gaussian;
mod median;
mod real;
mod stencil;
#[cfg(test)]
mod tests;
mod window;
mod zoom;

pub use convolve::Convolution;
pub use gaussian::{Gaussian, gaussian_filter};
pub use median::median_filter;
pub use window::{Boundary, Mode};
pub use zoom::Zoom;
