// Compact forms of directions and light.

import package::common::math::max3;

// A direction as a point of [-1, 1]² (Cigolle et al. 2014).
fn to_octahedral(n: vec3f) -> vec2f {
    let flat = n.xy / (abs(n.x) + abs(n.y) + abs(n.z));
    return select(flat, (1.0 - abs(flat.yx)) * select(vec2f(-1.0), vec2f(1.0), flat >= vec2f(0.0)), n.z < 0.0);
}

// The inverse, without normalising.
fn octahedron_point(e: vec2f) -> vec3f {
    let z = 1.0 - abs(e.x) - abs(e.y);
    let fold = max(-z, 0.0);
    return vec3f(e + select(vec2f(fold), vec2f(-fold), e >= vec2f(0.0)), z);
}

// A direction in the lowest 2 x `bits` bits. The axes are exact.
fn pack_direction(n: vec3f, bits: u32) -> u32 {
    let half_range = f32((1u << (bits - 1u)) - 1u);
    let e = vec2u(to_octahedral(n) * half_range + half_range + 0.5);
    return e.x | (e.y << bits);
}

// The inverse, without normalising. Higher bits are ignored.
fn unpack_unnormalized(word: u32, bits: u32) -> vec3f {
    let half_range = f32((1u << (bits - 1u)) - 1u);
    // Under the exponent of 2^23 an integer reads as a float, which is quicker than converting it.
    let e = bitcast<vec2f>((vec2u(word, word >> bits) & vec2u((1u << bits) - 1u)) | vec2u(0x4b000000u));
    return octahedron_point((e - (8388608.0 + half_range)) * (1.0 / half_range));
}

fn unpack_direction(word: u32, bits: u32) -> vec3f {
    return normalize(unpack_unnormalized(word, bits));
}

// Finite light as three 9-bit mantissas under one exponent, rounded to nearest. It never gives 0xffffffff.
fn pack_rgb9e5(light: vec3f) -> u32 {
    let c = clamp(light, vec3f(0.0), vec3f(65000.0));
    // Adding half a mantissa step first keeps the greatest channel from rounding up to 512.
    let exponent = (bitcast<u32>(max(max3(c), 1.0 / 65536.0)) + 0x4000u) >> 23u;
    let mantissas = vec3u(c * bitcast<f32>((262u - exponent) << 23u) + 0.5);
    return mantissas.x | (mantissas.y << 9u) | (mantissas.z << 18u) | ((exponent - 111u) << 27u);
}

fn unpack_rgb9e5(word: u32) -> vec3f {
    let scale = bitcast<f32>(((word >> 27u) + 103u) << 23u);
    let mantissas = bitcast<vec3f>((vec3u(word, word >> 9u, word >> 18u) & vec3u(511u)) | vec3u(0x4b000000u));
    return fma(mantissas, vec3f(scale), vec3f(-8388608.0 * scale));
}

// Some GPUs truncate when they store a half float, which would drain a history a little every frame.
fn round_to_half(v: vec3f) -> vec3f {
    return bitcast<vec3f>((bitcast<vec3u>(v) + vec3u(0x1000u)) & vec3u(0xffffe000u));
}
