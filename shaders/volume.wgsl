// Parallel rays through a cube, composited from front to back:
//   colour += (1 - alpha) light(n) table[level(n - 1), level(n)].rgb,  alpha += (1 - alpha) table[..].a
// where sample n lies n steps past the ray's entry, or at its exit, and is trilinear in the voxels.
//
// A thread follows one pixel's ray through the slab of cells `first <= i < end`. It leaves its place in `progress`,
// where the next slab takes it up, so the samples are the same however the cube is cut.
// Voxels are [i - first_plane, j, k], as volume_pack.wgsl makes them, and pixels are [row, column].
// plot/volume/gpu.rs puts the constants of plot/volume/rays.rs in front.

// Mirrors `Pass` in plot/volume/gpu.rs, which opens with the `Rays` of plot/volume/rays.rs. Positions are in samples.
struct Pass {
    corner: vec3f,
    ambient: f32,
    per_column: vec3f,
    diffuse: f32,
    per_row: vec3f,
    width: u32,
    step: vec3f,
    height: u32,
    shape: vec3u,
    first_row: u32,
    rows: u32,
    first_plane: u32,
    first: u32,
    end: u32,
    is_nearest: u32,
}

@group(0) @binding(0) var<uniform> rays: Pass;
@group(0) @binding(1) var<storage, read> voxels: array<u32>;
@group(0) @binding(2) var<storage, read> table: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> pixels: array<vec4f>;
// The number of the next sample, times 256, plus the level of the one before.
@group(0) @binding(4) var<storage, read_write> progress: array<u32>;

fn unpacked(voxel: u32) -> vec2f {
    return vec2f(f32(voxel & 0xffffu), f32(voxel >> 16u));
}

fn between(a: vec2f, b: vec2f, t: f32) -> vec2f {
    return a + (b - a) * t;
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= rays.width || id.y >= rays.rows {
        return;
    }
    let pixel = id.y * rays.width + id.x;
    var sum = vec4f();
    var state = ABSENT;
    if rays.is_nearest == 0u {
        sum = pixels[pixel];
        state = progress[pixel];
    }
    var n = state >> 8u;
    var previous = state & 255u;

    let last = vec3f(rays.shape - 1u);
    let origin = rays.corner + f32(id.x) * rays.per_column + f32(rays.first_row + id.y) * rays.per_row;
    let near = min(-origin / rays.step, (last - origin) / rays.step);
    let far = max(-origin / rays.step, (last - origin) / rays.step);
    let enter = max(near.x, max(near.y, near.z));
    let steps = min(far.x, min(far.y, far.z)) - enter;
    let entry = origin + enter * rays.step;
    let count = select(0u, u32(ceil(min(steps, MOST_STEPS))) + 1u, steps > 0.0);
    let row = rays.shape.z;
    let plane = rays.shape.y * row;

    for (; n < count && sum.a < OPAQUE; n++) {
        let position = clamp(entry + min(f32(n), steps) * rays.step, vec3f(), last);
        let cell = min(vec3u(position), rays.shape - 2u);
        if cell.x < rays.first || cell.x >= rays.end {
            break;
        }
        let t = position - vec3f(cell);
        let at = (cell.x - rays.first_plane) * plane + cell.y * row + cell.z;
        let upper = vec4u(voxels[at], voxels[at + row], voxels[at + plane], voxels[at + plane + row]);
        let lower = vec4u(voxels[at + 1u], voxels[at + row + 1u], voxels[at + plane + 1u], voxels[at + plane + row + 1u]);
        let sample = between(
            between(between(unpacked(upper.x), unpacked(lower.x), t.z), between(unpacked(upper.y), unpacked(lower.y), t.z), t.y),
            between(between(unpacked(upper.z), unpacked(lower.z), t.z), between(unpacked(upper.w), unpacked(lower.w), t.z), t.y),
            t.x,
        );
        let fraction = saturate(sample.x * (1.0 / CODES) + LEAST);
        let level = select(u32(fraction * f32(ABSENT - 1u) + 0.5), ABSENT, any((upper | lower) >= vec4u(MISSING)));
        var segment = table[previous * 256u + level];
        previous = level;
        // The last segment stops short, at the exit.
        let part = steps + 1.0 - f32(n);
        if part < 1.0 && segment.a > 0.0 {
            segment *= (1.0 - pow(max(1.0 - segment.a, 1e-30), part)) / segment.a;
        }
        sum += (1.0 - sum.a) * vec4f((rays.ambient + rays.diffuse * sample.y) * segment.rgb, segment.a);
    }
    pixels[pixel] = sum;
    progress[pixel] = (n << 8u) | previous;
}
