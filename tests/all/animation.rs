//! Visibility and `KHR_animation_pointer` in the picture.

use std::f32::consts::PI;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use wgpu_ssgi::{
    asset::{Asset, load_bytes},
    scene::{Layout, SceneOptions},
};

use crate::common::{Rig, assert_below, assert_near, camera, mean};

/// A white wall at z = 0, and node 1 with a black card at z = 2 and a lamp, on a child each. Both planes are wide and
/// face each other, and the camera is between them. Each of `driven` is a pointer and its keys at 0 and 1 seconds.
fn stage(driven: &[(&str, &[f32])], change: impl FnOnce(&mut Value)) -> Asset {
    let mut floats = vec![-60.0, -30.0, 0.0, 60.0, -30.0, 0.0, 0.0, 60.0, 0.0, 0.0, 1.0];
    let accessor = |at: usize, count, shape: &str| json!({"bufferView": 0, "byteOffset": 4 * at, "componentType": 5126, "count": count, "type": shape});
    let (mut accessors, mut animations) = (vec![accessor(0, 3, "VEC3"), accessor(9, 2, "SCALAR")], Vec::new());
    for (pointer, keys) in driven {
        let target = json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
        let samplers = json!([{"input": 1, "output": accessors.len()}]);
        animations.push(json!({"samplers": samplers, "channels": [{"sampler": 0, "target": target}]}));
        accessors.push(accessor(floats.len(), 2, ["SCALAR", "VEC2", "VEC3", "VEC4"][keys.len() / 2 - 1]));
        floats.extend(*keys);
    }
    let matte = |grey| {
        let core = json!({"baseColorFactor": [grey, grey, grey, 1], "metallicFactor": 0});
        json!({"pbrMetallicRoughness": core, "extensions": {"KHR_materials_specular": {"specularFactor": 0}}})
    };
    let mesh = |material| json!({"primitives": [{"attributes": {"POSITION": 0}, "material": material}]});
    let light = |index| json!({"KHR_lights_punctual": {"light": index}});
    let uri = format!("data:;base64,{}", BASE64_STANDARD.encode(bytemuck::cast_slice::<f32, u8>(&floats)));
    let mut file = json!({
        "asset": {"version": "2.0"},
        "extensionsRequired": ["KHR_node_visibility", "KHR_animation_pointer"],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "directional", "intensity": PI}, {"type": "point", "intensity": 0}]}},
        "nodes": [
            {"mesh": 0, "extensions": light(0)},
            {"children": [2, 3]},
            {"mesh": 1, "translation": [0, 0, 2], "rotation": [0, 1, 0, 0]},
            {"translation": [0, 0, 1], "extensions": light(1)},
        ],
        "meshes": [mesh(0), mesh(1)],
        "materials": [matte(1), matte(0)],
        "animations": animations,
        "accessors": accessors,
        "bufferViews": [{"buffer": 0, "byteLength": 4 * floats.len()}],
        "buffers": [{"uri": uri, "byteLength": 4 * floats.len()}],
    });
    change(&mut file);
    let asset = load_bytes(file.to_string().as_bytes(), None, &Default::default()).unwrap();
    assert_eq!(asset.warnings, [""; 0]);
    asset
}

const VISIBLE: &str = "/nodes/1/extensions/KHR_node_visibility/visible";

fn hide(file: &mut Value) {
    file["nodes"][1]["extensions"] = json!({"KHR_node_visibility": {"visible": false}});
}

/// The wall's radiance at each time in turn, in each mode, without a cut between times.
#[track_caller]
fn assert_wall(asset: &Asset, words: &str, expected: &[(f64, f32)]) {
    for (mode, frames) in [("hybrid", 24), ("reference", 4)] {
        let view = camera([0.0, 0.0, 0.5], [0.0; 3]);
        let mut rig = Rig::new(asset.clone(), view, [16, 16], &format!("gi.mode={mode} shadow.size=128 {words}"));
        for &(time, wanted) in expected {
            rig.scene.set_time(time);
            let got = mean(&rig.run(frames));
            assert!((got - wanted).abs() < 0.1 * wanted.max(1.0), "{mode} at {time} s: {got}, not {wanted}");
        }
    }
}

#[test]
fn a_hidden_node_and_its_descendants_neither_shade_nor_shine() {
    let shining = |file: &mut Value| {
        hide(file);
        file["materials"][1]["emissiveFactor"] = json!([1, 1, 1]);
        file["extensions"]["KHR_lights_punctual"]["lights"][1]["intensity"] = json!(50);
    };
    assert_wall(&stage(&[], shining), "sky.color=0.5,0.5,0.5", &[(0.0, 1.5)]);
    for asset in [stage(&[], hide), stage(&[(VISIBLE, &[0.0, 1.0])], hide)] {
        assert_eq!(Layout::new(asset, &Default::default()).unwrap().bounds().max.z, 0.0);
    }
}

#[test]
fn a_node_that_appears_and_vanishes_takes_its_shadow_along() {
    let asset = stage(&[(VISIBLE, &[0.0, 1.0])], hide);
    assert_wall(&asset, "sky.color=0.5,0.5,0.5", &[(0.0, 1.5), (1.0, 0.0), (0.5, 1.5)]);
    let all = stage(&[(&VISIBLE.replace('1', "0"), &[0.0, 1.0])], hide);
    assert_wall(&all, "sky.color=0.5,0.5,0.5", &[(0.0, 0.5), (1.0, 1.5)]);
}

#[test]
fn emission_that_rises_from_zero_lights_the_scene() {
    let asset = stage(&[("/materials/1/emissiveFactor", &[0.0, 0.0, 0.0, 1.0, 1.0, 1.0])], |_| {});
    assert_wall(&asset, "", &[(0.0, 0.0), (1.0, 1.0), (0.5, 0.5)]);
}

#[test]
fn a_fading_surface_lets_sun_and_sky_through() {
    let alpha = ("/materials/1/pbrMetallicRoughness/baseColorFactor", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0][..]);
    let asset = stage(&[alpha], |file| file["materials"][1]["alphaMode"] = json!("BLEND"));
    assert_wall(&asset, "sky.color=0.5,0.5,0.5", &[(0.0, 0.0), (1.0, 1.5)]);
}

#[test]
fn animations_share_one_timeline_unless_one_is_chosen() {
    let grey = ("/materials/0/pbrMetallicRoughness/baseColorFactor", &[1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 1.0][..]);
    let asset = stage(&[grey, ("/extensions/KHR_lights_punctual/lights/0/intensity", &[0.0, 8.0 * PI])], hide);
    let mut rig = Rig::new(asset.clone(), camera([0.0, 0.0, 0.5], [0.0; 3]), [4, 4], "gi.mode=off aa.mode=off");
    assert_below(mean(&rig.run(1)), 1e-6);
    rig.scene.set_time(1.25);
    assert_near(mean(&rig.run(1)), 0.75 * 2.0, 0.01);
    rig.scene.play(Some(0));
    rig.scene.set_time(0.25);
    assert_near(mean(&rig.run(1)), 0.75, 0.01);
    let chosen = SceneOptions { animation: Some("1".into()), ..Default::default() };
    assert_eq!(Layout::new(asset, &chosen).unwrap().animations(), [1]);
}
