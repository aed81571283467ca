// Follows the layers' rays through the world.

import package::common::{
    brdf::sample_cosine,
    math::storable,
    packing::pack_rgb9e5,
    random::{hash, seed_random},
    sky::{sky_mip, sky_radiance},
    view::{pixel_cone, to_world, view, view_position},
};
import package::gi::{
    hybrid::{
        cache::{LIFETIME, NO_RECORD, NO_SLOT},
        sample::{cast_rays, diffuse_light},
        shade::WorldRay,
        world::world,
    },
    layers::rays::{
        DIFFUSE, NO_KIND, NO_SOLID, RAY_THREADS, REFRACTED, layer_plan, load_ray, planned_kind, ray_noise,
        store_ray_light, thread_pixel,
    },
    screen::{chain::{chain, clamp_cell}, texels::unpack_history},
};
import package::scene::{material::materials, shading::ray_channel};

// The opaque surfaces' own.
var accumulated: texture_2d<u32>;

// There are records for only some of the pixels, which change each frame.
fn record_of(pixel: vec2u) -> u32 {
    let index = pixel.y * view.size.x + pixel.x;
    let stride = (view.size.x * view.size.y + world.layer_records - 1u) / world.layer_records;
    let is_kept = index % stride == hash(index / stride + hash(view.frame)) % stride;
    return select(NO_RECORD, world.first_layer_record + index / stride, is_kept);
}

// A guess for a ray that is cut short: the light on what is behind the layer, or the sky's if that is there.
fn light_around(pixel: vec2u, direction: vec3f) -> vec3f {
    let behind = unpack_history(textureLoad(accumulated, clamp_cell(vec2i(pixel >> vec2u(chain.shift))), 0));
    let of_sky = 0.5 * (sky_radiance(direction, sky_mip(1.0)) + sky_radiance(vec3f(0.0, 1.0, 0.0), sky_mip(1.0)));
    return select(behind.diffuse, of_sky, behind.age == 0.0);
}

@compute @workgroup_size(RAY_THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let pixel = thread_pixel(group.xy, thread);
    if any(pixel >= view.size) {
        return;
    }
    var kind = planned_kind(textureLoad(layer_plan, pixel, 0));
    var light = vec3f(0.0);
    if kind != NO_KIND {
        seed_random(pixel, view.frame);
        let wanted = load_ray(pixel);
        let u = ray_noise(pixel);
        var ray: WorldRay;
        ray.origin = to_world(view_position(vec2f(pixel) + 0.5, wanted.depth));
        ray.direction = select(wanted.direction, sample_cosine(wanted.direction, u.xy), kind == DIFFUSE);
        ray.roughness = select(wanted.roughness, -1.0, kind == DIFFUSE);
        ray.record = record_of(pixel);
        ray.expiry = view.frame + LIFETIME;
        ray.importance = 1.0;
        ray.home = NO_SLOT;
        ray.guess = pack_rgb9e5(light_around(pixel, ray.direction));
        ray.cone = pixel_cone(wanted.depth) * 0.5;
        ray.is_direct = kind == REFRACTED;
        if wanted.solid != NO_SOLID {
            ray.absorption = materials[wanted.solid].absorption;
        }
        ray_channel = wanted.channel;
        let found = diffuse_light(cast_rays(ray, wanted.direction, u.zxy), wanted.direction);
        light = storable(found.rgb * wanted.gain);
        kind = select(NO_KIND, kind, found.a > 0.0);
    }
    store_ray_light(pixel, kind, light);
}
