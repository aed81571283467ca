// One shadow ray for a point: to an emitter, to the patch of a spot light, or to a bright part of the sky.
//
// It is drawn from many candidates by the light that each would bring (resampled importance sampling, Talbot 2005), so
// that few go to what is far or faces away.

import package::common::{math::{luminance, max3}, random::random};
import package::gi::hybrid::{
    patches::{PATCH_POINTS, patch_light},
    reservoir::{Reservoir, new_reservoir, takes},
    world::AIMED_TURNS,
};
import package::scene::{
    material::materials,
    trace::{
        area_lights::{LightSample, emitter_light, pick_emitter, sample_sky},
        passage::passage,
        surface_point::surface_point,
        traverse::{BLURRED, tracer},
    },
};

const EMITTER_CANDIDATES = 18u;
const PATCH_CANDIDATES = 8u;
// Against a ray that finds a light by chance, one drawn from such candidates counts as this many.
const AIMED_TRUST = 6.0;
// The steps of Roberts's R2 sequence.
const NEXT_POINT = vec2f(0.7548777, 0.5698403);

struct Aimed {
    direction: vec3f,
    // The radiance over the density with which it was drawn; black if the ray was blocked.
    light: vec3f,
    // For multiple importance sampling.
    density: f32,
}

fn sample_worth(light: LightSample, normal: vec3f) -> f32 {
    return luminance(light.radiance) * max(dot(light.direction, normal), 0.0) / light.density;
}

// Very near a light, rays find it by themselves.
fn bounded_worth(worth: f32, radiance: vec3f) -> f32 {
    return min(worth, 3.0 * AIMED_TRUST * luminance(radiance));
}

// The candidate that a reservoir kept, standing for all `count` of them.
fn resampled(light: LightSample, reservoir: Reservoir, count: u32) -> LightSample {
    let scale = select(0.0, AIMED_TRUST * reservoir.total / (f32(count) * reservoir.kept), reservoir.kept > 0.0);
    return LightSample(light.direction, light.reach, light.radiance * scale, light.density * AIMED_TRUST);
}

// As `sample_worth`, but with no texture read.
fn emitter_worth(corners: vec4u, weights: vec2f, origin: vec3f, normal: vec3f) -> f32 {
    let point = surface_point(corners, weights);
    let offset = point.position - origin;
    let nearness = 1.0 / max(dot(offset, offset), 1e-30);
    let facing = -dot(point.flat_normal, offset);
    let shines = select(max(facing, 0.0), abs(facing), materials[point.material].double_sided != 0u);
    let worth = shines * nearness * max(dot(normal, offset), 0.0) * nearness * tracer.emitter_power;
    return bounded_worth(worth, materials[point.material].emissive);
}

// `u.xy` places the candidates, which are spread evenly over the emitters; `u.z` chooses among them.
fn resample_emitters(origin: vec3f, normal: vec3f, u: vec3f) -> LightSample {
    let count = min(tracer.emitter_count, EMITTER_CANDIDATES);
    let start = random();
    var reservoir = new_reservoir(u.z);
    var kept_corners = vec4u(0u);
    var kept_weights = vec2f(0.0);
    for (var index = 0u; index < count; index++) {
        let corners = pick_emitter((f32(index) + start) / f32(count));
        let square = fract(u.xy + f32(index) * NEXT_POINT);
        let weights = select(square, 1.0 - square, square.x + square.y > 1.0);
        if takes(&reservoir, emitter_worth(corners, weights, origin, normal)) {
            kept_corners = corners;
            kept_weights = weights;
        }
    }
    return resampled(emitter_light(surface_point(kept_corners, kept_weights), origin), reservoir, count);
}

fn resample_patches(origin: vec3f, normal: vec3f, u: f32) -> LightSample {
    let start = u32(random() * f32(PATCH_POINTS));
    var reservoir = new_reservoir(u);
    var kept = 0u;
    for (var candidate = 0u; candidate < PATCH_CANDIDATES; candidate++) {
        let index = (start + candidate * (PATCH_POINTS / PATCH_CANDIDATES)) % PATCH_POINTS;
        let light = patch_light(index, origin);
        kept = select(kept, index, takes(&reservoir, bounded_worth(sample_worth(light, normal), light.radiance)));
    }
    return resampled(patch_light(kept, origin), reservoir, PATCH_CANDIDATES);
}

fn offer_light(
    reservoir: ptr<function, Reservoir>,
    kept: LightSample,
    light: LightSample,
    normal: vec3f,
) -> LightSample {
    if takes(reservoir, sample_worth(light, normal)) {
        return light;
    }
    return kept;
}

fn aim_at_light(origin: vec3f, normal: vec3f, u: vec3f) -> Aimed {
    var light = LightSample(normal, 0.0, vec3f(0.0), 1.0);
    var reservoir = new_reservoir(random());
    @if(sampled_emitters) light = offer_light(&reservoir, light, resample_emitters(origin, normal, u), normal);
    @if(spots) light = offer_light(&reservoir, light, resample_patches(origin, normal, u.z), normal);
    @if(sampled_sky) light = offer_light(&reservoir, light, sample_sky(), normal);
    @if(sampled_emitters || spots || sampled_sky) if reservoir.kept > 0.0 {
        let passed = passage(origin, light.direction, light.reach, BLURRED, AIMED_TURNS, true);
        if max3(passed) > 0.0 {
            let weight = reservoir.total / (reservoir.kept * light.density);
            return Aimed(light.direction, light.radiance * passed * weight, light.density);
        }
    }
    return Aimed(normal, vec3f(0.0), 1.0);
}
