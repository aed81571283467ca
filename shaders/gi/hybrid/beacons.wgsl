// Aims diffuse rays at where earlier rays found much light: a patch of sun or torchlight, a door, a gap to the sky.
//
// Each cache cell keeps a few such points, drawn from its rays' hits in proportion to the light that they brought above
// the cell's mean. A ray is drawn by cosine or from a lobe around one of them. The density of that mixture is known
// exactly, so beacons that are wrong cost noise and never energy.

import package::common::{
    brdf::sample_cosine,
    math::{PI, TAU, basis_around, luminance, normalize_or, square},
    random::random,
};
import package::gi::hybrid::cache::{BEACONS, CACHE_CELLS, NO_SLOT, cache, claim_of};

// Half of a lobe's rays lie within this of its middle, as 1 - cos. Its long tail follows a patch that moves.
const LOBE = 0.015;
// Light counts as bright above this many times the cell's mean.
const BRIGHT = 3.0;
// A priority is a logarithm with this many steps to a stop, from this many stops below 1.
const STEPS_PER_STOP = 16.0;
const LEAST_STOPS = 32.0;
// The share of a beacon's weight that is left a frame later.
const BEACON_DECAY = 0.75;
// The share of guided rays is this many times the share of the light that is bright, up to a limit.
const GUIDED_PER_BRIGHT = 2.0;
const MOST_GUIDED = 0.6;

// What a point knows of its cell's beacons.
struct Guidance {
    slot: u32,
    origin: vec3f,
    normal: vec3f,
    // A bit for each beacon above the surface.
    above: u32,
    share: f32,
}

fn beacon_direction(guidance: Guidance, index: u32) -> vec3f {
    return normalize_or(cache.cells[guidance.slot].beacons[index].xyz - guidance.origin, guidance.normal);
}

fn guidance_at(slot: u32, origin: vec3f, normal: vec3f) -> Guidance {
    let share = select(0.0, cache.cells[slot % CACHE_CELLS].guided, slot != NO_SLOT);
    var above = 0u;
    if share > 0.0 {
        for (var index = 0u; index < BEACONS; index++) {
            let beacon = cache.cells[slot].beacons[index];
            above |= u32(beacon.w > 0.0 && dot(beacon.xyz - origin, normal) > 0.0) << index;
        }
    }
    return Guidance(slot, origin, normal, above, select(0.0, share, above != 0u));
}

// `u.z` chooses the lobe. The direction may point below the surface.
fn sample_guided(guidance: Guidance, u: vec3f) -> vec3f {
    if u.z >= guidance.share {
        return sample_cosine(guidance.normal, u.xy);
    }
    var left = guidance.above;
    for (var skipped = u32(0.999 * u.z / guidance.share * f32(countOneBits(left))); skipped > 0u; skipped--) {
        left &= left - 1u;
    }
    let drop = 2.0 * LOBE * u.y / (2.0 + LOBE - 2.0 * u.y);
    let across = vec2f(cos(TAU * u.x), sin(TAU * u.x)) * sqrt(saturate(drop * (2.0 - drop)));
    return basis_around(beacon_direction(guidance, firstTrailingBit(left))) * vec3f(across, 1.0 - drop);
}

// The density of `sample_guided`.
fn guided_density(guidance: Guidance, direction: vec3f) -> f32 {
    var lobes = 0.0;
    if guidance.above != 0u {
        for (var index = 0u; index < BEACONS; index++) {
            let lobe = 1.0 / square(1.0 + LOBE - dot(beacon_direction(guidance, index), direction));
            lobes += select(0.0, lobe, ((guidance.above >> index) & 1u) != 0u);
        }
        lobes *= LOBE * (2.0 + LOBE) / (4.0 * PI * f32(countOneBits(guidance.above)));
    }
    return mix(max(dot(direction, guidance.normal), 1e-6) / PI, lobes, guidance.share);
}

// Offers a ray's hit as a beacon. `weight` is the ray's cosine over its density. The greatest of weights over
// exponential random numbers is a draw in proportion to weight (Efraimidis and Spirakis 2006).
fn offer_beacon(slot: u32, ray: u32, radiance: vec3f, mean: vec3f, weight: f32) {
    atomicAdd(&cache.cells[slot].departures, 1u);
    let bright = (luminance(radiance) - BRIGHT * luminance(mean)) * weight;
    if bright > 0.0 {
        let priority = (log2(bright / -log(1.0 - random() * 0.999999)) + LEAST_STOPS) * STEPS_PER_STOP;
        atomicMax(&cache.cells[slot].beacon_claims[u32(random() * f32(BEACONS))], claim_of(priority, ray));
    }
}

// About the sum of the weights that a beacon of this priority has beaten. An exponential number's geometric mean is 0.56.
fn beaten_weight(priority: f32) -> f32 {
    return 0.56 * exp2(priority / STEPS_PER_STOP - LEAST_STOPS);
}
