// Small functions that belong to no one pass.

const PI = 3.14159265;
const TAU = 6.28318531;
// The greatest half float.
const MAX_HALF = 65504.0;

fn square(x: f32) -> f32 {
    return x * x;
}

// These turn a number that is not negative into an integer, by way of an exponent under which the two have the same
// bits. A real conversion clamps first, and then runs at an eighth of the speed of an addition. This one goes up to
// 2^16.
fn quick_round(x: f32) -> u32 {
    return bitcast<u32>(x + 8388608.0) & 0xffffu;
}

// Up to 2^15. The sum keeps eight bits of the fraction for the shift to drop. Rounding with a bias of -0.5 would fail
// where a compiler folds that bias into the large constant, as Mesa's does.
fn quick_floor(x: f32) -> u32 {
    return (bitcast<u32>(x + 32768.0) >> 8u) & 0xffffu;
}

fn max3(v: vec3f) -> f32 {
    return max(v.x, max(v.y, v.z));
}

fn mean3(v: vec3f) -> f32 {
    return (v.x + v.y + v.z) / 3.0;
}

fn luminance(color: vec3f) -> f32 {
    return dot(color, vec3f(0.2126, 0.7152, 0.0722));
}

// Tests the bits, because compilers may assume that no float is NaN.
fn is_finite(v: vec3f) -> bool {
    return (bitcast<u32>(v.x + v.y + v.z) & 0x7f800000u) != 0x7f800000u;
}

fn finite_or_black(light: vec3f) -> vec3f {
    return select(vec3f(0.0), light, is_finite(light));
}

// Light that is safe to keep in a half-float history.
fn storable(light: vec3f) -> vec3f {
    return clamp(finite_or_black(light), vec3f(0.0), vec3f(MAX_HALF));
}

fn normalize_or(v: vec3f, fallback: vec3f) -> vec3f {
    let length_squared = dot(v, v);
    return select(fallback, v * inverseSqrt(length_squared), is_finite(v) && length_squared > 1e-30);
}

// An orthonormal basis whose third column is `n` (Duff et al. 2017).
fn basis_around(n: vec3f) -> mat3x3f {
    let s = select(-1.0, 1.0, n.z >= 0.0);
    let a = -1.0 / (s + n.z);
    let b = n.x * n.y * a;
    return mat3x3f(vec3f(1.0 + s * n.x * n.x * a, s * b, -s * n.x), vec3f(b, s + n.y * n.y * a, -n.y), n);
}

fn rotation_of(m: mat4x4f) -> mat3x3f {
    return mat3x3f(m[0].xyz, m[1].xyz, m[2].xyz);
}

// Interpolation and normal maps can turn a normal away from the viewer. This turns it back just enough.
fn facing(normal: vec3f, to_eye: vec3f) -> vec3f {
    return normalize_or(normal + to_eye * max(0.02 - dot(normal, to_eye), 0.0), to_eye);
}

fn srgb_to_linear(encoded: vec3f) -> vec3f {
    return select(pow((encoded + 0.055) / 1.055, vec3f(2.4)), encoded / 12.92, encoded <= vec3f(0.04045));
}

fn linear_to_srgb(color: vec3f) -> vec3f {
    let c = saturate(color);
    return select(1.055 * pow(c, vec3f(1.0 / 2.4)) - 0.055, c * 12.92, c <= vec3f(0.0031308));
}
