use serde_json::{Value, json};

use super::builder::*;
use crate::asset::{LoadOptions, Slot, limits, load_bytes};

#[test]
fn a_broken_texture_is_named_and_the_others_stay() {
    let whole = png();
    for broken in [&b"not an image"[..], &whole[..whole.len() - 30], &ktx2()[..150]] {
        let mut file = File::textured(broken);
        let view = file.view(&whole);
        file.push("images", json!({"bufferView": view}));
        file.json["materials"][0]["emissiveTexture"] = json!({"index": file.push("textures", json!({"source": 1}))});
        let asset = file.load_warned("image paint");
        let image = |slot: Slot| asset.materials[0].textures[slot as usize].map(|texture| texture.image);
        assert_eq!((image(Slot::BaseColor), image(Slot::Emissive), asset.images.len()), (None, Some(0), 1));
    }
}

#[test]
fn unknown_extensions_warn_once_unless_required() {
    let mut file = File::triangle();
    file.json["extensionsUsed"] = json!(["ACME_fog", "ACME_fog"]);
    file.load_warned("ACME_fog");
    file.require("ACME_fog");
    file.assert_refused("required extension ACME_fog");
}

#[test]
fn broken_elements_are_named() {
    for (pointer, value, message) in [
        ("/nodes", json!([{"children": [0]}]), "node 0 is in or below a cycle"),
        ("/nodes", json!([{"children": [1]}, {"children": [2]}, {"children": [1]}]), "node 1 is a child twice"),
        ("/nodes/0", json!({"children": [7]}), "children of node 0: node 7 does not exist"),
        ("/nodes/0", json!({"mesh": 7}), "node 0: mesh 7 does not exist"),
        ("/nodes/0", json!({"scale": [1, null, 1]}), "nodes[0].scale[1]"),
        ("/nodes/0", json!({"translation": [1e39, 0, 0]}), "node 0: its transform is not finite"),
        ("/nodes", json!([{"scale": [1e30, 1, 1], "children": [1]}, {"scale": [1e30, 1, 1]}]), "world transform"),
        ("/accessors/0/count", json!(4), "mesh 0, primitive 0: POSITION: accessor 0: 4 elements"),
        ("/accessors/0/type", json!("VEC\n2"), "accessor 0 has the wrong type, VEC 2"),
        ("/bufferViews/0/byteOffset", json!(u64::MAX), "overrun buffer 0"),
        ("/asset/version", json!("1.0"), "version 1.0"),
    ] {
        let mut file = File::triangle();
        *file.json.pointer_mut(pointer).unwrap() = value;
        file.assert_refused(message);
    }
}

#[test]
fn broken_geometry_is_refused() {
    File::with_positions(&[[f32::NAN; 3]; 3]).assert_refused("POSITION: a coordinate is NaN");
    let mut file = File::triangle();
    file.indices(&[0, 1, 3]);
    file.assert_refused("index 3 is out of range for 3 vertices");
    let mut file = File::triangle();
    file.attribute("NORMAL", &[[0.0, 0.0, 1.0]; 2]);
    file.assert_refused("NORMAL: its 2 elements");
}

#[test]
fn every_truncation_of_a_file_is_an_error() {
    let bytes = File::triangle().glb();
    for length in 0..bytes.len() {
        assert!(load_bytes(&bytes[..length], None, &LoadOptions::default()).is_err(), "{length}");
    }
}

fn zeros(file: &mut File, count: u64, shape: &str) -> usize {
    file.push("accessors", json!({"componentType": F32, "count": count, "type": shape}))
}

#[test]
fn vertex_limits_hold_for_the_sum_of_all_primitives() {
    let mut file = File::triangle();
    let primitive = json!({"attributes": {"POSITION": zeros(&mut file, limits::VERTICES.most / 2, "VEC3")}});
    file.json["meshes"][0]["primitives"] = vec![primitive; 3].into();
    file.assert_refused("vertices exceed the limit");
}

