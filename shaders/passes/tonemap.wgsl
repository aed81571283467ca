// The finished picture.

import package::common::{math::{linear_to_srgb, max3, rotation_of}, random::{hash, to_unit}};
import package::passes::{
    blur::magnify::{bilinear_at, magnified},
    display::{exposure, tone_mapped},
    stage::matte::{backed, load_matte},
};

struct Tone {
    curve: u32,
    // From scene colour to the colour of an unlit material.
    unlit_gain: f32,
    // White balance.
    balance: mat4x4f,
}

struct Bloom {
    // The pixels of scene colour across a texel of each level.
    texel_widths: vec2f,
    strength: f32,
}

var<uniform> tone: Tone;
var<uniform> bloom: Bloom;
var bloom_near: texture_2d<f32>;
var bloom_wide: texture_2d<f32>;
var scene_color: texture_2d<f32>;
var picture: texture_storage_2d<rgba8unorm, write>;

// The share of the glare that goes far.
const WIDE_SHARE = 0.6;
// What covers part of a pixel may be this many times as bright as white. Beyond that its coverage grows instead, or a
// highlight on clear glass would be lost.
const BRIGHTEST_COVER = 2.0;
const LEAST_COVER = 1e-4;

fn with_glare(color: vec3f, point: vec2f) -> vec3f {
    let near = magnified(bloom_near, point / bloom.texel_widths.x);
    return mix(color, mix(near, bilinear_at(bloom_wide, point / bloom.texel_widths.y), WIDE_SHARE), bloom.strength);
}

// Linear display colour.
fn displayed(radiance: vec3f, pixel: vec2u, unlit_share: f32) -> vec3f {
    var color = radiance;
    @if(glare) color = with_glare(color, vec2f(pixel) + 0.5);
    @if(balanced) color = rotation_of(tone.balance) * color;
    return mix(tone_mapped(color, tone.curve), saturate(radiance * tone.unlit_gain), saturate(unlit_share));
}

// The same over the stage's background, with straight alpha. The tone curve is given the colour of what covers the
// pixel, so that an edge has the colour of its object.
fn displayed_over_backing(radiance: vec3f, pixel: vec2u, coverage: vec4f) -> vec4f {
    let needed = saturate(max3(radiance) * exposure[0] / BRIGHTEST_COVER) * f32(coverage.a == 0.0);
    let hidden = min(coverage.rgb + max(needed - max3(coverage.rgb), 0.0), vec3f(1.0));
    let cover = max(max3(hidden), LEAST_COVER);
    let over = backed(displayed(radiance / cover, pixel, coverage.a / cover) * cover, hidden);
    return vec4f(over.rgb / max(over.a, LEAST_COVER), over.a);
}

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(picture);
    if any(id.xy >= size) {
        return;
    }
    let pixel = id.xy * textureDimensions(scene_color) / size;
    let texel = textureLoad(scene_color, pixel, 0);
    @if(!matted) let shown = vec4f(displayed(texel.rgb, pixel, texel.a - 1.0), 1.0);
    @if(matted) let shown = displayed_over_backing(texel.rgb, pixel, load_matte(id.xy));
    // Under half a step of noise hides the bands that smooth indirect light would show in 8 bits.
    let dither = (to_unit(hash(id.x + (id.y << 16u))) - 0.5) * (0.95 / 255.0);
    textureStore(picture, id.xy, vec4f(linear_to_srgb(shown.rgb) + dither, 1.0) * shown.a);
}
