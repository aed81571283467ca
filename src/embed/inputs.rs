//! What the host hands in for one frame.

use wgpu::Texture;

use super::{Camera, Output};
#[cfg(feature = "world")]
use crate::world::World;

/// A view's pixels within the host's textures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rect {
    /// The top left pixel.
    pub origin: [u32; 2],
    pub size: [u32; 2],
}

impl std::fmt::Display for Rect {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}x{} pixels at {},{}", self.size[0], self.size[1], self.origin[0], self.origin[1])
    }
}

/// One channel of a texture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Channel<'a> {
    R(&'a Texture),
    G(&'a Texture),
    B(&'a Texture),
    A(&'a Texture),
}

impl<'a> Channel<'a> {
    pub(super) fn split(self) -> (&'a Texture, usize) {
        match self {
            Self::R(texture) => (texture, 0),
            Self::G(texture) => (texture, 1),
            Self::B(texture) => (texture, 2),
            Self::A(texture) => (texture, 3),
        }
    }
}

/// How a unit normal is stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NormalEncoding {
    /// XYZ in RGB, from -1 to 1.
    #[default]
    Signed,
    /// XYZ x 0.5 + 0.5 in RGB.
    Unsigned,
    /// An octahedral map in RG, from -1 to 1, with +Z at its centre.
    OctahedralSigned,
    /// The same x 0.5 + 0.5.
    OctahedralUnsigned,
}

/// The space that normals are in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NormalSpace {
    #[default]
    World,
    View,
}

/// What surfaces reflect, in linear RGB. A texture in an sRGB format is decoded as it is read.
#[derive(Clone, Copy, Debug)]
pub enum Material<'a> {
    /// glTF's model. Non-metals have an F0 of 0.04.
    Metallic { base_color: &'a Texture, metallic: Channel<'a> },
    /// Diffuse reflectance, which is black for a metal, and specular reflectance at normal incidence. Unless `f0` has
    /// the reflectance at grazing incidence in alpha, that is 50 x F0, up to 1.
    Specular { albedo: &'a Texture, f0: &'a Texture, f90_in_alpha: bool },
}

/// Motion vectors in RG, without jitter.
#[derive(Clone, Copy, Debug)]
pub struct Motion<'a> {
    pub texture: &'a Texture,
    /// Turns a texel into last frame's UV minus this frame's, where UV spans the view's rectangle and V points down.
    /// It is `[-1.0, -1.0]` for this frame's UV minus the last.
    pub scale: [f32; 2],
}

/// The light of rays that hit nothing on the screen.
#[derive(Clone, Copy, Debug, Default)]
pub enum AmbientLight<'a> {
    /// An estimate from what is on the screen.
    #[default]
    Estimated,
    /// Per pixel: pre-exposed irradiance over pi in RGB, and in alpha the share of the hemisphere that it stands for.
    /// That is 1 for light probes. The rest is estimated.
    Texture(&'a Texture),
    /// An open sky: an equirectangular map with mips, +Y at the top and +X in the middle, times a pre-exposed tint.
    Sky { map: &'a Texture, tint: [f32; 3] },
}

/// The textures that a [decoder](super::Gi::with_decoder) reads, by their names in its WGSL. There may be up to four.
pub type Decoded<'a> = &'a [(&'static str, &'a Texture)];

/// One frame of one view. Every texture but a sky is read at the view's rectangle.
#[derive(Clone, Copy, Debug)]
pub struct HostFrame<'a> {
    pub camera: Camera,
    /// `None` is the whole of `depth`.
    pub rect: Option<Rect>,
    /// Device depth, in a depth format or in R. The far plane is sky.
    pub depth: &'a Texture,
    pub normal: &'a Texture,
    pub normal_encoding: NormalEncoding,
    pub normal_space: NormalSpace,
    /// Perceptual roughness: the square root of GGX's alpha.
    pub roughness: Channel<'a>,
    pub material: Material<'a>,
    /// With these, the decoder stands in for the normal, the roughness, the material and the emission.
    pub decoded: Option<Decoded<'a>>,
    /// Pre-exposed direct light and emission, without ambient light.
    pub lit: &'a Texture,
    /// The emission within `lit`. Without it, what is beside an emitter on the screen bounces a little too much light.
    pub emission: Option<&'a Texture>,
    /// What `hybrid` and `reference` trace, in the space of the camera's world. They take the sky from it too.
    #[cfg(feature = "world")]
    pub world: Option<&'a World>,
    /// Without it only the camera is taken to move.
    pub motion: Option<Motion<'a>>,
    pub ambient: AmbientLight<'a>,
    /// Counts history as no more frames than this. Set it to about 3 for a few frames after a light is switched.
    pub most_age: Option<u32>,
    pub output: Output,
}

impl<'a> HostFrame<'a> {
    /// A frame with signed world-space normals and no optional input, whose result is the indirect light alone.
    pub fn new(
        camera: Camera,
        depth: &'a Texture,
        normal: &'a Texture,
        roughness: Channel<'a>,
        material: Material<'a>,
        lit: &'a Texture,
    ) -> Self {
        Self {
            camera,
            rect: None,
            depth,
            normal,
            normal_encoding: NormalEncoding::default(),
            normal_space: NormalSpace::default(),
            roughness,
            material,
            decoded: None,
            lit,
            emission: None,
            #[cfg(feature = "world")]
            world: None,
            motion: None,
            ambient: AmbientLight::default(),
            most_age: None,
            output: Output::Indirect,
        }
    }

    /// The same for a GBuffer that a [decoder](super::Gi::with_decoder) reads.
    pub fn decoded(camera: Camera, depth: &'a Texture, textures: Decoded<'a>, lit: &'a Texture) -> Self {
        let unused = Material::Specular { albedo: lit, f0: lit, f90_in_alpha: false };
        Self { decoded: Some(textures), ..Self::new(camera, depth, lit, Channel::R(lit), unused, lit) }
    }

    pub(super) fn view_rect(&self) -> Rect {
        self.rect.unwrap_or(Rect { origin: [0; 2], size: [self.depth.width(), self.depth.height()] })
    }

    pub(super) fn is_octahedral(&self) -> bool {
        matches!(self.normal_encoding, NormalEncoding::OctahedralSigned | NormalEncoding::OctahedralUnsigned)
    }

    pub(super) fn is_unsigned(&self) -> bool {
        matches!(self.normal_encoding, NormalEncoding::Unsigned | NormalEncoding::OctahedralUnsigned)
    }

    /// Whether normals and roughness are stored as the renderer's own are.
    pub(super) fn has_plain_normals(&self) -> bool {
        self.decoded.is_none()
            && (self.normal_encoding, self.normal_space, self.roughness)
                == (NormalEncoding::Signed, NormalSpace::World, Channel::A(self.normal))
    }
}
