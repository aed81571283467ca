//! The parts of glTF's JSON that are read, with the specification's defaults. No index here is checked yet.
//!
//! The `gltf` crate's types do not serve: they round node transforms to `f32`, and refuse valid files such as those
//! with an empty scene or an animation channel that targets no node.

use std::collections::BTreeMap;

use serde::Deserialize;

/// Declares JSON objects. A field with `= value` takes that default when it is absent; any other field is required
/// unless it is an `Option`. Objects in `optional` can be absent as a whole, so all their fields have defaults.
macro_rules! objects {
    (optional $($name:ident { $($(#[$meta:meta])* $field:ident: $type:ty $(= $default:expr)?,)* })*) => {$(
        #[derive(Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name { $($(#[$meta])* pub $field: $type,)* }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: objects!(@default $($default)?),)* }
            }
        }
    )*};
    (strict $($name:ident { $($(#[$meta:meta])* $field:ident: $type:ty,)* })*) => {$(
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub struct $name { $($(#[$meta])* pub $field: $type,)* }
    )*};
    (@default) => { Default::default() };
    (@default $default:expr) => { $default };
}

/// Attribute names and their accessors.
pub type Attributes = BTreeMap<String, usize>;

objects! { optional
    Root {
        extensions_used: Vec<String>,
        extensions_required: Vec<String>,
        scene: Option<usize>,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<View>,
        buffers: Vec<Buffer>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        images: Vec<Image>,
        samplers: Vec<Sampler>,
        skins: Vec<Skin>,
        animations: Vec<Animation>,
        cameras: Vec<Camera>,
        extensions: RootExtensions,
    }
    RootExtensions {
        #[serde(rename = "KHR_lights_punctual")] lights: Lights,
        #[serde(rename = "KHR_materials_variants")] variants: Variants,
    }
    Lights { lights: Vec<Light>, }
    Light {
        name: String,
        #[serde(rename = "type")] kind: String,
        color: [f32; 3] = [1.0; 3],
        intensity: f32 = 1.0,
        range: Option<f32>,
        spot: Spot,
    }
    Spot { inner_cone_angle: f32, outer_cone_angle: f32 = std::f32::consts::FRAC_PI_4, }
    Variants { variants: Vec<Variant>, }
    Variant { name: String, }
    Scene { name: String, nodes: Vec<usize>, }
    Node {
        name: String,
        children: Vec<usize>,
        matrix: Option<[f64; 16]>,
        translation: [f64; 3],
        rotation: [f64; 4] = [0.0, 0.0, 0.0, 1.0],
        scale: [f64; 3] = [1.0; 3],
        mesh: Option<usize>,
        skin: Option<usize>,
        camera: Option<usize>,
        weights: Option<Vec<f32>>,
        extensions: NodeExtensions,
    }
    NodeExtensions {
        #[serde(rename = "KHR_lights_punctual")] light: NodeLight,
        #[serde(rename = "EXT_mesh_gpu_instancing")] instancing: Instancing,
    }
    NodeLight { light: Option<usize>, }
    Instancing { attributes: Attributes, }
    Camera { name: String, perspective: Option<Perspective>, orthographic: Option<Orthographic>, }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize>, }
    Animation { name: String, channels: Vec<Channel>, samplers: Vec<Keys>, }

    Mesh { primitives: Vec<Primitive>, weights: Vec<f32>, }
    Primitive {
        attributes: Attributes,
        indices: Option<usize>,
        material: Option<usize>,
        mode: u32 = 4,
        targets: Vec<Attributes>,
        extensions: PrimitiveExtensions,
    }
    PrimitiveExtensions {
        #[serde(rename = "KHR_draco_mesh_compression")] draco: Option<Draco>,
        #[serde(rename = "KHR_materials_variants")] variants: Mappings,
    }
    Mappings { mappings: Vec<Mapping>, }
    ViewExtensions {
        #[serde(rename = "KHR_meshopt_compression")] khr_meshopt: Option<Meshopt>,
        #[serde(rename = "EXT_meshopt_compression")] ext_meshopt: Option<Meshopt>,
    }

    Material {
        name: String,
        pbr_metallic_roughness: MetallicRoughness,
        normal_texture: Option<TextureInfo>,
        emissive_texture: Option<TextureInfo>,
        emissive_factor: [f32; 3],
        alpha_mode: String,
        alpha_cutoff: f32 = 0.5,
        double_sided: bool,
        extensions: MaterialExtensions,
    }
    MetallicRoughness {
        base_color_factor: [f32; 4] = [1.0; 4],
        base_color_texture: Option<TextureInfo>,
        metallic_factor: f32 = 1.0,
        roughness_factor: f32 = 1.0,
        metallic_roughness_texture: Option<TextureInfo>,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_unlit")] unlit: Option<serde::de::IgnoredAny>,
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")] specular_glossiness: Option<SpecularGlossiness>,
        #[serde(rename = "KHR_materials_specular")] specular: Specular,
        #[serde(rename = "KHR_materials_ior")] ior: Ior,
        #[serde(rename = "KHR_materials_transmission")] transmission: Transmission,
        #[serde(rename = "KHR_materials_emissive_strength")] emission: Emission,
    }
    SpecularGlossiness {
        diffuse_factor: [f32; 4] = [1.0; 4],
        diffuse_texture: Option<TextureInfo>,
        specular_factor: [f32; 3] = [1.0; 3],
        glossiness_factor: f32 = 1.0,
        specular_glossiness_texture: Option<TextureInfo>,
    }
    Specular {
        specular_factor: f32 = 1.0,
        specular_texture: Option<TextureInfo>,
        specular_color_factor: [f32; 3] = [1.0; 3],
        specular_color_texture: Option<TextureInfo>,
    }
    Ior { ior: f32 = 1.5, }
    Transmission { transmission_factor: f32, transmission_texture: Option<TextureInfo>, }
    Emission { emissive_strength: f32 = 1.0, }
    TextureInfoExtensions { #[serde(rename = "KHR_texture_transform")] transform: TextureTransform, }
    TextureTransform { offset: [f32; 2], rotation: f32, scale: [f32; 2] = [1.0; 2], tex_coord: Option<u32>, }
    Texture { source: Option<usize>, sampler: Option<usize>, extensions: TextureExtensions, }
    TextureExtensions {
        #[serde(rename = "KHR_texture_basisu")] basis: TextureSource,
        #[serde(rename = "EXT_texture_webp")] webp: TextureSource,
    }
    TextureSource { source: Option<usize>, }
    Sampler { mag_filter: u32, wrap_s: u32, wrap_t: u32, }
    Image { name: String, uri: Option<String>, buffer_view: Option<usize>, }
}

objects! { strict
    Buffer { uri: Option<String>, byte_length: u64, }
    View {
        buffer: usize,
        #[serde(default)] byte_offset: usize,
        byte_length: usize,
        #[serde(default)] byte_stride: usize,
        #[serde(default)] extensions: ViewExtensions,
    }
    Meshopt {
        buffer: usize,
        #[serde(default)] byte_offset: usize,
        byte_length: usize,
        byte_stride: u16,
        count: u32,
        mode: String,
        filter: Option<String>,
    }
    Accessor {
        buffer_view: Option<usize>,
        #[serde(default)] byte_offset: usize,
        component_type: u32,
        #[serde(default)] normalized: bool,
        count: u32,
        #[serde(rename = "type")] shape: String,
        sparse: Option<Sparse>,
    }
    Sparse { count: u32, indices: SparseIndices, values: SparseValues, }
    SparseIndices { buffer_view: usize, #[serde(default)] byte_offset: usize, component_type: u32, }
    SparseValues { buffer_view: usize, #[serde(default)] byte_offset: usize, }
    Draco { buffer_view: usize, attributes: BTreeMap<String, u32>, }
    Mapping { material: usize, variants: Vec<usize>, }
    TextureInfo {
        index: usize,
        #[serde(default)] tex_coord: u32,
        /// On normal maps only.
        scale: Option<f32>,
        #[serde(default)] extensions: TextureInfoExtensions,
    }
    Perspective { yfov: f32, znear: f32, }
    Orthographic { ymag: f32, znear: f32, zfar: f32, }
    Channel { sampler: usize, target: Target, }
    Target { node: Option<usize>, path: String, }
    Keys { input: usize, output: usize, interpolation: Option<String>, }
}
