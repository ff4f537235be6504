// One field's update on Yee's grid, for four cells along z. waves/fdtd/maxwell/mod.rs derives it.
//
//   change = uptake E - release q     q += change     F += gain curl(G) - loss E - sum(change)
//
// The curl is of differences from the next cell for H, and from the last for E. In the PML a difference D becomes
// D + psi, with psi = decay psi + uptake D. Fields are rows along z between zeros, and all offsets count vec4s.
//
// The host declares the components h0 to e2, `memories`, `raise_alarm` and the constants. A 2-D grid has one cell along
// axis 1 and half of the components: h0, e1 and h2 if HAS_TM, and the others if HAS_TE.

// `Plan` in maxwell/gpu.rs.
struct Plan {
    size: vec3u,
    // The planes that a sweep takes in turn.
    march: u32,
    scales: vec3f,
    // Of a row of coefficients or of a pole's memories.
    width: u32,
    stride: vec2u,
    // A field's first cell, and one member's length.
    first: u32,
    length: u32,
    // Where the poles' memories start, and the length of one member's memories.
    poles: u32,
    memories: u32,
    // Where in `tables` each row's block of coefficients is listed.
    blocks: u32,
    // How far back in a plane the update of E reads.
    reach: u32,
    layers: array<Layers, 3>,
}

// The PML at both ends of an axis.
struct Layers {
    // The cells between them, and how many of those have no memories.
    clear: vec2u,
    skipped: u32,
    first: u32,
    // Of the memories, along y and z.
    size: vec2u,
    profiles: u32,
    profile_length: u32,
}

// TABLES are the magnetic gain, the electric gain, the loss, and each pole's uptake and release.
struct Table {
    first: u32,
    varies: bool,
}

// Four cells along z of one member.
struct Site {
    cell: vec3u,
    member: u32,
    // In a field's buffer.
    at: u32,
    // Of coefficients.
    block: u32,
}

// A pair of values for the two components that lie across an axis: the next after it, and the last.
alias Pair = mat2x4f;

@group(0) @binding(0) var<uniform> plan: Plan;
@group(0) @binding(1) var<storage, read> tables: array<vec4u>;

const H = 0u;
const E = 1u;
const IS_SOLID = HAS_TM && HAS_TE;

fn has(field: u32, axis: u32) -> bool {
    return select(HAS_TE, HAS_TM, (field == E) == (axis == 1u));
}

fn load(field: u32, axis: u32, at: u32) -> vec4f {
    if !has(field, axis) {
        return vec4f();
    }
    switch 3u * field + axis {
        case 0u: { return h0[at]; }
        case 1u: { return h1[at]; }
        case 2u: { return h2[at]; }
        case 3u: { return e0[at]; }
        case 4u: { return e1[at]; }
        default: { return e2[at]; }
    }
}

fn store(field: u32, axis: u32, at: u32, value: vec4f) {
    if !has(field, axis) {
        return;
    }
    switch 3u * field + axis {
        case 0u: { h0[at] = value; }
        case 1u: { h1[at] = value; }
        case 2u: { h2[at] = value; }
        case 3u: { e0[at] = value; }
        case 4u: { e1[at] = value; }
        default: { e2[at] = value; }
    }
}

// The other field's component `of_axis` in the cells that neighbour `here` along y or z.
fn neighbour(field: u32, axis: u32, of_axis: u32, at: u32, here: vec4f) -> vec4f {
    if axis == 1u && !IS_SOLID {
        return here;
    }
    if axis == 1u {
        return load(1u - field, of_axis, select(at - plan.stride.y, at + plan.stride.y, field == H));
    }
    if field == H {
        return vec4f(here.yzw, load(E, of_axis, at + 1u).x);
    }
    return vec4f(load(H, of_axis, at - 1u).w, here.xyz);
}

fn differences(field: u32, axis: u32, at: u32, next: vec4f, last: vec4f) -> Pair {
    return Pair(
        next - neighbour(field, axis, (axis + 1u) % 3u, at, next),
        last - neighbour(field, axis, (axis + 2u) % 3u, at, last),
    );
}

fn is_in_pml(axis: u32, cell: vec3u) -> bool {
    let clear = plan.layers[axis].clear;
    return (IS_SOLID || axis != 1u) && (cell[axis] < clear.x || cell[axis] >= clear.y);
}

// Where the pair of memories for a cell of the PML lies. A 2-D grid has only one of them.
fn pml_memories(field: u32, axis: u32, site: Site) -> vec2u {
    let layers = plan.layers[axis];
    let is_past = site.cell[axis] >= layers.clear.y;
    let slot = site.cell - select(vec3u(), vec3u(layers.skipped), (vec3u(axis) == vec3u(0u, 1u, 2u)) & vec3(is_past));
    let row = (2u * (slot.x * layers.size.x + slot.y) + field) * select(1u, 2u, IS_SOLID);
    let at = site.member * plan.memories + layers.first + row * layers.size.y + slot.z;
    return vec2u(at, at + select(0u, layers.size.y, IS_SOLID));
}

