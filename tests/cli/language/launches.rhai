// --- numbers, shapes, coordinates and axes
let k = kernel(`fn main(i: i32, t: f32, gain: f32, shift: vec2i, negate: bool) -> f32 {
    let value = gain * u(i, 0) + t + f32(shift.y * u_shape[1] + result_shape[0]);
    return select(value, -value, negate);
}`);
let u = array([[1.0, 0, 0], [2, 0, 0]]).with_axes([#{ label: "x" }, #{ unit: "s", origin: 10, step: 0.5 }]);
let v = k.launch(#{ u: u, gain: 100, shift: [0, -2], negate: true });
assert_close(v, [[-106, -106.5, -107], [-206, -206.5, -207]]);
assert(v.axes == u.axes && v.dtype == "float32");
assert(k.launch(#{ u: zeros([0, 3]), gain: 1.5, shift: [0, 0], negate: false }).shape == [0, 3]);

// --- a coordinate on a spectrum is its frequency, negative ones too
let k = kernel("fn main(f: f32) -> f32 { return f; }");
let z = fft(ones(5).with_axes([#{ unit: "s", step: 0.2 }]));
assert_close(k.launch(#{}, #{ like: z }), [0, 1, 2, -2, -1]);
assert_close(k.launch(#{}, #{ like: fftshift(z) }), [-2, -1, 0, 1, 2]);

// --- every type goes in and comes out
let k = kernel(`
    struct Out { z: complex64, field: vec3f, count: i32, big: u32, mask: bool }
    fn main(i: u32) -> Out {
        let n = i32(i);
        return Out(z(n).yx, vec3f(list(n), 0, 7), -counts(n), 4000000000u + i, !mask(n));
    }`);
let z = array([1.0, 2]).astype("complex64");
let r = k.launch(#{ z: z, list: [5, 6], counts: array([3, -4]), mask: array([true, false]) });
assert(r.z.dtype == "complex64" && r.count.dtype == "int64");
assert_close(r.z * r.z, [-1, -4]);
assert_close(r.field, [[5, 0, 7], [6, 0, 7]]);
assert(r.count.to_list() == [-3, 4] && r.big.to_list() == [4000000000, 4000000001] && r.mask.to_list() == [false, true]);

// --- what lies outside an array
let text = "fn main(i: i32) -> f32 { return x(i - 4); }";
let padded = |mode| kernel(text, #{ mode: mode }).launch(#{ x: [1, 2, 3] }, #{ shape: 9 });
assert_close(padded.call("constant"), [0, 0, 0, 0, 1, 2, 3, 0, 0]);
assert_close(padded.call("nearest"), [1, 1, 1, 1, 1, 2, 3, 3, 3]);
assert_close(padded.call("wrap"), [3, 1, 2, 3, 1, 2, 3, 1, 2]);

// --- by default that is an error at the read, even where the flat index is inside
kernel(`
    fn main(i: i32) -> f32 {
        if i > 0 && u(i - 1, 0) > 0 { return 0; }
        return u(0, 0) + u (i, 3);
    }
`).launch(#{ u: ones([2, 3]) }, #{ shape: 2 })
// error: line 3 of the shader: u(0, 3) is outside an array of shape [2, 3]
// at: u
// hint: mode

// --- a whole shader, with a struct of numbers, whose input stays as it was
let k = kernel(`
    struct Numbers { gain: f32, y_shape: vec2u }
    @group(0) @binding(0) var<uniform> numbers: Numbers;
    @group(0) @binding(3) var<storage> x: array<f32>;
    @group(0) @binding(1) var<storage, read_write> y: array<f32>;
    @compute @workgroup_size(64)
    fn add(@builtin(global_invocation_id) id: vec3u) {
        if id.x < arrayLength(&x) { y[id.x] += numbers.gain * x[id.x] + f32(arrayLength(&x) * numbers.y_shape.y); }
    }`);
let x = array([[1.0, 2, 3]]).with_axes([#{}, #{ step: 4 }]).compute();
assert_close(k.launch(#{ x: x, y: x, gain: 10 }), [[20, 31, 42]]);
assert_close(x, [[1, 2, 3]]);
let fresh = k.launch(#{ x: x, gain: 10 });
assert_close(fresh, [[19, 29, 39]]);
assert(fresh.axes == x.axes);

// --- atomics, workgroup memory and several results
let k = kernel(`
    @group(0) @binding(0) var<storage> bin: array<u32>;
    @group(0) @binding(1) var<storage, read_write> counts: array<atomic<u32>, 3>;
    @group(0) @binding(2) var<storage, read_write> total: atomic<i32>;
    var<workgroup> seen: atomic<i32>;
    @compute @workgroup_size(8)
    fn main(@builtin(global_invocation_id) id: vec3u) {
        if id.x < arrayLength(&bin) {
            atomicAdd(&counts[bin[id.x]], 1);
            atomicAdd(&seen, 1);
        }
        workgroupBarrier();
        if id.x % 8 == 0 { atomicAdd(&total, atomicLoad(&seen)); }
    }`);
let r = k.launch(#{ bin: arange(20) % 3 });
assert(r.counts.to_list() == [7, 7, 6] && r.total == 20);

// --- a write far outside harms nothing else
let k = kernel(`
    @group(0) @binding(0) var<storage> x: array<f32>;
    @group(0) @binding(1) var<storage, read_write> y: array<f32>;
    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) id: vec3u) { y[1000 + id.x * 997] = x[id.x * 9973] + 1; }`);
let x = ones(4).compute();
assert_close(k.launch(#{ x: x }, #{ threads: 100000 })[0..3], 0);
assert_close(x, 1);

// --- a workgroup that is too large
kernel(`
    @group(0) @binding(0) var<storage, read_write> y: array<f32>;
    @compute @workgroup_size(64, 64) fn main() { y[0] = 1; }
`).launch(#{}, #{ shape: 1, threads: 1 })
// error: the workgroup size [64, 64, 1] is too large for this GPU

// --- too much workgroup memory
kernel(`
    @group(0) @binding(0) var<storage, read_write> y: array<f32>;
    var<workgroup> room: array<f32, 262144>;
    @compute @workgroup_size(1) fn main() { y[0] = room[5]; }
`).launch(#{}, #{ shape: 1 })
// error: the workgroup variables take 1 MiB

// --- too many workgroups
kernel(`
    @group(0) @binding(0) var<storage, read_write> y: array<f32>;
    @compute @workgroup_size(1) fn main() { y[0] = 1; }
`).launch(#{}, #{ shape: 1, threads: 1e12 })
// error: 1000000000000 workgroups
