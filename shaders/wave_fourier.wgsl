// One term of a monitor's running sum of field(t) exp(-j w t). The factor is two columns of the table of signals.

// Mirrors the uniform in `OnGpu::wire`, in waves/stepper/gpu.rs.
struct Plan {
    vectors: u32,
    line: u32,
    factor: u32,
}

@group(0) @binding(0) var<uniform> plan: Plan;
@group(0) @binding(1) var<storage, read> signals: array<f32>;
@group(0) @binding(2) var<storage, read> field: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> real: array<vec4f>;
@group(0) @binding(4) var<storage, read_write> imaginary: array<vec4f>;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let at = id.y * groups.x * 256 + id.x;
    if at < plan.vectors {
        let factor = plan.factor + turn * plan.line;
        real[at] += signals[factor] * field[at];
        imaginary[at] += signals[factor + 1] * field[at];
    }
}
