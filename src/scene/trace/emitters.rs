//! The emissive triangles, with a table that picks one by its power.

use glam::UVec4;

use crate::{
    gpu::pack,
    scene::{Scene, alias::alias_table, luminance, upload::create_buffer},
};

crate::gpu_struct! {
    /// See `scene/trace/area_lights.wgsl`.
    pub(super) struct Emitter {
        corners: UVec4,
        keep: f32,
        other: u32,
    }
}

#[derive(Debug)]
pub(super) struct Emitters {
    pub buffer: wgpu::Buffer,
    pub count: u32,
    /// The sum of area times luminance.
    pub power: f32,
    /// How each emitting instance scales areas, and the scene's revision, when the table was built.
    scales: Vec<f32>,
    revision: u64,
}

impl Emitters {
    pub fn new(scene: &Scene) -> Self {
        let (corners, powers): (Vec<UVec4>, Vec<f32>) = scene
            .emitting()
            .flat_map(|(index, emissive)| {
                scene.triangles(index, scene.instances[index].transform).map(move |([a, b, c], [i, j, k])| {
                    (UVec4::new(i, j, k, index as u32), luminance(emissive) * (b - a).cross(c - a).length() / 2.0)
                })
            })
            .filter(|&(_, power)| power > 0.0)
            .unzip();
        let emitter = |(corners, (keep, other))| Emitter { corners, keep, other };
        let emitters: Vec<_> = corners.into_iter().zip(alias_table(&powers)).map(emitter).collect();
        Self {
            buffer: create_buffer(&scene.gpu, "emitters", &pack(&emitters), wgpu::BufferUsages::empty()),
            count: emitters.len() as u32,
            power: powers.iter().copied().map(f64::from).sum::<f64>() as f32,
            scales: scene.emitting().map(|(index, _)| scene.instances[index].transform.matrix3.determinant()).collect(),
            revision: scene.revision(),
        }
    }

    /// The table holds areas and no positions, so an emitter that only moves or turns leaves it valid.
    pub fn is_stale(&self, scene: &Scene) -> bool {
        self.revision != scene.revision()
            && scene.emitting().zip(&self.scales).any(|((index, _), scale)| {
                let instance = &scene.instances[index];
                let rescaled = (instance.transform.matrix3.determinant() - scale).abs() > 1e-3 * scale.abs();
                rescaled || scene.shapes[instance.shape].deformed_by.is_some()
            })
    }
}
