// What the world-ray passes share. The cells are grouped in square blocks, and each block casts one diffuse ray a frame.

import package::common::{
    math::MAX_HALF,
    packing::{pack_direction, unpack_direction},
    random::hash,
    view::view,
};

struct World {
    // The number of blocks, and a block's side in cells.
    blocks: vec2u,
    block_side: u32,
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
    let side = world.block_side;
    let turn = (view.frame + later + (hash(block.x + (block.y << 16u)) >> 16u)) % (side * side);
    // Going diagonally covers the block sooner than going row by row.
    return vec2i(block * side + vec2u(turn % side, (turn + turn / side) % side));
}

// What a block's ray adds to the light that its cell found on the screen.
struct FarLight {
    depth: f32,
    normal: vec3f,
    // The ray's cell within the block.
    offset: vec2u,
    // The world ray's light less the screen's. It may be negative.
    excess: vec3f,
    // The share of directions that the screen left open.
    open: f32,
}

fn pack_far_light(far: FarLight) -> vec4u {
    let excess = clamp(far.excess, vec3f(-MAX_HALF), vec3f(MAX_HALF));
    let place = pack_direction(far.normal, 8u) | (far.offset.x << 16u) | (far.offset.y << 24u);
    return vec4u(bitcast<u32>(far.depth), pack2x16float(excess.rg), pack2x16float(vec2f(excess.b, far.open)), place);
}

fn unpack_far_light(texel: vec4u) -> FarLight {
    let rest = unpack2x16float(texel.z);
    let offset = vec2u((texel.w >> 16u) & 255u, texel.w >> 24u);
    return FarLight(bitcast<f32>(texel.x), unpack_direction(texel.w, 8u), offset, vec3f(unpack2x16float(texel.y), rest.x), rest.y);
}
