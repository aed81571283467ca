//! Materials and their textures as the rasteriser binds them.

use std::collections::HashMap;

use rayon::prelude::*;

use super::images::upload_image;
use crate::{
    asset::{Asset, Image, Material, Sampler, Slot, Wrap},
    gpu::{Gpu, MipFilter, pack},
    world::{GpuMaterial, Link},
};

/// The textures that one draw can bind. The passes that draw need the rest of WebGPU's 16.
const BINDINGS: usize = 10;
/// Each slot before this one has the binding of its own number. The later ones share what is left.
const FIRST_LAYER_SLOT: usize = Slot::Thickness as usize;

type Bound = [Option<(usize, Sampler)>; BINDINGS];

/// The image and sampler at each binding, and each slot's binding unless there is no room for it.
fn bindings(material: &Material) -> (Bound, [Option<usize>; Slot::COUNT]) {
    let mut bound: Bound = [None; BINDINGS];
    let slots = std::array::from_fn(|slot| {
        let wanted = material.textures[slot].map(|map| (map.image, map.sampler))?;
        let find = |sought| bound.iter().position(|&each| each == sought);
        let binding = if slot < FIRST_LAYER_SLOT { slot } else { find(Some(wanted)).or(find(None))? };
        bound[binding] = Some(wanted);
        Some(binding)
    });
    (bound, slots)
}

#[derive(Debug)]
pub(super) struct Materials {
    pub buffer: wgpu::Buffer,
    pub layout: wgpu::BindGroupLayout,
    /// Each material's textures and samplers: see `scene/textures.wgsl`.
    pub groups: Vec<wgpu::BindGroup>,
    /// The group of a material without textures.
    plain: wgpu::BindGroup,
    /// One for each of the asset's images.
    pub textures: Vec<wgpu::Texture>,
}

impl Materials {
    pub fn new(gpu: &Gpu, link: &Link, asset: &Asset) -> Self {
        let layout = create_layout(&gpu.device);
        let view = |texture: &wgpu::Texture| texture.create_view(&Default::default());
        let unused = view(&upload_image(link, &Image::new("no texture", 1, 1, false, vec![255; 4])));
        let textures: Vec<_> = asset.images.par_iter().map(|image| upload_image(link, image)).collect();
        let views: Vec<_> = textures.iter().map(view).collect();
        let (mut samplers, mut groups) = (HashMap::new(), HashMap::new());
        let mut group = |material: &Material| {
            let (maps, slots) = bindings(material);
            if slots.iter().flatten().count() < material.textures.iter().flatten().count() {
                log::warn!("material `{}` has over {BINDINGS} images; only rays read the rest", material.name);
            }
            let create = || {
                let slots = maps.map(|map| {
                    let sampler = map.map(|(_, sampler)| sampler).unwrap_or_default();
                    let sampler = samplers.entry(sampler).or_insert_with(|| create_sampler(gpu, sampler)).clone();
                    (map.map_or(&unused, |(image, _)| &views[image]), sampler)
                });
                let resources = slots.iter().flat_map(|(view, sampler)| {
                    [wgpu::BindingResource::TextureView(view), wgpu::BindingResource::Sampler(sampler)]
                });
                let entries: Vec<_> = (0..)
                    .zip(resources)
                    .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
                    .collect();
                gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
                    label: Some(&material.name),
                    layout: &layout,
                    entries: &entries,
                })
            };
            groups.entry(maps).or_insert_with(create).clone()
        };
        let plain = group(&Material::default());
        let groups = asset.materials.iter().map(group).collect();
        Self { buffer: create_buffer(link, asset), layout, groups, plain, textures }
    }

    /// Makes room for materials that were added to the asset, which have no textures.
    pub fn grow(&mut self, link: &Link, asset: &Asset) {
        self.groups.resize(asset.materials.len(), self.plain.clone());
        self.buffer = create_buffer(link, asset);
    }

    /// Rewrites one of the asset's materials. Its images and samplers must be those that it had.
    pub fn write(&self, link: &Link, asset: &Asset, index: usize) {
        let bytes = pack(&[bound(&asset.materials[index])]);
        link.queue.write_buffer(&self.buffer, (index * bytes.len()) as u64, &bytes);
    }
}

/// A material with the binding of each of its textures.
fn bound(material: &Material) -> GpuMaterial {
    let mut bound = GpuMaterial::new(material);
    for (offset, binding) in bound.uv_offsets.iter_mut().zip(bindings(material).1) {
        offset.w = binding.unwrap_or(BINDINGS) as f32;
    }
    bound
}

fn create_buffer(link: &Link, asset: &Asset) -> wgpu::Buffer {
    let all: Vec<_> = asset.materials.iter().map(bound).collect();
    link.create_buffer("materials", &pack(&all), wgpu::BufferUsages::empty())
}

fn create_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let texture = wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: true },
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: false,
    };
    let types = [texture, wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering)].repeat(BINDINGS);
    let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::FRAGMENT,
        ty,
        count: None,
    };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some("material"), entries: &entries })
}

fn create_sampler(gpu: &Gpu, sampler: Sampler) -> wgpu::Sampler {
    let [address_mode_u, address_mode_v] = sampler.wrap.map(|wrap| match wrap {
        Wrap::Repeat => wgpu::AddressMode::Repeat,
        Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
        Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
    });
    // Software rasterisers filter anisotropically many times more slowly than they do all else.
    let anisotropic = !sampler.nearest && gpu.adapter.get_info().device_type != wgpu::DeviceType::Cpu;
    gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: if sampler.nearest { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear },
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: MipFilter::Linear,
        anisotropy_clamp: if anisotropic { 16 } else { 1 },
        ..Default::default()
    })
}
