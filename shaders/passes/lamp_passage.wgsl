// Finds the lamps of a hand whose shadows a tile may interpolate.
//
// A lamp's *passage* is the share of its light that gets past its shadow, cone and range. The tile's probes measure it.
// The lamp is *even* if the corners' passage, interpolated, agrees with that of the other probes.

import package::common::math::{quick_round, square};
import package::passes::{
    lamp_probes::{Duty, FEWEST_PROBES, MOST_PROBES, Probe, QUARTERS, corner_weights, duty_of, probes},
    light_tiles::{BATCH, HAND, light_in_hand, reaching},
};
import package::scene::{
    lights::{Light, UNBOUNDED, lamp_beam},
    shadows::{lamp_shadow, shadows},
};

// A lamp is even if interpolation errs by less than this share of the light at every probe.
const MOST_ERROR = 0.015;
// That share shrinks by as much as the errors of all such lamps together exceed this one.
const MOST_JOINT_ERROR = 0.02;
// Where probes are too far apart for a lamp's shadow map or cone, this much of an error may lie between them.
const UNSEEN_ERROR = 0.125;
// The width of the thinnest shadow that the filter draws, in texels.
const THINNEST_SHADOW = 3.0;
// A normal map can turn a pixel towards a lamp that grazes its probe: by this much in the cosine.
const BUMP_COSINE = 0.25;

// The most lamps of a hand that one thread measures.
const TURNS = HAND * MOST_PROBES / BATCH;
const PASSAGE_BITS = 0xfffu;
const HAND_WORDS = 4u;
const_assert HAND <= 32u * HAND_WORDS;

var<workgroup> corner_passages: array<array<f32, 4>, HAND>;
var<workgroup> crew_sums: array<array<f32, BATCH>, 2>;
// A word for each lamp first, as stores to one word do not wait for each other the way that updates do.
var<workgroup> is_passing: array<atomic<u32>, HAND>;
var<workgroup> passing_bits: array<atomic<u32>, HAND_WORDS>;
var<workgroup> uneven_bits: array<atomic<u32>, HAND_WORDS>;

// One for each of this thread's lamps: first its packed `Finding`, then the bits of its error.
var<private> findings: array<u32, TURNS>;
// What this thread's probe has had from all hands so far.
var<private> light_so_far: f32;

// From a point to a lamp.
struct Way {
    to_light: vec3f,
    distance_squared: f32,
    falloff: f32,
}

fn way_to(lamp: vec3f, position: vec3f) -> Way {
    let offset = lamp - position;
    let distance_squared = fma(offset.x, offset.x, fma(offset.y, offset.y, fma(offset.z, offset.z, 1e-20)));
    let nearness = inverseSqrt(distance_squared);
    return Way(offset * nearness, distance_squared, square(nearness));
}

fn passage_of(light: Light, lamp: u32, way: Way, position: vec3f, flat_normal: vec3f) -> f32 {
    let passed = lamp_shadow(light, lamp, position, flat_normal, way.to_light);
    @if(!tinted) let shadow = passed.x;
    @if(tinted) let shadow = dot(passed, vec3f(1.0 / 3.0));
    return lamp_beam(light, way.to_light, way.distance_squared) * shadow;
}

fn corner_passage(place: u32) -> vec4f {
    let corners = corner_passages[place];
    return vec4f(corners[0], corners[1], corners[2], corners[3]);
}

// A lamp at a probe.
struct Finding {
    passage: f32,
    // Its irradiance at full passage, in all channels together. Negative if its shadow or cone may slip between probes.
    strength: f32,
}

// The passage takes the place of the strength's lowest bits, which saves registers.
fn pack_finding(finding: Finding) -> u32 {
    return (bitcast<u32>(finding.strength) & ~PASSAGE_BITS) | quick_round(finding.passage * f32(PASSAGE_BITS));
}

fn unpack_finding(word: u32) -> Finding {
    return Finding(f32(word & PASSAGE_BITS) * (1.0 / f32(PASSAGE_BITS)), bitcast<f32>(word & ~PASSAGE_BITS));
}

// Returns the light that this thread's lamps give its probe.
fn measure_passages(duty: Duty, start: u32, count: u32) -> f32 {
    let probe = probes[duty.probe];
    var sum = 0.0;
    for (var turn = 0u; turn < TURNS; turn++) {
        let place = turn * duty.crews + duty.crew;
        if place >= count {
            break;
        }
        let light = light_in_hand(place);
        let way = way_to(light.position, probe.position);
        let passage = passage_of(light, reaching[start + place], way, probe.position, probe.flat_normal);
        let cosine = saturate(dot(probe.flat_normal, way.to_light) + BUMP_COSINE);
        let strength = dot(light.intensity, vec3f(1.0)) * cosine * way.falloff;
        let may_slip = may_slip_through(light, way, probe);
        findings[turn] = pack_finding(Finding(passage, select(strength, -strength, may_slip)));
        sum += passage * strength;
        if duty.probe < QUARTERS {
            corner_passages[place][duty.probe] = passage;
        }
    }
    return sum;
}

