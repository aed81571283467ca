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
mod run;
mod schema;
mod source;

use std::path::Path;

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
/// all but letters and digits.
///
/// ```
/// assert_eq!(wgpu_ssgi::pipeline::name_of("looks/Height-Fog.toml".as_ref()), "height_fog");
/// ```
pub fn name_of(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    stem.to_ascii_lowercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")
}

/// Declares a pipeline's console variables, without a GPU. A renderer does that for each view that it renders; this
/// lets them be set before the first frame.
pub fn declare_variables(path: &Path, settings: &mut Settings) -> Result<(), PipelineError> {
    definition::Definition::read(path)?.declare_variables(settings);
    Ok(())
}
