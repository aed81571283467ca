// A smaller copy of a texture, encoded as that is.

import package::common::math::linear_to_srgb;

var source: texture_2d<f32>;
var copy: texture_storage_2d<rgba8unorm, write>;

// A texel of the copy is the mean of this many by this many points.
const TAPS = 4u;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(copy);
    let step = vec2f(textureDimensions(source)) / vec2f(size * TAPS);
    var mean = vec4f(0.0);
    for (var tap = 0u; tap < TAPS * TAPS; tap++) {
        let point = (vec2f(id.xy * TAPS + vec2u(tap % TAPS, tap / TAPS)) + 0.5) * step;
        mean += textureLoad(source, vec2u(point), 0) / f32(TAPS * TAPS);
    }
    @if(srgb) mean = vec4f(linear_to_srgb(mean.rgb), mean.a);
    if all(id.xy < size) {
        textureStore(copy, id.xy, mean);
    }
}
