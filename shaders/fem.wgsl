// One step of M u_tt + K u = 0 on triangles, by central differences: next = 2 u - last - dt^2 M^-1 K u.
//
// M is diagonal, and K u is summed element by element. A workgroup takes one patch (fem/patches.rs) and a thread one
// element: the patch's values go to workgroup memory, each element leaves its forces in slots of its own, and each
// unknown adds up its slots. fem/tables.rs lays out the buffers. NODES, POINTS, FILTERS, TABLE_ROWS and STATE_ROWS
// are put in front.

const WIDTH = 256u;
const SHARED = 3u * WIDTH;
const LINE = 16u;
const IS_QUADRATIC = NODES == 7u;

// Mirrors fem::gpu::Sizes.
struct Sizes {
    patches: u32,
    field_floats: u32,
    memory_floats: u32,
    first_link: u32,
}

// Mirrors fem::patches::Patch.
struct Patch {
    first: u32,
    corners: u32,
    owned: u32,
    centres: u32,
    elements: u32,
    links: u32,
    borrowed: u32,
    damping: u32,
    first_general: u32,
    generals: u32,
    first_block: u32,
}

// A value at each node of an element. Side k is opposite corner k.
struct Nodal {
    corners: vec3f,
    sides: vec3f,
    centre: f32,
}

@group(0) @binding(0) var<uniform> sizes: Sizes;
// The patches, and then their links.
@group(0) @binding(1) var<storage, read> links: array<u32>;
@group(0) @binding(2) var<storage, read> elements: array<u32>;
@group(0) @binding(3) var<storage, read> scales: array<f32>;
@group(0) @binding(4) var<storage, read> generals: array<f32>;
@group(0) @binding(5) var<storage, read> now: array<f32>;
// It holds the last step's values until they are replaced.
@group(0) @binding(6) var<storage, read_write> next: array<f32>;
@group(0) @binding(7) var<storage, read_write> memory: array<f32>;
@group(0) @binding(8) var<storage, read_write> alarm: atomic<u32>;

var<workgroup> values: array<f32, SHARED>;
var<workgroup> corner_forces: array<f32, SHARED>;
// From each owned side's first element, and then from its second.
var<workgroup> side_forces: array<f32, 4u * WIDTH>;

fn sum(v: vec3f) -> f32 {
    return v.x + v.y + v.z;
}

// The energy of a straight element is the sum over its sides of tension times the mean square of the derivative along
// that side. Only differences of values enter, so a constant field feels exactly no force.
fn straight(tensions: vec3f, u: Nodal) -> Nodal {
    let drops = u.corners.yzx - u.corners.zxy;
    if !IS_QUADRATIC {
        let pulls = tensions * drops;
        return Nodal(pulls.zxy - pulls.yzx, vec3f(), 0.0);
    }
    // The coefficients of the products of two barycentric coordinates, and of all three.
    let bulges = 2.0 * ((u.sides - u.corners.yzx) + (u.sides - u.corners.zxy));
    let bubble = 9.0 * sum(u.centre - u.corners) - 3.0 * sum(bulges);
    let twists = bulges.zxy - bulges.yzx;
    let pulls = tensions * (drops + twists * (1.0 / 3.0));
    let on_twists = tensions * (drops * (1.0 / 3.0) + twists * (1.0 / 6.0));
    let on_bulges = tensions * (bulges * (1.0 / 6.0) + bubble * (1.0 / 30.0)) + on_twists.yzx - on_twists.zxy;
    let on_bubble = dot(tensions, bulges * (1.0 / 30.0) + bubble * (1.0 / 90.0));
    let sides = 4.0 * on_bulges - 12.0 * on_bubble;
    let corners = pulls.zxy - pulls.yzx - 0.5 * (sides.yzx + sides.zxy) - 9.0 * on_bubble;
    return Nodal(corners, sides, 27.0 * on_bubble);
}

// (s + above) / (s + below) by the trapezoidal rule, with both rates times dt / 2.
fn filtered(input: vec2f, above: vec2f, below: vec2f, at: u32) -> vec2f {
    let held = vec2f(memory[at], memory[at + LINE]);
    let change = (held + (above - below) * input) / (1.0 + below);
    let kept = 2.0 * change - held;
    memory[at] = kept.x;
    memory[at + LINE] = kept.y;
    return input + change;
}

// Adds viscosity to three values, and remembers them.
fn viscous(rises: vec3f, viscosity: f32, at: u32) -> vec3f {
    var last = vec3f(memory[at], memory[at + LINE], 0.0);
    memory[at] = rises.x;
    memory[at + LINE] = rises.y;
    if IS_QUADRATIC {
        last.z = memory[at + 2u * LINE];
        memory[at + 2u * LINE] = rises.z;
    }
    return rises + viscosity * (rises - last);
}

// Order::slopes of nodes 1 to 3, and of 4 to 6, at one of Order::points. A table would be copied by every thread.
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

