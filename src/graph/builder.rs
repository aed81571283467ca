//! Declaring a frame's resources.

use glam::UVec2;

use super::{
    Buffer, Name, Texture, TextureDesc, ViewMemory,
    pass::Declaration,
    resource::{Declared, Desc, Object, Part, Source},
};
use crate::gpu::{FieldInfo, GpuStruct, pack};

/// WebGPU's strictest alignment of a buffer binding.
const BINDING_ALIGNMENT: usize = 256;
/// A list grows in powers of two from this size, so that its binding seldom changes.
const LEAST_LIST_BYTES: usize = 8 * BINDING_ALIGNMENT;

/// A texture as last frame left it, and the one to write for the next.
#[derive(Clone, Copy, Debug)]
pub struct History {
    pub previous: Texture,
    pub current: Texture,
    /// False on a view's first frame and after a resize or cut, when `previous` holds zeros.
    pub valid: bool,
}

/// A resource that keeps its contents from frame to frame.
#[derive(Clone, Copy, Debug)]
pub struct Kept<T> {
    pub resource: T,
    /// False if it is new and holds zeros, or was last filled under another stamp.
    pub valid: bool,
}

/// How to turn an exposed texture into a picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    /// Pre-exposed light in RGB.
    Radiance,
    /// Linear RGB from 0 to 1.
    Color,
    /// A unit vector in RGB.
    Direction,
    /// A number from 0 to 1 in alpha.
    Alpha,
    /// A depth buffer.
    DeviceDepth,
    /// An offset in UV.
    Motion,
    /// RGB9E5 light in the first word of an integer texture.
    PackedFirst,
    /// RGB9E5 light in the second word.
    PackedSecond,
    /// View depth in the first word.
    PackedDepth,
    /// The diffuse light of a GI history texel.
    HistoryDiffuse,
    /// The specular light of a GI history texel.
    HistorySpecular,
    /// The frames in a GI history texel; red where history was rejected.
    HistoryAge,
    /// A float from 0 to 1 in the second word.
    PackedShare,
    /// The filter width of a GI feedback texel, from 0 to 1.
    FeedbackBlur,
}

/// A rectangle of a texture that `view.show` can name.
#[derive(Clone, Debug)]
pub struct Exposed {
    pub name: Name,
    pub texture: Texture,
    pub look: Look,
    pub origin: UVec2,
    pub size: UVec2,
}

/// One frame of one view. Declaring it needs no GPU; an [`Executor`](super::Executor) records it.
pub struct Graph<'a> {
    pub(super) memory: &'a mut ViewMemory,
    pub(super) resources: Vec<Declared>,
    pub(super) passes: Vec<Declaration>,
    pub(super) uploads: Vec<u8>,
    /// Uploads whose lengths vary. They go after the others, which so keep their offsets, and with them their bind groups.
    pub(super) lists: Vec<u8>,
    pub(super) exports: Vec<(Name, usize)>,
    pub(super) in_gi: bool,
    exposed: Vec<Exposed>,
}

impl<'a> Graph<'a> {
    /// Starts a frame of the view that owns `memory`.
    pub fn new(memory: &'a mut ViewMemory) -> Self {
        Self {
            memory,
            resources: Vec::new(),
            passes: Vec::new(),
            uploads: Vec::new(),
            lists: Vec::new(),
            exports: Vec::new(),
            in_gi: false,
            exposed: Vec::new(),
        }
    }

