// Turns incoming indirect light into reflected light, and adds it to the scene's.

import package::common::{brdf::{Surface, specular_albedo}, gbuffer::gbuffer_texel, math::storable};

// Direct light, laid out as the GBuffer is.
var direct_light: texture_2d<f32>;
// The view's size.
var combined: texture_storage_2d<rgba16float, write>;
var specular_part: texture_storage_2d<rgba16float, write>;

// Reflected light. Where they are kept apart, the diffuse part is one column and the specular part the other.
@if(!apart) alias Reflected = vec3f;
@if(apart) alias Reflected = mat2x3f;

fn load_direct(pixel: vec2i) -> vec3f {
    return storable(textureLoad(direct_light, gbuffer_texel(pixel), 0).rgb);
}

// `diffuse` and `specular` are the mean radiance that arrives through each lobe.
fn reflected_indirect(surface: Surface, to_eye: vec3f, diffuse: vec3f, specular: vec3f) -> Reflected {
    let glossy = specular_albedo(surface, dot(surface.normal, to_eye)) * specular;
    @if(!apart) return surface.albedo * diffuse + glossy;
    @if(apart) return mat2x3f(surface.albedo * diffuse, glossy);
}

// What the indirect light is added to. Fetch it early, so that it arrives with the GBuffer.
fn load_base(pixel: vec2i) -> vec4f {
    @if(indirect_only) return vec4f(0.0);
    @if(!indirect_only) return textureLoad(direct_light, gbuffer_texel(pixel), 0);
}

fn store_combined(pixel: vec2i, base: vec4f, indirect: Reflected) {
    @if(!apart) textureStore(combined, pixel, vec4f(storable(base.rgb + indirect), base.a));
    @if(apart) {
        textureStore(combined, pixel, vec4f(storable(indirect[0]), 0.0));
        textureStore(specular_part, pixel, vec4f(storable(indirect[1]), 0.0));
    }
}
