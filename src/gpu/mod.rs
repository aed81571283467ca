//! The device, and what turns shader files into pipelines.

mod device;
mod layout;
mod locate;
mod numbering;
mod pipeline;
mod readback;
mod reflect;
mod shaders;
mod timer;
mod upload;
mod version;
mod wording;

pub use device::{Gpu, GpuError, GpuOptions};
pub use layout::{Field, FieldInfo, GpuStruct, Scalar, pack, write_field};
pub(crate) use pipeline::{Pipeline, Program};
pub use pipeline::{PipelineKey, Pipelines, RasterState};
pub use readback::{Pixels, Readback};
pub use reflect::Linked;
pub(crate) use reflect::{Binding, SamplerKind, is_filterable};
pub use shaders::{ShaderError, Shaders};
pub(crate) use timer::Timer;
pub use timer::{FrameTiming, PassTiming};
pub(crate) use upload::Uploader;
pub(crate) use version::{MipFilter, given};
