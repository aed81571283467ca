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
        sky_turned: Vec2,
    }
}

/// Where a frame samples each pixel, relative to its centre.
pub fn jitter(frame: u32) -> Vec2 {
    halton(frame % JITTER_PERIOD + 1).truncate() - 0.5
}

/// Brings a frame's colour to the picture's size.
#[derive(Clone, Copy, Debug)]
pub struct Resolver<'a> {
    pub gbuffer: &'a GBuffer,
    pub size: UVec2,
    /// Whether frames are blended.
    pub anti_aliased: bool,
    /// How far the sky has turned about +Y since the last frame, in radians.
    pub sky_turned: f32,
}

impl Resolver<'_> {
    /// Blends `color` into the history that the first label names. Without anti-aliasing it only scales it up, if it is
    /// smaller, in a pass of the second.
    pub fn resolve(&self, graph: &mut Graph, [blending, scaling]: [&'static str; 2], color: Texture) -> Texture {
        let desc = TextureDesc::new(self.size, COLOR_FORMAT);
        let (label, history) = if self.anti_aliased {
            (blending, graph.history(blending, desc))
        } else if color.size() != self.size {
            (scaling, History { previous: color, current: graph.texture(scaling, desc), valid: false })
        } else {
            return color;
        };
        let frames = if history.valid { self.gbuffer.view.info.frame } else { 0 };
        graph
            .compute("passes/taa")
            .label(label)
            .feature("upscale", self.size != color.size())
            .feature("turning_sky", self.sky_turned != 0.0)
            .uniform("params", Params { frames, sky_turned: Vec2::from_angle(self.sky_turned) })
            .with(|pass| self.gbuffer.bind(pass))
            .read("current", color)
            .read("previous", history.previous)
            .write("resolved", history.current)
            .dispatch(self.size);
        history.current
    }
}
