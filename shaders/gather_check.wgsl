// One bin for tally.wgsl: the positions that are outside an array.

// Mirrors the words that `take_found` in array/gather/gpu.rs sends.
struct Check {
    count: u32,
    bins: u32,
    span: u32,
}

@group(0) @binding(0) var<uniform> job: Check;

fn bin(position: u32) -> u32 {
    return u32(position < job.span);
}
