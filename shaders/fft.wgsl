// One pass of a Fourier transform: X[k] = sum over j of x[j] exp(-2 pi i j k / LENGTH), for many lanes.
//
// The source is [outer, LENGTH, REST, DONE, inner] and the result [outer, REST, LENGTH, DONE, inner]. A short
// transform is one pass, with REST = DONE = 1; a long one is a pass for each factor of its length.
// An inverse is a forward transform between two conjugations.
//
// These are the parts that touch memory. signal/fft/gpu/source.rs adds the constants in capitals, the types
// `Sample`, `Outcome` and `Gain`, and a `main` that holds a lane in the registers of a few threads.

// Mirrors `Uniform` in signal/fft/gpu/mod.rs.
struct Uniform {
    first_lane: u32,
    lanes: u32,
    inner: u32,
    // The source has so many samples along the axis. Any more are zeros.
    given: u32,
    // The result is the samples from `first_kept` on.
    first_kept: u32,
    kept: u32,
    // -1 conjugates the source.
    sign: f32,
    unused: u32,
    // For the real and imaginary parts of the result.
    scale: vec2f,
}

@group(0) @binding(0) var<uniform> job: Uniform;
@group(0) @binding(1) var<storage, read> samples: array<Sample>;
@group(0) @binding(2) var<storage, read> table: array<vec2f>;
@group(0) @binding(3) var<storage, read> gains: array<Gain>;
@group(0) @binding(4) var<storage, read_write> outcomes: array<Outcome>;

struct Lane {
    // Spare lanes in the last workgroup repeat the last lane and store nothing.
    is_live: bool,
    // Its position in REST.
    row: u32,
    // Where the whole axis starts in each buffer, and how far along the axis this lane starts.
    source: u32,
    source_offset: u32,
    result: u32,
    result_offset: u32,
}

fn stride() -> u32 {
    return select(1u, job.inner, IS_STRIDED);
}

fn find_lane(in_dispatch: u32) -> Lane {
    let number = min(job.first_lane + in_dispatch, job.lanes - 1u);
    let line = number / stride();
    let within = number - line * stride();
    let outer = line / (REST * DONE);
    let column = line % (REST * DONE);
    return Lane(
        job.first_lane + in_dispatch < job.lanes,
        column / DONE,
        outer * job.given * stride() + within,
        column,
        outer * job.kept * stride() + within,
        column / DONE * LENGTH * DONE + column % DONE,
    );
}

fn sample(lane: Lane, position: u32) -> vec2f {
    var value = vec2f();
    if !IS_PADDED || position < job.given {
        value = vec2f(samples[lane.source + position * stride()]);
    }
    return vec2f(value.x, select(0.0, value.y, SOURCE_IS_COMPLEX));
}

fn put(lane: Lane, position: u32, value: vec2f) {
    let at = position - select(0u, job.first_kept, IS_CROPPED);
    if !IS_CROPPED || at < job.kept {
        outcomes[lane.result + at * stride()] = outcome(value);
    }
}

fn load(lane: Lane, j: u32) -> vec2f {
    return sample(lane, lane.source_offset + j * (REST * DONE)) * vec2f(1.0, job.sign);
}

fn store(lane: Lane, k: u32, value: vec2f) {
    put(lane, lane.result_offset + k * DONE, value * job.scale);
}

// The whole spectrum of a real signal from its first half, conjugated.
fn load_hermitian(lane: Lane, j: u32) -> vec2f {
    let position = lane.source_offset + j * (REST * DONE);
    let mirror = LENGTH * REST - position;
    let value = sample(lane, min(position, mirror));
    let is_real = position == 0u || position == mirror;
    return vec2f(value.x, select(select(value.y, -value.y, position < mirror), 0.0, is_real));
}

// A real signal of even length is transformed as half as many complex values z, with the even samples as the
// real parts and the odd ones as the imaginary parts.

fn load_pair(lane: Lane, j: u32) -> vec2f {
    return vec2f(sample(lane, 2u * j).x, sample(lane, 2u * j + 1u).x);
}

fn store_pair(lane: Lane, k: u32, value: vec2f) {
    let scaled = value * job.scale;
    put(lane, 2u * k, scaled.xx);
    put(lane, 2u * k + 1u, scaled.yy);
}

// exp(-i pi k / LENGTH)
fn half_turn(k: u32) -> vec2f {
    return table[HALF_TURNS + k];
}

fn mirrored(k: u32) -> u32 {
    return select(LENGTH - k, 0u, k == 0u || k > LENGTH);
}

// Stores the real signal's spectrum, given that of z at k and at -k.
fn store_untangled(lane: Lane, k: u32, here: vec2f, mirror: vec2f) {
    let odd = turned(times(here - conjugate(mirror), half_turn(k)));
    put(lane, k, (here + conjugate(mirror) + odd) * (0.5 * job.scale.x));
}

fn store_nyquist(lane: Lane, at_zero: vec2f) {
    put(lane, LENGTH, vec2f((at_zero.x - at_zero.y) * job.scale.x, 0.0));
}

// The spectrum of z from the real signal's, conjugated.
fn load_tangled(lane: Lane, k: u32) -> vec2f {
    var here = conjugate(sample(lane, k));
    var mirror = sample(lane, LENGTH - k);
    if k == 0u {
        here.y = 0.0;
        mirror.y = 0.0;
    }
    return here + mirror + turned(times(here - mirror, half_turn(k)));
}

fn gain(k: u32) -> vec2f {
    let value = vec2f(gains[k]);
    return vec2f(value.x, select(0.0, value.y, GAIN_IS_COMPLEX));
}

fn amplified(value: vec2f, by: vec2f) -> vec2f {
    return select(value * by.x, times(value, by), GAIN_IS_COMPLEX);
}

// Untangles, applies the gains of k and LENGTH - k, and tangles again.
fn amplified_pair(k: u32, here: vec2f, mirror: vec2f) -> vec2f {
    var low = gain(k);
    var high = conjugate(gain(LENGTH - k));
    if k == 0u {
        low.y = 0.0;
        high.y = 0.0;
    }
    let turn = half_turn(k);
    return amplified(here, low + high) + amplified(here * turn.y + mirror.yx * turn.x, low - high);
}

// exp(-2 pi i row k / (LENGTH REST)), which goes between two passes, from two short tables.
fn twist(lane: Lane, k: u32) -> vec2f {
    let steps = lane.row * k;
    return times(table[COARSE_TWISTS + steps / FINE_COUNT], table[FINE_TWISTS + steps % FINE_COUNT]);
}
