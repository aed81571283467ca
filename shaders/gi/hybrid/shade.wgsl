// The light that comes back along a world ray.

import package::common::{
    brdf::{sample_lobe, specular_albedo},
    math::{PI, basis_around, luminance, max3},
    packing::unpack_rgb9e5,
    random::{random, random2},
    sky::{sky_mip, sky_radiance},
    view::{is_in_view, pixel_along, pixel_size, turn_to_view, view},
};
import package::gi::{
    hybrid::cache::{cache_cell_size, cache_key, cached_light, find_slot, visit_cell},
    screen::{chain::{cell_width, chain}, pyramid::load_surfel},
};
import package::scene::{
    lights::{UNBOUNDED, lighting},
    material::{Shading, materials, shade_material},
    shadows::shadowed_light,
    trace::{
        area_lights::{LightSample, emitter_density, mis_weight, sample_emitter, sample_sky, sky_density},
        surface_point::surface_point,
        traverse::{ANY, BLURRED, CLOSEST, NONE, hit_corners, trace, tracer},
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
// As a ray's record: it reads the cache and leaves it as it is.
const NO_RECORD = 0xffffffffu;

struct WorldRay {
    origin: vec3f,
    direction: vec3f,
    normal: vec3f,
    // Negative for a diffuse ray, which is drawn by cosine around `normal`.
    roughness: f32,
    // Its place among the cache's hit records, and until when it keeps the cell that it hits.
    record: u32,
    expiry: u32,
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

fn further_bounces(ray: WorldRay, outward: vec3f) -> vec3f {
    let origin = ray.origin;
    let size = cache_cell_size(origin, tracer.scene_radius);
    let key = cache_key(origin, outward, size);
    var light: vec4f;
    if ray.record == NO_RECORD {
        light = cached_light(find_slot(key));
    } else {
        light = cached_light(visit_cell(key, origin, outward, ray.record, ray.expiry));
    }
    if ray.roughness >= 0.0 {
        // A mirror would show the cells. Reading one nearby blurs them over time.
        let nearby = origin + basis_around(outward) * vec3f((random2() - 0.5) * size, 0.0);
        let other = cached_light(find_slot(cache_key(nearby, outward, size)));
        light = select(light, other, other.a > 0.0);
    }
    return light.rgb * chain.bounces;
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
        let density = max(dot(ray.direction, ray.normal), 1e-6) / PI;
        let hit = trace(ray.origin, ray.direction, UNBOUNDED, select(CLOSEST, BLURRED, diffuse));
        if hit.row == NONE {
            let weight = select(1.0, mis_weight(density, sky_density(ray.direction)), diffuse);
            radiance += throughput * sky_radiance(ray.direction, sky_mip(max(ray.roughness, 0.0))) * weight;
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
        if !diffuse && !shiny {
            let seen = radiance_on_screen(point.position, outward);
            if seen.a > 0.0 {
                radiance += throughput * seen.rgb;
                break;
            }
        }

        let weight = select(1.0, mis_weight(density, emitter_density(point, to_eye, hit.distance)), diffuse);
        let blur = select(ray.roughness, 1.0, diffuse);
        let least_roughness = clamp(blur * HIGHLIGHT_WIDENING, LEAST_HIT_ROUGHNESS.x, LEAST_HIT_ROUGHNESS.y);
        var light = shading.emission * lighting.emissive_scale * weight + direct_light_at(shading, point.position, outward, to_eye, least_roughness);
        // Stepping back along the ray keeps a hit in a corner on this side of the other wall.
        ray.origin = point.position + (outward + to_eye) * point.clearance + to_eye * (1e-3 * hit.distance);
        let albedo = saturate(shading.surface.albedo + select(specular, vec3f(0.0), reflects));
        if max3(albedo) > 0.0 {
            light += albedo * further_bounces(ray, outward);
            // Its record is taken.
            ray.record = NO_RECORD;
        }
        radiance += throughput * light;
        if !reflects {
            break;
        }
        throughput *= specular;
        ray.direction = sample_lobe(shading.surface, to_eye, random2());
        ray.roughness = max(blur, shading.surface.roughness);
    }
    return radiance;
}

fn shadow_tested(ray: WorldRay, light: LightSample) -> vec3f {
    let density = dot(light.direction, ray.normal) / PI;
    if density <= 0.0 || all(light.radiance == vec3f(0.0)) || trace(ray.origin, light.direction, light.reach, ANY).row != NONE {
        return vec3f(0.0);
    }
    return light.radiance * (mis_weight(light.density, density) * density / light.density);
}

// One sample of the mean radiance over the ray's lobe. A diffuse ray also aims at an emitter, placed by `u`, and at the sky.
fn incoming_light(ray: WorldRay, u: vec2f) -> vec3f {
    var radiance = follow(ray);
    @if(sampled_emitters) if ray.roughness < 0.0 {
        radiance += shadow_tested(ray, sample_emitter(ray.origin, u));
    }
    @if(sampled_sky) if ray.roughness < 0.0 {
        radiance += shadow_tested(ray, sample_sky());
    }
    return radiance;
}