// Whether a shadow or the whole cone could fall between two probes.
fn may_slip_through(light: Light, way: Way, probe: Probe) -> bool {
    let shadow_angle = THINNEST_SHADOW * 2.0 * shadows.lamp_tiles.w;
    // The spot's scale times the square of its cone's half angle. That of a point light is 0.
    let cone = 2.0 * (light.spot_scale + light.spot_offset);
    let spacing_squared = square(probe.spacing);
    return spacing_squared > way.distance_squared * square(shadow_angle)
        || spacing_squared * light.spot_scale > way.distance_squared * cone;
}

fn bit_of(place: u32) -> u32 {
    return 1u << (place % 32u);
}

// The sum of `value` over the threads that share this one's probe. Every thread of the workgroup calls this. Two calls
// in a row need different `slot`s, since the first may still be read.
fn probe_sum(thread: u32, duty: Duty, slot: u32, value: f32) -> f32 {
    crew_sums[slot][thread] = value;
    workgroupBarrier();
    var sum = 0.0;
    // Loops of a fixed length unroll, and this remainder spares them their bounds checks.
    let first = duty.probe % MOST_PROBES;
    for (var crew = 0u; crew < BATCH / MOST_PROBES; crew++) {
        sum += crew_sums[slot][crew * MOST_PROBES + first];
    }
    if duty.crews == BATCH / FEWEST_PROBES {
        for (var crew = 0u; crew < BATCH / MOST_PROBES; crew++) {
            sum += crew_sums[slot][crew * MOST_PROBES + FEWEST_PROBES + first % FEWEST_PROBES];
        }
    }
    return sum;
}

// Finds the light that interpolation gets wrong, and fills `is_passing`. Returns the sum of the allowed errors.
fn measure_errors(duty: Duty, count: u32) -> f32 {
    let probe = probes[duty.probe];
    let weights = corner_weights(probe.thread);
    let allowed = MOST_ERROR * light_so_far;
    var sum = 0.0;
    for (var turn = 0u; turn < TURNS; turn++) {
        let place = turn * duty.crews + duty.crew;
        if place >= count {
            break;
        }
        let found = unpack_finding(findings[turn]);
        let interpolated = dot(corner_passage(place), weights);
        let error = (found.passage - interpolated) * abs(found.strength);
        sum += select(0.0, error, abs(error) <= allowed);
        let is_in_doubt = -UNSEEN_ERROR * found.strength > allowed || probe.spacing < 0.0;
        findings[turn] = bitcast<u32>(select(abs(error), UNBOUNDED, is_in_doubt));
        if interpolated * abs(found.strength) > 0.0 {
            atomicStore(&is_passing[place], 1u);
        }
    }
    return sum;
}

// Fills `passing_bits` and `uneven_bits`, to be read after the next barrier. Every thread of the workgroup calls this.
fn judge_lamps(thread: u32, start: u32, count: u32) {
    if thread < HAND_WORDS {
        atomicStore(&passing_bits[thread], 0u);
        atomicStore(&uneven_bits[thread], 0u);
    }
    atomicStore(&is_passing[thread % HAND], 0u);
    let duty = duty_of(thread);
    light_so_far += probe_sum(thread, duty, 0u, measure_passages(duty, start, count));
    // A row of lamps behind one edge errs all in one way.
    let joint_error = abs(probe_sum(thread, duty, 1u, measure_errors(duty, count)));
    if thread < count && atomicLoad(&is_passing[thread % HAND]) != 0u {
        atomicOr(&passing_bits[thread / 32u], bit_of(thread));
    }
    var allowed = MOST_ERROR * light_so_far;
    if joint_error > MOST_JOINT_ERROR * light_so_far {
        allowed *= MOST_JOINT_ERROR * light_so_far / joint_error;
    }
    for (var turn = 0u; turn < TURNS; turn++) {
        let place = turn * duty.crews + duty.crew;
        if place >= count {
            break;
        }
        if bitcast<f32>(findings[turn]) > allowed {
            atomicOr(&uneven_bits[place / 32u], bit_of(place));
        }
    }
}
