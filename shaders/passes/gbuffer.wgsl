// Writes the GBuffer.

import package::common::{math::storable, packing::pack_rgb9e5, view::{direction_to_eye, turn_to_world, view, view_position}};
import package::scene::{
    draw::{VertexInput, draw_vertex},
    lights::lighting,
    material::{material_opacity, shade_material},
    textures::mip_bias,
    vertex::Attributes,
};

struct Params {
    // Both without jitter.
    clip_from_world: mat4x4f,
    previous_clip_from_world: mat4x4f,
    mip_bias: f32,
}

var<uniform> params: Params;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) normal: vec3f,
    @location(1) tangent: vec4f,
    @location(2) uv: vec4f,
    @location(3) color: vec4f,
    // Clip-space X, Y and W: now, and the change since last frame.
    @location(4) now: vec3f,
    @location(5) change: vec3f,
    @location(6) @interpolate(flat) material: u32,
}

struct Targets {
    @location(0) albedo: vec4f,
    @location(1) specular: vec4f,
    @location(2) normal: vec4f,
    @location(3) motion: vec2f,
    @location(4) emission: u32,
}

@vertex
fn vertex_main(input: VertexInput) -> Varyings {
    let drawn = draw_vertex(input);
    let point = drawn.vertex.attributes;
    let now = (params.clip_from_world * vec4f(drawn.vertex.position, 1.0)).xyw;
    let before = (params.previous_clip_from_world * vec4f(drawn.vertex.previous, 1.0)).xyw;
    return Varyings(drawn.clip, point.normal, point.tangent, point.uv, point.color, now, before - now, drawn.material);
}

// Far outside the view for a point that was behind the camera.
fn uv_motion(now: vec3f, change: vec3f) -> vec2f {
    let divisor = now.z + change.z;
    let motion = (change.xy - now.xy * (change.z / now.z)) / divisor * vec2f(0.5, -0.5);
    return select(vec2f(2.0), clamp(motion, vec2f(-2.0), vec2f(2.0)), divisor > 0.0);
}

@fragment
fn fragment_main(input: Varyings, @builtin(front_facing) front: bool) -> Targets {
    mip_bias = params.mip_bias;
    let to_eye = turn_to_world(direction_to_eye(view_position(input.clip.xy, 1.0)));
    let shading = shade_material(input.material, Attributes(input.normal, input.tangent, input.uv, input.color), front, to_eye);
    @if(holes) if material_opacity(input.material, input.uv, input.color) == 0.0 {
        discard;
    }
    let surface = shading.surface;
    return Targets(
        vec4f(surface.albedo, 1.0),
        vec4f(surface.f0, surface.f90),
        vec4f(surface.normal, surface.roughness),
        uv_motion(input.now, input.change),
        pack_rgb9e5(storable(shading.emission * lighting.emissive_scale + shading.unlit * lighting.unlit_scale)),
    );
}
