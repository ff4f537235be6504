// What the two stages of AGC share: the squares of x[trace, time], scaled by each trace's peak.
//
// seismic/agc/gpu.rs puts FAINTEST in front.

// Mirrors the words that seismic/agc/gpu.rs sends.
struct Uniform {
    traces: i32,
    count: i32,
    half: i32,
    chunk: i32,
    chunks: i32,
}

struct Trace {
    start: i32,
    scale: f32,
}

@group(0) @binding(0) var<uniform> agc: Uniform;
@group(0) @binding(1) var<storage, read> x: array<f32>;
@group(0) @binding(2) var<storage, read> peaks: array<f32>;

const THREADS = 256u;

fn trace_at(row: i32) -> Trace {
    return Trace(row * agc.count, unit_scale(peaks[row]));
}

// Zero outside the trace.
fn scaled(trace: Trace, time: i32) -> f32 {
    let within = clamp(time, 0, agc.count - 1);
    return select(0.0, x[trace.start + within] * trace.scale, time == within);
}

fn square(trace: Trace, time: i32) -> f32 {
    let value = scaled(trace, time);
    return max(value * value, FAINTEST);
}

fn squares(trace: Trace, first: i32, end: i32) -> f32 {
    var sum = 0.0;
    for (var time = first; time < end; time++) {
        sum += square(trace, time);
    }
    return sum;
}
