//! Indirect light for what is not in the GBuffer.

use glam::UVec2;
use wgpu::TextureFormat;

use super::{
    Inputs, Lit, ScreenSettings, Surroundings, WorldInputs,
    hybrid::Cache,
    screen::{Ambient, Chain, Purpose},
};
use crate::{
    gpu::wgsl,
    graph::{Graph, Texture, TextureDesc},
};

/// A workgroup of `gi/layers/rays.wgsl` takes these blocks of 2x2 pixels, a thread to each pixel.
const RAY_BLOCKS: UVec2 = wgsl!("gi/layers/rays", RAY_TILE.xy);
const RAY_TILE: UVec2 = UVec2::new(2 * RAY_BLOCKS.x, 2 * RAY_BLOCKS.y);

/// How a GI mode follows the layers' rays. It [shares](crate::frame::Frame::share) this once it has run.
#[derive(Clone)]
pub struct LayerLight {
    chain: Chain,
    way: Way,
}

#[derive(Clone)]
enum Way {
    Screen(Ambient),
    World(Box<WorldInputs>, Cache),
}

impl LayerLight {
    /// `None` after a mode that has no tuned chain.
    pub(crate) fn after(lit: &Lit, around: Surroundings) -> Option<Self> {
        let traced = around.world.zip(lit.cache).map(|(world, cache)| Way::World(Box::new(world.clone()), cache));
        Some(Self { chain: lit.chain?, way: traced.unwrap_or(Way::Screen(around.ambient)) })
    }

    /// For the published chain, which knows opaque surfaces only: layers march the pyramid, and their misses are black.
    pub fn on_screen(graph: &mut Graph, inputs: &Inputs, settings: &ScreenSettings) -> Self {
        let chain = graph.gi(|graph| Chain::prepare(graph, inputs, settings, Purpose::Light, None));
        Self { chain, way: Way::Screen(Ambient::None) }
    }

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
