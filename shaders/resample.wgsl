// y[row, i] = sum over k of w(i, k) x[row, sample[i] - lead + k], with x mirrored about its ends.
//
// w(i, k) is interpolated in a table [tap, phase]. A thread makes one i of four rows.

// Mirrors the words that signal/resample/gpu.rs sends.
struct Uniform {
    rows: u32,
    given: u32,
    count: u32,
    lead: u32,
    pitch: u32,
}

// Mirrors `Place` in signal/resample/mod.rs.
struct Place {
    sample: u32,
    phase: u32,
    fraction: f32,
}

@group(0) @binding(0) var<uniform> plan: Uniform;
@group(0) @binding(1) var<storage, read> x: array<f32>;
@group(0) @binding(2) var<storage, read> places: array<Place>;
@group(0) @binding(3) var<storage, read> weights: array<f32>;
@group(0) @binding(4) var<storage, read_write> y: array<f32>;

const THREADS = 256u;

fn mirrored(position: i32) -> u32 {
    if u32(position) < plan.given {
        return u32(position);
    }
    let period = max(2u * plan.given - 2u, 1u);
    let phase = u32(abs(position)) % period;
    return min(phase, period - phase);
}

@compute @workgroup_size(THREADS)
fn main(thread: Thread) {
    let number = group_of(thread) * THREADS + thread.local;
    let top = number / plan.count * 4u;
    let result = number % plan.count;
    if top >= plan.rows {
        return;
    }
    // Past the last row, that one is made again.
    let rows = min(top + vec4u(0, 1, 2, 3), vec4u(plan.rows - 1u));
    let place = places[result];
    var sums = vec4f();
    for (var tap = 0u; tap < 2u * plan.lead + 2u; tap++) {
        let entry = tap * plan.pitch + place.phase;
        let at = rows * plan.given + mirrored(i32(place.sample + tap) - i32(plan.lead));
        sums += mix(weights[entry], weights[entry + 1u], place.fraction) * vec4f(x[at.x], x[at.y], x[at.z], x[at.w]);
    }
    let at = rows * plan.count + result;
    y[at.x] = sums.x;
    y[at.y] = sums.y;
    y[at.z] = sums.z;
    y[at.w] = sums.w;
}
