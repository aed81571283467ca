// Reads the GBuffer. Pixels count from the view's corner and are clamped to the view.

import package::common::{
    brdf::Surface,
    math::{facing, is_finite, max3},
    packing::octahedron_point,
    view::{camera_motion, depth_from_device, turn_to_view, view},
};
@if(host_decoder) import package::host::decoder::host_surface;

var gbuffer_depth: texture_2d<f32>;
var gbuffer_normal: texture_2d<f32>;
var gbuffer_albedo: texture_2d<f32>;
var gbuffer_specular: texture_2d<f32>;
@if(has_motion) var gbuffer_motion: texture_2d<f32>;

// How a host engine's GBuffer differs from the renderer's own.
struct HostPacking {
    // Each picks one channel by a dot product.
    roughness_channel: vec4f,
    metallic_channel: vec4f,
    motion_scale: vec2f,
    // The rest are 1 or 0.
    unsigned_normals: u32,
    octahedral_normals: u32,
    view_space_normals: u32,
    // `gbuffer_albedo` is base colour and `gbuffer_specular` holds metalness.
    metallic: u32,
    f90_in_alpha: u32,
}

@if(host_packing) var<uniform> gbuffer_packing: HostPacking;
@if(host_packing) var gbuffer_roughness: texture_2d<f32>;

const HOST_DIELECTRIC_F0 = 0.04;
// No material has an F0 under 1 / this, so less stands for a specular lobe that is occluded or absent.
const HOST_F90_PER_F0 = 50.0;

fn gbuffer_texel(pixel: vec2i) -> vec2u {
    return view.origin + vec2u(clamp(pixel, vec2i(0), vec2i(view.size) - 1));
}

fn load_device_depth(pixel: vec2i) -> f32 {
    return textureLoad(gbuffer_depth, gbuffer_texel(pixel), 0).x;
}

fn load_depth(pixel: vec2i) -> f32 {
    return depth_from_device(load_device_depth(pixel));
}

fn roughness_or_matte(roughness: f32) -> f32 {
    return select(1.0, saturate(roughness), is_finite(vec3f(roughness)));
}

// The other channels may hold anything, NaN included.
fn host_channel(texel: vec4f, channel: vec4f) -> f32 {
    return dot(select(vec4f(0.0), texel, channel != vec4f(0.0)), channel);
}

@if(host_decoder)
fn load_surface(pixel: vec2i, to_eye: vec3f) -> Surface {
    let host = host_surface(gbuffer_texel(pixel));
    let f90 = saturate(HOST_F90_PER_F0 * max3(host.f0));
    let normal = facing(turn_to_view(host.normal), to_eye);
    return Surface(normal, roughness_or_matte(host.roughness), host.albedo, host.f0, f90);
}

@if(host_packing && !host_decoder)
fn load_surface(pixel: vec2i, to_eye: vec3f) -> Surface {
    let texel = gbuffer_texel(pixel);
    let host = gbuffer_packing;
    var normal = textureLoad(gbuffer_normal, texel, 0).xyz;
    normal = select(normal, normal * 2.0 - 1.0, host.unsigned_normals != 0u);
    normal = select(normal, normalize(octahedron_point(normal.xy)), host.octahedral_normals != 0u);
    normal = select(turn_to_view(normal), normal, host.view_space_normals != 0u);
    let roughness = host_channel(textureLoad(gbuffer_roughness, texel, 0), host.roughness_channel);

    let color = textureLoad(gbuffer_albedo, texel, 0).rgb;
    let specular = textureLoad(gbuffer_specular, texel, 0);
    let metalness = saturate(host_channel(specular, host.metallic_channel));
    let albedo = select(color, color * ((1.0 - metalness) * (1.0 - HOST_DIELECTRIC_F0)), host.metallic != 0u);
    let f0 = select(specular.rgb, mix(vec3f(HOST_DIELECTRIC_F0), color, metalness), host.metallic != 0u);
    let f90 = select(saturate(HOST_F90_PER_F0 * max3(f0)), specular.a, host.f90_in_alpha != 0u);
    return Surface(facing(normal, to_eye), roughness_or_matte(roughness), albedo, f0, f90);
}

// The surface with its normal in view space. `to_eye` also stands in for a normal that is zero or not finite.
@if(!host_packing && !host_decoder)
fn load_surface(pixel: vec2i, to_eye: vec3f) -> Surface {
    let texel = gbuffer_texel(pixel);
    let normal = textureLoad(gbuffer_normal, texel, 0);
    let specular = textureLoad(gbuffer_specular, texel, 0);
    let albedo = textureLoad(gbuffer_albedo, texel, 0).rgb;
    return Surface(
        facing(turn_to_view(normal.xyz), to_eye), roughness_or_matte(normal.w), albedo, specular.rgb, specular.a,
    );
}

// In the renderer's own GBuffer, the occlusion map of a surface that reflects anything.
fn load_albedo_alpha(pixel: vec2i) -> f32 {
    return textureLoad(gbuffer_albedo, gbuffer_texel(pixel), 0).a;
}

// How many pixels back the surface at `pixel` was in the last frame, jitter aside.
fn load_motion(pixel: vec2i, position: vec3f) -> vec2f {
    @if(has_motion) {
        var motion = textureLoad(gbuffer_motion, gbuffer_texel(pixel), 0).xy;
        @if(host_packing) motion *= gbuffer_packing.motion_scale;
        return select(vec2f(2.0), motion, is_finite(motion.xyy)) * vec2f(view.size);
    }
    @if(!has_motion) return camera_motion(vec2f(pixel) + 0.5, position);
}
