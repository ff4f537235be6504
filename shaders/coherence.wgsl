// c(t) = max over p, q of sum_w (sum_ab u[a, b](t + w + p a + q b))^2 / (fold sum_ab E[a, b](t + p a + q b)),
// where u is the trace a lines and b traces away, E its energy in the window, and p and q count half samples.
//
// A workgroup takes THREADS * RUN places of one line of the bank. For each q it sums over b into workgroup memory;
// then for each p a thread sums over a, and gets the windows of its RUN results from one pass over their samples.
// TEAMS of THREADS share the values of p, so that there are threads enough to hide the wait for the bank.
// Follows coherence_layout.wgsl, with these in front: TEAMS, THREADS, RUN, FLOOR, HALF for the window, LINES and TRACES
// for the reach of a and b, and SHIFT for the samples that p a may come to.

@group(0) @binding(2) var<storage, read> bank: array<vec2f>;
@group(0) @binding(3) var<storage, read_write> coherence: array<f32>;

const WINDOW = 2 * HALF + 1;
const SPAN = THREADS * RUN + 2 * (HALF + SHIFT);
const SIDE = 2 * LINES + 1;
// Two phases for each line, but only the first for the middle one, which comes last.
const SERIES = 2 * SIDE - 1;

var<workgroup> values: array<f32, SERIES * SPAN>;
var<workgroup> energies: array<f32, SERIES * SPAN>;

// Which line, from -LINES to LINES, has this pair of series.
fn line_of(pair: i32) -> i32 {
    return select(pair + 1, pair - SIDE + 1, pair >= LINES);
}

// Fills entry k of every series. What lies outside the tile is read from within it and given no weight, since loads
// that no branch guards are all in flight at once.
fn sum_lines(line: i32, place: i32, q: i32, k: i32) {
    let pitch = tile.count + 2 * tile.margin;
    let length = tile.traces * pitch;
    let shift = tile.margin - HALF - SHIFT;
    var sums: array<vec2f, SERIES>;
    for (var b = -TRACES; b <= TRACES; b++) {
        let weight = f32(u32(place + b * pitch) < u32(length));
        let beside = clamp(place + b * pitch, shift, length - shift - 1);
        for (var series = 0; series < SERIES; series++) {
            let other = clamp(line + line_of(series / 2), 0, tile.lines - 1);
            let halves = series % 2 + q * b;
            sums[series] += weight * bank[((halves & 1) * tile.lines + other) * length + beside + (halves >> 1u)];
        }
    }
    for (var series = 0; series < SERIES; series++) {
        let sum = f32(u32(line + line_of(series / 2)) < u32(tile.lines)) * sums[series];
        values[series * SPAN + k] = sum.x;
        energies[series * SPAN + k] = sum.y;
    }
}

fn stacked_square(starts: array<i32, SIDE>, k: i32) -> f32 {
    var sum = 0.0;
    for (var pair = 0; pair < SIDE; pair++) {
        sum += values[starts[pair] + k];
    }
    return sum * sum;
}

@compute @workgroup_size(TEAMS * THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) index: u32) {
    let team = i32(index) / THREADS;
    let local = i32(index) % THREADS;
    let group = tile.first + i32(id.y * groups.x + id.x);
    if group >= tile.end {
        return;
    }
    let pitch = tile.count + 2 * tile.margin;
    let length = tile.traces * pitch;
    // Neighbouring groups take neighbouring lines, which read the same part of the bank.
    let line = group % tile.lines;
    let start = group / tile.lines * THREADS * RUN;

    var folds: array<f32, RUN>;
    var best: array<f32, RUN>;
    for (var r = 0; r < RUN; r++) {
        folds[r] = weights[line * tile.traces + min((start + local * RUN + r) / pitch, tile.traces - 1)].fold;
    }
    let steepest = tile.steps * tile.stride;
    for (var q = -steepest * min(TRACES, 1); q <= steepest * min(TRACES, 1); q += tile.stride) {
        for (var k = i32(index); k < SPAN; k += TEAMS * THREADS) {
            sum_lines(line, start + k - HALF - SHIFT, q, k);
        }
        workgroupBarrier();
        for (var p = team * tile.stride - steepest * min(LINES, 1); p <= steepest * min(LINES, 1); p += TEAMS * tile.stride) {
            var starts: array<i32, SIDE>;
            for (var pair = 0; pair < SIDE; pair++) {
                let halves = p * line_of(pair);
                starts[pair] = (2 * pair + (halves & 1)) * SPAN + local * RUN + SHIFT + (halves >> 1u);
            }
            // The windows share their middle. Adding each one's ends, and never subtracting, keeps faint events exact.
            var stacked: array<f32, RUN>;
            var sum = FLOOR;
            for (var k = RUN - 1; k < WINDOW; k++) {
                sum += stacked_square(starts, k);
            }
            stacked[RUN - 1] = sum;
            for (var r = RUN - 2; r >= 0; r--) {
                sum += stacked_square(starts, r);
                stacked[r] = sum;
            }
            var later = 0.0;
            for (var r = 0; r < RUN; r++) {
                if r > 0 {
                    later += stacked_square(starts, WINDOW - 1 + r);
                }
                var energy = 0.0;
                for (var pair = 0; pair < SIDE; pair++) {
                    energy += energies[starts[pair] + HALF + r];
                }
                best[r] = max(best[r], (stacked[r] + later) / (folds[r] * energy + FLOOR));
            }
        }
        workgroupBarrier();
    }

    // Through workgroup memory, so that neighbouring threads write neighbouring samples.
    for (var r = 0; r < RUN; r++) {
        values[i32(index) * RUN + r] = select(min(best[r], 1.0), 0.0, folds[r] == 0.0);
    }
    workgroupBarrier();
    for (var k = i32(index); k < THREADS * RUN; k += TEAMS * THREADS) {
        var value = values[k];
        for (var other = 1; other < TEAMS; other++) {
            value = max(value, values[other * THREADS * RUN + k]);
        }
        let time = (start + k) % pitch - tile.margin;
        if start + k < length && time >= 0 && time < tile.count {
            coherence[(line * tile.traces + (start + k) / pitch) * tile.count + time] = value;
        }
    }
}
