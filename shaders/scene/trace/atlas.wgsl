// Material textures as rays read them: from the atlas, without mipmaps.

import package::common::math::srgb_to_linear;

var atlas: texture_2d_array<f32>;

const WRAP_CLAMP = 1u;
const WRAP_MIRROR = 2u;
const ATLAS_NEAREST = 16u;
const ATLAS_SRGB = 32u;

fn halves(word: u32) -> vec2u {
    return vec2u(word & 0xffffu, word >> 16u);
}

// A place is the image's corner, its size, its page, and its flags. `uv` is the centre of a texel, or any point in it.
fn atlas_load(place: vec4u, uv: vec2f) -> vec4f {
    let wrap = vec2u(place.w, place.w >> 2u) & vec2u(3u);
    let mirrored = 1.0 - abs(fract(uv * 0.5) * 2.0 - 1.0);
    let inside = select(select(fract(uv), saturate(uv), wrap == vec2u(WRAP_CLAMP)), mirrored, wrap == vec2u(WRAP_MIRROR));
    let size = halves(place.y);
    let texel = textureLoad(atlas, halves(place.x) + min(vec2u(inside * vec2f(size)), size - 1u), place.z, 0);
    return vec4f(select(texel.rgb, srgb_to_linear(texel.rgb), (place.w & ATLAS_SRGB) != 0u), texel.a);
}

fn atlas_texel(place: vec4u, uv: vec2f) -> vec4f {
    @if(!textured) return vec4f(1.0);
    @if(textured && coarse_hits) return atlas_load(place, uv);
    @if(textured && !coarse_hits) {
        let size = vec2f(halves(place.y));
        let point = uv * size - 0.5;
        let share = select(fract(point), round(fract(point)), (place.w & ATLAS_NEAREST) != 0u);
        let low = (floor(point) + 0.5) / size;
        let high = low + 1.0 / size;
        return mix(
            mix(atlas_load(place, low), atlas_load(place, vec2f(high.x, low.y)), share.x),
            mix(atlas_load(place, vec2f(low.x, high.y)), atlas_load(place, high), share.x),
            share.y,
        );
    }
}
