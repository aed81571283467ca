// Lights a tile that many lamps reach.
//
// Many lamps share one atlas, so a texel of their shadow maps covers many pixels. The pixels interpolate the shadow of
// each even lamp, or skip the lamp if no light passes, and look up only the uneven ones. Direction, distance and the
// BRDF are always the pixel's own.

import package::common::brdf::{Surface, reflected_parts, weigh_parts};
import package::passes::{
    lamp_passage::{HAND_WORDS, bit_of, corner_passage, judge_lamps, passage_of, passing_bits, uneven_bits, way_to},
    lamp_probes::corner_weights,
    light_tiles::{HAND, hand, has_surfaces, light_in_hand, reaching},
};

// The numbers of the lamps at the end of the sorted hand.
var<workgroup> uneven_lamps: array<u32, HAND>;

// How many of the bits before `place` are set.
fn bits_before(bits: vec4u, place: u32) -> u32 {
    let words = vec4u(0u, 1u, 2u, 3u);
    let whole = select(vec4u(0u), bits, words < vec4u(place / 32u));
    let part = select(vec4u(0u), bits & vec4u(bit_of(place) - 1u), words == vec4u(place / 32u));
    return dot(countOneBits(whole | part), vec4u(1u));
}

fn has_bit(bits: vec4u, place: u32) -> bool {
    return (bits[place / 32u] & bit_of(place)) != 0u;
}

// Moves the lamps to interpolate to the start of the hand, with their corners' passage in place of their direction, and
// the uneven ones to its end. Returns how many there are of each.
fn sort_hand(thread: u32, start: u32) -> vec2u {
    var rows: array<vec4f, 3>;
    if thread < HAND {
        rows = hand[thread];
    }
    workgroupBarrier();
    var uneven: vec4u;
    var even: vec4u;
    for (var word = 0u; word < HAND_WORDS; word++) {
        // FXC refuses `uneven[word] =` here, inside loops that it cannot unroll.
        let is_word = vec4u(word) == vec4u(0u, 1u, 2u, 3u);
        uneven = select(uneven, vec4u(atomicLoad(&uneven_bits[word])), is_word);
        even = select(even, vec4u(atomicLoad(&passing_bits[word])) & ~uneven, is_word);
    }
    if thread < HAND {
        if has_bit(even, thread) {
            hand[bits_before(even, thread)] = array(rows[0], corner_passage(thread), rows[2]);
        } else if has_bit(uneven, thread) {
            let place = HAND - 1u - bits_before(uneven, thread);
            hand[place] = rows;
            uneven_lamps[place] = reaching[start + thread];
        }
    }
    workgroupBarrier();
    return vec2u(dot(countOneBits(even), vec4u(1u)), dot(countOneBits(uneven), vec4u(1u)));
}

// The sums of `reflected_parts` over lamps.
struct LampSums {
    diffuse: vec3f,
    specular: vec3f,
    grazing: vec3f,
}

fn add_lamp(sums: ptr<function, LampSums>, intensity: vec3f, parts: vec3f) {
    (*sums).diffuse += intensity * parts.x;
    (*sums).specular += intensity * parts.y;
    (*sums).grazing += intensity * parts.z;
}

// The radiance from a hand of `count` lamps that was dealt from `start`. Every thread of the workgroup calls this.
fn crowd_light(
    thread: u32, start: u32, count: u32, surface: Surface, position: vec3f, flat_normal: vec3f, to_eye: vec3f,
) -> vec3f {
    judge_lamps(thread, start, select(0u, count, has_surfaces()));
    let counts = sort_hand(thread, start);
    var sums: LampSums;
    for (var place = HAND - counts.y; place < HAND; place++) {
        let light = light_in_hand(place);
        let way = way_to(light.position, position);
        if dot(surface.normal, way.to_light) > 0.0 {
            let passage = passage_of(light, uneven_lamps[place], way, position, flat_normal);
            add_lamp(&sums, light.intensity, reflected_parts(surface, to_eye, way.to_light, passage * way.falloff));
        }
    }
    let weights = corner_weights(thread);
    for (var place = 0u; place < counts.x; place++) {
        let rows = hand[place];
        let way = way_to(rows[0].xyz, position);
        let passage = dot(rows[1], weights);
        add_lamp(&sums, rows[2].xyz, reflected_parts(surface, to_eye, way.to_light, passage * way.falloff));
    }
    return weigh_parts(surface, sums.diffuse, sums.specular, sums.grazing);
}
