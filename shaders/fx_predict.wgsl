// y[i] is the mean of sum over k of a[k] x[i - k] and of sum over k of conj(a[k]) x[i + k], or the one that the
// traces allow, where a is interpolated between the filters of the two windows about i. Follows fx.wgsl.

@group(0) @binding(2) var<storage, read> filters: array<vec2f>;
@group(0) @binding(3) var<storage, read_write> y: array<vec2f>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32) {
    let thread = (id.y * groups.x + id.x) * THREADS + local;
    let row = thread / fx.columns;
    if row >= fx.gathers * fx.traces {
        return;
    }
    let trace = row % fx.traces;
    let first = (row / fx.traces * fx.windows + trace / fx.hop) * ORDER * fx.columns + thread % fx.columns;
    let part = f32(trace % fx.hop) / f32(fx.hop);
    let has_before = trace >= ORDER;
    let has_after = trace + ORDER < fx.traces;
    var sum = vec2f();
    for (var k = 0u; k < ORDER; k++) {
        let tap = mix(filters[first + k * fx.columns], filters[first + (ORDER + k) * fx.columns], part);
        if has_before {
            sum += times(tap, x[thread - (k + 1u) * fx.columns]);
        }
        if has_after {
            sum += times(conjugate(tap), x[thread + (k + 1u) * fx.columns]);
        }
    }
    y[thread] = sum * select(1.0, 0.5, has_before && has_after);
}
