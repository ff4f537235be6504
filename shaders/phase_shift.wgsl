// Phase shift: image(tau) = sum over f of data(f) exp(2 pi i sign(f) integral of sqrt(f^2 - a^2) d tau), where a is
// half the interval velocity times the wavenumber. Times are in samples, and phases in cycles.
//
// `spectra` is complex, [row, frequency], in the order of an FFT, and `images` complex, [row, time]. A workgroup adds
// one band of frequencies to one row. A thread has four, each with its negative: even cos(phase) + odd sin(phase).
// Over a step of 8 samples the phase rises evenly, and so z[k + 1] = 2 cos(rise) z[k] - z[k - 1].

// Mirrors the words that `PhaseShift::on_gpu` sends.
struct Uniform {
    rows: u32,
    period: u32,
    // The band's first frequency.
    first: u32,
    steps: u32,
    above: u32,
    start: f32,
    latest: f32,
    fade_rate: f32,
    taper_rate: f32,
}

// Mirrors `Step` in seismic/migrate/fourier/phase_shift/mod.rs.
struct Step {
    speed2: f32,
    thickness: f32,
}

@group(0) @binding(0) var<uniform> plan: Uniform;
@group(0) @binding(1) var<storage, read> spectra: array<vec2f>;
@group(0) @binding(2) var<storage, read> wavenumbers2: array<f32>;
@group(0) @binding(3) var<storage, read> steps: array<Step>;
// Two samples an element.
@group(0) @binding(4) var<storage, read_write> images: array<vec4f>;

const THREADS = 64u;
const TAU = 6.2831853f;

// [thread, pair of samples], and then the same summed over each four threads.
var<workgroup> parts: array<vec4f, 4u * THREADS>;
var<workgroup> subtotals: array<vec4f, THREADS>;

// The even and the odd part of one frequency. Zero and the Nyquist frequency are their own negatives.
fn pair(row: u32, wanted: u32) -> vec4f {
    let half = plan.period / 2u;
    let bin = min(wanted, half);
    let weight = select(select(1.0, 0.5, bin == 0u || bin == half), 0.0, wanted > half) / f32(plan.period);
    let ahead = spectra[row * plan.period + bin];
    let behind = spectra[row * plan.period + select(plan.period - bin, 0u, bin == 0u)];
    return weight * vec4f(ahead + behind, behind.y - ahead.y, ahead.x - behind.x);
}

// The recurrence magnifies this one's error, and WGSL promises too little of `cos`.
fn exact_cos(cycles: vec4f) -> vec4f {
    let x = cycles * cycles;
    return 1.0 + x * (-19.739206 + x * (64.939156 + x * (-85.450676 + x * (60.171215 + x * (-25.979073 + x * 6.542778)))));
}

// The real and imaginary parts of two samples, as columns.
fn two_on(z: mat4x4f, twice_cos: vec4f) -> mat4x4f {
    let re = twice_cos * z[2] - z[0];
    let im = twice_cos * z[3] - z[1];
    return mat4x4f(re, im, twice_cos * re - z[2], twice_cos * im - z[3]);
}

fn four_subtotals(at: u32) -> vec4f {
    return (subtotals[at] + subtotals[at + 4u]) + (subtotals[at + 8u] + subtotals[at + 12u]);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) thread: u32) {
    let row = id.y * groups.x + id.x;
    if row >= plan.rows {
        return;
    }
    let bins = plan.first + 4u * thread + vec4u(0u, 1u, 2u, 3u);
    // Its columns are the real and imaginary parts of `even`, and those of `odd`.
    let waves = transpose(mat4x4f(pair(row, bins.x), pair(row, bins.y), pair(row, bins.z), pair(row, bins.w)));
    let frequency = max(vec4f(min(bins, vec4u(plan.period / 2u))) / f32(plan.period), vec4f(1e-9));
    let highest = f32(min(plan.first + 4u * THREADS, plan.period / 2u)) / f32(plan.period);
    let wavenumber2 = wavenumbers2[row];
    var phase = -frequency * plan.start;
    var traveltime = vec4f();

    for (var number = 0u; number < plan.steps; number++) {
        let step = steps[number];
        let across2 = step.speed2 * wavenumber2;
        // Once the whole band is evanescent it adds nothing. The first band has the zeros to write.
        if plan.first > 0u && across2 > highest * highest {
            return;
        }
        let down2 = max(fma(frequency, frequency, vec4f(-across2)), vec4f(1e-30));
        let per_down = inverseSqrt(down2);
        let down = down2 * per_down;
        traveltime += frequency * per_down * step.thickness;
        let angle = TAU * (phase - round(phase));
        phase = phase - round(phase) + down * step.thickness;
        if number < plan.above {
            continue;
        }
        let taper = 5.0 - plan.taper_rate * sqrt(across2) * per_down;
        let weight = saturate(min((plan.latest - traveltime) * plan.fade_rate, taper));
        let cosine = weight * cos(angle);
        let sine = weight * sin(angle);
        let turn_cos = exact_cos(down);
        let turn_sin = sin(TAU * down);
        let next_cosine = cosine * turn_cos - sine * turn_sin;
        let next_sine = sine * turn_cos + cosine * turn_sin;
        let first = mat4x4f(
            waves[0] * cosine + waves[2] * sine,
            waves[1] * cosine + waves[3] * sine,
            waves[0] * next_cosine + waves[2] * next_sine,
            waves[1] * next_cosine + waves[3] * next_sine,
        );
        let second = two_on(first, 2.0 * turn_cos);
        let third = two_on(second, 2.0 * turn_cos);
        // Rotating a thread's slots keeps neighbours out of each other's banks of memory.
        let slot = 4u * thread;
        let turn = thread / 2u;
        parts[slot + turn % 4u] = vec4f(1.0) * first;
        parts[slot + (turn + 1u) % 4u] = vec4f(1.0) * second;
        parts[slot + (turn + 2u) % 4u] = vec4f(1.0) * third;
        parts[slot + (turn + 3u) % 4u] = vec4f(1.0) * two_on(third, 2.0 * turn_cos);
        workgroupBarrier();
        let at = thread / 4u * 4u + (thread / 8u + thread) % 4u;
        subtotals[thread] = (parts[at] + parts[at + THREADS]) + (parts[at + 2u * THREADS] + parts[at + 3u * THREADS]);
        workgroupBarrier();
        if thread < 4u {
            let place = (row * (plan.steps - plan.above) + number - plan.above) * 4u + thread;
            var sum = (four_subtotals(thread) + four_subtotals(thread + 16u)) + (four_subtotals(thread + 32u) + four_subtotals(thread + 48u));
            if plan.first > 0u {
                sum += images[place];
            }
            images[place] = sum;
        }
    }
}
