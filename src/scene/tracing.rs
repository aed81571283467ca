//! When a scene's world is readied for rays.

use super::{Illumination, Layout, Scene, SceneError};
use crate::{
    cvar::GiMode,
    graph::Graph,
    world::{TextureDetail, Tracer},
};

#[doc(hidden)]
impl Scene {
    /// Builds the BVH, or brings it up to date. Fails if the adapter's buffers cannot hold it.
    pub fn prepare_tracing(&mut self, detail: TextureDetail) -> Result<(), SceneError> {
        let (world, may_lag) = (&mut self.layout.filling.world, self.never_waits && detail == TextureDetail::Coarse);
        world.prepare_tracing(&self.link, !(may_lag && self.is_traced))?;
        world.prepare_images(&self.link, detail);
        self.is_traced = true;
        Ok(())
    }

    /// From now on, `hybrid` does not wait for trees that other threads are building. Frames then never stall, but
    /// depend on the clock.
    pub fn rebuild_in_background(&mut self) {
        self.never_waits = true;
    }

    /// Whether `hybrid` is doing without such a tree meanwhile.
    pub fn is_rebuilding(&self) -> bool {
        self.filling.world.is_building()
    }

    /// The scene for this frame's rays, once [`Scene::prepare_tracing`] has succeeded.
    pub fn tracer(&self, graph: &mut Graph, illumination: &Illumination, detail: TextureDetail) -> Option<Tracer> {
        self.filling.world.tracer(graph, detail, &self.skies.get(illumination.sky).map, Some(self.bounds().radius()))
    }
}

impl Layout {
    /// Starts building the BVH on other threads if `mode` needs it, for [`Scene::prepare_tracing`] to find.
    pub fn begin_tracing(&mut self, mode: GiMode) {
        if TextureDetail::of_mode(mode).is_some() {
            self.filling.world.begin_building();
        }
    }
}
