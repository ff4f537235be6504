// Where each value belongs among the thresholds of search.wgsl.

@group(0) @binding(1) var<storage, read> values: array<u32>;
@group(0) @binding(3) var<storage, read_write> positions: array<u32>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let index = id.y * groups.x * 256u + id.x;
    if index < job.count {
        positions[index] = count_before(values[index]);
    }
}
