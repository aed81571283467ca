//! Materials, and which of them and of its UV sets each primitive uses.

use glam::{Vec3, Vec4};

use super::document::{Document, lookup};
use super::images::ImageKey;
use super::numbering::Numbering;
use super::schema::{self, TextureInfo};
use super::texture::{self, UvSets};
use crate::asset::error::{Context, Result};
use crate::asset::{Alpha, Image, Material, Slot, TextureUse, Workflow};

/// Far beyond any real material, and small enough to square in an `f32`.
const LARGEST_FACTOR: f32 = 1e18;

/// A primitive's materials, as indices into the loaded ones.
pub struct Binding {
    pub material: usize,
    pub variants: Vec<(usize, usize)>,
    pub uv_sets: UvSets,
    /// The UV slot that tangents follow, if any of the materials has a normal map.
    pub normal_map_uv: Option<usize>,
}

/// The materials in use, and the images that they need.
#[derive(Default)]
pub struct Materials {
    list: Vec<Material>,
    /// A material is listed once for each assignment of UV sets to slots that it meets. `None` is the default one.
    keys: Numbering<(Option<usize>, UvSets)>,
    pub images: Numbering<ImageKey>,
}

impl Materials {
    pub fn bind(&mut self, document: &Document, primitive: &schema::Primitive) -> Result<Binding> {
        let root = document.root;
        let mappings = &primitive.extensions.variants.mappings;
        let mut wanted = Vec::new();
        for index in primitive.material.into_iter().chain(mappings.iter().map(|mapping| mapping.material)) {
            let textures = textures(lookup(&root.materials, index, "material")?);
            wanted.extend(textures.map(|(_, info)| texture::uv_set(info)));
        }
        let uv_sets = texture::assign_uv_sets(wanted);

        let material = self.number(document, primitive.material, uv_sets);
        let mut variants = Vec::new();
        for mapping in mappings {
            for &variant in &mapping.variants {
                lookup(&root.extensions.variants.variants, variant, "variant")?;
                variants.push((variant, self.number(document, Some(mapping.material), uv_sets)));
            }
        }
        let mut all = std::iter::once(material).chain(variants.iter().map(|&(_, material)| material));
        let normal_map = all.find_map(|material| self.list[material].textures[Slot::Normal as usize]);
        Ok(Binding { material, variants, uv_sets, normal_map_uv: normal_map.map(|map| map.uv_set.into()) })
    }

    /// Takes the decoded [`Self::images`], and drops the textures whose image failed.
    pub fn finish(mut self, decoded: Vec<Option<Image>>) -> (Vec<Material>, Vec<Image>) {
        let mut images = Vec::new();
        let keep = |image| {
            images.push(image?);
            Some(images.len() - 1)
        };
        let numbers: Vec<_> = decoded.into_iter().map(keep).collect();
        for slot in self.list.iter_mut().flat_map(|material| &mut material.textures) {
            *slot = slot.and_then(|texture| Some(TextureUse { image: numbers[texture.image]?, ..texture }));
        }
        (self.list, images)
    }

    fn number(&mut self, document: &Document, index: Option<usize>, uv_sets: UvSets) -> usize {
        let number = self.keys.number((index, uv_sets));
        if number == self.list.len() {
            let material = index.map_or_else(Material::default, |index| self.read(document, index, uv_sets));
            self.list.push(material);
        }
        number
    }

    fn read(&mut self, document: &Document, index: usize, uv_sets: UvSets) -> Material {
        let json = &document.root.materials[index];
        let mut material = factors(json);
        for (slot, info) in textures(json) {
            let srgb = matches!(slot, Slot::BaseColor | Slot::Emissive | Slot::SpecularColor);
            let texture = texture::read(document, info, uv_sets, |image| self.images.number(ImageKey { image, srgb }));
            let texture = texture.at(format_args!("material {index}, texture {}", info.index));
            material.textures[slot as usize] = document.tolerate(texture, texture::LEFT_OUT);
        }
        material
    }
}

/// The textures that the material's workflow reads, the most visible first.
fn textures(json: &schema::Material) -> impl Iterator<Item = (Slot, &TextureInfo)> {
    let (core, extensions) = (&json.pbr_metallic_roughness, &json.extensions);
    let slots = match (&extensions.unlit, &extensions.specular_glossiness) {
        (Some(_), _) => vec![(Slot::BaseColor, &core.base_color_texture)],
        (None, Some(legacy)) => vec![
            (Slot::BaseColor, &legacy.diffuse_texture),
            (Slot::Normal, &json.normal_texture),
            (Slot::Emissive, &json.emissive_texture),
            (Slot::SpecularColor, &legacy.specular_glossiness_texture),
        ],
        (None, None) => vec![
            (Slot::BaseColor, &core.base_color_texture),
            (Slot::Normal, &json.normal_texture),
            (Slot::Emissive, &json.emissive_texture),
            (Slot::MetallicRoughness, &core.metallic_roughness_texture),
            (Slot::Transmission, &extensions.transmission.transmission_texture),
            (Slot::SpecularColor, &extensions.specular.specular_color_texture),
            (Slot::Specular, &extensions.specular.specular_texture),
        ],
    };
    slots.into_iter().filter_map(|(slot, info)| Some((slot, info.as_ref()?)))
}

/// Everything but the textures, clamped to the specification's ranges.
fn factors(json: &schema::Material) -> Material {
    let (core, extensions) = (&json.pbr_metallic_roughness, &json.extensions);
    let unlit = Material {
        name: json.name.clone(),
        workflow: Workflow::Unlit,
        base_color: Vec4::from(core.base_color_factor.map(unit)),
        alpha: match json.alpha_mode.as_str() {
            "MASK" => Alpha::Mask { cutoff: positive(json.alpha_cutoff) },
            "BLEND" => Alpha::Blend,
            _ => Alpha::Opaque,
        },
        double_sided: json.double_sided,
        ..Material::default()
    };
    if extensions.unlit.is_some() {
        return unlit;
    }
    let normal_scale = json.normal_texture.as_ref().and_then(|map| map.scale).unwrap_or(1.0);
    let lit = Material {
        emissive: Vec3::from(json.emissive_factor.map(positive)) * positive(extensions.emission.emissive_strength),
        normal_scale: normal_scale.clamp(-LARGEST_FACTOR, LARGEST_FACTOR),
        ..unlit
    };
    match &extensions.specular_glossiness {
        Some(legacy) => Material {
            workflow: Workflow::SpecularGlossiness,
            base_color: Vec4::from(legacy.diffuse_factor.map(unit)),
            metallic: 0.0,
            roughness: 1.0 - unit(legacy.glossiness_factor),
            specular_color: Vec3::from(legacy.specular_factor.map(unit)),
            ..lit
        },
        None => Material {
            workflow: Workflow::MetallicRoughness,
            metallic: unit(core.metallic_factor),
            roughness: unit(core.roughness_factor),
            specular: unit(extensions.specular.specular_factor),
            specular_color: Vec3::from(extensions.specular.specular_color_factor.map(positive)),
            // 0 is valid, and gives a reflectance of 1 in the Fresnel formula.
            ior: positive(extensions.ior.ior),
            transmission: unit(extensions.transmission.transmission_factor),
            ..lit
        },
    }
}

fn unit(factor: f32) -> f32 {
    factor.clamp(0.0, 1.0)
}

/// A factor with no upper bound in the specification.
pub fn positive(factor: f32) -> f32 {
    factor.clamp(0.0, LARGEST_FACTOR)
}
