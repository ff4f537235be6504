// Sources and receivers: each row is a weighted sum of values of one buffer, stored in or added to one value of
// another. Signals and samples are tables with a line for each turn. LANES threads share a row.

// Mirrors `TapsPlan` in waves/stepper/gpu.rs.
struct Plan {
    rows: u32,
    read_line: u32,
    written_line: u32,
    adds: u32,
}

struct Row {
    written: u32,
    // Its taps end where the next row's begin.
    first_tap: u32,
}

struct Tap {
    read: u32,
    weight: f32,
}

@group(0) @binding(0) var<uniform> plan: Plan;
@group(0) @binding(1) var<storage, read> rows: array<Row>;
@group(0) @binding(2) var<storage, read> taps: array<Tap>;
@group(0) @binding(3) var<storage, read> values: array<f32>;
@group(0) @binding(4) var<storage, read_write> results: array<f32>;

const THREADS = 128u;
var<workgroup> parts: array<f32, THREADS>;

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let row = (group.y * groups.x + group.x) * (THREADS / LANES) + thread / LANES;
    let lane = thread % LANES;
    var sum = 0.0;
    if row < plan.rows {
        let end = rows[row + 1].first_tap;
        for (var number = rows[row].first_tap + lane; number < end; number += LANES) {
            let tap = taps[number];
            sum += tap.weight * values[tap.read + turn * plan.read_line];
        }
    }
    if LANES > 1 {
        parts[thread] = sum;
        workgroupBarrier();
    }
    if row >= plan.rows || lane != 0 {
        return;
    }
    for (var other = 1u; other < LANES; other++) {
        sum += parts[thread + other];
    }
    let written = rows[row].written + turn * plan.written_line;
    if plan.adds != 0 {
        sum += results[written];
    }
    results[written] = sum;
}
