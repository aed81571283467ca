//! Why the GI cannot run on what the host gave it.

use super::{Rect, SettingError};
use crate::{cvar::GiMode, graph::GraphError};

/// One of the host's textures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Depth,
    Normal,
    Roughness,
    Albedo,
    F0,
    BaseColor,
    Metallic,
    Lit,
    Emission,
    Motion,
    Ambient,
    Sky,
    /// One that a decoder reads, by its name there.
    Decoded(&'static str),
}

/// Why a frame was not recorded.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GiError {
    #[error("the device's limit {name} is {actual}, and the GI needs {needed}")]
    Limit { name: &'static str, needed: u64, actual: u64 },
    #[error("the {input:?} input is {format:?}; it must be {expected}")]
    Format { input: Input, format: wgpu::TextureFormat, expected: &'static str },
    #[error("the {input:?} input lacks the usage TEXTURE_BINDING")]
    Usage { input: Input },
    #[error("the {input:?} input must be a 2D texture with one layer and one sample")]
    Shape { input: Input },
    #[error("the {input:?} input is {}x{}, which does not hold the view's {rect}", .size[0], .size[1])]
    Size { input: Input, size: [u32; 2], rect: Rect },
    #[error("the view's rectangle is empty")]
    EmptyRect,
    #[error("the camera's {field} must be {expected}")]
    Camera { field: &'static str, expected: &'static str },
    #[error("the frame has {0} textures to decode, and there is room for 4")]
    TooManyTextures(usize),
    #[error("the frame has textures to decode; make the GI with Gi::with_decoder")]
    NoDecoder,
    #[error("hybrid and reference trace a world; turn on the feature `world`, and give the frame one")]
    NoWorld,
    #[error("the world has changes that are not on this device; call World::update first")]
    StaleWorld,
    #[error(transparent)]
    Setting(#[from] SettingError),
    #[error("{mode} cannot run here: {cause}")]
    Mode { mode: GiMode, cause: &'static str },
    #[error(transparent)]
    Graph(#[from] GraphError),
}
