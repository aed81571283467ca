//! Glare. It moves a share of every pixel's light to its surroundings, with no threshold, and so adds none.

use glam::Vec2;

use super::blur::blur_levels;
use crate::graph::{Buffer, Graph, Pass, Texture};

crate::gpu_struct! {
    struct BloomUniform {
        texel_widths: Vec2,
        strength: f32,
    }
}

/// Scene colour, blurred a little and a lot.
#[derive(Clone, Copy, Debug)]
pub struct Bloom {
    near: Texture,
    wide: Texture,
    uniform: Buffer,
}

impl Bloom {
    /// Three small passes. The tone-mapping pass does the mixing.
    pub fn new(graph: &mut Graph, color: Texture, strength: f32) -> Self {
        let [near, far] = blur_levels(graph, color, ["bloom/near", "bloom/far"]);
        let wide = graph.texture("bloom/spread", far.texture.desc());
        graph
            .compute("passes/bloom")
            .label("bloom/spread")
            .read("source", far.texture)
            .write("spread", wide)
            .dispatch(wide.size());
        let texel_widths = Vec2::new(near.texel_width as f32, far.texel_width as f32);
        Self { near: near.texture, wide, uniform: graph.uniform(&BloomUniform { texel_widths, strength }) }
    }

    /// Binds what `passes/tonemap.wgsl` declares for it.
    pub fn bind<'g, 'a, K>(&self, pass: Pass<'g, 'a, K>) -> Pass<'g, 'a, K> {
        pass.feature("glare", true)
            .read("bloom", self.uniform)
            .read("bloom_near", self.near)
            .read("bloom_wide", self.wide)
    }
}
