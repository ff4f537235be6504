// sums[trace, c] = the sum of the squares in chunk c of a trace. A thread makes one.

@group(0) @binding(3) var<storage, read_write> sums: array<f32>;

@compute @workgroup_size(THREADS)
fn main(thread: Thread) {
    let number = i32(group_of(thread) * THREADS + thread.local);
    let row = number / agc.chunks;
    if row < agc.traces {
        let first = number % agc.chunks * agc.chunk;
        sums[number] = squares(trace_at(row), first, first + agc.chunk);
    }
}
