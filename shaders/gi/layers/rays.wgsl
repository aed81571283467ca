// The rays of translucent surfaces and of coats, at most one to a pixel.
//
// Their indirect light comes in three kinds. The four pixels of a block take turns at four slots, and each slot favours
// one kind.
//
//   plan     RGBA32Uint  the depths of the layer that casts the ray, that guides the filter, and that refracts | head
//   ray      RGBA32Uint  depth | direction | gain | material, roughness, channel
//   samples  RG32Uint    light | its kind

import package::common::{
    math::quick_round,
    packing::{pack_direction, pack_rgb9e5, unpack_direction, unpack_rgb9e5},
    random::{hilbert_index, spread_noise},
    view::view,
};

var layer_plan: texture_2d<u32>;
var layer_rays: texture_2d<u32>;
var new_samples: texture_storage_2d<rg32uint, write>;

const NO_KIND = 0u;
const DIFFUSE = 1u;
const GLOSSY = 2u;
const REFRACTED = 3u;
// The last word of the plan is the list's head, with the kind of the pixel's ray above it.
const KIND_SHIFT = 24u;
// As a ray's material: it starts in the open air.
const NO_SOLID = 0x3fffffu;

// A workgroup takes each slot of this many blocks in turn, so that neighbouring threads cast like rays.
const RAY_TILE = vec2u(8u, 4u);
const RAY_THREADS = 4u * RAY_TILE.x * RAY_TILE.y;

// Slots 0 and 1 lie on one diagonal, and the diagonals swap each frame. The order shifts, or it would keep step with
// the jitter.
fn slot_turn() -> u32 {
    return ((view.frame & 1u) << 1u) | (((view.frame >> 1u) ^ (view.frame >> 2u) ^ (view.frame >> 3u)) & 1u);
}

fn slot_of(pixel: vec2u) -> u32 {
    return ((0x78u >> (2u * (pixel.x & 1u) + 4u * (pixel.y & 1u))) & 3u) ^ slot_turn();
}

fn pixel_in_slot(block: vec2u, slot: u32) -> vec2u {
    let quarter = 0x9cu >> (2u * (slot ^ slot_turn()));
    return 2u * block + (vec2u(quarter, quarter >> 1u) & vec2u(1u));
}

// The slot that always has a ray of this kind, if the pixel has that kind of light.
fn home_slot(kind: u32) -> u32 {
    return kind - DIFFUSE;
}

// `present` says which kinds the pixel has.
fn kind_in_slot(slot: u32, present: vec3<bool>) -> u32 {
    if slot < 3u && present[slot] {
        return DIFFUSE + slot;
    }
    if present.z {
        return REFRACTED;
    }
    return select(NO_KIND, GLOSSY, present.y && slot == select(0u, 2u, present.x));
}

fn thread_pixel(group: vec2u, thread: u32) -> vec2u {
    let block = group * RAY_TILE + vec2u(thread % RAY_TILE.x, thread / RAY_TILE.x % RAY_TILE.y);
    return pixel_in_slot(block, thread / (RAY_TILE.x * RAY_TILE.y));
}

fn planned_kind(plan: vec4u) -> u32 {
    return (plan.w >> KIND_SHIFT) & 3u;
}

fn ray_noise(pixel: vec2u) -> vec4f {
    return spread_noise(hilbert_index(pixel / 2u) + 4096u * slot_of(pixel), view.frame);
}

struct LayerRay {
    // Of its origin, which is on the pixel's line of sight.
    depth: f32,
    // In world space. A diffuse ray has its lobe's axis here.
    direction: vec3f,
    // What its light is to be multiplied by, besides the pixel's weight for its kind.
    gain: vec3f,
    // The material whose solid it enters.
    solid: u32,
    roughness: f32,
    channel: u32,
}

fn pack_ray(ray: LayerRay) -> vec4u {
    let rest = (ray.solid << 10u) | (quick_round(ray.roughness * 255.0) << 2u) | ray.channel;
    return vec4u(bitcast<u32>(ray.depth), pack_direction(ray.direction, 16u), pack_rgb9e5(ray.gain), rest);
}

fn load_ray(pixel: vec2u) -> LayerRay {
    let words = textureLoad(layer_rays, pixel, 0);
    let roughness = f32((words.w >> 2u) & 255u) / 255.0;
    return LayerRay(
        bitcast<f32>(words.x),
        unpack_direction(words.y, 16u),
        unpack_rgb9e5(words.z),
        words.w >> 10u,
        roughness,
        words.w & 3u,
    );
}

fn store_ray_light(pixel: vec2u, kind: u32, light: vec3f) {
    textureStore(new_samples, pixel, vec4u(pack_rgb9e5(light), kind, 0u, 0u));
}
