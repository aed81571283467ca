//! Meshes: planned from the JSON and held to the limits, then decoded in parallel.

use glam::Vec3;
use gltf::json::mesh::{Mode, MorphTarget, Primitive, Semantic};
use rayon::prelude::*;

use super::accessor::Accessor;
use super::document::Document;
use super::draco::{self, Draco};
use super::material::{Binding, Materials};
use super::{primitive, topology};
use crate::asset::budget::Budget;
use crate::asset::error::{Context, Result};
use crate::asset::{Mesh, Topology, Vertex, limits};

/// What is known of a primitive before any of its data is read.
pub struct Plan<'a> {
    pub json: &'a Primitive,
    /// How messages name the primitive.
    pub place: String,
    pub mode: Mode,
    pub draco: Option<Draco>,
    pub binding: Binding,
    /// Upper bounds on the indices and vertices that it decodes to.
    pub corners: u64,
    pub vertices: u64,
}

impl<'a> Plan<'a> {
    /// `None` without positions: the specification says to skip such a primitive.
    fn new(
        document: &Document,
        json: &'a Primitive,
        place: &str,
        pointer: &str,
        materials: &mut Materials,
    ) -> Result<Option<Self>> {
        let Some(positions) = primitive::attribute(json, &Semantic::Positions) else {
            document.warn(format_args!("{place} has no positions; it is skipped"));
            return Ok(None);
        };
        let mode = document.known(json.mode, format_args!("{pointer}/mode"), "a primitive mode")?;
        let stored = Accessor::new(document, positions, &[3]).at("POSITION")?.count as u64;
        let indices = json.indices.map(|index| Accessor::new(document, index, &[1])).transpose().at("indices")?;
        let corners = indices.map_or(stored, |indices| indices.count as u64) * topology::growth(mode);
        let flat = topology::of(mode) == Topology::Triangles && !primitive::has(json, &Semantic::Normals);
        let vertices = if flat { corners.max(stored) } else { stored };
        limits::VERTICES.check(vertices)?;
        limits::INDICES.check(corners)?;
        let (draco, binding) = (draco::compression(json)?, materials.bind(document, json)?);
        Ok(Some(Self { json, place: place.into(), mode, draco, binding, corners, vertices }))
    }

    /// Draco encoders can split vertices, up to one for each corner, and leave the accessors' counts as they were.
    pub fn most_vertices(&self) -> u64 {
        if self.draco.is_some() { self.vertices.max(self.corners).min(limits::VERTICES.most) } else { self.vertices }
    }

    fn claim(&self, budget: &Budget) -> Result<()> {
        budget.claim::<Vertex>(self.most_vertices())?;
        budget.claim::<u32>(self.corners)?;
        let joint_sets = primitive::joint_sets(self.json) as u64;
        budget.claim::<[(u16, f32); 4]>(self.most_vertices() * joint_sets)?;
        budget.claim::<Vec3>(self.vertices * self.displacements())
    }

    fn deformations(&self) -> u64 {
        self.vertices * (self.displacements() + primitive::joint_sets(self.json) as u64)
    }

    /// For each vertex.
    fn displacements(&self) -> u64 {
        // A target with generated flat normals holds one attribute more than it stores.
        let stored =
            |target: &MorphTarget| [target.positions, target.normals, target.tangents].iter().flatten().count();
        self.json.targets.iter().flatten().map(|target| (stored(target) as u64 + 1).min(3)).sum()
    }
}

/// The plans for the primitives of each of `meshes`.
pub fn plan<'a>(document: &Document<'a>, meshes: &[usize], materials: &mut Materials) -> Result<Vec<Vec<Plan<'a>>>> {
    let mut plan_mesh = |mesh: usize| {
        let primitives = document.root.meshes[mesh].primitives.iter().enumerate();
        let plans = primitives.filter_map(|(index, json)| {
            let place = format!("mesh {mesh}, primitive {index}");
            Plan::new(document, json, &place, &format!("/meshes/{mesh}/primitives/{index}"), materials)
                .at(&place)
                .transpose()
        });
        plans.collect()
    };
    let plans: Vec<Vec<Plan>> = meshes.iter().map(|&mesh| plan_mesh(mesh)).collect::<Result<_>>()?;
    let all = || plans.iter().flatten();
    limits::VERTICES.check_sum(all().map(|plan| plan.vertices))?;
    limits::INDICES.check_sum(all().map(|plan| plan.corners))?;
    limits::DEFORMATIONS.check_sum(all().map(Plan::deformations))?;
    all().try_for_each(|plan| plan.claim(&document.budget).at(&plan.place))?;
    Ok(plans)
}

pub fn decode(document: &Document, plans: &[Vec<Plan>]) -> Result<Vec<Mesh>> {
    let decode = |plan: &Plan| primitive::decode(document, plan).at(&plan.place).transpose();
    // Errors are picked in order afterwards, so that a file always fails with the same message.
    let meshes: Vec<Vec<_>> = plans.par_iter().map(|mesh| mesh.par_iter().filter_map(decode).collect()).collect();
    meshes
        .into_iter()
        .map(|primitives| Ok(Mesh { primitives: primitives.into_iter().collect::<Result<_>>()? }))
        .collect()
}
