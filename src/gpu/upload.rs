//! Carries a frame's uniforms to the GPU inside the caller's encoder.
//!
//! `Queue::write_buffer` would take effect at the next submission, so two frames in one submission would share one
//! set of uniforms.

use std::sync::{Arc, Mutex};

use super::version;

const LEAST_CAPACITY: u64 = 1 << 16;
/// A buffer this many times larger than a frame needs is replaced, so that one heavy frame holds no memory for good.
const MOST_SLACK: u64 = 64;

#[derive(Debug)]
pub(crate) struct Uploader {
    target: Option<wgpu::Buffer>,
    /// Staging buffers come back here, mapped, once the GPU has read them.
    returned: Arc<Mutex<Vec<wgpu::Buffer>>>,
}

impl Uploader {
    pub fn new() -> Self {
        Self { target: None, returned: Arc::default() }
    }

    /// Records a copy of `bytes`, a multiple of 4 long and no more than a buffer holds, to the start of the returned buffer.
    pub fn upload(&mut self, device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder, bytes: &[u8]) -> wgpu::Buffer {
        use wgpu::BufferUsages as Usage;
        let length = bytes.len() as u64;
        let needed = length.next_power_of_two().max(LEAST_CAPACITY).min(device.limits().max_buffer_size & !3);
        let create = |size, usage, mapped_at_creation| {
            device.create_buffer(&wgpu::BufferDescriptor { label: Some("uploads"), size, usage, mapped_at_creation })
        };
        self.target.take_if(|target| !(needed..needed * MOST_SLACK).contains(&target.size()));
        let target =
            self.target.get_or_insert_with(|| create(needed, Usage::UNIFORM | Usage::STORAGE | Usage::COPY_DST, false));
        if length == 0 {
            return target.clone();
        }

        let recycled = self.returned.lock().ok().and_then(|mut returned| {
            std::iter::from_fn(|| returned.pop()).find(|staging| staging.size() == target.size())
        });
        let staging = recycled.unwrap_or_else(|| create(target.size(), Usage::MAP_WRITE | Usage::COPY_SRC, true));
        version::write_mapped(&staging, bytes);
        staging.unmap();
        encoder.copy_buffer_to_buffer(&staging, 0, target, 0, length);
        let (returned, returning) = (Arc::downgrade(&self.returned), staging.clone());
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Write, .., move |mapped| {
            if let (Ok(()), Some(returned)) = (mapped, returned.upgrade())
                && let Ok(mut returned) = returned.lock()
            {
                returned.push(returning);
            }
        });
        target.clone()
    }
}
