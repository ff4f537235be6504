// Fills the bank: u(t), u(t + 1/2) = sum over k of MIDWAY[k] (u(t - k) + u(t + 1 + k)), and the sum of the squares
// of each from t - HALF to t + HALF. Follows coherence_layout.wgsl, with THREADS, HALF, FAINT and MIDWAY in front.
//
// A window that crosses into the next trace lies in a margin, where no result reads its energy.

@group(0) @binding(2) var<storage, read> samples: array<f32>;
@group(0) @binding(3) var<storage, read_write> bank: array<vec2f>;

const SPAN = THREADS + 2 * HALF;

var<workgroup> values: array<vec2f, SPAN>;

fn floored(value: f32) -> f32 {
    return select(value, 0.0, abs(value) < FAINT);
}

fn sample(bin: i32, time: i32, gain: f32) -> f32 {
    let value = floored(gain * samples[bin * tile.count + clamp(time, 0, tile.count - 1)]);
    return select(0.0, value, time >= 0 && time < tile.count);
}

fn both_phases(place: i32, pitch: i32) -> vec2f {
    let bin = place / pitch;
    let time = place % pitch - tile.margin;
    let gain = weights[bin].gain;
    if gain == 0.0 {
        return vec2f();
    }
    var midway = 0.0;
    for (var k = 0; k < 4; k++) {
        midway += MIDWAY[k] * (sample(bin, time - k, gain) + sample(bin, time + 1 + k, gain));
    }
    return vec2f(sample(bin, time, gain), floored(midway));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) index: u32) {
    let local = i32(index);
    let start = i32(id.y * groups.x + id.x) * THREADS;
    let pitch = tile.count + 2 * tile.margin;
    let places = tile.lines * tile.traces * pitch;
    for (var k = local; k < SPAN; k += THREADS) {
        values[k] = both_phases(clamp(start + k - HALF, 0, places - 1), pitch);
    }
    workgroupBarrier();
    var energies = vec2f();
    for (var k = 0; k <= 2 * HALF; k++) {
        energies += values[local + k] * values[local + k];
    }
    if start + local < places {
        bank[start + local] = vec2f(values[local + HALF].x, energies.x);
        bank[places + start + local] = vec2f(values[local + HALF].y, energies.y);
    }
}
