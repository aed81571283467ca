// A fragment as a layer over the opaque scene: all of a translucent surface, or the lobes of a solid one that the
// GBuffer cannot hold.

import package::common::{
    math::{max3, normalize_or},
    view::{depth_from_device, direction_to_eye, pixel_size, turn_to_world, view_position},
};
import package::passes::raster::{Varyings, attributes_of, raster};
import package::scene::{
    bsdf::lobes::{glass_albedo, glossy_albedo},
    material::{SOLID, material_coverage, material_opacity},
    shading::{Shading, shade_material},
    textures::begin_texturing,
};

struct Layer {
    shading: Shading,
    coverage: f32,
    in_view: vec3f,
    to_eye: vec3f,
    // The triangle's normal on the eye's side.
    outward: vec3f,
    // Times the coverage: what it lets straight through, refracts, and reflects diffusely and glossily.
    straight: vec3f,
    refracted: vec3f,
    diffuse: vec3f,
    glossy: vec3f,
    exists: bool,
}

// A fragment shader calls this first.
fn layer_at(input: Varyings, front: bool) -> Layer {
    begin_texturing(input.uv, raster.mip_bias);
    var layer: Layer;
    layer.in_view = view_position(input.clip.xy, depth_from_device(input.clip.z));
    layer.to_eye = turn_to_world(direction_to_eye(layer.in_view));
    let per_pixel = 1.0 / pixel_size(-layer.in_view.z);
    let across = cross(dpdy(layer.in_view) * per_pixel, dpdx(layer.in_view) * per_pixel);
    var shading = shade_material(input.material, attributes_of(input), front, layer.to_eye);
    @if(!hairline) layer.outward = normalize_or(turn_to_world(across), shading.bsdf.base.normal);
    @if(hairline) layer.outward = shading.bsdf.base.normal;

    layer.coverage = material_coverage(input.material, input.uv, input.color);
    layer.straight = mix(vec3f(1.0), shading.straight, layer.coverage);
    let is_solid = material_opacity(input.material, input.uv, input.color) >= SOLID;
    if is_solid {
        layer.coverage = 1.0;
        layer.straight = vec3f(1.0);
        shading.emission = vec3f(0.0);
        shading.unlit = vec3f(0.0);
        shading.bsdf.glass = vec3f(0.0);
        shading.bsdf.base.albedo = vec3f(0.0);
        shading.bsdf.base.f0 = vec3f(0.0);
        shading.bsdf.base.f90 = 0.0;
    }
    layer.shading = shading;
    layer.refracted = glass_albedo(shading.bsdf, layer.to_eye) * layer.coverage;
    layer.diffuse = (shading.bsdf.base.albedo + shading.bsdf.back) * layer.coverage;
    layer.glossy = glossy_albedo(shading.bsdf, layer.to_eye) * layer.coverage;
    layer.exists = select(layer.coverage, max3(layer.diffuse + layer.glossy), is_solid) > 0.0;
    return layer;
}
