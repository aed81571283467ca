//! glTF 2.0 to an [`Asset`]. Only what the chosen scene uses is decoded.

mod accessor;
mod animation;
mod buffers;
mod camera;
mod container;
mod document;
mod draco;
mod extensions;
mod images;
mod instancing;
mod layers;
mod light;
mod material;
mod mesh;
mod meshopt;
mod mikktspace;
mod nodes;
mod numbering;
mod pointers;
mod primitive;
mod repair;
mod shading_frames;
mod skin;
mod texture;
mod topology;
mod transform;
mod tree;

use std::path::Path;

use super::error::{AssetError, Context, Result};
use super::{Asset, files};
use document::Document;
use material::Materials;
use nodes::Nodes;
pub use pointers::Pointers;

/// Choices that change what is loaded.
#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    /// A scene's name or index. Without one: the file's default scene, else its first, else all of its nodes.
    pub scene: Option<String>,
}

/// Loads a `.gltf` or `.glb` file, whatever its name ends in.
pub fn load(path: &Path, options: &LoadOptions) -> Result<Asset, AssetError> {
    files::read(path, u64::MAX).and_then(|bytes| load_bytes(&bytes, path.parent(), options)).at(path.display())
}

/// Loads a file's bytes. Its URIs are relative to `folder`; without one, no file is read.
pub fn load_bytes(bytes: &[u8], folder: Option<&Path>, options: &LoadOptions) -> Result<Asset, AssetError> {
    let container = container::parse(bytes)?;
    let document = Document::new(&container, bytes.len(), folder)?;
    extensions::check(&document)?;

    let nodes = Nodes::read(&document, options.scene.as_deref())?;
    let mut materials = Materials::default();
    let plans = mesh::plan(&document, nodes.meshes.keys(), &mut materials)?;
    let encoded = images::fetch(&document, materials.images.keys())?;
    let (cameras, lights) = (camera::read(&document, &nodes)?, light::read(&document, &nodes)?);
    let mut pointers = pointers::Builder::new(materials.sources(), &cameras, &lights);
    let animations = animation::read(&document, &nodes, &mut pointers)?;
    let (meshes, images) = rayon::join(|| mesh::decode(&document, &plans), || images::decode(&document, encoded));
    let (materials, images) = materials.finish(images);

    let mut asset = Asset {
        meshes: meshes?,
        materials,
        images,
        animations,
        skins: skin::read(&document, &nodes)?,
        pointers: pointers.finish(),
        cameras: cameras.into_iter().map(|(_, camera)| camera).collect(),
        lights: lights.into_iter().map(|(_, light)| light).collect(),
        variants: material::variants(document.root).iter().map(|variant| variant.name.clone()).collect(),
        nodes: nodes.list,
        files: document.files.clone(),
        warnings: Vec::new(),
    };
    skin::check_joints(&asset)?;
    transform::check_world(&asset)?;
    if asset.meshes.iter().all(|mesh| mesh.primitives.is_empty()) {
        document.warn("the scene has no geometry");
    }
    asset.warnings = document.into_warnings();
    Ok(asset)
}
