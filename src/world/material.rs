//! glTF's material, with its extensions.

use glam::{Vec3, Vec4};

use super::ImageId;
use crate::gpu::wgsl;

/// A material. The default is glTF's: white, rough and metallic.
#[derive(Clone, Debug, PartialEq)]
pub struct Material<I = ImageId> {
    pub name: String,
    /// Linear colour and alpha. The diffuse colour under [`Workflow::SpecularGlossiness`].
    pub base_color: Vec4,
    pub workflow: Workflow,
    pub metallic: f32,
    /// Perceptual roughness; one minus the glossiness factor under [`Workflow::SpecularGlossiness`].
    pub roughness: f32,
    /// `KHR_materials_specular`'s strength.
    pub specular: f32,
    /// `KHR_materials_specular`'s colour, or the specular factor of [`Workflow::SpecularGlossiness`].
    pub specular_color: Vec3,
    pub ior: f32,
    pub transmission: f32,
    /// Factor times strength, in cd/m².
    pub emissive: Vec3,
    pub normal_scale: f32,
    pub occlusion_strength: f32,
    /// The share of the diffuse light that leaves by the other side, and its colour.
    pub diffuse_transmission: f32,
    pub diffuse_transmission_color: Vec3,
    /// In the mesh's own space. Above 0 the mesh encloses a solid, which refracts and absorbs.
    pub thickness: f32,
    /// What white light has turned to after `attenuation_distance` metres within the solid.
    pub attenuation_color: Vec3,
    pub attenuation_distance: f32,
    /// 20 over the Abbe number.
    pub dispersion: f32,
    pub clearcoat: f32,
    pub clearcoat_roughness: f32,
    pub clearcoat_normal_scale: f32,
    pub sheen_color: Vec3,
    pub sheen_roughness: f32,
    pub anisotropy: f32,
    /// In radians, from the tangent towards the bitangent.
    pub anisotropy_rotation: f32,
    pub iridescence: f32,
    pub iridescence_ior: f32,
    /// The film's thickness in nanometres where its texture is 0, and where that is 1 or absent.
    pub iridescence_thickness: [f32; 2],
    pub alpha: Alpha,
    pub double_sided: bool,
    /// Indexed by [`Slot`].
    pub textures: [Option<TextureUse<I>>; Slot::COUNT],
}

