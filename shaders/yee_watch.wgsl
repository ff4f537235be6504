// Raises the alarm if E is not finite. A 3-D step needs this where its own passes have no binding left for the alarm.

// Of one member's field, in vec4s.
@group(0) @binding(0) var<uniform> length: vec4u;
@group(0) @binding(1) var<storage, read> e0: array<vec4f>;
@group(0) @binding(2) var<storage, read> e1: array<vec4f>;
@group(0) @binding(3) var<storage, read> e2: array<vec4f>;
@group(0) @binding(4) var<storage, read_write> alarm: atomic<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let place = id.y * groups.x * THREADS + id.x;
    if place < length.x {
        let at = id.z * length.x + place;
        if is_wild(dot(mat3x4f(e0[at], e1[at], e2[at]) * vec3f(0.0625), vec4f(1.0))) {
            atomicMin(&alarm, turn);
        }
    }
}
