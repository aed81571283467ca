//! The emissive triangles, with a table that picks one by its power.

use glam::{Mat3A, UVec4, Vec3, Vec3A};

use crate::{
    gpu::pack,
    world::{Contents, Link, alias::alias_table, instances::StoredInstance, luminance},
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
    /// The emitting instances as they were when the table was built.
    sources: Vec<Source>,
}

#[derive(Debug)]
struct Source {
    slot: u32,
    emissive: Vec3,
    pose: u64,
    /// What its transform does to lengths. Turning leaves it as it is.
    stretch: Mat3A,
}

impl Source {
    /// `None` unless it emits.
    fn of(contents: &Contents, slot: u32, instance: &StoredInstance) -> Option<Self> {
        let (emissive, linear) = (contents.materials[instance.material].material.emissive, instance.transform.matrix3);
        (emissive.max_element() > 0.0 && !instance.hidden).then(|| Self {
            slot,
            emissive,
            pose: contents.meshes[instance.mesh].pose,
            stretch: linear.transpose() * linear,
        })
    }

    fn all(contents: &Contents) -> impl Iterator<Item = (Self, &StoredInstance)> {
        contents.instances.iter().filter_map(|(slot, instance)| Some((Self::of(contents, slot, instance)?, instance)))
    }
}

impl Emitters {
    /// Writes into the buffer of `stale` if that has room.
    pub fn new(contents: &Contents, link: &Link, stale: Option<Self>) -> Self {
        let (corners, powers): (Vec<UVec4>, Vec<f32>) = Source::all(contents)
            .flat_map(|(Source { slot, emissive, .. }, instance)| {
                contents.meshes[instance.mesh].triangles(instance.transform).map(move |([a, b, c], [i, j, k])| {
                    (UVec4::new(i, j, k, slot), luminance(emissive) * (b - a).cross(c - a).length() / 2.0)
                })
            })
            .filter(|&(_, power)| power > 0.0)
            .unzip();
        let emitter = |(corners, (keep, other))| Emitter { corners, keep, other };
        let emitters: Vec<_> = corners.into_iter().zip(alias_table(&powers)).map(emitter).collect();
        let bytes = pack(&emitters);
        let buffer = match stale {
            Some(Self { buffer, .. }) if buffer.size() >= bytes.len() as u64 => {
                link.queue.write_buffer(&buffer, 0, &bytes);
                buffer
            }
            _ => link.create_buffer("emitters", &bytes, wgpu::BufferUsages::empty()),
        };
        Self {
            buffer,
            count: emitters.len() as u32,
            power: powers.iter().copied().map(f64::from).sum::<f64>() as f32,
            sources: Source::all(contents).map(|(source, _)| source).collect(),
        }
    }

    /// The table holds areas and no positions, so an emitter that only moves or turns leaves it valid. Unless
    /// `is_recast`, no other instance has begun to emit.
    pub fn is_stale(&self, contents: &Contents, is_recast: bool) -> bool {
        let has_changed = |built: &Source| {
            let now = contents.instances.at(built.slot).and_then(|instance| Source::of(contents, built.slot, instance));
            now.is_none_or(|now| {
                (now.emissive, now.pose) != (built.emissive, built.pose) || differs(now.stretch, built.stretch)
            })
        };
        self.sources.iter().any(has_changed) || (is_recast && Source::all(contents).count() != self.sources.len())
    }
}

/// Each entry is held against the lengths of its own two axes, since one axis may be far longer than another.
fn differs(stretch: Mat3A, built: Mat3A) -> bool {
    let lengths = Vec3A::from_array([0, 1, 2].map(|axis| built.col(axis)[axis].sqrt()));
    (0..3).any(|axis| (stretch - built).col(axis).abs().cmpgt(1e-3 * lengths * lengths[axis]).any())
}