impl<I> Default for Material<I> {
    fn default() -> Self {
        Self {
            name: String::new(),
            base_color: Vec4::ONE,
            workflow: Workflow::MetallicRoughness,
            metallic: 1.0,
            roughness: 1.0,
            specular: 1.0,
            specular_color: Vec3::ONE,
            ior: 1.5,
            transmission: 0.0,
            emissive: Vec3::ZERO,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            diffuse_transmission: 0.0,
            diffuse_transmission_color: Vec3::ONE,
            thickness: 0.0,
            attenuation_color: Vec3::ONE,
            attenuation_distance: f32::MAX,
            dispersion: 0.0,
            clearcoat: 0.0,
            clearcoat_roughness: 0.0,
            clearcoat_normal_scale: 1.0,
            sheen_color: Vec3::ZERO,
            sheen_roughness: 0.0,
            anisotropy: 0.0,
            anisotropy_rotation: 0.0,
            iridescence: 0.0,
            iridescence_ior: 1.3,
            iridescence_thickness: [100.0, 400.0],
            alpha: Alpha::Opaque,
            double_sided: false,
            textures: [const { None }; Slot::COUNT],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workflow {
    MetallicRoughness,
    SpecularGlossiness,
    Unlit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    Opaque,
    Mask { cutoff: f32 },
    Blend,
}

/// What a material reads from a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    BaseColor,
    MetallicRoughness,
    Normal,
    Emissive,
    Specular,
    /// Also holds the texture of [`Workflow::SpecularGlossiness`], with glossiness in alpha.
    SpecularColor,
    Transmission,
    Occlusion,
    Thickness,
    DiffuseTransmission,
    DiffuseTransmissionColor,
    Clearcoat,
    ClearcoatRoughness,
    ClearcoatNormal,
    SheenColor,
    SheenRoughness,
    Anisotropy,
    Iridescence,
    IridescenceThickness,
}

impl Slot {
    pub const COUNT: usize = wgsl!("scene/material", SLOTS) as usize;
}

/// An image as one material slot samples it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextureUse<I = ImageId> {
    pub image: I,
    /// Which of a mesh's two sets of UVs to use.
    pub uv_set: u8,
    pub transform: glam::Affine2,
    pub sampler: Sampler,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampler {
    pub wrap: [Wrap; 2],
    /// Magnify without interpolation.
    pub nearest: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    #[default]
    Repeat,
    Clamp,
    Mirror,
}

impl<I> TextureUse<I> {
    /// An image that repeats over the first set of UVs.
    pub fn new(image: I) -> Self {
        Self { image, uv_set: 0, transform: glam::Affine2::IDENTITY, sampler: Sampler::default() }
    }
}

/// Hands a macro the names of a material's numbers.
macro_rules! with_numbers {
    ($then:ident) => {
        $then! {
            base_color metallic roughness specular specular_color ior transmission emissive normal_scale
            occlusion_strength diffuse_transmission diffuse_transmission_color thickness attenuation_color
            attenuation_distance dispersion clearcoat clearcoat_roughness clearcoat_normal_scale sheen_color
            sheen_roughness anisotropy anisotropy_rotation iridescence iridescence_ior iridescence_thickness
        }
    };
}

impl<I: Copy> Material<I> {
    /// The same material, with its images known by something else.
    pub fn map_images<J>(&self, mut rename: impl FnMut(I) -> J) -> Material<J> {
        let Self { workflow, alpha, double_sided, .. } = *self;
        let textures = self.textures.map(|map| {
            let TextureUse { image, uv_set, transform, sampler } = map?;
            Some(TextureUse { image: rename(image), uv_set, transform, sampler })
        });
        macro_rules! copy {
            ($($field:ident)*) => {
                Material { name: self.name.clone(), workflow, alpha, double_sided, textures, $($field: self.$field),* }
            };
        }
        with_numbers!(copy)
    }

    /// The first field that holds NaN or infinity.
    pub(super) fn not_finite(&self) -> Option<&'static str> {
        let own = Self { attenuation_distance: self.attenuation_distance.clamp(f32::MIN, f32::MAX), ..self.clone() };
        macro_rules! list {
            ($($field:ident)*) => {
                [$((stringify!($field), bytemuck::cast_slice::<_, f32>(std::slice::from_ref(&own.$field)))),*]
            };
        }
        let numbers = with_numbers!(list).map(|(field, parts)| (field, parts.iter().all(|part| part.is_finite())));
        let rest = [
            ("alpha", !matches!(self.alpha, Alpha::Mask { cutoff } if !cutoff.is_finite())),
            ("textures", self.textures.iter().flatten().all(|map| map.transform.is_finite())),
        ];
        numbers.into_iter().chain(rest).find_map(|(field, is_finite)| (!is_finite).then_some(field))
    }

    /// Whether some of a surface may be missing.
    pub(crate) fn has_holes(&self) -> bool {
        self.alpha != Alpha::Opaque
    }

    pub(crate) fn is_glass(&self) -> bool {
        self.transmission > 0.0
    }

    /// Whether the mesh encloses a body that rays enter and leave.
    pub(crate) fn is_solid_glass(&self) -> bool {
        self.is_glass() && self.thickness > 0.0
    }

    /// Whether it has a lobe that the GBuffer cannot hold, transmission aside.
    pub(crate) fn is_layered(&self) -> bool {
        let Self { clearcoat, sheen_color, anisotropy, iridescence, diffuse_transmission, .. } = *self;
        [clearcoat, sheen_color.max_element(), anisotropy, iridescence, diffuse_transmission]
            .iter()
            .any(|&factor| factor > 0.0)
    }
}
