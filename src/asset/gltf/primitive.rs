//! One primitive's attributes, indices, joints and morph targets.

use glam::{Vec2, Vec3, Vec4};
use gltf::json::mesh::Semantic::{self, Colors, Joints, Normals, Positions, Tangents, TexCoords, Weights};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};

use super::accessor::Accessor;
use super::document::Document;
use super::draco::DracoMesh;
use super::mesh::Plan;
use super::{shading_frames, topology};
use crate::asset::error::{Context, Result, bail, ensure};
use crate::asset::{MorphTarget, Primitive, Topology, Vertex};

/// `None` if there is nothing to draw.
pub fn decode(document: &Document, plan: &Plan) -> Result<Option<Primitive>> {
    let Plan { json, binding, .. } = plan;
    let draco = plan.draco.as_ref().map(|draco| DracoMesh::decode(document, draco, plan)).transpose()?;
    let mut source = Source { document, plan, target: None, draco: draco.as_ref(), count: None };
    let positions = source.vectors(Positions)?;
    source.count = Some(positions.len());
    let indices = source.indices(positions.len())?;
    if indices.is_empty() {
        document.warn(format_args!("{} has nothing to draw; it is skipped", plan.place));
        return Ok(None);
    }
    let mut primitive = Primitive {
        topology: topology::of(plan.mode),
        vertices: source.vertices(positions)?,
        indices,
        material: binding.material,
        variant_materials: binding.variants.clone(),
        influences: source.influences()?,
        targets: source.targets()?,
    };
    if primitive.topology == Topology::Triangles {
        shading_frames::complete(&mut primitive, has(json, &Normals), has(json, &Tangents), binding.normal_map_uv);
    }
    Ok(Some(primitive))
}

pub fn attribute(json: &json::mesh::Primitive, semantic: &Semantic) -> Option<Index<json::Accessor>> {
    json.attributes.get(&Checked::Valid(semantic.clone())).copied()
}

pub fn has(json: &json::mesh::Primitive, semantic: &Semantic) -> bool {
    attribute(json, semantic).is_some()
}

/// How many `JOINTS_n` attributes there are.
pub fn joint_sets(json: &json::mesh::Primitive) -> usize {
    (0..).take_while(|&set| has(json, &Joints(set))).count()
}

/// Attributes by name, wherever they are stored.
#[derive(Clone, Copy)]
struct Source<'a> {
    document: &'a Document<'a>,
    plan: &'a Plan<'a>,
    /// Set to read a morph target's displacements in place of the primitive's own attributes.
    target: Option<&'a json::mesh::MorphTarget>,
    draco: Option<&'a DracoMesh<'a>>,
    /// The number of vertices, once the positions have set it.
    count: Option<usize>,
}

