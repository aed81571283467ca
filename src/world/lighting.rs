//! Lights and sky as the shaders of one frame read them.

use glam::Vec3;

use super::{Light, LightKind, Sky, SkyMap, TextureDetail, Tracer, World};
use crate::{
    frame,
    graph::{Buffer, Graph, Pass},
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

/// What multiplies a frame's light.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scales {
    pub pre_exposure: f32,
    pub emission: f32,
    /// The radiance of an unlit white material.
    pub unlit: f32,
}

/// A frame's lights and sky, pre-exposed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lighting {
    pub sky: frame::Sky,
    pub light_count: usize,
    pub spot_count: usize,
    lights: Buffer,
    uniform: Buffer,
}

impl Lighting {
    /// `lights` are [sorted](Light::sort).
    pub fn new(graph: &mut Graph, lights: &[Light], map: &SkyMap, sky: Sky, scales: Scales) -> Self {
        let Scales { pre_exposure, emission, unlit } = scales;
        let spot_count = lights.iter().filter(|light| matches!(light.kind, LightKind::Spot { .. })).count();
        let tint = sky.radiance * pre_exposure * map.scale;
        Self {
            sky: frame::Sky { map: graph.import("sky", &map.texture), tint, turn: sky.turn },
            light_count: lights.len(),
            spot_count,
            uniform: graph.uniform(&LightingUniform {
                light_count: lights.len() as u32,
                sun_count: lights.partition_point(|light| light.kind == LightKind::Directional) as u32,
                spot_count: spot_count as u32,
                emissive_scale: emission * pre_exposure,
                unlit_scale: unlit * pre_exposure,
            }),
            lights: graph.array(&lights.iter().map(|light| gpu_light(light, pre_exposure)).collect::<Vec<_>>()),
        }
    }

    /// Binds what `common/sky.wgsl` and `scene/lights.wgsl` declare.
    pub fn bind<'g, 'a, K>(&self, pass: Pass<'g, 'a, K>) -> Pass<'g, 'a, K> {
        self.sky.bind(pass).read("lights", self.lights).read("lighting", self.uniform)
    }
}

impl World {
    /// The world under its own lights and sky, for one frame's rays. `None` unless it is up to date.
    pub(crate) fn lit(
        &self,
        graph: &mut Graph,
        detail: TextureDetail,
        pre_exposure: f32,
    ) -> Option<(Tracer, Lighting)> {
        let map = self.sky.on_gpu.as_ref()?;
        let shining = self.lights.iter().map(|(_, &light)| light).filter(|light| light.intensity != Vec3::ZERO);
        let mut lights: Vec<_> = shining.collect();
        Light::sort(&mut lights);
        let scales = Scales { pre_exposure, emission: 1.0, unlit: 1.0 };
        let lighting = Lighting::new(graph, &lights, map, self.sky.light, scales);
        Some((self.tracer(graph, detail, map, None)?, lighting))
    }
}

fn gpu_light(light: &Light, pre_exposure: f32) -> GpuLight {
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