    /// Counts the time and memory of all that `declare` adds as GI.
    pub fn gi<T>(&mut self, declare: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.in_gi, true);
        let result = declare(self);
        self.in_gi = outer;
        result
    }

    /// A texture for this frame alone. It starts with whatever its last user left.
    pub fn texture(&mut self, name: impl Into<Name>, desc: TextureDesc) -> Texture {
        self.add_texture(name.into(), desc, Source::Transient)
    }

    /// A buffer for this frame alone. It starts with whatever its last user left.
    pub fn buffer(&mut self, name: impl Into<Name>, bytes: u64) -> Buffer {
        Buffer { id: self.add(name.into(), Desc::Buffer(bytes), Source::Transient, None) }
    }

    /// A pair of textures that swap each frame. They are freed in the first frame that does not ask for them.
    pub fn history(&mut self, name: impl Into<Name>, desc: TextureDesc) -> History {
        let name = name.into();
        let (valid, current) = self.memory.claim(&name, Desc::Texture(desc), 0, true);
        History {
            previous: self.add_texture(name.clone(), desc, Source::Kept { half: 1 - current }),
            current: self.add_texture(name, desc, Source::Kept { half: current }),
            valid,
        }
    }

    /// One texture that lasts like a history. `stamp` identifies its contents, for those that need redrawing seldom.
    pub fn kept_texture(&mut self, name: impl Into<Name>, desc: TextureDesc, stamp: u64) -> Kept<Texture> {
        let name = name.into();
        let (valid, half) = self.memory.claim(&name, Desc::Texture(desc), stamp, false);
        Kept { resource: self.add_texture(name, desc, Source::Kept { half }), valid }
    }

    /// One buffer that lasts like a history.
    pub fn kept_buffer(&mut self, name: impl Into<Name>, bytes: u64) -> Kept<Buffer> {
        let name = name.into();
        let (valid, half) = self.memory.claim(&name, Desc::Buffer(bytes), 0, false);
        Kept { resource: Buffer { id: self.add(name, Desc::Buffer(bytes), Source::Kept { half }, None) }, valid }
    }

    /// A texture that someone else owns, such as the scene or the host engine.
    pub fn import(&mut self, name: impl Into<Name>, texture: &wgpu::Texture) -> Texture {
        self.add_texture(name.into(), TextureDesc::of(texture), Source::Imported(Object::Texture(texture.clone())))
    }

    /// A buffer that someone else owns. `fields` describes its elements, if they are a [`GpuStruct`].
    pub fn import_buffer(
        &mut self,
        name: impl Into<Name>,
        buffer: &wgpu::Buffer,
        fields: Option<&'static [FieldInfo]>,
    ) -> Buffer {
        let object = Object::Buffer { buffer: buffer.clone(), offset: 0, size: buffer.size() };
        Buffer { id: self.add(name.into(), Desc::Buffer(buffer.size()), Source::Imported(object), fields) }
    }

    /// A uniform that several passes read.
    pub fn uniform<T: GpuStruct>(&mut self, value: &T) -> Buffer {
        self.upload(Some(T::FIELDS), |bytes| value.write(bytes))
    }

    /// A read-only storage array.
    pub fn array<T: GpuStruct + Default>(&mut self, items: &[T]) -> Buffer {
        self.upload(Some(T::FIELDS), |bytes| bytes.extend(pack(items)))
    }

    /// A read-only buffer that `write` appends to the bytes it is given.
    pub fn upload(&mut self, fields: Option<&'static [FieldInfo]>, write: impl FnOnce(&mut Vec<u8>)) -> Buffer {
        let offset = self.uploads.len();
        write(&mut self.uploads);
        let size = (self.uploads.len() - offset).next_multiple_of(16).max(16);
        self.uploads.resize((offset + size).next_multiple_of(BINDING_ALIGNMENT), 0);
        Buffer { id: self.add("upload".into(), Desc::Buffer(size as u64), Source::Upload(offset as u64), fields) }
    }

    /// A read-only storage array whose length varies from frame to frame. Zeros follow it.
    pub fn list<T: bytemuck::Pod>(&mut self, items: &[T]) -> Buffer {
        let (offset, size) = (self.lists.len(), size_of_val(items).next_power_of_two().max(LEAST_LIST_BYTES));
        self.lists.extend_from_slice(bytemuck::cast_slice(items));
        self.lists.resize(offset + size, 0);
        Buffer { id: self.add("list".into(), Desc::Buffer(size as u64), Source::List(offset as u64), None) }
    }

    /// Keeps `texture`, and the passes that write it, for [`ViewMemory::export`] to return after the frame.
    pub fn export(&mut self, name: impl Into<Name>, texture: Texture) {
        let name = name.into();
        let resource = &mut self.resources[texture.id];
        if matches!(resource.source, Source::Transient) {
            resource.name = format!("export/{name}").into();
            resource.source = Source::Kept { half: self.memory.claim(&resource.name, resource.desc, 0, false).1 };
        }
        self.exports.push((name, texture.id));
    }

    /// Offers a texture to `view.show`. That costs nothing until it is shown.
    pub fn expose(&mut self, name: impl Into<Name>, texture: Texture, look: Look) {
        self.expose_part(Exposed { name: name.into(), texture, look, origin: UVec2::ZERO, size: texture.size() });
    }

    /// Offers a rectangle of a texture to `view.show`.
    pub fn expose_part(&mut self, exposed: Exposed) {
        self.exposed.push(exposed);
    }

    /// What has been offered to `view.show` so far.
    pub fn exposed(&self) -> &[Exposed] {
        &self.exposed
    }

    /// Zeroes what the last frame exported and this one does not.
    pub(super) fn clear_lapsed_exports(&mut self) {
        let lapsed = self.memory.exports.iter().filter(|export| {
            export.owned
                && export.texture.usage().contains(wgpu::TextureUsages::RENDER_ATTACHMENT)
                && self.exports.iter().all(|(name, _)| *name != export.name)
                && !self.memory.is_claimed(&export.texture)
        });
        for texture in lapsed.map(|export| export.texture.clone()).collect::<Vec<_>>() {
            let target = self.import("lapsed export", &texture).mip(0).layer(0);
            self.raster("clear export").clear(target).draw(Vec::new(), Vec::new());
        }
    }

    fn add_texture(&mut self, name: Name, desc: TextureDesc, source: Source) -> Texture {
        Texture { id: self.add(name, Desc::Texture(desc), source, None), desc, part: Part::default() }
    }

    fn add(&mut self, name: Name, desc: Desc, source: Source, fields: Option<&'static [FieldInfo]>) -> usize {
        self.resources.push(Declared { name, desc, source, fields, gi: self.in_gi });
        self.resources.len() - 1
    }
}
