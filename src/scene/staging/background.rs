//! The background as shaders read it, where that is not the plain sky.

use std::{
    f32::consts::TAU,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

use glam::{UVec2, Vec3};

use super::Background;
use crate::{
    frame::COLOR_FORMAT,
    graph::{Buffer, Graph, Pass, Texture, TextureDesc},
    scene::{Illumination, Scene, sky::SkyKind},
};

/// The blurred sky has about this many texels to a deviation, and a width within these.
const TEXELS_PER_DEVIATION: f32 = 4.0;
const WIDTHS: [u32; 2] = [64, 2048];

crate::gpu_struct! {
    /// See `scene/background.wgsl`.
    struct BackgroundUniform {
        tint: Vec3,
        replaces_sky: u32,
    }
}

crate::gpu_struct! {
    /// See `scene/blur_sky.wgsl`.
    struct BlurParams {
        to_sun: Vec3,
        deviation: f32,
        sun: Vec3,
    }
}

#[derive(Clone, Copy, Debug)]
pub(in crate::scene) struct BackgroundInputs {
    uniform: Buffer,
    map: Texture,
    /// What the catcher leaves; one clear texel if there is none.
    caught: Texture,
}

impl BackgroundInputs {
    /// `None` if the camera sees the sky as it is. `map` and `tint` are the frame's sky.
    pub fn new(graph: &mut Graph, scene: &Scene, light: &Illumination, map: Texture, tint: Vec3) -> Option<Self> {
        let (map, tint, replaces_sky) = match light.staging.background {
            Background::Sky { blur } if blur > 0.0 && light.sky != SkyKind::Uniform => {
                (blurred_sky(graph, scene, light.sky, map, blur), tint, true)
            }
            Background::Sky { .. } => light.staging.catcher.map(|_| (map, tint, false))?,
            Background::Backdrop(_) | Background::Transparent => (map, Vec3::ZERO, true),
        };
        Some(Self {
            uniform: graph.uniform(&BackgroundUniform { tint, replaces_sky: replaces_sky.into() }),
            map,
            caught: graph.kept_texture("stage/nothing", TextureDesc::new(UVec2::ONE, COLOR_FORMAT), 0).resource,
        })
    }

    pub fn with_caught(self, caught: Texture) -> Self {
        Self { caught, ..self }
    }

    /// Binds what `scene/background.wgsl` declares.
    pub fn bind<'g, 'a, K>(&self, pass: Pass<'g, 'a, K>) -> Pass<'g, 'a, K> {
        pass.feature("staged", true)
            .read("background", self.uniform)
            .read("background_map", self.map)
            .read("caught", self.caught)
    }
}

/// The sky with its sun, in the units and the layout of `map`. It is kept until the sky or the blur changes.
fn blurred_sky(graph: &mut Graph, scene: &Scene, kind: SkyKind, map: Texture, deviation: f32) -> Texture {
    let finest = map.size().x.max(2 * map.size().y).clamp(WIDTHS[0], WIDTHS[1]);
    let width = (TEXELS_PER_DEVIATION * TAU / deviation).clamp(WIDTHS[0] as f32, finest as f32) as u32;
    let size = UVec2::new(2, 1) * (width.next_power_of_two() / 2);
    let stamp = BuildHasherDefault::<DefaultHasher>::default().hash_one((scene.id(), kind, deviation.to_bits()));
    let blurred = graph.kept_texture("stage/blurred sky", TextureDesc::new(size, COLOR_FORMAT), stamp);
    if !blurred.valid {
        let sky = scene.skies.get(kind);
        let (to_sun, sun) = sky.sun.as_ref().map_or((Vec3::Y, Vec3::ZERO), |sun| (sun.direction, sun.irradiance));
        graph
            .compute("scene/blur_sky")
            .label("stage/blur_sky")
            .uniform("params", BlurParams { to_sun, deviation, sun: sun / sky.map.scale })
            .read("sharp", map)
            .write("blurred", blurred.resource)
            .dispatch(size);
    }
    blurred.resource
}
