// c[share, batch, i, j] = the sum over a share of k of a[batch, i, k] b[batch, k, j], all row-major.
// This part is common to matmul_tiled.wgsl and matmul_thin.wgsl.
//
// With COMPLEX, a and c are read as real matrices with twice the columns, and each x + iy of b as the block
// [[x, y], [-y, x]]. The real product is then the complex one, with no operation wasted.

// Mirrors `Sizes` in src/array/matmul/gpu.rs. Lengths count real numbers.
struct Sizes {
    batches: u32,
    rows: u32,
    columns: u32,
    inner: u32,
    // From one matrix to the next: 0 where one serves the whole batch.
    a_stride: u32,
    b_stride: u32,
    a_last: u32,
    b_last: u32,
    // Values of k in a share.
    share: u32,
    first_group: u32,
    // The thin kernel's threads on one sum, and on neighbouring sums.
    lanes: u32,
    neighbours: u32,
}

@group(0) @binding(0) var<uniform> sizes: Sizes;
@group(0) @binding(1) var<storage, read> a: array<f32>;
@group(0) @binding(2) var<storage, read> b: array<f32>;
@group(0) @binding(3) var<storage, read_write> c: array<f32>;

// Past the edge of a matrix these two give some other element, for a sum that is never stored.
fn from_a(at: u32) -> f32 {
    return a[min(at, sizes.a_last)];
}

fn from_b(start: u32, k: u32, column: u32) -> f32 {
    if COMPLEX {
        let value = b[min(start + (k >> 1u) * sizes.columns + (column ^ (k & 1u)), sizes.b_last)];
        return select(value, -value, (k & ~column & 1u) == 1u);
    }
    return b[min(start + k * sizes.columns + column, sizes.b_last)];
}
