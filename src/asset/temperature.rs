//! The colour of light of a temperature, for lamps and for white balance alike.

use glam::{Mat3, Vec2, Vec3};

/// Light is that of a black body below the first temperature and daylight above the second, as in IES TM-30.
const BLEND_KELVIN: [f32; 2] = [4000.0, 5000.0];

pub(crate) const XYZ_FROM_RGB: Mat3 = Mat3::from_cols(
    Vec3::new(0.412_391, 0.212_639, 0.019_331),
    Vec3::new(0.357_584, 0.715_169, 0.119_195),
    Vec3::new(0.180_481, 0.072_192, 0.950_532),
);

/// In linear Rec. 709, at a luminance of about 1. It holds from 1,000 to 15,000 K.
pub fn color_of(kelvin: f32) -> Vec3 {
    (XYZ_FROM_RGB.inverse() * xyz_of(uv_of(kelvin))).max(Vec3::ZERO)
}

/// A CIE 1960 chromaticity at a luminance of 1.
pub(crate) fn xyz_of(Vec2 { x: u, y: v }: Vec2) -> Vec3 {
    Vec3::new(1.5 * u / v, 1.0, (4.0 - u - 10.0 * v) / (2.0 * v))
}

/// The CIE 1960 chromaticity of a temperature.
pub(crate) fn uv_of(kelvin: f32) -> Vec2 {
    let daylight_share = ((kelvin - BLEND_KELVIN[0]) / (BLEND_KELVIN[1] - BLEND_KELVIN[0])).clamp(0.0, 1.0);
    black_body(kelvin).lerp(daylight(kelvin), daylight_share)
}

/// Krystek's fit (1985).
fn black_body(kelvin: f32) -> Vec2 {
    let powers = Vec3::new(1.0, kelvin, kelvin * kelvin);
    let ratio = |above: [f32; 3], below: [f32; 3]| powers.dot(above.into()) / powers.dot(below.into());
    Vec2::new(
        ratio([0.860_117_7, 1.541_182_4e-4, 1.286_412e-7], [1.0, 8.424_202e-4, 7.081_452e-7]),
        ratio([0.317_398_7, 4.228_062e-5, 4.204_817e-8], [1.0, -2.897_418e-5, 1.614_560_4e-7]),
    )
}

/// The CIE's series D.
fn daylight(kelvin: f32) -> Vec2 {
    let terms =
        if kelvin <= 7000.0 { [-4.607, 2.9678, 0.099_11, 0.244_063] } else { [-2.0064, 1.9018, 0.247_48, 0.237_04] };
    let x = terms.into_iter().fold(0.0, |sum, term| sum * 1000.0 / kelvin + term);
    let y = -3.0 * x * x + 2.87 * x - 0.275;
    Vec2::new(4.0 * x, 6.0 * y) / (12.0 * y - 2.0 * x + 3.0)
}
