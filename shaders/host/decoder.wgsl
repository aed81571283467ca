// An example of a decoder, whose place a host's own takes. Names must differ from those of the built-in shaders: begin
// them with `host_`.

import package::common::packing::{octahedron_point, unpack_rgb9e5};
import package::host::surface::HostSurface;

// Albedo and roughness; F0; an octahedral normal; emission.
var host_gbuffer: texture_2d<u32>;

fn host_surface(texel: vec2u) -> HostSurface {
    let words = textureLoad(host_gbuffer, texel, 0);
    let diffuse = unpack4x8unorm(words.x);
    let normal = normalize(octahedron_point(unpack2x16snorm(words.z)));
    return HostSurface(normal, diffuse.a, diffuse.rgb, unpack4x8unorm(words.y).rgb, unpack_rgb9e5(words.w));
}
