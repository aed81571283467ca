// Reads the GBuffer. Pixels count from the view's corner and are clamped to the view.

import package::common::{
    brdf::Surface,
    math::{facing, is_finite},
    view::{camera_motion, depth_from_device, turn_to_view, view},
};

var gbuffer_depth: texture_2d<f32>;
var gbuffer_normal: texture_2d<f32>;
var gbuffer_albedo: texture_2d<f32>;
var gbuffer_specular: texture_2d<f32>;
@if(has_motion) var gbuffer_motion: texture_2d<f32>;

fn gbuffer_texel(pixel: vec2i) -> vec2u {
    return view.origin + vec2u(clamp(pixel, vec2i(0), vec2i(view.size) - 1));
}

fn load_device_depth(pixel: vec2i) -> f32 {
    return textureLoad(gbuffer_depth, gbuffer_texel(pixel), 0).x;
}

fn load_depth(pixel: vec2i) -> f32 {
    return depth_from_device(load_device_depth(pixel));
}

// The surface with its normal in view space. `to_eye` also stands in for a normal that is zero or not finite.
fn load_surface(pixel: vec2i, to_eye: vec3f) -> Surface {
    let texel = gbuffer_texel(pixel);
    let normal = textureLoad(gbuffer_normal, texel, 0);
    let specular = textureLoad(gbuffer_specular, texel, 0);
    let albedo = textureLoad(gbuffer_albedo, texel, 0).rgb;
    let roughness = select(1.0, saturate(normal.w), is_finite(normal.www));
    return Surface(facing(turn_to_view(normal.xyz), to_eye), roughness, albedo, specular.rgb, specular.a);
}

// How many pixels back the surface at `pixel` was in the last frame, jitter aside.
fn load_motion(pixel: vec2i, position: vec3f) -> vec2f {
    @if(has_motion) {
        let motion = textureLoad(gbuffer_motion, gbuffer_texel(pixel), 0).xy;
        return select(vec2f(2.0), motion, is_finite(motion.xyy)) * vec2f(view.size);
    }
    @if(!has_motion) return camera_motion(vec2f(pixel) + 0.5, position);
}
