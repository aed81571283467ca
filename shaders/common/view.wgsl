// The camera. View space looks down -Z, and "depth" is the distance along that axis unless it is called device depth.
// Pixel coordinates count from the view's own top left corner, so the first pixel's centre is (0.5, 0.5).

import package::common::math::rotation_of;

struct View {
    world_from_view: mat4x4f,
    view_from_world: mat4x4f,
    // To last frame's view space.
    previous_from_view: mat4x4f,
    // With jitter.
    clip_from_view: mat4x4f,
    // Scale and offset from pixel coordinates to view-space XY: at depth 1, or at any depth if orthographic.
    rays: vec4f,
    previous_rays: vec4f,
    depth_terms: vec4f,
    // The view's rectangle in the GBuffer.
    origin: vec2u,
    size: vec2u,
    jitter: vec2f,
    previous_jitter: vec2f,
    near: f32,
    // The device depth of the far plane.
    sky_depth: f32,
    pre_exposure: f32,
    // Multiplies last frame's light to give this frame's pre-exposure.
    history_exposure: f32,
    frame: u32,
}

var<uniform> view: View;

@if(orthographic) const PERSPECTIVE = false;
@if(!orthographic) const PERSPECTIVE = true;

// The depth of the sky: far, yet small enough to square.
const SKY = 1e15;

fn is_sky(depth: f32) -> bool {
    return depth >= 0.5 * SKY;
}

// For a device depth that was computed, and not read from a texture.
fn depth_of_projected(device: f32) -> f32 {
    let terms = view.depth_terms;
    return (terms.x * device + terms.y) / (terms.z * device + terms.w);
}

// A device depth that is NaN or out of range counts as sky.
fn depth_from_device(device: f32) -> f32 {
    let valid = bitcast<u32>(device) <= bitcast<u32>(1.0) && device != view.sky_depth;
    return select(SKY, clamp(depth_of_projected(device), 1e-15, SKY), valid);
}

// Clip space's W at a depth.
fn divisor_at(depth: f32) -> f32 {
    return select(1.0, depth, PERSPECTIVE);
}

fn position_along(rays: vec4f, pixel: vec2f, depth: f32) -> vec3f {
    return vec3f((pixel * rays.xy + rays.zw) * divisor_at(depth), -depth);
}

fn view_position(pixel: vec2f, depth: f32) -> vec3f {
    return position_along(view.rays, pixel, depth);
}

fn pixel_along(rays: vec4f, position: vec3f) -> vec2f {
    return (position.xy / divisor_at(-position.z) - rays.zw) / rays.xy;
}

fn direction_to_eye(position: vec3f) -> vec3f {
    return select(vec3f(0.0, 0.0, 1.0), normalize(-position), PERSPECTIVE);
}

// The world size of a pixel at a depth.
fn pixel_size(depth: f32) -> f32 {
    return abs(view.rays.y) * divisor_at(depth);
}

// That size, and how fast it grows with depth.
fn pixel_cone(depth: f32) -> vec2f {
    return vec2f(pixel_size(depth), select(0.0, pixel_size(1.0), PERSPECTIVE));
}

// The world size of the view's height at a depth. Tolerances are shares of it, so that none assumes metres.
fn view_height(depth: f32) -> f32 {
    return pixel_size(depth) * f32(view.size.y);
}

fn is_in_view(pixel: vec2f) -> bool {
    return all(pixel >= vec2f(0.0)) && all(pixel < vec2f(view.size));
}

fn to_world(position: vec3f) -> vec3f {
    return (view.world_from_view * vec4f(position, 1.0)).xyz;
}

fn turn_to_world(direction: vec3f) -> vec3f {
    return rotation_of(view.world_from_view) * direction;
}

fn turn_to_view(direction: vec3f) -> vec3f {
    return rotation_of(view.view_from_world) * direction;
}

// Where a point that has not moved was in last frame's view space.
fn previous_position(position: vec3f) -> vec3f {
    return (view.previous_from_view * vec4f(position, 1.0)).xyz;
}

// How many pixels back a point that has not moved was, jitter aside.
fn camera_motion(pixel: vec2f, position: vec3f) -> vec2f {
    return pixel_along(view.previous_rays, previous_position(position)) + view.previous_jitter - pixel - view.jitter;
}
