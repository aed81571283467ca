//! `KHR_draco_mesh_compression`.

use draco_core::{DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};

use super::accessor::Accessor;
use super::document::Document;
use super::schema::Draco;
use crate::asset::error::{Context, Result, bail, contain_panic, ensure};

/// Room for far more attributes than any exporter writes.
const MOST_BYTES_PER_VERTEX: u64 = 512;

pub struct DracoMesh<'a> {
    json: &'a Draco,
    mesh: Mesh,
}

impl<'a> DracoMesh<'a> {
    /// Decodes a stream that may not outgrow the primitive's `corners`, which were checked against the limits.
    /// Its vertex count is no such bound: encoders split vertices and leave the accessors' counts as they were.
    pub fn decode(document: &Document, json: &'a Draco, corners: u64) -> Result<Self> {
        let bytes = document.buffers.view(json.buffer_view)?;
        let mut allowed = DecodeLimits::default();
        allowed.max_points = corners;
        allowed.max_faces = corners / 3;
        allowed.max_decoded_bytes = allowed.max_decoded_bytes.min(corners * MOST_BYTES_PER_VERTEX);
        let mut mesh = Mesh::new();
        let mut stream = DecoderBuffer::new(bytes).with_limits(allowed);
        contain_panic(|| MeshDecoder::new().decode(&mut stream, &mut mesh).at("Draco"))?;
        ensure!(mesh.num_points() as u64 <= corners, "Draco: more vertices than corners");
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
