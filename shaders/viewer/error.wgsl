// A view's error against the path tracer: a heat map, and sums by tile for the overall figure.

import package::common::reduce::workgroup_sum;

struct Params {
    ramp: array<vec4f, 5>,
    // From each texture's values to cd/m².
    tested_scale: f32,
    truth_scale: f32,
    mean: f32,
    full_error: f32,
}

var<uniform> params: Params;
var tested: texture_2d<f32>;
// Alpha is the share of the pixel that geometry covers.
var truth: texture_2d<f32>;
var heat: texture_storage_2d<rgba8unorm, write>;
var tile_sums: texture_storage_2d<rgba32float, write>;

// This share of the picture's mean is added below the fraction, so that near-black pixels do not light up.
const DARK_FLOOR = 0.05;
const TILE = 16u;

// The tested view's mean over one pixel of the reference.
fn tested_over(pixel: vec2u, size: vec2u) -> vec3f {
    var sum = vec3f(0.0);
    for (var corner = 0u; corner < 4u; corner++) {
        let uv = (vec2f(pixel) + 0.25 + 0.5 * vec2f(vec2u(corner & 1u, corner >> 1u))) / vec2f(size);
        sum += textureLoad(tested, vec2u(uv * vec2f(textureDimensions(tested))), 0).rgb;
    }
    return sum * (params.tested_scale / 4.0);
}

fn heat_color(strength: f32) -> vec4f {
    let along = 4.0 * saturate(strength);
    let stop = min(u32(along), 3u);
    return mix(params.ramp[stop], params.ramp[stop + 1u], along - f32(stop));
}

@compute @workgroup_size(TILE, TILE)
fn main(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(workgroup_id) tile: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let size = textureDimensions(truth);
    var terms = vec4f(0.0);
    if all(id.xy < size) {
        let texel = textureLoad(truth, id.xy, 0);
        let expected = texel.rgb * params.truth_scale;
        let difference = dot(abs(tested_over(id.xy, size) - expected), vec3f(1.0 / 3.0));
        let light = dot(expected, vec3f(1.0 / 3.0));
        textureStore(
            heat, id.xy, heat_color(difference / (light + DARK_FLOOR * params.mean + 1e-20) / params.full_error),
        );
        terms = vec4f(difference, light, 1.0, 0.0) * saturate(texel.a);
    }
    let total = workgroup_sum(thread, terms);
    if thread == 0u {
        textureStore(tile_sums, tile.xy, total);
    }
}
