// White noise, and evenly spread points.

var<private> random_state: u32;

// PCG's output function (O'Neill 2014; as a hash, Jarzynski and Olano 2020).
fn hash(value: u32) -> u32 {
    let state = value * 747796405u + 2891336453u;
    let word = ((state >> ((state >> 28u) + 4u)) ^ state) * 277803737u;
    return (word >> 22u) ^ word;
}

// A fraction of 2^32 as a number in [0, 1).
fn to_unit(bits: u32) -> f32 {
    return bitcast<f32>(0x3f800000u | (bits >> 9u)) - 1.0;
}

fn seed_random(place: vec2u, frame: u32) {
    random_state = hash(place.x + hash(place.y + hash(frame)));
}

fn random() -> f32 {
    random_state = random_state * 1664525u + 1013904223u;
    return to_unit(hash(random_state));
}

fn random2() -> vec2f {
    return vec2f(random(), random());
}

// A pixel's place along a Hilbert curve over 64x64 pixels: neighbours get nearby numbers.
fn hilbert_index(pixel: vec2u) -> u32 {
    var p = pixel & vec2u(63u);
    var index = 0u;
    for (var side = 32u; side > 0u; side >>= 1u) {
        let upper = (p & vec2u(side)) != vec2u(0u);
        index += side * side * (select(0u, 3u, upper.x) ^ u32(upper.y));
        p = select((p ^ vec2u(select(0u, 63u, upper.x))).yx, p, upper.y);
    }
    return index;
}

// Four numbers in [0, 1), spread evenly both over consecutive `place`s and over consecutive `turn`s. These are
// Kronecker sequences; the first two dimensions are Roberts's R2 (2018).
fn spread_noise(place: u32, turn: u32) -> vec4f {
    let bits = place * vec4u(0xc13fa9a9u, 0x91e10da6u, 0x9e3779b9u, 0x6a09e668u)
        + turn * vec4u(0x9e3779b9u, 0x6a09e668u, 0xc13fa9a9u, 0x91e10da6u);
    return vec4f(to_unit(bits.x), to_unit(bits.y), to_unit(bits.z), to_unit(bits.w));
}
