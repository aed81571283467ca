//! A scene as plain CPU data. Every index in it is in range and every number is finite.

use glam::{DQuat, DVec3, Mat4, Vec2, Vec3, Vec4};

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

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vertex {
    pub position: Vec3,
    /// Unit length. Zero on lines and points that have none: those are drawn unlit.
    pub normal: Vec3,
    /// Unit direction and handedness. Meaningful only where the material has a normal map or anisotropy.
    pub tangent: Vec4,
    pub uv: [Vec2; 2],
    /// Linear colour and alpha.
    pub color: Vec4,
}

impl Default for Vertex {
    fn default() -> Self {
        Self {
            position: Vec3::ZERO,
            normal: Vec3::ZERO,
            tangent: Vec4::new(1.0, 0.0, 0.0, 1.0),
            uv: [Vec2::ZERO; 2],
            color: Vec4::ONE,
        }
    }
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightKind {
    Directional,
    Point,
    /// Half angles in radians.
    Spot {
        inner: f32,
        outer: f32,
    },
}

/// A material. The default is glTF's.
#[derive(Clone, Debug)]
pub struct Material {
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
    pub textures: [Option<TextureUse>; Slot::COUNT],
}

impl Default for Material {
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
            textures: [None; Slot::COUNT],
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
    pub const COUNT: usize = 19;
}

/// An image as one material slot samples it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TextureUse {
    pub image: usize,
    /// Which of [`Vertex::uv`] to use.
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
    pub levels: Vec<Vec<u8>>,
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
