//! Handles to the textures and buffers of one frame.

use glam::UVec2;

use super::Name;
use crate::gpu::FieldInfo;

/// The shape of a 2D texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextureDesc {
    pub size: UVec2,
    pub format: wgpu::TextureFormat,
    pub mips: u32,
    pub layers: u32,
}

impl TextureDesc {
    /// One mip and one layer.
    pub fn new(size: UVec2, format: wgpu::TextureFormat) -> Self {
        Self { size, format, mips: 1, layers: 1 }
    }

    /// Makes a texture of this shape outside any graph, to [import](super::Graph::import) later.
    pub fn create(&self, device: &wgpu::Device, label: &str, usage: wgpu::TextureUsages) -> wgpu::Texture {
        device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width: self.size.x, height: self.size.y, depth_or_array_layers: self.layers },
            mip_level_count: self.mips,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: self.format,
            usage,
            view_formats: &[],
        })
    }

    pub(super) fn of(texture: &wgpu::Texture) -> Self {
        Self {
            size: UVec2::new(texture.width(), texture.height()),
            format: texture.format(),
            mips: texture.mip_level_count(),
            layers: texture.depth_or_array_layers(),
        }
    }

    /// The size of one mip.
    pub fn mip_size(&self, mip: u32) -> UVec2 {
        (self.size >> mip).max(UVec2::ONE)
    }
}

/// Which mip and layer of a texture a pass sees; `None` is all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Part {
    pub mip: Option<u32>,
    pub layer: Option<u32>,
}

/// A texture of the graph that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Texture {
    pub(super) id: usize,
    pub(super) desc: TextureDesc,
    pub(super) part: Part,
}

impl Texture {
    /// The whole texture's shape.
    pub fn desc(self) -> TextureDesc {
        self.desc
    }

    /// The size of the first mip that this handle sees.
    pub fn size(self) -> UVec2 {
        self.desc.mip_size(self.part.mip.unwrap_or(0))
    }

    /// A view of one mip.
    pub fn mip(self, mip: u32) -> Self {
        Self { part: Part { mip: Some(mip), ..self.part }, ..self }
    }

    /// A view of one layer.
    pub fn layer(self, layer: u32) -> Self {
        Self { part: Part { layer: Some(layer), ..self.part }, ..self }
    }
}

/// A buffer of the graph that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Buffer {
    pub(super) id: usize,
}

/// A texture or a buffer, as a pass binds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resource {
    pub(super) id: usize,
    pub(super) part: Part,
}

impl From<Texture> for Resource {
    fn from(texture: Texture) -> Self {
        Self { id: texture.id, part: texture.part }
    }
}

impl From<Buffer> for Resource {
    fn from(buffer: Buffer) -> Self {
        Self { id: buffer.id, part: Part::default() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Desc {
    Texture(TextureDesc),
    /// The size in bytes.
    Buffer(u64),
}

impl Desc {
    pub fn bytes(&self) -> u64 {
        match self {
            Self::Buffer(bytes) => *bytes,
            Self::Texture(desc) => {
                let texels: u64 = (0..desc.mips).map(|mip| desc.mip_size(mip).as_u64vec2().element_product()).sum();
                texels * u64::from(desc.layers * desc.format.block_copy_size(None).unwrap_or(4))
            }
        }
    }
}

/// What stands behind a handle on the GPU.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Object {
    Texture(wgpu::Texture),
    Buffer { buffer: wgpu::Buffer, offset: u64, size: u64 },
}

/// Where a resource's memory comes from.
#[derive(Clone, Debug)]
pub(super) enum Source {
    /// The pool, for as long as passes use it.
    Transient,
    /// The view's memory, under the resource's name. A history has two halves.
    Kept {
        half: usize,
    },
    Imported(Object),
    /// This frame's upload buffer, at this offset.
    Upload(u64),
    /// The same, at this offset after the last upload.
    List(u64),
}

#[derive(Clone, Debug)]
pub(super) struct Declared {
    pub name: Name,
    pub desc: Desc,
    pub source: Source,
    /// The Rust struct that the buffer holds, to check against each shader.
    pub fields: Option<&'static [FieldInfo]>,
    pub gi: bool,
}
