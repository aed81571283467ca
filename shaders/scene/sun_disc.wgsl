// The sun that was taken out of the sky's map. A directional light lights the scene in its place, so only rays from
// the camera may see it.

import package::common::{samplers::panorama_sampler, sky::sky_uv};

struct SunDisc {
    // Multiplies the band to give pre-exposed radiance.
    tint: vec3f,
    // The light that stands for it.
    light: u32,
    // Scale and offset from the sky map's V to the band's.
    rows: vec2f,
}

var<uniform> sun_disc: SunDisc;
// The rows of the map that held the sun. Its edges are black, so clamping makes the rest of the sky black too.
var sun_band: texture_2d<f32>;

// What the camera sees besides the sky's radiance.
fn sun_in_view(direction: vec3f) -> vec3f {
    @if(!map_sun) return vec3f(0.0);
    @if(map_sun) {
        let uv = sky_uv(direction);
        let in_band = vec2f(uv.x, uv.y * sun_disc.rows.x + sun_disc.rows.y);
        return textureSampleLevel(sun_band, panorama_sampler, in_band, 0.0).rgb * sun_disc.tint;
    }
}

fn is_map_sun(light: u32) -> bool {
    @if(map_sun) return light == sun_disc.light;
    @if(!map_sun) return false;
}
