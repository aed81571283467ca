//! What ray tracing needs beyond what the rasteriser has. None of it is built until a mode asks.

mod atlas;
mod bvh;
mod emitters;
mod opacity;
mod probe;
mod refit;
mod trees;

pub use atlas::TextureDetail;
pub use probe::Pick;
pub(super) use trees::PendingTrees;

use super::{
    Illumination, Layout, Scene, SceneError,
    gloss::has_mirrors,
    materials::{GpuMaterial, has_holes, is_glass, is_layered},
    state::GpuInstance,
};
use crate::{
    asset::Asset,
    cvar::GiMode,
    gpu::GpuStruct,
    graph::{Buffer, Graph, Pass, Texture},
};

/// Before the device is known, no BVH is begun whose triangles alone would fill the buffers of most adapters.
const MOST_EARLY_BYTES: u64 = 1 << 31;

#[derive(Debug, Default)]
pub(super) struct Traceable {
    /// A scene that is too large is not tried again.
    bvh: Option<Result<bvh::Bvh, SceneError>>,
    emitters: Option<emitters::Emitters>,
    atlases: [Option<atlas::Atlas>; 2],
    never_waits: bool,
}

impl Traceable {
    pub fn atlases(&self) -> impl Iterator<Item = &atlas::Atlas> {
        self.atlases.iter().flatten()
    }

    pub fn material_buffers(&mut self) -> impl Iterator<Item = &mut wgpu::Buffer> {
        self.atlases.iter_mut().flatten().map(|atlas| &mut atlas.materials)
    }

    /// Drops an atlas that is too blurred for the mirrors that `asset` now has.
    pub fn forget_blurred_textures(&mut self, asset: &Asset) {
        self.atlases[TextureDetail::Coarse as usize].take_if(|atlas| atlas.is_blurred && has_mirrors(asset));
    }
}

crate::gpu_struct! {
    struct TracerUniform {
        root: u32,
        emitter_count: u32,
        emitter_power: f32,
        scene_radius: f32,
    }
}

