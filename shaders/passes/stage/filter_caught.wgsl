// Filters what `catch.wgsl` leaves, but for the sharp shadows of punctual lights, and makes one layer of it.

import package::common::math::{square, storable};

struct FilterParams {
    // In pixels.
    deviation: f32,
}

var<uniform> params: FilterParams;
var shadows: texture_2d<f32>;
var reflections: texture_2d<f32>;
var filtered: texture_storage_2d<rgba16float, write>;

const REACH = 2;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(filtered);
    if any(id.xy >= size) {
        return;
    }
    var soft = vec2f(0.0);
    var reflected = vec4f(0.0);
    var total = 0.0;
    for (var y = -REACH; y <= REACH; y++) {
        for (var x = -REACH; x <= REACH; x++) {
            let pixel = clamp(vec2i(id.xy) + vec2i(x, y), vec2i(0), vec2i(size) - 1);
            let weight = exp(-0.5 * f32(x * x + y * y) / square(params.deviation));
            soft += textureLoad(shadows, pixel, 0).zw * weight;
            reflected += textureLoad(reflections, pixel, 0) * weight;
            total += weight;
        }
    }
    let light = textureLoad(shadows, id.xy, 0).xy + soft / total;
    let shadow = saturate(light.x / max(light.y, 1e-20));
    textureStore(filtered, id.xy, vec4f(storable(reflected.rgb / total), mix(shadow, 1.0, reflected.a / total)));
}
