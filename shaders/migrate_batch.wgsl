// What both migration shaders are told about a batch of traces. Times are in samples.

// Mirrors `Batch` in seismic/migrate/gpu.rs.
struct Batch {
    interpolator: array<vec4f, 8>,
    spacing: vec2f,
    start: f32,
    t0: f32,
    traces: u32,
    rows: u32,
    entries: u32,
    stride: u32,
    groups: u32,
    knots: u32,
    lateral: u32,
}

@group(0) @binding(0) var<uniform> batch: Batch;

// Whether a word of the bank holds two levels.
override BLENDED: bool;
