use std::f64::consts::FRAC_PI_4;

use glam::{DQuat, DVec3, Mat4, Vec3};
use serde_json::json;

use super::builder::*;
use crate::asset::{Asset, Pose};

fn pose_at(asset: &Asset, seconds: f32) -> Pose {
    let mut pose = asset.rest_pose();
    asset.animations.iter().for_each(|animation| animation.apply(seconds, &mut pose));
    pose
}

/// The world position, and the local normal, of a vertex that node 0 draws.
fn deformed(asset: &Asset, seconds: f32, vertex: usize) -> (DVec3, Vec3) {
    let (pose, primitive) = (pose_at(asset, seconds), &asset.meshes[0].primitives[0]);
    let world = asset.world_transforms(&pose);
    assert!(asset.deforms(0, primitive));
    let vertex = asset.deform(0, primitive, &pose, &world)[vertex];
    (asset.drawn_transform(0, primitive, &world).transform_point3(vertex.position.as_dvec3()), vertex.normal)
}

fn x_at<const N: usize>(interpolation: &str, values: &[f32], moments: [f32; N]) -> [f64; N] {
    let mut file = File::triangle();
    file.animate("translation", interpolation, &[1.0, 3.0], &values.iter().map(|&x| [x, 0.0, 0.0]).collect::<Vec<_>>());
    let asset = file.load();
    assert_eq!(asset.animations[0].duration, 3.0);
    moments.map(|seconds| pose_at(&asset, seconds).transforms[0].translation.x)
}

#[test]
fn keys_interpolate_and_hold_at_the_ends() {
    let moments = [0.0, 1.0, 2.0, 3.0, 9.0];
    assert_eq!(x_at("STEP", &[2.0, 4.0], moments), [2.0, 2.0, 2.0, 4.0, 4.0]);
    assert_eq!(x_at("LINEAR", &[2.0, 4.0], moments), [2.0, 2.0, 3.0, 4.0, 4.0]);
    // x = t³, whose slope is 3 at the first key and 27 at the second.
    assert_eq!(x_at("CUBICSPLINE", &[99.0, 1.0, 3.0, 27.0, 27.0, 99.0], [0.0, 1.5, 2.0, 9.0]), [1.0, 3.375, 8.0, 27.0]);
}

#[test]
fn rotations_take_the_short_arc_at_even_speed() {
    let mut file = File::triangle();
    file.animate("rotation", "LINEAR", &[0.0, 1.0], &[[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, -1.0, -1.0]]);
    let rotation = pose_at(&file.load(), 0.25).transforms[0].rotation;
    assert!(rotation.angle_between(DQuat::from_rotation_z(FRAC_PI_4 / 2.0)) < 1e-6);
}

/// Two targets: the first turns the triangle to face +X, the second lifts it.
pub fn morphing() -> File {
    let mut file = File::triangle();
    let turn = file.accessor(F32, &[[0.0f32; 3], [-1.0, 0.0, -1.0], [0.0; 3]]);
    let lift = file.accessor(F32, &[[0.0f32, 4.0, 0.0]; 3]);
    file.primitive()["targets"] = json!([{"POSITION": turn}, {"POSITION": lift}]);
    file.animate("weights", "LINEAR", &[0.0, 1.0], &[[1.0], [0.0], [1.0], [1.0]]);
    file
}

#[test]
fn morphs_move_positions_and_generated_normals() {
    assert_eq!(deformed(&morphing().load(), 0.5, 1), (DVec3::new(0.0, 2.0, -1.0), Vec3::X));
}

#[test]
fn instances_follow_their_nodes_weights() {
    let mut file = morphing();
    file.json["meshes"][0]["weights"] = json!([0.5, 0.5]);
    let offsets = file.accessor(F32, &[[0.0f32; 3]; 2]);
    file.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"] = json!({"attributes": {"TRANSLATION": offsets}});
    let asset = file.load();
    assert_eq!(asset.rest_pose().weights[2], [0.5, 0.5]);
    assert_eq!(pose_at(&asset, 1.0).weights, [vec![], vec![1.0; 2], vec![1.0; 2]]);
}

/// Each vertex hangs on two joints, one from each set. The joints are not part of the scene.
pub fn skinned() -> File {
    let mut file = File::triangle();
    file.json["scenes"] = json!([{"nodes": [0]}]);
    file.json["nodes"] = json!([
        {"mesh": 0, "skin": 0, "translation": [50, 0, 0], "scale": [2, 2, 2]},
        {"translation": [0, 8, 0], "children": [2]},
        {"translation": [0, 0, 8]},
    ]);
    let binds =
        file.accessor(F32, &[Mat4::IDENTITY, Mat4::from_translation(Vec3::NEG_Z * 4.0)].map(|m| m.to_cols_array()));
    file.json["skins"] = json!([{"joints": [1, 2], "inverseBindMatrices": binds}]);
    for (set, weight) in [(0u8, 0.375), (1, 0.125)] {
        file.typed_attribute(&format!("JOINTS_{set}"), U8, &[[set, 200, 200, 200]; 3]);
        file.attribute(&format!("WEIGHTS_{set}"), &[[weight, 0.0, 0.0, 0.0]; 3]);
    }
    file
}

#[test]
fn skins_blend_all_joint_sets_and_ignore_their_nodes_transform() {
    for scale in [[2, 2, 2], [1, 0, 1]] {
        let mut file = skinned();
        file.json["nodes"][0]["scale"] = json!(scale);
        assert_eq!(deformed(&file.load(), 0.0, 1), (DVec3::new(1.0, 8.0, 1.0), Vec3::Z));
    }
}

#[test]
fn skinned_normals_stay_perpendicular_under_uneven_and_mirroring_scale() {
    let mut file = skinned();
    file.attribute("NORMAL", &[[1.0, 1.0, 0.0]; 3]);
    file.json["nodes"][1]["scale"] = json!([-2, 1, 1]);
    assert!(deformed(&file.load(), 0.0, 0).1.abs_diff_eq(Vec3::new(-1.0, 2.0, 0.0).normalize(), 1e-6));
}

#[test]
fn a_joint_beyond_the_skin_is_refused() {
    let mut file = skinned();
    file.json["skins"][0]["joints"] = json!([1]);
    file.assert_refused("uses joint 1, but its skin has 1");
}

#[test]
fn a_channel_that_an_extension_targets_is_skipped() {
    let mut file = morphing();
    file.json["animations"][0]["channels"][0]["target"] = json!({"path": "pointer"});
    assert!(file.load().animations[0].channels.is_empty());
}
