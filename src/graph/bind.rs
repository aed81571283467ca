//! Matches a pass's named resources to its shader's bindings, and keeps the bind groups and the views of targets.

use foldhash::HashMap;

use super::{
    GraphError,
    pass::{Declaration, Target, Work},
    resource::{Declared, Object, Part},
};
use crate::gpu::{Binding, Pipeline, SamplerKind};

/// A history swaps its halves, so a steady frame's bind groups return every second frame.
const FRAMES_KEPT: u8 = 2;

type Key = (wgpu::BindGroupLayout, Vec<(Object, Part)>);

/// What a view's latest frames bound, each with the frames since its last use.
#[derive(Debug, Default)]
pub(super) struct Bindings {
    groups: HashMap<Key, (wgpu::BindGroup, u8)>,
    targets: HashMap<(wgpu::Texture, Part), (wgpu::TextureView, u8)>,
}

/// What stands behind a frame's handles.
pub(super) struct Resolved<'a> {
    pub device: &'a wgpu::Device,
    pub samplers: &'a [wgpu::Sampler; SamplerKind::ALL.len()],
    pub declared: &'a [Declared],
    /// `None` for a transient resource that no live pass uses.
    pub objects: Vec<Option<Object>>,
}

impl Resolved<'_> {
    pub fn texture(&self, id: usize) -> Option<&wgpu::Texture> {
        if let Some(Object::Texture(texture)) = &self.objects[id] { Some(texture) } else { None }
    }
}

enum Bound<'a> {
    Sampler(&'a wgpu::Sampler),
    View(wgpu::TextureView),
    Buffer(wgpu::BufferBinding<'a>),
}

impl Bindings {
    pub fn group(
        &mut self,
        frame: &Resolved<'_>,
        pass: &Declaration,
        pipeline: &Pipeline,
    ) -> Result<wgpu::BindGroup, GraphError> {
        let failed = |cause: String| GraphError::Binding { pass: pass.label.to_string(), cause };
        let named = || pipeline.bindings.iter().filter(|binding| binding.sampler.is_none());
        let find = |binding: &Binding| {
            let used = pass.uses.iter().find(|used| used.name == binding.name);
            used.map(|used| used.resource).ok_or_else(|| failed(format!("nothing is bound to `{}`", binding.name)))
        };
        let mut key = (pipeline.layout.clone(), Vec::with_capacity(pipeline.bindings.len()));
        for binding in named() {
            let resource = find(binding)?;
            key.1.extend(frame.objects[resource.id].clone().map(|object| (object, resource.part)));
        }
        if let Some((group, idle)) = self.groups.get_mut(&key) {
            *idle = 0;
            return Ok(group.clone());
        }

        let mut bound = Vec::new();
        for (binding, (object, part)) in named().zip(&key.1) {
            if let Some(fields) = frame.declared[find(binding)?.id].fields {
                binding.check_fields(fields).map_err(failed)?;
            }
            bound.push((binding, bind(binding, object, *part, frame.device.features()).map_err(failed)?));
        }
        let samplers = pipeline.bindings.iter().filter_map(|binding| Some((binding, binding.sampler?)));
        bound.extend(samplers.map(|(binding, kind)| (binding, Bound::Sampler(&frame.samplers[kind as usize]))));
        let entries: Vec<_> = bound
            .iter()
            .map(|(binding, bound)| wgpu::BindGroupEntry {
                binding: binding.entry.binding,
                resource: match bound {
                    Bound::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
                    Bound::View(view) => wgpu::BindingResource::TextureView(view),
                    Bound::Buffer(buffer) => wgpu::BindingResource::Buffer(buffer.clone()),
                },
            })
            .collect();
        let descriptor =
            wgpu::BindGroupDescriptor { label: Some(&pass.label), layout: &pipeline.layout, entries: &entries };
        let group = frame.device.create_bind_group(&descriptor);
        self.groups.insert(key, (group.clone(), 0));
        Ok(group)
    }

    /// The targets of a raster pass, each with its view.
    pub fn targets(&mut self, frame: &Resolved<'_>, pass: &Declaration) -> Vec<(Target, wgpu::TextureView)> {
        let Work::Raster { targets, .. } = &pass.work else { return Vec::new() };
        let viewed = |&target: &Target| {
            let (texture, part) = (frame.texture(target.texture.id)?, target.texture.part);
            let create = || (view(texture, part, wgpu::TextureViewDimension::D2), 0);
            let (view, idle) = self.targets.entry((texture.clone(), part)).or_insert_with(create);
            *idle = 0;
            Some((target, view.clone()))
        };
        targets.iter().filter_map(viewed).collect()
    }

    pub fn end_frame(&mut self) {
        let is_recent = |idle: &mut u8| {
            *idle += 1;
            *idle <= FRAMES_KEPT
        };
        self.groups.retain(|_, (_, idle)| is_recent(idle));
        self.targets.retain(|_, (_, idle)| is_recent(idle));
    }
}

fn bind<'a>(binding: &Binding, object: &'a Object, part: Part, features: wgpu::Features) -> Result<Bound<'a>, String> {
    use wgpu::BindingType as Type;
    let name = &binding.name;
    match (binding.entry.ty, object) {
        (Type::Buffer { .. }, Object::Buffer { buffer, offset, size }) => {
            Ok(Bound::Buffer(wgpu::BufferBinding { buffer, offset: *offset, size: wgpu::BufferSize::new(*size) }))
        }
        (Type::StorageTexture { format, .. }, Object::Texture(texture)) if format != texture.format() => {
            Err(format!("`{name}` is {:?}, but the shader writes {format:?}", texture.format()))
        }
        (
            Type::Texture { sample_type: wgpu::TextureSampleType::Float { filterable: true }, .. },
            Object::Texture(texture),
        ) if !crate::gpu::is_filterable(texture.format(), features) => {
            Err(format!("`{name}` is {:?}, which cannot be filtered", texture.format()))
        }
        (Type::Texture { sample_type, .. }, Object::Texture(texture)) if !can_read(sample_type, texture.format()) => {
            Err(format!("`{name}` is {:?}, but the shader reads {sample_type:?}", texture.format()))
        }
        (
            Type::Texture { view_dimension, .. } | Type::StorageTexture { view_dimension, .. },
            Object::Texture(texture),
        ) => Ok(Bound::View(view(texture, part, view_dimension))),
        (_, Object::Texture(_)) => Err(format!("`{name}` is a texture, but the shader wants a buffer")),
        (_, Object::Buffer { .. }) => Err(format!("`{name}` is a buffer, but the shader wants a texture")),
    }
}

fn can_read(wanted: wgpu::TextureSampleType, format: wgpu::TextureFormat) -> bool {
    use wgpu::TextureSampleType::{Depth, Float};
    let own = if format.has_depth_aspect() { Some(Depth) } else { format.sample_type(None, None) };
    matches!((wanted, own), (Float { .. }, Some(Float { .. } | Depth))) || Some(wanted) == own
}

fn view(texture: &wgpu::Texture, part: Part, dimension: wgpu::TextureViewDimension) -> wgpu::TextureView {
    let has_depth = texture.format().has_depth_aspect();
    texture.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(dimension),
        aspect: if has_depth { wgpu::TextureAspect::DepthOnly } else { wgpu::TextureAspect::All },
        base_mip_level: part.mip.unwrap_or(0),
        mip_level_count: part.mip.map(|_| 1),
        base_array_layer: part.layer.unwrap_or(0),
        array_layer_count: part.layer.map(|_| 1),
        ..Default::default()
    })
}
