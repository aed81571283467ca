// Compact forms of directions and light.

import package::common::math::{max3, quick_round};

// `size` is not negative.
fn with_sign(size: vec2f, like: vec2f) -> vec2f {
    return bitcast<vec2f>(bitcast<vec2u>(size) | (bitcast<vec2u>(like) & vec2u(0x80000000u)));
}

// A direction as a point of [-1, 1]² (Cigolle et al. 2014).
fn to_octahedral(n: vec3f) -> vec2f {
    let flat = n.xy / (abs(n.x) + abs(n.y) + abs(n.z));
    return select(flat, with_sign(saturate(1.0 - abs(flat.yx)), flat), n.z < 0.0);
}

// The inverse, without normalising.
fn octahedron_point(e: vec2f) -> vec3f {
    let z = 1.0 - abs(e.x) - abs(e.y);
    return vec3f(e - with_sign(vec2f(saturate(-z)), e), z);
}

// A direction in the lowest 2 x `bits` bits. Each axis has a code of its own.
fn pack_direction(n: vec3f, bits: u32) -> u32 {
    let half_range = f32((1u << (bits - 1u)) - 1u);
    let e = to_octahedral(n) * half_range + half_range;
    return quick_round(e.x) | (quick_round(e.y) << bits);
}

// The inverse, without normalising. Higher bits are ignored.
fn unpack_unnormalized(word: u32, bits: u32) -> vec3f {
    let half_range = f32((1u << (bits - 1u)) - 1u);
    // The second number is scaled where it lies, which saves a shift.
    let places = vec2u(1u, 1u << bits);
    let e = vec2f(vec2u(word) & (places * ((1u << bits) - 1u)));
    return octahedron_point(e * (1.0 / (half_range * vec2f(places))) - 1.0);
}

fn unpack_direction(word: u32, bits: u32) -> vec3f {
    return normalize(unpack_unnormalized(word, bits));
}

// The bits of the float whose last bit is worth one step of the mantissas under this exponent. Adding it to light, or
// taking it away, does the work of a conversion.
fn rgb9e5_base(exponent: u32) -> u32 {
    return (exponent + 126u) << 23u;
}

// Finite light as three 9-bit mantissas under one exponent, rounded to nearest. It never gives 0xffffffff.
fn pack_rgb9e5(light: vec3f) -> u32 {
    let c = clamp(light, vec3f(0.0), vec3f(65000.0));
    // Adding half a mantissa step first keeps the greatest channel from rounding up to 512.
    let exponent = ((bitcast<u32>(max(max3(c), 1.0 / 65536.0)) + 0x4000u) >> 23u) - 111u;
    let sums = bitcast<vec3u>(c + bitcast<f32>(rgb9e5_base(exponent)));
    return (sums.x & 511u) + (sums.y << 9u) + (sums.z << 18u) + (exponent << 27u);
}

fn unpack_rgb9e5(word: u32) -> vec3f {
    let base = rgb9e5_base(word >> 27u);
    return bitcast<vec3f>((vec3u(word, word >> 9u, word >> 18u) & vec3u(511u)) | vec3u(base)) - bitcast<f32>(base);
}

// Some GPUs truncate when they store a half float, which would drain a history a little every frame.
fn round_to_half(v: vec3f) -> vec3f {
    return bitcast<vec3f>((bitcast<vec3u>(v) + vec3u(0x1000u)) & vec3u(0xffffe000u));
}