impl Source<'_> {
    fn accessor(&self, semantic: &Semantic) -> Option<Index<json::Accessor>> {
        // A displacement of an attribute that the mesh lacks has nothing to add to.
        let own = attribute(self.plan.json, semantic)?;
        match (self.target, semantic) {
            (None, _) => Some(own),
            (Some(target), Positions) => target.positions,
            (Some(target), Normals) => target.normals,
            (Some(target), Tangents) => target.tangents,
            (Some(_), _) => None,
        }
    }

    /// One element for each vertex, or none if the attribute is absent.
    fn read<T>(&self, semantic: Semantic, widths: &[usize], element: impl Fn(&[f32]) -> T) -> Result<Vec<T>> {
        let Some(index) = self.accessor(&semantic) else { return Ok(Vec::new()) };
        let name = &semantic.to_string();
        let accessor = Accessor::new(self.document, index, widths).at(name)?;
        let values = self.components(name, accessor).at(name)?;
        Ok(values.chunks_exact(accessor.width).map(element).collect())
    }

    fn components(&self, name: &str, accessor: Accessor) -> Result<Vec<f32>> {
        let compressed = self.draco.map(|draco| draco.attribute(name, &accessor)).transpose()?.flatten();
        let mut values = match (compressed, self.count) {
            (Some(values), _) => values,
            (None, Some(count)) => accessor.truncated(count).floats()?,
            (None, None) => accessor.floats()?,
        };
        let (found, needed) = (values.len() / accessor.width, self.count);
        ensure!(needed.is_none_or(|needed| found == needed), "its {found} elements do not match the positions");
        if !values.iter().all(|value| value.is_finite()) {
            // Exporters write NaN normals and tangents on degenerate faces of models that are otherwise sound.
            ensure!(name != "POSITION", "a coordinate is NaN or infinite");
            self.document.warn(format_args!("{}: {name} holds NaN or infinity; 0 is used", self.plan.place));
            values.iter_mut().filter(|value| !value.is_finite()).for_each(|value| *value = 0.0);
        }
        Ok(values)
    }

    fn vectors(&self, semantic: Semantic) -> Result<Vec<Vec3>> {
        self.read(semantic, &[3], Vec3::from_slice)
    }

    fn indices(&self, vertices: usize) -> Result<Vec<u32>> {
        let mode = self.plan.mode;
        let indices = match (self.draco, self.plan.json.indices) {
            (Some(draco), _) => draco.triangles(),
            (None, Some(index)) => topology::unroll(mode, Accessor::new(self.document, index, &[1])?.indices()?),
            (None, None) => topology::unroll(mode, (0..vertices as u32).collect()),
        };
        if let Some(index) = indices.iter().find(|&&index| index as usize >= vertices) {
            bail!("index {index} is out of range for {vertices} vertices");
        }
        Ok(indices)
    }

    fn vertices(&self, positions: Vec<Vec3>) -> Result<Vec<Vertex>> {
        let mut vertices: Vec<_> =
            positions.into_iter().map(|position| Vertex { position, ..Vertex::default() }).collect();
        for (vertex, normal) in vertices.iter_mut().zip(self.vectors(Normals)?) {
            vertex.normal = normal.normalize_or_zero();
        }
        for (vertex, tangent) in vertices.iter_mut().zip(self.read(Tangents, &[4], Vec4::from_slice)?) {
            vertex.tangent = shading_frames::unit_tangent(tangent, vertex.normal);
        }
        for (slot, set) in self.plan.binding.uv_sets.into_iter().enumerate() {
            for (vertex, uv) in vertices.iter_mut().zip(self.read(TexCoords(set), &[2], Vec2::from_slice)?) {
                vertex.uv[slot] = uv;
            }
        }
        let rgba = |color: &[f32]| Vec3::from_slice(color).extend(color.get(3).copied().unwrap_or(1.0));
        for (vertex, color) in vertices.iter_mut().zip(self.read(Colors(0), &[3, 4], rgba)?) {
            vertex.color = color.clamp(Vec4::ZERO, Vec4::ONE);
        }
        Ok(vertices)
    }

    fn influences(&self) -> Result<Vec<(u16, f32)>> {
        let per_vertex = 4 * joint_sets(self.plan.json);
        let mut influences = vec![(0, 0.0); per_vertex * self.count.unwrap_or(0)];
        for set in 0..per_vertex / 4 {
            let joints = self.read(Joints(set as u32), &[4], Vec4::from_slice)?;
            let weights = self.read(Weights(set as u32), &[4], Vec4::from_slice)?;
            ensure!(!weights.is_empty(), "JOINTS_{set} has no WEIGHTS_{set}");
            for ((vertex, joints), weights) in influences.chunks_exact_mut(per_vertex).zip(joints).zip(weights) {
                // A joint without weight is often a filler that is out of range.
                for lane in (0..4).filter(|&lane| weights[lane] > 0.0) {
                    vertex[4 * set + lane] = (joints[lane] as u16, weights[lane]);
                }
            }
        }
        influences.chunks_exact_mut(per_vertex.max(1)).for_each(normalize_weights);
        Ok(influences)
    }

    fn targets(&self) -> Result<Vec<MorphTarget>> {
        let target = |target| {
            let source = Source { target: Some(target), draco: None, ..*self };
            let read = |semantic| source.vectors(semantic);
            Ok(MorphTarget { positions: read(Positions)?, normals: read(Normals)?, tangents: read(Tangents)? })
        };
        let targets = self.plan.json.targets.iter().flatten().map(target).enumerate();
        targets.map(|(index, target): (_, Result<_>)| target.at(format_args!("morph target {index}"))).collect()
    }
}

/// Quantised weights seldom sum to exactly 1. A vertex with no weight at all follows the first joint.
fn normalize_weights(influences: &mut [(u16, f32)]) {
    let sum: f32 = influences.iter().map(|&(_, weight)| weight).sum();
    if sum > 0.0 {
        influences.iter_mut().for_each(|(_, weight)| *weight /= sum);
    } else {
        influences[0].1 = 1.0;
    }
}
