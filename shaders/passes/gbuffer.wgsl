// Writes the GBuffer.

import package::common::{math::finite_or_black, packing::pack_rgb9e5, view::{direction_to_eye, turn_to_world, view_position}};
import package::passes::raster::{SOLID, Varyings, attributes_of, raster, surface_varyings, uv_motion};
import package::scene::{
    draw::VertexInput,
    lights::lighting,
    material::{material_opacity, shade_material},
    textures::begin_texturing,
};

struct Targets {
    @location(0) albedo: vec4f,
    @location(1) specular: vec4f,
    @location(2) normal: vec4f,
    @location(3) motion: vec2f,
    @location(4) emission: u32,
}

@vertex
fn vertex_main(input: VertexInput) -> Varyings {
    return surface_varyings(input);
}

@fragment
fn fragment_main(input: Varyings, @builtin(front_facing) front: bool) -> Targets {
    begin_texturing(input.uv, raster.mip_bias);
    let to_eye = turn_to_world(direction_to_eye(view_position(input.clip.xy, 1.0)));
    let shading = shade_material(input.material, attributes_of(input), front, to_eye);
    @if(holes) if material_opacity(input.material, input.uv, input.color) < SOLID {
        discard;
    }
    let surface = shading.surface;
    return Targets(
        vec4f(surface.albedo, 1.0),
        vec4f(surface.f0, surface.f90),
        vec4f(surface.normal, surface.roughness),
        uv_motion(input),
        pack_rgb9e5(finite_or_black(shading.emission * lighting.emissive_scale + shading.unlit * lighting.unlit_scale)),
    );
}
