// What the three stages of deconvolution share. seismic/deconvolve/gpu.rs puts LEAST_ERROR in front.

// Mirrors the words that seismic/deconvolve/gpu.rs sends.
struct Uniform {
    traces: u32,
    count: u32,
    taps: u32,
    gap: u32,
    window_start: u32,
    window_length: u32,
    // The lags that are stored, which leave out `skipped` of them from `first_skipped` on.
    lags: u32,
    first_skipped: u32,
    skipped: u32,
    // The orders of the recursion that this dispatch does.
    first_order: u32,
    end_order: u32,
    prewhitening: f32,
}

@group(0) @binding(0) var<uniform> plan: Uniform;

const THREADS = 64u;
