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
    // Where the records of `patches.wgsl` start.
    first_patch: u32,
    // The first of the rays' numbers that are left to `gi/layers/trace.wgsl`, and how many there are.
    first_layer_record: u32,
    layer_records: u32,
}

var<uniform> world: World;

// A dispatch waits for its longest ray, so a ray gives up after this many turns through the BVH. Its neighbours then
// stand in for it.
const DIFFUSE_TURNS = 64u;
@if(coarse_hits) const GLOSSY_TURNS = 96u;
// The layers' rays are coherent, so that neighbours would give up together.
@if(!coarse_hits) const GLOSSY_TURNS = 256u;
const AIMED_TURNS = 96u;

// A block's cells take turns. `later` counts on from the one whose turn it is.
fn cell_in_block(block: vec2u, later: u32) -> vec2i {
    let size = world.block_size;
    // Each row of blocks is a step further, which makes a checkerboard of blocks of two cells.
    let turn = (view.frame / 2u + later + block.y) % (size.x * size.y);
    // Going diagonally covers the block sooner than going row by row.
    return vec2i(block * size + vec2u(turn % size.x, (turn % size.x + turn / size.x) % size.y));
}

// A workgroup takes one colour of the checkerboard over a tile of this many blocks.
const TRACE_TILE = vec2u(16u, 8u);
const TRACE_THREADS = TRACE_TILE.x * TRACE_TILE.y / 2u;

// The colours swap each frame.
fn block_of(group: u32, thread: u32) -> vec2u {
    let columns = (world.blocks.x + TRACE_TILE.x - 1u) / TRACE_TILE.x;
    let tile = vec2u(group / 2u % columns, group / 2u / columns);
    let row = 2u * thread / TRACE_TILE.x;
    return tile * TRACE_TILE + vec2u(2u * thread % TRACE_TILE.x + ((row + group + view.frame) & 1u), row);
}
