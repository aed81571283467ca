// A cell's light as the filter reads it: from the rays, or from the filter's first axis.

import package::common::{math::{luminance, square}, packing::unpack_rgb9e5};
import package::gi::screen::{
    response::sigma_of,
    texels::{Guide, History, MATTE, NO_SAMPLE, Weights, unpack_halves, unpack_history, unpack_weights},
};

var noisy_light: texture_2d<u32>;
// A `weights` texture, or with `after_x` a `rows` one. Light from a host's own stage has neither.
@if(weighted) var noisy_weights: texture_2d<u32>;
var past_history: texture_2d<u32>;
// Of `hybrid`: the light of glossy rays, and the screen's near march.
@if(world_rays) var glossy_light: texture_2d<u32>;
@if(world_rays) var near_light: texture_2d<u32>;

// Light that meets something near is taken to be this share of other light.
const NEAR_LIGHT = 0.5;
// For `tame_share`. A diffuse world ray may be brighter where the filter is wide, by the square of its sigma: there
// rare rays bring much of the light, and each is spread thin.
const MOST_GLOSSY = 12.0;
const LEAST_MOST_DIFFUSE = 12.0;
const MOST_DIFFUSE_PER_AREA = 12.0;
// Less than this is no sample.
const LEAST_WEIGHT = 1e-7;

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
    @if(world_rays) return mix(NEAR_LIGHT, 1.0, saturate(bitcast<f32>(textureLoad(near_light, cell, 0).y)));
}

// The share of a ray's light that counts, where it may be this many times what the cell has had. A rare ray that
// chances on something very bright would leave a spot. What many rays find still comes through, since it raises the
// history.
fn tame_share(light: vec3f, had: vec3f, most: f32) -> f32 {
    let limit = most * luminance(had);
    return select(1.0, limit / luminance(light), limit > 0.0 && luminance(light) > limit);
}

fn tamed_glossy(light: vec3f, past: History) -> vec3f {
    return light * tame_share(light, past.specular + past.diffuse, MOST_GLOSSY);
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
        @if(world_rays) {
            let most = LEAST_MOST_DIFFUSE + MOST_DIFFUSE_PER_AREA * square(sigma_of(guide.blur));
            let share = vec4f(vec3f(tame_share(diffuse.rgb, past.diffuse, most)), 1.0);
            diffuse *= share;
            specular *= share;
            let glossy = textureLoad(glossy_light, cell, 0).x;
            specular += select(vec4f(tamed_glossy(unpack_rgb9e5(glossy), past), 1.0), vec4f(0.0), glossy == NO_SAMPLE);
        }
        @if(!world_rays) if guide.roughness != MATTE {
            specular = vec4f(tamed_glossy(specular.rgb, past), specular.a);
        }
        let expected = past.diffuse * diffuse.a;
        let surprise = vec4f(diffuse.rgb - expected, luminance(expected)) * saturate(past.age);
        diffuse.a *= openness(cell);
        return Sample(diffuse, specular, weights.lean * luminance(diffuse.rgb), surprise);
    }
}

// Zero where there is no weight.
fn mean_light(sum: vec4f) -> vec3f {
    return select(vec3f(0.0), sum.rgb / sum.a, sum.a > LEAST_WEIGHT);
}
