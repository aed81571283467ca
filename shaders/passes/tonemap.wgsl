// The finished picture.

import package::common::{math::linear_to_srgb, random::{hash, to_unit}};
import package::passes::{blur::magnify::{bilinear_at, magnified}, display::tone_mapped};

struct Tone {
    curve: u32,
    // From scene colour to the colour of an unlit material.
    unlit_gain: f32,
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

fn with_glare(color: vec3f, point: vec2f) -> vec3f {
    let near = magnified(bloom_near, point / bloom.texel_widths.x);
    return mix(color, mix(near, bilinear_at(bloom_wide, point / bloom.texel_widths.y), WIDE_SHARE), bloom.strength);
}

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(picture);
    if any(id.xy >= size) {
        return;
    }
    let pixel = id.xy * textureDimensions(scene_color) / size;
    let texel = textureLoad(scene_color, pixel, 0);
    var color = texel.rgb;
    @if(glare) {
        color = with_glare(color, vec2f(pixel) + 0.5);
    }
    let shown = mix(tone_mapped(color, tone.curve), saturate(texel.rgb * tone.unlit_gain), saturate(texel.a - 1.0));
    // Under half a step of noise hides the bands that smooth indirect light would show in 8 bits.
    let dither = (to_unit(hash(id.x + (id.y << 16u))) - 0.5) * (0.95 / 255.0);
    textureStore(picture, id.xy, vec4f(linear_to_srgb(shown) + dither, 1.0));
}
