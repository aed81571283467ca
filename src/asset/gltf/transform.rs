//! Node transforms, from translation, rotation and scale or from a matrix.

use glam::{DAffine3, DMat3, DMat4, DQuat, DVec3};
use serde::Deserialize;

use super::document::{Document, name_or_index};
use crate::asset::error::{Result, ensure};
use crate::asset::pose::unit_rotation;
use crate::asset::{Asset, Transform};

/// Relative to the largest scale: well above the rounding of matrices printed to a few digits.
const SHEAR_TOLERANCE: f64 = 1e-3;

pub fn read(document: &Document, index: usize) -> Result<Transform> {
    // The crate's nodes hold `f32`, which is half a metre at the Earth's radius. It has checked these arrays' shapes.
    let json = &document.source["nodes"][index];
    let vector = |key: &str| <[f64; 3]>::deserialize(&json[key]).map(DVec3::from);
    let stored = Transform {
        translation: vector("translation").unwrap_or(DVec3::ZERO),
        rotation: <[f64; 4]>::deserialize(&json["rotation"]).map_or(DQuat::IDENTITY, |xyzw| unit_rotation(xyzw.into())),
        scale: vector("scale").unwrap_or(DVec3::ONE),
    };
    let matrix = <[f64; 16]>::deserialize(&json["matrix"]).ok();
    let matrix = matrix.map(|matrix| DAffine3::from_mat4(DMat4::from_cols_array(&matrix)));
    ensure!(fits_f32(&matrix.unwrap_or(stored.to_affine())), "its transform is not finite");
    // Some exporters write an identity matrix beside the real translation, rotation and scale.
    let Some(matrix) = matrix.filter(|&matrix| matrix != DAffine3::IDENTITY) else { return Ok(stored) };
    let transform = decompose(matrix);
    if !transform.to_affine().abs_diff_eq(matrix, SHEAR_TOLERANCE * transform.scale.abs().max_element()) {
        document.warn(format_args!("node {index} has a sheared matrix, which glTF forbids; the shear is dropped"));
    }
    Ok(transform)
}

/// Finite transforms can still multiply to one that is not.
pub fn check_world(asset: &Asset) -> Result<()> {
    for (index, world) in asset.world_transforms(&asset.rest_pose()).iter().enumerate() {
        let name = &asset.nodes[index].name;
        ensure!(fits_f32(world), "node {}: its world transform is not finite", name_or_index(&[name], index));
    }
    Ok(())
}

fn fits_f32(transform: &DAffine3) -> bool {
    transform.to_cols_array().iter().all(|&value| (value as f32).is_finite())
}

/// Gram-Schmidt from the longest axis down. Unlike glam's decomposition, it copes with axes of no length.
fn decompose(matrix: DAffine3) -> Transform {
    let columns = [0, 1, 2].map(|axis| matrix.matrix3.col(axis));
    let mut order = [0, 1, 2];
    order.sort_by(|&a, &b| columns[b].length_squared().total_cmp(&columns[a].length_squared()));
    let [long, middle, short] = order;
    let mut axes = DVec3::AXES;
    axes[long] = columns[long].normalize_or(axes[long]);
    let across = columns[middle].reject_from_normalized(axes[long]);
    axes[middle] = across.try_normalize().unwrap_or_else(|| axes[long].any_orthonormal_vector());
    // A right-handed frame, so a mirror shows as a negative scale on this axis.
    axes[short] = axes[(short + 1) % 3].cross(axes[(short + 2) % 3]);
    let rotation = DQuat::from_mat3(&DMat3::from_cols(axes[0], axes[1], axes[2]));
    Transform {
        translation: matrix.translation,
        rotation: unit_rotation(rotation.into()),
        scale: DVec3::from([0, 1, 2].map(|axis| columns[axis].dot(axes[axis]))),
    }
}
