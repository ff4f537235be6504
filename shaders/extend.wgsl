// y[i] = fade[i] x[known + i], where x goes on as x[i] = sum over k of a[k] x[i - 1 - k], and a is Burg's filter:
// each order adds the reflection coefficient that leaves the least forward and backward error.
//
// x is complex [gather, known, column] and y is [gather, count, column]. A thread takes one column.
// seismic/across/extend/gpu.rs puts THREADS, KNOWN, ORDER, REACH, DAMPING, SILENT and complex.wgsl in front.

// Mirrors the words that `Plan::on_gpu` sends.
struct Uniform {
    fade: array<vec4f, REACH / 4u>,
    gathers: u32,
    columns: u32,
    known: u32,
    count: u32,
    order: u32,
}

@group(0) @binding(0) var<uniform> plan: Uniform;
@group(0) @binding(1) var<storage, read> x: array<vec2f>;
@group(0) @binding(2) var<storage, read_write> y: array<vec2f>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32) {
    let thread = (id.y * groups.x + id.x) * THREADS + local;
    let gather = thread / plan.columns;
    let column = thread % plan.columns;
    if gather >= plan.gathers {
        return;
    }
    // The errors are kept with the last trace first.
    var forward: array<vec2f, KNOWN>;
    var peak = SILENT;
    for (var i = 0u; i < KNOWN; i++) {
        if i < plan.known {
            forward[i] = x[((gather + 1u) * plan.known - 1u - i) * plan.columns + column];
            peak = max(peak, max(abs(forward[i].x), abs(forward[i].y)));
        }
    }
    var damping = 1e-20;
    for (var i = 0u; i < KNOWN; i++) {
        forward[i] /= peak;
        damping += DAMPING * dot(forward[i], forward[i]);
    }
    var backward = forward;
    var recent = array(forward[0], forward[1], forward[2], forward[3]);
    var taps = array(vec2f(1.0, 0.0), vec2f(), vec2f(), vec2f());
    for (var order = 0u; order < ORDER; order++) {
        if order < plan.order {
            var cross = vec2f();
            var power = damping;
            for (var i = 0u; i + 1u < KNOWN; i++) {
                if i + order + 1u < plan.known {
                    cross += times(conjugate(backward[i + 1u]), forward[i]);
                    power += dot(forward[i], forward[i]) + dot(backward[i + 1u], backward[i + 1u]);
                }
            }
            let reflection = -2.0 / power * cross;
            for (var i = 0u; i + 1u < KNOWN; i++) {
                backward[i] = backward[i + 1u] + times(conjugate(reflection), forward[i]);
                forward[i] += times(reflection, backward[i + 1u]);
            }
            var before = taps;
            for (var k = 0u; k < order; k++) {
                taps[k] += times(conjugate(before[order - 1u - k]), reflection);
            }
            taps[order] = -reflection;
        }
    }
    for (var i = 0u; i < plan.count; i++) {
        var next = vec2f();
        for (var k = 0u; k < ORDER; k++) {
            next += times(taps[k], recent[k]);
        }
        recent = array(next, recent[0], recent[1], recent[2]);
        y[(gather * plan.count + i) * plan.columns + column] = next * (peak * plan.fade[i / 4u][i % 4u]);
    }
}
