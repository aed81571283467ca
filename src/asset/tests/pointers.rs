use glam::{Vec2, Vec3};
use serde_json::json;

use super::builder::*;
use crate::asset::{Asset, Lens, LightKind, Pose};

/// A textured triangle with a camera and a spot light.
fn stage() -> File {
    let mut file = File::textured(&png());
    file.require("KHR_animation_pointer");
    file.json["materials"][0]["emissiveFactor"] = json!([1, 0.5, 0]);
    file.json["cameras"] = json!([{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.25}}]);
    file.json["extensions"] = json!({"KHR_lights_punctual": {"lights": [{"type": "spot", "spot": {}}]}});
    file.push("nodes", json!({"camera": 0, "extensions": {"KHR_lights_punctual": {"light": 0}}}));
    file
}

/// Adds an animation from zeros to `end` in two seconds.
fn drive<const N: usize>(file: &mut File, pointer: &str, end: [f32; N]) {
    file.animate("", "LINEAR", &[0.0, 2.0], &[[0.0; N], end]);
    let animation = file.json["animations"].as_array_mut().unwrap().last_mut().unwrap();
    animation["channels"][0]["target"] =
        json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
}

fn at(file: &File, seconds: f32) -> (Asset, Pose) {
    let mut asset = file.load();
    assert_eq!(asset.warnings, [""; 0]);
    let mut pose = asset.rest_pose();
    asset.concurrent_animations().into_iter().for_each(|index| asset.animations[index].apply(seconds, &mut pose));
    asset.pointers.apply(&[], &pose.values, (&mut asset.materials, &mut asset.lights, &mut asset.cameras));
    (asset, pose)
}

#[test]
fn pointers_drive_nodes_cameras_lights_materials_and_texture_transforms() {
    let mut file = stage();
    let (light, core) = ("/extensions/KHR_lights_punctual/lights/0", "/materials/0/pbrMetallicRoughness");
    drive(&mut file, "/nodes/1/translation", [2.0, 0.0, 0.0]);
    drive(&mut file, "/cameras/0/perspective/yfov", [1.0]);
    drive(&mut file, &format!("{light}/color"), [2.0, 1.0, 0.0]);
    drive(&mut file, &format!("{light}/intensity"), [8.0]);
    drive(&mut file, &format!("{light}/range"), [6.0]);
    drive(&mut file, &format!("{light}/spot/outerConeAngle"), [1.0]);
    drive(&mut file, &format!("{core}/baseColorFactor"), [1.0, 0.0, 6.0, 0.5]);
    drive(&mut file, &format!("{core}/baseColorTexture/extensions/KHR_texture_transform/offset"), [1.0, 2.0]);
    drive(&mut file, "/materials/0/extensions/KHR_materials_emissive_strength/emissiveStrength", [20.0]);
    drive(&mut file, "/materials/0/extensions/KHR_materials_clearcoat/clearcoatFactor", [1.0]);
    let (asset, pose) = at(&file, 1.0);
    let (light, material) = (&asset.lights[0], &asset.materials[0]);
    assert_eq!(pose.transforms[1].translation.x, 1.0);
    assert_eq!(asset.cameras[0].lens, Lens::Perspective { y_fov: 0.5, near: 0.25 });
    assert_eq!((light.intensity, light.range), (Vec3::new(4.0, 2.0, 0.0), Some(3.0)));
    assert_eq!(light.kind, LightKind::Spot { inner: 0.0, outer: 0.5 });
    assert_eq!((material.base_color.to_array(), material.emissive), ([0.5, 0.0, 1.0, 0.25], Vec3::new(10.0, 5.0, 0.0)));
    assert_eq!(material.textures[0].unwrap().transform.translation, Vec2::new(0.5, 1.0));
    assert_eq!(material.clearcoat, 0.5);
    // No lens has a field of view of 0.
    assert_eq!(at(&file, 0.0).0.cameras[0].lens, Lens::Perspective { y_fov: 1.0, near: 0.25 });
}

#[test]
fn pointers_drive_one_morph_weight_and_switch_visibility_at_the_key() {
    let mut file = super::motion::morphing();
    file.json["animations"] = json!([]);
    drive(&mut file, "/nodes/0/weights/1", [1.0]);
    drive(&mut file, "/nodes/0/extensions/KHR_node_visibility/visible", [1.0]);
    let [(_, during), (_, after)] = [1.0, 2.0].map(|seconds| at(&file, seconds));
    assert_eq!((&during.weights[0][..], during.hidden[0], after.hidden[0]), (&[0.0, 0.5][..], true, false));
}

#[test]
fn a_pointer_to_nothing_or_to_another_type_is_skipped_with_a_warning() {
    for pointer in [
        "/materials/7/alphaCutoff",
        "/materials/0/emissiveFactor",
        "/materials/0/normalTexture/scale",
        "/nodes/9/scale",
        "x",
    ] {
        let mut file = stage();
        drive(&mut file, pointer, [1.0]);
        assert!(file.load_warned(pointer).animations[0].channels.is_empty());
    }
}

#[test]
fn animations_play_together_unless_they_share_a_target() {
    let mut file = stage();
    for pointer in ["/nodes/0/scale", "/nodes/1/scale", "/nodes/0/translation", "/materials/0/emissiveFactor"] {
        (0..2).for_each(|_| drive(&mut file, pointer, [1.0; 3]));
    }
    assert_eq!(file.load().concurrent_animations(), [0, 2, 4, 6]);
}
