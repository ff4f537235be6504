// What the two passes of coherence share.
//
// The samples and the result are [line, trace, time]. The bank is [phase, line, trace, margin + time + margin] of
// (value, energy in the window about it), at whole samples for phase 0 and midway after them for phase 1.
// So a line of the bank is one long series, in which the next trace is always one pitch on.

// Mirrors the words that `Plan::of_tile` sends.
struct Uniform {
    lines: i32,
    traces: i32,
    count: i32,
    margin: i32,
    steps: i32,
    stride: i32,
    // The workgroups of this dispatch.
    first: i32,
    end: i32,
}

// Mirrors `Weight`.
struct Weight {
    gain: f32,
    fold: f32,
}

@group(0) @binding(0) var<uniform> tile: Uniform;
@group(0) @binding(1) var<storage, read> weights: array<Weight>;
