// A later pass of sort.wgsl: merges the stretches of two runs that fill one tile.

@group(0) @binding(1) var<storage, read> run_keys: array<u32>;
@group(0) @binding(2) var<storage, read> run_places: array<u32>;
@group(0) @binding(3) var<storage, read> splits: array<u32>;
@group(0) @binding(4) var<storage, read_write> keys: array<u32>;
@group(0) @binding(5) var<storage, read_write> places: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    let group = id.y * groups.x + id.x;
    if group >= job.groups {
        return;
    }
    let pair = pair_of(group);
    let rest = pair.left + pair.right - pair.skipped;
    let count = min(rest, TILE);
    let split = splits[group];
    let middle = select(pair.left, splits[min(group + 1u, job.groups - 1u)], rest > TILE) - split;
    let left = pair.start + split;
    let right = pair.start + pair.left + pair.skipped - split;
    for (var k = 0u; k < ITEMS; k++) {
        let index = min(k * THREADS + thread, count - 1u);
        let source = select(right - middle, left, index < middle) + index;
        tile[slot(k * THREADS + thread)] = run_keys[source];
        if PLACES {
            tile[place_slot(k * THREADS + thread)] = run_places[source];
        }
    }
    workgroupBarrier();
    share(thread, merge(0u, middle, count, min(thread * ITEMS, count)));

    for (var k = 0u; k < ITEMS; k++) {
        let index = k * THREADS + thread;
        if index < count {
            let key = tile[slot(index)];
            keys[pair.start + pair.skipped + index] = select(key, bits_of(key), job.is_last != 0u);
            if PLACES {
                places[pair.start + pair.skipped + index] = tile[place_slot(index)];
            }
        }
    }
}
