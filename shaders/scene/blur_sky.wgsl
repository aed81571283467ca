// Blurs a sky map by a Gaussian on the sphere, and puts its sun back in.

import package::common::{
    math::{TAU, basis_around, square, storable},
    samplers::panorama_sampler,
    sky::{panorama_direction, panorama_uv},
};

struct BlurParams {
    to_sun: vec3f,
    // In radians.
    deviation: f32,
    // The sun's irradiance, in the map's units.
    sun: vec3f,
}

var<uniform> params: BlurParams;
var sharp: texture_2d<f32>;
var blurred: texture_storage_2d<rgba16float, write>;

// The taps on each side of the middle, and the deviations between two. Each reads the mip whose texels are that wide.
const TAPS = 6;
const SPACING = 0.5;

fn blurred_map(direction: vec3f) -> vec3f {
    let basis = basis_around(direction);
    let step = SPACING * params.deviation;
    let mip = max(log2(step * f32(textureDimensions(sharp).x) / TAU), 0.0);
    var sum = vec4f(0.0);
    for (var y = -TAPS; y <= TAPS; y++) {
        for (var x = -TAPS; x <= TAPS; x++) {
            let offset = vec2f(f32(x), f32(y)) * step;
            let angle = length(offset);
            // Rings on the sphere are shorter than on the plane of the taps.
            let shrink = select(sin(angle) / angle, 1.0, angle < 1e-2);
            let weight = exp(-0.5 * square(angle / params.deviation)) * shrink;
            let uv = panorama_uv(basis * vec3f(offset * shrink, cos(angle)));
            sum += vec4f(textureSampleLevel(sharp, panorama_sampler, uv, mip).rgb, 1.0) * weight;
        }
    }
    return sum.rgb / sum.a;
}

// The von Mises-Fisher distribution, no narrower than a texel.
fn blurred_sun(direction: vec3f, texel_angle: f32) -> vec3f {
    let variance = square(max(params.deviation, texel_angle));
    let chord = direction - params.to_sun;
    return params.sun * exp(-0.5 * dot(chord, chord) / variance) / (TAU * variance);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(blurred);
    if all(id.xy < size) {
        let direction = panorama_direction((vec2f(id.xy) + 0.5) / vec2f(size));
        let light = blurred_map(direction) + blurred_sun(direction, TAU / f32(size.x));
        textureStore(blurred, id.xy, vec4f(storable(light), 1.0));
    }
}