/// The scene as one frame's rays see it.
#[derive(Clone, Copy, Debug)]
pub struct Tracer {
    buffers: [(&'static str, Buffer); 6],
    textures: [(&'static str, Texture); 2],
    features: [(&'static str, bool); 7],
}

impl Tracer {
    /// Binds what the shaders under `scene/trace/` declare.
    pub fn bind<'g, 'a, K>(&self, pass: Pass<'g, 'a, K>) -> Pass<'g, 'a, K> {
        let pass = self.buffers.iter().fold(pass, |pass, &(name, buffer)| pass.read(name, buffer));
        let pass = self.textures.iter().fold(pass, |pass, &(name, texture)| pass.read(name, texture));
        self.features.iter().fold(pass.feature("traced", true), |pass, &(name, on)| pass.feature(name, on))
    }
}

impl Scene {
    /// Builds the BVH, or brings it up to date. Fails if the adapter's buffers cannot hold it.
    pub fn prepare_tracing(&mut self, detail: TextureDetail) -> Result<(), SceneError> {
        let mut parts = std::mem::take(&mut self.traceable);
        let is_stale = matches!(&parts.bvh, Some(Ok(bvh)) if bvh.tree_revision != self.tree_revision);
        let may_lag = is_stale && parts.never_waits && detail == TextureDetail::Coarse;
        if may_lag {
            self.begin_tracing(GiMode::Hybrid);
        }
        // Trees that are out of date as they arrive are still nearer the truth than those in use.
        let (revision, is_kept) = (self.tree_revision, may_lag && self.is_rebuilding());
        let pending =
            self.pending_trees.take_if(|_| !is_kept).filter(|trees| may_lag || trees.tree_revision == revision);
        parts.bvh.take_if(|_| is_stale && !is_kept);
        let result = match parts.bvh.get_or_insert_with(|| bvh::Bvh::new(self, pending)) {
            Ok(bvh) => {
                bvh.update(self);
                let stale = parts.emitters.take_if(|emitters| emitters.is_stale(self));
                parts.emitters.get_or_insert_with(|| emitters::Emitters::new(self, stale));
                parts.atlases[detail as usize].get_or_insert_with(|| atlas::Atlas::new(self, detail));
                Ok(())
            }
            Err(error) => Err(error.clone()),
        };
        self.traceable = parts;
        result
    }

    /// From now on, when the BVH must be built anew, `hybrid` traces the old one until other threads have done that.
    /// Frames then never stall, but depend on the clock.
    pub fn rebuild_in_background(&mut self) {
        self.traceable.never_waits = true;
    }

    /// Whether `hybrid` is tracing an old BVH meanwhile.
    pub fn is_rebuilding(&self) -> bool {
        self.pending_trees.as_ref().is_some_and(PendingTrees::is_busy)
    }

    /// The scene for this frame's rays, once [`Scene::prepare_tracing`] has succeeded.
    pub fn tracer(&self, graph: &mut Graph, illumination: &Illumination, detail: TextureDetail) -> Option<Tracer> {
        let bvh = self.traceable.bvh.as_ref()?.as_ref().ok()?;
        let (emitters, atlas) = (self.traceable.emitters.as_ref()?, self.traceable.atlases[detail as usize].as_ref()?);
        let sky = self.skies.get(illumination.sky);
        let uniform = graph.uniform(&TracerUniform {
            root: bvh.root,
            emitter_count: emitters.count,
            emitter_power: emitters.power,
            scene_radius: self.bounds().radius(),
        });
        let mut import = |name, buffer, fields| (name, graph.import_buffer(name, buffer, fields));
        let buffers = [
            ("tracer", uniform),
            import("bvh", &bvh.buffer, None),
            import("vertices", &self.geometry.vertices, None),
            import("instances", &self.instance_buffer, Some(GpuInstance::FIELDS)),
            import("materials", &atlas.materials, Some(GpuMaterial::FIELDS)),
            import("emitters", &emitters.buffer, Some(emitters::Emitter::FIELDS)),
        ];
        Some(Tracer {
            buffers,
            textures: [("atlas", &atlas.texture), ("sky_table", &sky.table)]
                .map(|(name, texture)| (name, graph.import(name, texture))),
            features: [
                ("two_levels", bvh.has_two_levels()),
                ("holes", self.asset.materials.iter().any(has_holes)),
                ("glass", self.asset.materials.iter().any(is_glass)),
                ("layered", self.asset.materials.iter().any(is_layered)),
                ("textured", !self.asset.images.is_empty()),
                ("sampled_emitters", emitters.count > 0),
                ("sampled_sky", sky.is_sampled(detail == TextureDetail::Coarse)),
            ],
        })
    }
}

impl Layout {
    /// Starts building the BVH on other threads if `mode` needs it, for [`Scene::prepare_tracing`] to find.
    pub fn begin_tracing(&mut self, mode: GiMode) {
        if TextureDetail::of_mode(mode).is_some() && self.pending_trees.is_none() {
            self.pending_trees = PendingTrees::begin(self, MOST_EARLY_BYTES).ok();
        }
    }

    /// Whether any surface emits light.
    pub fn emits(&self) -> bool {
        self.emitting().next().is_some()
    }

    /// An instance's triangles: their corners under `transform`, and their indices in the vertex buffer.
    fn triangles(
        &self,
        instance: usize,
        transform: glam::Affine3A,
    ) -> impl Iterator<Item = ([glam::Vec3; 3], [u32; 3])> {
        let shape = &self.shapes[self.instances[instance].shape];
        let source = shape.source(&self.asset);
        let positions: Vec<_> =
            shape.positions(&self.asset).iter().map(|&point| transform.transform_point3(point)).collect();
        let indices =
            if source.topology == crate::asset::Topology::Triangles { source.indices.as_chunks().0 } else { &[] };
        indices.iter().map(move |corners: &[u32; 3]| {
            (corners.map(|index| positions[index as usize]), corners.map(|index| index + shape.first_vertex))
        })
    }
}
