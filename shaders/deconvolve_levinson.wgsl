// Solves sum over j of r[|i - j|] f[j] = r[gap + i] by Levinson's recursion, with r[0] prewhitened.
//
// A thread has one trace. `state` is [2 taps + 1, trace]: f, the recursion's own spiking filter, and the energy
// that the latter leaves, which is 0 once the operator has stopped growing.

@group(0) @binding(1) var<storage, read> r: array<f32>;
@group(0) @binding(2) var<storage, read_write> state: array<f32>;

@compute @workgroup_size(THREADS)
fn main(thread: Thread) {
    let trace = group_of(thread) * THREADS + thread.local;
    if trace >= plan.traces {
        return;
    }
    let pitch = plan.traces;
    let spiking = plan.taps * pitch + trace;
    let energy = 2u * plan.taps * pitch + trace;
    let right = (plan.gap - plan.skipped) * pitch + trace;
    let whole = r[trace] * (1.0 + plan.prewhitening);
    if plan.first_order == 0u {
        state[trace] = select(r[right] / whole, 0.0, whole == 0.0);
        state[spiking] = 1.0;
        state[energy] = whole;
    }
    var error = state[energy];
    for (var order = max(plan.first_order, 1u); order < plan.end_order; order++) {
        state[order * pitch + trace] = 0.0;
        state[spiking + order * pitch] = 0.0;
        var leak = 0.0;
        var fitted = 0.0;
        for (var j = 0u; j < order; j++) {
            let correlation = r[(order - j) * pitch + trace];
            leak += state[spiking + j * pitch] * correlation;
            fitted += state[j * pitch + trace] * correlation;
        }
        let reflection = select(-leak / error, 0.0, error == 0.0);
        error *= 1.0 - reflection * reflection;
        if error <= LEAST_ERROR * whole {
            error = 0.0;
            continue;
        }
        let step = (r[right + order * pitch] - fitted) / error;
        for (var j = 0u; 2u * j <= order; j++) {
            let at = vec2u(j, order - j) * pitch;
            let old = vec2f(state[spiking + at.x], state[spiking + at.y]);
            let filter_pair = old + reflection * old.yx;
            let operator_pair = vec2f(state[trace + at.x], state[trace + at.y]) + step * filter_pair.yx;
            state[spiking + at.x] = filter_pair.x;
            state[spiking + at.y] = filter_pair.y;
            state[trace + at.x] = operator_pair.x;
            state[trace + at.y] = operator_pair.y;
        }
    }
    state[energy] = error;
}
