// Writes the floor into the GBuffer.

import package::common::view::{
    camera_motion, direction_to_eye, to_world, turn_to_world, view, view_position,
};
import package::scene::floor::{MISSES_FLOOR, floor_distance, floor_surface};

// As in `passes/gbuffer.wgsl`.
struct Targets {
    @location(0) albedo: vec4f,
    @location(1) specular: vec4f,
    @location(2) normal: vec4f,
    @location(3) motion: vec2f,
    @location(4) emission: u32,
    @builtin(frag_depth) depth: f32,
}

@vertex
fn vertex_main(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(corner & 1u, corner >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn fragment_main(@builtin(position) point: vec4f) -> Targets {
    let start = view_position(point.xy, view.near);
    let along = -direction_to_eye(view_position(point.xy, 1.0));
    let distance = floor_distance(to_world(start), turn_to_world(along));
    if distance == MISSES_FLOOR {
        discard;
    }
    let position = start + along * distance;
    let clip = view.clip_from_view * vec4f(position, 1.0);
    if clip.z <= 0.0 {
        discard;
    }
    let surface = floor_surface();
    return Targets(
        vec4f(surface.albedo, 1.0),
        vec4f(surface.f0, surface.f90),
        vec4f(surface.normal, surface.roughness),
        clamp(camera_motion(point.xy, position) / vec2f(view.size), vec2f(-2.0), vec2f(2.0)),
        0u,
        clip.z / clip.w,
    );
}
