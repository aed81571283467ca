//! Materials as shaders read them, and their textures as the rasteriser binds them.

use std::collections::HashMap;

use glam::{UVec4, Vec3, Vec4};
use rayon::prelude::*;

use super::{images::upload_image, upload::create_buffer};
use crate::{
    asset::{Alpha, Asset, Image, Material, Sampler, Slot, Wrap},
    gpu::{Gpu, pack},
};

crate::gpu_struct! {
    /// See `scene/material.wgsl`.
    pub(super) struct GpuMaterial {
        base_color: Vec4,
        emissive: Vec3,
        workflow: u32,
        specular_color: Vec3,
        specular: f32,
        metallic: f32,
        roughness: f32,
        dielectric_f0: f32,
        transmission: f32,
        normal_scale: f32,
        alpha_cutoff: f32,
        blended: u32,
        double_sided: u32,
        maps: u32,
        uv_matrices: [Vec4; Slot::COUNT],
        uv_offsets: [Vec4; Slot::COUNT],
        pub atlas_places: [UVec4; Slot::COUNT],
    }
}

impl GpuMaterial {
    pub fn new(material: &Material) -> Self {
        let per_slot = |value: fn(glam::Affine2, f32) -> Vec4| {
            material.textures.map(|map| map.map_or(Vec4::ZERO, |map| value(map.transform, map.uv_set.into())))
        };
        Self {
            base_color: material.base_color,
            emissive: material.emissive,
            workflow: material.workflow as u32,
            specular_color: material.specular_color,
            specular: material.specular,
            metallic: material.metallic,
            roughness: material.roughness,
            dielectric_f0: ((material.ior - 1.0) / (material.ior + 1.0)).powi(2),
            transmission: material.transmission,
            normal_scale: material.normal_scale,
            alpha_cutoff: if let Alpha::Mask { cutoff } = material.alpha { cutoff } else { 0.0 },
            blended: (material.alpha == Alpha::Blend).into(),
            double_sided: material.double_sided.into(),
            maps: material.textures.iter().enumerate().map(|(slot, map)| u32::from(map.is_some()) << slot).sum(),
            uv_matrices: per_slot(|transform, _| Vec4::from_array(transform.matrix2.to_cols_array())),
            uv_offsets: per_slot(|transform, set| transform.translation.extend(set).extend(0.0)),
            atlas_places: Default::default(),
        }
    }
}

/// Whether light can pass some part of a surface.
pub(super) fn has_holes(material: &Material) -> bool {
    material.alpha != Alpha::Opaque || material.transmission > 0.0
}

#[derive(Debug)]
pub(super) struct Materials {
    pub buffer: wgpu::Buffer,
    pub layout: wgpu::BindGroupLayout,
    /// Each material's textures and samplers: slot `n` has bindings `2n` and `2n + 1`.
    pub groups: Vec<wgpu::BindGroup>,
    /// One for each of the asset's images.
    pub textures: Vec<wgpu::Texture>,
}

impl Materials {
    pub fn new(gpu: &Gpu, asset: &Asset) -> Self {
        let layout = create_layout(&gpu.device);
        let view = |texture: &wgpu::Texture| texture.create_view(&Default::default());
        let unused = view(&upload_image(gpu, &Image::new("no texture", 1, 1, false, vec![255; 4])));
        let textures: Vec<_> = asset.images.par_iter().map(|image| upload_image(gpu, image)).collect();
        let views: Vec<_> = textures.iter().map(view).collect();
        let (mut samplers, mut groups) = (HashMap::new(), HashMap::new());
        let group = |material: &Material| {
            let maps = material.textures.map(|map| map.map(|map| (map.image, map.sampler)));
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
        let groups = asset.materials.iter().map(group).collect();
        let materials: Vec<_> = asset.materials.iter().map(GpuMaterial::new).collect();
        let buffer = create_buffer(gpu, "materials", &pack(&materials), wgpu::BufferUsages::empty());
        Self { buffer, layout, groups, textures }
    }
}

fn create_layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let texture = wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: true },
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: false,
    };
    let types = [texture, wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering)].repeat(Slot::COUNT);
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
        mipmap_filter: wgpu::FilterMode::Linear,
        anisotropy_clamp: if anisotropic { 16 } else { 1 },
        ..Default::default()
    })
}
