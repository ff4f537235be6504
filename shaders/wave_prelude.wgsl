// What every pass of a simulation's step begins with.

// The step's number within the stretch of steps whose signals and samples are on the GPU.
@group(0) @binding(31) var<uniform> turn: u32;

// Whether a value is infinite or NaN. Compilers assume that no float is, so the bits are read.
fn is_wild(value: f32) -> bool {
    return (bitcast<u32>(value) & 0x7f800000u) == 0x7f800000u;
}
