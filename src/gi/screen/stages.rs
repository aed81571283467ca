//! The stages of the chain, for a host to replace.

use super::{Ambient, Chain, Denoised};
use crate::{
    gi::Output,
    graph::{Graph, Texture},
};

/// The stages of `screen`, in order. Override any of them, and pass the result to [`Gi::render_with`](crate::embed::Gi).
///
/// They pass light on as `shaders/gi/screen/texels.wgsl` describes. `examples/atrous.rs` replaces the denoiser.
///
/// ```
/// use wgpu_ssgi::{embed::{Chain, Denoised, Stages}, graph::{Graph, Texture}};
///
/// struct Unfiltered;
///
/// impl Stages for Unfiltered {
///     fn denoise(&self, _: &mut Graph, _: &Chain, raw: Texture) -> Denoised {
///         Denoised { light: raw, needs_y: false }
///     }
/// }
/// ```
pub trait Stages {
    /// Casts this frame's rays.
    fn march(&self, graph: &mut Graph, chain: &Chain, ambient: &Ambient) -> Texture {
        chain.march(graph, ambient)
    }

    /// Filters their light in space.
    fn denoise(&self, graph: &mut Graph, chain: &Chain, raw: Texture) -> Denoised {
        chain.denoise(graph, raw)
    }

    /// Blends it into the history. Further bounces come from the history that [`Chain::accumulate`] writes.
    fn accumulate(&self, graph: &mut Graph, chain: &Chain, denoised: Denoised) -> Texture {
        chain.accumulate(graph, denoised.light, denoised.needs_y)
    }

    /// Brings it to full resolution and reflects it off each pixel's material.
    fn composite(&self, graph: &mut Graph, chain: &Chain, accumulated: Texture, output: Output) -> Texture {
        chain.composite(graph, accumulated, output)
    }
}

pub(crate) struct BuiltIn;

impl Stages for BuiltIn {}
