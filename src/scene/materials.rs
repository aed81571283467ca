//! Materials as shaders read them, and their textures as the rasteriser binds them.

use std::collections::HashMap;

use glam::{UVec4, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::{Scene, gloss::smoothest, images::upload_image, upload::create_buffer};
use crate::{
    asset::{Alpha, Asset, Image, Material, Sampler, Slot, TextureUse, Wrap},
    gpu::{Gpu, pack},
};

/// The textures that one draw can bind. The passes that draw need the rest of WebGPU's 16.
const BINDINGS: usize = 10;
/// Each slot before this one has the binding of its own number. The later ones share what is left.
const FIRST_LAYER_SLOT: usize = Slot::Thickness as usize;
/// Keeps black, or a distance of 0, from absorbing infinitely.
const MOST_ABSORPTION: f32 = 1e12;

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
        layered: u32,
        occlusion_strength: f32,
        ior: f32,
        absorption: Vec3,
        thickness: f32,
        back_color: Vec3,
        diffuse_transmission: f32,
        sheen_color: Vec3,
        sheen_roughness: f32,
        coat: Vec3,
        dispersion: f32,
        anisotropy: Vec3,
        film: Vec4,
        uv_matrices: [Vec4; Slot::COUNT],
        uv_offsets: [Vec4; Slot::COUNT],
        pub atlas_places: [UVec4; Slot::COUNT],
    }
}

impl GpuMaterial {
    pub fn new(material: &Material) -> Self {
        let (_, bindings) = bindings(material);
        let offset = |slot: usize| {
            let binding = bindings[slot].unwrap_or(BINDINGS) as f32;
            material.textures[slot]
                .map_or(Vec4::ZERO, |map| (map.transform.translation, map.uv_set.into(), binding).into())
        };
        let matrix = |map: TextureUse| Vec4::from_array(map.transform.matrix2.to_cols_array());
        let depth = -material.attenuation_color.map(f32::ln) / material.attenuation_distance;
        let [thinnest, thickest] = material.iridescence_thickness;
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
            layered: is_layered(material).into(),
            occlusion_strength: material.occlusion_strength,
            ior: material.ior.max(1.0),
            absorption: if material.attenuation_distance < f32::MAX {
                depth.min(Vec3::splat(MOST_ABSORPTION))
            } else {
                Vec3::ZERO
            },
            thickness: if is_solid_glass(material) { material.thickness } else { 0.0 },
            back_color: material.diffuse_transmission_color,
            diffuse_transmission: material.diffuse_transmission,
            sheen_color: material.sheen_color,
            sheen_roughness: material.sheen_roughness,
            coat: Vec3::new(material.clearcoat, material.clearcoat_roughness, material.clearcoat_normal_scale),
            dispersion: material.dispersion,
            anisotropy: Vec2::from_angle(material.anisotropy_rotation).extend(material.anisotropy),
            film: Vec4::new(material.iridescence, material.iridescence_ior, thinnest, thickest),
            uv_matrices: material.textures.map(|map| map.map_or(Vec4::ZERO, matrix)),
            uv_offsets: std::array::from_fn(offset),
            atlas_places: Default::default(),
        }
    }
}

/// Whether some of a surface may be missing.
pub(super) fn has_holes(material: &Material) -> bool {
    material.alpha != Alpha::Opaque
}

pub(super) fn is_glass(material: &Material) -> bool {
    material.transmission > 0.0
}

/// Whether the mesh encloses a body that rays enter and leave.
pub(super) fn is_solid_glass(material: &Material) -> bool {
    is_glass(material) && material.thickness > 0.0
}

/// Whether the material has a lobe that the GBuffer cannot hold, transmission aside.
pub(super) fn is_layered(material: &Material) -> bool {
    let Material { clearcoat, sheen_color, anisotropy, iridescence, diffuse_transmission, .. } = *material;
    [clearcoat, sheen_color.max_element(), anisotropy, iridescence, diffuse_transmission]
        .iter()
        .any(|&factor| factor > 0.0)
}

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
    /// The least roughness of any.
    pub smoothest: f32,
}

impl Materials {
    pub fn new(gpu: &Gpu, asset: &Asset) -> Self {
        let layout = create_layout(&gpu.device);
        let view = |texture: &wgpu::Texture| texture.create_view(&Default::default());
        let unused = view(&upload_image(gpu, &Image::new("no texture", 1, 1, false, vec![255; 4])));
        let textures: Vec<_> = asset.images.par_iter().map(|image| upload_image(gpu, image)).collect();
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
        let materials: Vec<_> = asset.materials.iter().map(GpuMaterial::new).collect();
        let buffer = create_buffer(gpu, "materials", &pack(&materials), wgpu::BufferUsages::empty());
        Self { buffer, layout, groups, plain, textures, smoothest: smoothest(asset) }
    }
}

impl Scene {
    /// Makes room on the GPU for materials that were added to the asset, which have no textures.
    pub(super) fn grow_materials(&mut self) {
        let count = self.layout.asset.materials.len();
        self.materials.groups.resize(count, self.materials.plain.clone());
        // The one after the last stands for the stage's floor.
        let blank = pack(&vec![GpuMaterial::new(&Material::default()); count + 1]);
        for buffer in self.traceable.material_buffers().chain([&mut self.materials.buffer]) {
            *buffer = create_buffer(&self.gpu, "materials", &blank, wgpu::BufferUsages::empty());
        }
        (0..count).for_each(|index| self.send_material(index));
    }

    /// Rewrites one of the asset's materials on the GPU. Its images and samplers must be those that it had.
    pub(super) fn send_material(&self, index: usize) {
        let material = &self.asset.materials[index];
        let traced = self.traceable.atlases().map(|atlas| (&atlas.materials, atlas.placed(&self.asset, material)));
        for (buffer, value) in traced.chain([(&self.materials.buffer, GpuMaterial::new(material))]) {
            let bytes = pack(&[value]);
            self.gpu.queue.write_buffer(buffer, (index * bytes.len()) as u64, &bytes);
        }
    }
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
        mipmap_filter: crate::gpu::MipFilter::Linear,
        anisotropy_clamp: if anisotropic { 16 } else { 1 },
        ..Default::default()
    })
}
