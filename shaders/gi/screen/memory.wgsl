// Surfaces that have lately left the screen, kept as small patches that go on giving light.
//
// Each frame notes a grid of points on the screen. One that the next frame no longer shows stands for its share of what
// has gone, and joins a ring. It leaves when it is old, or back in view.

import package::common::{
    math::{PI, rotation_of, square},
    packing::{pack_direction, pack_rgb9e5, unpack_direction, unpack_rgb9e5},
    random::spread_noise,
    reduce::REDUCE_THREADS,
    view::{direction_to_eye, is_in_view, is_sky, pixel_along, pixel_size, previous_position, view},
};
import package::gi::screen::pyramid::{level_for, load_surfel};

const NOTED_SIDE = 16u;
const NOTED = NOTED_SIDE * NOTED_SIDE;
const_assert NOTED == REDUCE_THREADS;
const RING = 512u;
// A patch fades out over the second half of this many frames, since its light may have changed.
const REMEMBERED_FRAMES = 100.0;
// The patches that a cell reads in a frame.
const RECALLED = 2u;
// A patch seen more obliquely than this cosine counts as no larger.
const LEAST_COSINE = 0.2;

// In the view space of the frame that wrote it.
struct Patch {
    position: vec3f,
    // 0 for a free place.
    area: f32,
    normal: u32,
    radiance: u32,
    age: f32,
}

// Frames take turns to write one and read the other.
struct Memory {
    noted: array<Patch, NOTED>,
    ring: array<Patch, RING>,
    next: u32,
}

var<storage, read_write> memory: array<Memory, 2>;
var<workgroup> left_bits: array<atomic<u32>, NOTED / 32u>;

// One of last frame's patches as it is in this one.
fn carried(old: Patch) -> Patch {
    let turn = rotation_of(view.previous_from_view);
    let position = (old.position - view.previous_from_view[3].xyz) * turn;
    let shown = position.z < 0.0 && is_in_view(pixel_along(view.rays, position));
    let normal = pack_direction(unpack_direction(old.normal, 16u) * turn, 16u);
    let radiance = pack_rgb9e5(unpack_rgb9e5(old.radiance) * view.history_exposure);
    let area = select(old.area, 0.0, shown || old.age >= REMEMBERED_FRAMES);
    return Patch(position, area, normal, radiance, old.age + 1.0);
}

fn noted_patch(index: u32) -> Patch {
    let spacing = vec2f(view.size) / f32(NOTED_SIDE);
    let point = (vec2f(vec2u(index % NOTED_SIDE, index / NOTED_SIDE)) + spread_noise(index, view.frame).xy) * spacing;
    let surfel = load_surfel(min(point, vec2f(view.size) - 0.5), 0u);
    if is_sky(-surfel.position.z) {
        return Patch();
    }
    let normal = normalize(surfel.normal);
    let to_eye = direction_to_eye(surfel.position);
    let seen_area = spacing.x * spacing.y * square(pixel_size(-surfel.position.z)) * to_eye.z;
    let area = seen_area / max(dot(normal, to_eye), LEAST_COSINE);
    return Patch(surfel.position, area, pack_direction(normal, 16u), surfel.radiance, 0.0);
}

// Every thread of one workgroup calls this.
fn remember_screen(thread: u32) {
    let now = view.frame & 1u;
    if thread < NOTED / 32u {
        atomicStore(&left_bits[thread], 0u);
    }
    memory[now].noted[thread] = noted_patch(thread);
    for (var index = thread; index < RING; index += NOTED) {
        memory[now].ring[index] = carried(memory[now ^ 1u].ring[index]);
    }
    let left = carried(memory[now ^ 1u].noted[thread]);
    workgroupBarrier();
    atomicOr(&left_bits[thread / 32u], u32(left.area > 0.0) << (thread % 32u));
    storageBarrier();
    workgroupBarrier();
    var place =
        memory[now ^ 1u].next + countOneBits(atomicLoad(&left_bits[thread / 32u]) & ((1u << (thread % 32u)) - 1u));
    for (var word = 0u; word < thread / 32u; word++) {
        place += countOneBits(atomicLoad(&left_bits[word]));
    }
    if left.area > 0.0 {
        memory[now].ring[place % RING] = left;
    }
    if thread == NOTED - 1u {
        memory[now].next = (place + u32(left.area > 0.0)) % RING;
    }
}

// One sample of how much more light the patches give a surface than `unseen` would. Nothing shadows them.
fn recalled_light(position: vec3f, normal: vec3f, unseen: vec3f, u: f32) -> vec3f {
    let was = previous_position(position);
    let facing = (view.previous_from_view * vec4f(normal, 0.0)).xyz;
    var sum = vec3f(0.0);
    for (var index = 0u; index < RECALLED; index++) {
        let kept = memory[(view.frame & 1u) ^ 1u].ring[u32((f32(index) + u) * f32(RING / RECALLED)) % RING];
        let offset = kept.position - was;
        let squared = dot(offset, offset) + 1e-30;
        let cosines =
            max(dot(facing, offset), 0.0) * max(-dot(unpack_direction(kept.normal, 16u), offset), 0.0) / squared;
        let fade = saturate(2.0 - 2.0 * kept.age / REMEMBERED_FRAMES);
        // The area below keeps a patch that is very near from standing for more than a part of the hemisphere.
        let share = fade * cosines * kept.area / (PI * squared + 4.0 * kept.area);
        sum += max(unpack_rgb9e5(kept.radiance) * view.history_exposure - unseen, vec3f(0.0)) * share;
    }
    return sum * f32(RING / RECALLED);
}
