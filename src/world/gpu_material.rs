//! A material as shaders read it.

use glam::{UVec4, Vec2, Vec3, Vec4};

use super::{Alpha, Material, Slot, TextureUse};

/// Keeps black, or a distance of 0, from absorbing infinitely.
const MOST_ABSORPTION: f32 = 1e12;

crate::gpu_struct! {
    /// See `scene/material.wgsl`.
    pub(crate) struct GpuMaterial {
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
        pub uv_offsets: [Vec4; Slot::COUNT],
        pub atlas_places: [UVec4; Slot::COUNT],
    }
}

impl GpuMaterial {
    pub fn new<I: Copy>(material: &Material<I>) -> Self {
        let offset = |map: TextureUse<I>| Vec4::from((map.transform.translation, map.uv_set.into(), 0.0));
        let matrix = |map: TextureUse<I>| Vec4::from_array(map.transform.matrix2.to_cols_array());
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
            layered: material.is_layered().into(),
            occlusion_strength: material.occlusion_strength,
            ior: material.ior.max(1.0),
            absorption: if material.attenuation_distance < f32::MAX {
                depth.min(Vec3::splat(MOST_ABSORPTION))
            } else {
                Vec3::ZERO
            },
            thickness: if material.is_solid_glass() { material.thickness } else { 0.0 },
            back_color: material.diffuse_transmission_color,
            diffuse_transmission: material.diffuse_transmission,
            sheen_color: material.sheen_color,
            sheen_roughness: material.sheen_roughness,
            coat: Vec3::new(material.clearcoat, material.clearcoat_roughness, material.clearcoat_normal_scale),
            dispersion: material.dispersion,
            anisotropy: Vec2::from_angle(material.anisotropy_rotation).extend(material.anisotropy),
            film: Vec4::new(material.iridescence, material.iridescence_ior, thinnest, thickest),
            uv_matrices: material.textures.map(|map| map.map_or(Vec4::ZERO, matrix)),
            uv_offsets: material.textures.map(|map| map.map_or(Vec4::ZERO, offset)),
            atlas_places: Default::default(),
        }
    }
}
