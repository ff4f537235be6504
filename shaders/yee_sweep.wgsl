
// A workgroup takes one chunk of `plan.march` planes in turn, and updates H and then E while both are in cache.
// It leaves the E of its first plane and of the start of its chunk, which needs the H of other workgroups. Those
// are also the only E that they read, so the sweep works in place. yee_pass.wgsl follows it.
@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    let area = plan.size.y * plan.size.z;
    let chunks = (area + CHUNK - 1u) / CHUNK;
    let job = group.y * groups.x + group.x;
    let first = job / chunks * plan.march;
    let start = job % chunks * CHUNK;
    let end = min(start + CHUNK, area);
    for (var plane = first; plane < min(first + plan.march, plan.size.x); plane++) {
        for (var part = start; part < end; part += THREADS) {
            let place = part + thread;
            if place < end {
                advance(H, plane, place, group.z);
            }
            storageBarrier();
            if place < end && place >= start + plan.reach && plane > first {
                advance(E, plane, place, group.z);
            }
        }
    }
}
