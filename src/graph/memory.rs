//! What a view holds on the GPU between frames.

use std::sync::Arc;

use foldhash::HashMap;

use super::{
    GraphError, Name, Sweep,
    bind::Bindings,
    resource::{Desc, Object},
};
use crate::gpu::{FrameTiming, Timer, binding_limit};

/// A texture or buffer that the graph made.
#[derive(Debug)]
pub(super) struct Allocation {
    pub desc: Desc,
    pub object: Object,
}

impl Allocation {
    pub fn new(device: &wgpu::Device, name: &str, desc: Desc) -> Result<Self, GraphError> {
        let limits = device.limits();
        let too_large = |size: String, limit: u64| Err(GraphError::TooLarge { name: name.into(), size, limit });
        let object = match desc {
            Desc::Texture(desc) if desc.size.max_element() > limits.max_texture_dimension_2d => {
                let size = format!("{}x{} texels", desc.size.x, desc.size.y);
                return too_large(size, limits.max_texture_dimension_2d.into());
            }
            Desc::Buffer(size) if size > binding_limit(&limits) => {
                return too_large(format!("{size} bytes"), binding_limit(&limits));
            }
            // Every usage that the format allows, so that any two textures of one shape can share memory.
            Desc::Texture(desc) => {
                use wgpu::TextureUsages as Usage;
                let bindings = Usage::TEXTURE_BINDING | Usage::STORAGE_BINDING | Usage::RENDER_ATTACHMENT;
                let allowed = desc.format.guaranteed_format_features(wgpu::Features::empty()).allowed_usages;
                let usage = allowed & (bindings | Usage::COPY_SRC | Usage::COPY_DST);
                Object::Texture(desc.create(device, name, usage))
            }
            Desc::Buffer(size) => {
                use wgpu::BufferUsages as Usage;
                let usage = Usage::STORAGE | Usage::INDIRECT | Usage::COPY_SRC;
                let descriptor = wgpu::BufferDescriptor { label: Some(name), size, usage, mapped_at_creation: false };
                Object::Buffer { buffer: device.create_buffer(&descriptor), offset: 0, size }
            }
        };
        Ok(Self { desc, object })
    }
}

#[derive(Debug)]
pub(super) struct Entry {
    desc: Desc,
    stamp: u64,
    /// The half that the latest recorded frame wrote, and that frame's stamp.
    written: Option<(usize, u64)>,
    /// The half that the frame being declared writes, if it has asked for this entry.
    claimed: Option<usize>,
    pub halves: [Option<Allocation>; 2],
}

/// One resource's share of a view's GPU memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MemoryUse {
    pub name: Name,
    pub bytes: u64,
    /// It is there only because of GI.
    pub gi: bool,
    /// It belongs to the pool, and other views of the same size share it.
    pub pooled: bool,
}

/// A texture that a frame left for its caller.
#[derive(Debug)]
pub(super) struct Export {
    pub name: Name,
    pub texture: wgpu::Texture,
    /// The graph made it.
    pub owned: bool,
}

/// A view's history, exports and timings. Dropping it frees them.
#[derive(Debug, Default)]
pub struct ViewMemory {
    /// How far `reference` has come, and how fast.
    #[doc(hidden)]
    pub sweep: Sweep,
    pub(super) kept: HashMap<Name, Entry>,
    /// The pool itself holds weak references: a pooled resource lives while some view's latest frame used it.
    pub(super) pooled: Vec<Arc<Allocation>>,
    pub(super) exports: Vec<Export>,
    pub(super) bindings: Bindings,
    pub(super) timer: Timer,
    pub(super) uses: Vec<MemoryUse>,
}

impl ViewMemory {
    /// Forgets all history, as after a camera cut.
    pub fn clear(&mut self) {
        self.clear_except(&[]);
    }

    /// The same, but for the resources of these names.
    pub fn clear_except(&mut self, spared: &[&str]) {
        self.kept.retain(|name, _| spared.contains(&&**name));
        self.bindings = Bindings::default();
        self.sweep.forget();
    }

    /// The texture that the latest frame exported under this name. The first frame that no longer exports it clears
    /// it to zero, for whoever still holds it.
    pub fn export(&self, name: &str) -> Option<&wgpu::Texture> {
        self.exports.iter().find(|export| export.name == name).map(|export| &export.texture)
    }

    /// The timings that have come back since the last call, oldest first. Only the latest 256 wait.
    pub fn take_timings(&mut self) -> Vec<FrameTiming> {
        self.timer.take()
    }

    /// Turns the timing of passes off, or on again. While it is off the view uses no timestamp queries.
    pub fn set_timing(&mut self, on: bool) {
        self.timer.switch(on);
    }

    /// Whether timing is off, or the adapter has been found to give no usable timestamps.
    pub fn lacks_timestamps(&self) -> bool {
        self.timer.broken
    }

    /// What the latest frame held on the GPU.
    pub fn uses(&self) -> &[MemoryUse] {
        &self.uses
    }

    /// The bytes that the latest frame held because of GI.
    pub fn gi_bytes(&self) -> u64 {
        self.uses.iter().filter(|each| each.gi).map(|each| each.bytes).sum()
    }

    /// The pooled textures of the latest frame.
    pub fn pooled_textures(&self) -> impl Iterator<Item = &wgpu::Texture> {
        self.pooled.iter().filter_map(|allocation| match &allocation.object {
            Object::Texture(texture) => Some(texture),
            Object::Buffer { .. } => None,
        })
    }

    /// Returns whether the entry holds last frame's contents, and the half to write.
    pub(super) fn claim(&mut self, name: &Name, desc: Desc, stamp: u64, swaps: bool) -> (bool, usize) {
        let fresh = || Entry { desc, stamp, written: None, claimed: None, halves: [None, None] };
        let entry = self.kept.entry(name.clone()).or_insert_with(fresh);
        if entry.desc != desc {
            *entry = fresh();
        }
        let half = entry.written.map_or(0, |(half, _)| half ^ usize::from(swaps));
        (entry.stamp, entry.claimed) = (stamp, Some(half));
        (entry.written.is_some_and(|(_, written)| written == stamp), half)
    }

    /// Whether the frame being declared has asked for this texture.
    pub(super) fn is_claimed(&self, texture: &wgpu::Texture) -> bool {
        let mut halves = self.kept.values().filter(|entry| entry.claimed.is_some()).flat_map(|entry| &entry.halves);
        halves.any(|half| matches!(half, Some(Allocation { object: Object::Texture(own), .. }) if own == texture))
    }

    /// Ends a recorded frame, freeing what it did not ask for.
    pub(super) fn end_frame(&mut self) {
        self.kept.retain(|_, entry| {
            entry.written = entry.claimed.take().map(|half| (half, entry.stamp));
            entry.written.is_some()
        });
        self.bindings.end_frame();
    }
}
