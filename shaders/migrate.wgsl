// Kirchhoff summation: image(tau) += taper * bank(t), with t = sqrt(tau^2/4 + s^2 ds^2) + sqrt(tau^2/4 + s^2 dr^2),
// where s is the slowness, and ds and dr are the distances to the source and the receiver.
//
// The image is [column, time], in tiles of 64 columns and groups of 16 samples (seismic/migrate/slab.rs).
// A workgroup takes two groups of one tile. Two threads share a group, each keeping every other sample in
// registers, so that neighbouring threads read neighbouring entries of the bank.

// Mirrors `Spread` in seismic/migrate/parcel.rs.
struct Spread {
    source: vec2f,
    receiver: vec2f,
    midpoint: vec2f,
    offset: f32,
}

// Mirrors `Bounds` in seismic/migrate/slab.rs.
struct Bounds {
    low: vec2f,
    high: vec2f,
}

// Mirrors `Group` in seismic/migrate/slab.rs.
struct Group {
    slowness2: array<f32, 16>,
    taper_rate: array<f32, 16>,
    offset_limit: array<f32, 16>,
}

@group(0) @binding(1) var<storage, read> banks: array<vec4u>;
@group(0) @binding(2) var<storage, read> spreads: array<Spread>;
@group(0) @binding(3) var<storage, read> positions: array<vec2f>;
@group(0) @binding(4) var<storage, read> tile_bounds: array<Bounds>;
@group(0) @binding(5) var<storage, read> groups: array<Group>;
@group(0) @binding(6) var<storage, read> knots: array<f32>;
@group(0) @binding(7) var<storage, read_write> image: array<f32>;

override MUTED: bool;

const TILE = 64u;
const GROUP = 16u;
const LANES = 2u;
const GROUPS = 2u;
const SAMPLES = GROUP / LANES;
const THREADS = LANES * TILE * GROUPS;
// Adding 1.5 * 2^23 rounds a float32 and leaves the integer in its low bits, faster than a conversion.
const ROUNDER = 12582912.0f;
const TINY = 1e-6f;

var<workgroup> workgroup_range2: atomic<u32>;
// A bit for each of the next THREADS traces: whether it comes within range of the tile.
var<workgroup> near: array<atomic<u32>, THREADS / 32u>;

