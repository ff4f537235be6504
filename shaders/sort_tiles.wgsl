// The first pass of sort.wgsl: orders a tile, which holds several short lanes or a part of a long one.
// The host defines `in_order(held)`, a network for one thread's keys.

@group(0) @binding(1) var<storage, read> values: array<u32>;
@group(0) @binding(2) var<storage, read_write> keys: array<u32>;
@group(0) @binding(3) var<storage, read_write> places: array<u32>;

// Two keys and then their places, with the lesser first.
fn exchange(a: u32, b: u32, a_place: u32, b_place: u32) -> vec4u {
    let swaps = b < a || (b == a && b_place < a_place);
    return vec4u(min(a, b), max(a, b), select(a_place, b_place, swaps), select(b_place, a_place, swaps));
}

// The lane and the position of an entry in a tile that begins at `corner`.
fn locate(corner: vec2u, index: u32) -> vec2u {
    return corner + vec2u(index >> firstTrailingBit(job.width), index & (job.width - 1u));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    let group = id.y * groups.x + id.x;
    if group >= job.groups {
        return;
    }
    let corner = vec2u(group / job.tiles_per_lane * (TILE / job.width), group % job.tiles_per_lane * TILE);
    for (var k = 0u; k < ITEMS; k++) {
        let at = locate(corner, k * THREADS + thread);
        let is_inside = at.x < job.lanes && at.y < job.length;
        let bits = values[select(0u, at.x * job.length + at.y, is_inside)];
        tile[slot(k * THREADS + thread)] = select(END, select(key_of(bits), tie_key_of(bits), PLACES), is_inside);
    }
    workgroupBarrier();

    let first = thread * ITEMS;
    var held: Held;
    for (var k = 0u; k < ITEMS; k++) {
        held.keys[k] = tile[slot(first + k)];
        held.places[k] = locate(corner, first).y + k;
    }
    share(thread, in_order(held));
    for (var run = ITEMS; run < job.width; run *= 2u) {
        let start = first & ~(2u * run - 1u);
        share(thread, merge(start, start + run, start + 2u * run, first - start));
    }

    for (var k = 0u; k < ITEMS; k++) {
        let index = k * THREADS + thread;
        let at = locate(corner, index);
        if at.x < job.lanes && at.y < job.length {
            let key = tile[slot(index)];
            keys[at.x * job.length + at.y] = select(key, bits_of(key), job.is_last != 0u);
            if PLACES {
                places[at.x * job.length + at.y] = tile[place_slot(index)];
            }
        }
    }
}
