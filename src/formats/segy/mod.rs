//! SEG-Y, and Seismic Unix's format, which is SEG-Y's traces without its file headers.

mod samples;

pub use samples::SampleFormat;
