// From a diffuse ray and its shadow ray to a sample of a cell's light.

import package::common::{
    brdf::{Surface, ggx_density, has_specular, reflectance, specular_albedo},
    gbuffer::load_surface,
    math::{PI, luminance, storable},
    packing::pack_rgb9e5,
    view::{direction_to_eye, turn_to_view},
};
import package::gi::{
    hybrid::{aim::{Aimed, aim_at_light}, shade::{WorldRay, follow}},
    screen::{
        chain::{cell_pixel, guide_position, load_guide},
        texels::{MATTE, Weights, lean_of, mean_lean, pack_weights},
    },
};
import package::scene::trace::area_lights::mis_weight;

var raw_light: texture_storage_2d<rg32uint, write>;
var raw_weights: texture_storage_2d<rg32uint, write>;

// Below this roughness every cell casts a glossy ray. Above it one per block does, and shares the block's shadow ray.
const SHARP_ROUGHNESS = 0.12;

struct Rays {
    direction: vec3f,
    // Radiance and 1, or zero if the ray gave up.
    found: vec4f,
    aimed: Aimed,
}

// A diffuse ray has a shadow ray beside it, which `u` places.
fn cast_rays(wanted: WorldRay, normal: vec3f, u: vec3f) -> Rays {
    var ray = wanted;
    var rays: Rays;
    if ray.roughness < 0.0 {
        ray.density = max(dot(ray.direction, normal), 1e-4) / PI;
        rays.aimed = aim_at_light(ray.origin, normal, u);
    }
    let found = follow(ray);
    rays.direction = ray.direction;
    rays.found = vec4f(storable(found.rgb), found.a);
    return rays;
}

fn aimed_diffuse(aimed: Aimed, normal: vec3f) -> vec3f {
    let density = max(dot(aimed.direction, normal), 0.0) / PI;
    return storable(aimed.light * (mis_weight(aimed.density, density) * density));
}

// One sample of the mean radiance over the hemisphere, and its weight.
fn diffuse_light(rays: Rays, normal: vec3f) -> vec4f {
    return rays.found + vec4f(aimed_diffuse(rays.aimed, normal) * rays.found.a, 0.0);
}

// The same over the specular lobe. A rough lobe takes both rays. A narrower one has a ray of its own, to which the
// shadow ray adds.
fn specular_light(rays: Rays, surface: Surface, to_eye: vec3f, rough: bool) -> vec4f {
    let lobe = Surface(surface.normal, surface.roughness, vec3f(0.0), vec3f(luminance(surface.f0)), surface.f90);
    let scale = 1.0 / max(specular_albedo(lobe, dot(lobe.normal, to_eye)).x, 1e-4);
    let aimed = rays.aimed;
    let by_chance = select(ggx_density(lobe, to_eye, aimed.direction), dot(aimed.direction, lobe.normal) / PI, rough);
    let aimed_weight = mis_weight(aimed.density, by_chance) * reflectance(lobe, to_eye, aimed.direction).x * scale;
    let weight = reflectance(lobe, to_eye, rays.direction).x * scale * PI / max(dot(rays.direction, lobe.normal), 1e-4);
    let found = rays.found * select(0.0, weight, rough);
    return vec4f(storable(found.rgb + aimed.light * (aimed_weight * rays.found.a)), found.a);
}

fn store_sample(cell: vec2i, in_world: Rays) {
    var rays = in_world;
    rays.direction = turn_to_view(rays.direction);
    rays.aimed.direction = turn_to_view(rays.aimed.direction);
    let guide = load_guide(cell);
    let to_eye = direction_to_eye(guide_position(cell, guide));
    var surface = load_surface(cell_pixel(cell, guide.corner), to_eye);
    surface.normal = guide.normal;

    let diffuse = diffuse_light(rays, guide.normal);
    var specular = diffuse;
    if has_specular(surface) {
        specular =
            specular_light(rays, surface, to_eye, guide.roughness == MATTE) * f32(guide.roughness >= SHARP_ROUGHNESS);
    }
    let lean = lean_of(rays.direction, guide.normal) * luminance(rays.found.rgb)
        + lean_of(rays.aimed.direction, guide.normal) * luminance(diffuse.rgb - rays.found.rgb);
    textureStore(raw_light, cell, vec4u(pack_rgb9e5(diffuse.rgb), pack_rgb9e5(specular.rgb), 0u, 0u));
    textureStore(raw_weights, cell, pack_weights(Weights(diffuse.a, specular.a, mean_lean(lean, diffuse.rgb))));
}

fn store_no_sample(cell: vec2i) {
    textureStore(raw_light, cell, vec4u(0u));
    textureStore(raw_weights, cell, vec4u(0u));
}
