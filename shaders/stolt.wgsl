// Stolt's map: image(q) = df/dq * data(f), where q = (1 - 1/W) f + sqrt(f^2 - W a^2) / W, and a is half the velocity
// times the wavenumber. So f = ((1 - W) q + sqrt(q^2 + (2 - W) a^2)) / (2 - W). Frequencies are counted in bins.
//
// Both arrays are complex, [row, frequency], in the order of an FFT. A thread makes one frequency and its negative.

// Mirrors the words that `Stolt::on_gpu` sends.
struct Uniform {
    rows: u32,
    period: u32,
    speed2: f32,
    // W.
    factor: f32,
    taper_rate: f32,
}

@group(0) @binding(0) var<uniform> stolt: Uniform;
@group(0) @binding(1) var<storage, read> spectra: array<vec2f>;
@group(0) @binding(2) var<storage, read> wavenumbers2: array<f32>;
// [PHASES + 1, TAPS], complex.
@group(0) @binding(3) var<storage, read> weights: array<vec2f>;
@group(0) @binding(4) var<storage, read_write> images: array<vec2f>;

const THREADS = 256u;
const TAPS = 8u;
const PHASES = 64u;

// A row's spectrum at `phase + share` steps of 1 / PHASES past the bin `below`, which is under a period and a half.
fn interpolate(row: u32, below: u32, phase: u32, share: f32) -> vec2f {
    var sum = vec2f();
    for (var tap = 0u; tap < TAPS; tap++) {
        let weight = mix(weights[phase * TAPS + tap], weights[(phase + 1u) * TAPS + tap], share);
        let bin = below + tap - 3u;
        let value = spectra[row * stolt.period + select(bin, bin - stolt.period, bin >= stolt.period)];
        sum += weight.x * value + weight.y * vec2f(-value.y, value.x);
    }
    return sum;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32) {
    let thread = (id.y * groups.x + id.x) * THREADS + local;
    let half = stolt.period / 2u;
    let row = thread / (half + 1u);
    let index = thread % (half + 1u);
    if row >= stolt.rows {
        return;
    }
    let across2 = stolt.speed2 * wavenumbers2[row] * f32(stolt.period) * f32(stolt.period);
    let rest = 2.0 - stolt.factor;
    let down = max(f32(index), 1e-6);
    let root = sqrt(down * down + rest * across2);
    let place = ((1.0 - stolt.factor) * down + root) / rest;
    let jacobian = max((1.0 - stolt.factor + down / root) / rest, 0.0);
    let taper = saturate(5.0 - stolt.taper_rate * sqrt(across2) / down) * saturate(f32(half) + 1.0 - place);

    var ahead = vec2f();
    var behind = vec2f();
    if jacobian * taper > 0.0 {
        let fine = min(place, f32(half)) * f32(PHASES);
        let whole = u32(fine) / PHASES;
        let phase = u32(fine) % PHASES;
        ahead = jacobian * taper * interpolate(row, stolt.period + whole, phase, fract(fine));
        behind = jacobian * taper * interpolate(row, stolt.period - whole - 1u, PHASES - 1u - phase, 1.0 - fract(fine));
    }
    if index == 0u || index == half {
        images[row * stolt.period + index] = 0.5 * (ahead + behind);
    } else {
        images[row * stolt.period + index] = ahead;
        images[(row + 1u) * stolt.period - index] = behind;
    }
}