fn recall(field: u32, axis: u32, site: Site) -> Pair {
    if !is_in_pml(axis, site.cell) {
        return Pair();
    }
    let at = pml_memories(field, axis, site);
    return Pair(memories[at.x], memories[at.y]);
}

fn profile(field: u32, axis: u32, cell: vec3u, factor: u32) -> vec4f {
    let first = plan.layers[axis].profiles + (2u * field + factor) * plan.layers[axis].profile_length;
    if axis == 2u {
        return bitcast<vec4f>(tables[first + cell.z]);
    }
    return vec4f(bitcast<f32>(tables[first + cell[axis] / 4u][cell[axis] % 4u]));
}

// The terms of the curl that come from differences along an axis, with the PML's memories advanced.
fn stretch(field: u32, axis: u32, site: Site, plain: Pair, recalled: Pair) -> Pair {
    var terms = plain;
    if is_in_pml(axis, site.cell) {
        let decay = profile(field, axis, site.cell, 0u);
        let uptake = profile(field, axis, site.cell, 1u);
        let at = pml_memories(field, axis, site);
        // The difference of one component across the axis goes to the other, which is the one that owns it.
        if has(field, (axis + 1u) % 3u) {
            let psi = decay * recalled[0] + uptake * plain[1];
            memories[at.x] = psi;
            terms[1] += psi;
        }
        if has(field, (axis + 2u) % 3u) {
            let psi = decay * recalled[1] + uptake * plain[0];
            memories[at.y] = psi;
            terms[0] += psi;
        }
    }
    return terms * plan.scales[axis];
}

// A component's place among its field's.
fn number(axis: u32) -> u32 {
    return select(axis / 2u, axis, IS_SOLID);
}

fn factor(table: Table, axis: u32, site: Site) -> vec4f {
    let row = table.first + select(0u, site.block + number(axis), table.varies);
    return bitcast<vec4f>(tables[row * plan.width + site.cell.z]);
}

fn advanced(field: u32, axis: u32, site: Site, value: vec4f, curl: vec4f) -> vec4f {
    if !has(field, axis) {
        return vec4f();
    }
    var drain = vec4f();
    if field == E {
        if TABLES[2].varies {
            drain = factor(TABLES[2], axis, site) * value;
        }
        let components = select(select(2u, 1u, HAS_TM), 3u, IS_SOLID);
        let first = ((site.cell.x * plan.size.y + site.cell.y) * components + number(axis)) * POLES;
        for (var pole = 0u; pole < POLES; pole++) {
            let at = site.member * plan.memories + plan.poles + (first + pole) * plan.width + site.cell.z;
            let stored = memories[at];
            let change = factor(TABLES[3u + 2u * pole], axis, site) * value
                - factor(TABLES[4u + 2u * pole], axis, site) * stored;
            memories[at] = stored + change;
            drain += change;
        }
    }
    return value - drain + factor(TABLES[field], axis, site) * curl;
}

fn site_at(plane: u32, place: u32, member: u32) -> Site {
    let cell = vec3u(plane, select(vec2u(0u, place), vec2u(place / plan.size.z, place % plan.size.z), IS_SOLID));
    let at = member * plan.length + plan.first + cell.x * plan.stride.x + cell.y * plan.stride.y + cell.z;
    let row = cell.x * plan.size.y + cell.y;
    return Site(cell, member, at, tables[plan.blocks + row / 4u][row % 4u]);
}

fn load_all(field: u32, at: u32) -> mat3x4f {
    return mat3x4f(load(field, 0u, at), load(field, 1u, at), load(field, 2u, at));
}

// The components that lie across x.
fn load_across(field: u32, at: u32) -> Pair {
    return Pair(load(field, 1u, at), load(field, 2u, at));
}

// Stores a field's new values, from its `own`, the `other` field's, and those of the neighbouring plane.
fn advance(field: u32, site: Site, own: mat3x4f, other: mat3x4f, beside: Pair) {
    // Every row has some of these. They are asked for first, so as not to be waited for on their own.
    let ends = recall(field, 2u, site);
    let along_y = differences(field, 1u, site.at, other[2], other[0]);
    let along_z = differences(field, 2u, site.at, other[0], other[1]);
    let z = stretch(field, 2u, site, along_z, ends);
    let y = stretch(field, 1u, site, along_y, recall(field, 1u, site));
    let x = stretch(field, 0u, site, Pair(other[1], other[2]) - beside, recall(field, 0u, site));
    let values = mat3x4f(
        advanced(field, 0u, site, own[0], y[0] - z[1]),
        advanced(field, 1u, site, own[1], z[0] - x[1]),
        advanced(field, 2u, site, own[2], x[0] - y[1]),
    );
    store(field, 0u, site.at, values[0]);
    store(field, 1u, site.at, values[1]);
    store(field, 2u, site.at, values[2]);
    // A value of H that is not finite spoils its neighbours in E in the same step.
    if field == E && is_wild(dot(values * vec3f(0.0625), vec4f(1.0))) {
        raise_alarm();
    }
}
