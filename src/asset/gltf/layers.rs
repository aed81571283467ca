//! The material extensions that the `gltf` crate leaves as JSON.

use glam::Vec3;
use gltf::json::material::NormalTexture;
use gltf::json::texture::Info;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::extensions;
use super::material::{positive, signed, unit};
use super::texture::Reference;
use crate::asset::error::Result;
use crate::asset::{Material, Slot};

/// The properties of all of those extensions, whose names are unique among them.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Properties {
    thickness_factor: Option<f32>,
    thickness_texture: Option<Info>,
    attenuation_color: Option<[f32; 3]>,
    attenuation_distance: Option<f32>,
    dispersion: Option<f32>,
    diffuse_transmission_factor: Option<f32>,
    diffuse_transmission_texture: Option<Info>,
    diffuse_transmission_color_factor: Option<[f32; 3]>,
    diffuse_transmission_color_texture: Option<Info>,
    clearcoat_factor: Option<f32>,
    clearcoat_texture: Option<Info>,
    clearcoat_roughness_factor: Option<f32>,
    clearcoat_roughness_texture: Option<Info>,
    clearcoat_normal_texture: Option<NormalTexture>,
    sheen_color_factor: Option<[f32; 3]>,
    sheen_color_texture: Option<Info>,
    sheen_roughness_factor: Option<f32>,
    sheen_roughness_texture: Option<Info>,
    anisotropy_strength: Option<f32>,
    anisotropy_rotation: Option<f32>,
    anisotropy_texture: Option<Info>,
    iridescence_factor: Option<f32>,
    iridescence_texture: Option<Info>,
    iridescence_ior: Option<f32>,
    iridescence_thickness_minimum: Option<f32>,
    iridescence_thickness_maximum: Option<f32>,
    iridescence_thickness_texture: Option<Info>,
}

/// What a material's extensions add to its base.
pub struct Layers {
    volume: Properties,
    dispersion: Properties,
    diffuse: Properties,
    coat: Properties,
    sheen: Properties,
    anisotropy: Properties,
    film: Properties,
}

impl Layers {
    pub fn read(others: &Map<String, Value>) -> Result<Self> {
        let read = |name| extensions::read(Some(others), name).map(Option::unwrap_or_default);
        Ok(Self {
            volume: read("KHR_materials_volume")?,
            dispersion: read("KHR_materials_dispersion")?,
            diffuse: read("KHR_materials_diffuse_transmission")?,
            coat: read("KHR_materials_clearcoat")?,
            sheen: read("KHR_materials_sheen")?,
            anisotropy: read("KHR_materials_anisotropy")?,
            film: read("KHR_materials_iridescence")?,
        })
    }

    /// Their textures, the most visible first.
    pub fn textures(&self) -> Result<[(Slot, Option<Reference>); 11]> {
        let Self { volume, diffuse, coat, sheen, anisotropy, film, .. } = self;
        let plain = |info: &Option<Info>| info.as_ref().map(Reference::plain);
        Ok([
            (Slot::Anisotropy, plain(&anisotropy.anisotropy_texture)),
            (Slot::Clearcoat, plain(&coat.clearcoat_texture)),
            (Slot::ClearcoatNormal, coat.clearcoat_normal_texture.as_ref().map(Reference::normal_map).transpose()?),
            (Slot::SheenColor, plain(&sheen.sheen_color_texture)),
            (Slot::Iridescence, plain(&film.iridescence_texture)),
            (Slot::IridescenceThickness, plain(&film.iridescence_thickness_texture)),
            (Slot::DiffuseTransmission, plain(&diffuse.diffuse_transmission_texture)),
            (Slot::DiffuseTransmissionColor, plain(&diffuse.diffuse_transmission_color_texture)),
            (Slot::ClearcoatRoughness, plain(&coat.clearcoat_roughness_texture)),
            (Slot::SheenRoughness, plain(&sheen.sheen_roughness_texture)),
            (Slot::Thickness, plain(&volume.thickness_texture)),
        ])
    }

    /// `base` with their factors, clamped to the specifications' ranges.
    pub fn over(&self, base: Material) -> Material {
        let Self { volume, dispersion, diffuse, coat, sheen, anisotropy, film } = self;
        let color = |given: Option<[f32; 3]>, default| given.map_or(default, |color| Vec3::from(color.map(unit)));
        let [thinnest, thickest] = base.iridescence_thickness;
        Material {
            thickness: volume.thickness_factor.map_or(0.0, positive),
            attenuation_color: color(volume.attenuation_color, Vec3::ONE),
            attenuation_distance: (volume.attenuation_distance.filter(|&distance| distance > 0.0))
                .map_or(base.attenuation_distance, positive),
            dispersion: dispersion.dispersion.map_or(0.0, positive),
            diffuse_transmission: diffuse.diffuse_transmission_factor.map_or(0.0, unit),
            diffuse_transmission_color: color(diffuse.diffuse_transmission_color_factor, Vec3::ONE),
            clearcoat: coat.clearcoat_factor.map_or(0.0, unit),
            clearcoat_roughness: coat.clearcoat_roughness_factor.map_or(0.0, unit),
            clearcoat_normal_scale: coat.clearcoat_normal_texture.as_ref().map_or(1.0, |map| signed(map.scale)),
            sheen_color: color(sheen.sheen_color_factor, Vec3::ZERO),
            sheen_roughness: sheen.sheen_roughness_factor.map_or(0.0, unit),
            anisotropy: anisotropy.anisotropy_strength.map_or(0.0, unit),
            anisotropy_rotation: anisotropy.anisotropy_rotation.map_or(0.0, signed),
            iridescence: film.iridescence_factor.map_or(0.0, unit),
            iridescence_ior: film.iridescence_ior.map_or(base.iridescence_ior, |ior| positive(ior).max(1.0)),
            iridescence_thickness: [
                film.iridescence_thickness_minimum.map_or(thinnest, positive),
                film.iridescence_thickness_maximum.map_or(thickest, positive),
            ],
            ..base
        }
    }
}