// The squared slope of the operator at a knot, in samples a bin along the steeper axis.
fn slope2(vertical2: f32, slowness2: f32, legs2: vec2f, source_bins: vec2f, receiver_bins: vec2f) -> f32 {
    let per_time = inverseSqrt(vertical2 + slowness2 * legs2);
    let slopes = abs(source_bins * per_time.x + receiver_bins * per_time.y);
    let slope = slowness2 * max(slopes.x, slopes.y);
    return slope * slope;
}

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) block: vec3u,
    @builtin(num_workgroups) blocks: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let lane = thread % LANES;
    let column = block.x * TILE + thread / LANES % TILE;
    // Late times have the most to sum, so they start first.
    let wanted = (blocks.y - 1u - block.y) * GROUPS + thread / (LANES * TILE);
    let group = min(wanted, batch.groups - 1u);
    let position = positions[column];
    let row = column * batch.lateral;
    let knot = 2u * row * batch.knots + group;
    let range2 = select(0.0, knots[knot + batch.knots], wanted == group);
    let knot_slowness2 = vec2f(knots[knot], knots[knot + 1u]);
    let knot_tau = batch.start + f32(group * GROUP) + vec2f(0.0, f32(GROUP));
    let knot_vertical2 = 0.25 * knot_tau * knot_tau + TINY;

    var vertical2: array<f32, SAMPLES>;
    var slowness2: array<f32, SAMPLES>;
    var taper_rate: array<f32, SAMPLES>;
    var offset_limit: array<f32, SAMPLES>;
    var sums: array<f32, SAMPLES>;
    for (var k = 0u; k < SAMPLES; k++) {
        let sample = k * LANES + lane;
        let tau = max(batch.start + f32(group * GROUP + sample), batch.t0);
        vertical2[k] = 0.25 * tau * tau + TINY;
        slowness2[k] = groups[row * batch.groups + group].slowness2[sample];
        taper_rate[k] = groups[row * batch.groups + group].taper_rate[sample];
        offset_limit[k] = groups[row * batch.groups + group].offset_limit[sample];
    }
    // Floats that are not negative are ordered as their bits are.
    atomicMax(&workgroup_range2, bitcast<u32>(range2));

    let shift = 0.5 - batch.t0;
    let past_the_end = f32(batch.entries);
    let top_level = f32(1u << (batch.rows - 1u));
    for (var first = 0u; first < batch.traces; first += THREADS) {
        workgroupBarrier();
        if thread < THREADS / 32u {
            atomicStore(&near[thread], 0u);
        }
        workgroupBarrier();
        if first + thread < batch.traces {
            let midpoint = spreads[first + thread].midpoint;
            let gap = midpoint - clamp(midpoint, tile_bounds[block.x].low, tile_bounds[block.x].high);
            if dot(gap, gap) < bitcast<f32>(atomicLoad(&workgroup_range2)) {
                atomicOr(&near[thread / 32u], 1u << (thread % 32u));
            }
        }
        workgroupBarrier();

        for (var word = 0u; word < THREADS / 32u; word++) {
            for (var bits = atomicLoad(&near[word]); bits != 0u; bits &= bits - 1u) {
                let trace = first + 32u * word + firstTrailingBit(bits);
                let spread = spreads[trace];
                let to_midpoint = position - spread.midpoint;
                let distance2 = dot(to_midpoint, to_midpoint);
                if distance2 >= range2 {
                    continue;
                }
                let distance = sqrt(distance2);
                let to_source = position - spread.source;
                let to_receiver = position - spread.receiver;
                let legs2 = vec2f(dot(to_source, to_source), dot(to_receiver, to_receiver));

                var level = 0u;
                var blend = 0.0;
                var blend_step = 0.0;
                if BLENDED {
                    let source_bins = to_source * batch.spacing;
                    let receiver_bins = to_receiver * batch.spacing;
                    let slopes2 = vec2f(
                        slope2(knot_vertical2.x, knot_slowness2.x, legs2, source_bins, receiver_bins),
                        slope2(knot_vertical2.y, knot_slowness2.y, legs2, source_bins, receiver_bins),
                    );
                    // Level l is for a squared slope of 2^l, so it is that number's exponent.
                    let exponent = bitcast<u32>(clamp(0.5 * (slopes2.x + slopes2.y), 1.0, top_level)) >> 23u;
                    let blends = saturate(slopes2 * bitcast<f32>((254u - exponent) << 23u) - 1.0);
                    level = exponent - 127u;
                    blend_step = (blends.y - blends.x) / f32(GROUP);
                    blend = blends.x + blend_step * f32(lane);
                }
                let origin = (trace * batch.rows + level) * batch.stride - bitcast<u32>(ROUNDER);

                for (var k = 0u; k < SAMPLES; k++) {
                    let times2 = vertical2[k] + slowness2[k] * legs2;
                    let per_time = inverseSqrt(times2);
                    let place = min(fma(times2.x, per_time.x, fma(times2.y, per_time.y, shift)), past_the_end);
                    let rounded = bitcast<u32>(place + ROUNDER);
                    // Through integers, as a compiler may cancel `place + ROUNDER - ROUNDER`.
                    let u = place - f32(rounded & 0x3fffffu);
                    let words = banks[origin + rounded];
                    var cubic = bitcast<vec4f>(words);
                    if BLENDED {
                        cubic += (blend + blend_step * f32(k * LANES)) * bitcast<vec4f>(words << vec4u(16u));
                    }
                    var taper = saturate(5.0 - distance * taper_rate[k]);
                    if MUTED {
                        taper = select(0.0, taper, spread.offset <= offset_limit[k]);
                    }
                    sums[k] += taper * fma(fma(fma(cubic.w, u, cubic.z), u, cubic.y), u, cubic.x);
                }
            }
        }
    }
    if range2 > 0.0 {
        for (var k = 0u; k < SAMPLES; k++) {
            image[(column * batch.groups + group) * GROUP + k * LANES + lane] += sums[k];
        }
    }
}
