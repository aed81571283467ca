//! Checks the host's device and textures, so that wgpu never has to refuse them.

use wgpu::{Texture, TextureFormat, TextureSampleType};

use super::{AmbientLight, Channel, GiError, HostFrame, Input, Material, Mode};
use crate::{frame::MOST_DECODED, gpu::is_filterable};

/// What to ask of an adapter.
#[derive(Clone, Debug)]
pub struct Requirements {
    pub features: wgpu::Features,
    /// For per-pass timings: ask for those of them that the adapter has. The GI runs without.
    pub timing_features: wgpu::Features,
    pub limits: wgpu::Limits,
}

/// What the GI needs of a device: no feature, and WebGPU's default limits for compute shaders.
///
/// ```
/// let needs = wgpu_ssgi::embed::requirements();
/// assert!(needs.features.is_empty() && needs.limits.check_limits(&wgpu::Limits::default()));
/// ```
pub fn requirements() -> Requirements {
    let full = wgpu::Limits::default();
    Requirements {
        features: wgpu::Features::empty(),
        timing_features: wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::TIMESTAMP_QUERY_INSIDE_PASSES,
        limits: wgpu::Limits {
            max_compute_workgroup_storage_size: full.max_compute_workgroup_storage_size,
            max_storage_buffers_per_shader_stage: full.max_storage_buffers_per_shader_stage,
            ..wgpu::Limits::downlevel_defaults()
        },
    }
}

pub(super) fn limits(allowed: &wgpu::Limits) -> Result<(), GiError> {
    let mut result = Ok(());
    requirements().limits.check_limits_with_fail_fn(allowed, true, |name, needed, actual| {
        result = Err(GiError::Limit { name, needed, actual });
    });
    result
}

pub(super) fn mode(mode: &Mode, frame: &HostFrame, own_stages: bool) -> Result<(), GiError> {
    mode.check()?;
    let cause = match mode {
        Mode::Screen(_) | Mode::Ambient(_) => return Ok(()),
        _ if own_stages => "only screen and ambient have stages to replace",
        Mode::Classic(_) if !frame.has_plain_normals() => {
            "it needs signed world-space normals with roughness in their alpha"
        }
        _ => return Ok(()),
    };
    Err(GiError::Mode { mode: mode.kind(), cause })
}

/// Returns the revision of the world that the mode traces, or 0.
#[cfg_attr(not(feature = "world"), expect(unused_variables))]
pub(super) fn world(mode: &Mode, frame: &HostFrame, device: &wgpu::Device) -> Result<u64, GiError> {
    if !matches!(mode, Mode::Hybrid(_) | Mode::Reference(_)) {
        return Ok(0);
    }
    #[cfg(feature = "world")]
    if let Some(world) = frame.world {
        return world.revision_on(device).ok_or(GiError::StaleWorld);
    }
    Err(GiError::NoWorld)
}

pub(super) fn textures(frame: &HostFrame, features: wgpu::Features) -> Result<(), GiError> {
    let rect = frame.view_rect();
    if rect.size.contains(&0) {
        return Err(GiError::EmptyRect);
    }
    if let Some(textures) = frame.decoded.filter(|textures| textures.len() > MOST_DECODED) {
        return Err(GiError::TooManyTextures(textures.len()));
    }
    for (input, texture, channels) in screen_textures(frame) {
        readable(input, texture, channels)?;
        let size = [texture.width(), texture.height()];
        if (0..2).any(|axis| rect.origin[axis].saturating_add(rect.size[axis]) > size[axis]) {
            return Err(GiError::Size { input, size, rect });
        }
    }
    if frame.decoded.is_none() && !frame.is_unsigned() && is_unsigned(frame.normal.format()) {
        return wrong_format(Input::Normal, frame.normal, "a signed format, unless normal_encoding is an unsigned one");
    }
    match frame.ambient {
        AmbientLight::Sky { map, .. } if is_filterable(map.format(), features) => readable(Input::Sky, map, 3),
        AmbientLight::Sky { map, .. } => wrong_format(Input::Sky, map, "a filterable format"),
        _ => Ok(()),
    }
}

/// The textures that are read at the view's rectangle, with the channels that each must have.
fn screen_textures<'a>(frame: &HostFrame<'a>) -> Vec<(Input, &'a Texture, usize)> {
    let channel = |input, channel: Channel<'a>| {
        let (texture, index) = channel.split();
        (input, texture, index + 1)
    };
    let mut all = vec![(Input::Depth, frame.depth, 1), (Input::Lit, frame.lit, 3)];
    if let Some(textures) = frame.decoded {
        all.extend(textures.iter().map(|&(name, texture)| (Input::Decoded(name), texture, 1)));
    } else {
        let normal = (Input::Normal, frame.normal, if frame.is_octahedral() { 2 } else { 3 });
        all.extend([normal, channel(Input::Roughness, frame.roughness)]);
        all.extend(match frame.material {
            Material::Metallic { base_color, metallic } => {
                [(Input::BaseColor, base_color, 3), channel(Input::Metallic, metallic)]
            }
            Material::Specular { albedo, f0, f90_in_alpha } => {
                [(Input::Albedo, albedo, 3), (Input::F0, f0, 3 + usize::from(f90_in_alpha))]
            }
        });
        all.extend(frame.emission.map(|emission| (Input::Emission, emission, 3)));
    }
    all.extend(frame.motion.map(|motion| (Input::Motion, motion.texture, 2)));
    if let AmbientLight::Texture(texture) = frame.ambient {
        all.push((Input::Ambient, texture, 3));
    }
    all
}

fn readable(input: Input, texture: &Texture, channels: usize) -> Result<(), GiError> {
    let format = texture.format();
    let is_float = matches!(format.sample_type(None, None), Some(TextureSampleType::Float { .. }));
    if input == Input::Depth && !(format.has_depth_aspect() || format == TextureFormat::R32Float) {
        return wrong_format(input, texture, "a depth format or R32Float");
    }
    let has_channels = is_float && usize::from(format.components()) >= channels;
    if !has_channels && !matches!(input, Input::Depth | Input::Decoded(_)) {
        let expected = [
            "a float or normalised colour format",
            "a float or normalised format with RG",
            "a float or normalised format with RGB",
            "a float or normalised format with RGBA",
        ];
        return wrong_format(input, texture, expected[channels - 1]);
    }
    if (texture.dimension(), texture.depth_or_array_layers(), texture.sample_count())
        != (wgpu::TextureDimension::D2, 1, 1)
    {
        return Err(GiError::Shape { input });
    }
    if texture.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING) { Ok(()) } else { Err(GiError::Usage { input }) }
}

fn is_unsigned(format: TextureFormat) -> bool {
    use TextureFormat::*;
    matches!(
        format.remove_srgb_suffix(),
        Rg8Unorm | Rg16Unorm | Rgba8Unorm | Bgra8Unorm | Rgb10a2Unorm | Rgba16Unorm | Rg11b10Ufloat
    )
}

fn wrong_format(input: Input, texture: &Texture, expected: &'static str) -> Result<(), GiError> {
    Err(GiError::Format { input, format: texture.format(), expected })
}
