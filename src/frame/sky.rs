//! The sky as passes see it.

use glam::Vec3;

use crate::graph::{Pass, Texture};

/// Light from infinitely far away.
#[derive(Clone, Copy, Debug)]
pub struct Sky {
    /// An equirectangular map with all its mips: +Y at the top, +X in the middle. One white texel is a uniform sky.
    pub map: Texture,
    /// Multiplies the map to give pre-exposed radiance.
    pub tint: Vec3,
    /// How far the map is turned about +Y, in radians.
    pub turn: f32,
}

crate::gpu_struct! {
    struct SkyUniform {
        tint: Vec3,
        blurred_mip: f32,
        turns: f32,
    }
}

impl Sky {
    /// Binds what `common/sky.wgsl` declares.
    pub fn bind<'g, 'a, K>(&self, pass: Pass<'g, 'a, K>) -> Pass<'g, 'a, K> {
        // At 16 texels across, a sun in the map is wide enough for a few rays to find.
        let blurred_mip = (self.map.size().x as f32 / 16.0).log2().max(0.0);
        let turns = (self.turn / std::f32::consts::TAU).rem_euclid(1.0);
        pass.read("sky_map", self.map).uniform("sky", SkyUniform { tint: self.tint, blurred_mip, turns })
    }
}
