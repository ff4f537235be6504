// Complex arithmetic, and the transforms from which signal/fft/gpu/butterflies.rs builds those of other radices.

fn times(a: vec2f, b: vec2f) -> vec2f {
    return vec2f(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

fn conjugate(a: vec2f) -> vec2f {
    return vec2f(a.x, -a.y);
}

// Times -i.
fn turned(a: vec2f) -> vec2f {
    return vec2f(a.y, -a.x);
}

fn dft1(x0: vec2f) -> array<vec2f, 1> {
    return array(x0);
}

fn dft2(x0: vec2f, x1: vec2f) -> array<vec2f, 2> {
    return array(x0 + x1, x0 - x1);
}

fn dft4(x0: vec2f, x1: vec2f, x2: vec2f, x3: vec2f) -> array<vec2f, 4> {
    let even = dft2(x0, x2);
    let odd = dft2(x1, x3);
    return array(even[0] + odd[0], even[1] + turned(odd[1]), even[0] - odd[0], even[1] - turned(odd[1]));
}
