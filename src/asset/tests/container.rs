//! Files that the `gltf` crate alone would refuse or misread.

use serde_json::json;

use super::builder::*;
use crate::asset::{LoadOptions, load_bytes};

#[test]
fn a_wrong_total_length_is_ignored() {
    for total in [0, 11, 40, u32::MAX] {
        let mut bytes = File::triangle().glb();
        bytes[8..12].copy_from_slice(&total.to_le_bytes());
        assert_eq!(load_bytes(&bytes, None, &LoadOptions::default()).unwrap().meshes.len(), 1);
    }
}

#[test]
fn an_unknown_chunk_is_ignored() {
    let mut bytes = File { json: json!({"asset": {"version": "2.0"}, "nodes": [{}]}), binary: Vec::new() }.glb();
    *bytes.last_chunk_mut().unwrap() = *b"ACME";
    assert_eq!(load_bytes(&bytes, None, &LoadOptions::default()).unwrap().nodes.len(), 1);
}

#[test]
fn extras_and_custom_attributes_can_be_anything() {
    for extras in [json!(7), json!("note"), json!([1, 2]), json!({"a": null})] {
        let mut file = File::textured(&png());
        super::scenes::add_cameras_and_a_light(&mut file);
        file.attribute("_HEAT", &[[1.0]; 3]);
        file.json["extensions"]["KHR_lights_punctual"]["lights"][0]["extensions"] = json!({"ACME_glow": {}});
        for pointer in ["", "/asset", "/nodes/0", "/materials/0", "/extensions/KHR_lights_punctual/lights/0"] {
            file.json.pointer_mut(pointer).unwrap()["extras"] = extras.clone();
        }
        assert_eq!(file.load().warnings, [""; 0]);
    }
}

#[test]
fn an_index_beyond_32_bits_does_not_wrap_round() {
    let mut file = File::triangle();
    file.json["nodes"][0]["mesh"] = json!(1u64 << 32);
    file.assert_refused("nodes[0].mesh");
}

#[test]
fn unknown_constants_are_quoted() {
    let mut file = File::triangle();
    file.animate("scale", "BOUNCE", &[0.0], &[[1.0; 3]]);
    file.assert_refused("animation 0, channel 0: BOUNCE is not an interpolation");
    file.primitive()["mode"] = 9.into();
    file.assert_refused("mesh 0, primitive 0: 9 is not a primitive mode");
    file.primitive()["mode"] = 4.into();
    file.json["accessors"][0]["componentType"] = 5124.into();
    file.assert_refused("accessor 0: 5124 is not a component type");
}
