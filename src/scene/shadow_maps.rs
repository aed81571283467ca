//! Shadow maps as the shaders of one frame read them.

use glam::{Mat4, UVec2, Vec4};
use wgpu::TextureFormat;

use crate::{
    gpu::wgsl,
    graph::{Buffer, Graph, Pass, Texture},
};

const USUAL_CASCADES: usize = wgsl!("scene/shadows", USUAL_CASCADES) as usize;
pub const MOST_CASCADES: usize = wgsl!("scene/shadows", MOST_CASCADES) as usize;

crate::gpu_struct! {
    /// See `scene/shadows.wgsl`.
    struct ShadowUniform {
        sun_tiles: Vec4,
        lamp_tiles: Vec4,
        shadowed_suns: u32,
        shadowed_lamps: u32,
        tiles_per_sun: u32,
        sun_slack: f32,
        lamp_near: f32,
        lamp_focal: f32,
    }
}

/// The translucent casters of an atlas, laid out as it is.
#[derive(Clone, Copy, Debug)]
pub struct Tint {
    /// The depth of the one nearest the light.
    pub nearest: Texture,
    /// The share of the light that all those before the solid caster stop.
    pub stopped: Texture,
}

/// A depth texture divided into square tiles, filled row by row.
#[derive(Clone, Copy, Debug)]
pub struct ShadowAtlas {
    pub texture: Texture,
    pub tint: Option<Tint>,
    /// Columns and rows.
    pub tiles: UVec2,
    /// How many lights have tiles in it.
    pub lights: usize,
}

impl ShadowAtlas {
    /// See `atlas_uv` in `scene/shadows.wgsl`.
    fn layout(&self) -> Vec4 {
        let tiles = self.tiles.as_vec2();
        tiles.recip().extend(tiles.x).extend(tiles.x / self.texture.size().x as f32)
    }
}

/// A frame's shadow maps.
#[derive(Clone, Copy, Debug)]
pub struct Shadows {
    suns: Option<ShadowAtlas>,
    lamps: Option<ShadowAtlas>,
    uniform: Buffer,
    cascades: Buffer,
    has_many_cascades: bool,
}

impl Shadows {
    /// Each sun has as many `cascades`, finest first. Each lamp has six tiles: +X, -X, +Y, -Y, +Z, -Z, with the given
    /// near plane and focal length.
    pub fn new(
        graph: &mut Graph,
        (suns, cascades): (Option<ShadowAtlas>, &[Mat4]),
        (lamps, lamp_near, lamp_focal): (Option<ShadowAtlas>, f32, f32),
    ) -> Self {
        let layout =
            |atlas: Option<ShadowAtlas>| atlas.map_or((Vec4::ONE, 0), |atlas| (atlas.layout(), atlas.lights as u32));
        let ((sun_tiles, shadowed_suns), (lamp_tiles, shadowed_lamps)) = (layout(suns), layout(lamps));
        let is_coarse = suns.is_some_and(|atlas| atlas.texture.desc().format == TextureFormat::Depth16Unorm);
        let uniform = graph.uniform(&ShadowUniform {
            sun_tiles,
            lamp_tiles,
            shadowed_suns,
            shadowed_lamps,
            tiles_per_sun: cascades.len() as u32 / shadowed_suns.max(1),
            sun_slack: 2.0 * if is_coarse { 1.0 / 65535.0 } else { f32::EPSILON },
            lamp_near,
            lamp_focal,
        });
        let has_many_cascades = cascades.len() > USUAL_CASCADES;
        let length = if has_many_cascades { MOST_CASCADES } else { USUAL_CASCADES };
        let padded = cascades.iter().chain(std::iter::repeat(&Mat4::ZERO)).take(length);
        let cascades = graph.upload(None, |bytes| padded.for_each(|view| bytes.extend(bytemuck::bytes_of(view))));
        Self { suns, lamps, uniform, cascades, has_many_cascades }
    }

    /// Binds what `scene/shadows.wgsl` declares.
    pub fn bind<'g, 'a, K>(&self, pass: Pass<'g, 'a, K>) -> Pass<'g, 'a, K> {
        let pass = pass.read("shadows", self.uniform).read("cascades", self.cascades);
        let kinds = [
            (self.suns, ["suns", "sun_shadows", "sun_nearest", "sun_stopped"]),
            (self.lamps, ["lamps", "lamp_shadows", "lamp_nearest", "lamp_stopped"]),
        ];
        kinds.into_iter().fold(pass.feature("many_cascades", self.has_many_cascades), |pass, (atlas, names)| {
            let tint = atlas.and_then(|atlas| atlas.tint);
            pass.read_if(names[0], names[1], atlas.map(|atlas| atlas.texture))
                .read_if("tinted", names[2], tint.map(|tint| tint.nearest))
                .read_if("tinted", names[3], tint.map(|tint| tint.stopped))
        })
    }
}
