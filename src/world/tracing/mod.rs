//! What rays need beyond vertices and instances. None of it is built until a mode asks.

mod atlas;
mod builds;
mod bvh;
mod emitters;
mod forest;
mod opacity;
mod plan;
mod refit;
mod trees;

use std::sync::OnceLock;

pub use atlas::TextureDetail;
pub(super) use opacity::{Coverage, Cutout, Passage};

use super::{GpuInstance, GpuMaterial, Link, Material, SkyMap, World, WorldError};
use crate::{
    gpu::GpuStruct,
    graph::{Buffer, Graph, Pass, Texture},
};

/// Before the device is known, no BVH is begun whose triangles alone would fill the buffers of most adapters.
const MOST_EARLY_BYTES: u64 = 1 << 31;

#[derive(Debug, Default)]
pub(super) struct Tracing {
    forest: forest::Forest,
    /// A world that is too large is not tried again until it changes.
    failure: Option<WorldError>,
    emitters: Option<emitters::Emitters>,
    atlases: [OnceLock<atlas::Atlas>; 2],
}

impl Tracing {
    /// Whether the merged tree holds triangles under this instance's slot that are there no longer.
    pub fn is_gone(&self, slot: u32) -> bool {
        self.forest.placing.gone.contains(&slot)
    }
}

crate::gpu_struct! {
    struct TracerUniform {
        root: u32,
        has_top: u32,
        emitter_count: u32,
        emitter_power: f32,
        scene_radius: f32,
    }
}

/// The world as one frame's rays see it.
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

impl World {
    /// Starts building the BVH on other threads, for the first update to find. It needs no device.
    pub fn begin_building(&mut self) {
        // The update meets any error again.
        self.tracing.forest.order(&self.contents, true, MOST_EARLY_BYTES, None).ok();
    }

    /// Whether other threads are building parts of the BVH.
    pub fn is_building(&self) -> bool {
        self.tracing.forest.is_building()
    }

    /// Brings all that rays read up to date, as far as its trees are built. With `waits`, it waits for them.
    pub(crate) fn prepare_tracing(&mut self, link: &Link, waits: bool) -> Result<(), WorldError> {
        WorldError::check_size("vertices", self.contents.vertex_bytes(), link.binding_limit())?;
        self.upload(link)?;
        let Self { contents, changes, tracing, .. } = self;
        if let Some(failure) = tracing.failure.as_ref().filter(|_| !changes.structure) {
            return Err(failure.clone());
        }
        let grown = tracing.forest.update(contents, changes, link, waits);
        (tracing.failure, changes.structure) = (grown.clone().err(), false);
        if grown? {
            self.revision = super::new_stamp();
        }

        let has_changed = std::mem::take(&mut changes.pose);
        let (is_recast, emitters) = (std::mem::take(&mut changes.emitters), &mut tracing.emitters);
        let stale = emitters.take_if(|table| (has_changed || is_recast) && table.is_stale(contents, is_recast));
        emitters.get_or_insert_with(|| emitters::Emitters::new(contents, link, stale));

        let (has_new_images, materials) = (std::mem::take(&mut changes.images), std::mem::take(&mut changes.materials));
        for atlas in tracing.atlases.iter_mut().filter(|_| has_new_images || !materials.is_empty()) {
            match atlas.get_mut() {
                Some(built) if !has_new_images && built.suits(contents) => built.follow(contents, link, &materials),
                _ => drop(atlas.take()),
            }
        }
        self.upload(link)
    }

    /// Packs the images for rays of this detail now, so that no frame need do it.
    pub(crate) fn prepare_images(&self, link: &Link, detail: TextureDetail) -> &atlas::Atlas {
        self.tracing.atlases[detail as usize].get_or_init(|| atlas::Atlas::new(&self.contents, link, detail))
    }

    /// The world for this frame's rays, once it is prepared. `radius` is that of its bounds by default.
    pub(crate) fn tracer(
        &self,
        graph: &mut Graph,
        detail: TextureDetail,
        sky: &SkyMap,
        radius: Option<f32>,
    ) -> Option<Tracer> {
        let (contents, resident, emitters) = (&self.contents, self.resident()?, self.tracing.emitters.as_ref()?);
        let (bvh, atlas) = (self.tracing.forest.bvh.as_ref()?, self.prepare_images(&resident.link, detail));
        let uniform = graph.uniform(&TracerUniform {
            root: bvh.root,
            has_top: bvh.has_top.into(),
            emitter_count: emitters.count,
            emitter_power: emitters.power,
            scene_radius: radius.unwrap_or(bvh.bounds.or_unit().radius()),
        });
        let mut import = |name, buffer, fields| (name, graph.import_buffer(name, buffer, fields));
        let buffers = [
            ("tracer", uniform),
            import("bvh", &bvh.buffer, None),
            import("vertices", &resident.vertices, None),
            import("instances", &resident.instances, Some(GpuInstance::FIELDS)),
            import("materials", &atlas.materials, Some(GpuMaterial::FIELDS)),
            import("emitters", &emitters.buffer, Some(emitters::Emitter::FIELDS)),
        ];
        Some(Tracer {
            buffers,
            textures: [("atlas", &atlas.texture), ("sky_table", &sky.table)]
                .map(|(name, texture)| (name, graph.import(name, texture))),
            features: [
                // Else a world's first addition would wait for shaders.
                ("two_levels", bvh.has_top || !contents.is_settled),
                ("holes", contents.any_material(Material::has_holes)),
                ("glass", contents.any_material(Material::is_glass)),
                ("layered", contents.any_material(Material::is_layered)),
                ("textured", contents.images.end() > 0),
                ("sampled_emitters", emitters.count > 0),
                ("sampled_sky", sky.is_sampled(detail == TextureDetail::Coarse)),
            ],
        })
    }
}
