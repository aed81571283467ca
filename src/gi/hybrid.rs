//! The `screen` chain for what is near, and sparse world rays for all else. `docs/gi.md` explains it.

use glam::UVec2;

use super::{
    HybridSettings, Inputs, Lit, Output, Surroundings, WorldInputs,
    screen::{Chain, Purpose},
};
use crate::{
    gpu::wgsl,
    graph::{Buffer, Graph, Pass},
};

const CACHE_CELLS: u32 = wgsl!("gi/hybrid/cache", CACHE_CELLS) as u32;
/// The size of the buffer that `gi/hybrid/cache.wgsl` declares.
const CACHE_BYTES: u64 = 16 + (4 + 80) * CACHE_CELLS as u64;
const PATCH_POINTS: u32 = wgsl!("gi/hybrid/patches", PATCH_POINTS) as u32;
/// So many of the layers' rays keep the cache alive where they end.
const LAYER_RECORDS: u32 = 65_536;
const RECORD_BYTES: u64 = 16;
const TRACE_TILE: UVec2 = wgsl!("gi/hybrid/world", TRACE_TILE.xy);
/// A workgroup of `gi/hybrid/denoise_x.wgsl`.
const FILTER_TILE: UVec2 =
    UVec2::new(wgsl!("gi/screen/blur", BLUR_LENGTH) as u32, wgsl!("gi/screen/blur", BLUR_LINES) as u32);

crate::gpu_struct! {
    /// See `gi/hybrid/world.wgsl`.
    struct WorldUniform {
        blocks: UVec2,
        block_size: UVec2,
        cache_rays: u32,
        cache_cell: f32,
        first_patch: u32,
        first_layer_record: u32,
        layer_records: u32,
    }
}

impl WorldUniform {
    fn new(cells: UVec2, settings: &HybridSettings, has_layers: bool) -> Self {
        let blocks = |size: UVec2| (cells + size - 1) / size;
        let HybridSettings { rays, cache_rays, cache_cell, .. } = *settings;
        // 1x1, 2x1, 2x2, 3x2 and so on.
        let mut sizes = (2..510).map(|step: u32| UVec2::new(step.div_ceil(2), step / 2));
        let block_size = sizes.find(|&size| blocks(size).element_product() <= rays).unwrap_or(UVec2::splat(255));
        let first_patch = 3 * cache_rays + 2 * blocks(block_size).element_product();
        Self {
            first_patch,
            first_layer_record: first_patch + 4 * PATCH_POINTS - 2 * cache_rays,
            layer_records: if has_layers { LAYER_RECORDS } else { 0 },
            blocks: blocks(block_size),
            block_size,
            cache_rays,
            cache_cell,
        }
    }

    /// Threads per job, and jobs: see `gi/hybrid/trace.wgsl`.
    fn threads(&self) -> UVec2 {
        let tiled = ((self.blocks + TRACE_TILE - 1) / TRACE_TILE * TRACE_TILE).element_product();
        UVec2::new(tiled.max(PATCH_POINTS + self.cache_rays), 3 + self.block_size.element_product())
    }

    /// Each cache ray has an order, a result and a hit; each block has a diffuse and a glossy hit.
    fn record_bytes(&self) -> u64 {
        RECORD_BYTES * u64::from(self.first_patch + 4 * PATCH_POINTS + self.layer_records)
    }
}

/// The buffers that `gi/hybrid/cache.wgsl` and `gi/hybrid/world.wgsl` declare.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cache {
    uniform: Buffer,
    cells: Buffer,
    records: Buffer,
}

impl Cache {
    fn new(graph: &mut Graph, params: &WorldUniform) -> Self {
        // The cells point into the records, so the two start anew together.
        let WorldUniform { blocks, cache_rays, layer_records, .. } = params;
        let name = |part| format!("gi/cache/{part} ({}x{}, {cache_rays}, {layer_records})", blocks.x, blocks.y);
        Self {
            uniform: graph.uniform(params),
            cells: graph.kept_buffer(name("cells"), CACHE_BYTES).resource,
            records: graph.kept_buffer(name("records"), params.record_bytes()).resource,
        }
    }

    pub fn bind<'g, 'a, K>(&self, pass: Pass<'g, 'a, K>) -> Pass<'g, 'a, K> {
        pass.read("world", self.uniform).modify("cache", self.cells).modify("ray_records", self.records)
    }
}

/// The whole chain.
pub(super) fn hybrid(
    graph: &mut Graph,
    inputs: &Inputs,
    world: &WorldInputs,
    settings: &HybridSettings,
    around: Surroundings,
    output: Output,
) -> Lit {
    let purpose = Purpose::NearLight { radius: settings.radius };
    let chain = Chain::prepare(graph, inputs, &settings.chain, purpose, around.most_age).with_output(graph, output);
    let (chain, raw) = chain.for_world_rays(graph);
    let chain = if around.has_occlusion_maps { chain.with_occlusion_maps(graph) } else { chain };
    let params = WorldUniform::new(chain.size(), settings, around.has_layers);
    let cache = Cache::new(graph, &params);
    graph
        .compute("gi/hybrid/trace")
        .feature("coarse_hits", true)
        .with(|pass| chain.bind_world_rays(pass))
        .with(|pass| world.bind(pass))
        .with(|pass| cache.bind(pass))
        .dispatch(params.threads());

    let update_rows = CACHE_CELLS.div_ceil(chain.size().x.next_multiple_of(FILTER_TILE.x) * FILTER_TILE.y);
    graph
        .compute("gi/hybrid/denoise_x")
        .feature("unfiltered", !chain.filters)
        .with(|pass| chain.bind_denoise_x(pass, raw))
        .with(|pass| cache.bind(pass))
        .dispatch(chain.size() + UVec2::Y * update_rows * FILTER_TILE.y);
    let after_x = chain.after_x(graph);
    let accumulated = chain.accumulate(graph, after_x, chain.filters);
    Lit {
        textures: (chain.composite(graph, accumulated, output), chain.specular),
        chain: Some(chain),
        cache: Some(cache),
    }
}
