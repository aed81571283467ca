use glam::{Vec3, Vec4};
use serde_json::json;

use super::builder::*;
use crate::asset::{Topology, Workflow};

#[test]
fn bare_positions_get_indices_flat_normals_a_material_and_a_scene() {
    let asset = File::triangle().load();
    let primitive = &asset.meshes[asset.nodes[0].mesh.unwrap()].primitives[0];
    assert_eq!(corners(primitive), TRIANGLE);
    assert!(primitive.vertices.iter().all(|vertex| vertex.normal == Vec3::Z));
    assert_eq!(asset.materials[primitive.material].workflow, Workflow::MetallicRoughness);
    assert!(asset.warnings.is_empty());
}

#[test]
fn faces_that_share_vertices_get_their_own_flat_normals() {
    let mut file = File::with_positions(&[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);
    file.indices(&[0, 1, 2, 0, 2, 3]);
    let normals: Vec<_> = file.load_primitive().vertices.iter().map(|vertex| vertex.normal).collect();
    assert_eq!(normals, [[Vec3::Z; 3], [Vec3::X; 3]].concat());
}

#[test]
fn every_mode_unrolls_into_a_list() {
    let expected: [(Topology, &[u32]); 7] = [
        (Topology::Points, &[0, 1, 2, 3]),
        (Topology::Lines, &[0, 1, 2, 3]),
        (Topology::Lines, &[0, 1, 1, 2, 2, 3, 3, 0]),
        (Topology::Lines, &[0, 1, 1, 2, 2, 3]),
        (Topology::Triangles, &[0, 1, 2]),
        (Topology::Triangles, &[0, 1, 2, 1, 3, 2]),
        (Topology::Triangles, &[1, 2, 0, 2, 3, 0]),
    ];
    for (mode, (topology, indices)) in expected.into_iter().enumerate() {
        let mut file = File::with_positions(&[[0.0; 3]; 4]);
        file.attribute("NORMAL", &[[0.0, 0.0, 1.0]; 4]);
        file.primitive()["mode"] = mode.into();
        let primitive = file.load_primitive();
        assert_eq!((primitive.topology, &primitive.indices[..]), (topology, indices), "mode {mode}");
    }
}

#[test]
fn sparse_accessors_work_with_and_without_a_view() {
    let mut file = File::triangle();
    let (indices, values) = (file.view(&[2u8]), file.view(&[4.0f32, 5.0, 6.0]));
    file.json["accessors"][0]["sparse"] =
        json!({"count": 1, "indices": {"bufferView": indices, "componentType": U8}, "values": {"bufferView": values}});
    assert_eq!(corners(&file.load_primitive()), [TRIANGLE[0], TRIANGLE[1], [4.0, 5.0, 6.0]]);
    file.json["accessors"][0]["bufferView"].take();
    assert_eq!(corners(&file.load_primitive()), [[0.0; 3], [0.0; 3], [4.0, 5.0, 6.0]]);
}

#[test]
fn a_morph_target_without_a_view_is_zero() {
    let mut file = File::triangle();
    let zeros = file.push("accessors", json!({"componentType": F32, "count": 3, "type": "VEC3"}));
    file.primitive()["targets"] = json!([{"POSITION": zeros}]);
    assert_eq!(file.load_primitive().targets[0].positions, [Vec3::ZERO; 3]);
}

#[test]
fn interleaved_attributes_are_separated() {
    let mut file = File::triangle();
    let view = file.view(&TRIANGLE.map(|position| [position, [0.25, 0.5, 0.75]]));
    file.json["bufferViews"][view]["byteStride"] = 24.into();
    for (name, offset) in [("POSITION", 0), ("COLOR_0", 12)] {
        let accessor =
            json!({"bufferView": view, "byteOffset": offset, "componentType": F32, "count": 3, "type": "VEC3"});
        file.primitive()["attributes"][name] = file.push("accessors", accessor).into();
    }
    let primitive = file.load_primitive();
    assert_eq!(corners(&primitive), TRIANGLE);
    assert_eq!(primitive.vertices[2].color, Vec4::new(0.25, 0.5, 0.75, 1.0));
}

fn normal_mapped(positions: &[[f32; 3]], uvs: &[[f32; 2]]) -> File {
    let mut file = File::textured(&png());
    file.material(json!({"normalTexture": {"index": 0, "texCoord": 1}}));
    file.attribute("POSITION", positions);
    file.attribute("NORMAL", &vec![[0.0, 0.0, 1.0]; positions.len()]);
    file.attribute("TEXCOORD_1", uvs);
    file
}

#[test]
fn tangents_follow_the_normal_maps_uvs_and_split_at_a_mirror_seam() {
    let positions = [TRIANGLE[0], TRIANGLE[1], TRIANGLE[2], [-1.0, 0.0, 0.0]];
    let mut file = normal_mapped(&positions, &[[0.0, 1.0], [1.0, 1.0], [0.0, 0.0], [1.0, 1.0]]);
    file.indices(&[0, 1, 2, 0, 2, 3]);
    let primitive = file.load_primitive();
    let tangents: Vec<_> = primitive.indices.iter().map(|&index| primitive.vertices[index as usize].tangent).collect();
    assert_eq!(tangents, [[Vec3::X.extend(1.0); 3], [Vec3::NEG_X.extend(-1.0); 3]].concat());
}

#[test]
fn stored_tangents_are_kept() {
    let mut file = normal_mapped(&TRIANGLE, &[[0.0; 2]; 3]);
    file.attribute("TANGENT", &[[0.0, 2.0, 0.0, -1.0]; 3]);
    assert_eq!(file.load_primitive().vertices[0].tangent, Vec3::Y.extend(-1.0));
}

#[test]
fn tangents_of_a_huge_fan_do_not_take_quadratic_time() {
    let rim = (0..200_000).map(|step| (step as f32 * 3e-5).sin_cos()).map(|(y, x)| [x, y, 0.0]);
    let positions: Vec<_> = std::iter::once([0.0; 3]).chain(rim).collect();
    let uvs: Vec<_> = positions.iter().map(|&[x, y, _]| [x, y]).collect();
    let mut file = normal_mapped(&positions, &uvs);
    file.primitive()["mode"] = 6.into();
    let start = std::time::Instant::now();
    let primitive = file.load_primitive();
    assert!(start.elapsed().as_secs() < 10, "{:?}", start.elapsed());
    assert!(primitive.vertices.iter().all(|vertex| vertex.tangent.abs_diff_eq(Vec3::X.extend(-1.0), 0.05)));
}

#[test]
fn nan_normals_are_replaced_with_a_warning() {
    let mut file = File::triangle();
    file.attribute("NORMAL", &[[f32::NAN; 3]; 3]);
    assert_eq!(file.load_warned("NORMAL holds NaN").meshes[0].primitives[0].vertices[0].normal, Vec3::Z);
}
