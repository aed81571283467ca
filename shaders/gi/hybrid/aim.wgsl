// One shadow ray for a point, to an emitter or to a bright part of the sky.
//
// It is drawn from several candidates by the light that each would bring (resampled importance sampling, Talbot 2005),
// so that few go to an emitter that is far or faces away.

import package::common::{math::luminance, random::random};
import package::scene::trace::{
    area_lights::{LightSample, emitter_density, emitter_light, pick_emitter, sample_sky},
    surface_point::surface_point,
    traverse::{ANY, NONE, trace, tracer},
};
import package::scene::material::materials;

const MOST_CANDIDATES = 12u;
// Against a ray that finds an emitter by chance, an aimed one counts as this many.
const AIMED_TRUST = 4.0;
// The steps of Roberts's R2 sequence.
const NEXT_POINT = vec2f(0.7548777, 0.5698403);

struct Aimed {
    direction: vec3f,
    // The radiance over the density with which it was drawn; black if the ray was blocked.
    light: vec3f,
    // For multiple importance sampling.
    density: f32,
}

// What a candidate would bring, over the density of drawing it. Textures are left out.
fn emitter_worth(corners: vec4u, u: vec2f, origin: vec3f, normal: vec3f) -> f32 {
    let point = surface_point(corners, u);
    let offset = point.position - origin;
    let nearness = 1.0 / max(dot(offset, offset), 1e-30);
    let facing = -dot(point.flat_normal, offset);
    let shines = select(max(facing, 0.0), abs(facing), materials[point.material].double_sided != 0u);
    // Very near an emitter, rays find it by themselves.
    let worth = shines * nearness * max(dot(normal, offset), 0.0) * nearness * tracer.emitter_power;
    return min(worth, AIMED_TRUST * 3.0 * luminance(materials[point.material].emissive));
}

// `u.xy` places the candidates, which are spread evenly over the emitters; `u.z` chooses among them.
fn resample_emitters(origin: vec3f, normal: vec3f, u: vec3f) -> LightSample {
    let count = min(tracer.emitter_count, MOST_CANDIDATES);
    let start = random();
    var choice = u.z;
    var total = 0.0;
    var chosen = vec3f(0.0);
    var chosen_corners = vec4u(0u);
    for (var index = 0u; index < count; index++) {
        let corners = pick_emitter((f32(index) + start) / f32(count));
        let square = fract(u.xy + f32(index) * NEXT_POINT);
        let weights = select(square, 1.0 - square, square.x + square.y > 1.0);
        let worth = emitter_worth(corners, weights, origin, normal);
        total += worth;
        // What is left of the one number serves the next choice, which keeps it evenly spread.
        let chance = worth / max(total, 1e-30);
        let taken = choice < chance;
        choice = min(select((choice - chance) / (1.0 - chance), choice / chance, taken), 0.99999);
        chosen = select(chosen, vec3f(weights, worth), taken);
        chosen_corners = select(chosen_corners, corners, taken);
    }
    var light = emitter_light(surface_point(chosen_corners, chosen.xy), origin);
    light.radiance = select(vec3f(0.0), light.radiance * (total / (f32(count) * chosen.z)), chosen.z > 0.0);
    return light;
}

fn sample_worth(light: LightSample, normal: vec3f) -> f32 {
    return luminance(light.radiance) * max(dot(light.direction, normal), 0.0) / light.density;
}

fn aim_at_light(origin: vec3f, normal: vec3f, u: vec3f) -> Aimed {
    var light = LightSample(normal, 0.0, vec3f(0.0), 1.0);
    @if(sampled_emitters) light = resample_emitters(origin, normal, u);
    var trust = AIMED_TRUST;
    @if(sampled_sky) {
        let sky = sample_sky();
        let worth = vec2f(sample_worth(light, normal), sample_worth(sky, normal));
        let chance = worth.y / max(worth.x + worth.y, 1e-30);
        light.radiance /= max(1.0 - chance, 1e-6);
        if random() < chance {
            light = LightSample(sky.direction, sky.reach, sky.radiance / chance, sky.density);
            trust = 1.0;
        }
    }
    @if(sampled_emitters || sampled_sky) {
        if sample_worth(light, normal) > 0.0 && trace(origin, light.direction, light.reach, ANY).row == NONE {
            return Aimed(light.direction, light.radiance / light.density, light.density * trust);
        }
    }
    return Aimed(normal, vec3f(0.0), 1.0);
}
