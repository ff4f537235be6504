// The positions where a mask is true. One pass counts each tile, and a second writes its positions.

// Mirrors the words that `true_positions` in array/gather/gpu.rs sends.
struct Job {
    count: u32,
    only_counts: u32,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<storage, read> mask: array<vec4u>;
// How many are true before each tile.
@group(0) @binding(2) var<storage, read> starts: array<u32>;
@group(0) @binding(3) var<storage, read_write> results: array<u32>;

const THREADS = 256u;
const ITEMS = 8u;
const TILE = THREADS * ITEMS;

var<workgroup> sums: array<u32, 2u * THREADS>;
var<workgroup> positions: array<u32, TILE>;

fn four_bits(first: u32) -> u32 {
    let is_inside = first + vec4u(0, 1, 2, 3) < vec4u(job.count);
    return dot(min(mask[min(first, job.count - 1u) / 4u], vec4u(is_inside)), vec4u(1, 2, 4, 8));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    let group = id.y * groups.x + id.x;
    if group * TILE >= job.count {
        return;
    }
    let first = group * TILE + thread * ITEMS;
    var bits = four_bits(first) | (four_bits(first + 4u) << 4u);
    var sum = countOneBits(bits);
    var row = 0u;
    sums[thread] = sum;
    workgroupBarrier();
    for (var back = 1u; back < THREADS; back *= 2u) {
        if thread >= back {
            sum += sums[row + thread - back];
        }
        row ^= THREADS;
        sums[row + thread] = sum;
        workgroupBarrier();
    }
    let total = sums[row + THREADS - 1u];
    if job.only_counts != 0u {
        if thread == 0u {
            results[group] = total;
        }
        return;
    }
    for (; bits != 0u; bits &= bits - 1u) {
        positions[sum - countOneBits(bits)] = first + firstTrailingBit(bits);
    }
    workgroupBarrier();
    for (var index = thread; index < total; index += THREADS) {
        results[starts[group] + index] = positions[index];
    }
}
