// One step of the acoustic wave equation with its PML, as waves/fdtd/acoustic describes it:
//     next = 2 now - next + stiffness * (the sum over the axes of the flux leaving a cell less that entering)
// Buffers are vectors of four cells along z. A thread owns one, and marches along x for RUN planes with the nine
// around it in registers. The constants come from waves/fdtd/acoustic/gpu.rs, and count vectors.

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
    let s = STRIDE[axis];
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

fn term_with_density(u: Line, r: Line) -> Term {
    let d = array(
        r[0] * (u[1] - u[0]), r[1] * (u[2] - u[1]), r[2] * (u[3] - u[2]), r[3] * (u[4] - u[3]),
        r[4] * (u[5] - u[4]), r[5] * (u[6] - u[5]), r[6] * (u[7] - u[6]), r[7] * (u[8] - u[7]),
    );
    let entering = r[3] * (SPREAD[0] * d[3] + SPREAD[1] * (d[2] + d[4]) + SPREAD[2] * (d[1] + d[5]) + SPREAD[3] * (d[0] + d[6]));
    let leaving = r[4] * (SPREAD[0] * d[4] + SPREAD[1] * (d[3] + d[5]) + SPREAD[2] * (d[2] + d[6]) + SPREAD[3] * (d[1] + d[7]));
    return Term(entering, leaving - entering);
}

fn factor(axis: u32, number: u32, cell: u32) -> vec4f {
    let first = LENGTH + (6 * axis + number) * FACTOR_STRIDE;
    if axis == 2 {
        return stiffness[first + cell];
    }
    return vec4f(stiffness[first + cell / 4][cell % 4]);
}

// One axis's term of the operator. `at` is the cell's place in the materials.
fn along(axis: u32, u: Line, cell: vec3u, at: u32, member: u32) -> vec4f {
    var term: Term;
    if HAS_DENSITY {
        term = term_with_density(u, roots_at(axis, at));
    } else {
        term = plain_term(u);
    }
    let place = cell[axis];
    if place >= CLEAR_FROM[axis] && place < CLEAR_TO[axis] {
        return term.value;
    }
    let is_cut = vec3u(axis) == vec3u(0, 1, 2);
    let slot = cell - select(vec3u(), SKIPPED, is_cut & (cell >= SKIPPED_FROM));
    let extent = select(vec3u(SIZE.xy, MEMORY_ROW), KEPT, is_cut);
    let kept = member * MEMORY_LENGTH + MEMORY_START[axis] + (slot.x * extent.y + slot.y) * 3 * extent.z + slot.z;
    let before = factor(axis, 0, place) * memory[kept] + factor(axis, 1, place) * term.entering;
    let after = factor(axis, 2, place) * memory[kept + extent.z] + factor(axis, 3, place) * (term.entering + term.value);
    let stretched = term.value + (after - before);
    let within = factor(axis, 4, place) * memory[kept + 2 * extent.z] + factor(axis, 5, place) * stretched;
    memory[kept] = before;
    memory[kept + extent.z] = after;
    memory[kept + 2 * extent.z] = within;
    return stretched + within;
}

@compute @workgroup_size(GROUP.x, GROUP.y, GROUP.z)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    const GROUPS_A_ROW = (SIZE.z + GROUP.x - 1) / GROUP.x;
    var cell = vec3u(
        (group.y * GROUP.z + thread.z) * RUN,
        group.x / GROUPS_A_ROW * GROUP.y + thread.y,
        group.x % GROUPS_A_ROW * GROUP.x + thread.x,
    );
    if any(cell >= SIZE) {
        return;
    }
    let member = group.z;
    var shared_at = FIRST + dot(cell, STRIDE);
    var x = line_at(member * LENGTH + shared_at - STRIDE.x, STRIDE.x);
    var is_finite = true;
    for (let end = min(cell.x + RUN, SIZE.x); cell.x < end; cell.x++) {
        let at = member * LENGTH + shared_at;
        x = Line(x[1], x[2], x[3], x[4], x[5], x[6], x[7], x[8], vec4f());
        x[4 + RADIUS] = now[at + RADIUS * STRIDE.x];
        let coasting = x[4] + (x[4] - next[at]);
        let modulus = stiffness[shared_at];
        let z = line_within(now[at - 1], x[4], now[at + 1]);
        var sum = vec4f();
        if IS_3D {
            var y = line_at(at, STRIDE.y);
            y[4] = x[4];
            sum = WEIGHT[1] * along(1, y, cell, shared_at, member);
        }
        sum += along(2, z, cell, shared_at, member);
        sum += WEIGHT[0] * along(0, x, cell, shared_at, member);
        let result = coasting + modulus * sum;
        next[at] = result;
        if HAS_FREE_SURFACE && cell.z == 0 {
            next[at - 1] = vec4f(0, -result.wzy);
        }
        is_finite &= !is_wild(dot(result, vec4f(0.25)));
        shared_at += STRIDE.x;
    }
    if !is_finite {
        atomicMin(&alarm, turn);
    }
}