#[test]
fn morph_instance_and_key_claims_are_limited() {
    let mut file = File::triangle();
    let many = zeros(&mut file, 1 << 23, "VEC3");
    let mut morphs = file.clone();
    *morphs.primitive() = json!({"attributes": {"POSITION": many}, "targets": vec![json!({"POSITION": many}); 99]});
    morphs.assert_refused("morph displacements and joint sets exceed the limit");

    let mut instances = file.clone();
    instances.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"] = json!({"attributes": {"SCALE": many}});
    instances.assert_refused("instances exceed the limit");

    let keys = json!({"input": zeros(&mut file, 1 << 23, "SCALAR"), "output": many});
    let channels = vec![json!({"sampler": 0, "target": {"node": 0, "path": "scale"}}); 99];
    file.json["animations"] = json!([{"samplers": [keys], "channels": channels}]);
    file.assert_refused("animation keys exceed the limit");
}

#[track_caller]
fn assert_too_small(file: &File, place: &str) {
    let start = std::time::Instant::now();
    let message = file.try_load().map(drop).unwrap_err().to_string();
    assert!(message.starts_with(place) && message.contains("decoded bytes exceed the limit"), "{message}");
    assert!(start.elapsed().as_secs() < 1);
}

#[test]
fn a_small_file_cannot_claim_what_a_large_one_may() {
    let mut file = File::triangle();
    file.primitive()["attributes"]["POSITION"] = zeros(&mut file, limits::VERTICES.most, "VEC3").into();
    assert_too_small(&file, "mesh 0, primitive 0");

    let mut file = File::triangle();
    let some = json!({"POSITION": zeros(&mut file, 1 << 20, "VEC3")});
    *file.primitive() = json!({"attributes": some, "targets": vec![&some; 60]});
    assert_too_small(&file, "mesh 0, primitive 0");

    let mut file = File::triangle();
    let attributes = json!({"SCALE": zeros(&mut file, limits::INSTANCES.most, "VEC3")});
    file.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"] = json!({"attributes": attributes});
    assert_too_small(&file, "node 0");

    let mut file = File::triangle();
    file.animate("scale", "STEP", &[0.0], &[[1.0; 3]]);
    let keys = json!({"input": zeros(&mut file, 1 << 26, "SCALAR"), "output": zeros(&mut file, 1 << 26, "VEC3")});
    file.json["animations"][0]["samplers"][0] = keys;
    assert_too_small(&file, "animation 0, channel 0");

    let mut file = super::compression::draco_triangle();
    file.json["accessors"][1]["count"] = limits::VERTICES.most.into();
    assert_too_small(&file, "mesh 0, primitive 0");

    let mut file = super::compression::meshopt_triangle("EXT_meshopt_compression", "TRIANGLES");
    file.json["bufferViews"][0]["extensions"]["EXT_meshopt_compression"]["count"] = (1 << 28).into();
    assert_too_small(&file, "buffer view 0");
}

#[test]
fn stored_data_is_charged_for_each_use() {
    let mut file = File::with_positions(&vec![[0.0; 3]; 9_000]);
    file.json["meshes"][0]["primitives"] = vec![file.primitive().clone(); 5_000].into();
    assert_too_small(&file, "mesh 0, primitive");
}

#[test]
fn nesting_is_limited() {
    let chain =
        |depth| (1..depth).map(|child| json!({"children": [child]})).chain([json!({"mesh": 0})]).collect::<Value>();
    let mut file = File::triangle();
    file.json["nodes"] = chain(limits::NESTING.most);
    assert_eq!(file.load().nodes.len() as u64, limits::NESTING.most);
    file.json["nodes"] = chain(limits::NESTING.most + 1);
    file.assert_refused("nested nodes exceed the limit");
}

#[test]
fn image_headers_that_claim_too_much_are_not_decoded() {
    let patched = |offset: usize, words: [u32; 2]| {
        let mut bytes = ktx2();
        bytes[offset..][..8].copy_from_slice(bytemuck::cast_slice(&words));
        File::textured(&bytes)
    };
    patched(20, [30_000, 30_000]).assert_refused("image paint: 900000000 texels in one image exceed the limit");
    assert_too_small(&patched(20, [16_384, 16_384]), "image paint");
    patched(96, [0, 1 << 20]).load_warned("too long");
}
