// The horizontal half of the spatial filter, and beside it the cache's update. Neither needs the other, and a dispatch
// of its own would take the update three times as long.

import package::gi::{
    hybrid::{cache::CACHE_CELLS, update_cache::update_slot},
    screen::{blur::{BLUR_THREADS, BLUR_TILE}, denoise_x::filter_rows},
};

const UPDATE_GROUPS = CACHE_CELLS / BLUR_THREADS;

// The first rows of workgroups take the cache.
@compute @workgroup_size(BLUR_TILE.x, BLUR_TILE.y)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let update_rows = (UPDATE_GROUPS + groups.x - 1u) / groups.x;
    let index = group.y * groups.x + group.x;
    if group.y >= update_rows {
        filter_rows(vec2u(group.x, group.y - update_rows), thread);
    } else if index < UPDATE_GROUPS {
        update_slot(index * BLUR_THREADS + thread, thread);
    }
}
