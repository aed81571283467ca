// The 2.5D DDA: a ray is projected once, and is then a straight line in pixels and device depth.

import package::common::view::view;

struct ScreenRay {
    // Pixel coordinates and device depth at the start, and their change to the end.
    start: vec3f,
    delta: vec3f,
    // Clip space's W at both ends.
    divisors: vec2f,
    // The length in view space, after clipping.
    reach: f32,
}

fn project_to_screen(position: vec3f) -> vec4f {
    let clip = view.clip_from_view * vec4f(position, 1.0);
    let device = clip.xyz / clip.w;
    return vec4f((device.xy * vec2f(0.5, -0.5) + 0.5) * vec2f(view.size), device.z, clip.w);
}

// Shortens a ray that would cross the near plane, beyond which its projection turns inside out.
fn reach_before_near_plane(origin: vec3f, direction: vec3f, reach: f32) -> f32 {
    return select(reach, clamp((-origin.z - view.near * 1.001) / direction.z, 0.0, reach), direction.z > 1e-8);
}

fn screen_ray(origin: vec3f, direction: vec3f, reach: f32) -> ScreenRay {
    let clipped = reach_before_near_plane(origin, direction, reach);
    let start = project_to_screen(origin);
    let end = project_to_screen(origin + direction * clipped);
    return ScreenRay(start.xyz, end.xyz - start.xyz, vec2f(start.w, end.w), clipped);
}

// The view-space distance at a share of the way along the screen. Perspective makes the two differ.
fn distance_along(ray: ScreenRay, share: f32) -> f32 {
    return ray.reach * share * ray.divisors.x / (share * ray.divisors.x + (1.0 - share) * ray.divisors.y);
}

// How many times `delta` leads from `pixel` to the view's border.
fn steps_to_border(pixel: vec2f, delta: vec2f) -> f32 {
    let room = select(pixel, vec2f(view.size) - pixel, delta > vec2f(0.0)) / max(abs(delta), vec2f(1e-12));
    return min(room.x, room.y);
}
