// For products that would leave most of a tile empty: a matrix and a vector, an inner product, small matrices.
// `lanes` threads share each sum. Threads run first along `neighbours` elements of c, then along k, so that
// they read the larger operand in order.

const THREADS = 256u;

var<workgroup> parts: array<f32, THREADS>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let lanes = sizes.lanes;
    let count = sizes.batches * sizes.rows * sizes.columns;
    let groups = (count - 1u) / (THREADS / lanes) + 1u;
    let group = sizes.first_group + id.x;
    let share = group / groups;
    let lane = thread / sizes.neighbours % lanes;
    let place = thread / (sizes.neighbours * lanes) * sizes.neighbours + thread % sizes.neighbours;
    let element = group % groups * (THREADS / lanes) + place;

    let column = element % sizes.columns;
    let row = element / sizes.columns % sizes.rows;
    let batch = element / (sizes.columns * sizes.rows);
    let a_start = batch * sizes.a_stride + row * sizes.inner;
    let b_start = batch * sizes.b_stride;
    let end = min((share + 1u) * sizes.share, sizes.inner);

    var sums = vec4f();
    var k = share * sizes.share + lane;
    for (; k + 3u * lanes < end; k += 4u * lanes) {
        let at = k + lanes * vec4u(0u, 1u, 2u, 3u);
        let left = vec4f(from_a(a_start + at.x), from_a(a_start + at.y), from_a(a_start + at.z), from_a(a_start + at.w));
        let right = vec4f(
            from_b(b_start, at.x, column),
            from_b(b_start, at.y, column),
            from_b(b_start, at.z, column),
            from_b(b_start, at.w, column),
        );
        sums = fma(left, right, sums);
    }
    for (; k < end; k += lanes) {
        sums.x = fma(from_a(a_start + k), from_b(b_start, k, column), sums.x);
    }

    var sum = (sums.x + sums.y) + (sums.z + sums.w);
    for (var half = lanes / 2u; half > 0u; half /= 2u) {
        if lane >= half && lane < 2u * half {
            parts[thread] = sum;
        }
        workgroupBarrier();
        if lane < half {
            sum += parts[thread + half * sizes.neighbours];
        }
    }
    if lane == 0u && element < count {
        c[share * count + element] = sum;
    }
}
