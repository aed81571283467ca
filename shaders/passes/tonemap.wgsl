// The finished picture.

import package::common::{math::linear_to_srgb, random::{hash, to_unit}};
import package::passes::display::tone_mapped;

struct Tone {
    curve: u32,
}

var<uniform> tone: Tone;
var scene_color: texture_2d<f32>;
var picture: texture_storage_2d<rgba8unorm, write>;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(picture);
    if any(id.xy >= size) {
        return;
    }
    let color = textureLoad(scene_color, id.xy * textureDimensions(scene_color) / size, 0).rgb;
    // Under half a step of noise hides the bands that smooth indirect light would show in 8 bits.
    let dither = (to_unit(hash(id.x + (id.y << 16u))) - 0.5) * (0.95 / 255.0);
    textureStore(picture, id.xy, vec4f(linear_to_srgb(tone_mapped(color, tone.curve)) + dither, 1.0));
}
