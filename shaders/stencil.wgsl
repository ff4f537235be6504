// y[p, r, c] = sum over the taps of w[i, j, k] x[p + i, r + j, c + k], with positions counted from `window.first`.
//
// A workgroup copies a tile of one plane and its margins into its memory. Each thread then sums a block of ROWS
// rows by QUADS vectors in registers, and the results leave through the same memory, in the order of their addresses.
// signal/stencil/gpu.rs puts the constants, `Input`, `Output`, and the functions that name registers in front.

struct Uniform {
    window: Window,
    // Tiles down and across one plane.
    tiles: vec2u,
    first_group: u32,
    // Whether an earlier piece of the stencil has left its sums in `y`.
    adds: u32,
    weights: array<vec4f, PLANES * PLANE_WEIGHTS>,
}

@group(0) @binding(0) var<uniform> stencil: Uniform;
@group(0) @binding(1) var<storage, read> x: array<Input>;
@group(0) @binding(2) var<storage, read_write> y: array<Output>;

const THREADS = ACROSS * DOWN;
const STAGED = STAGED_ROWS * STAGED_QUADS;

var<workgroup> tile: array<vec4f, STAGED_ROWS * PITCH>;

// A gap after each thread's vectors spreads a warp over all the banks.
fn slot(row: u32, quad: u32) -> u32 {
    return row * PITCH + quad + quad / QUADS * GAP;
}

// Float `column` of the row that begins at `start`, where -1 is a row of the constant.
fn extended(start: i32, column: i32) -> f32 {
    let position = select(column, column - CHANNELS + 1, column < 0) / CHANNELS;
    let inside = source(position, stencil.window.len.z, stencil.window.mode);
    if start < 0 || inside < 0 {
        return select(stencil.window.even_fill, stencil.window.odd_fill, (column & 1) == 1);
    }
    return read_one(u32(start + column + (inside - position) * CHANNELS));
}

fn stage(thread: u32, item: i32, corner: vec3i) {
    let len = stencil.window.len;
    let width = len.z * CHANNELS;
    let plane = source(corner.x, len.x, stencil.window.mode);
    let top = (item * len.x + plane) * len.y;
    let end = u32(stencil.window.batch * len.x * len.y * width);
    // Without branches, so that all of a thread's loads are under way at once. What lies outside is mended below.
    var quads: array<vec4f, (STAGED + THREADS - 1) / THREADS>;
    for (var turn = 0u; turn * THREADS < STAGED; turn++) {
        let k = min(turn * THREADS + thread, STAGED - 1);
        quads[turn] = read_four(u32((top + corner.y + i32(k / STAGED_QUADS)) * width + corner.z) + k % STAGED_QUADS * 4, end);
    }
    for (var turn = 0u; turn * THREADS < STAGED; turn++) {
        let k = turn * THREADS + thread;
        if k < STAGED {
            tile[slot(k / STAGED_QUADS, k % STAGED_QUADS)] = quads[turn];
        }
    }
    let far = corner.yz + vec2i(STAGED_ROWS, STAGED_QUADS * 4);
    if plane >= 0 && all(corner.yz >= vec2i()) && all(far <= vec2i(len.y, width)) {
        return;
    }
    for (var k = thread; k < STAGED; k += THREADS) {
        let row = corner.y + i32(k / STAGED_QUADS);
        let column = corner.z + i32(k % STAGED_QUADS * 4);
        if plane < 0 || u32(row) >= u32(len.y) || column < 0 || column + 4 > width {
            let inside = source(row, len.y, stencil.window.mode);
            let start = select((top + inside) * width, -1, plane < 0 || inside < 0);
            tile[slot(k / STAGED_QUADS, k % STAGED_QUADS)] = vec4f(
                extended(start, column), extended(start, column + 1),
                extended(start, column + 2), extended(start, column + 3),
            );
        }
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let count = vec3u(stencil.window.count);
    let group = stencil.first_group + id.x;
    let band = group / stencil.tiles.y;
    // Planes turn faster than bands, so that the planes of a stencil are still in the cache.
    let plane = band % count.x;
    let item = band / count.x / stencil.tiles.x;
    let row = band / count.x % stencil.tiles.x * (DOWN * ROWS);
    let column = group % stencil.tiles.y * (ACROSS * QUADS * 4);
    // A tile begins LEAD floats early, at a whole vector.
    let corner = stencil.window.first * vec3i(1, 1, CHANNELS) + vec3i(vec3u(plane, row, column)) - vec3i(0, 0, LEAD);
    let own = slot(thread / ACROSS * ROWS, thread % ACROSS * QUADS);
    for (var tap = 0u; tap < PLANES; tap++) {
        stage(thread, i32(item), corner + vec3i(i32(tap), 0, 0));
        workgroupBarrier();
        add_plane(own, tap * PLANE_WEIGHTS);
        workgroupBarrier();
    }
    put_sums(own);
    workgroupBarrier();

    let width = count.z * CHANNELS;
    let start = ((item * count.x + plane) * count.y + row) * width + column;
    const ALONG = ACROSS * QUADS * 4 / OUTPUT_FLOATS;
    for (var turn = 0u; turn < ROWS * QUADS * 4 / OUTPUT_FLOATS; turn++) {
        let down = (turn * THREADS + thread) / ALONG;
        let across = (turn * THREADS + thread) % ALONG * OUTPUT_FLOATS;
        if row + down < count.y && column + across < width {
            let place = (start + down * width + across) / OUTPUT_FLOATS;
            var sum = result(slot(down, across / 4), across % 4);
            if stencil.adds != 0 {
                sum += y[place];
            }
            y[place] = sum;
        }
    }
}
