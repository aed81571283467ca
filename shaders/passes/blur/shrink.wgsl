// Shrinks a picture by an even factor. The tent filters of neighbouring texels sum to one, so no light is gained or
// lost, and a moving highlight does not flicker.

import package::common::{math::storable, samplers::linear_sampler};

struct Params {
    factor: u32,
}

var<uniform> params: Params;
var source: texture_2d<f32>;
var shrunk: texture_storage_2d<rgba16float, write>;

// Unlit colour is not light, and has no glare.
fn light_of(texel: vec4f) -> vec3f {
    return texel.rgb * saturate(2.0 - texel.a);
}

// The mean of the four texels that meet at a corner.
fn around(corner: vec2i) -> vec3f {
    let size = vec2i(textureDimensions(source));
    @if(filterable) return light_of(textureSampleLevel(source, linear_sampler, vec2f(corner) / vec2f(size), 0.0));
    @if(!filterable) {
        var sum = vec3f(0.0);
        for (var index = 0; index < 4; index++) {
            sum += light_of(textureLoad(source, clamp(corner - vec2i(index & 1, index >> 1u), vec2i(0), size - 1), 0));
        }
        return sum / 4.0;
    }
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(shrunk)) {
        return;
    }
    let factor = i32(params.factor);
    let centre = vec2i(id.xy) * factor + factor / 2;
    var sum = vec4f(0.0);
    for (var y = 1 - factor; y < factor; y += 2) {
        for (var x = 1 - factor; x < factor; x += 2) {
            sum += vec4f(around(centre + vec2i(x, y)), 1.0) * f32((factor - abs(x)) * (factor - abs(y)));
        }
    }
    textureStore(shrunk, id.xy, vec4f(storable(sum.rgb / sum.w), 1.0));
}
