//! Temporal anti-aliasing and upscaling.

use glam::{UVec2, Vec2};

use crate::{
    frame::{COLOR_FORMAT, GBuffer},
    gi::halton,
    graph::{Graph, History, Texture, TextureDesc},
};

/// The frames after which [`jitter`] repeats.
const JITTER_PERIOD: u32 = 32;

crate::gpu_struct! {
    struct Params {
        frames: u32,
    }
}

/// Where a frame samples each pixel, relative to its centre.
pub fn jitter(frame: u32) -> Vec2 {
    halton(frame % JITTER_PERIOD + 1).truncate() - 0.5
}

/// Blends `color` into a history of `size` pixels.
pub fn taa(graph: &mut Graph, gbuffer: &GBuffer, color: Texture, size: UVec2) -> Texture {
    let history = graph.history("taa", TextureDesc::new(size, COLOR_FORMAT));
    resolve(graph, "taa", gbuffer, color, history)
}

/// Scales `color` up to `size` pixels, with no history.
pub fn upscale(graph: &mut Graph, gbuffer: &GBuffer, color: Texture, size: UVec2) -> Texture {
    let current = graph.texture("upscaled", TextureDesc::new(size, COLOR_FORMAT));
    resolve(graph, "upscale", gbuffer, color, History { previous: color, current, valid: false })
}

fn resolve(graph: &mut Graph, label: &'static str, gbuffer: &GBuffer, color: Texture, history: History) -> Texture {
    graph
        .compute("passes/taa")
        .label(label)
        .feature("upscale", history.current.size() != color.size())
        .uniform("params", Params { frames: if history.valid { gbuffer.view.info.frame } else { 0 } })
        .with(|pass| gbuffer.bind(pass))
        .read("current", color)
        .read("previous", history.previous)
        .write("resolved", history.current)
        .dispatch(history.current.size());
    history.current
}
