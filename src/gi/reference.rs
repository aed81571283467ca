//! The progressive path tracer.

use glam::{UVec2, Vec2};
use wgpu::TextureFormat;

use super::{Output, ReferenceSettings, WorldInputs};
use crate::{
    frame::FrameView,
    gpu::wgsl,
    graph::{Buffer, Graph, Look, Pass, Rows, Texture, TextureDesc},
};

/// The pixels that one workgroup starts on.
const BLOCK: UVec2 = wgsl!("gi/reference/trace", BLOCK.xy);
/// About as many threads as the largest GPUs run at once. Beyond that, each thread takes several pixels in turn.
const BUSY_THREADS: u32 = 131_072;
const MOST_BLOCKS: u32 = 8;
const TRACE: &str = "gi/reference/trace";

crate::gpu_struct! {
    struct Params {
        samples: u32,
        seed: u32,
        first_row: u32,
        row_step: u32,
        blocks: u32,
        direct_only: u32,
        first_lobes: Vec2,
    }
}

/// Adds a sample to each pixel of the rows that the view's [`Sweep`](crate::graph::Sweep) has time for, and returns the
/// means.
pub(super) fn reference(
    graph: &mut Graph,
    view: &FrameView,
    world: &WorldInputs,
    settings: &ReferenceSettings,
    output: Output,
) -> (Texture, Option<Texture>) {
    let size = view.info.size;
    let row_paths = size.x * BLOCK.y;
    let Rows { samples, first, step, count } = graph.sweep(TRACE, size.y.div_ceil(BLOCK.y), row_paths, settings.slices);
    let blocks = (count * row_paths / BUSY_THREADS).clamp(1, MOST_BLOCKS);
    let (seed, direct_only) = (settings.seed << 24, settings.direct_only.into());
    let rays = graph.kept_texture("reference.rays", TextureDesc::new(size, TextureFormat::R32Float), 0).resource;
    graph.expose("reference.rays", rays, Look::Color);
    let mut trace = |name, first_lobes| {
        let means = graph.kept_buffer(name, 16 * size.as_u64vec2().element_product()).resource;
        let params = Params { samples, seed, first_row: first, row_step: step, blocks, direct_only, first_lobes };
        graph
            .compute(TRACE)
            .feature("indirect_only", output != Output::Combined)
            .uniform("params", params)
            .with(|pass| view.bind(pass))
            .with(|pass| world.bind(pass))
            .with(|pass| {
                world.mattes.iter().fold(pass, |pass, &all| pass.feature("matted", true).modify("mattes", all))
            })
            .modify("means", means)
            .write("ray_counts", rays)
            .dispatch(UVec2::new(size.x.div_ceil(BLOCK.x * blocks) * BLOCK.element_product(), count));
        resolve_means(graph, "reference", means, size)
    };
    match output {
        Output::Apart => (trace("reference/means", Vec2::X), Some(trace("reference/specular means", Vec2::Y))),
        _ => (trace("reference/means", Vec2::ONE), None),
    }
}

/// Copies a buffer of means into a texture.
pub(crate) fn resolve_means(graph: &mut Graph, name: &'static str, means: Buffer, size: UVec2) -> Texture {
    let color = graph.texture(name, TextureDesc::new(size, TextureFormat::Rgba32Float));
    graph.compute("gi/reference/resolve").read("means", means).write("color", color).dispatch(size);
    color
}

/// Binds what another pass needs to follow paths with `gi/reference/trace.wgsl`. `turn` chooses their random numbers.
pub(crate) fn bind_paths<'g, 'a, K>(pass: Pass<'g, 'a, K>, turn: u32) -> Pass<'g, 'a, K> {
    pass.uniform("params", Params { seed: !turn, ..Params::default() })
}
