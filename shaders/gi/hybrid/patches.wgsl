// The patch that a spot light makes, as a light of its own. Each frame follows rays from the spot lights, and leaves a
// small lamp where each one lands (virtual point lights, Keller 1997). The next frame's shadow rays aim at those.

import package::common::{
    math::{PI, TAU, basis_around, max3, square},
    packing::{pack_direction, pack_rgb9e5, unpack_rgb9e5, unpack_unnormalized},
    view::view,
};
import package::gi::hybrid::{cache::ray_records, world::{AIMED_TURNS, world}};
import package::scene::{
    lights::{Light, UNBOUNDED, lamp_arrival, lighting, lights},
    material::materials,
    shading::shade_material,
    trace::{
        area_lights::LightSample,
        surface_point::surface_point,
        traverse::{BLURRED, GAVE_UP, hit_corners, trace_within},
    },
};

const PATCH_POINTS = 2048u;
const MOST_TESTED_SPOTS = 4u;

// Two records each: the place and normal; the light and the density per area. Frames take turns to fill one set.
fn patch_record(frame: u32, index: u32) -> u32 {
    return world.first_patch + 2u * ((frame & 1u) * PATCH_POINTS + index);
}

// 1 - cos of the cone's half angle.
fn cone_drop(light: Light) -> f32 {
    return clamp(1.0 + light.spot_offset / max(light.spot_scale, 1e-9), 1e-6, 2.0);
}

// Per area.
fn patch_density(light: Light, position: vec3f, normal: vec3f) -> f32 {
    let offset = light.position - position;
    let nearness = inverseSqrt(max(dot(offset, offset), 1e-20));
    return abs(dot(offset, normal)) * nearness * square(nearness) / (TAU * cone_drop(light) * f32(lighting.spot_count));
}

// The direction that makes this frame's point `index`, and its light's index.
// `u` shifts the lattice that they form.
fn patch_ray(index: u32, u: vec2f) -> vec4f {
    let along = (f32(index) + u.x) / f32(PATCH_POINTS) * f32(lighting.spot_count);
    let lamp = lighting.sun_count + min(u32(along), lighting.spot_count - 1u);
    let drop = fract(along) * cone_drop(lights[lamp]);
    let turn = TAU * fract(f32(index) * 0.618034 + u.y);
    let across = vec2f(cos(turn), sin(turn)) * sqrt(saturate(drop * (2.0 - drop)));
    return vec4f(basis_around(lights[lamp].direction) * vec3f(across, 1.0 - drop), f32(lamp));
}

fn make_patch_point(index: u32, u: vec2f) {
    let ray = patch_ray(index, u);
    let light = lights[u32(ray.w)];
    let hit = trace_within(light.position, ray.xyz, UNBOUNDED, BLURRED, AIMED_TURNS);
    var place = vec4u(0u);
    var glow = vec4u(0u);
    if hit.row < GAVE_UP {
        let point = surface_point(hit_corners(hit), hit.weights);
        let outward = select(-point.flat_normal, point.flat_normal, hit.front);
        let surface = shade_material(point.material, point.attributes, hit.front, -ray.xyz).bsdf.base;
        let shows = hit.front || materials[point.material].double_sided != 0u;
        let irradiance = lamp_arrival(light, point.position).irradiance * saturate(-dot(surface.normal, ray.xyz));
        let density = max(patch_density(light, point.position, outward), 1e-30);
        let radiance = surface.albedo * irradiance * (f32(shows) / PI);
        let lifted = point.position + outward * (point.clearance + 1e-4 * hit.distance);
        place = vec4u(bitcast<vec3u>(lifted), pack_direction(outward, 8u));
        glow = vec4u(pack_rgb9e5(radiance), bitcast<u32>(density), 0u, 0u);
    }
    ray_records[patch_record(view.frame, index)] = place;
    ray_records[patch_record(view.frame, index) + 1u] = glow;
}

// One of last frame's points, as seen from `origin`.
fn patch_light(index: u32, origin: vec3f) -> LightSample {
    let place = ray_records[patch_record(view.frame + 1u, index)];
    let glow = ray_records[patch_record(view.frame + 1u, index) + 1u];
    let offset = bitcast<vec3f>(place.xyz) - origin;
    let distance = max(length(offset), 1e-15);
    let cosine = -dot(normalize(unpack_unnormalized(place.w, 8u)), offset) / distance;
    let radiance = unpack_rgb9e5(glow.x) * (view.history_exposure * f32(cosine > 0.0));
    let density = max(bitcast<f32>(glow.y) * square(distance) / max(cosine, 1e-6), 1e-20);
    return LightSample(offset / distance, 0.998 * distance, radiance, density);
}

// It may be true of a point that is not.
fn is_in_a_patch(position: vec3f) -> bool {
    var lit = false;
    @if(spots) for (var spot = 0u; spot < lighting.spot_count && !lit; spot++) {
        let irradiance = lamp_arrival(lights[lighting.sun_count + spot], position).irradiance;
        lit = spot == MOST_TESTED_SPOTS || max3(irradiance) > 0.0;
    }
    return lit;
}
