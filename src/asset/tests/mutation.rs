//! Damaged files must end in an error, or in an asset that keeps the model's promises.

use std::sync::LazyLock;

use image::ImageFormat;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::builder::*;
use super::{compression, motion, scenes};
use crate::asset::{Asset, AssetError, LoadOptions, Primitive, load_bytes};

static VALID: LazyLock<Vec<File>> = LazyLock::new(|| {
    let mut lit = File::textured(&png());
    scenes::add_cameras_and_a_light(&mut lit);
    lit.attribute("TEXCOORD_0", &[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]);
    lit.json["materials"][0]["normalTexture"] = json!({"index": 0, "scale": 1, "texCoord": 0});
    lit.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"] = json!({"attributes": {"TRANSLATION": 0}});
    lit.primitive()["mode"] = 5.into();
    lit.animate("rotation", "CUBICSPLINE", &[0.0, 1.0], &[[0.0, 0.0, 0.0, 1.0]; 6]);
    let mut sparse = motion::morphing();
    let indices = json!({"bufferView": sparse.view(&[0u8, 2]), "componentType": U8});
    sparse.json["accessors"][1]["sparse"] = json!({"count": 2, "indices": indices, "values": {"bufferView": 0}});
    vec![
        lit,
        sparse,
        motion::skinned(),
        compression::draco_triangle(),
        compression::meshopt_triangle("EXT_meshopt_compression", "TRIANGLES"),
        File::textured(&ktx2()),
        File::textured(&orange(ImageFormat::WebP)),
    ]
});

/// JSON pointers to everything inside `value`.
fn pointers(value: &Value) -> Vec<String> {
    let children: Vec<_> = match value {
        Value::Array(items) => items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect(),
        Value::Object(members) => members.iter().map(|(key, member)| (key.clone(), member)).collect(),
        _ => Vec::new(),
    };
    let below =
        |(key, child)| pointers(child).into_iter().chain([String::new()]).map(move |rest| format!("/{key}{rest}"));
    children.into_iter().flat_map(below).collect()
}

fn replacement() -> impl Strategy<Value = Value> {
    let odd = json!([null, [], {}, true, "", "VEC4", "weights", -1, 0.5, 1e30, 1e300, 255, u32::MAX, u64::MAX]);
    prop_oneof![4 => (0..7).prop_map(Value::from), 1 => (5120..5127).prop_map(Value::from), 2 => select(odd.as_array().unwrap().clone())]
}

fn check_primitive(asset: &Asset, primitive: &Primitive) {
    assert!(!primitive.indices.is_empty() && primitive.material < asset.materials.len());
    assert!(primitive.indices.iter().all(|&index| (index as usize) < primitive.vertices.len()));
    for vertex in &primitive.vertices {
        assert!(vertex.position.is_finite() && vertex.color.is_finite() && vertex.uv.iter().all(|uv| uv.is_finite()));
        assert!(vertex.normal.is_finite() && vertex.tangent.truncate().is_normalized());
    }
}

fn check(outcome: Result<Asset, AssetError>) {
    let asset = match outcome {
        Ok(asset) => asset,
        Err(error) => return assert_eq!(error.to_string().lines().count(), 1),
    };
    let mut textures = asset.materials.iter().flat_map(|material| material.textures).flatten();
    assert!(textures.all(|texture| texture.image < asset.images.len() && texture.uv_set < 2));
    let mut pose = asset.rest_pose();
    assert!(asset.world_transforms(&pose).iter().all(|world| world.is_finite()));
    asset.animations.iter().for_each(|animation| animation.apply(0.4, &mut pose));
    let world = asset.world_transforms(&pose);
    for (index, node) in asset.nodes.iter().enumerate() {
        for primitive in node.mesh.iter().flat_map(|&mesh| &asset.meshes[mesh].primitives) {
            check_primitive(&asset, primitive);
            assert_eq!(asset.deform(index, primitive, &pose, &world).len(), primitive.vertices.len());
        }
    }
}

#[test]
fn the_undamaged_files_load_cleanly() {
    VALID.iter().for_each(|file| assert_eq!(file.load().warnings, [""; 0]));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 5000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn changed_json(file: Index, changes in vec((any::<Index>(), replacement()), 1..3)) {
        let mut file = file.get(&VALID).clone();
        for (place, value) in changes {
            let pointers = pointers(&file.json);
            *file.json.pointer_mut(place.get::<String>(&pointers)).unwrap() = value;
        }
        check(file.try_load());
    }

    #[test]
    fn changed_binary_data(file: Index, changes in vec(any::<(Index, u8)>(), 1..6)) {
        let mut file = file.get(&VALID).clone();
        for (place, byte) in changes {
            *place.get_mut(&mut file.binary) = byte;
        }
        check(file.try_load());
    }

    #[test]
    fn changed_container_bytes(file: Index, place: Index, byte: u8) {
        let mut bytes = file.get(&VALID).glb();
        *place.get_mut(&mut bytes) = byte;
        check(load_bytes(&bytes, None, &LoadOptions::default()));
    }
}
