// What a ray from the camera finds behind the scene. Light that bounces sees the sky as it is.

import package::common::{samplers::panorama_sampler, sky::sky_uv};

struct Background {
    // Multiplies the map to give pre-exposed radiance. It is black for what is laid in after tone mapping.
    tint: vec3f,
    replaces_sky: u32,
}

var<uniform> background: Background;
var background_map: texture_2d<f32>;
// For each pixel, the light that the catcher reflects, and the share of the background that it takes away.
var caught: texture_2d<f32>;

// `sky_light` is what the ray would find with no stage.
fn background_light(direction: vec3f, sky_light: vec3f) -> vec3f {
    @if(!staged) return sky_light;
    @if(staged) {
        let own = textureSampleLevel(background_map, panorama_sampler, sky_uv(direction), 0.0).rgb * background.tint;
        return select(sky_light, own, background.replaces_sky != 0u);
    }
}

fn caught_at(pixel: vec2u) -> vec4f {
    @if(staged) return textureLoad(caught, min(pixel, textureDimensions(caught) - 1u), 0);
    @if(!staged) return vec4f(0.0);
}

// The background under what the catcher leaves at a pixel.
fn behind_scene(pixel: vec2u, direction: vec3f, sky_light: vec3f) -> vec3f {
    @if(!staged) return sky_light;
    @if(staged) {
        let over = caught_at(pixel);
        return over.rgb + (1.0 - over.a) * background_light(direction, sky_light);
    }
}
