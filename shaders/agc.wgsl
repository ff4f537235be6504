// y[trace, t] = x[trace, t] / sqrt(mean of x[trace, u]^2 over |u - t| <= half), for u within the trace.
//
// A thread makes RUN neighbours. Their windows share a core, which is mostly whole chunks from agc_chunks.wgsl.

@group(0) @binding(3) var<storage, read> sums: array<f32>;
@group(0) @binding(4) var<storage, read_write> y: array<f32>;

const RUN = 8;

fn energy(row: i32, trace: Trace, start: i32, end: i32) -> f32 {
    let first = max(start, 0);
    let last = min(end, agc.count);
    let low = (first + agc.chunk - 1) / agc.chunk;
    let high = last / agc.chunk;
    let inner = min(low * agc.chunk, last);
    var sum = squares(trace, first, inner) + squares(trace, max(high * agc.chunk, inner), last);
    for (var chunk = low; chunk < high; chunk++) {
        sum += sums[row * agc.chunks + chunk];
    }
    return sum;
}

fn store(trace: Trace, time: i32, energy: f32) {
    if time < agc.count {
        let terms = min(time + agc.half + 1, agc.count) - max(time - agc.half, 0);
        y[trace.start + time] = scaled(trace, time) * (sqrt(f32(terms)) * inverseSqrt(energy));
    }
}

@compute @workgroup_size(THREADS)
fn main(thread: Thread) {
    let number = i32(group_of(thread) * THREADS + thread.local);
    let runs = (agc.count + RUN - 1) / RUN;
    let row = number / runs;
    if row >= agc.traces {
        return;
    }
    let trace = trace_at(row);
    let first = number % runs * RUN;
    if 2 * agc.half < RUN {
        for (var time = first; time < first + RUN; time++) {
            store(trace, time, squares(trace, time - agc.half, time + agc.half + 1));
        }
        return;
    }
    var before: array<f32, RUN>;
    before[RUN - 1] = 0.0;
    for (var k = RUN - 2; k >= 0; k--) {
        before[k] = before[k + 1] + square(trace, first + k - agc.half);
    }
    var rest = energy(row, trace, first + RUN - 1 - agc.half, first + agc.half);
    for (var k = 0; k < RUN; k++) {
        rest += square(trace, first + k + agc.half);
        store(trace, first + k, before[k] + rest);
    }
}
