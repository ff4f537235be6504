// Builds the bank that seismic/migrate/bank.rs describes, as [trace, row, entry] of four words.
//
// A workgroup low-passes 256 samples of one trace into its memory, a level at a time, and fits the 240 cubics
// that those samples determine.

@group(0) @binding(1) var<storage, read> samples: array<f32>;
// Each level's length, then its taps from the centre outward.
@group(0) @binding(2) var<storage, read> lowpass: array<f32>;
@group(0) @binding(3) var<storage, read> weights: array<f32>;
@group(0) @binding(4) var<storage, read_write> banks: array<vec4u>;

const THREADS = 256u;
const MARGIN = 8u;
const NODES = vec2f(0.188982236504614, 0.5);
const CUBE_AS_LINEAR = 0.25;

var<workgroup> filtered: array<f32, THREADS>;

// An index before the start has wrapped round, and so is past the end.
fn sample(trace: u32, index: u32) -> f32 {
    let length = batch.entries - 1u + 2u * MARGIN;
    return select(0.0, samples[trace * length + min(index, length - 1u)], index < length);
}

fn fit_cubic(thread: u32, weight: vec4f) -> vec4f {
    // The even part at the inner and outer node, then the odd part.
    var parts = vec4f();
    for (var pair = 0u; pair < MARGIN; pair++) {
        let before = filtered[thread + MARGIN - 1u - pair];
        let after = filtered[thread + MARGIN + pair];
        parts += batch.interpolator[pair] * vec4f(vec2f(after + before), vec2f(after - before));
    }
    // At each node, `even` is c0 + c2 u^2 and `odd` is c1 + c3 u^2.
    let even = parts.xy * weight.xy + parts.zw * weight.zw;
    let odd = (parts.xy * weight.zw + parts.zw * weight.xy) * (1.0 / NODES);
    let inner = vec2f(even.x, odd.x);
    let slopes = (vec2f(even.y, odd.y) - inner) * (1.0 / (NODES.y * NODES.y - NODES.x * NODES.x));
    return vec4f(inner - slopes * (NODES.x * NODES.x), slopes);
}

// Each of the first three words is the float32 nearest to `cubic` whose low half is the step to `next`.
fn pack(cubic: vec4f, next: vec4f) -> vec4u {
    let step = next.xyz - cubic.xyz + vec3f(0.0, CUBE_AS_LINEAR * (next.w - cubic.w), 0.0);
    let low = (bitcast<vec3u>(step) + 0x8000u) >> vec3u(16u);
    // From a zero, the subtraction would borrow the sign bit and make a NaN.
    let bits = select(bitcast<vec3u>(cubic.xyz), low, abs(cubic.xyz) < vec3f(0x1p-126f));
    return vec4u(((bits + 0x8000u - low) & vec3u(0xffff0000u)) | low, bitcast<u32>(cubic.w));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) block: vec3u, @builtin(local_invocation_index) thread: u32) {
    let trace = block.y;
    let entry = block.x * (THREADS - 2u * MARGIN) + thread;
    // The last entry has no weight: it is the zero that times past the trace's end read.
    let writes = thread < THREADS - 2u * MARGIN && entry <= batch.entries;
    let place = min(entry, batch.entries) + batch.stride * vec4u(0u, 1u, 2u, 3u);
    let weight = vec4f(weights[place.x], weights[place.y], weights[place.z], weights[place.w]);

    var taps = 0u;
    var below = vec4f();
    for (var level = 0u; level <= select(0u, batch.rows, BLENDED); level++) {
        let length = u32(lowpass[taps]);
        var sum = lowpass[taps + 1u] * sample(trace, entry);
        for (var lag = 1u; lag < length; lag++) {
            sum += lowpass[taps + 1u + lag] * (sample(trace, entry - lag) + sample(trace, entry + lag));
        }
        taps += 1u + length;
        workgroupBarrier();
        filtered[thread] = sum;
        workgroupBarrier();
        if writes {
            let cubic = fit_cubic(thread, weight);
            if !BLENDED {
                banks[trace * batch.stride + entry] = bitcast<vec4u>(cubic);
            } else if level > 0u {
                banks[(trace * batch.rows + level - 1u) * batch.stride + entry] = pack(below, cubic);
            }
            below = cubic;
        }
    }
}
