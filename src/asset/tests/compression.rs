use draco_core::{
    DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, Mesh, MeshEncoder, PointAttribute, PointIndex,
};
use glam::{Vec2, Vec3};
use serde_json::json;

use super::builder::*;

pub fn draco_triangle() -> File {
    let mut positions = PointAttribute::new();
    positions.init(GeometryAttributeType::Position, 3, DataType::Float32, false, 3);
    positions.buffer_mut().update_f32s_le(0, TRIANGLE.as_flattened());
    let mut mesh = Mesh::new();
    mesh.set_num_points(3);
    mesh.add_attribute(positions);
    mesh.add_face([0, 1, 2].map(PointIndex));
    let (mut encoder, mut stream) = (MeshEncoder::new(), EncoderBuffer::new());
    encoder.set_mesh(mesh);
    encoder.encode(&EncoderOptions::new(), &mut stream).unwrap();

    let mut file = File::triangle();
    file.require("KHR_draco_mesh_compression");
    file.indices(&[0, 0, 0]);
    for accessor in 0..2 {
        file.json["accessors"][accessor]["bufferView"].take();
    }
    let draco = json!({"bufferView": file.view(stream.data()), "attributes": {"POSITION": 0}});
    file.primitive()["extensions"]["KHR_draco_mesh_compression"] = draco;
    file
}

/// Views 0, 1 and 2 hold positions, indices and normals, which point along -X.
pub fn meshopt_triangle(extension: &str, index_mode: &str) -> File {
    let mut file = File::triangle();
    file.require(extension);
    file.indices(&[0, 0, 0]);
    let normals = file.typed_attribute("NORMAL", I8, &[[0i8; 3]; 3]);
    normals["normalized"] = true.into();
    file.json["bufferViews"][2]["byteStride"] = 4.into();

    let encode_indices =
        if index_mode == "TRIANGLES" { meshopt::encode_index_buffer } else { meshopt::encode_index_sequence };
    let positions = meshopt::encode_filter_exp(&TRIANGLE, 20, meshopt::EncodeExpMode::Separate);
    let normals = meshopt::encode_filter_oct::<i8>(&[[-1.0, 0.0, 0.0, 0.0]; 3], 8);
    let streams = [
        (meshopt::encode_vertex_buffer(&positions), 12, "ATTRIBUTES", "EXPONENTIAL"),
        (encode_indices(&[0, 1, 2], 3), 2, index_mode, "NONE"),
        (meshopt::encode_vertex_buffer(&normals), 4, "ATTRIBUTES", "OCTAHEDRAL"),
    ];
    for (view, (stream, stride, mode, filter)) in streams.into_iter().enumerate() {
        let holder = file.view(&stream.unwrap());
        let mut packed = file.json["bufferViews"][holder].clone();
        for (key, value) in
            [("byteStride", json!(stride)), ("count", json!(3)), ("mode", json!(mode)), ("filter", json!(filter))]
        {
            packed[key] = value;
        }
        file.json["bufferViews"][view]["extensions"][extension] = packed;
        file.json["bufferViews"][view]["buffer"] = 1.into();
    }
    file.push("buffers", json!({"byteLength": 64, "extensions": {extension: {"fallback": true}}}));
    file
}

#[test]
fn draco_gives_the_plain_triangle() {
    let corners = corners(&draco_triangle().load_primitive());
    let mut turned = TRIANGLE;
    turned.rotate_left(TRIANGLE.iter().position(|&corner| corner == corners[0]).unwrap());
    assert_eq!(corners, turned);
}

#[test]
fn meshopt_gives_the_plain_triangle() {
    for (extension, mode) in [("EXT_meshopt_compression", "TRIANGLES"), ("KHR_meshopt_compression", "INDICES")] {
        let primitive = meshopt_triangle(extension, mode).load_primitive();
        assert_eq!(corners(&primitive), TRIANGLE);
        assert_eq!(primitive.vertices[0].normal, Vec3::NEG_X);
    }
}

#[test]
fn meshopt_strides_that_the_decoder_forbids_are_refused() {
    let mut file = meshopt_triangle("EXT_meshopt_compression", "TRIANGLES");
    file.json["bufferViews"][0]["extensions"]["EXT_meshopt_compression"]["byteStride"] = 260.into();
    file.assert_refused("buffer view 0: meshopt mode ATTRIBUTES cannot hold");
}

#[test]
fn quantized_attributes_are_scaled_only_when_normalised() {
    let mut file = File::triangle();
    file.require("KHR_mesh_quantization");
    file.typed_attribute("POSITION", I16, &[[0i16, 0, 0], [300, 0, 0], [0, -7, 0]]);
    file.typed_attribute("TEXCOORD_0", I16, &[[i16::MIN, i16::MAX]; 3])["normalized"] = true.into();
    let primitive = file.load_primitive();
    assert_eq!(corners(&primitive), [[0.0, 0.0, 0.0], [300.0, 0.0, 0.0], [0.0, -7.0, 0.0]]);
    assert_eq!(primitive.vertices[0].uv[0], Vec2::new(-1.0, 1.0));
}
