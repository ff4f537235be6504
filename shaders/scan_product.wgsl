// Running products for scan.wgsl. Each keeps a binary exponent of its own, since the product of a middle
// stretch may overflow where no product from the start does. The host defines ONE and `times`.

struct Running {
    value: Value,
    // The same in each component.
    exponent: Value,
}

const NOTHING = Running(ONE, Value());
const PARTS = 2u;

fn power_of_two(exponent: i32) -> f32 {
    return bitcast<f32>((exponent + 127) << 23u);
}

fn combine(before: Running, after: Running) -> Running {
    return from_parts(times(before.value, after.value), before.exponent + after.exponent);
}

fn from_parts(value: Value, exponent: Value) -> Running {
    let fields = (bitcast<vec2i>(vec2f(value)) >> vec2u(23u)) & vec2i(255);
    let moved = min(max(fields.x, fields.y) - 127, 126);
    return Running(value * power_of_two(-moved), exponent + f32(moved));
}

fn to_parts(running: Running) -> array<Value, 2> {
    return array(running.value, running.exponent);
}

fn rounded(running: Running) -> Value {
    let exponent = i32(clamp(vec2f(running.exponent).x, -252.0, 252.0));
    // The detour through integers keeps the compiler from multiplying the two factors first.
    let half = bitcast<vec2u>(vec2f(running.value) * power_of_two(exponent / 2)) | vec2u(job.zero);
    return narrow(bitcast<vec2f>(half) * power_of_two(exponent - exponent / 2));
}
