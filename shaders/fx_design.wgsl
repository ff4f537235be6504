// The filter a of one window and column: (R + load I) a = r, where R[j, k] = C[j, k] + C[ORDER - k, ORDER - j] for
// j and k from 1, r[j] is the same with k = 0, and C[j, k] = sum over i of conj(x[i - j]) x[i - k].
// The second term of R is that of predicting backward. A thread solves one by Cholesky's method. Follows fx.wgsl.

@group(0) @binding(2) var<storage, read_write> filters: array<vec2f>;

const SIDE = ORDER + 1u;

// Where [j, k] lies in a lower triangle.
fn at(j: u32, k: u32) -> u32 {
    return j * (j + 1u) / 2u + k;
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32) {
    let thread = (id.y * groups.x + id.x) * THREADS + local;
    let column = thread % fx.columns;
    let number = thread / fx.columns;
    if number >= fx.gathers * fx.windows {
        return;
    }
    let start = min((max(number % fx.windows, 1u) - 1u) * fx.hop, fx.traces - fx.width);
    let first = (number / fx.windows * fx.traces + start) * fx.columns + column;

    // With its peak at 1, a window's squares neither overflow nor vanish.
    var peaks = vec2f(SILENT);
    for (var i = 0u; i < fx.width; i++) {
        peaks = max(peaks, abs(x[first + i * fx.columns]));
    }
    let gain = 1.0 / max(peaks.x, peaks.y);

    var recent: array<vec2f, SIDE>;
    var sums: array<vec2f, SIDE * (SIDE + 1u) / 2u>;
    for (var j = 0u; j < ORDER; j++) {
        recent[j] = gain * x[first + (ORDER - 1u - j) * fx.columns];
    }
    for (var i = ORDER; i < fx.width; i++) {
        for (var j = 0u; j < ORDER; j++) {
            recent[ORDER - j] = recent[ORDER - 1u - j];
        }
        recent[0] = gain * x[first + i * fx.columns];
        for (var j = 0u; j < SIDE; j++) {
            for (var k = 0u; k <= j; k++) {
                sums[at(j, k)] += times(conjugate(recent[j]), recent[k]);
            }
        }
    }

    // Its last row is the conjugate of the right-hand side.
    var factor: array<vec2f, SIDE * (SIDE + 1u) / 2u>;
    var trace = 0.0;
    for (var j = 1u; j < SIDE; j++) {
        factor[at(ORDER, j - 1u)] = conjugate(sums[at(j, 0u)] + sums[at(ORDER, ORDER - j)]);
        for (var k = 1u; k <= j; k++) {
            factor[at(j - 1u, k - 1u)] = sums[at(j, k)] + sums[at(ORDER - k, ORDER - j)];
        }
        trace += factor[at(j - 1u, j - 1u)].x;
    }
    let load = trace * fx.prewhitening / f32(ORDER) + 1e-12;
    var inverses: array<f32, ORDER>;
    for (var k = 0u; k < ORDER; k++) {
        for (var j = k; j < SIDE; j++) {
            var rest = factor[at(j, k)];
            for (var m = 0u; m < k; m++) {
                rest -= times(conjugate(factor[at(k, m)]), factor[at(j, m)]);
            }
            if j == k {
                inverses[k] = inverseSqrt(max(rest.x, -0.5 * load) + load);
            } else {
                factor[at(j, k)] = rest * inverses[k];
            }
        }
    }
    var taps: array<vec2f, ORDER>;
    for (var done = 0u; done < ORDER; done++) {
        let k = ORDER - 1u - done;
        var rest = conjugate(factor[at(ORDER, k)]);
        for (var j = k + 1u; j < ORDER; j++) {
            rest -= times(conjugate(factor[at(j, k)]), taps[j]);
        }
        taps[k] = rest * inverses[k];
        filters[(number * ORDER + k) * fx.columns + column] = taps[k];
    }
}
