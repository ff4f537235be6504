// For the n samples a = x[trace, t] on the hyperbola t^2 = tau^2 + offset^2 / v^2:
//
// sums[v, 0, tau] = (sum a)^2, sums[v, 1, tau] = sum a^2, and sums[v, 2, tau] = max(n, fewest) sum a^2.
//
// Times are in samples. A thread takes one v and tau. Between dispatches the three hold sum a, sum a^2 and n.

// Mirrors the words that `Scan::on_gpu` sends.
struct Uniform {
    traces: u32,
    count: u32,
    velocities: u32,
    is_first: u32,
    is_last: u32,
    // The time of the first sample.
    start: f32,
    stretch: f32,
    fewest: f32,
}

@group(0) @binding(0) var<uniform> scan: Uniform;
@group(0) @binding(1) var<storage, read> x: array<f32>;
// (offset / dt)^2
@group(0) @binding(2) var<storage, read> spreads: array<f32>;
// 1 / v^2
@group(0) @binding(3) var<storage, read> sloths: array<f32>;
@group(0) @binding(4) var<storage, read_write> sums: array<f32>;

const THREADS = 256u;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32) {
    let group = id.y * groups.x + id.x;
    let parts = (scan.count + THREADS - 1) / THREADS;
    let row = group / parts;
    let k = group % parts * THREADS + local;
    if row >= scan.velocities || k >= scan.count {
        return;
    }
    let at = (3 * row + vec3u(0, 1, 2)) * scan.count + k;
    var total = vec3f();
    if scan.is_first == 0 {
        total = vec3f(sums[at.x], sums[at.y], sums[at.z]);
    }
    let tau = f32(k) + scan.start;
    let last = f32(scan.count - 1) + scan.start;
    // The largest (offset / v)^2 that is neither stretched too far nor past the trace's end.
    let most = select(-1.0, min(tau * tau * scan.stretch * (2.0 + scan.stretch), (last - tau) * (last + tau)), tau >= 0.0);
    let sloth = sloths[row];
    for (var trace = 0u; trace < scan.traces; trace++) {
        let square = spreads[trace] * sloth;
        let position = clamp(sqrt(tau * tau + square) - scan.start, 0.0, f32(scan.count - 1));
        let before = min(u32(position), scan.count - 1);
        let first = trace * scan.count;
        let value = mix(x[first + before], x[first + min(before + 1, scan.count - 1)], position - f32(before));
        total += select(vec3f(), vec3f(value, value * value, 1.0), square <= most);
    }
    if scan.is_last != 0 {
        total = vec3f(total.x * total.x, total.y, max(total.z, scan.fewest) * total.y);
    }
    sums[at.x] = total.x;
    sums[at.y] = total.y;
    sums[at.z] = total.z;
}
