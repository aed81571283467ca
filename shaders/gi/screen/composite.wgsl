// Brings the cells' light to each pixel by depth and normal, and reflects it off the pixel's own material.
// A thread takes two pixels, one above the other, which lie between the same four cells. A workgroup decodes its cells
// once, into shared memory, while its pixels are on their way.

import package::common::{
    brdf::Surface,
    gbuffer::{load_albedo_alpha, load_depth, load_surface},
    view::{direction_to_eye, is_sky, pixel_size, view, view_position},
};
import package::gi::{
    combine::{Reflected, load_base, reflected_indirect, store_combined},
    screen::{
        chain::{cell_point, cell_width, chain, clamp_cell},
        quarters::{MIRROR_ROUGHNESS, mirrored_light},
        texels::{unpack_halves, unpack_history},
    },
};

var accumulated: texture_2d<u32>;
@if(occlusion_maps) var near_light: texture_2d<u32>;
// History from a host's own stage has no trend, and no quarters.
@if(own_history) var accumulated_trend: texture_2d<u32>;

@if(upsamples) const PIXEL_COUNT = 2u;
@if(!upsamples) const PIXEL_COUNT = 1u;
// Every tap keeps this much weight, so that a pixel whose own cell shows another surface can use a neighbour's.
const LEAST_BILINEAR = 0.03;
// A lean says little of a normal that is far from the cell's own.
const MOST_LEANING = 1.7;
// Changing light is shown as it will be this many frames on, since rays and anti-aliasing bring it that much late.
const LEAD = 1.0;

const GROUP = vec2u(32u, 2u);
// The cells that a workgroup's pixels lie between.
const TILE = vec2u(GROUP.x / PIXEL_COUNT, GROUP.y) + 1u;
// Spare threads fill spare slots, since a branch around the fetch would hold back those of the pixels.
const THREADS = GROUP.x * GROUP.y;
const SLOTS = (TILE.x * TILE.y + THREADS - 1u) / THREADS * THREADS;

// Position, normal and diffuse light, with specular light down the last components; then the lean, and 0 for the sky.
var<workgroup> tile_cells: array<array<vec4f, 4>, SLOTS>;

// Four cells, one in each column.
struct Taps {
    positions: mat4x3f,
    normals: mat4x3f,
    diffuse: mat4x3f,
    specular: mat4x3f,
    leans: mat4x3f,
    present: vec4f,
}

fn share_cell(corner: vec2u, slot: u32) {
    let index = min(slot, TILE.x * TILE.y - 1u);
    let cell = clamp_cell(vec2i(corner + vec2u(index % TILE.x, index / TILE.x)));
    var tap = unpack_history(textureLoad(accumulated, cell, 0));
    let position = view_position(cell_point(cell), tap.depth);
    var lean = vec4f(0.0);
    @if(own_history) lean = unpack_halves(textureLoad(accumulated_trend, cell, 0).xy);
    tap.diffuse *= 1.0 + LEAD * lean.w;
    tap.specular *= 1.0 + LEAD * lean.w;
    tile_cells[slot] = array(
        vec4f(position, tap.specular.r),
        vec4f(tap.normal, tap.specular.g),
        vec4f(tap.diffuse, tap.specular.b),
        vec4f(lean.xyz, saturate(tap.age)),
    );
}

fn specular_in(cell: array<vec4f, 4>) -> vec3f {
    return vec3f(cell[0].w, cell[1].w, cell[2].w);
}

// It has no loop, because FXC can write a vector's component by a variable index only if it can unroll all around it.
fn load_taps(in_tile: vec2u) -> Taps {
    let first = in_tile.y * TILE.x + in_tile.x;
    let a = tile_cells[first];
    let b = tile_cells[first + 1u];
    let c = tile_cells[first + TILE.x];
    let d = tile_cells[first + TILE.x + 1u];
    return Taps(
        mat4x3f(a[0].xyz, b[0].xyz, c[0].xyz, d[0].xyz),
        mat4x3f(a[1].xyz, b[1].xyz, c[1].xyz, d[1].xyz),
        mat4x3f(a[2].xyz, b[2].xyz, c[2].xyz, d[2].xyz),
        mat4x3f(specular_in(a), specular_in(b), specular_in(c), specular_in(d)),
        mat4x3f(a[3].xyz, b[3].xyz, c[3].xyz, d[3].xyz),
        vec4f(a[3].w, b[3].w, c[3].w, d[3].w),
    );
}

