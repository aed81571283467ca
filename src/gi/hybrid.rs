//! The `screen` chain for what is near, and sparse world rays for all else. `docs/gi.md` explains it.

use glam::UVec2;

use super::{Inputs, Output, WorldInputs, screen::Chain};
use crate::{
    cvar::{Settings, vars},
    graph::{Graph, Texture},
};

/// The shape of the buffer that `gi/hybrid/cache.wgsl` declares.
const CACHE_CELLS: u32 = 65_536;
const CACHE_BYTES: u64 = 16 + (4 + 80) * CACHE_CELLS as u64;
const PATCH_POINTS: u32 = 2048;
const RECORD_BYTES: u64 = 16;
/// `block_of` in `gi/hybrid/world.wgsl` deals out squares of this many blocks each way.
const TRACE_TILE: u32 = 32;

crate::gpu_struct! {
    /// See `gi/hybrid/world.wgsl`.
    struct WorldUniform {
        blocks: UVec2,
        block_size: UVec2,
        cache_rays: u32,
        cache_cell: f32,
        first_patch: u32,
    }
}

impl WorldUniform {
    fn new(cells: UVec2, settings: &Settings) -> Self {
        let blocks = |size: UVec2| (cells + size - 1) / size;
        let rays = settings.get(vars::WORLD_RAYS);
        // 1x1, 2x1, 2x2, 3x2 and so on.
        let mut sizes = (2..510).map(|step: u32| UVec2::new(step.div_ceil(2), step / 2));
        let block_size = sizes.find(|&size| blocks(size).element_product() <= rays).unwrap_or(UVec2::splat(255));
        let cache_rays = settings.get(vars::CACHE_RAYS);
        Self {
            first_patch: 3 * cache_rays + 2 * blocks(block_size).element_product(),
            blocks: blocks(block_size),
            block_size,
            cache_rays,
            cache_cell: settings.get(vars::CACHE_CELL),
        }
    }

    /// Threads per job, and jobs: see `gi/hybrid/trace.wgsl`.
    fn threads(&self) -> UVec2 {
        let tiled = self.blocks.map(|count| count.next_multiple_of(TRACE_TILE)).element_product();
        UVec2::new(tiled.max(PATCH_POINTS + self.cache_rays), 3 + self.block_size.element_product())
    }

    /// Each cache ray has an order, a result and a hit; each block has a diffuse and a glossy hit.
    fn record_bytes(&self) -> u64 {
        RECORD_BYTES * u64::from(self.first_patch + 4 * PATCH_POINTS)
    }
}

/// The whole chain.
pub fn hybrid(graph: &mut Graph, inputs: &Inputs, world: &WorldInputs, settings: &Settings, output: Output) -> Texture {
    graph.gi(|graph| {
        let (chain, raw) = Chain::prepare(graph, inputs, settings, None).for_world_rays(graph);
        trace(graph, &chain, world, settings);
        chain.finish(graph, raw, settings, output)
    })
}

fn trace(graph: &mut Graph, chain: &Chain, world: &WorldInputs, settings: &Settings) {
    let params = WorldUniform::new(chain.size(), settings);
    let uniform = graph.uniform(&params);
    // The cells point into the records, so the two start anew together.
    let name = |part: &str| format!("gi/cache/{part} ({}x{}, {})", params.blocks.x, params.blocks.y, params.cache_rays);
    let cache = graph.kept_buffer(name("cells"), CACHE_BYTES).resource;
    let records = graph.kept_buffer(name("records"), params.record_bytes()).resource;

    graph
        .compute("gi/hybrid/trace")
        .feature("coarse_hits", true)
        .read("world", uniform)
        .feature("spots", world.lighting.spot_count > 0)
        .with(|pass| chain.bind_world_rays(pass))
        .with(|pass| world.bind(pass))
        .modify("cache", cache)
        .modify("ray_records", records)
        .dispatch(params.threads());
    graph
        .compute("gi/hybrid/update_cache")
        .read("world", uniform)
        .with(|pass| chain.bind(pass))
        .modify("cache", cache)
        .modify("ray_records", records)
        .dispatch(UVec2::new(CACHE_CELLS, 1));
}
