// What the two passes of f-x deconvolution share.
//
// x is complex [gather, trace, column], where a column is one frequency of one time window.
// The filters are complex [gather, window, tap, column]. seismic/across/fx/gpu.rs puts ORDER, THREADS, SILENT and
// complex.wgsl in front.

// Mirrors the words that `Plan::on_gpu` sends.
struct Uniform {
    gathers: u32,
    traces: u32,
    columns: u32,
    windows: u32,
    width: u32,
    hop: u32,
    prewhitening: f32,
}

@group(0) @binding(0) var<uniform> fx: Uniform;
@group(0) @binding(1) var<storage, read> x: array<vec2f>;
