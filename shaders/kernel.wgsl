// The frame around a user's function. src/array/kernel/wrapper.rs writes the constants, the readers of the
// arrays, and `undula_fill`, which stores one element of the results. All names share the user's module.

// The first element of this dispatch, its end, the turns of the test loop; then shapes, axes and numbers.
@group(0) @binding(0) var<uniform> undula_words: array<vec4<u32>, UNDULA_FOURS>;
@group(0) @binding(1) var<storage, read_write> undula_report: UndulaReport;

// Filled by the first thread to end with a fault.
struct UndulaReport {
    faults: atomic<u32>,
    fault: u32,
    index: array<i32, UNDULA_MOST_AXES>,
}

// Where in the text this thread first read outside an array, counted from 1.
var<private> undula_fault: u32;
var<private> undula_index: array<i32, UNDULA_MOST_AXES>;

fn undula_wrap(index: i32, length: i32) -> i32 {
    if u32(index) < u32(length) {
        return index;
    }
    if index < 0 {
        return length - 1 - i32(u32(-1 - index) % u32(length));
    }
    return i32(u32(index) % u32(length));
}

@compute @workgroup_size(UNDULA_THREADS)
fn undula_main(@builtin(global_invocation_id) id: vec3<u32>) {
    let element = undula_words[0].x + id.x;
    if element >= undula_words[0].y {
        return;
    }
    undula_fill(element);

    // Mesa's software adapter silently ends all of a thread's loops once they have made 65,535 turns.
    var turns = 0u;
    while turns < undula_words[0].z {
        turns++;
    }
    if turns != undula_words[0].z {
        undula_fault = UNDULA_LOOP_WAS_CUT;
    }
    if undula_fault != 0u {
        if atomicAdd(&undula_report.faults, 1u) == 0u {
            undula_report.fault = undula_fault;
            undula_report.index = undula_index;
        }
    }
}
