// y[trace, tau] = x[trace, t], where t^2 = tau^2 + offset^2 / v(tau)^2; the inverse is y[trace, t] = x[trace, tau].
//
// Times are in samples, and a workgroup takes THREADS samples of one trace. The inverse takes three passes over y:
// it is cleared, each step of tau writes its position to the samples of t that it covers, and those are evaluated.
// seismic/moveout/gpu.rs puts BULGE in front, which interpolation.rs explains.

// Mirrors the words that `Moveout::on_gpu` sends.
struct Uniform {
    traces: u32,
    count: u32,
    stage: u32,
    // The time of the first sample.
    start: f32,
    stretch: f32,
}

struct Trace {
    // Where the functions around it start in `sloths`, and their shares.
    functions: vec4u,
    shares: vec4f,
    // (offset / dt)^2
    spread: f32,
}

@group(0) @binding(0) var<uniform> moveout: Uniform;
@group(0) @binding(1) var<storage, read> x: array<f32>;
@group(0) @binding(2) var<storage, read> traces: array<Trace>;
// 1 / v^2, [function, tau].
@group(0) @binding(3) var<storage, read> sloths: array<f32>;
@group(0) @binding(4) var<storage, read_write> y: array<atomic<u32>>;

const THREADS = 256u;
const FORWARD = 0u;
const CLEAR = 1u;
const SCATTER = 2u;
const MUTED = -1.0;
const MOMENT = 1e-6;

// The position of t on the trace for sample k of tau.
fn moved(trace: Trace, k: u32) -> f32 {
    let at = trace.functions + k;
    let square = trace.spread * dot(trace.shares, vec4f(sloths[at.x], sloths[at.y], sloths[at.z], sloths[at.w]));
    let tau = f32(k) + moveout.start + MOMENT;
    let shift = square / (sqrt(tau * tau + square) + max(abs(tau), MOMENT));
    return select(MUTED, f32(k) + shift, shift <= max(tau * moveout.stretch, 0.0));
}

fn samples(first: u32, at: vec4i) -> vec4f {
    let held = clamp(at, vec4i(0), vec4i(i32(moveout.count) - 1));
    let place = first + vec4u(held);
    return select(vec4f(), vec4f(x[place.x], x[place.y], x[place.z], x[place.w]), held == at);
}

fn evaluate(first: u32, position: f32) -> f32 {
    if !(position >= 0.0 && position <= f32(moveout.count - 1)) {
        return 0.0;
    }
    let before = samples(first, i32(position) - vec4i(0, 1, 2, 3));
    let after = samples(first, i32(position) + vec4i(1, 2, 3, 4));
    let f = fract(position);
    let u = f - 0.5;
    let bulge = dot(BULGE[0] + u * u * BULGE[2], after + before) + u * dot(BULGE[1] + u * u * BULGE[3], after - before);
    return select((1.0 - f) * (before.x + f * bulge) + f * after.x, 0.0, before.x == 0.0 && after.x == 0.0);
}

// Positions rise with their bits, so where hyperbolas cross the deepest wins. Zero stands for none.
fn scatter(trace: Trace, first: u32, k: u32) {
    let low = moved(trace, k);
    let high = moved(trace, min(k + 1, moveout.count - 1));
    let last = f32(moveout.count - 1);
    if low >= 0.0 && low <= last && high > low {
        for (var t = u32(ceil(low)); t <= u32(min(high, last)); t++) {
            let origin = f32(k) + saturate((f32(t) - low) / (high - low));
            atomicMax(&y[first + t], bitcast<u32>(origin) + 1);
        }
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32) {
    let group = id.y * groups.x + id.x;
    let parts = (moveout.count + THREADS - 1) / THREADS;
    let row = group / parts;
    let k = group % parts * THREADS + local;
    if row >= moveout.traces || k >= moveout.count {
        return;
    }
    let first = row * moveout.count;
    if moveout.stage == CLEAR {
        atomicStore(&y[first + k], 0u);
    } else if moveout.stage == SCATTER {
        scatter(traces[row], first, k);
    } else {
        var position: f32;
        if moveout.stage == FORWARD {
            position = moved(traces[row], k);
        } else {
            let origin = atomicLoad(&y[first + k]);
            position = select(bitcast<f32>(origin - 1), MUTED, origin == 0);
        }
        atomicStore(&y[first + k], bitcast<u32>(evaluate(first, position)));
    }
}
