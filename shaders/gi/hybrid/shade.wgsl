// The light that comes back along a world ray.

import package::common::{
    brdf::{has_specular, sample_lobe},
    math::{basis_around, luminance, max3, mean3, square},
    packing::unpack_rgb9e5,
    random::{random, random2},
    sky::{sky_mip, sky_radiance},
    view::view,
};
import package::gi::{
    hybrid::{
        aim::AIMED_TRUST,
        cache::{
            BOUNCE_FRAMES, NO_RECORD, cache_cell_size, cached_light, cell_at, has_wall, offer_wall, record_hit,
            visit_cell,
        },
        on_screen::radiance_on_screen,
        patches::{is_in_a_patch, patch_density},
        reservoir::{new_reservoir, takes},
        world::{AIMED_TURNS, DIFFUSE_TURNS, GLOSSY_TURNS},
    },
    screen::chain::chain,
};
import package::scene::{
    background::background_light,
    bsdf::lobes::{Bsdf, glass_albedo, glossy_albedo, roughened, weighted},
    lights::{UNBOUNDED, light_arrival, lighting, lights},
    material::{has_back, materials},
    shading::{Shading, disperse, scatter_or_pass, shade_material},
    shadows::{scattered_light, stopped_by_self},
    trace::{
        area_lights::{emitter_density, mis_weight, sky_density},
        atlas::{texel_jitter, uv_widths},
        passage::passage,
        surface_point::{SurfacePoint, surface_point},
        traverse::{BLURRED, CLOSEST, FROM_CAMERA, GAVE_UP, NONE, hit_corners, trace_within, tracer},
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
// A ray and a surface that are both smoother than this allow more.
const MIRROR_LIKE = 0.12;
const MOST_MIRRORINGS = 12u;
const MOST_GLASS_HITS = 10u;
// A ray that carries less than this ends at its next hit.
const FAINT = 0.03;
// A ray's footprint widens by this times its lobe's alpha, per unit of its way; a diffuse ray's by the second.
const CONE_PER_ALPHA = 0.25;
const DIFFUSE_CONE = 0.03;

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
    // Its footprint's width at the origin, and how fast that grows for the eye's sake.
    cone: vec2f,
    // It has only passed through things since the camera.
    is_direct: bool,
    // Per metre, in the solid that it is in.
    absorption: vec3f,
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

// Without shadow maps: the share of a light that reaches a hit. `ray` starts at the hit.
fn light_passage(light: u32, ray: WorldRay, point: SurfacePoint, outward: vec3f) -> vec3f {
    let arrival = light_arrival(light, point.position);
    let start = select(ray.origin, point.position - outward * point.clearance, dot(arrival.to_light, outward) < 0.0);
    return passage(start, arrival.to_light, 0.998 * arrival.distance, BLURRED, AIMED_TURNS, true);
}

fn direct_light_at(ray: WorldRay, shading: Shading, point: SurfacePoint, outward: vec3f, distance: f32) -> vec3f {
    let position = point.position;
    let blur = select(ray.roughness, 1.0, ray.roughness < 0.0);
    var bsdf = roughened(shading.bsdf, clamp(blur * HIGHLIGHT_WIDENING, LEAST_HIT_ROUGHNESS.x, LEAST_HIT_ROUGHNESS.y));
    // Shadow maps let a light through glass unbent, so only the camera may see it refracted, by a solid's far face.
    bsdf.glass *= f32(ray.is_direct && bsdf.eta <= 1.0);
    var radiance = vec3f(0.0);
    // One light, drawn by what it would bring, has a shadow ray and stands for the others.
    @if(shadow_rays) var reservoir = new_reservoir(random());
    @if(shadow_rays) var shadowed = 0u;
    for (var first = 0u; first < min(lighting.light_count, MOST_LIGHTS); first++) {
        let chosen = choose_light(first, position, bsdf.base.normal);
        let light = u32(chosen.x);
        @if(spots) {
            // Shadow rays to a spot light's patch bring its diffuse light.
            let per_area =
                patch_density(lights[light], position, outward) * f32(light - lighting.sun_count < lighting.spot_count);
            let per_angle = per_area * distance * distance / max(-dot(outward, ray.direction), 1e-6);
            bsdf.base.albedo = shading.bsdf.base.albedo * chance_weight(ray, AIMED_TRUST * per_angle);
        }
        let scattered = scattered_light(light, bsdf, position, outward, -ray.direction) * chosen.y;
        @if(!shadow_rays) radiance += scattered;
        @if(shadow_rays) if takes(&reservoir, luminance(scattered)) {
            radiance = scattered;
            shadowed = light;
        }
    }
    @if(shadow_rays) if reservoir.kept > 0.0 {
        radiance *= light_passage(shadowed, ray, point, outward) * (reservoir.total / reservoir.kept);
    }
    return radiance + shading.unlit * lighting.unlit_scale;
}

// What a hit sends back of the indirect light on it. `specular` is taken for diffuse. `ray` starts at the hit.
fn bounced_light(
    ray: WorldRay, bsdf: Bsdf, specular: vec3f, point: SurfacePoint, outward: vec3f, distance: f32,
) -> vec3f {
    var albedo = saturate(bsdf.base.albedo + specular);
    var from_side = ray;
    var side = outward;
    @if(layered) if max3(bsdf.back) > 0.0 {
        // A ray has one record, so it asks for one side's light.
        let chance = mean3(bsdf.back) / mean3(bsdf.back + albedo);
        let is_back = random() < chance;
        albedo = select(albedo / (1.0 - chance), bsdf.back / chance, is_back);
        side = select(outward, -outward, is_back);
        from_side.origin = select(ray.origin, point.position + side * point.clearance, is_back);
    }
    return albedo * further_bounces(from_side, side, distance);
}

// Sends a ray on from glass, and returns the factor on its light. A diffuse ray goes straight on, as shadow rays do.
fn leave_glass(
    ray: ptr<function, WorldRay>, whole: Shading, point: SurfacePoint, outward: vec3f, front: bool,
) -> vec3f {
    let to_eye = -(*ray).direction;
    var weight = whole.straight + glass_albedo(whole.bsdf, to_eye);
    var crosses = true;
    if (*ray).roughness >= 0.0 {
        var shading = whole;
        shading.bsdf = weighted(whole.bsdf, 0.0, 1.0, 1.0);
        let next = scatter_or_pass(shading, to_eye, outward, vec4f(random2(), random2()));
        weight = next.weight;
        crosses = next.crosses;
        (*ray).direction = next.direction;
        (*ray).roughness = max((*ray).roughness, next.roughness);
        (*ray).density *= f32(next.density == 0.0);
        (*ray).is_direct &= crosses;
    }
    (*ray).origin = point.position + outward * select(point.clearance, -point.clearance, crosses);
    if materials[point.material].thickness > 0.0 {
        (*ray).absorption = materials[point.material].absorption * f32(crosses == front);
    }
    return weight;
}

// The radiance and 1, or zero if the ray gave up. The cache holds no directions, so a ray reflects off shiny metal and
// goes on from glass, and ends on all else.
fn follow(first: WorldRay) -> vec4f {
    var ray = first;
    var radiance = vec3f(0.0);
    var throughput = vec3f(1.0);
    var reflections = 0u;
    var glass_hits = 0u;
    var travelled = 0.0;
    @if(textured) texel_jitter = fract(random() * vec3f(1.0, 61.0, 3721.0)) - vec3f(0.5, 0.5, 0.0);
    loop {
        let diffuse = ray.roughness < 0.0;
        let turns = select(GLOSSY_TURNS, DIFFUSE_TURNS, diffuse) >> min(reflections, MOST_REFLECTIONS);
        let mode = select(select(CLOSEST, FROM_CAMERA, ray.is_direct), BLURRED, diffuse);
        uv_widths = vec2f(0.0);
        let hit = trace_within(ray.origin, ray.direction, UNBOUNDED, mode, turns);
        if hit.row == GAVE_UP {
            return vec4f(radiance + throughput * unpack_rgb9e5(ray.guess), 1.0) * f32(reflections + glass_hits > 0u);
        }
        if hit.row == NONE {
            var sky = sky_radiance(ray.direction, sky_mip(max(ray.roughness, 0.0)));
            // Only layers send rays from the camera, and the other pass has no binding to spare for the background.
            @if(staged && !coarse_hits) sky = select(sky, background_light(ray.direction, sky), ray.is_direct);
            radiance += throughput * sky * chance_weight(ray, sky_density(ray.direction));
            break;
        }
        var point = surface_point(hit_corners(hit), hit.weights);
        let material = point.material;
        if !hit.front && !has_back(material) {
            break;
        }
        let outward = select(-point.flat_normal, point.flat_normal, hit.front);
        let to_eye = -ray.direction;
        travelled += hit.distance;
        ray.cone.x +=
            hit.distance * (ray.cone.y + select(CONE_PER_ALPHA * square(ray.roughness), DIFFUSE_CONE, diffuse));
        uv_widths = point.uv_scales * ray.cone.x * inverseSqrt(max(dot(outward, to_eye), 0.05));

        var front = hit.front;
        @if(glass) {
            let is_leaving = materials[material].thickness > 0.0 && !hit.front;
            throughput *= exp(-select(ray.absorption, materials[material].absorption, is_leaving) * hit.distance);
            if ray.is_direct {
                throughput *= disperse(material, random());
            } else if diffuse && is_leaving {
                // A ray that was not bent is not totally reflected either.
                point.attributes.normal = -point.attributes.normal;
                front = true;
            }
        }
        let shading = shade_material(material, point.attributes, front, to_eye);
        let surface = shading.bsdf.base;
        let specular = glossy_albedo(shading.bsdf, to_eye);
        var is_glass = false;
        @if(glass) is_glass = max3(shading.straight + shading.bsdf.glass) > 0.0;
        @if(tinted) stopped_by_self = select(vec3f(0.0), 1.0 - shading.straight - shading.bsdf.glass, is_glass);
        let shiny = luminance(specular) > SHINY_RATIO * luminance(surface.albedo) + SHINY_FLOOR
            && surface.roughness < MOST_SHINY_ROUGHNESS;
        let mirrors = !diffuse && max(ray.roughness, surface.roughness) < MIRROR_LIKE && max3(throughput) > FAINT;
        let reflects = shiny && reflections < select(MOST_REFLECTIONS, MOST_MIRRORINGS, mirrors);
        // Stepping back along the ray keeps a hit in a corner on this side of the other wall.
        ray.origin = point.position + (outward + to_eye) * point.clearance + to_eye * (1e-3 * hit.distance);

        // The ray's one record is saved for where it ends, unless much light comes from here. What glass reflects of a
        // diffuse ray is much like the light where that began.
        let taken_for_diffuse = select(specular, vec3f(0.0), select(reflects, !diffuse, is_glass));
        let albedo = surface.albedo + shading.bsdf.back;
        var bounced = (albedo + taken_for_diffuse) * unpack_rgb9e5(ray.guess) * chain.bounces;
        if !(is_glass || (reflects && mirrors)) || max3(albedo) > FAINT {
            bounced = bounced_light(ray, shading.bsdf, taken_for_diffuse, point, outward, hit.distance);
            ray.record = NO_RECORD;
        }

        // The screen knows the light better than the cache does, but not which part of it a shadow ray has brought.
        let aimed_at = ray.density > 0.0 && (max3(materials[material].emissive) > 0.0 || is_in_a_patch(point.position));
        // Its highlights are for the eye alone, and would be fireflies to a diffuse ray.
        let glints =
            diffuse && lighting.light_count > 0u && has_specular(surface) && surface.roughness < LEAST_HIT_ROUGHNESS.y;
        var is_whole_on_screen = !is_glass;
        @if(layered) is_whole_on_screen &= materials[material].layered == 0u;
        if !shiny && !aimed_at && !glints && is_whole_on_screen {
            let seen = radiance_on_screen(point.position, outward);
            if seen.a > 0.0 {
                radiance += throughput * seen.rgb;
                break;
            }
        }
        let shines = hit.front || materials[material].double_sided != 0u;
        let emitted = shading.emission * lighting.emissive_scale * f32(shines)
            * chance_weight(ray, AIMED_TRUST * emitter_density(point, to_eye, travelled));
        let direct = direct_light_at(ray, shading, point, outward, travelled);
        radiance += throughput * (emitted + direct + bounced);
        @if(glass) if is_glass {
            throughput *= leave_glass(&ray, shading, point, outward, hit.front);
            glass_hits++;
            if glass_hits == MOST_GLASS_HITS || max3(throughput) == 0.0 {
                radiance += throughput * unpack_rgb9e5(ray.guess);
                break;
            }
            continue;
        }
        if !reflects {
            break;
        }
        throughput *= specular;
        reflections++;
        ray.direction = sample_lobe(surface, to_eye, random2());
        ray.roughness = max(select(ray.roughness, 1.0, diffuse), surface.roughness);
        ray.density = 0.0;
        ray.is_direct = false;
    }
    return vec4f(radiance, 1.0);
}
