//! A pipeline file as it is written.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use crate::frame::InjectionPoint;

/// The version of the format that this code reads.
pub const VERSION: i64 = 1;

pub type Name = Spanned<String>;

/// Read before the rest, so that a file of another version fails for that reason.
#[derive(Deserialize)]
pub struct Header {
    pub version: Option<Spanned<i64>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct File {
    #[serde(rename = "version")]
    _version: i64,
    pub priority: i32,
    pub views: Vec<String>,
    pub requires: Vec<Name>,
    pub tags: Vec<Name>,
    pub parameters: BTreeMap<Name, Parameter>,
    pub buffers: BTreeMap<Name, Buffer>,
    pub images: BTreeMap<Name, Image>,
    #[serde(rename = "pass")]
    pub passes: Vec<Pass>,
    #[serde(rename = "source")]
    pub sources: Vec<Spanned<Source>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parameter {
    pub default: Spanned<toml::Value>,
    pub range: Option<[f64; 2]>,
    #[serde(default)]
    pub help: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Buffer {
    pub format: Format,
    pub scale: Option<Spanned<f32>>,
    pub history: bool,
    pub export: Option<Spanned<Export>>,
}

/// The float formats that WebGPU can both store to and clear.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Rgba8Unorm,
    #[default]
    Rgba16Float,
    R32Float,
    Rg32Float,
    Rgba32Float,
}

impl From<Format> for wgpu::TextureFormat {
    fn from(format: Format) -> Self {
        match format {
            Format::Rgba8Unorm => Self::Rgba8Unorm,
            Format::Rgba16Float => Self::Rgba16Float,
            Format::R32Float => Self::R32Float,
            Format::Rg32Float => Self::Rg32Float,
            Format::Rgba32Float => Self::Rgba32Float,
        }
    }
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Export {
    Texture,
    Png,
    Exr,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Image {
    pub path: Name,
    /// The frames for which each image of a sequence shows.
    pub hold: Option<std::num::NonZeroU32>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pass {
    pub shader: Name,
    #[serde(with = "Point")]
    pub at: InjectionPoint,
    #[serde(default)]
    pub reads: Vec<Name>,
    pub writes: Spanned<Vec<Name>>,
}

#[derive(Deserialize)]
#[serde(remote = "InjectionPoint", rename_all = "snake_case")]
enum Point {
    ViewBegin,
    #[serde(rename = "after_gbuffer")]
    AfterGBuffer,
    AfterDirectLight,
    AfterGi,
    AfterTranslucency,
    AfterTaa,
    AfterToneMap,
    ViewEnd,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Source {
    pub priority: i32,
    pub weight: Option<f32>,
    pub views: Vec<String>,
    pub overrides: BTreeMap<Name, toml::Value>,
}
