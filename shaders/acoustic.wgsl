// One step of the acoustic wave equation with its PML, as waves/fdtd/acoustic describes it:
//     next = 2 now - next + stiffness * (the sum over the axes of the flux leaving a cell less that entering)
// Buffers are vectors of four cells along z. A thread owns one, and marches along x for RUN planes with the nine
// around it in registers. The constants come from waves/fdtd/acoustic/gpu.rs, and count vectors.
//
// It just fits in 128 registers on NVIDIA's cards, and one more live value costs a tenth of its speed.

@group(0) @binding(1) var<storage, read> now: array<vec4f>;
// The absorber's factors follow the cells.
@group(0) @binding(2) var<storage, read> stiffness: array<vec4f>;
@group(0) @binding(3) var<storage, read> roots_x: array<vec4f>;
@group(0) @binding(4) var<storage, read> roots_y: array<vec4f>;
@group(0) @binding(5) var<storage, read> roots_z: array<vec4f>;
@group(0) @binding(6) var<storage, read_write> next: array<vec4f>;
@group(0) @binding(7) var<storage, read_write> memory: array<vec4f>;
@group(0) @binding(8) var<storage, read_write> alarm: atomic<u32>;

// Values along an axis, from four cells back to four on. A face has the place of the cell before it.
alias Line = array<vec4f, 9>;

struct Term {
    entering: vec4f,
    value: vec4f,
}

fn reached(at: u32, away: u32) -> vec4f {
    if away > RADIUS {
        return vec4f();
    }
    return now[at];
}

fn line_at(at: u32, s: u32) -> Line {
    return Line(
        reached(at - 4 * s, 4), reached(at - 3 * s, 3), reached(at - 2 * s, 2), now[at - s], now[at],
        now[at + s], reached(at + 2 * s, 2), reached(at + 3 * s, 3), reached(at + 4 * s, 4),
    );
}

fn line_within(a: vec4f, b: vec4f, c: vec4f) -> Line {
    return Line(
        a, vec4f(a.yzw, b.x), vec4f(a.zw, b.xy), vec4f(a.w, b.xyz), b,
        vec4f(b.yzw, c.x), vec4f(b.zw, c.xy), vec4f(b.w, c.xyz), c,
    );
}

fn root(axis: u32, at: u32) -> vec4f {
    if axis == 0 {
        return roots_x[at];
    }
    return roots_y[at];
}

fn roots_at(axis: u32, at: u32) -> Line {
    if axis == 2 {
        return line_within(roots_z[at - 1], roots_z[at], roots_z[at + 1]);
    }
    let s = select(STRIDE.y, STRIDE.x, axis == 0);
    return Line(
        root(axis, at - 4 * s), root(axis, at - 3 * s), root(axis, at - 2 * s), root(axis, at - s), root(axis, at),
        root(axis, at + s), root(axis, at + 2 * s), root(axis, at + 3 * s), vec4f(),
    );
}

fn plain_term(u: Line) -> Term {
    return Term(
        SLOPE[0] * (u[4] - u[3]) + SLOPE[1] * (u[5] - u[2]) + SLOPE[2] * (u[6] - u[1]) + SLOPE[3] * (u[7] - u[0]),
        SECOND[0] * u[4] + SECOND[1] * (u[3] + u[5]) + SECOND[2] * (u[2] + u[6]) + SECOND[3] * (u[1] + u[7])
            + SECOND[4] * (u[0] + u[8]),
    );
}

fn spread(own: vec4f, near: vec4f, far: vec4f, farthest: vec4f) -> vec4f {
    return SPREAD[0] * own + SPREAD[1] * near + SPREAD[2] * far + SPREAD[3] * farthest;
}

fn term_with_density(u: Line, r: Line) -> Term {
    let d = array(
        r[0] * (u[1] - u[0]), r[1] * (u[2] - u[1]), r[2] * (u[3] - u[2]), r[3] * (u[4] - u[3]),
        r[4] * (u[5] - u[4]), r[5] * (u[6] - u[5]), r[6] * (u[7] - u[6]), r[7] * (u[8] - u[7]),
    );
    let entering = r[3] * spread(d[3], d[2] + d[4], d[1] + d[5], d[0] + d[6]);
    let leaving = r[4] * spread(d[4], d[3] + d[5], d[2] + d[6], d[1] + d[7]);
    return Term(entering, leaving - entering);
}

// One axis's term of the operator. `at` is the cell's place in the materials.
fn term_of(axis: u32, u: Line, at: u32) -> Term {
    if HAS_DENSITY {
        return term_with_density(u, roots_at(axis, at));
    }
    return plain_term(u);
}

// A cell's memory along one axis.
struct Memory {
    first: u32,
    parts: array<vec4f, 3>,
}

