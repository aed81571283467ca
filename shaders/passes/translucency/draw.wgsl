// Shades blended and transmissive surfaces over scene colour.
//
// Core WebGPU blends by one alpha, which cannot tint. So a transmissive surface is drawn twice: `tinting` multiplies
// what is behind it, and then its own light is added.

import package::common::{
    brdf::{Surface, schlick},
    math::{normalize_or, square, storable},
    view::{depth_from_device, direction_to_eye, pixel_size, to_world, turn_to_world, view, view_position},
};
import package::passes::{
    blur::magnify::magnified,
    raster::{SOLID, Varyings, attributes_of, raster, surface_varyings, uv_motion},
    translucency::indirect::indirect_light,
};
import package::scene::{
    draw::VertexInput,
    lights::lighting,
    material::{material_base, material_coverage, material_opacity, material_transmission, materials, shade_material},
    shadows::{LEAST_LIT_ROUGHNESS, shadowed_light},
    textures::begin_texturing,
};

struct Backdrop {
    // The pixels across a texel of each level.
    texel_widths: vec3f,
}

// The opaque scene, ever more blurred.
var<uniform> backdrop: Backdrop;
var backdrop_fine: texture_2d<f32>;
var backdrop_medium: texture_2d<f32>;
var backdrop_coarse: texture_2d<f32>;

// The width of the blur behind the roughest glass, as a share of the view's height.
const WIDEST_BLUR = 0.15;

struct Targets {
    @location(0) color: vec4f,
    @location(1) motion: vec4f,
}

// The weights of the sharp picture and of the three backdrops. As KHR_materials_ior has it, an index of 1 blurs nothing.
fn blur_weights(material: u32, roughness: f32) -> vec4f {
    @if(!frosted) return vec4f(1.0, 0.0, 0.0, 0.0);
    @if(frosted) {
        let root = min(sqrt(materials[material].dielectric_f0), 0.5);
        let width = square(roughness) * saturate(4.0 * root / (1.0 - root)) * WIDEST_BLUR * f32(view.size.y);
        let finer = vec3f(0.0, backdrop.texel_widths.xy);
        let passed = saturate((width - finer) / (backdrop.texel_widths - finer));
        return vec4f(1.0, passed) - vec4f(passed, 0.0);
    }
}

fn blurred_backdrop(pixel: vec2f, weights: vec3f) -> vec3f {
    @if(!frosted) return vec3f(0.0);
    @if(frosted) return magnified(backdrop_fine, pixel / backdrop.texel_widths.x) * weights.x
        + magnified(backdrop_medium, pixel / backdrop.texel_widths.y) * weights.y
        + magnified(backdrop_coarse, pixel / backdrop.texel_widths.z) * weights.z;
}

fn punctual_light(surface: Surface, position: vec3f, flat_normal: vec3f, to_eye: vec3f) -> vec3f {
    var lit = surface;
    lit.roughness = max(surface.roughness, LEAST_LIT_ROUGHNESS);
    var radiance = vec3f(0.0);
    for (var light = 0u; light < lighting.light_count; light++) {
        radiance += shadowed_light(light, lit, position, flat_normal, to_eye);
    }
    return radiance;
}

@vertex
fn vertex_main(input: VertexInput) -> Varyings {
    return surface_varyings(input);
}

@fragment
fn fragment_main(input: Varyings, @builtin(front_facing) front: bool) -> Targets {
    begin_texturing(input.uv, raster.mip_bias);
    let in_view = view_position(input.clip.xy, depth_from_device(input.clip.z));
    let to_eye = turn_to_world(direction_to_eye(in_view));
    let across = cross(dpdy(in_view) / pixel_size(-in_view.z), dpdx(in_view) / pixel_size(-in_view.z));
    let shading = shade_material(input.material, attributes_of(input), front, to_eye);
    let coverage = material_coverage(input.material, material_base(input.material, input.uv, input.color).a);
    let transmission = material_transmission(input.material, input.uv);
    let opacity = material_opacity(input.material, input.uv, input.color);
    if coverage == 0.0 || opacity >= SOLID {
        discard;
    }

    // Transmission takes its share of the diffuse light. The specular layer stays, and passes less at a slant.
    var surface = shading.surface;
    let transmitted = surface.albedo * transmission * (1.0 - surface.f90 * schlick(dot(surface.normal, to_eye)));
    surface.albedo *= 1.0 - transmission;
    let blur = blur_weights(input.material, surface.roughness);
    @if(tinting) return Targets(vec4f(mix(vec3f(1.0), transmitted * blur.x, coverage), 1.0), vec4f(1.0));

    @if(!tinting) {
        let flat_normal = normalize_or(turn_to_world(across), surface.normal);
        let radiance = shading.emission * lighting.emissive_scale + shading.unlit * lighting.unlit_scale
            + punctual_light(surface, to_world(in_view), flat_normal, to_eye)
            + indirect_light(input.clip.xy, surface, to_eye)
            + transmitted * blurred_backdrop(input.clip.xy, blur.yzw);
        // TAA can follow one layer only: the one that shows most.
        let leads = opacity > 0.5 && materials[input.material].transmission == 0.0;
        return Targets(vec4f(storable(radiance), 1.0) * coverage, vec4f(uv_motion(input), 0.0, 1.0) * f32(leads));
    }
}
