// How stencil.wgsl reads rows of whole vectors. An index before the start has wrapped round, and so is past the end.

alias Input = vec4f;

fn read_one(index: u32) -> f32 {
    return x[index / 4][index % 4];
}

fn read_four(index: u32, end: u32) -> vec4f {
    return x[min(index, end - 4) / 4];
}
