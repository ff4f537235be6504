// A workgroup makes one tile of c, DEPTH values of k at a time: while it multiplies the slices of a and b
// that are in workgroup memory, the next ones are on their way into registers.
//
// A tile's rows are held in fours, a quarter of the tile apart, and so are its columns. So every access to
// workgroup memory is a vec4f, while neighbouring threads touch neighbouring floats of matrices of any size.
// DOWN by ACROSS threads each sum BLOCKS by BLOCKS blocks of four rows and four columns.
// `Tiling` in src/array/matmul/gpu.rs sets BLOCKS and DEPTH.

const DOWN = 16u;
const ACROSS = 16u;
const THREADS = DOWN * ACROSS;
const ROW_FOURS = DOWN * BLOCKS;
const COLUMN_FOURS = ACROSS * BLOCKS;
const A_LOADS = ROW_FOURS * DEPTH / THREADS;
const B_LOADS = COLUMN_FOURS * DEPTH / THREADS;
// Odd, so that threads that store down a column use different banks.
const A_PITCH = ROW_FOURS + 1u;

var<workgroup> a_slices: array<vec4f, DEPTH * A_PITCH>;
var<workgroup> b_slices: array<vec4f, DEPTH * COLUMN_FOURS>;

var<private> a_next: array<vec4f, A_LOADS>;
var<private> b_next: array<vec4f, B_LOADS>;
var<private> sums: array<mat4x4f, BLOCKS * BLOCKS>;

fn four_rows(at: u32, is_inside: bool) -> vec4f {
    let apart = ROW_FOURS * sizes.inner;
    let four = vec4f(from_a(at), from_a(at + apart), from_a(at + 2u * apart), from_a(at + 3u * apart));
    return select(vec4f(), four, is_inside);
}

fn four_columns(start: u32, k: u32, end: u32, column: u32) -> vec4f {
    let at = column + COLUMN_FOURS * vec4u(0u, 1u, 2u, 3u);
    let four = vec4f(from_b(start, k, at.x), from_b(start, k, at.y), from_b(start, k, at.z), from_b(start, k, at.w));
    return select(vec4f(), four, k < end);
}

// Back and forth, so that each operation shares an operand with the one before and need not read it again.
fn add_block(block: u32, rows: vec4f, columns: vec4f) {
    sums[block][0].x = fma(rows[0], columns.x, sums[block][0].x);
    sums[block][0].y = fma(rows[0], columns.y, sums[block][0].y);
    sums[block][0].z = fma(rows[0], columns.z, sums[block][0].z);
    sums[block][0].w = fma(rows[0], columns.w, sums[block][0].w);
    sums[block][1].w = fma(rows[1], columns.w, sums[block][1].w);
    sums[block][1].z = fma(rows[1], columns.z, sums[block][1].z);
    sums[block][1].y = fma(rows[1], columns.y, sums[block][1].y);
    sums[block][1].x = fma(rows[1], columns.x, sums[block][1].x);
    sums[block][2].x = fma(rows[2], columns.x, sums[block][2].x);
    sums[block][2].y = fma(rows[2], columns.y, sums[block][2].y);
    sums[block][2].z = fma(rows[2], columns.z, sums[block][2].z);
    sums[block][2].w = fma(rows[2], columns.w, sums[block][2].w);
    sums[block][3].w = fma(rows[3], columns.w, sums[block][3].w);
    sums[block][3].z = fma(rows[3], columns.z, sums[block][3].z);
    sums[block][3].y = fma(rows[3], columns.y, sums[block][3].y);
    sums[block][3].x = fma(rows[3], columns.x, sums[block][3].x);
}

fn add_step(a_at: u32, b_at: u32) {
    var rows: array<vec4f, BLOCKS>;
    var columns: array<vec4f, BLOCKS>;
    for (var n = 0u; n < BLOCKS; n++) {
        rows[n] = a_slices[a_at + n * DOWN];
    }
    for (var n = 0u; n < BLOCKS; n++) {
        columns[n] = b_slices[b_at + n * ACROSS];
    }
    for (var n = 0u; n < BLOCKS * BLOCKS; n++) {
        add_block(n, rows[n / BLOCKS], columns[n % BLOCKS]);
    }
}

fn store_row(start: u32, row: u32, column: u32, four: vec4f) {
    if row < sizes.rows {
        let at = start + row * sizes.columns + column;
        for (var n = 0u; n < 4u; n++) {
            if column + n * COLUMN_FOURS < sizes.columns {
                c[at + n * COLUMN_FOURS] = four[n];
            }
        }
    }
}

fn store_block(start: u32, row: u32, column: u32, block: mat4x4f) {
    for (var n = 0u; n < 4u; n++) {
        store_row(start, row + n * ROW_FOURS, column, block[n]);
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let across = (sizes.columns - 1u) / (4u * COLUMN_FOURS) + 1u;
    let down = (sizes.rows - 1u) / (4u * ROW_FOURS) + 1u;
    let group = sizes.first_group + id.x;
    let column = group % across * 4u * COLUMN_FOURS;
    let row = group / across % down * 4u * ROW_FOURS;
    let matrix = group / (across * down);
    let batch = matrix % sizes.batches;
    let first = matrix / sizes.batches * sizes.share;
    let end = min(first + sizes.share, sizes.inner);

    // What this thread fetches.
    let a_k = thread % DEPTH;
    let a_four = thread / DEPTH;
    let b_k = thread / COLUMN_FOURS;
    let b_four = thread % COLUMN_FOURS;
    let a_start = batch * sizes.a_stride + (row + a_four) * sizes.inner + a_k;
    let b_start = batch * sizes.b_stride;
    const A_SKIP = THREADS / DEPTH;
    const B_SKIP = THREADS / COLUMN_FOURS;

    // What it sums. 32 threads cover 4 by 8, in an order that lets pairs of them share each read.
    let x = (thread >> 1u & 7u) + thread / 32u % (ACROSS / 8u) * 8u;
    let y = (thread & 1u) + (thread >> 3u & 2u) + thread / (4u * ACROSS) * 4u;

    for (var n = 0u; n < A_LOADS; n++) {
        a_next[n] = four_rows(a_start + n * A_SKIP * sizes.inner + first, first + a_k < end);
    }
    for (var n = 0u; n < B_LOADS; n++) {
        b_next[n] = four_columns(b_start, first + b_k + n * B_SKIP, end, column + b_four);
    }
    for (var k = first + DEPTH; k < end + DEPTH; k += DEPTH) {
        for (var n = 0u; n < A_LOADS; n++) {
            a_slices[a_k * A_PITCH + a_four + n * A_SKIP] = a_next[n];
        }
        for (var n = 0u; n < B_LOADS; n++) {
            b_slices[thread + n * THREADS] = b_next[n];
        }
        workgroupBarrier();
        for (var n = 0u; n < A_LOADS; n++) {
            a_next[n] = four_rows(a_start + n * A_SKIP * sizes.inner + k, k + a_k < end);
        }
        for (var n = 0u; n < B_LOADS; n++) {
            b_next[n] = four_columns(b_start, k + b_k + n * B_SKIP, end, column + b_four);
        }
        for (var n = 0u; n < DEPTH; n++) {
            add_step(n * A_PITCH + y, n * COLUMN_FOURS + x);
        }
        workgroupBarrier();
    }

    let start = matrix * sizes.rows * sizes.columns;
    for (var n = 0u; n < BLOCKS * BLOCKS; n++) {
        store_block(start, row + y + n / BLOCKS * DOWN, column + x + n % BLOCKS * ACROSS, sums[n]);
    }
}
