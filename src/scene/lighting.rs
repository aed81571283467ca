//! Lights, sky and shadow maps as the shaders of one frame read them.

use glam::{Mat4, UVec2, Vec3};

use super::{Illumination, PlacedLight, Scene};
use crate::{
    asset::LightKind,
    frame::Sky,
    graph::{Buffer, Graph, Pass, Texture},
};

/// Shadow maps per directional light.
pub const CASCADES: usize = 4;
/// Directional lights beyond this many cast no shadow.
pub const MOST_SHADOWED_SUNS: usize = 4;

crate::gpu_struct! {
    /// See `scene/lights.wgsl`.
    struct GpuLight {
        position: Vec3,
        directional: u32,
        direction: Vec3,
        inverse_range_squared: f32,
        intensity: Vec3,
        spot_scale: f32,
        spot_offset: f32,
    }
}

crate::gpu_struct! {
    struct LightingUniform {
        light_count: u32,
        sun_count: u32,
        emissive_scale: f32,
        unlit_scale: f32,
    }
}

crate::gpu_struct! {
    /// See `scene/shadows.wgsl`.
    struct ShadowUniform {
        cascades: [Mat4; CASCADES * MOST_SHADOWED_SUNS],
        sun_tiles: UVec2,
        lamp_tiles: UVec2,
        shadowed_suns: u32,
        shadowed_lamps: u32,
        lamp_near: f32,
        lamp_focal: f32,
    }
}

/// A frame's lights and sky, pre-exposed.
#[derive(Clone, Copy, Debug)]
pub struct Lighting {
    pub sky: Sky,
    /// How many punctual lights there are.
    pub light_count: usize,
    lights: Buffer,
    uniform: Buffer,
}

impl Lighting {
    /// Uploads the illumination for this frame's passes.
    pub fn new(graph: &mut Graph, scene: &Scene, illumination: &Illumination, pre_exposure: f32) -> Self {
        let lights: Vec<_> = illumination.lights.iter().map(|light| gpu_light(light, pre_exposure)).collect();
        let map = graph.import("sky", &scene.skies.get(illumination.sky).texture);
        Self {
            sky: Sky { map, tint: illumination.sky_tint * pre_exposure },
            light_count: lights.len(),
            uniform: graph.uniform(&LightingUniform {
                light_count: lights.len() as u32,
                sun_count: lights.iter().map(|light| light.directional).sum(),
                emissive_scale: illumination.emissive_scale * pre_exposure,
                unlit_scale: illumination.unlit_white() * pre_exposure,
            }),
            lights: graph.array(&lights),
        }
    }

    /// Binds what `scene/lights.wgsl` and `common/sky.wgsl` declare.
    pub fn bind<'g, 'a, K>(&self, pass: Pass<'g, 'a, K>) -> Pass<'g, 'a, K> {
        self.sky.bind(pass).read("lights", self.lights).read("lighting", self.uniform)
    }
}

fn gpu_light(light: &PlacedLight, pre_exposure: f32) -> GpuLight {
    // The cone's falloff is the one that KHR_lights_punctual recommends.
    let (spot_scale, spot_offset) = match light.kind {
        LightKind::Spot { inner, outer } => {
            let scale = (inner.cos() - outer.cos()).max(0.001).recip();
            (scale, -outer.cos() * scale)
        }
        _ => (0.0, 1.0),
    };
    GpuLight {
        position: light.position,
        directional: (light.kind == LightKind::Directional).into(),
        direction: light.direction,
        inverse_range_squared: light.range.map_or(0.0, |range| range.powi(-2)),
        intensity: light.intensity * pre_exposure,
        spot_scale,
        spot_offset,
    }
}

/// A depth texture divided into square tiles, filled row by row.
#[derive(Clone, Copy, Debug)]
pub struct ShadowAtlas {
    pub texture: Texture,
    /// Columns and rows.
    pub tiles: UVec2,
    /// How many lights have tiles in it.
    pub lights: usize,
}

/// A frame's shadow maps.
#[derive(Clone, Debug)]
pub struct Shadows {
    /// [`CASCADES`] tiles per directional light, finest first.
    pub suns: Option<ShadowAtlas>,
    /// Each cascade's projection.
    pub cascades: [Mat4; CASCADES * MOST_SHADOWED_SUNS],
    /// Six tiles per point or spot light: +X, -X, +Y, -Y, +Z, -Z.
    pub lamps: Option<ShadowAtlas>,
    /// The near plane and focal length of a cube face.
    pub lamp_near: f32,
    pub lamp_focal: f32,
}

impl Shadows {
    /// Binds what `scene/shadows.wgsl` declares.
    pub fn bind<'g, 'a, K>(&self, pass: Pass<'g, 'a, K>) -> Pass<'g, 'a, K> {
        let layout =
            |atlas: Option<ShadowAtlas>| atlas.map_or((UVec2::ONE, 0), |atlas| (atlas.tiles, atlas.lights as u32));
        let ((sun_tiles, shadowed_suns), (lamp_tiles, shadowed_lamps)) = (layout(self.suns), layout(self.lamps));
        let Self { cascades, lamp_near, lamp_focal, .. } = *self;
        pass.read_if("suns", "sun_shadows", self.suns.map(|atlas| atlas.texture))
            .read_if("lamps", "lamp_shadows", self.lamps.map(|atlas| atlas.texture))
            .uniform(
                "shadows",
                ShadowUniform { cascades, sun_tiles, lamp_tiles, shadowed_suns, shadowed_lamps, lamp_near, lamp_focal },
            )
    }
}
