//! The emissive triangles, with a table that picks one by its power.

use glam::{Mat3A, UVec4, Vec3, Vec3A};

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
    /// Each emitting instance with its emission and [`stretch`], and the scene's revisions, when the table was built.
    sources: Vec<(usize, Vec3, Mat3A)>,
    revisions: (u64, u64),
}

impl Emitters {
    /// Writes into the buffer of `stale` if that has room.
    pub fn new(scene: &Scene, stale: Option<Self>) -> Self {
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
        let bytes = pack(&emitters);
        let buffer = match stale {
            Some(Self { buffer, .. }) if buffer.size() >= bytes.len() as u64 => {
                scene.gpu.queue.write_buffer(&buffer, 0, &bytes);
                buffer
            }
            _ => create_buffer(&scene.gpu, "emitters", &bytes, wgpu::BufferUsages::empty()),
        };
        Self {
            buffer,
            count: emitters.len() as u32,
            power: powers.iter().copied().map(f64::from).sum::<f64>() as f32,
            sources: scene.emitting().map(|(index, emissive)| (index, emissive, stretch(scene, index))).collect(),
            revisions: (scene.revision(), scene.material_revision()),
        }
    }

    /// The table holds areas and no positions, so an emitter that only moves or turns leaves it valid.
    pub fn is_stale(&self, scene: &Scene) -> bool {
        let has_changed = |((index, emissive), built): ((usize, Vec3), &(usize, Vec3, Mat3A))| {
            (index, emissive) != (built.0, built.1)
                || differs(stretch(scene, index), built.2)
                || scene.shapes[scene.instances[index].shape].deformed_by.is_some()
        };
        self.revisions != (scene.revision(), scene.material_revision())
            && (scene.emitting().count() != self.sources.len() || scene.emitting().zip(&self.sources).any(has_changed))
    }
}

/// What an instance's transform does to lengths. Turning leaves it as it is.
fn stretch(scene: &Scene, instance: usize) -> Mat3A {
    let linear = scene.instances[instance].transform.matrix3;
    linear.transpose() * linear
}

/// Each entry is held against the lengths of its own two axes, since one axis may be far longer than another.
fn differs(stretch: Mat3A, built: Mat3A) -> bool {
    let lengths = Vec3A::from_array([0, 1, 2].map(|axis| built.col(axis)[axis].sqrt()));
    (0..3).any(|axis| (stretch - built).col(axis).abs().cmpgt(1e-3 * lengths * lengths[axis]).any())
}