// That along the last of the axes that absorb.
fn recall(absorbs: vec3<bool>, cell: vec3u, member: u32) -> Memory {
    let axis = select(u32(absorbs.y), 2u, absorbs.z);
    let is_cut = vec3u(axis) == vec3u(0, 1, 2);
    let slot = cell - select(vec3u(), SKIPPED, is_cut & (cell >= SKIPPED_FROM));
    let extent = select(vec3u(SIZE.xy, MEMORY_ROW), KEPT, is_cut);
    let start = member * MEMORY_LENGTH + dot(vec3u(is_cut), MEMORY_START);
    let first = start + (slot.x * extent.y + slot.y) * 3 * extent.z + slot.z;
    return Memory(first, array(memory[first], memory[first + extent.z], memory[first + 2 * extent.z]));
}

// Advances a memory, and gives what the PML adds to the operator. Few threads come here, so it reads the pressure
// again, at places that the compiler cannot recognise, rather than have all of them keep it in registers.
fn absorb(axis: u32, kept: Memory, cell: vec3u, at: u32, shared_at: u32) -> vec4f {
    var term: Term;
    var factors: array<vec4f, 6>;
    var weight = 1.0;
    if axis == 2 {
        let z = line_within(now[at + 1 - axis], now[at + 2 - axis], now[at + 3 - axis]);
        term = term_of(2, z, shared_at);
        for (var number = 0u; number < 6; number++) {
            factors[number] = stiffness[LENGTH + (12 + number) * FACTOR_STRIDE + cell.z];
        }
    } else {
        let is_x = axis == 0;
        term = term_of(u32(!is_x), line_at(at, select(STRIDE.y, STRIDE.x, is_x)), shared_at);
        let place = select(cell.y, cell.x, is_x);
        for (var number = 0u; number < 6; number++) {
            factors[number] = vec4f(stiffness[LENGTH + (6 * axis + number) * FACTOR_STRIDE + place / 4][place % 4]);
        }
        weight = select(WEIGHT[1], WEIGHT[0], is_x);
    }
    let before = factors[0] * kept.parts[0] + factors[1] * term.entering;
    let after = factors[2] * kept.parts[1] + factors[3] * (term.entering + term.value);
    let within = factors[4] * kept.parts[2] + factors[5] * (term.value + (after - before));
    memory[kept.first] = before;
    memory[kept.first + select(MEMORY_ROW, KEPT.z, axis == 2)] = after;
    memory[kept.first + 2 * select(MEMORY_ROW, KEPT.z, axis == 2)] = within;
    return weight * (after - before + within);
}

// Rows begin so many vectors in and wrap round, so that one group of threads has both ends, and the rest no PML.
const TURNED = 8u;

@compute @workgroup_size(GROUP.x, GROUP.y, GROUP.z)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    const GROUPS_A_ROW = (SIZE.z + GROUP.x - 1) / GROUP.x;
    var cell = vec3u(
        (group.y * GROUP.z + thread.z) * RUN,
        group.x / GROUPS_A_ROW * GROUP.y + thread.y,
        (group.x % GROUPS_A_ROW * GROUP.x + thread.x + TURNED) % (GROUPS_A_ROW * GROUP.x),
    );
    if any(cell >= SIZE) {
        return;
    }
    let member = select(group.z, 0u, IS_ALONE);
    var shared_at = FIRST + dot(cell, STRIDE);
    var x = line_at(member * LENGTH + shared_at - STRIDE.x, STRIDE.x);
    var is_finite = true;
    for (let end = min(cell.x + RUN, SIZE.x); cell.x < end; cell.x++) {
        // Everything that comes from far is asked for at once, and used before any branch, or a thread waits twice.
        var absorbs = (cell < CLEAR_FROM) | (cell >= CLEAR_TO);
        var kept: Memory;
        if any(absorbs) {
            kept = recall(absorbs, cell, member);
        }
        let at = member * LENGTH + shared_at;
        x = Line(x[1], x[2], x[3], x[4], x[5], x[6], x[7], x[8], vec4f());
        x[4 + RADIUS] = now[at + RADIUS * STRIDE.x];
        let coasting = x[4] + (x[4] - next[at]);
        let modulus = stiffness[shared_at];
        var sum = term_of(2, line_within(now[at - 1], x[4], now[at + 1]), shared_at).value;
        if IS_3D {
            var y = line_at(at, STRIDE.y);
            y[4] = x[4];
            sum += WEIGHT[1] * term_of(1, y, shared_at).value;
        }
        var result = coasting + modulus * (sum + WEIGHT[0] * term_of(0, x, shared_at).value);
        is_finite &= !is_wild(dot(result, vec4f(0.25)));
        if any(absorbs) {
            loop {
                let axis = select(u32(absorbs.y), 2u, absorbs.z);
                result += modulus * absorb(axis, kept, cell, at, shared_at);
                absorbs &= vec3u(0, 1, 2) != vec3u(axis);
                if !any(absorbs) {
                    break;
                }
                kept = recall(absorbs, cell, member);
            }
        }
        next[at] = result;
        if HAS_FREE_SURFACE && cell.z == 0 {
            next[at - 1] = vec4f(0, -result.wzy);
        }
        shared_at += STRIDE.x;
    }
    if !is_finite {
        atomicMin(&alarm, turn);
    }
}
