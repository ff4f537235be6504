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
fn term_of(axis: u32, u: Line, at: u32) -> Term {
    if HAS_DENSITY {
        return term_with_density(u, roots_at(axis, at));
    }
    return plain_term(u);
}

// Where a cell's memory along an axis begins, and how far apart its three parts are.
fn place_of_memory(axis: u32, cell: vec3u, member: u32) -> vec2u {
    let is_cut = vec3u(axis) == vec3u(0, 1, 2);
    let slot = cell - select(vec3u(), SKIPPED, is_cut & (cell >= SKIPPED_FROM));
    let extent = select(vec3u(SIZE.xy, MEMORY_ROW), KEPT, is_cut);
    return vec2u(member * MEMORY_LENGTH + MEMORY_START[axis] + (slot.x * extent.y + slot.y) * 3 * extent.z + slot.z, extent.z);
}

fn recall(place: vec2u) -> array<vec4f, 3> {
    return array(memory[place.x], memory[place.x + place.y], memory[place.x + 2 * place.y]);
}

// Advances a cell's memory along an axis, and gives what the PML adds to that axis's term.
fn absorb(axis: u32, term: Term, cell: u32, place: vec2u, kept: array<vec4f, 3>) -> vec4f {
    let before = factor(axis, 0, cell) * kept[0] + factor(axis, 1, cell) * term.entering;
    let after = factor(axis, 2, cell) * kept[1] + factor(axis, 3, cell) * (term.entering + term.value);
    let within = factor(axis, 4, cell) * kept[2] + factor(axis, 5, cell) * (term.value + (after - before));
    memory[place.x] = before;
    memory[place.x + place.y] = after;
    memory[place.x + 2 * place.y] = within;
    return WEIGHT[axis] * (after - before + within);
}

const TURNED = 8u;

@compute @workgroup_size(GROUP.x, GROUP.y, GROUP.z)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) thread: vec3u) {
    const GROUPS_A_ROW = (TO.z - FROM.z - GAP.z + GROUP.x - 1) / GROUP.x;
    var cell = FROM + vec3u(
        (group.y * GROUP.z + thread.z) * RUN,
        group.x / GROUPS_A_ROW * GROUP.y + thread.y,
        (group.x % GROUPS_A_ROW * GROUP.x + thread.x + TURNED) % (GROUPS_A_ROW * GROUP.x),
    );
    cell += select(vec3u(), GAP, cell >= GAP_FROM);
    if any(cell >= TO) {
        return;
    }
    let member = group.z;
    var shared_at = FIRST + dot(cell, STRIDE);
    var x = line_at(member * LENGTH + shared_at - STRIDE.x, STRIDE.x);
    var is_finite = true;
    for (let end = min(cell.x + RUN, TO.x); cell.x < end; cell.x++) {
        let at = member * LENGTH + shared_at;
        x = Line(x[1], x[2], x[3], x[4], x[5], x[6], x[7], x[8], vec4f());
        x[4 + RADIUS] = now[at + RADIUS * STRIDE.x];
        let old = next[at];
        let modulus = stiffness[shared_at];
        // Memory is asked for with the rest, or a thread in the PML would wait twice. One in a corner still does.
        let absorbs = (ABSORBS != vec3u()) & ((cell < CLEAR_FROM) | (cell >= CLEAR_TO));
        var place: vec2u;
        var kept: array<vec4f, 3>;
        if any(absorbs) {
            place = select(place_of_memory(0, cell, member), place_of_memory(1, cell, member), absorbs.y);
            place = select(place, place_of_memory(2, cell, member), absorbs.z);
            kept = recall(place);
        }
        let z = term_of(2, line_within(now[at - 1], x[4], now[at + 1]), shared_at);
        var sum = z.value + WEIGHT[0] * term_of(0, x, shared_at).value;
        if IS_3D {
            var y = line_at(at, STRIDE.y);
            y[4] = x[4];
            sum += WEIGHT[1] * term_of(1, y, shared_at).value;
        }
        if absorbs.z {
            sum += absorb(2, z, cell.z, place, kept);
        }
        if IS_3D && absorbs.y {
            if absorbs.z {
                place = place_of_memory(1, cell, member);
                kept = recall(place);
            }
            sum += absorb(1, term_of(1, line_at(at, STRIDE.y), shared_at), cell.y, place, kept);
        }
        if absorbs.x {
            if absorbs.y || absorbs.z {
                place = place_of_memory(0, cell, member);
                kept = recall(place);
            }
            sum += absorb(0, term_of(0, x, shared_at), cell.x, place, kept);
        }
        let result = x[4] + (x[4] - old) + modulus * sum;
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
