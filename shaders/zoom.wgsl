// y[o, i, c] = sum over k of B(t[i] - k) x[o, first[i] + k, c], where B is the B-spline of order ORDER.
//
// A thread finds the weights of one i, and uses them for up to RUN values of o.
// signal/zoom/gpu.rs puts ORDER, RUN and `Item` in front, which is vec4f where c fills whole vectors and else f32.

// Mirrors the words that `Resample::on_gpu` sends.
struct Uniform {
    outer: u32,
    len: u32,
    count: u32,
    inner: u32,
    // The constant outside, at even and odd floats.
    fill: vec2f,
    mode: u32,
}

// From the host, which has float64 to find it with.
struct Place {
    first: i32,
    fraction: f32,
}

@group(0) @binding(0) var<uniform> zoom: Uniform;
@group(0) @binding(1) var<storage, read> x: array<Item>;
@group(0) @binding(2) var<storage, read> places: array<Place>;
@group(0) @binding(3) var<storage, read_write> y: array<Item>;

const THREADS = 256u;

fn spline(t: f32) -> vec4f {
    let both = vec2f(1.0 - t, t);
    if ORDER == 1 {
        return vec4f(both, 0.0, 0.0);
    }
    let outer = both * both * both * (1.0 / 6.0);
    let inner = 2.0 / 3.0 + both * both * (0.5 * both - 1.0);
    return vec4f(outer.x, inner.y, inner.x, outer.y);
}

fn sample(outer: u32, position: i32, inner: u32) -> Item {
    let value = x[(outer * zoom.len + u32(max(position, 0))) * zoom.inner + inner];
    return select(value, constant(inner), position < 0);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32) {
    let thread = (id.y * groups.x + id.x) * THREADS + local;
    let area = zoom.count * zoom.inner;
    let top = thread / area * RUN;
    let within = thread % area;
    let inner = within % zoom.inner;
    let place = places[within / zoom.inner];
    let weights = spline(place.fraction);
    var positions: vec4i;
    for (var k = 0; k <= ORDER; k++) {
        positions[k] = source(place.first + k, i32(zoom.len), zoom.mode);
    }
    for (var outer = top; outer < min(top + RUN, zoom.outer); outer++) {
        var sum = sample(outer, positions.x, inner);
        if ORDER > 0 {
            sum = weights.x * sum + weights.y * sample(outer, positions.y, inner);
        }
        if ORDER > 1 {
            sum += weights.z * sample(outer, positions.z, inner) + weights.w * sample(outer, positions.w, inner);
        }
        y[outer * area + within] = sum;
    }
}
