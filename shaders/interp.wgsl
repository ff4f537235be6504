// Linear interpolation. The count of thresholds up to a value, from search.wgsl, picks its segment.

@group(0) @binding(1) var<storage, read> values: array<vec4u>;
// Start, inverse width, value at the start, and rise.
@group(0) @binding(3) var<storage, read> segments: array<vec4f>;
@group(0) @binding(4) var<storage, read_write> results: array<vec4u>;

fn interpolate(bits: u32) -> u32 {
    let segment = segments[count_before(bits)];
    let along = (bitcast<f32>(bits) - segment.x) * segment.y;
    let is_level = bitcast<u32>(segment.w) == 0u || tie_key_of(bits) == tie_key_of(bitcast<u32>(segment.x));
    let inside = select(segment.z + segment.w * along, segment.z, is_level);
    return select(bitcast<u32>(select(inside, job.beyond, is_beyond(bits))), bits, key_of(bits) == NAN_KEY);
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let index = id.y * groups.x * 256u + id.x;
    if 4u * index < job.count {
        let four = values[index];
        results[index] = vec4u(interpolate(four.x), interpolate(four.y), interpolate(four.z), interpolate(four.w));
    }
}
