// For each tile of a merge in sort.wgsl: how many of the keys before it come from the left run.

@group(0) @binding(1) var<storage, read> keys: array<u32>;
@group(0) @binding(2) var<storage, read_write> splits: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let group = id.y * groups.x * 64u + id.x;
    if group >= job.groups {
        return;
    }
    let pair = pair_of(group);
    var low = pair.skipped - min(pair.skipped, pair.right);
    var high = min(pair.skipped, pair.left);
    while low < high {
        let probe = (low + high) >> 1u;
        let is_taken = keys[pair.start + probe] <= keys[pair.start + pair.left + pair.skipped - 1u - probe];
        low = select(low, probe + 1u, is_taken);
        high = select(probe, high, is_taken);
    }
    splits[group] = low;
}
