// Material textures as rays read them: from the atlas, at the level that fits the ray's footprint.

import package::common::math::srgb_to_linear;

var atlas: texture_2d_array<f32>;

// The width of the footprint in each UV set.
var<private> uv_widths: vec2f;
// Between -0.5 and 0.5. It moves a lookup across, down and between levels, so that a single texel, averaged over many
// rays, is filtered.
var<private> texel_jitter: vec3f;

const WRAP_CLAMP = 1u;
const WRAP_MIRROR = 2u;
const ATLAS_NEAREST = 16u;
const ATLAS_SRGB = 32u;
const LAST_LEVEL_SHIFT = 8u;

fn halves(word: u32) -> vec2u {
    return vec2u(word & 0xffffu, word >> 16u);
}

// One level of an image.
struct AtlasLevel {
    corner: vec2u,
    size: vec2u,
    page: u32,
    flags: u32,
}

// A place is the image's corner, its size, its page, and its flags. Its smaller levels are stacked on its right.
fn atlas_level(place: vec4u, width: f32) -> AtlasLevel {
    let size = halves(place.y);
    let wanted = 0.5 * log2(max(width * width * f32(size.x * size.y), 1e-6)) + texel_jitter.z;
    let level = min(u32(clamp(wanted, 0.0, 16.0)), place.w >> LAST_LEVEL_SHIFT);
    let offset = select(vec2u(0u), vec2u(size.x, size.y - ((2u * size.y) >> level)), level > 0u);
    return AtlasLevel(halves(place.x) + offset, size >> vec2u(level), place.z, place.w);
}

// `uv` is the centre of a texel, or any point in it.
fn atlas_load(level: AtlasLevel, uv: vec2f) -> vec4f {
    let wrap = vec2u(level.flags, level.flags >> 2u) & vec2u(3u);
    let mirrored = 1.0 - abs(fract(uv * 0.5) * 2.0 - 1.0);
    let inside =
        select(select(fract(uv), saturate(uv), wrap == vec2u(WRAP_CLAMP)), mirrored, wrap == vec2u(WRAP_MIRROR));
    let texel =
        textureLoad(atlas, level.corner + min(vec2u(inside * vec2f(level.size)), level.size - 1u), level.page, 0);
    return vec4f(select(texel.rgb, srgb_to_linear(texel.rgb), (level.flags & ATLAS_SRGB) != 0u), texel.a);
}

fn atlas_texel(place: vec4u, uv: vec2f, width: f32) -> vec4f {
    let level = atlas_level(place, width);
    let size = vec2f(level.size);
    let is_nearest = (place.w & ATLAS_NEAREST) != 0u;
    @if(!textured) return vec4f(1.0);
    @if(textured && coarse_hits) return atlas_load(level, select(uv + texel_jitter.xy / size, uv, is_nearest));
    @if(textured && !coarse_hits) {
        let point = uv * size - 0.5;
        let share = select(fract(point), round(fract(point)), is_nearest);
        let low = (floor(point) + 0.5) / size;
        let high = low + 1.0 / size;
        return mix(
            mix(atlas_load(level, low), atlas_load(level, vec2f(high.x, low.y)), share.x),
            mix(atlas_load(level, vec2f(low.x, high.y)), atlas_load(level, high), share.x),
            share.y,
        );
    }
}
