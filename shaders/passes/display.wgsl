// From scene colour to what a display shows.

import package::common::math::max3;

// The first number turns pre-exposed colour into exposed colour.
var<storage> exposure: array<f32>;

// Khronos PBR Neutral, from its specification.
fn neutral_curve(color: vec3f) -> vec3f {
    const START = 0.76;
    const DESATURATION = 0.15;
    let least = min(color.r, min(color.g, color.b));
    let lowered = color - select(0.04, least - 6.25 * least * least, least < 0.08);
    let peak = max3(lowered);
    if peak < START {
        return lowered;
    }
    let compressed = 1.0 - (1.0 - START) * (1.0 - START) / (peak + 1.0 - 2.0 * START);
    return mix(vec3f(compressed), lowered * (compressed / peak), 1.0 / (DESATURATION * (peak - compressed) + 1.0));
}

// What that curve takes from a colour whose least channel comes out at this.
fn neutral_lift(least: f32) -> f32 {
    return select(0.04, sqrt(least / 6.25) - least, least < 0.04);
}

// Troy Sobotka's AgX, with Benjamin Wrensch's polynomial for its contrast curve.
fn agx_curve(color: vec3f) -> vec3f {
    const INSET = mat3x3f(0.842479, 0.042328, 0.042376, 0.078434, 0.878469, 0.078434, 0.079224, 0.079166, 0.879143);
    const OUTSET =
        mat3x3f(1.196879, -0.052897, -0.052972, -0.098021, 1.151903, -0.098043, -0.099030, -0.098961, 1.151074);
    const LOWEST_STOP = -12.47393;
    const STOPS = 16.5;
    let x = saturate((log2(max(INSET * color, vec3f(1e-10))) - LOWEST_STOP) / STOPS);
    let encoded = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return pow(max(OUTSET * encoded, vec3f(0.0)), vec3f(2.2));
}

// Krzysztof Narkowicz's fit of the ACES film curve.
fn aces_curve(color: vec3f) -> vec3f {
    let x = 0.6 * color;
    return x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14);
}

// Linear display colour. `curve` counts as `ToneCurve` does.
fn tone_mapped(pre_exposed: vec3f, curve: u32) -> vec3f {
    let color = clamp(pre_exposed * exposure[0], vec3f(0.0), vec3f(1e6));
    switch curve {
        case 1u { return agx_curve(color); }
        case 2u { return aces_curve(color); }
        default { return neutral_curve(color); }
    }
}