// An element that is curved, conducting or in the PML, where the flux along x is (s + rate_y) / (s + rate_x) du/dx.
fn general(u: Nodal, table: u32, state: u32) -> Nodal {
    let viscosity = generals[table];
    let low = viscous(vec3f(u.corners.yz, u.sides.x) - u.corners.x, viscosity, state);
    var high = vec3f();
    if IS_QUADRATIC {
        high = viscous(vec3f(u.sides.yz, u.centre) - u.corners.x, viscosity, state + 3u * LINE);
    }
    var on_low = vec3f();
    var on_high = vec3f();
    for (var point = 0u; point < POINTS; point++) {
        let at = table + (2u + 6u * point) * LINE;
        let frame = mat2x2f(generals[at], generals[at + LINE], generals[at + 2u * LINE], generals[at + 3u * LINE]);
        let rates = vec2f(generals[at + 4u * LINE], generals[at + 5u * LINE]);
        let slopes = slopes_at(point);
        let memories = state + (NODES - 1u + FILTERS * point) * LINE;
        var flux = filtered((slopes[0] * low + slopes[1] * high) * frame, rates.yx, rates, memories);
        if FILTERS == 4u {
            flux = filtered(flux, vec2f(), vec2f(generals[table + LINE]), memories + 2u * LINE);
        }
        on_low += (frame * flux) * slopes[0];
        on_high += (frame * flux) * slopes[1];
    }
    return Nodal(vec3f(-sum(on_low + on_high), on_low.xy), vec3f(on_low.z, on_high.xy), on_high.z);
}

// What an unknown's step needs besides its force. It is loaded early, so that the waits overlap.
struct Motion {
    value: f32,
    change: f32,
    gain: f32,
}

fn motion(own: Patch, base: u32, node: u32) -> Motion {
    let value = now[base + own.first + node];
    var change = value - next[base + own.first + node];
    if own.damping != 0u {
        let at = own.damping + node;
        change = scales[at] * change - scales[at + own.owned + own.centres] * value;
    }
    return Motion(value, change, scales[own.first + node]);
}

fn advance(at: u32, motion: Motion, force: f32) {
    let value = motion.value + (motion.change - motion.gain * force);
    next[at] = value;
    if is_wild(value) {
        atomicMin(&alarm, turn);
    }
}

@compute @workgroup_size(WIDTH)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) lane: u32) {
    let number = group.y * groups.x + group.x;
    if number >= sizes.patches {
        return;
    }
    let row = 6u * WIDTH * number + lane;
    let words = vec3u(elements[row], elements[row + WIDTH], elements[row + 2u * WIDTH]);
    let tensions = bitcast<vec3f>(vec3u(elements[row + 3u * WIDTH], elements[row + 4u * WIDTH], elements[row + 5u * WIDTH]));
    let h = 12u * number;
    let own = Patch(
        links[h], links[h + 1u], links[h + 2u], links[h + 3u], links[h + 4u], links[h + 5u] + sizes.first_link,
        links[h + 6u], links[h + 7u], links[h + 8u], links[h + 9u], links[h + 10u],
    );
    let base = group.z * sizes.field_floats;

    // A thread with no such unknown loads the last one again, which costs less than a branch.
    let borrowed = own.links + own.corners;
    let span = links[own.links + min(lane, own.corners - 1u)];
    let first = motion(own, base, min(lane, own.owned - 1u));
    var second: Motion;
    var centre: Motion;
    if IS_QUADRATIC {
        second = motion(own, base, min(lane + WIDTH, own.owned - 1u));
        centre = motion(own, base, min(own.owned + lane, own.owned + own.centres - 1u));
        if lane >= own.centres && lane < own.elements {
            centre.value = now[base + links[borrowed + own.borrowed + lane - own.centres]];
        }
    }
    for (var other = lane; other < own.borrowed; other += WIDTH) {
        values[own.owned + other] = now[base + links[borrowed + other]];
    }
    if lane < own.owned {
        values[lane] = first.value;
    }
    if IS_QUADRATIC {
        if lane + WIDTH < own.owned {
            values[lane + WIDTH] = second.value;
        }
        // A side on a wall has no second element.
        side_forces[2u * WIDTH + lane] = 0.0;
        side_forces[3u * WIDTH + lane] = 0.0;
    }
    workgroupBarrier();

    if lane < own.elements {
        let corners = words & vec3u(1023u);
        let sides = (words >> vec3u(10u)) & vec3u(1023u);
        let u = Nodal(
            vec3f(values[corners.x], values[corners.y], values[corners.z]),
            vec3f(values[sides.x], values[sides.y], values[sides.z]),
            centre.value,
        );
        var forces: Nodal;
        let place = lane - own.first_general;
        if place < own.generals {
            let block = own.first_block + place / LINE;
            let state = group.z * sizes.memory_floats + block * STATE_ROWS * LINE + place % LINE;
            forces = general(u, block * TABLE_ROWS * LINE + place % LINE, state);
        } else {
            forces = straight(tensions, u);
        }
        let slots = (words >> vec3u(20u)) & vec3u(1023u);
        corner_forces[slots.x] = forces.corners.x;
        corner_forces[slots.y] = forces.corners.y;
        corner_forces[slots.z] = forces.corners.z;
        if IS_QUADRATIC {
            let halves = sides + (words >> vec3u(30u)) * (2u * WIDTH);
            if sides.x < own.owned { side_forces[halves.x] = forces.sides.x; }
            if sides.y < own.owned { side_forces[halves.y] = forces.sides.y; }
            if sides.z < own.owned { side_forces[halves.z] = forces.sides.z; }
            if lane < own.centres {
                advance(base + own.first + own.owned + lane, centre, forces.centre);
            }
        }
    }
    workgroupBarrier();

    if lane < own.owned {
        var force = 0.0;
        if lane < own.corners {
            for (var slot = span & 0xffffu; slot < (span >> 16u); slot++) {
                force += corner_forces[slot];
            }
        } else {
            force = side_forces[lane] + side_forces[2u * WIDTH + lane];
        }
        advance(base + own.first + lane, first, force);
    }
    if IS_QUADRATIC && lane + WIDTH < own.owned {
        advance(base + own.first + lane + WIDTH, second, side_forces[WIDTH + lane] + side_forces[3u * WIDTH + lane]);
    }
}
