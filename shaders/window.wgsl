// What the filters' shaders share: a window over floats laid out as [batch, plane, row, column, channel].

// Mirrors `Layout::uniform` in signal/window/mod.rs. Vectors are (plane, row, column).
struct Window {
    len: vec3i,
    batch: i32,
    count: vec3i,
    mode: u32,
    first: vec3i,
    even_fill: f32,
    taps: vec3i,
    odd_fill: f32,
}

const CONSTANT = 0u;
const NEAREST = 1u;
const REFLECT = 2u;
const MIRROR = 3u;

// The sample that stands at `position` on an axis of `len`, or -1 where the constant does.
fn source(position: i32, len: i32, mode: u32) -> i32 {
    if u32(position) < u32(len) {
        return position;
    }
    if mode == CONSTANT {
        return -1;
    }
    if mode == NEAREST {
        return clamp(position, 0, len - 1);
    }
    if mode == MIRROR {
        let phase = abs(position) % max(2 * len - 2, 1);
        return min(phase, 2 * len - 2 - phase);
    }
    let distance = max(position, -1 - position);
    if mode == REFLECT {
        let phase = distance % (2 * len);
        return min(phase, 2 * len - 1 - phase);
    }
    let phase = distance % len;
    return select(phase, len - 1 - phase, position < 0);
}
