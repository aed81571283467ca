//! A scene as plain CPU data. Every index in it is in range and every number is finite.

use std::sync::Arc;

use glam::{DQuat, DVec3, Mat4, Vec3};

pub use crate::world::{Alpha, LightKind, Sampler, Slot, Vertex, Workflow, Wrap};

/// A material whose images are indices in [`Asset::images`].
pub type Material = crate::world::Material<usize>;
pub type TextureUse = crate::world::TextureUse<usize>;

/// One scene of a glTF file, decoded and checked.
#[derive(Clone, Debug, Default)]
pub struct Asset {
    /// The scene's nodes, each parent before its children.
    pub nodes: Vec<Node>,
    pub meshes: Vec<Mesh>,
    pub materials: Vec<Material>,
    pub images: Vec<Image>,
    pub skins: Vec<Skin>,
    pub animations: Vec<Animation>,
    /// What the animations drive in materials, lights and cameras.
    pub pointers: super::Pointers,
    /// Names of the `KHR_materials_variants` variants.
    pub variants: Vec<String>,
    /// Cameras placed in the scene, in the file's order of cameras.
    pub cameras: Vec<Camera>,
    pub lights: Vec<Light>,
    /// The local files that the file names as buffers and images, whether this scene uses them or not.
    pub files: Vec<std::path::PathBuf>,
    /// What was skipped or replaced while loading, one line each.
    pub warnings: Vec<String>,
}

/// A place in the scene's tree. GPU instancing becomes one child node per instance.
#[derive(Clone, Debug, Default)]
pub struct Node {
    pub name: String,
    pub parent: Option<usize>,
    pub transform: Transform,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    /// Morph weights at rest, one per target of the mesh.
    pub weights: Vec<f32>,
    /// Its meshes and lights, and those of its descendants, are left out. Cameras and joints are not.
    pub hidden: bool,
}

/// A node's place in its parent, in double precision so that far-off scenes keep their detail.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
}

impl Default for Transform {
    fn default() -> Self {
        Self { translation: DVec3::ZERO, rotation: DQuat::IDENTITY, scale: DVec3::ONE }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Mesh {
    pub primitives: Vec<Primitive>,
}

/// Strips, fans and loops are unrolled into these lists.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Topology {
    #[default]
    Triangles,
    Lines,
    Points,
}

/// Geometry with one material. It is never empty.
#[derive(Clone, Debug, Default)]
pub struct Primitive {
    pub topology: Topology,
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    pub material: usize,
    /// `(variant, material)` pairs.
    pub variant_materials: Vec<(usize, usize)>,
    /// Empty, or the same number of `(joint, weight)` pairs for each vertex, summing to 1.
    pub influences: Vec<(u16, f32)>,
    pub targets: Vec<MorphTarget>,
}

/// Displacements, each list empty or one per vertex.
#[derive(Clone, Debug, Default)]
pub struct MorphTarget {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec3>,
}

#[derive(Clone, Debug, Default)]
pub struct Skin {
    /// Each joint's node and inverse bind matrix.
    pub joints: Vec<(usize, Mat4)>,
}

#[derive(Clone, Debug, Default)]
pub struct Animation {
    pub name: String,
    /// Seconds until the last key.
    pub duration: f32,
    pub channels: Vec<Channel>,
}

#[derive(Clone, Debug)]
pub struct Channel {
    /// Unused for a [`Property::Pointer`].
    pub node: usize,
    pub property: Property,
    pub interpolation: Interpolation,
    /// Key times in seconds, ascending.
    pub times: Vec<f32>,
    /// The keys' components, flat, in glTF's order.
    pub values: Vec<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
    /// The weight of one morph target.
    Weight(usize),
    /// The node is hidden while this is 0.
    Visibility,
    /// One of [`Asset::pointers`].
    Pointer(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    Step,
    Linear,
    CubicSpline,
}

/// A camera, looking down its node's -Z.
#[derive(Clone, Debug)]
pub struct Camera {
    /// The camera's name, else its node's, else its index.
    pub name: String,
    pub node: usize,
    pub lens: Lens,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lens {
    /// `y_fov` is in radians.
    Perspective {
        y_fov: f32,
        near: f32,
    },
    Orthographic {
        half_height: f32,
        near: f32,
        far: f32,
    },
}

/// A punctual light, shining down its node's -Z.
#[derive(Clone, Debug)]
pub struct Light {
    pub name: String,
    pub node: usize,
    pub kind: LightKind,
    /// Colour times intensity: lux for a directional light, candela for the others.
    pub intensity: Vec3,
    pub range: Option<f32>,
}

/// An image with its mipmaps. One that is read both as colour and as data appears twice, and one
/// whose alpha cuts shapes out appears once more for each cutoff, with mipmaps that keep their coverage and colour.
#[derive(Clone, Debug)]
pub struct Image {
    pub name: String,
    pub width: u32,
    pub height: u32,
    /// The colour channels are sRGB-encoded.
    pub srgb: bool,
    /// RGBA8 texels from full size down to 1x1; each side halves, rounding down.
    pub levels: Arc<Vec<Vec<u8>>>,
    /// The same image in compressed form, which the rasteriser uses in place of `levels` if the adapter can.
    pub basis: Option<super::Basis>,
}

/// An equirectangular sky in cd/m², top row first.
#[derive(Clone, Debug)]
pub struct Environment {
    pub width: u32,
    pub height: u32,
    pub texels: Vec<[f32; 3]>,
}
