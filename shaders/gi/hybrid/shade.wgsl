// The light that comes back along a world ray.

import package::common::{
    brdf::{has_specular, sample_lobe, specular_albedo},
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
            BOUNCE_FRAMES, NO_RECORD, cache_cell_size, cached_light, cell_at, has_wall, offer_wall, record_hit,
            visit_cell,
        },
        patches::{is_in_a_patch, patch_density},
        reservoir::{new_reservoir, takes},
        world::{DIFFUSE_TURNS, GLOSSY_TURNS},
    },
    screen::{chain::{cell_width, chain}, pyramid::load_surfel},
};
import package::scene::{
    lights::{UNBOUNDED, light_arrival, lighting, lights},
    material::{Shading, materials, shade_material},
    shadows::shadowed_light,
    trace::{
        area_lights::{emitter_density, mis_weight, sky_density},
        surface_point::surface_point,
        traverse::{BLURRED, CLOSEST, GAVE_UP, NONE, hit_corners, trace_within, tracer},
    },
};

// A hit shades at most this many lights. Of more, each is drawn by its strength there from up to this many.
const MOST_LIGHTS = 3u;
const LIGHT_CANDIDATES = 12u;
// A sharp highlight that a wide lobe's ray finds by chance would be a firefly. So a hit is shaded at least this many
// times as rough as the ray, within these limits, which keeps the highlight's energy.
const HIGHLIGHT_WIDENING = 0.8;
const LEAST_HIT_ROUGHNESS = vec2f(0.1, 0.45);
// A surface is shiny if its specular reflectance is above this many times its diffuse one, plus the floor.
const SHINY_RATIO = 2.0;
const SHINY_FLOOR = 0.2;
const MOST_SHINY_ROUGHNESS = 0.65;
const MOST_REFLECTIONS = 2u;
// A ray takes the screen's radiance when its hit lies within this many cells' widths of the surface there.
const ON_SCREEN_CELLS = 3.0;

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
    // The cache cell that casts it, if one does.
    home: u32,
    // The light where it starts, packed. It stands in for that of a cell that has none yet.
    guess: u32,
}

// Radiance and 1 if the screen shows this point, else zero. An emitter beside it would count twice.
fn radiance_on_screen(position: vec3f, normal: vec3f) -> vec4f {
    let in_view = (view.view_from_world * vec4f(position, 1.0)).xyz;
    let pixel = pixel_along(view.rays, in_view);
    if in_view.z >= 0.0 || !is_in_view(pixel) {
        return vec4f(0.0);
    }
    let surfel = load_surfel(pixel, 0u);
    let near = distance(surfel.position, in_view) < ON_SCREEN_CELLS * cell_width() * pixel_size(-in_view.z);
    return vec4f(unpack_rgb9e5(surfel.radiance), 1.0)
        * f32(near && !surfel.glows && dot(surfel.normal, turn_to_view(normal)) > 0.3);
}

// `ray` starts at its hit, having come `distance`.
fn further_bounces(ray: WorldRay, outward: vec3f, distance: f32) -> vec3f {
    let size = cache_cell_size(ray.origin, tracer.scene_radius);
    let visits = ray.record != NO_RECORD;
    let slot = cell_at(ray.origin, outward, size, visits && ray.expiry > view.frame + BOUNCE_FRAMES);
    if visits {
        record_hit(ray.record, ray.origin, outward);
        visit_cell(slot, ray.record, ray.expiry, ray.importance);
        offer_wall(ray.home, ray.record, distance / size);
    }
    var light = cached_light(slot);
    if ray.roughness >= 0.0 && !has_wall(slot) {
        // A mirror would show the cells. Reading one nearby blurs them over time.
        let nearby = ray.origin + basis_around(outward) * vec3f((random2() - 0.5) * size, 0.0);
        let other = cached_light(cell_at(nearby, outward, size, false));
        light = select(light, other, other.a > 0.0);
    }
    return select(unpack_rgb9e5(ray.guess), light.rgb, light.a > 0.0) * chain.bounces;
}

// The share of a light that is left to the ray, where a shadow ray finds it with this density.
fn chance_weight(ray: WorldRay, aimed_density: f32) -> f32 {
    return select(1.0, mis_weight(ray.density, aimed_density), ray.density > 0.0);
}

// One of every `MOST_LIGHTS`th light from `first` on, and how many it stands for.
fn choose_light(first: u32, position: vec3f, normal: vec3f) -> vec2f {
    if lighting.light_count <= MOST_LIGHTS {
        return vec2f(f32(first), 1.0);
    }
    let skip = (lighting.light_count + MOST_LIGHTS * LIGHT_CANDIDATES - 1u) / (MOST_LIGHTS * LIGHT_CANDIDATES);
    var reservoir = new_reservoir(random());
    var kept = first;
    let start = first + MOST_LIGHTS * u32(random() * f32(skip));
    for (var light = start; light < lighting.light_count; light += MOST_LIGHTS * skip) {
        let arrival = light_arrival(light, position);
        let worth = luminance(arrival.irradiance) * saturate(dot(arrival.to_light, normal));
        kept = select(kept, light, takes(&reservoir, worth));
    }
    return vec2f(f32(kept), f32(skip) * reservoir.total / max(reservoir.kept, 1e-30));
}

