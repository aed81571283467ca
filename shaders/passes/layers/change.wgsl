// Notices when the layers' light changes: a workgroup's rays then differ from their history by more than chance allows.

import package::common::math::luminance;

// Per kind, in steps of 1 / this: the sum of the differences as shares, the sum of their squares, and their number.
const CHANGE_STEPS = 256.0;
var<workgroup> change_sums: array<array<atomic<i32>, 3>, 3>;

const MOST_CHANGE = 6.0;
// In deviations of the sum.
const SIGNIFICANT = 3.0;
// History is dropped wholly when it is off by this share beyond that.
const GROSS_CHANGE = 0.25;

// Every thread calls this, and a barrier follows.
fn begin_change(thread: u32) {
    if thread < 9u {
        atomicStore(&change_sums[thread / 3u][thread % 3u], 0);
    }
}

fn add_change(index: u32, sample: vec3f, past: vec3f) {
    let share = min(luminance(sample - past) / (luminance(past) + 1e-12), MOST_CHANGE);
    atomicAdd(&change_sums[index][0], i32(share * CHANGE_STEPS));
    atomicAdd(&change_sums[index][1], i32(share * share * CHANGE_STEPS));
    atomicAdd(&change_sums[index][2], i32(CHANGE_STEPS));
}

// After another barrier: the share of its age that history keeps.
fn trust_in(index: u32) -> f32 {
    let sums = vec3f(vec3i(
        atomicLoad(&change_sums[index][0]), atomicLoad(&change_sums[index][1]), atomicLoad(&change_sums[index][2]),
    )) / CHANGE_STEPS;
    return saturate(1.0 - (abs(sums.x) - SIGNIFICANT * sqrt(sums.y)) / (GROSS_CHANGE * max(sums.z, 1.0)));
}
