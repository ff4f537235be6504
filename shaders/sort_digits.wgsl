// Bins for tally.wgsl: the next digit of those keys that begin with a given prefix.

// Mirrors the words that `count_digits` in array/sort/gpu.rs sends.
struct Digits {
    count: u32,
    bins: u32,
    // The least key with the prefix.
    least: u32,
    // Bits that follow the digit.
    shift: u32,
}

@group(0) @binding(0) var<uniform> job: Digits;

fn bin(bits: u32) -> u32 {
    return (key_of(bits) - job.least) >> job.shift;
}
