// One ray per pixel, diffuse or specular, against the depth buffer. Distances are in metres, as published.

import package::common::{
    brdf::{sample_cosine, sample_lobe, specular_share},
    gbuffer::{load_depth, load_surface},
    math::{square, storable},
    random::{random, seed_random},
    view::{depth_from_device, direction_to_eye, is_in_view, is_sky, view, view_position},
};
import package::gi::{
    combine::load_direct,
    screen_ray::{distance_along, project_to_screen, reach_before_near_plane, screen_ray},
};

struct Params {
    // This frame's Halton point in bases 2, 3 and 5.
    halton: vec3f,
    reach: f32,
    steps: u32,
}

var<uniform> params: Params;
var raw_diffuse: texture_storage_2d<rgba16float, write>;
var raw_specular: texture_storage_2d<rgba16float, write>;

const START_OFFSET = 0.02;
// A hit lies this far behind the depth buffer.
const LEAST_BEHIND = 0.01;
const MOST_BEHIND = 2.0;

// The direct radiance at the hit, and the hit's distance; zero for a miss.
fn march(origin: vec3f, direction: vec3f, jitter: f32) -> vec4f {
    @if(!world_steps) let ray = screen_ray(origin, direction, params.reach);
    @if(world_steps) let reach = reach_before_near_plane(origin, direction, params.reach);
    let stride = 1.0 / f32(params.steps);
    for (var index = 0u; index < params.steps; index++) {
        let share = (f32(index) + jitter) * stride;
        @if(!world_steps) let point = ray.start + ray.delta * share;
        @if(world_steps) let point = project_to_screen(origin + direction * (reach * share)).xyz;
        if !is_in_view(point.xy) {
            break;
        }
        let behind = depth_from_device(point.z) - load_depth(vec2i(point.xy));
        if behind > LEAST_BEHIND && behind < MOST_BEHIND {
            @if(!world_steps) return vec4f(load_direct(vec2i(point.xy)), distance_along(ray, share));
            @if(world_steps) return vec4f(load_direct(vec2i(point.xy)), reach * share);
        }
    }
    return vec4f(0.0);
}

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= view.size) {
        return;
    }
    let pixel = vec2i(id.xy);
    let depth = load_depth(pixel);
    var diffuse = vec3f(0.0);
    var specular = vec3f(0.0);
    if !is_sky(depth) {
        let position = view_position(vec2f(pixel) + 0.5, depth);
        let to_eye = direction_to_eye(position);
        let surface = load_surface(pixel, to_eye);
        seed_random(id.xy, 0u);
        let u = fract(params.halton + vec3f(random(), random(), random()));
        let chance = specular_share(surface, dot(surface.normal, to_eye));
        var direction = sample_cosine(surface.normal, u.xy);
        if u.z < chance {
            direction = sample_lobe(surface, to_eye, u.xy);
        }
        seed_random(id.xy, view.frame + 1u);
        let hit = march(position + surface.normal * START_OFFSET, direction, random());
        let fade = square(saturate(1.0 - hit.w / params.reach));
        if u.z < chance {
            specular = hit.rgb * mix(1.0, fade, surface.roughness) / chance;
        } else {
            diffuse = hit.rgb * fade / (1.0 - chance);
        }
    }
    textureStore(raw_diffuse, pixel, vec4f(storable(diffuse), 1.0));
    textureStore(raw_specular, pixel, vec4f(storable(specular), 1.0));
}
