// Lights the layers, and adds each by how much of it shows. The one that the plan chose leaves the pixel's ray.

import package::common::{
    math::{max3, mean3, storable},
    view::{pixel_along, pixel_size, to_world, turn_to_view, view},
};
import package::gi::layers::rays::{
    DIFFUSE, GLOSSY, LayerRay, NO_SOLID, REFRACTED, layer_plan, pack_ray, planned_kind, ray_noise,
};
import package::passes::{
    layers::{
        layer::{Layer, layer_at},
        list::{LINK_MASK, shown_at, shown_at_all, shown_lit, shown_straight},
        texels::{Bend, Lead, pack_bend, pack_lead},
    },
    raster::{Varyings, own_radiance, surface_varyings, uv_motion},
};
import package::scene::{
    bsdf::lobes::{Bsdf, glossy_albedos, roughened, scatter, weighted},
    draw::VertexInput,
    lights::lighting,
    material::{absorbed_over, material_thickness, materials},
    shading::{disperse, ray_channel, refractive_index},
    shadows::{LEAST_LIT_ROUGHNESS, scattered_light, stopped_by_self},
};

var new_rays: texture_storage_2d<rgba32uint, write>;
var new_leads: texture_storage_2d<rgba32uint, write>;
var new_bends: texture_storage_2d<rg32uint, write>;

// A ray starts this many pixels' widths off its surface, clear of the rasteriser's rounding.
const START_PIXELS = 0.03;
// A coat sets the filter's width unless it has under this share of the glossy light.
const FAINT_COAT = 0.02;

struct Targets {
    // Direct light, and in alpha what the layers stop.
    @location(0) direct: vec4f,
    // The weights of the diffuse light, and in alpha of the glossy light.
    @location(1) weights: vec4f,
    @location(2) motion: vec4f,
    // The direct light of the layers behind the one that refracts.
    @if(bends_screen) @location(3) behind: vec4f,
}

fn punctual_light(layer: Layer) -> vec3f {
    var bsdf = roughened(layer.shading.bsdf, LEAST_LIT_ROUGHNESS);
    // A solid's far face has the say on where a light appears.
    bsdf.glass *= f32(bsdf.eta == 1.0);
    stopped_by_self = 1.0 - layer.straight - layer.refracted;
    var radiance = vec3f(0.0);
    for (var light = 0u; light < lighting.light_count; light++) {
        radiance += scattered_light(light, bsdf, to_world(layer.in_view), layer.outward, layer.to_eye);
    }
    return radiance;
}

fn ray_from(layer: Layer, material: u32, kind: u32, pixel: vec2u) -> LayerRay {
    let u = ray_noise(pixel);
    var bsdf = layer.shading.bsdf;
    var ray = LayerRay(-layer.in_view.z, bsdf.base.normal, vec3f(1.0), NO_SOLID, 1.0, 0u);
    var crosses: bool;
    if kind == DIFFUSE {
        let albedo = bsdf.base.albedo + bsdf.back;
        let chance = mean3(bsdf.back) / mean3(albedo);
        crosses = u.w < chance;
        ray.direction *= select(1.0, -1.0, crosses);
        let own = select(bsdf.base.albedo / (1.0 - chance), bsdf.back / chance, crosses);
        ray.gain = select(vec3f(1.0), own / albedo, albedo > vec3f(0.0));
    } else {
        var weight = vec3f(mean3(layer.glossy));
        @if(glass) if kind == REFRACTED && bsdf.eta > 1.0 {
            ray.gain = disperse(material, f32((pixel.x + 2u * pixel.y + view.frame) % 3u) / 3.0 + 0.1);
            ray.channel = ray_channel;
            ray.solid = material;
            bsdf.eta = refractive_index(material);
        }
        weight = select(weight, layer.refracted, kind == REFRACTED) / layer.coverage;
        let next =
            scatter(weighted(bsdf, 0.0, f32(kind == GLOSSY), f32(kind == REFRACTED)), layer.to_eye, layer.outward, u);
        ray.gain *= select(vec3f(1.0), next.weight / weight, weight > vec3f(0.0));
        ray.direction = next.direction;
        ray.roughness = next.roughness;
        crosses = next.crosses;
    }
    let lift = START_PIXELS * pixel_size(ray.depth) + 2e-6 * (ray.depth + max3(abs(to_world(layer.in_view))));
    ray.depth += select(-lift, lift, crosses) / max(dot(layer.outward, layer.to_eye), 0.05);
    ray.gain = storable(ray.gain);
    return ray;
}

