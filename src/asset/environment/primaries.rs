//! From other primaries to Rec. 709, which the renderer works in.

use glam::{Mat3, Vec2, Vec3};

/// The CIE x and y of red, green, blue and white.
pub type Primaries = [Vec2; 4];

pub const REC_709: Primaries =
    [Vec2::new(0.64, 0.33), Vec2::new(0.3, 0.6), Vec2::new(0.15, 0.06), Vec2::new(0.3127, 0.329)];
/// Channels that are X, Y and Z themselves.
pub const XYZ: Primaries = [Vec2::X, Vec2::Y, Vec2::ZERO, Vec2::splat(1.0 / 3.0)];

/// Cone responses from XYZ, for Bradford's chromatic adaptation.
const CONES_FROM_XYZ: Mat3 =
    Mat3::from_cols_array(&[0.8951, -0.7502, 0.0389, 0.2664, 1.7135, -0.0685, -0.1614, 0.0367, 1.0296]);

pub fn xyz_from(primaries: Primaries) -> Mat3 {
    let [red, green, blue, white] = primaries.map(|xy| xy.extend(1.0 - xy.x - xy.y));
    let unscaled = Mat3::from_cols(red, green, blue);
    unscaled * Mat3::from_diagonal(unscaled.inverse() * (white / white.y))
}

/// The file's white stays white, except that XYZ is absolute. Primaries that span no colours mean Rec. 709: many
/// Radiance files have eight zeros there.
pub fn rec_709_from(primaries: Primaries) -> Mat3 {
    let is = |known: &[Vec2]| known.iter().zip(primaries).all(|(known, own)| known.abs_diff_eq(own, 1e-4));
    let (own, target) = (xyz_from(primaries), xyz_from(REC_709));
    let cones = |xyz_from_rgb: Mat3| CONES_FROM_XYZ * xyz_from_rgb * Vec3::ONE;
    let gains = if is(&XYZ[..3]) { Vec3::ONE } else { cones(target) / cones(own) };
    let matrix = target.inverse() * CONES_FROM_XYZ.inverse() * Mat3::from_diagonal(gains) * CONES_FROM_XYZ * own;
    if matrix.is_finite() && !is(&REC_709) { matrix } else { Mat3::IDENTITY }
}
