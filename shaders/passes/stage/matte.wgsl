// Lays a frame that was rendered over black onto what backs it.

import package::common::math::mean3;

struct Backing {
    color: vec3f,
    // 0 for a transparent background.
    opacity: f32,
}

var<uniform> backing: Backing;
// The share of the background that is hidden, for each channel, so that glass tints it; then the share that is unlit.
var matte: texture_2d<f32>;

fn load_matte(pixel: vec2u) -> vec4f {
    return saturate(textureLoad(matte, min(pixel, textureDimensions(matte) - 1u), 0));
}

// Both colours are premultiplied.
fn backed(color: vec3f, hidden: vec3f) -> vec4f {
    return vec4f(color + backing.color * (1.0 - hidden), max(mean3(hidden), backing.opacity));
}
