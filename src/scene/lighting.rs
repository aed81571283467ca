//! The world's lighting with what the renderer adds: the disc of a sky's sun, a floor and a background.

use glam::{Vec2, Vec3};

use super::{Illumination, PlacedLight, Scene, staging::BackgroundInputs};
use crate::{
    graph::{Buffer, Graph, Pass, Texture},
    world::{self, Scales, Sky},
};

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
    pub(crate) world: world::Lighting,
    /// Roughly how many point and spot lights have a typical place in the scene within their range.
    pub lamp_overlap: f32,
    sun_disc: Option<(Texture, Buffer)>,
    floor: Option<Buffer>,
    background: Option<BackgroundInputs>,
}

impl Lighting {
    /// Uploads the illumination for this frame's passes.
    pub fn new(graph: &mut Graph, scene: &Scene, illumination: &Illumination, pre_exposure: f32) -> Self {
        let (sky, tint) = (scene.skies.get(illumination.sky), illumination.sky_tint * pre_exposure);
        let covered =
            |lamp: &PlacedLight| lamp.range.map_or(1.0, |range| (range / scene.bounds().radius()).powi(2).min(1.0));
        let sun_disc = sky.sun.as_ref().zip(illumination.map_sun).map(|(sun, light)| {
            let uniform = SunDiscUniform { tint: tint * sun.scale, light: light as u32, rows: sun.rows };
            (graph.import("sun", &sun.band), graph.uniform(&uniform))
        });
        let scales = Scales { pre_exposure, emission: illumination.emissive_scale, unlit: illumination.unlit_white() };
        let light = Sky { radiance: illumination.sky_tint, turn: illumination.sky_turn };
        let world = world::Lighting::new(graph, &illumination.lights, &sky.map, light, scales);
        Self {
            world,
            floor: illumination.staging.floor.map(|floor| graph.uniform(&floor)),
            background: BackgroundInputs::new(graph, scene, illumination, world.sky.map, world.sky.tint),
            sun_disc,
            lamp_overlap: illumination.lights[illumination.sun_count()..].iter().map(covered).sum(),
        }
    }

    /// The same with what the stage's catcher has caught over the background.
    pub fn with_caught(self, caught: Texture) -> Self {
        Self { background: self.background.map(|inputs| inputs.with_caught(caught)), ..self }
    }

    /// Binds what `common/sky.wgsl` declares, and `lights`, `sun_disc`, `floor` and `background` of `scene/`.
    pub fn bind<'g, 'a, K>(&self, pass: Pass<'g, 'a, K>) -> Pass<'g, 'a, K> {
        let pass = self.world.bind(pass).read_if("has_floor", "stage_floor", self.floor);
        let pass = self.background.iter().fold(pass, |pass, background| background.bind(pass));
        match self.sun_disc {
            Some((band, uniform)) => pass.feature("map_sun", true).read("sun_band", band).read("sun_disc", uniform),
            None => pass,
        }
    }
}
