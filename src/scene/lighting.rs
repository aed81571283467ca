//! Lights and sky as the shaders of one frame read them.

use glam::{Vec2, Vec3};

use super::{Illumination, PlacedLight, Scene, staging::BackgroundInputs};
use crate::{
    asset::LightKind,
    frame::Sky,
    graph::{Buffer, Graph, Pass, Texture},
};

crate::gpu_struct! {
    /// See `scene/lights.wgsl`.
    struct GpuLight {
        position: Vec3,
        inverse_range: f32,
        direction: Vec3,
        spot_scale: f32,
        intensity: Vec3,
        spot_offset: f32,
    }
}

crate::gpu_struct! {
    struct LightingUniform {
        light_count: u32,
        sun_count: u32,
        spot_count: u32,
        emissive_scale: f32,
        unlit_scale: f32,
    }
}

crate::gpu_struct! {
    /// See `scene/sun_disc.wgsl`.
    struct SunDiscUniform {
        tint: Vec3,
        light: u32,
        rows: Vec2,
    }
}

/// A frame's lights and sky, pre-exposed.
#[derive(Clone, Copy, Debug)]
pub struct Lighting {
    pub sky: Sky,
    /// How many punctual lights there are.
    pub light_count: usize,
    /// Roughly how many point and spot lights have a typical place in the scene within their range.
    pub lamp_overlap: f32,
    /// How many of them are spot lights.
    pub spot_count: usize,
    lights: Buffer,
    uniform: Buffer,
    sun_disc: Option<(Texture, Buffer)>,
    floor: Option<Buffer>,
    background: Option<BackgroundInputs>,
}

impl Lighting {
    /// Uploads the illumination for this frame's passes.
    pub fn new(graph: &mut Graph, scene: &Scene, illumination: &Illumination, pre_exposure: f32) -> Self {
        let lights: Vec<_> = illumination.lights.iter().map(|light| gpu_light(light, pre_exposure)).collect();
        let (sky, tint) = (scene.skies.get(illumination.sky), illumination.sky_tint * pre_exposure);
        let covered =
            |lamp: &PlacedLight| lamp.range.map_or(1.0, |range| (range / scene.bounds().radius()).powi(2).min(1.0));
        let sun_disc = sky.sun.as_ref().zip(illumination.map_sun).map(|(sun, light)| {
            let uniform = SunDiscUniform { tint: tint * sun.scale, light: light as u32, rows: sun.rows };
            (graph.import("sun", &sun.band), graph.uniform(&uniform))
        });
        let spot_count =
            illumination.lights.iter().filter(|light| matches!(light.kind, LightKind::Spot { .. })).count();
        let sky = Sky { map: graph.import("sky", &sky.texture), tint: tint * sky.scale, turn: illumination.sky_turn };
        Self {
            sky,
            floor: illumination.staging.floor.map(|floor| graph.uniform(&floor)),
            background: BackgroundInputs::new(graph, scene, illumination, sky.map, sky.tint),
            sun_disc,
            light_count: lights.len(),
            lamp_overlap: illumination.lights[illumination.sun_count()..].iter().map(covered).sum(),
            spot_count,
            uniform: graph.uniform(&LightingUniform {
                light_count: lights.len() as u32,
                sun_count: illumination.sun_count() as u32,
                spot_count: spot_count as u32,
                emissive_scale: illumination.emissive_scale * pre_exposure,
                unlit_scale: illumination.unlit_white() * pre_exposure,
            }),
            lights: graph.array(&lights),
        }
    }

    /// The same with what the stage's catcher has caught over the background.
    pub fn with_caught(self, caught: Texture) -> Self {
        Self { background: self.background.map(|inputs| inputs.with_caught(caught)), ..self }
    }

    /// Binds what `common/sky.wgsl` declares, and `lights`, `sun_disc`, `floor` and `background` of `scene/`.
    pub fn bind<'g, 'a, K>(&self, pass: Pass<'g, 'a, K>) -> Pass<'g, 'a, K> {
        let pass = self.sky.bind(pass).read("lights", self.lights).read("lighting", self.uniform);
        let pass = pass.read_if("has_floor", "stage_floor", self.floor);
        let pass = self.background.iter().fold(pass, |pass, background| background.bind(pass));
        match self.sun_disc {
            Some((band, uniform)) => pass.feature("map_sun", true).read("sun_band", band).read("sun_disc", uniform),
            None => pass,
        }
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
        inverse_range: light.range.map_or(0.0, f32::recip),
        direction: light.direction,
        spot_scale,
        intensity: light.intensity * pre_exposure,
        spot_offset,
    }
}
