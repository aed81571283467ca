// Reads Bevy's GBuffer.

import package::common::packing::{octahedron_point, unpack_rgb9e5};
import package::host::surface::HostSurface;

// Base colour at a gamma of 2.2, and roughness; emission; reflectance and metalness; a normal in 24 bits, and flags.
var host_gbuffer: texture_2d<u32>;

fn host_surface(texel: vec2u) -> HostSurface {
    let words = textureLoad(host_gbuffer, texel, 0);
    let first = unpack4x8unorm(words.x);
    let third = unpack4x8unorm(words.z);
    let color = pow(first.rgb, vec3f(2.2));
    let metallic = third.g;
    let dielectric = 0.16 * third.r * third.r;
    let folded = vec2f(vec2u(words.w, words.w >> 12u) & vec2u(4095u)) * (2.0 / 4095.0) - 1.0;
    return HostSurface(
        normalize(octahedron_point(folded)),
        first.a,
        color * ((1.0 - metallic) * (1.0 - dielectric)),
        mix(vec3f(dielectric), color, metallic),
        unpack_rgb9e5(words.y),
    );
}
