// What fem.wgsl and fem_general.wgsl share. NODES, POINTS, FILTERS, TABLE_ROWS and STATE_ROWS, which mirror
// fem::tables::Format, are put in front.

// General elements in a block.
const LINE = 16u;
const IS_QUADRATIC = NODES == 7u;

// Mirrors fem::gpu::Sizes.
struct Sizes {
    patches: u32,
    first_link: u32,
    blocks: u32,
    field_floats: u32,
    memory_floats: u32,
    force_floats: u32,
}

@group(0) @binding(0) var<uniform> sizes: Sizes;

fn sum(v: vec3f) -> f32 {
    return v.x + v.y + v.z;
}
