// y[trace, t] = x[trace, t] - sum over j of f[j, trace] x[trace, t - gap - j], with x zero before it starts.
//
// A thread makes four neighbours, and slides the samples that they need through a vector.

@group(0) @binding(1) var<storage, read> x: array<f32>;
@group(0) @binding(2) var<storage, read> f: array<f32>;
@group(0) @binding(3) var<storage, read_write> y: array<f32>;

fn sample(start: u32, time: i32) -> f32 {
    let within = min(u32(time), plan.count - 1u);
    return select(0.0, x[start + within], u32(time) == within);
}

fn four(start: u32, time: i32) -> vec4f {
    return vec4f(sample(start, time), sample(start, time + 1), sample(start, time + 2), sample(start, time + 3));
}

@compute @workgroup_size(THREADS)
fn main(thread: Thread) {
    let number = group_of(thread) * THREADS + thread.local;
    let runs = (plan.count + 3u) / 4u;
    let trace = number / runs;
    if trace >= plan.traces {
        return;
    }
    let start = trace * plan.count;
    let first = number % runs * 4u;
    var time = i32(first) - i32(plan.gap);
    var past = four(start, time);
    var errors = four(start, i32(first));
    for (var tap = 0u; tap < plan.taps; tap++) {
        errors -= f[tap * plan.traces + trace] * past;
        time--;
        past = vec4f(sample(start, time), past.xyz);
    }
    for (var k = 0u; k < 4u; k++) {
        if first + k < plan.count {
            y[start + first + k] = errors[k];
        }
    }
}
