// One step of M u_tt + K u = 0 on triangles, by central differences: next = 2 u - last - dt^2 M^-1 K u.
//
// M is diagonal, and K u is summed element by element. A workgroup takes one patch (fem/patches.rs) and a thread one
// element: the patch's values go to workgroup memory, each element leaves its forces in slots of its own, and each
// unknown adds up its slots. fem/tables.rs lays out the buffers. fem_layout.wgsl is put in front.

const WIDTH = 256u;
const SHARED = 3u * WIDTH;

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

// The patches, and then their links.
@group(0) @binding(1) var<storage, read> links: array<u32>;
@group(0) @binding(2) var<storage, read> elements: array<u32>;
@group(0) @binding(3) var<storage, read> scales: array<f32>;
// The forces that fem_general.wgsl has left.
@group(0) @binding(4) var<storage, read> generals: array<f32>;
@group(0) @binding(5) var<storage, read> now: array<f32>;
// It holds the last step's values until they are replaced.
@group(0) @binding(6) var<storage, read_write> next: array<f32>;
@group(0) @binding(7) var<storage, read_write> alarm: atomic<u32>;

var<workgroup> values: array<f32, SHARED>;
var<workgroup> corner_forces: array<f32, SHARED>;
// From each owned side's first element, and then from its second.
var<workgroup> side_forces: array<f32, 4u * WIDTH>;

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

fn general(at: u32) -> Nodal {
    let corners = vec3f(generals[at], generals[at + LINE], generals[at + 2u * LINE]);
    if !IS_QUADRATIC {
        return Nodal(corners, vec3f(), 0.0);
    }
    let sides = vec3f(generals[at + 3u * LINE], generals[at + 4u * LINE], generals[at + 5u * LINE]);
    return Nodal(corners, sides, generals[at + 6u * LINE]);
}

// What an unknown's step needs besides its force. It is loaded early, so that the waits overlap.
struct Motion {
    value: f32,
    change: f32,
    gain: f32,
}

fn motion(own: Patch, base: u32, node: u32) -> Motion {
    let value = now[base + own.first + node];
    return Motion(value, value - next[base + own.first + node], scales[own.first + node]);
}

fn damped(own: Patch, node: u32, motion: Motion) -> f32 {
    let at = own.damping + min(node, own.owned + own.centres - 1u);
    return scales[at] * motion.change - scales[at + own.owned + own.centres] * motion.value;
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
    // Every other step goes backwards, and so begins with what is still in the cache.
    let place_in_grid = group.y * groups.x + group.x;
    let number = select(place_in_grid, sizes.patches - 1u - place_in_grid, (turn & 1u) == 1u);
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
    let lender = links[min(borrowed + lane, borrowed + own.borrowed - 1u)];
    var middle = own.first + min(own.owned + lane, own.owned + own.centres - 1u);
    if IS_QUADRATIC && lane >= own.centres && lane < own.elements {
        middle = links[borrowed + own.borrowed + lane - own.centres];
    }
    let span = links[own.links + min(lane, own.corners - 1u)];
    var first = motion(own, base, min(lane, own.owned - 1u));
    var second: Motion;
    var centre: Motion;
    if IS_QUADRATIC {
        second = motion(own, base, min(lane + WIDTH, own.owned - 1u));
        centre = motion(own, base, min(own.owned + lane, own.owned + own.centres - 1u));
        centre.value = now[base + middle];
    }
    if lane < own.borrowed {
        values[own.owned + lane] = now[base + lender];
    }
    if own.damping != 0u {
        first.change = damped(own, lane, first);
        second.change = damped(own, lane + WIDTH, second);
        centre.change = damped(own, own.owned + lane, centre);
    }
    for (var other = lane + WIDTH; other < own.borrowed; other += WIDTH) {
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
            forces = general(group.z * sizes.force_floats + block * NODES * LINE + place % LINE);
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
