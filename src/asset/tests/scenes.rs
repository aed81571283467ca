use glam::{DAffine3, DMat4, DQuat, DVec3, Vec3};
use serde_json::{Value, json};

use super::builder::*;
use crate::asset::{Lens, LightKind, LoadOptions, load_bytes};

fn world_transforms(nodes: Value) -> Vec<DAffine3> {
    let mut file = File::triangle();
    file.json["nodes"] = nodes;
    let asset = file.load();
    assert_eq!(asset.warnings, [""; 0]);
    asset.world_transforms(&asset.rest_pose())
}

#[test]
fn matrices_keep_negative_and_zero_scales() {
    for scale in [[1.0, 2.0, 3.0], [-3.0, 2.0, 1.0], [-1.0; 3], [2.0, 0.0, 1.0], [0.0, 0.0, 1.0], [0.0; 3]] {
        let rotation = DQuat::from_scaled_axis(DVec3::new(0.3, -1.0, 2.0));
        let matrix = DMat4::from_scale_rotation_translation(scale.into(), rotation, DVec3::X);
        let world = world_transforms(json!([{"mesh": 0, "matrix": matrix.to_cols_array()}]));
        assert!(DMat4::from(world[0]).abs_diff_eq(matrix, 1e-12), "{scale:?}");
    }
}

#[test]
fn a_parents_negative_scale_mirrors_its_child() {
    let world = world_transforms(json!([{"mesh": 0}, {"scale": [-1, 1, 1], "children": [0]}]));
    assert_eq!(world[1].matrix3.determinant(), -1.0);
}

#[test]
fn millimetres_survive_far_from_the_origin() {
    let parent = json!({"translation": [6_400_000.001, 0, 0], "scale": [0.001, 0.001, 0.001], "children": [1]});
    let world = world_transforms(json!([parent, {"mesh": 0, "translation": [2, 0, 0]}]));
    assert!((world[1].translation.x - 6_400_000.003).abs() < 1e-6);
}

#[test]
fn scenes_are_chosen_by_name_index_or_default() {
    let mut file = File::triangle();
    file.json["nodes"] = json!([{"name": "a"}, {"name": "b"}]);
    file.json["scenes"] = json!([{"nodes": [0]}, {"name": "night", "nodes": [1]}, {}]);
    let names = |file: &File, scene: Option<&str>| {
        let asset = load_bytes(&file.glb(), None, &LoadOptions { scene: scene.map(Into::into) });
        asset.map_or_else(|error| error.to_string(), |asset| asset.nodes.into_iter().map(|node| node.name).collect())
    };
    assert_eq!([None, Some("night"), Some("1"), Some("2")].map(|scene| names(&file, scene)), ["a", "b", "b", ""]);
    assert_eq!(names(&file, Some("day")), r#"there is no scene "day"; the scenes are [0 "", 1 "night", 2 ""]"#);
    // A whole number may be written with a fraction.
    file.json["scene"] = json!(1.0);
    assert_eq!(names(&file, None), "b");
}

#[test]
fn instances_become_children_that_draw_the_mesh() {
    let mut file = File::triangle();
    let (offsets, scales) = (file.accessor(F32, &TRIANGLE), file.accessor(F32, &[[2.0f32; 3]; 3]));
    file.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"] =
        json!({"attributes": {"TRANSLATION": offsets, "SCALE": scales}});
    let nodes = file.load().nodes;
    let links: Vec<_> = nodes.iter().map(|node| (node.parent, node.mesh)).collect();
    assert_eq!(links, [(None, None), (Some(0), Some(0)), (Some(0), Some(0)), (Some(0), Some(0))]);
    assert_eq!((nodes[3].transform.translation, nodes[3].transform.scale), (DVec3::Y, DVec3::splat(2.0)));
}

pub fn add_cameras_and_a_light(file: &mut File) {
    file.json["cameras"] =
        json!([{"perspective": {"yfov": 1, "znear": 0.5}}, {"orthographic": {"ymag": 2, "znear": 0, "zfar": 9}}]);
    let spot = json!({"type": "spot", "color": [1, 0, 0], "intensity": 5, "range": 3, "spot": {"outerConeAngle": 0.5}});
    file.json["extensions"]["KHR_lights_punctual"] = json!({"lights": [spot]});
    file.push("nodes", json!({"name": "top", "camera": 1}));
    file.push("nodes", json!({"camera": 0, "extensions": {"KHR_lights_punctual": {"light": 0}}}));
}

#[test]
fn cameras_and_lights_are_placed() {
    let mut file = File::triangle();
    add_cameras_and_a_light(&mut file);
    let asset = file.load();
    let cameras: Vec<_> = asset.cameras.iter().map(|camera| (camera.name.as_str(), camera.node, camera.lens)).collect();
    let lenses =
        (Lens::Perspective { y_fov: 1.0, near: 0.5 }, Lens::Orthographic { half_height: 2.0, near: 0.0, far: 9.0 });
    assert_eq!(cameras, [("0", 2, lenses.0), ("top", 1, lenses.1)]);
    let light = &asset.lights[0];
    assert_eq!((light.node, light.intensity, light.range), (2, Vec3::X * 5.0, Some(3.0)));
    assert_eq!(light.kind, LightKind::Spot { inner: 0.0, outer: 0.5 });
}
