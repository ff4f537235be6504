// What the shaders that treat each row of [row, sample] alone share.

struct Thread {
    @builtin(workgroup_id) id: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) local: u32,
}

fn group_of(thread: Thread) -> u32 {
    return thread.id.y * thread.groups.x + thread.id.x;
}

// Mirrors `unit_scale` in signal/rows.rs.
fn unit_scale(peak: f32) -> f32 {
    let bits = bitcast<u32>(peak);
    let is_finite = (bits & 0x7f800000u) != 0x7f800000u;
    return select(bitcast<f32>(bits | 0x00400000u), 1.0 / clamp(peak, 1e-30, 1e30), is_finite);
}
