
// A workgroup takes one chunk of `plan.march` planes in turn, and updates H and then E while both are in cache.
// It leaves the E of its first plane and of the start of its chunk, which needs the H of other workgroups. That
// is also the only E that they read, so the sweep works in place. yee_pass.wgsl follows it.
@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let area = plan.size.y * plan.size.z;
    let chunks = (area + CHUNK - 1u) / CHUNK;
    let job = group.y * groups.x + group.x;
    let first = job / chunks * plan.march;
    let place = job % chunks * CHUNK + thread;
    for (var plane = first; plane < min(first + plan.march, plan.size.x); plane++) {
        let site = site_at(plane, min(place, area - 1u), group.z);
        if place < area {
            advance(H, site, load_all(H, site.at), load_all(E, site.at), load_across(E, site.at + plan.stride.x));
        }
        storageBarrier();
        if place < area && thread >= plan.reach && plane > first {
            advance(E, site, load_all(E, site.at), load_all(H, site.at), load_across(H, site.at - plan.stride.x));
        }
    }
}
