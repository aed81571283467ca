// Walks the layers' rays over the opaque surfaces on the screen.

import package::common::{
    brdf::sample_cosine,
    math::{normalize_or, storable},
    view::{direction_to_eye, turn_to_view, view, view_position},
};
import package::gi::{
    layers::rays::{
        DIFFUSE, NO_KIND, RAY_THREADS, layer_plan, load_ray, planned_kind, ray_noise, store_ray_light, thread_pixel,
    },
    screen::{glossy::light_along, unseen::unseen_radiance},
};

@compute @workgroup_size(RAY_THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let pixel = thread_pixel(group.xy, thread);
    if any(pixel >= view.size) {
        return;
    }
    let kind = planned_kind(textureLoad(layer_plan, pixel, 0));
    var light = vec3f(0.0);
    if kind != NO_KIND {
        let ray = load_ray(pixel);
        let u = ray_noise(pixel);
        let position = view_position(vec2f(pixel) + 0.5, ray.depth);
        let axis = turn_to_view(ray.direction);
        let normal = select(normalize_or(axis + direction_to_eye(position), axis), axis, kind == DIFFUSE);
        let direction = select(axis, sample_cosine(axis, u.xy), kind == DIFFUSE);
        light =
            ray.gain * light_along(vec2i(pixel), position, normal, direction, ray.roughness, u.z, unseen_radiance());
    }
    store_ray_light(pixel, kind, storable(light));
}
