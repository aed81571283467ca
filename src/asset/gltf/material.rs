//! Materials, and which of them and of its UV sets each primitive uses.

use glam::{Vec3, Vec4};
use gltf::json::extensions::scene::khr_materials_variants::Variant;
use gltf::json::material::AlphaMode;
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Root};

use super::document::{Document, lookup, name_of};
use super::images::ImageKey;
use super::layers::Layers;
use super::numbering::Numbering;
use super::texture::{self, Reference, UvSets};
use crate::asset::coverage::Cutout;
use crate::asset::error::{Context, Result};
use crate::asset::{Alpha, Image, Material, Slot, TextureUse, Workflow};

/// Far beyond any real material, and small enough to square in an `f32`.
const LARGEST_FACTOR: f32 = 1e18;
const COLOR_SLOTS: [Slot; 5] =
    [Slot::BaseColor, Slot::Emissive, Slot::SpecularColor, Slot::SheenColor, Slot::DiffuseTransmissionColor];

/// A primitive's materials, as indices into the loaded ones.
pub struct Binding {
    pub material: usize,
    pub variants: Vec<(usize, usize)>,
    pub uv_sets: UvSets,
    /// The UV slot that tangents follow, if any of the materials needs them.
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
    pub fn bind(&mut self, document: &Document, primitive: &json::mesh::Primitive) -> Result<Binding> {
        let root = document.root;
        let extension = primitive.extensions.as_ref().and_then(|all| all.khr_materials_variants.as_ref());
        let mappings = extension.map_or(&[][..], |extension| &extension.mappings);
        let own = primitive.material.map(|index| index.value());
        let mut wanted = Vec::new();
        for index in own.into_iter().chain(mappings.iter().map(|mapping| mapping.material as usize)) {
            let textures =
                textures(lookup(&root.materials, index, "material")?).at(format_args!("material {index}"))?;
            wanted.extend(textures.iter().map(|(_, info)| info.uv_set));
        }
        let uv_sets = texture::assign_uv_sets(wanted);

        let material = self.number(document, own, uv_sets)?;
        let mut variants = Vec::new();
        for mapping in mappings {
            for variant in mapping.variants.iter().map(|&variant| variant as usize) {
                lookup(self::variants(root), variant, "variant")?;
                variants.push((variant, self.number(document, Some(mapping.material as usize), uv_sets)?));
            }
        }
        let mut all = std::iter::once(material).chain(variants.iter().map(|&(_, material)| material));
        let normal_map_uv = all.find_map(|material| tangent_uv(&self.list[material]));
        Ok(Binding { material, variants, uv_sets, normal_map_uv })
    }

