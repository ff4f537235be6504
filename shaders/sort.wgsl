// What the passes of a stable merge sort share. The data is [lane, position]. `sort_tiles` orders each tile, and
// then `sort_splits` and `sort_merge` double the sorted runs until they are whole lanes.
//
// The host defines ITEMS, the keys that a thread holds, and PLACES: whether their first positions go with them.

// Mirrors `Pass` in array/sort/gpu.rs.
struct Pass {
    lanes: u32,
    length: u32,
    tiles_per_lane: u32,
    groups: u32,
    // Of the runs that are merged. In the first pass, the power of two that a lane fills in a tile.
    width: u32,
    is_last: u32,
}

@group(0) @binding(0) var<uniform> job: Pass;

const THREADS = 256u;
const TILE = THREADS * ITEMS;
// Follows every key.
const END = ~0u;

// The keys, and then their places.
var<workgroup> tile: array<u32, TILE * (1u + u32(PLACES))>;

struct Held {
    keys: array<u32, ITEMS>,
    places: array<u32, ITEMS>,
}

// Spreads the threads' stretches over the memory banks.
fn slot(index: u32) -> u32 {
    return (index ^ ((index >> 5u) & 31u)) & (TILE - 1u);
}

fn place_slot(index: u32) -> u32 {
    return TILE * u32(PLACES) + slot(index);
}

fn share(thread: u32, held: Held) {
    var own = held;
    workgroupBarrier();
    for (var k = 0u; k < ITEMS; k++) {
        tile[slot(thread * ITEMS + k)] = own.keys[k];
        if PLACES {
            tile[place_slot(thread * ITEMS + k)] = own.places[k];
        }
    }
    workgroupBarrier();
}

// The keys that follow the first `skipped` when the tile's runs `start..middle` and `middle..end` are merged.
fn merge(start: u32, middle: u32, end: u32, skipped: u32) -> Held {
    var low = skipped - min(skipped, end - middle);
    var high = min(skipped, middle - start);
    while low < high {
        let probe = (low + high) >> 1u;
        let is_taken = tile[slot(start + probe)] <= tile[slot(middle + skipped - 1u - probe)];
        low = select(low, probe + 1u, is_taken);
        high = select(probe, high, is_taken);
    }
    var left = start + low;
    var right = middle + skipped - low;
    var left_key = select(END, tile[slot(left)], left < middle);
    var right_key = select(END, tile[slot(right)], right < end);
    var held: Held;
    for (var k = 0u; k < ITEMS; k++) {
        let is_right = right_key < left_key;
        let taken = select(left, right, is_right);
        held.keys[k] = min(left_key, right_key);
        if PLACES {
            held.places[k] = tile[place_slot(taken)];
        }
        let next = select(END, tile[slot(taken + 1u)], taken + 1u < select(middle, end, is_right));
        left = select(taken + 1u, left, is_right);
        right = select(right, taken + 1u, is_right);
        left_key = select(next, left_key, is_right);
        right_key = select(right_key, next, is_right);
    }
    return held;
}

// The two runs whose merging fills a tile.
struct Pair {
    // In the whole array.
    start: u32,
    left: u32,
    right: u32,
    // Merged keys that come before the tile.
    skipped: u32,
}

fn pair_of(group: u32) -> Pair {
    let position = group % job.tiles_per_lane * TILE;
    let skipped = position & (2u * job.width - 1u);
    let rest = job.length - (position - skipped);
    let left = min(job.width, rest);
    return Pair(group / job.tiles_per_lane * job.length + position - skipped, left, min(job.width, rest - left), skipped);
}
