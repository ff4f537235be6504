// The forces of the elements that are curved, conducting in TE, or in the PML, summed point by point. The flux along x is
//
//     s / (s + creep) * (s + rate_y) / (s + rate_x) * (1 + viscosity s) du/dx
//
// and likewise along y. A thread takes one element, whose numbers are a column of a block (fem/tables.rs).
// This is a pass of its own because it has many registers and much to wait for, which would stall whole patches.

const THREADS = 128u;

@group(0) @binding(1) var<storage, read> nodes: array<u32>;
@group(0) @binding(2) var<storage, read> numbers: array<f32>;
@group(0) @binding(3) var<storage, read> now: array<f32>;
@group(0) @binding(4) var<storage, read_write> memory: array<f32>;
@group(0) @binding(5) var<storage, read_write> forces: array<f32>;

// The starts of an element's columns of `numbers` and of `memory`.
struct Column {
    table: u32,
    state: u32,
}

struct Point {
    number: u32,
    frame: mat2x2f,
    rates: vec2f,
    // The memories of the PML's filters, then of the creep's, and where they are kept.
    held: vec4f,
    at: u32,
}

fn load(column: Column, wanted: u32) -> Point {
    let number = min(wanted, POINTS - 1u);
    let row = column.table + (2u + 6u * number) * LINE;
    let at = column.state + (NODES - 1u + FILTERS * number) * LINE;
    var held = vec4f(memory[at], memory[at + LINE], 0.0, 0.0);
    if FILTERS == 4u {
        held = vec4f(held.xy, memory[at + 2u * LINE], memory[at + 3u * LINE]);
    }
    let frame = mat2x2f(numbers[row], numbers[row + LINE], numbers[row + 2u * LINE], numbers[row + 3u * LINE]);
    return Point(number, frame, vec2f(numbers[row + 4u * LINE], numbers[row + 5u * LINE]), held, at);
}

// (s + above) / (s + below) by the trapezoidal rule, with both rates times dt / 2.
fn filtered(input: vec2f, above: vec2f, below: vec2f, held: vec2f, at: u32) -> vec2f {
    let change = (held + (above - below) * input) / (1.0 + below);
    memory[at] = 2.0 * change.x - held.x;
    memory[at + LINE] = 2.0 * change.y - held.y;
    return input + change;
}

// Order::slopes of nodes 1 to 3, and of 4 to 6, at one of Order::points.
fn slopes_at(point: u32) -> array<mat3x2f, 2> {
    if !IS_QUADRATIC {
        return array(mat3x2f(1.0, 0.0, 0.0, 1.0, 0.0, 0.0), mat3x2f());
    }
    let other = select(0.09157621, 0.4459485, point < 3u);
    let at = select(vec3f(other), vec3f(1.0 - 2.0 * other), vec3u(0u, 1u, 2u) == vec3u(point % 3u));
    let bubble = 3.0 * at.zy * (at.x - at.yz);
    return array(
        mat3x2f(bubble + vec2f(4.0 * at.y - 1.0, 0.0), bubble + vec2f(0.0, 4.0 * at.z - 1.0), 4.0 * (at.zy - bubble)),
        mat3x2f(4.0 * (vec2f(-at.z, at.x - at.z) - bubble), 4.0 * (vec2f(at.x - at.y, -at.y) - bubble), 9.0 * bubble),
    );
}

// Values and forces are those of nodes 1 to 3, and of 4 to 6.
fn respond(point: Point, values: mat2x3f, creep: f32) -> mat2x3f {
    let slopes = slopes_at(point.number);
    let gradient = (slopes[0] * values[0] + slopes[1] * values[1]) * point.frame;
    var flux = filtered(gradient, point.rates.yx, point.rates, point.held.xy, point.at);
    if FILTERS == 4u {
        flux = filtered(flux, vec2f(), vec2f(creep), point.held.zw, point.at + 2u * LINE);
    }
    return mat2x3f((point.frame * flux) * slopes[0], (point.frame * flux) * slopes[1]);
}

fn keep(state: u32, out: u32, node: u32, rise: f32, force: f32) {
    memory[state + (node - 1u) * LINE] = rise;
    forces[out + node * LINE] = force;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) lane: u32) {
    let block = (group.y * groups.x + group.x) * (THREADS / LINE) + lane / LINE;
    if block >= sizes.blocks {
        return;
    }
    let state = group.z * sizes.memory_floats + block * STATE_ROWS * LINE + lane % LINE;
    let column = Column(block * TABLE_ROWS * LINE + lane % LINE, state);
    let own = block * NODES * LINE + lane % LINE;
    let base = group.z * sizes.field_floats;

    // Every load comes before the first store, so that the waits overlap.
    let points = array(load(column, 0u), load(column, 1u), load(column, 2u), load(column, 3u), load(column, 4u), load(column, 5u));
    let viscosity = numbers[column.table];
    let creep = numbers[column.table + LINE];
    let first = now[base + nodes[own]];
    var low = vec3f(now[base + nodes[own + LINE]] - first, now[base + nodes[own + 2u * LINE]] - first, 0.0);
    var last_low = vec3f(memory[state], memory[state + LINE], 0.0);
    var high = vec3f();
    var last_high = vec3f();
    if IS_QUADRATIC {
        low.z = now[base + nodes[own + 3u * LINE]] - first;
        last_low.z = memory[state + 2u * LINE];
        let far = base + vec3u(nodes[own + 4u * LINE], nodes[own + 5u * LINE], nodes[own + 6u * LINE]);
        high = vec3f(now[far.x], now[far.y], now[far.z]) - first;
        last_high = vec3f(memory[state + 3u * LINE], memory[state + 4u * LINE], memory[state + 5u * LINE]);
    }

    let values = mat2x3f(low + viscosity * (low - last_low), high + viscosity * (high - last_high));
    let out = group.z * sizes.force_floats + own;
    var total = respond(points[0], values, creep);
    if IS_QUADRATIC {
        total += respond(points[1], values, creep) + respond(points[2], values, creep) + respond(points[3], values, creep);
        total += respond(points[4], values, creep) + respond(points[5], values, creep);
        keep(state, out, 3u, low.z, total[0].z);
        keep(state, out, 4u, high.x, total[1].x);
        keep(state, out, 5u, high.y, total[1].y);
        keep(state, out, 6u, high.z, total[1].z);
    }
    keep(state, out, 1u, low.x, total[0].x);
    keep(state, out, 2u, low.y, total[0].y);
    forces[out] = -sum(total[0] + total[1]);
}
