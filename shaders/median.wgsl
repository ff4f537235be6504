// The median of a box of `window.taps` about each sample. A thread takes WINDOWS results, one below another.
// signal/median/gpu.rs adds WINDOWS and `medians`, which is a network of minima and maxima or median_search.wgsl.

struct Uniform {
    window: Window,
    first_thread: u32,
    threads: u32,
}

@group(0) @binding(0) var<uniform> median: Uniform;
@group(0) @binding(1) var<storage, read> x: array<i32>;
@group(0) @binding(2) var<storage, read_write> y: array<i32>;

const GREATEST = 0x7fffffffi;
// So many NaNs have their sign bit set. Moving all keys down takes them round to the top.
const NEGATIVE_NANS = 0x7fffffi;

// Negative floats count downward, and turning their lower bits over undoes itself.
fn turned(bits: i32) -> i32 {
    return bits ^ ((bits >> 31) & GREATEST);
}

// An integer in the order of the float that has these bits, with NaN above every number.
fn key(bits: i32) -> i32 {
    return turned(bits) - NEGATIVE_NANS;
}

fn from_key(key: i32) -> i32 {
    return turned(key + NEGATIVE_NANS);
}

fn inside(axis: u32, position: i32) -> i32 {
    return source(position, median.window.len[axis], median.window.mode);
}

// The key at positions that `inside` gave.
fn sample(item: i32, plane: i32, row: i32, column: i32) -> i32 {
    let len = median.window.len;
    let is_constant = (plane | row | column) < 0;
    let bits = x[select(((item * len.x + plane) * len.y + row) * len.z + column, 0, is_constant)];
    return key(select(bits, bitcast<i32>(median.window.even_fill), is_constant));
}

@compute @workgroup_size(128)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let thread = median.first_thread + id.x;
    if thread >= median.threads {
        return;
    }
    let count = vec3u(median.window.count);
    let bands = (count.y + WINDOWS - 1) / WINDOWS;
    let band = thread / count.z;
    let plane = band / bands;
    let place = vec3u(plane % count.x, band % bands * WINDOWS, thread % count.z);
    let keys = medians(i32(plane / count.x), vec3i(place) + median.window.first);
    for (var k = 0u; k < WINDOWS; k++) {
        if place.y + k < count.y {
            y[(plane * count.y + place.y + k) * count.z + place.z] = from_key(keys[k]);
        }
    }
}
