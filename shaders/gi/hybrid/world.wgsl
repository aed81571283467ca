// What the world-ray passes share. The cells are grouped in blocks, and each block casts one diffuse ray a frame.

import package::common::view::view;

struct World {
    // The number of blocks, and a block's size in cells.
    blocks: vec2u,
    block_size: vec2u,
    // The most rays that the cache casts in a frame.
    cache_rays: u32,
    // A cache cell's side over its distance from the camera.
    cache_cell: f32,
}

var<uniform> world: World;

// A block's cells take turns. `later` counts on from the one whose turn it is.
fn cell_in_block(block: vec2u, later: u32) -> vec2i {
    let size = world.block_size;
    // Each row of blocks is a step further, which makes a checkerboard of blocks of two cells.
    let turn = (view.frame + later + block.y) % (size.x * size.y);
    // Going diagonally covers the block sooner than going row by row.
    return vec2i(block * size + vec2u(turn % size.x, (turn % size.x + turn / size.x) % size.y));
}
