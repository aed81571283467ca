// What the world-ray passes share. The cells are grouped in blocks, and each block casts one diffuse ray a frame.

import package::common::{
    math::quick_round,
    packing::{pack_direction, pack_rgb9e5, unpack_direction, unpack_rgb9e5},
    random::hash,
    view::view,
};

struct World {
    // The number of blocks, and a block's size in cells.
    blocks: vec2u,
    block_size: vec2u,
    // The most rays that the cache casts in a frame.
    cache_rays: u32,
    // A cache cell's side over its distance from the camera.
    cache_cell: f32,
    // How far a ray's light is shared, in heights of the view.
    radius: f32,
}

var<uniform> world: World;

// A block's cells take turns. `later` counts on from the one whose turn it is.
fn cell_in_block(block: vec2u, later: u32) -> vec2i {
    let size = world.block_size;
    let turn = (view.frame + later + (hash(block.x + (block.y << 16u)) >> 16u)) % (size.x * size.y);
    // Going diagonally covers the block sooner than going row by row.
    return vec2i(block * size + vec2u(turn % size.x, (turn % size.x + turn / size.x) % size.y));
}

// A block's ray, and what the screen found near the same cell.
struct FarLight {
    depth: f32,
    normal: vec3f,
    // The ray's cell within the block.
    offset: vec2u,
    light: vec3f,
    near: vec3f,
    // The share of directions that the screen left open.
    open: f32,
}

fn pack_far_light(far: FarLight) -> vec4u {
    let place = pack_direction(far.normal, 8u) | (far.offset.x << 16u) | (far.offset.y << 24u);
    let depth_and_open = (bitcast<u32>(far.depth) & ~255u) | quick_round(far.open * 255.0);
    return vec4u(depth_and_open, pack_rgb9e5(far.light), pack_rgb9e5(far.near), place);
}

fn unpack_far_light(texel: vec4u) -> FarLight {
    let offset = vec2u((texel.w >> 16u) & 255u, texel.w >> 24u);
    let open = f32(texel.x & 255u) * (1.0 / 255.0);
    return FarLight(bitcast<f32>(texel.x), unpack_direction(texel.w, 8u), offset, unpack_rgb9e5(texel.y), unpack_rgb9e5(texel.z), open);
}
