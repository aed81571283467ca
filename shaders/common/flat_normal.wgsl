// The geometry's own normal, recovered from depth.

import package::common::{
    gbuffer::load_depth,
    math::normalize_or,
    view::{pixel_size, view, view_position},
};

// The step to the neighbour along `axis`, on the side that is nearer in depth and so more likely the same surface.
fn surface_step(pixel: vec2i, position: vec3f, axis: vec2i) -> vec3f {
    let after = view_position(vec2f(pixel + axis) + 0.5, load_depth(pixel + axis)) - position;
    let before = position - view_position(vec2f(pixel - axis) + 0.5, load_depth(pixel - axis));
    return select(before, after, abs(after.z) < abs(before.z)) / pixel_size(-position.z);
}

// In view space. Where depth is too broken to tell, as on foliage and at the view's border, it is `shading_normal`.
fn flat_normal_at(pixel: vec2i, position: vec3f, shading_normal: vec3f) -> vec3f {
    let down = surface_step(pixel, position, vec2i(0, 1));
    let normal = normalize_or(cross(down, surface_step(pixel, position, vec2i(1, 0))), shading_normal);
    let inside = all(pixel > vec2i(0)) && all(pixel < vec2i(view.size) - 1);
    return select(shading_normal, normal, inside && dot(normal, shading_normal) > 0.75);
}
