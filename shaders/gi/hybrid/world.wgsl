// What the world-ray passes share. The cells are grouped in blocks, and each block casts one diffuse ray a frame.

import package::common::{random::{hilbert_index, spread_noise}, view::view};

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
}

var<uniform> world: World;

// A dispatch waits for its longest ray, so a ray gives up after this many turns through the BVH. Its neighbours then
// stand in for it.
const DIFFUSE_TURNS = 64u;
const GLOSSY_TURNS = 96u;
const AIMED_TURNS = 96u;

// A block's cells take turns. `later` counts on from the one whose turn it is.
fn cell_in_block(block: vec2u, later: u32) -> vec2i {
    let size = world.block_size;
    // Each row of blocks is a step further, which makes a checkerboard of blocks of two cells.
    let turn = (view.frame + later + block.y) % (size.x * size.y);
    // Going diagonally covers the block sooner than going row by row.
    return vec2i(block * size + vec2u(turn % size.x, (turn % size.x + turn / size.x) % size.y));
}

// The hemisphere is cut into this many strata each way, which the blocks of each such square share out.
const STRATA = 4u;
// A workgroup takes this many blocks each way.
const TRACE_TILE = 8u;

// The block of a job's thread. A workgroup's blocks lie `stride` apart. At `STRATA` they have the same stratum, so that
// its rays run side by side.
fn block_of(thread: u32, stride: u32) -> vec2u {
    let group = thread / (TRACE_TILE * TRACE_TILE);
    let area = group / (stride * stride);
    let columns = (world.blocks.x + TRACE_TILE * stride - 1u) / (TRACE_TILE * stride);
    let in_group = vec2u(thread, thread / TRACE_TILE) % TRACE_TILE;
    return (vec2u(area % columns, area / columns) * TRACE_TILE + in_group) * stride + vec2u(group, group / stride) % stride;
}

// A point of the unit square. Neighbouring blocks, and a block's consecutive frames, get strata that lie far apart.
fn stratified(block: vec2u) -> vec2f {
    let frame = vec2u(view.frame, view.frame >> 2u);
    let turn = vec2u(frame.x ^ (frame.x >> 1u), frame.x) & vec2u(1u);
    let later = vec2u(frame.y ^ (frame.y >> 1u), frame.y) & vec2u(1u);
    let stratum = 2u * ((block ^ turn) & vec2u(1u)) + (((block >> vec2u(1u)) ^ later) & vec2u(1u));
    let within = spread_noise(hilbert_index(block / 4u) + 77u * (stratum.x + 4u * stratum.y), view.frame).xy;
    return (vec2f(stratum) + within) / 4.0;
}
