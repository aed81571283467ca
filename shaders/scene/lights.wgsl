// Punctual lights, as KHR_lights_punctual defines them.

import package::common::math::square;

struct Light {
    position: vec3f,
    // 0 for no limit.
    inverse_range: f32,
    direction: vec3f,
    spot_scale: f32,
    intensity: vec3f,
    spot_offset: f32,
}

struct Lighting {
    light_count: u32,
    // The directional lights come first, and the spot lights next.
    sun_count: u32,
    spot_count: u32,
    // These turn a material's emission, and an unlit colour, into pre-exposed radiance.
    emissive_scale: f32,
    unlit_scale: f32,
}

var<storage> lights: array<Light>;
var<uniform> lighting: Lighting;

const UNBOUNDED = 1e30;

// Light arriving at a point, shadows aside.
struct Arrival {
    to_light: vec3f,
    distance: f32,
    // Pre-exposed, on a surface that faces the light.
    irradiance: vec3f,
}

fn sun_arrival(light: Light) -> Arrival {
    return Arrival(-light.direction, UNBOUNDED, light.intensity);
}

// The share of a lamp's light that its cone and its range let through.
fn lamp_beam(light: Light, to_light: vec3f, distance_squared: f32) -> f32 {
    let window = saturate(1.0 - square(distance_squared * square(light.inverse_range)));
    return window * square(saturate(light.spot_offset - dot(light.direction, to_light) * light.spot_scale));
}

fn lamp_arrival(light: Light, position: vec3f) -> Arrival {
    let offset = light.position - position;
    let distance_squared = dot(offset, offset);
    let nearness = inverseSqrt(max(distance_squared, 1e-20));
    let to_light = offset * nearness;
    let falloff = lamp_beam(light, to_light, distance_squared) * square(nearness);
    return Arrival(to_light, distance_squared * nearness, light.intensity * falloff);
}

fn light_arrival(index: u32, position: vec3f) -> Arrival {
    if index < lighting.sun_count {
        return sun_arrival(lights[index]);
    }
    return lamp_arrival(lights[index], position);
}
