// Turns samples into the voxels that volume.wgsl casts rays through.
//
// With f = (x - low) / (high - low), the place on the colour bar, and g its gradient by central differences:
//   diffuse = (|g . light| + FLAT) / (|g| + 1)
// Both arrays are [i, j, k], row-major. A voxel's low 16 bits hold f, the next 15 `diffuse`, and the top one
// is set where x is not finite. plot/volume/gpu.rs puts the constants of plot/volume/rays.rs in front.

// Mirrors `Packing` in plot/volume/rays.rs.
struct Packing {
    shape: vec3u,
    low: f32,
    // Samples in a unit of length.
    density: vec3f,
    gain: f32,
    light: vec3f,
}

@group(0) @binding(0) var<uniform> packing: Packing;
@group(0) @binding(1) var<storage, read> x: array<u32>;
@group(0) @binding(2) var<storage, read_write> voxels: array<u32>;

const THREADS = 256u;

// By bits, since a shader may assume that no float is NaN.
fn is_missing(bits: u32) -> bool {
    return (bits & 0x7f800000u) == 0x7f800000u;
}

fn fraction(index: u32, otherwise: f32) -> f32 {
    let bits = x[index];
    let f = clamp((bitcast<f32>(bits) - packing.low) * packing.gain, LEAST, MOST);
    return select(f, otherwise, is_missing(bits));
}

fn slope(index: u32, at: u32, len: u32, stride: u32, own: f32) -> f32 {
    let before = u32(at > 0u);
    let after = u32(at + 1u < len);
    return (fraction(index + after * stride, own) - fraction(index - before * stride, own)) / f32(before + after);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u,
        @builtin(local_invocation_index) thread: u32) {
    let index = (group.y * groups.x + group.x) * THREADS + thread;
    let shape = packing.shape;
    let plane = shape.y * shape.z;
    if index >= shape.x * plane {
        return;
    }
    let own = fraction(index, 0.0);
    let gradient = packing.density * vec3f(
        slope(index, index / plane, shape.x, plane, own),
        slope(index, index % plane / shape.z, shape.y, shape.z, own),
        slope(index, index % shape.z, shape.z, 1u, own),
    );
    let diffuse = (abs(dot(gradient, packing.light)) + FLAT) / (length(gradient) + 1.0);
    let voxel = u32((own - LEAST) * CODES + 0.5) | (u32(min(diffuse, 1.0) * BRIGHTEST + 0.5) << 16u);
    voxels[index] = select(voxel, MISSING, is_missing(x[index]));
}