struct Pixel {
    place: vec2i,
    base: vec4f,
    depth: f32,
    to_eye: vec3f,
    surface: Surface,
}

fn load_pixel(wanted: vec2u) -> Pixel {
    let place = vec2i(min(wanted, view.size - 1u));
    let to_eye = direction_to_eye(view_position(vec2f(place) + 0.5, 1.0));
    return Pixel(place, load_base(place), load_depth(place), to_eye, load_surface(place, to_eye));
}

// An occlusion map holds what the geometry hides too, which the GI has found. So it counts only where it is the darker.
fn mapped_occlusion(pixel: vec2i, weights: vec4f) -> f32 {
    @if(!occlusion_maps) return 1.0;
    @if(occlusion_maps) {
        var open = 0.0;
        for (var index = 0; index < 4; index++) {
            let cell = clamp_cell((pixel >> vec2u(chain.shift)) + vec2i(index & 1, index >> 1u));
            open += bitcast<f32>(textureLoad(near_light, cell, 0).y) * weights[index];
        }
        return saturate((load_albedo_alpha(pixel) + 1e-3) / (open + 1e-3));
    }
}

fn indirect_at(pixel: Pixel, taps: Taps, mirrors: bool) -> Reflected {
    let depth = pixel.depth;
    let surface = pixel.surface;
    let point = vec2f(pixel.place) + 0.5;
    let position = view_position(point, depth);

    let share = fract((point - 0.5) * (1.0 / cell_width()));
    let bilinear = vec2f(1.0 - share.x, share.x).xyxy * vec2f(1.0 - share.y, share.y).xxyy + LEAST_BILINEAR;
    let per_cell = 1.0 / (cell_width() * pixel_size(depth));
    let off_plane = (surface.normal * taps.positions - dot(surface.normal, position)) * per_cell;
    var aligned = saturate(surface.normal * taps.normals);
    aligned *= aligned;
    aligned *= aligned;
    let fits = taps.present * (aligned * aligned + 1e-3) / (1.0 + min(off_plane * off_plane, vec4f(1e8)));
    let weights = bilinear * fits * select(1.0 / (dot(bilinear, fits) + 1e-30), 0.0, is_sky(depth));
    let leaning = clamp(1.0 + surface.normal * taps.leans, vec4f(0.0), vec4f(MOST_LEANING));
    var specular = taps.specular * weights;
    @if(own_history && upsamples) if mirrors {
        specular = mirrored_light(pixel.place, fits, specular);
    }
    let diffuse = taps.diffuse * (weights * leaning);
    return reflected_indirect(surface, pixel.to_eye, diffuse, specular) * mapped_occlusion(pixel.place, weights);
}

@compute @workgroup_size(GROUP.x, GROUP.y)
fn main(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let first = vec2u(id.x, id.y * PIXEL_COUNT);
    var pixels: array<Pixel, PIXEL_COUNT>;
    for (var index = 0u; index < PIXEL_COUNT; index++) {
        pixels[index] = load_pixel(first + vec2u(0u, index));
    }
    let corner = (group.xy * GROUP * vec2u(1u, PIXEL_COUNT)) >> vec2u(chain.shift);
    for (var start = 0u; start < SLOTS; start += THREADS) {
        share_cell(corner, start + thread);
    }
    workgroupBarrier();
    let in_tile = (first >> vec2u(chain.shift)) - corner;
    let taps = load_taps(in_tile);
    var indirect: array<Reflected, PIXEL_COUNT>;
    var mirrors = 0u;
    for (var index = 0u; index < PIXEL_COUNT; index++) {
        indirect[index] = indirect_at(pixels[index], taps, false);
        let mirror = pixels[index].surface.roughness < MIRROR_ROUGHNESS && !is_sky(pixels[index].depth);
        mirrors |= u32(mirror && all(first < view.size)) << index;
    }
    for (var index = 0u; index < PIXEL_COUNT && all(first < view.size); index++) {
        store_combined(pixels[index].place, pixels[index].base, indirect[index]);
    }
    // A mirror's pixel is done again from the start. Within the loop above it would take registers from every pixel.
    @if(own_history && upsamples) for (; mirrors != 0u; mirrors &= mirrors - 1u) {
        let row = firstTrailingBit(mirrors);
        let pixel = load_pixel(first + vec2u(0u, row));
        let tile_row = ((first.y + row) >> chain.shift) - corner.y;
        store_combined(pixel.place, pixel.base, indirect_at(pixel, load_taps(vec2u(in_tile.x, tile_row)), true));
    }
}
