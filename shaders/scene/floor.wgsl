// The stage's floor: a level disc that exists only from above.

import package::common::brdf::Surface;

struct Floor {
    centre: vec3f,
    radius: f32,
    color: vec3f,
    roughness: f32,
    // At normal incidence.
    reflectance: f32,
    // What a ray's hit has as its material: the one after the scene's own.
    material: u32,
}

var<uniform> stage_floor: Floor;

const FLOOR_NORMAL = vec3f(0.0, 1.0, 0.0);
const MISSES_FLOOR = 3e38;
// Below a reflectance of 1 / this, that at grazing incidence fades too, so that 0 reflects nothing.
const FLOOR_F90_PER_F0 = 50.0;

// How far a ray goes before it meets the floor.
fn floor_distance(origin: vec3f, direction: vec3f) -> f32 {
    let offset = origin - stage_floor.centre;
    let distance = offset.y / max(-direction.y, 1e-9);
    let meets = offset.y > 0.0 && direction.y < 0.0 && length(offset.xz + direction.xz * distance) < stage_floor.radius;
    return select(MISSES_FLOOR, distance, meets);
}

// How far above a point of the floor a ray must start to be clear of rounding.
fn floor_clearance(position: vec3f) -> f32 {
    return 5e-6 * length(position);
}

fn floor_surface() -> Surface {
    let f0 = stage_floor.reflectance;
    let albedo = stage_floor.color * (1.0 - f0);
    return Surface(FLOOR_NORMAL, stage_floor.roughness, albedo, vec3f(f0), saturate(FLOOR_F90_PER_F0 * f0));
}
