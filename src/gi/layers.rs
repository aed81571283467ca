//! Indirect light for what is not in the GBuffer.

use glam::UVec2;
use wgpu::TextureFormat;

use super::{
    WorldInputs,
    hybrid::Cache,
    screen::{Ambient, Chain},
};
use crate::graph::{Graph, Texture, TextureDesc};

/// A workgroup of `gi/layers/rays.wgsl` takes these pixels, a thread to each.
const RAY_TILE: UVec2 = UVec2::new(16, 8);

/// How a GI mode follows the layers' rays. It [shares](crate::frame::Frame::share) this once it has run.
#[derive(Clone, Debug)]
pub struct LayerLight {
    pub(super) chain: Chain,
    pub(super) way: Way,
}

#[derive(Clone, Debug)]
pub(super) enum Way {
    Screen(Ambient),
    World(Box<WorldInputs>, Cache),
}

impl LayerLight {
    /// Whether rays can find what glass refracts.
    pub fn has_world_rays(&self) -> bool {
        matches!(self.way, Way::World(..))
    }

    /// Returns the light that each ray finds, as `gi/layers/rays.wgsl` lays all three out. `color` is the opaque scene's.
    pub fn follow(&self, graph: &mut Graph, plan: Texture, rays: Texture, color: Texture) -> Texture {
        let samples = graph.texture("layers/samples", TextureDesc::new(plan.size(), TextureFormat::Rg32Uint));
        let pass = match &self.way {
            Way::Screen(ambient) => ambient.bind(graph.compute("gi/layers/march")),
            Way::World(world, cache) => {
                cache.bind(world.bind(graph.compute("gi/layers/trace"))).read("lit_opaque", color)
            }
        };
        let tiles = (plan.size() + RAY_TILE - 1) / RAY_TILE;
        (self.chain.bind_results(pass))
            .read("layer_plan", plan)
            .read("layer_rays", rays)
            .write("new_samples", samples)
            .dispatch(tiles.with_x(tiles.x * RAY_TILE.element_product()));
        samples
    }
}
