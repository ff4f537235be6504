// scan.wgsl along any axis but the last. A thread walks down one segment, beside its neighbours.

const BLOCK = 8u;

@compute @workgroup_size(THREADS)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let total = id.y * groups.x * THREADS + id.x;
    let outer = total / job.inner / job.segments;
    if outer >= job.outer {
        return;
    }
    let segment = total / job.inner % job.segments;
    let start = (outer * job.length + segment * job.run) * job.inner + total % job.inner;
    let count = min(job.run, job.length - segment * job.run);
    let carried = carry(segment, total);
    var before = NOTHING;
    for (var first = 0u; first < count; first += BLOCK) {
        // A block's loads are all under way at once.
        var held: array<Running, BLOCK>;
        for (var k = 0u; k < BLOCK; k++) {
            held[k] = load(start + min(first + k, count - 1u) * job.inner);
        }
        var running = NOTHING;
        for (var k = 0u; k < BLOCK; k++) {
            running = combine(running, held[k]);
            if job.only_totals == 0u && first + k < count {
                store(start + (first + k) * job.inner, combine(carried, combine(before, running)));
            }
        }
        before = combine(before, running);
    }
    // A short last segment gets a wrong total, but no segment follows it.
    if job.only_totals != 0u {
        store(total, before);
    }
}
