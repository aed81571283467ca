//! White balance: the matrix that makes the light of a colour temperature neutral.

use glam::{Mat3, Vec3};

use crate::{
    asset::temperature::{XYZ_FROM_RGB, uv_of, xyz_of},
    cvar::{Settings, vars},
};

/// The temperature of D65, the white of the display.
const DISPLAY_KELVIN: f32 = 6504.0;
/// A tint of 1 lies this far off the line of temperatures, in CIE 1960 uv.
const FULL_TINT: f32 = 0.02;

/// The Bradford transform (Lam 1985).
const CONES_FROM_XYZ: Mat3 = Mat3::from_cols(
    Vec3::new(0.8951, -0.7502, 0.0389),
    Vec3::new(0.2664, 1.7135, -0.0685),
    Vec3::new(-0.1614, 0.0367, 1.0296),
);

/// From scene colour to balanced colour. It keeps the luminance of the light. `None` if it would change nothing.
pub fn white_balance(settings: &Settings) -> Option<Mat3> {
    let (kelvin, tint) = (settings.get(vars::WHITE_TEMPERATURE), settings.get(vars::WHITE_TINT));
    ((kelvin, tint) != (DISPLAY_KELVIN, 0.0)).then(|| {
        let towards_green = (uv_of(0.99 * kelvin) - uv_of(1.01 * kelvin)).normalize().perp();
        let light = xyz_of(uv_of(kelvin) + towards_green * tint * FULL_TINT);
        // A green tint would take the warmest light out of the colours that exist.
        let light = light.with_z(light.z.max(0.02));
        let cones_from_rgb = CONES_FROM_XYZ * XYZ_FROM_RGB;
        let gains = cones_from_rgb * Vec3::ONE / (CONES_FROM_XYZ * light);
        cones_from_rgb.inverse() * Mat3::from_diagonal(gains) * cones_from_rgb
    })
}
