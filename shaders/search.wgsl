// Counts the thresholds, in rising order, that come before a value. array/interp/search.rs explains the guide.

// Mirrors `Job` in array/interp/gpu.rs.
struct Job {
    count: u32,
    bins: u32,
    thresholds: u32,
    window: u32,
    origin: f32,
    scale: f32,
    offset: f32,
    // Whether a threshold that equals the value is left out.
    is_strict: u32,
    // The bits of the greatest value that is inside the table, and what interpolation gives beyond it.
    last: u32,
    beyond: f32,
}

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(2) var<storage, read> thresholds: array<u32>;

// Keys are compared, since a GPU may treat NaN and denormal numbers as it likes.
fn count_before(bits: u32) -> u32 {
    let key = tie_key_of(bits);
    let room = job.thresholds - job.window;
    let guess = clamp((bitcast<f32>(bits) - job.origin) * job.scale + job.offset, 0.0, 1e9);
    var count = select(min(u32(guess), room), room, key == NAN_KEY);
    let bound = key - job.is_strict;
    for (var size = job.window; size > 1u; size -= size / 2u) {
        count += select(0u, size / 2u, tie_key_of(thresholds[count + size / 2u - 1u]) <= bound);
    }
    return count + u32(tie_key_of(thresholds[count]) <= bound);
}

fn is_beyond(bits: u32) -> bool {
    return tie_key_of(bits) > tie_key_of(job.last);
}
