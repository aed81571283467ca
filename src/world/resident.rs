//! Vertices and instances on the GPU, where rays and a rasteriser both read them.

use wgpu::BufferUsages as Usage;

use super::{Contents, GpuInstance, Link, VERTEX_LAYOUT, World, WorldError};
use crate::gpu::pack;

/// Changed instances that lie closer than this many slots go in one write.
const BRIDGED_SLOTS: u32 = 64;

#[derive(Debug)]
pub(crate) struct Resident {
    pub(super) link: Link,
    pub vertices: wgpu::Buffer,
    pub instances: wgpu::Buffer,
}

impl Contents {
    /// The size to give a buffer that must hold `bytes`.
    pub fn roomy(&self, bytes: u64, link: &Link) -> u64 {
        if self.is_settled { bytes } else { (2 * bytes).min(link.binding_limit()).max(bytes) }
    }

    pub fn vertex_bytes(&self) -> u64 {
        u64::from(self.vertex_space.end) * VERTEX_LAYOUT.array_stride
    }
}

impl World {
    /// Sends the changed vertices and instances.
    pub(crate) fn upload(&mut self, link: &Link) -> Result<(), WorldError> {
        puffin::profile_function!();
        let Self { contents, changes, resident, tracing, .. } = self;
        if resident.as_ref().is_some_and(|resident| resident.link.device != link.device) {
            return Err(WorldError::OtherDevice);
        }
        let stride = pack::<GpuInstance>(&[]).len() as u64;
        let (vertex_bytes, instance_bytes) = (contents.vertex_bytes(), u64::from(contents.instances.end()) * stride);
        WorldError::check_size("vertices", vertex_bytes, link.limits.max_buffer_size)?;
        WorldError::check_size("instances", instance_bytes, link.binding_limit())?;

        let blank = |label, bytes, usage| link.blank_buffer(label, contents.roomy(bytes, link), usage);
        let Resident { vertices, instances, .. } = resident.get_or_insert_with(|| Resident {
            link: link.clone(),
            vertices: blank("vertices", vertex_bytes, Usage::VERTEX),
            instances: blank("instances", instance_bytes, Usage::empty()),
        });
        let buffers = [("vertices", &mut *vertices, vertex_bytes), ("instances", &mut *instances, instance_bytes)];
        for (label, buffer, bytes) in buffers.into_iter().filter(|(_, buffer, bytes)| buffer.size() < *bytes) {
            let old = std::mem::replace(buffer, blank(label, bytes, buffer.usage()));
            link.copy(&old, buffer, [(0..old.size(), 0)]);
        }

        let meshes = std::mem::take(&mut changes.meshes).into_iter().filter_map(|slot| contents.meshes.at(slot));
        for mesh in meshes.filter(|mesh| !mesh.vertices.is_empty()) {
            let offset = u64::from(mesh.first_vertex) * VERTEX_LAYOUT.array_stride;
            link.queue.write_buffer(vertices, offset, bytemuck::cast_slice(&mesh.vertices));
        }

        let on_gpu = |slot| {
            let mut instance = contents.instances.at(slot).map(|each| each.on_gpu()).unwrap_or_default();
            instance.is_gone = tracing.is_gone(slot).into();
            instance
        };
        changes.instances.sort_unstable();
        for run in changes.instances.chunk_by(|a, b| b - a < BRIDGED_SLOTS) {
            let bytes = pack(&(run[0]..=run[run.len() - 1]).map(on_gpu).collect::<Vec<_>>());
            link.queue.write_buffer(instances, u64::from(run[0]) * stride, &bytes);
        }
        changes.instances.clear();
        Ok(())
    }

    /// The buffers, once they have been uploaded.
    pub(crate) fn resident(&self) -> Option<&Resident> {
        self.resident.as_ref()
    }
}
