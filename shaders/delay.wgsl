// y[i, k] = sum over j of weights[i, j] x[i, k - lag[i] - j], with zeros outside the trace.
//
// A thread makes RUN neighbouring results, which share all but RUN - 1 of their inputs.

// Mirrors the words that `on_gpu` in signal/delay/gpu.rs sends.
struct Uniform {
    rows: u32,
    count: u32,
    // Threads for each row.
    runs: u32,
}

// Mirrors `Taps` in signal/delay/mod.rs.
struct Taps {
    lag: i32,
    weights: array<f32, TAPS>,
}

const TAPS = 16;
const RUN = 4;

@group(0) @binding(0) var<uniform> delay: Uniform;
@group(0) @binding(1) var<storage, read> x: array<f32>;
@group(0) @binding(2) var<storage, read> taps: array<Taps>;
@group(0) @binding(3) var<storage, read_write> y: array<f32>;

fn sample(start: u32, k: i32) -> f32 {
    let is_inside = u32(k) < delay.count;
    return select(0.0, x[start + select(0u, u32(k), is_inside)], is_inside);
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let thread = id.y * groups.x * 256u + id.x;
    let row = thread / delay.runs;
    if row >= delay.rows {
        return;
    }
    let start = row * delay.count;
    let first = thread % delay.runs * RUN;
    let k = i32(first) - taps[row].lag;
    var inputs = vec4f(sample(start, k + 1), sample(start, k + 2), sample(start, k + 3), 0.0);
    var sums = vec4f(0.0);
    for (var j = 0; j < TAPS; j++) {
        inputs = vec4f(sample(start, k - j), inputs.xyz);
        sums += taps[row].weights[j] * inputs;
    }
    for (var n = 0u; n < RUN; n++) {
        if first + n < delay.count {
            y[start + first + n] = sums[n];
        }
    }
}