    /// The file's index of each material in use.
    pub fn sources(&self) -> impl Iterator<Item = Option<usize>> {
        self.keys.keys().iter().map(|&(index, _)| index)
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

    fn number(&mut self, document: &Document, index: Option<usize>, uv_sets: UvSets) -> Result<usize> {
        let number = self.keys.number((index, uv_sets));
        if number == self.list.len() {
            let material = index.map(|index| self.read(document, index, uv_sets)).transpose()?;
            self.list.push(material.unwrap_or_default());
        }
        Ok(number)
    }

    fn read(&mut self, document: &Document, index: usize, uv_sets: UvSets) -> Result<Material> {
        let json = &document.root.materials[index];
        let mut material = factors(json)?;
        for (slot, info) in textures(json)? {
            let srgb = COLOR_SLOTS.contains(&slot);
            let cutout = Cutout::of(&material).filter(|_| slot == Slot::BaseColor);
            let texture =
                texture::read(document, &info, uv_sets, |image| self.images.number(ImageKey { image, srgb, cutout }));
            let texture = texture.at(format_args!("material {index}, texture {}", info.texture));
            material.textures[slot as usize] = document.tolerate(texture, texture::LEFT_OUT);
        }
        Ok(material)
    }
}

fn tangent_uv(material: &Material) -> Option<usize> {
    let slots = [Slot::Normal, Slot::ClearcoatNormal, Slot::Anisotropy];
    let map = slots.into_iter().find_map(|slot| material.textures[slot as usize]);
    map.map(|map| map.uv_set.into()).or((material.anisotropy > 0.0).then_some(0))
}

/// `loaded` with the factors and texture transforms of `json`, which an animation has changed.
pub fn reread(json: &json::Material, loaded: &Material) -> Result<Material> {
    let mut material = Material { textures: loaded.textures, ..factors(json)? };
    for (slot, info) in textures(json)? {
        if let Some(texture) = &mut material.textures[slot as usize] {
            texture.transform = info.transform()?;
        }
    }
    Ok(material)
}

/// The file's `KHR_materials_variants` variants.
pub fn variants(root: &Root) -> &[Variant] {
    let extension = root.extensions.as_ref().and_then(|all| all.khr_materials_variants.as_ref());
    extension.map_or(&[], |extension| &extension.variants)
}

/// The textures that the material's workflow reads, the most visible first.
fn textures(json: &json::Material) -> Result<Vec<(Slot, Reference)>> {
    let none = Default::default();
    let (core, extensions) = (&json.pbr_metallic_roughness, json.extensions.as_ref().unwrap_or(&none));
    let plain = |info: &Option<_>| info.as_ref().map(Reference::plain);
    let normal_map = json.normal_texture.as_ref().map(Reference::normal_map).transpose()?;
    let occlusion = json.occlusion_texture.as_ref().map(Reference::occlusion_map).transpose()?;
    let (transmission, specular) = (extensions.transmission.as_ref(), extensions.specular.as_ref());
    let slots = match (&extensions.unlit, &extensions.pbr_specular_glossiness) {
        (Some(_), _) => vec![(Slot::BaseColor, plain(&core.base_color_texture))],
        (None, Some(legacy)) => vec![
            (Slot::BaseColor, plain(&legacy.diffuse_texture)),
            (Slot::Normal, normal_map),
            (Slot::Emissive, plain(&json.emissive_texture)),
            (Slot::SpecularColor, plain(&legacy.specular_glossiness_texture)),
            (Slot::Occlusion, occlusion),
        ],
        (None, None) => [
            (Slot::BaseColor, plain(&core.base_color_texture)),
            (Slot::Normal, normal_map),
            (Slot::Emissive, plain(&json.emissive_texture)),
            (Slot::MetallicRoughness, plain(&core.metallic_roughness_texture)),
            (Slot::Transmission, transmission.and_then(|layer| plain(&layer.transmission_texture))),
            (Slot::SpecularColor, specular.and_then(|layer| plain(&layer.specular_color_texture))),
            (Slot::Specular, specular.and_then(|layer| plain(&layer.specular_texture))),
        ]
        .into_iter()
        .chain(Layers::read(&extensions.others)?.textures()?)
        .chain([(Slot::Occlusion, occlusion)])
        .collect(),
    };
    Ok(slots.into_iter().filter_map(|(slot, info)| Some((slot, info?))).collect())
}

/// Everything but the textures, clamped to the specification's ranges.
fn factors(json: &json::Material) -> Result<Material> {
    let (core, extensions) = (&json.pbr_metallic_roughness, json.extensions.clone().unwrap_or_default());
    let unlit = Material {
        name: name_of(&json.name).into(),
        workflow: Workflow::Unlit,
        base_color: Vec4::from(core.base_color_factor.0.map(unit)),
        alpha: match json.alpha_mode {
            Valid(AlphaMode::Mask) => Alpha::Mask { cutoff: positive(json.alpha_cutoff.unwrap_or_default().0) },
            Valid(AlphaMode::Blend) => Alpha::Blend,
            _ => Alpha::Opaque,
        },
        double_sided: json.double_sided,
        ..Material::default()
    };
    if extensions.unlit.is_some() {
        return Ok(unlit);
    }
    let normal_scale = json.normal_texture.as_ref().map_or(1.0, |map| map.scale);
    let strength = extensions.emissive_strength.unwrap_or_default().emissive_strength.0;
    let specular = extensions.specular.unwrap_or_default();
    let lit = Material {
        emissive: Vec3::from(json.emissive_factor.0.map(positive)) * positive(strength),
        normal_scale: signed(normal_scale),
        occlusion_strength: json.occlusion_texture.as_ref().map_or(1.0, |map| unit(map.strength.0)),
        ..unlit
    };
    Ok(match &extensions.pbr_specular_glossiness {
        Some(legacy) => Material {
            workflow: Workflow::SpecularGlossiness,
            base_color: Vec4::from(legacy.diffuse_factor.0.map(unit)),
            metallic: 0.0,
            roughness: 1.0 - unit(legacy.glossiness_factor.0),
            specular_color: Vec3::from(legacy.specular_factor.0.map(unit)),
            ..lit
        },
        None => Layers::read(&extensions.others)?.over(Material {
            workflow: Workflow::MetallicRoughness,
            metallic: unit(core.metallic_factor.0),
            roughness: unit(core.roughness_factor.0),
            specular: unit(specular.specular_factor.0),
            specular_color: Vec3::from(specular.specular_color_factor.0.map(positive)),
            // 0 is valid, and gives a reflectance of 1 in the Fresnel formula.
            ior: positive(extensions.ior.unwrap_or_default().ior.0),
            transmission: unit(extensions.transmission.unwrap_or_default().transmission_factor.0),
            ..lit
        }),
    })
}

/// A factor of either sign.
pub fn signed(factor: f32) -> f32 {
    factor.clamp(-LARGEST_FACTOR, LARGEST_FACTOR)
}

pub fn unit(factor: f32) -> f32 {
    factor.clamp(0.0, 1.0)
}

/// A factor with no upper bound in the specification.
pub fn positive(factor: f32) -> f32 {
    factor.clamp(0.0, LARGEST_FACTOR)
}