fn direct_light_at(ray: WorldRay, shading: Shading, position: vec3f, outward: vec3f, distance: f32) -> vec3f {
    let blur = select(ray.roughness, 1.0, ray.roughness < 0.0);
    var surface = shading.surface;
    surface.roughness =
        max(surface.roughness, clamp(blur * HIGHLIGHT_WIDENING, LEAST_HIT_ROUGHNESS.x, LEAST_HIT_ROUGHNESS.y));
    var radiance = shading.unlit * lighting.unlit_scale;
    for (var first = 0u; first < min(lighting.light_count, MOST_LIGHTS); first++) {
        let chosen = choose_light(first, position, surface.normal);
        let light = u32(chosen.x);
        @if(spots) {
            // Shadow rays to a spot light's patch bring its diffuse light.
            let per_area =
                patch_density(lights[light], position, outward) * f32(light - lighting.sun_count < lighting.spot_count);
            let per_angle = per_area * distance * distance / max(-dot(outward, ray.direction), 1e-6);
            surface.albedo = shading.surface.albedo * chance_weight(ray, AIMED_TRUST * per_angle);
        }
        radiance += shadowed_light(light, surface, position, outward, -ray.direction) * chosen.y;
    }
    return radiance;
}

// The radiance and 1, or zero if the ray gave up. The cache holds no directions, so a ray reflects off shiny metal, and
// ends on all else.
fn follow(first: WorldRay) -> vec4f {
    var ray = first;
    var radiance = vec3f(0.0);
    var throughput = vec3f(1.0);
    for (var reflections = 0u; ; reflections++) {
        let diffuse = ray.roughness < 0.0;
        let turns = select(GLOSSY_TURNS, DIFFUSE_TURNS, diffuse) >> reflections;
        let hit = trace_within(ray.origin, ray.direction, UNBOUNDED, select(CLOSEST, BLURRED, diffuse), turns);
        if hit.row == GAVE_UP {
            return vec4f(radiance + throughput * unpack_rgb9e5(ray.guess), 1.0) * f32(reflections > 0u);
        }
        if hit.row == NONE {
            let sky = sky_radiance(ray.direction, sky_mip(max(ray.roughness, 0.0)));
            radiance += throughput * sky * chance_weight(ray, sky_density(ray.direction));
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
        let shiny = luminance(specular) > SHINY_RATIO * luminance(shading.surface.albedo) + SHINY_FLOOR
            && shading.surface.roughness < MOST_SHINY_ROUGHNESS;
        let reflects = shiny && reflections < MOST_REFLECTIONS;
        // Stepping back along the ray keeps a hit in a corner on this side of the other wall.
        ray.origin = point.position + (outward + to_eye) * point.clearance + to_eye * (1e-3 * hit.distance);
        let albedo = saturate(shading.surface.albedo + select(specular, vec3f(0.0), reflects));
        let bounced = albedo * further_bounces(ray, outward, hit.distance);

        // The screen knows the light better than the cache does, but not which part of it a shadow ray has brought.
        let aimed_at =
            ray.density > 0.0 && (max3(materials[point.material].emissive) > 0.0 || is_in_a_patch(point.position));
        // Its highlights are for the eye alone, and would be fireflies to a diffuse ray.
        let glints = diffuse && lighting.light_count > 0u && has_specular(shading.surface)
            && shading.surface.roughness < LEAST_HIT_ROUGHNESS.y;
        if !shiny && !aimed_at && !glints {
            let seen = radiance_on_screen(point.position, outward);
            if seen.a > 0.0 {
                radiance += throughput * seen.rgb;
                break;
            }
        }
        let emitted = shading.emission * lighting.emissive_scale
            * chance_weight(ray, AIMED_TRUST * emitter_density(point, to_eye, hit.distance));
        let direct = direct_light_at(ray, shading, point.position, outward, hit.distance);
        radiance += throughput * (emitted + direct + bounced);
        if !reflects {
            break;
        }
        throughput *= specular;
        ray.direction = sample_lobe(shading.surface, to_eye, random2());
        ray.roughness = max(select(ray.roughness, 1.0, diffuse), shading.surface.roughness);
        ray.density = 0.0;
        // Its record is taken.
        ray.record = NO_RECORD;
    }
    return vec4f(radiance, 1.0);
}
