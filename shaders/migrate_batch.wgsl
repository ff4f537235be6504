// What both migration shaders are told about a batch of traces. Times are in samples.

// Mirrors `Batch` in seismic/migrate/gpu.rs.
struct Batch {
    interpolator: array<vec4f, 8>,
    // Between bins, times `length`.
    spacing: vec2f,
    start: f32,
    t0: f32,
    traces: u32,
    rows: u32,
    entries: u32,
    stride: u32,
    groups: u32,
    spans: u32,
    lateral: u32,
    // `entries` as a float, the same in units of ULP, and (0.5 - t0) over it. Shader compilers would work these
    // out again for every trace.
    length: f32,
    length_in_ulps: f32,
    shift: f32,
    // The squared slope of the bank's last row.
    top_slope2: f32,
}

@group(0) @binding(0) var<uniform> batch: Batch;

// Whether a word of the bank holds two levels.
override BLENDED: bool;
