// Writes the GBuffer.

import package::common::{
    math::{finite_or_black, max3},
    packing::pack_rgb9e5,
    view::{direction_to_eye, turn_to_world, view, view_position},
};
import package::passes::raster::{Varyings, attributes_of, own_radiance, raster, surface_varyings, uv_motion};
import package::scene::{
    draw::VertexInput,
    material::{OCCLUSION, SOLID, has_map, material_opacity, material_texel, materials},
    shading::{is_unlit, shade_material},
    textures::{begin_texturing, uv_steps},
};

// Less than this may be stored as 0.
const LEAST_REFLECTANCE = 1.0 / 255.0;
// In heights of the view: about as wide as the GI's search for near occluders.
const OCCLUSION_WIDTH = 0.15;

struct Targets {
    @location(0) albedo: vec4f,
    @location(1) specular: vec4f,
    @location(2) normal: vec4f,
    @location(3) motion: vec2f,
    @location(4) emission: u32,
}

// An occlusion map over its own wider mean. What is as wide as that, the GI finds from the geometry.
fn occlusion_detail(material: u32, uv: vec4f) -> f32 {
    if !has_map(material, OCCLUSION) {
        return 1.0;
    }
    let fine = material_texel(material, OCCLUSION, uv).r;
    let steps = uv_steps;
    uv_steps *= OCCLUSION_WIDTH * f32(view.size.y) * exp2(-raster.mip_bias);
    let both =
        mix(vec2f(1.0), vec2f(fine, material_texel(material, OCCLUSION, uv).r), materials[material].occlusion_strength);
    uv_steps = steps;
    return saturate((both.x + 1e-3) / (both.y + 1e-3));
}

// Albedo's alpha is the occlusion map. Where nothing is reflected it is free, and holds what `scene_alpha` in
// `passes/direct.wgsl` reads.
fn albedo_alpha(input: Varyings, reflects: bool) -> f32 {
    if reflects {
        return occlusion_detail(input.material, input.uv);
    }
    @if(hairline) const UNLIT_MARK = 0.0;
    @if(!hairline) const UNLIT_MARK = 0.5;
    return select(1.0, UNLIT_MARK, is_unlit(input.material, attributes_of(input)));
}

@vertex
fn vertex_main(input: VertexInput, @builtin(instance_index) item: u32) -> Varyings {
    return surface_varyings(input, item);
}

@fragment
fn fragment_main(input: Varyings, @builtin(front_facing) front: bool) -> Targets {
    begin_texturing(input.uv, raster.mip_bias);
    let to_eye = turn_to_world(direction_to_eye(view_position(input.clip.xy, 1.0)));
    let shading = shade_material(input.material, attributes_of(input), front, to_eye);
    @if(holes) if material_opacity(input.material, input.uv, input.color) < SOLID {
        discard;
    }
    let surface = shading.bsdf.base;
    return Targets(
        vec4f(surface.albedo, albedo_alpha(input, max3(surface.albedo) + surface.f90 > LEAST_REFLECTANCE)),
        vec4f(surface.f0, surface.f90),
        vec4f(surface.normal, surface.roughness),
        uv_motion(input),
        pack_rgb9e5(finite_or_black(own_radiance(shading))),
    );
}
