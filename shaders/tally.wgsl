// Counts the values in each bin. The shader that this follows defines `job.count`, `job.bins` and `bin(bits)`,
// which is `job.bins` or more for a value that is left out.

@group(0) @binding(1) var<storage, read> values: array<vec4u>;
@group(0) @binding(3) var<storage, read_write> totals: array<atomic<u32>>;

// Later bins are counted straight into `totals`.
const NEAR_BINS = 4096u;

var<workgroup> near: array<atomic<u32>, NEAR_BINS>;

fn add(bits: u32, index: u32) {
    let found = select(job.bins, bin(bits), index < job.count);
    if found < min(job.bins, NEAR_BINS) {
        atomicAdd(&near[found], 1u);
    } else if found < job.bins {
        atomicAdd(&totals[found], 1u);
    }
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    for (var k = thread; k < min(job.bins, NEAR_BINS); k += 256u) {
        atomicStore(&near[k], 0u);
    }
    workgroupBarrier();
    for (var index = 4u * id.x; index < job.count; index += 4u * 256u * groups.x) {
        let four = values[index / 4u];
        add(four.x, index);
        add(four.y, index + 1u);
        add(four.z, index + 2u);
        add(four.w, index + 3u);
    }
    workgroupBarrier();
    for (var k = thread; k < min(job.bins, NEAR_BINS); k += 256u) {
        let count = atomicLoad(&near[k]);
        if count > 0u {
            atomicAdd(&totals[k], count);
        }
    }
}
