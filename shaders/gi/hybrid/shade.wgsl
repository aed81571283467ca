// The light that comes back along a world ray.

import package::common::{
    brdf::{sample_lobe, specular_albedo},
    math::{basis_around, luminance, max3},
    packing::unpack_rgb9e5,
    random::{random, random2},
    sky::{sky_mip, sky_radiance},
    view::{is_in_view, pixel_along, pixel_size, turn_to_view, view},
};
import package::gi::{
    hybrid::{
        aim::AIMED_TRUST,
        cache::{
            BOUNCE_FRAMES, NO_RECORD, NO_SLOT, cache, cache_cell_size, cached_light, cell_at, offer_wall, record_hit,
            visit_cell,
        },
    },
    screen::{chain::{cell_width, chain}, pyramid::load_surfel},
};
import package::scene::{
    lights::{UNBOUNDED, lighting},
    material::{Shading, materials, shade_material},
    shadows::shadowed_light,
    trace::{
        area_lights::{emitter_density, mis_weight, sky_density},
        surface_point::surface_point,
        traverse::{BLURRED, CLOSEST, NONE, hit_corners, trace, tracer},
    },
};

// A hit shades at most this many lights; of more it takes a different share each time.
const MOST_LIGHTS = 8u;
// A sharp highlight that a wide lobe's ray finds by chance would be a firefly. So a hit is shaded at least this many
// times as rough as the ray, within these limits, which keeps the highlight's energy.
const HIGHLIGHT_WIDENING = 0.8;
const LEAST_HIT_ROUGHNESS = vec2f(0.1, 0.45);
// A surface is shiny if its specular reflectance is above this many times its diffuse one, plus the floor.
const SHINY_RATIO = 2.0;
const SHINY_FLOOR = 0.2;
const MOST_SHINY_ROUGHNESS = 0.65;
const MOST_REFLECTIONS = 2u;
// A glossy ray takes the screen's radiance when its hit lies within this many cells' widths of the surface there.
const ON_SCREEN_CELLS = 3.0;
// A ray that leaves the scene is recorded as a hit this many of its radii away.
const SKY_RADII = 100.0;
const SCREEN_HITS = false;

struct WorldRay {
    origin: vec3f,
    direction: vec3f,
    // Negative for a diffuse ray.
    roughness: f32,
    // The density with which it was drawn if a shadow ray looks for the same lights, and else 0.
    density: f32,
    // Its place among the cache's hit records, until when it keeps the cell that it hits, and how much that matters.
    record: u32,
    expiry: u32,
    importance: f32,
    // The cache cell that it leaves, whose light stands in for any that is unknown.
    home: u32,
}

// Radiance and 1 if the screen shows this point, else zero.
fn radiance_on_screen(position: vec3f, normal: vec3f) -> vec4f {
    let in_view = (view.view_from_world * vec4f(position, 1.0)).xyz;
    let pixel = pixel_along(view.rays, in_view);
    if in_view.z >= 0.0 || !is_in_view(pixel) {
        return vec4f(0.0);
    }
    let surfel = load_surfel(pixel, 0u);
    let near = distance(surfel.position, in_view) < ON_SCREEN_CELLS * cell_width() * pixel_size(-in_view.z);
    return vec4f(unpack_rgb9e5(surfel.radiance), 1.0) * f32(near && dot(surfel.normal, turn_to_view(normal)) > 0.3);
}

// `ray` starts at the hit, having come `distance`.
fn further_bounces(ray: WorldRay, outward: vec3f, distance: f32) -> vec3f {
    let size = cache_cell_size(ray.origin, tracer.scene_radius);
    let visits = ray.record != NO_RECORD;
    let slot = cell_at(ray.origin, outward, size, visits && ray.expiry > view.frame + BOUNCE_FRAMES);
    if visits && slot != NO_SLOT {
        visit_cell(slot, ray.record, ray.expiry, ray.importance);
    }
    if visits && ray.home != NO_SLOT {
        offer_wall(ray.home, ray.record, distance / size);
    }
    var light = cached_light(slot);
    if ray.roughness >= 0.0 && slot != NO_SLOT && atomicLoad(&cache.cells[slot].wall_expiry) < view.frame + 8u {
        // A mirror would show the cells. Reading one nearby blurs them over time.
        let nearby = ray.origin + basis_around(outward) * vec3f((random2() - 0.5) * size, 0.0);
        let other = cached_light(cell_at(nearby, outward, size, false));
        light = select(light, other, other.a > 0.0);
    }
    return select(cached_light(ray.home), light, light.a > 0.0).rgb * chain.bounces;
}

