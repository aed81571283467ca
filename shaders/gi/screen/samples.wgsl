// A cell's light as the filter reads it: from the rays, or from the filter's first axis.

import package::common::{math::luminance, packing::unpack_rgb9e5};
import package::gi::screen::texels::{Guide, MATTE, NO_SAMPLE, Weights, unpack_halves, unpack_history, unpack_weights};

var noisy_light: texture_2d<u32>;
// A `weights` texture, or with `after_x` a `rows` one. Light from a host's own stage has neither.
@if(weighted) var noisy_weights: texture_2d<u32>;
var past_history: texture_2d<u32>;
// Of `hybrid`: the light of glossy rays, and the screen's near march.
@if(world_rays) var glossy_light: texture_2d<u32>;
@if(world_rays) var near_light: texture_2d<u32>;

// Light that meets something near is taken to be this share of other light.
const NEAR_LIGHT = 0.5;

// Sums. Each light has its weight in alpha.
struct Sample {
    diffuse: vec4f,
    specular: vec4f,
    // Times the diffuse light's luminance.
    lean: vec3f,
    // New light less history, and the luminance of that history.
    surprise: vec4f,
}

// How much light a cell gets against one in the open. Shared rays are divided by this, and each cell's mean is
// multiplied by its own, which keeps contact shadows that are finer than the filter.
fn openness(cell: vec2i) -> f32 {
    @if(!world_rays) return 1.0;
    @if(world_rays) return mix(NEAR_LIGHT, 1.0, saturate(bitcast<f32>(textureLoad(near_light, cell, 0).y & 0x3fffffffu)));
}

fn load_sample(cell: vec2i, guide: Guide) -> Sample {
    let light = textureLoad(noisy_light, cell, 0);
    @if(weighted) let extra = textureLoad(noisy_weights, cell, 0);
    @if(weighted) let weights = unpack_weights(extra.xy);
    @if(!weighted) let weights = Weights(1.0, 1.0, vec3f(0.0));
    var diffuse = vec4f(unpack_rgb9e5(light.x), weights.diffuse);
    var specular = select(vec4f(unpack_rgb9e5(light.y), weights.specular), vec4f(0.0), light.y == NO_SAMPLE);
    @if(weighted && after_x) {
        diffuse = vec4f(diffuse.rgb * diffuse.a, diffuse.a);
        specular = vec4f(specular.rgb * specular.a, specular.a);
        let surprise = unpack_halves(extra.zw);
        return Sample(diffuse, specular, weights.lean * luminance(diffuse.rgb), surprise);
    }
    @if(!(weighted && after_x)) {
        let past = unpack_history(textureLoad(past_history, cell, 0));
        let expected = past.diffuse * diffuse.a;
        let surprise = vec4f(diffuse.rgb - expected, luminance(expected)) * saturate(past.age);
        @if(world_rays) {
            let glossy = textureLoad(glossy_light, cell, 0).x;
            specular += select(vec4f(unpack_rgb9e5(glossy), 1.0), vec4f(0.0), glossy == NO_SAMPLE);
        }
        diffuse.a *= openness(cell);
        return Sample(diffuse, specular, weights.lean * luminance(diffuse.rgb), surprise);
    }
}

// Zero where there is no weight.
fn mean_light(sum: vec4f) -> vec3f {
    return select(vec3f(0.0), sum.rgb / sum.a, sum.a > LEAST_WEIGHT);
}

const LEAST_WEIGHT = 1e-7;