// As KHR_materials_ior has it, a solid whose index is near 1 blurs little.
fn refracted_roughness(bsdf: Bsdf) -> f32 {
    return bsdf.base.roughness * sqrt(select(saturate(abs(bsdf.eta - 1.0)), 1.0, bsdf.eta == 1.0));
}

fn lead_of(layer: Layer, motion: vec2f) -> Lead {
    let bsdf = layer.shading.bsdf;
    let lobes = vec3f(1.0) * glossy_albedos(bsdf, layer.to_eye);
    let is_coat =
        lobes.y > FAINT_COAT * dot(lobes, vec3f(1.0)) && (lobes.x == 0.0 || bsdf.coat.alpha.x < bsdf.facets.alpha.y);
    let roughness = select(select(1.0, bsdf.base.roughness, lobes.x > 0.0), sqrt(bsdf.coat.alpha.x), is_coat);
    let normal = select(bsdf.base.normal, bsdf.coat.basis[2], is_coat);
    return Lead(-layer.in_view.z, turn_to_view(normal), motion, vec2f(roughness, refracted_roughness(bsdf)));
}

// The screen is read where the ray would leave a solid of the material's thickness.
@if(glass)
fn bend_of(layer: Layer, input: Varyings) -> Bend {
    let bsdf = layer.shading.bsdf;
    let way = material_thickness(input.material, input.uv) * input.scale;
    let exit = layer.in_view + turn_to_view(refract(-layer.to_eye, bsdf.base.normal, 1.0 / bsdf.eta)) * way;
    let tint = select(bsdf.glass * absorbed_over(input.material, way), vec3f(1.0), bsdf.eta == 1.0);
    let offset = select(pixel_along(view.rays, exit) - input.clip.xy, vec2f(0.0), way == 0.0 || exit.z >= 0.0);
    return Bend(offset, tint, refracted_roughness(bsdf));
}

@vertex
fn vertex_main(input: VertexInput, @builtin(instance_index) item: u32) -> Varyings {
    return surface_varyings(input, item);
}

@fragment
fn fragment_main(input: Varyings, @builtin(front_facing) front: bool) -> Targets {
    let layer = layer_at(input, front);
    var targets: Targets;
    if !layer.exists {
        return targets;
    }
    let pixel = vec2u(input.clip.xy);
    let plan = textureLoad(layer_plan, pixel, 0);
    let is_chosen = plan.xyz == vec3u(bitcast<u32>(input.clip.z));
    let motion = uv_motion(input);
    @if(lit) if is_chosen.x {
        textureStore(new_rays, pixel, pack_ray(ray_from(layer, input.material, planned_kind(plan), pixel)));
    }
    @if(lit) if is_chosen.y {
        textureStore(new_leads, pixel, pack_lead(lead_of(layer, motion)));
    }
    @if(bends_screen && glass) if is_chosen.z {
        textureStore(new_bends, pixel, pack_bend(bend_of(layer, input)));
    }

    let shown = shown_at(plan.w & LINK_MASK, input.clip.z, input.material & 255u, bitcast<f32>(plan.z));
    if max3(shown_lit(shown)) == 0.0 {
        return targets;
    }
    let radiance = storable(own_radiance(layer.shading) + punctual_light(layer)) * layer.coverage;
    let stopped = 1.0 - layer.straight - layer.refracted;
    targets.direct = vec4f(radiance * shown_straight(shown), mean3(stopped * shown_at_all(shown)));
    targets.weights = vec4f(layer.diffuse * shown_lit(shown), mean3(layer.glossy) * mean3(shown_lit(shown)));
    @if(bends_screen) targets.behind = vec4f(radiance * shown.after * f32(shown.refracted > 0.0), 0.0);
    // TAA can follow one layer only: one that hides most of what is behind it, or bends it.
    let hidden = stopped + layer.refracted * f32(layer.shading.bsdf.eta != 1.0);
    let is_pane = materials[input.material].transmission > 0.0 && layer.shading.bsdf.eta == 1.0;
    targets.motion = vec4f(motion, 0.0, 1.0) * f32(mean3(hidden * shown_straight(shown)) > 0.5 && !is_pane);
    return targets;
}
