// How stencil.wgsl reads rows of any length. An index before the start has wrapped round, and so is past the end.

alias Input = f32;

fn read_one(index: u32) -> f32 {
    return x[index];
}

fn read_four(index: u32, end: u32) -> vec4f {
    let inside = min(index + vec4u(0, 1, 2, 3), vec4u(end - 1));
    return vec4f(x[inside.x], x[inside.y], x[inside.z], x[inside.w]);
}
