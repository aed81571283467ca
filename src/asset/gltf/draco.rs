//! `KHR_draco_mesh_compression`.

use std::collections::BTreeMap;

use draco_core::{DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};
use gltf::json::mesh::Primitive;
use serde::Deserialize;

use super::accessor::Accessor;
use super::document::Document;
use super::mesh::Plan;
use super::{extensions, topology};
use crate::asset::Topology;
use crate::asset::error::{Context, Result, bail, contain_panic, ensure};

/// Room for far more attributes than any exporter writes.
const MOST_BYTES_PER_VERTEX: u64 = 512;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Draco {
    buffer_view: usize,
    attributes: BTreeMap<String, u32>,
}

pub fn compression(primitive: &Primitive) -> Result<Option<Draco>> {
    extensions::read(primitive.extensions.as_ref().map(|all| &all.others), "KHR_draco_mesh_compression")
}

pub struct DracoMesh<'a> {
    json: &'a Draco,
    mesh: Mesh,
}

impl<'a> DracoMesh<'a> {
    /// Decodes a stream that may not outgrow its primitive's plan, which was checked against the limits.
    pub fn decode(document: &Document, json: &'a Draco, plan: &Plan) -> Result<Self> {
        ensure!(topology::of(plan.mode) == Topology::Triangles, "Draco can only hold triangles");
        let bytes = document.buffers.view(json.buffer_view)?;
        let most_vertices = plan.most_vertices();
        let mut allowed = DecodeLimits::default();
        allowed.max_points = most_vertices;
        allowed.max_faces = plan.corners / 3;
        allowed.max_decoded_bytes = allowed.max_decoded_bytes.min(most_vertices * MOST_BYTES_PER_VERTEX);
        let mut mesh = Mesh::new();
        let mut stream = DecoderBuffer::new(bytes).with_limits(allowed);
        contain_panic(|| MeshDecoder::new().decode(&mut stream, &mut mesh).at("Draco"))?;
        ensure!(mesh.num_points() as u64 <= most_vertices, "Draco holds more vertices than the primitive states");
        Ok(Self { json, mesh })
    }

    pub fn triangles(&self) -> Vec<u32> {
        self.mesh.faces().iter().flatten().map(|point| point.0).collect()
    }

    /// The attribute's components, or `None` if it is stored outside the stream.
    pub fn attribute(&self, name: &str, accessor: &Accessor) -> Result<Option<Vec<f32>>> {
        let Some(&id) = self.json.attributes.get(name) else { return Ok(None) };
        let Some(attribute) = self.mesh.attribute_by_unique_id(id) else { bail!("Draco has no attribute {id}") };
        Ok(Some(accessor.normalize(attribute.read_f32s(self.mesh.num_points(), accessor.width))))
    }
}
