// Running totals along the middle axis of [outer, length, inner]. A long lane is cut into segments: one pass
// finds each segment's total, those are scanned in the same way, and a last pass starts each segment from them.
// The host defines `Value`, and adds scan_sum or scan_product, and scan_rows or scan_columns.

// Mirrors `Pass` in array/scan/gpu.rs.
struct Pass {
    outer: u32,
    length: u32,
    inner: u32,
    // Positions in a segment.
    run: u32,
    segments: u32,
    reads_running: u32,
    writes_running: u32,
    only_totals: u32,
    zero: u32,
}

@group(0) @binding(0) var<uniform> job: Pass;
@group(0) @binding(1) var<storage, read> values: array<Value>;
// [outer, segment, inner]: the total up to the end of each segment.
@group(0) @binding(2) var<storage, read> carries: array<Value>;
@group(0) @binding(3) var<storage, read_write> results: array<Value>;

const THREADS = 256u;

fn load(index: u32) -> Running {
    if PARTS == 2u && job.reads_running != 0u {
        return from_parts(values[2u * index], values[2u * index + 1u]);
    }
    return from_parts(values[index], Value());
}

fn store(index: u32, running: Running) {
    if PARTS == 2u && job.writes_running != 0u {
        let parts = to_parts(running);
        results[2u * index] = parts[0];
        results[2u * index + 1u] = parts[1];
    } else {
        results[index] = rounded(running);
    }
}

// What comes before a segment, whose own total has the given index.
fn carry(segment: u32, total: u32) -> Running {
    if segment == 0u || job.only_totals != 0u {
        return NOTHING;
    }
    let index = PARTS * (total - job.inner);
    return from_parts(carries[index], carries[index + PARTS - 1u]);
}
