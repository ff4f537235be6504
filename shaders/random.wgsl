// Random float32 values: block `n` of four is Threefry-4x32-20 of the counter `n`. array/random/cpu.rs is its twin.

// Mirrors `Piece` in array/random/gpu.rs.
struct Piece {
    key: vec4u,
    // The low and high words of the first block's number.
    first: vec2u,
    blocks: u32,
    // Of normal values. For uniform ones it is 0.
    variance: f32,
}

@group(0) @binding(0) var<uniform> piece: Piece;
@group(0) @binding(1) var<storage, read_write> values: array<vec4f>;

fn rotate(word: u32, by: u32) -> u32 {
    return (word << by) | (word >> (32u - by));
}

fn two_rounds(words: vec4u, by: vec4u) -> vec4u {
    var x = words;
    x.x += x.y;
    x.y = rotate(x.y, by.x) ^ x.x;
    x.z += x.w;
    x.w = rotate(x.w, by.y) ^ x.z;
    x.x += x.w;
    x.w = rotate(x.w, by.z) ^ x.x;
    x.z += x.y;
    x.y = rotate(x.y, by.w) ^ x.z;
    return x;
}

fn even_rounds(x: vec4u) -> vec4u {
    return two_rounds(two_rounds(x, vec4u(10, 26, 11, 21)), vec4u(13, 27, 23, 5));
}

fn odd_rounds(x: vec4u) -> vec4u {
    return two_rounds(two_rounds(x, vec4u(6, 20, 17, 11)), vec4u(25, 10, 18, 20));
}

fn threefry(counter: vec4u, key: vec4u) -> vec4u {
    let parity = 0x1bd11bdau ^ key.x ^ key.y ^ key.z ^ key.w;
    var x = even_rounds(counter + key) + vec4u(key.yzw, parity + 1u);
    x = odd_rounds(x) + vec4u(key.zw, parity, key.x + 2u);
    x = even_rounds(x) + vec4u(key.w, parity, key.x, key.y + 3u);
    x = odd_rounds(x) + vec4u(parity, key.xy, key.z + 4u);
    return even_rounds(x) + vec4u(key.xyz, key.w + 5u);
}

// Box and Muller's transform. WGSL's own `log`, `sin` and `cos` may be off in the fourth digit.
fn normal_pair(radial: u32, angular: u32) -> vec2f {
    // Small values take more bits, for the tails. Every device converts 24 bits exactly.
    let odd = select((radial >> 8u) | 1u, radial | 1u, radial < 0x1000000u);
    let bits = bitcast<i32>(f32(odd) * select(0x1p-24f, 0x1p-32f, radial < 0x1000000u));
    let exponent = (bits - 0x3f3504f3) >> 23u;
    let mantissa = bitcast<f32>(bits - (exponent << 23u));
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    let s2 = s * s;
    let series = 2.0 + s2 * (2.0 / 3.0 + s2 * (2.0 / 5.0 + s2 * (2.0 / 7.0 + s2 * (2.0 / 9.0))));
    let radius = sqrt(-2.0 * piece.variance * (f32(exponent) * 0.6931471805599453 + s * series));

    // An angle within an eighth of a turn, which three more bits reflect into any octant.
    let a = (f32(angular >> 9u) + 0.5) * (0.7853981633974483 * 0x1p-23);
    let a2 = a * a;
    let sine = a * (1.0 + a2 * (-1.0 / 6.0 + a2 * (1.0 / 120.0 + a2 * (-1.0 / 5040.0 + a2 * (1.0 / 362880.0)))));
    let cosine = 1.0 + a2 * (-0.5 + a2 * (1.0 / 24.0 + a2 * (-1.0 / 720.0 + a2 * (1.0 / 40320.0))));
    let pair = radius * select(vec2f(cosine, sine), vec2f(sine, cosine), (angular & 4u) != 0u);
    return bitcast<vec2f>(bitcast<vec2u>(pair) ^ vec2u(angular << 31u, (angular >> 1u) << 31u));
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let block = id.y * groups.x * 256u + id.x;
    if block >= piece.blocks {
        return;
    }
    let low = piece.first.x + block;
    let words = threefry(vec4u(low, piece.first.y + u32(low < block), 0u, 0u), piece.key);
    if piece.variance > 0.0 {
        values[block] = vec4f(normal_pair(words.x, words.y), normal_pair(words.z, words.w));
    } else {
        values[block] = vec4f(words >> vec4u(8u)) * 0x1p-24f;
    }
}
