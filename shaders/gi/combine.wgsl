// Turns incoming indirect light into reflected light, and adds it to the scene's.

import package::common::{brdf::{Surface, specular_albedo}, gbuffer::gbuffer_texel, math::storable};

// Direct light, laid out as the GBuffer is.
var direct_light: texture_2d<f32>;
// The view's size.
var combined: texture_storage_2d<rgba16float, write>;

fn load_direct(pixel: vec2i) -> vec3f {
    return storable(textureLoad(direct_light, gbuffer_texel(pixel), 0).rgb);
}

// `diffuse` and `specular` are the mean radiance that arrives through each lobe.
fn reflected_indirect(surface: Surface, to_eye: vec3f, diffuse: vec3f, specular: vec3f) -> vec3f {
    return surface.albedo * diffuse + specular_albedo(surface, dot(surface.normal, to_eye)) * specular;
}

fn store_combined(pixel: vec2i, indirect: vec3f) {
    @if(indirect_only) let direct = vec4f(0.0);
    @if(!indirect_only) let direct = textureLoad(direct_light, gbuffer_texel(pixel), 0);
    textureStore(combined, pixel, vec4f(storable(direct.rgb + indirect), direct.a));
}
