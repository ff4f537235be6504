// scan.wgsl along the last axis. A workgroup takes a tile of whole lanes, or one segment, and each thread takes
// ITEMS neighbours, which the host defines.

const TILE = THREADS * ITEMS;

var<workgroup> tile: array<Running, TILE>;

// Spreads the threads' stretches over the memory banks.
fn slot(index: u32) -> u32 {
    return index ^ ((index >> 5u) & 31u);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    let group = id.y * groups.x + id.x;
    let lanes = max(TILE / job.length, 1u);
    let lane = group / job.segments * lanes;
    if lane >= job.outer {
        return;
    }
    let segment = group % job.segments;
    let start = lane * job.length + segment * TILE;
    let count = min(min(lanes, job.outer - lane) * job.length - segment * TILE, TILE);
    for (var k = 0u; k < ITEMS; k++) {
        tile[slot(k * THREADS + thread)] = load(start + min(k * THREADS + thread, count - 1u));
    }
    workgroupBarrier();

    let first = thread * ITEMS;
    let first_position = first % job.length;
    var held: array<Running, ITEMS>;
    var running = NOTHING;
    var position = first_position;
    for (var k = 0u; k < ITEMS; k++) {
        if position == job.length {
            position = 0u;
            running = NOTHING;
        }
        running = combine(running, tile[slot(first + k)]);
        held[k] = running;
        position++;
    }
    workgroupBarrier();

    // The threads' totals are scanned in two alternating rows, never reaching back past the start of a lane.
    var row = 0u;
    tile[thread] = running;
    workgroupBarrier();
    for (var back = 1u; back * ITEMS < min(job.length, TILE); back *= 2u) {
        if position > back * ITEMS {
            running = combine(tile[row + thread - back], running);
        }
        row ^= THREADS;
        tile[row + thread] = running;
        workgroupBarrier();
    }
    if job.only_totals != 0u {
        if thread == THREADS - 1u {
            store(group, running);
        }
        return;
    }
    var before = carry(segment, group);
    if first_position > 0u {
        before = combine(before, tile[row + thread - 1u]);
    }
    workgroupBarrier();

    for (var k = 0u; k < ITEMS; k++) {
        if first_position + k == job.length {
            before = NOTHING;
        }
        tile[slot(first + k)] = combine(before, held[k]);
    }
    workgroupBarrier();
    for (var k = 0u; k < ITEMS; k++) {
        let index = k * THREADS + thread;
        if index < count {
            store(start + index, tile[slot(index)]);
        }
    }
}
