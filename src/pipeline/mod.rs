//! Pipelines from files: WGSL compute passes that join the frame with no Rust. `docs/pipelines.md` is their manual.
//!
//! ```no_run
//! use wgpu_ssgi::{cvar::Value, gpu::Gpu, pipeline::Source, renderer::Renderer};
//!
//! let mut renderer = Renderer::new(&Gpu::new(&Default::default())?);
//! renderer.load_pipeline("examples/pipelines/fog.toml".as_ref())?;
//! let cellar = Source { priority: 1, overrides: vec![("density".into(), Value::Float(0.4))], ..Default::default() };
//! let cellar = renderer.activate_pipeline("fog", cellar)?;
//! cellar.set_weight(0.5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod buffers;
mod compile;
mod definition;
mod error;
mod files;
mod images;
mod mask;
mod parameters;
mod requires;
mod run;
mod schema;
mod source;

use std::path::{Path, PathBuf};

pub use error::PipelineError;
pub(crate) use files::PipelineFiles;
pub(crate) use run::FrameContext;
pub use source::{Source, SourceHandle};

use crate::cvar::Settings;

/// The kind of file that an export asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageFormat {
    Png,
    Exr,
}

/// A buffer that a pipeline exports as an image.
#[derive(Clone, Debug)]
pub struct ImageExport {
    /// `PIPELINE.BUFFER`.
    pub name: String,
    pub format: ImageFormat,
    pub texture: wgpu::Texture,
}

/// A pipeline's name, which its variables and buffers begin with: its file's stem in lower case, with `_` in place of
/// spaces and ASCII punctuation.
///
/// ```
/// assert_eq!(wgpu_ssgi::pipeline::name_of("looks/Height-Fog.toml".as_ref()), "height_fog");
/// assert_eq!(wgpu_ssgi::pipeline::name_of("Туман 2.toml".as_ref()), "туман_2");
/// ```
pub fn name_of(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    stem.to_lowercase()
        .replace(|sign: char| sign.is_ascii_punctuation() || sign.is_whitespace() || sign.is_control(), "_")
}

/// The file at `path`, and the shaders and images that it names if it is a sound pipeline.
pub fn files_read(path: &Path) -> Vec<PathBuf> {
    let mut files = vec![path.to_owned()];
    if let Ok(definition::Definition { document, file, .. }) = definition::Definition::read(path) {
        files.extend(file.passes.iter().map(|pass| document.beside(pass.shader.get_ref())));
        let images = file.images.values().map(|image| images::files(&document.beside(image.path.get_ref())));
        files.extend(images.flatten().flatten());
    }
    files
}

/// Declares a pipeline's console variables, without a GPU. A renderer does that for each view that it renders; this
/// lets them be set before the first frame.
pub fn declare_variables(path: &Path, settings: &mut Settings) -> Result<(), PipelineError> {
    definition::Definition::read(path)?.declare_variables(settings);
    Ok(())
}