fn chance_weight(ray: WorldRay, aimed_density: f32) -> f32 {
    return select(1.0, mis_weight(ray.density, aimed_density), ray.density > 0.0);
}

fn direct_light_at(shading: Shading, position: vec3f, outward: vec3f, to_eye: vec3f, least_roughness: f32) -> vec3f {
    var surface = shading.surface;
    surface.roughness = max(surface.roughness, least_roughness);
    let stride = (lighting.light_count + MOST_LIGHTS - 1u) / MOST_LIGHTS;
    var radiance = shading.unlit * lighting.unlit_scale;
    for (var light = u32(random() * f32(stride)); light < lighting.light_count; light += stride) {
        radiance += shadowed_light(light, surface, position, outward, to_eye) * f32(stride);
    }
    return radiance;
}

// The cache holds no directions, so a ray reflects off shiny metal, and ends on all else.
fn follow(first: WorldRay) -> vec3f {
    var ray = first;
    var radiance = vec3f(0.0);
    var throughput = vec3f(1.0);
    for (var reflections = 0u; ; reflections++) {
        let diffuse = ray.roughness < 0.0;
        let hit = trace(ray.origin, ray.direction, UNBOUNDED, select(CLOSEST, BLURRED, diffuse));
        if hit.row == NONE {
            if ray.record != NO_RECORD {
                record_hit(ray.record, ray.origin + ray.direction * (SKY_RADII * tracer.scene_radius), -ray.direction);
            }
            let sky = sky_radiance(ray.direction, sky_mip(max(ray.roughness, 0.0))) * chance_weight(ray, sky_density(ray.direction));
            radiance += throughput * select(sky, cached_light(ray.home).rgb, hit.distance == 0.0);
            break;
        }
        let point = surface_point(hit_corners(hit), hit.weights);
        if !hit.front && materials[point.material].double_sided == 0u {
            break;
        }
        let outward = select(-point.flat_normal, point.flat_normal, hit.front);
        let to_eye = -ray.direction;
        let shading = shade_material(point.material, point.attributes, hit.front, to_eye);
        let specular = specular_albedo(shading.surface, dot(shading.surface.normal, to_eye));
        let shiny = luminance(specular) > SHINY_RATIO * luminance(shading.surface.albedo) + SHINY_FLOOR && shading.surface.roughness < MOST_SHINY_ROUGHNESS;
        let reflects = shiny && reflections < MOST_REFLECTIONS;
        let blur = select(ray.roughness, 1.0, diffuse);
        // Stepping back along the ray keeps a hit in a corner on this side of the other wall.
        ray.origin = point.position + (outward + to_eye) * point.clearance + to_eye * (1e-3 * hit.distance);
        if ray.record != NO_RECORD {
            record_hit(ray.record, ray.origin, outward);
        }
        let albedo = saturate(shading.surface.albedo + select(specular, vec3f(0.0), reflects));
        var light = shading.emission * lighting.emissive_scale * chance_weight(ray, AIMED_TRUST * emitter_density(point, to_eye, hit.distance));
        if max3(albedo) > 0.0 {
            light += albedo * further_bounces(ray, outward, hit.distance);
        }
        var seen = vec4f(0.0);
        if (SCREEN_HITS || !diffuse) && !shiny && max3(materials[point.material].emissive) == 0.0 {
            seen = radiance_on_screen(point.position, outward);
        }
        if seen.a > 0.0 {
            radiance += throughput * seen.rgb;
            break;
        }
        let least_roughness = clamp(blur * HIGHLIGHT_WIDENING, LEAST_HIT_ROUGHNESS.x, LEAST_HIT_ROUGHNESS.y);
        radiance += throughput * (light + direct_light_at(shading, point.position, outward, to_eye, least_roughness));
        if !reflects {
            break;
        }
        throughput *= specular;
        ray.direction = sample_lobe(shading.surface, to_eye, random2());
        ray.roughness = max(blur, shading.surface.roughness);
        ray.density = 0.0;
        // Its record is taken.
        ray.record = NO_RECORD;
    }
    return radiance;
}
