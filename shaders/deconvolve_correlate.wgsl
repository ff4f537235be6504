// r[lag, trace] = sum over t of x[trace, t] x[trace, t + lag], within the design window and scaled by its peak.
//
// A workgroup makes eight lags of one trace. A thread sums every THREADS-th run of four times.

@group(0) @binding(1) var<storage, read> x: array<f32>;
@group(0) @binding(2) var<storage, read> peaks: array<f32>;
@group(0) @binding(3) var<storage, read_write> r: array<f32>;

const LAGS = 8u;

var<workgroup> partial: array<array<vec4f, 2>, THREADS>;

// Zero past the end of the window.
fn four(start: u32, time: u32, scale: f32) -> vec4f {
    let times = time + vec4u(0, 1, 2, 3);
    let at = start + min(times, vec4u(plan.window_length - 1u));
    return select(vec4f(), scale * vec4f(x[at.x], x[at.y], x[at.z], x[at.w]), times < vec4u(plan.window_length));
}

// The products of `early` with the eight samples of `a` and `b`, at four lags.
fn products(early: vec4f, a: vec4f, b: vec4f) -> vec4f {
    return early.x * a + early.y * vec4f(a.yzw, b.x) + early.z * vec4f(a.zw, b.xy) + early.w * vec4f(a.w, b.xyz);
}

@compute @workgroup_size(THREADS)
fn main(thread: Thread) {
    let trace = group_of(thread) / (plan.lags / LAGS);
    if trace >= plan.traces {
        return;
    }
    let stored = group_of(thread) % (plan.lags / LAGS) * LAGS;
    let lag = stored + select(plan.skipped, 0u, stored < plan.first_skipped);
    let start = trace * plan.count + plan.window_start;
    let scale = unit_scale(peaks[trace]);
    var low = vec4f();
    var high = vec4f();
    for (var time = 4u * thread.local; time + lag < plan.window_length; time += 4u * THREADS) {
        let early = four(start, time, scale);
        let middle = four(start, time + lag + 4u, scale);
        low += products(early, four(start, time + lag, scale), middle);
        high += products(early, middle, four(start, time + lag + 8u, scale));
    }
    partial[thread.local] = array(low, high);
    for (var half = THREADS / 2u; half > 0u; half /= 2u) {
        workgroupBarrier();
        if thread.local < half {
            partial[thread.local][0] += partial[thread.local + half][0];
            partial[thread.local][1] += partial[thread.local + half][1];
        }
    }
    workgroupBarrier();
    if thread.local < LAGS {
        r[(stored + thread.local) * plan.traces + trace] = partial[0][thread.local / 4u][thread.local % 4u];
    }
}
