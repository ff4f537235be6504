// Copies rows between an array [outer, span, run] and its picked part [outer, picks, run].
// The host defines `Item`, as wide as the run allows, and PUTS: whether the copy goes into the array.

// Mirrors the words that `copy_rows` in array/gather/gpu.rs sends.
struct Job {
    // Items in the picked part.
    count: u32,
    picks: u32,
    run: u32,
    // The array is only the positions `first..first + span` of a longer one. Other picks are passed over.
    first: u32,
    span: u32,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read> positions: array<u32>;
@group(0) @binding(2) var<storage, read> sources: array<Item>;
@group(0) @binding(3) var<storage, read_write> destinations: array<Item>;

const THREADS = 256u;
const ITEMS = 4u;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    let first = (id.y * groups.x + id.x) * THREADS * ITEMS + thread;
    // All of a thread's loads come before its stores, so that they overlap.
    var items: array<Item, ITEMS>;
    var ends: array<u32, ITEMS>;
    for (var k = 0u; k < ITEMS; k++) {
        let picked = min(first + k * THREADS, job.count - 1u);
        let row = picked / job.run;
        let outer = row / job.picks;
        let position = positions[row - outer * job.picks] - job.first;
        let whole = (outer * job.span + min(position, job.span - 1u) - row) * job.run + picked;
        items[k] = sources[select(whole, picked, PUTS)];
        ends[k] = select(~0u, select(picked, whole, PUTS), position < job.span && first + k * THREADS < job.count);
    }
    for (var k = 0u; k < ITEMS; k++) {
        if ends[k] != ~0u {
            destinations[ends[k]] = items[k];
        }
    }
}
