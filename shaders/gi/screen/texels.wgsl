// The packed texels that the chain's passes hand each other. Normals are in view space and light is pre-exposed.
//
//   guide    RG32Uint    depth, whose two lowest bits say which pixel of the cell it is | normal, roughness, blur
//   pyramid  RG32Uint    depth, whose eleven lowest bits are GLOWS and a normal | radiance
//   light    RG32Uint    diffuse | specular, or NO_SAMPLE
//   weights  RG32Uint    what the two words of a light texel are to be divided by | lean
//   rows     RGBA32Uint  after the filter along X: weights | surprise, and the history that it is against
//   feedback RG32Uint    depth, whose four lowest bits are the blur | diffuse
//   history  RGBA32Uint  depth, whose lowest byte is the age | diffuse RG | diffuse B, normal | specular
//   trend    RGBA32Uint  lean, pace | drift | noise
//
// Diffuse light leans: a surface whose normal is n gets 1 + lean · n times as much. That is how a cell's light suits
// each pixel of a normal map, and the cells around it on a curved surface.

import package::common::{
    math::{luminance, quick_round},
    packing::{pack_direction, pack_rgb9e5, round_to_half, unpack_direction, unpack_rgb9e5},
};

// In place of specular light: this cell cast no glossy ray.
const NO_SAMPLE = 0xffffffffu;
// As a guide's roughness: the cell reflects the diffuse light, and never casts a glossy ray.
const MATTE = 1.0;
const MOST_BLUR = 15u;
const MOST_AGE = 255.0;

struct Guide {
    depth: f32,
    corner: vec2u,
    normal: vec3f,
    roughness: f32,
    // How widely the cell's light is filtered, from 0 to MOST_BLUR.
    blur: u32,
}

fn pack_guide(guide: Guide) -> vec4u {
    let depth = (bitcast<u32>(guide.depth) & ~3u) | guide.corner.x | (guide.corner.y << 1u);
    let roughness = quick_round(guide.roughness * 63.0);
    return vec4u(depth, pack_direction(guide.normal, 11u) | (roughness << 22u) | (guide.blur << 28u), 0u, 0u);
}

fn unpack_guide(texel: vec4u) -> Guide {
    let code = (texel.y >> 22u) & 63u;
    let roughness = select(f32(code) * (1.0 / 63.0), MATTE, code == 63u);
    return Guide(bitcast<f32>(texel.x), vec2u(texel.x, texel.x >> 1u) & vec2u(1u), unpack_direction(texel.y, 11u),
        roughness, texel.y >> 28u);
}

fn blur_share(blur: u32) -> f32 {
    return f32(blur) / f32(MOST_BLUR);
}

// The first word of a pyramid texel, read as a float, is the depth to within this share.
const SURFEL_DEPTH_ERROR = 1.0 / 4096.0;
// The bit that marks a surfel that emits much of its light.
const GLOWS = 1024u;

fn pack_surfel(depth: f32, normal: vec3f, glows: bool) -> u32 {
    return (bitcast<u32>(depth) & ~2047u) | select(0u, GLOWS, glows) | pack_direction(normal, 5u);
}

struct History {
    depth: f32,
    // Frames accumulated; 0 in a new texture.
    age: f32,
    normal: vec3f,
    diffuse: vec3f,
    specular: vec3f,
}

fn pack_history(history: History) -> vec4u {
    let diffuse = round_to_half(history.diffuse);
    return vec4u(
        (bitcast<u32>(history.depth) & ~255u) | quick_round(min(history.age, MOST_AGE)),
        pack2x16float(diffuse.rg),
        pack2x16float(vec2f(diffuse.b, 0.0)) | (pack_direction(history.normal, 8u) << 16u),
        pack_rgb9e5(history.specular),
    );
}

fn unpack_history(texel: vec4u) -> History {
    let diffuse = vec3f(unpack2x16float(texel.y), unpack2x16float(texel.z & 0xffffu).x);
    return History(bitcast<f32>(texel.x), f32(texel.x & 255u), unpack_direction(texel.z >> 16u, 8u), diffuse,
        unpack_rgb9e5(texel.w));
}

// The cosine below which light leans no further.
const LEAST_LEAN_COSINE = 0.25;
const MOST_LEAN = 1.0 / LEAST_LEAN_COSINE;

// The lean of light from one direction.
fn lean_of(direction: vec3f, normal: vec3f) -> vec3f {
    let cosine = dot(direction, normal);
    return (direction - normal * cosine) / max(cosine, LEAST_LEAN_COSINE);
}

// Leans add up in proportion to their light. This is the lean of such a sum.
fn mean_lean(sum: vec3f, light: vec3f) -> vec3f {
    return sum / max(luminance(light), 1e-20);
}

struct Weights {
    diffuse: f32,
    specular: f32,
    lean: vec3f,
}

fn pack_weights(weights: Weights) -> vec4u {
    let lean = clamp(weights.lean * (511.0 / MOST_LEAN), vec3f(-511.0), vec3f(511.0)) + 511.0;
    let lean_word = quick_round(lean.x) | (quick_round(lean.y) << 10u) | (quick_round(lean.z) << 20u);
    return vec4u(pack2x16float(min(vec2f(weights.diffuse, weights.specular), vec2f(1e4))), lean_word, 0u, 0u);
}

fn unpack_weights(texel: vec2u) -> Weights {
    let lean = vec3f(vec3u(texel.y, texel.y >> 10u, texel.y >> 20u) & vec3u(1023u));
    let both = unpack2x16float(texel.x);
    return Weights(both.x, both.y, (lean - 511.0) * (MOST_LEAN / 511.0));
}

fn pack_halves(values: vec4f) -> vec2u {
    let held = clamp(values, vec4f(-65504.0), vec4f(65504.0));
    return vec2u(pack2x16float(held.xy), pack2x16float(held.zw));
}

fn unpack_halves(words: vec2u) -> vec4f {
    return vec4f(unpack2x16float(words.x), unpack2x16float(words.y));
}

// What a cell knows of how new frames differ from its history, as shares of its light. X is for the cell's own filter
// and Y for the wide one.
struct Trend {
    lean: vec3f,
    // How fast the light has been found to change, as a share a frame.
    pace: f32,
    // The running mean of the difference, and the deviation of one frame from that.
    drift: vec2f,
    noise: vec2f,
}

fn pack_trend(trend: Trend) -> vec4u {
    return vec4u(pack_halves(vec4f(trend.lean, trend.pace)), pack_halves(vec4f(trend.drift, trend.noise)));
}

fn unpack_trend(texel: vec4u) -> Trend {
    let later = unpack_halves(texel.zw);
    let first = unpack_halves(texel.xy);
    return Trend(first.xyz, first.w, later.xy, later.zw);
}
