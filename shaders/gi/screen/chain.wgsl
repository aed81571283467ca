// What every pass of the chain knows. The chain works on cells: squares 1, 2, 4 or 8 pixels wide, each standing for the
// surface at one of its pixels.

import package::common::view::{view, view_position};
import package::gi::screen::texels::{Guide, unpack_guide};

// Of the pyramid.
const LEVELS = 5u;

struct Chain {
    // Each level's first texel in the pyramid's texture.
    level_corners: array<vec4u, LEVELS>,
    // In pixels: where in each of a level's texels its surface lies, the texels' width, and the inverse of that.
    level_grids: array<vec4f, LEVELS>,
    // In cells.
    size: vec2u,
    // `cell_point` of the last cell.
    last_point: vec2f,
    // Which cell of each 16x16 the pyramid's coarser levels keep this frame.
    pick: vec2u,
    // A cell is 2 to this power pixels wide.
    shift: u32,
    cell_width: f32,
    steps: u32,
    rays: u32,
    // How far a ray goes: in scene units, and in heights of the view.
    reach: f32,
    screen_reach: f32,
    thickness: f32,
    // 1 or 0: whether surfaces give light, and whether that includes last frame's indirect light.
    lit: f32,
    bounces: f32,
    unseen: f32,
    max_roughness: f32,
    diffuse_alpha: f32,
    clamp_gamma: f32,
    // The widest that light is filtered, in cells.
    most_sigma: f32,
    // 1 in the first frames after a cut, while further bounces build up.
    starting: u32,
    // History counts as no older than this.
    most_age: f32,
}

var<uniform> chain: Chain;
var guide_cells: texture_2d<u32>;

fn cell_width() -> f32 {
    return chain.cell_width;
}

fn clamp_cell(cell: vec2i) -> vec2i {
    return clamp(cell, vec2i(0), vec2i(chain.size) - 1);
}

// The centre of a cell's first pixel, which is near enough wherever no ray starts.
fn cell_point(cell: vec2i) -> vec2f {
    return vec2f(cell) * cell_width() + 0.5;
}

fn cell_pixel(cell: vec2i, corner: vec2u) -> vec2i {
    return vec2i(min((vec2u(cell) << vec2u(chain.shift)) + corner * ((1u << chain.shift) >> 1u), view.size - 1u));
}

fn load_guide(cell: vec2i) -> Guide {
    return unpack_guide(textureLoad(guide_cells, cell, 0));
}

fn guide_position(cell: vec2i, guide: Guide) -> vec3f {
    return view_position(vec2f(cell_pixel(cell, guide.corner)) + 0.5, guide.depth);
}
