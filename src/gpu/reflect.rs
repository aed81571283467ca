//! Reads a linked shader's bindings, so that nobody writes a layout or a binding number.

use wgpu::naga::{self, AddressSpace, ImageClass, ScalarKind, TypeInner, valid::ModuleInfo};

use super::{FieldInfo, MipFilter, Scalar, locate::Fault, numbering, wording};

/// The samplers that every shader can name, and that no pass needs to bind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SamplerKind {
    Point,
    Linear,
    /// Linear, wrapping horizontally.
    Panorama,
    Shadow,
}

impl SamplerKind {
    pub const ALL: [Self; 4] = [Self::Point, Self::Linear, Self::Panorama, Self::Shadow];

    fn named(name: &str) -> Option<Self> {
        let names = ["point_sampler", "linear_sampler", "panorama_sampler", "shadow_sampler"];
        names.iter().position(|&known| known == name).map(|index| Self::ALL[index])
    }

    pub fn create(self, device: &wgpu::Device) -> wgpu::Sampler {
        let filter = if self == Self::Point { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear };
        device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: if self == Self::Panorama { wgpu::AddressMode::Repeat } else { Default::default() },
            mag_filter: filter,
            min_filter: filter,
            mipmap_filter: if self == Self::Point { MipFilter::Nearest } else { MipFilter::Linear },
            compare: (self == Self::Shadow).then_some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        })
    }
}

/// Whether a linear sampler can read the format.
pub(crate) fn is_filterable(format: wgpu::TextureFormat, features: wgpu::Features) -> bool {
    format.sample_type(None, Some(features)) == Some(wgpu::TextureSampleType::Float { filterable: true })
}

/// A field of a WGSL struct; `scalar` is `None` for a type that [`Field`](super::Field) does not cover.
#[derive(Clone, Debug)]
struct Member {
    name: String,
    scalar: Option<Scalar>,
    size: usize,
}

/// A resource of bind group 0.
#[derive(Clone, Debug)]
pub(crate) struct Binding {
    pub name: String,
    pub entry: wgpu::BindGroupLayoutEntry,
    pub sampler: Option<SamplerKind>,
    /// The fields of the buffer's struct, or of its array's element.
    members: Vec<Member>,
}

impl Binding {
    /// Compares a Rust struct with its twin in the shader.
    pub fn check_fields(&self, fields: &[FieldInfo]) -> Result<(), String> {
        let name = &self.name;
        for index in 0..fields.len().max(self.members.len()) {
            return Err(match (fields.get(index), self.members.get(index)) {
                (Some(rust), Some(wgsl)) if rust.name != wgsl.name => {
                    format!("`{name}` has the field `{}` in Rust where WGSL has `{}`", rust.name, wgsl.name)
                }
                (Some(rust), Some(wgsl)) if (Some(rust.scalar), rust.size) != (wgsl.scalar, wgsl.size) => {
                    format!("`{name}.{}` has different types in Rust and WGSL", rust.name)
                }
                (Some(rust), None) => format!("`{name}.{}` is missing in WGSL", rust.name),
                (None, Some(wgsl)) => format!("`{name}.{}` is missing in Rust", wgsl.name),
                _ => continue,
            });
        }
        Ok(())
    }
}

/// A validated shader whose resources have binding numbers.
#[derive(Debug)]
pub struct Linked {
    pub module: naga::Module,
    pub info: ModuleInfo,
    pub(crate) bindings: Vec<Binding>,
    /// Every file in it is as the crate has it. Any other shader runs with all of wgpu's checks.
    pub(crate) is_built_in: bool,
}

impl Linked {
    /// Parses WGSL and puts every resource without `@group` into group 0.
    pub(super) fn new(source: &str) -> Result<Self, Fault> {
        let mut module = naga::front::wgsl::parse_str(source)
            .map_err(|error| Fault::new(error.message().into(), error.labels().map(|(span, _)| span)))?;
        numbering::number(&mut module);
        let capabilities = naga::valid::Capabilities::default() | naga::valid::Capabilities::SHADER_FLOAT16_IN_FLOAT32;
        let info = naga::valid::Validator::new(naga::valid::ValidationFlags::all(), capabilities)
            .validate(&module)
            .map_err(|error| {
                Fault::new(wording::invalid(error.as_inner(), &module), error.spans().last().map(|(span, _)| *span))
            })?;
        let bindings = module.global_variables.iter().filter_map(|(handle, _)| {
            let located = |message| Fault::new(message, Some(module.global_variables.get_span(handle)));
            Some(reflect(&module, &info, handle)?.map_err(located))
        });
        let mut bindings = bindings.collect::<Result<_, _>>()?;
        numbering::skip_fourth_uniform(&mut bindings);
        Ok(Self { bindings, module, info, is_built_in: false })
    }
}

/// `None` for a variable that is outside group 0 or that no entry point uses.
fn reflect(
    module: &naga::Module,
    info: &ModuleInfo,
    handle: naga::Handle<naga::GlobalVariable>,
) -> Option<Result<Binding, String>> {
    let variable = &module.global_variables[handle];
    let binding = variable.binding.filter(|binding| binding.group == 0)?.binding;
    let name = variable.name.clone().unwrap_or_default();
    let sampler_of = |variable: &naga::GlobalVariable| variable.name.as_deref().and_then(SamplerKind::named);

    let mut visibility = wgpu::ShaderStages::NONE;
    let mut filterable = false;
    for (index, entry_point) in module.entry_points.iter().enumerate() {
        let uses = info.get_entry_point(index);
        if !uses[handle].is_empty() {
            visibility |= match entry_point.stage {
                naga::ShaderStage::Vertex => wgpu::ShaderStages::VERTEX,
                naga::ShaderStage::Fragment => wgpu::ShaderStages::FRAGMENT,
                _ => wgpu::ShaderStages::COMPUTE,
            };
        }
        filterable |= uses.sampling_set.iter().any(|pair| {
            pair.image == handle && sampler_of(&module.global_variables[pair.sampler]) != Some(SamplerKind::Point)
        });
    }
    if visibility.is_empty() {
        return None;
    }

    let sampler = sampler_of(variable);
    let buffer = |ty| Ok(wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None });
    let ty = match (variable.space, &module.types[variable.ty].inner) {
        (AddressSpace::Uniform, _) => buffer(wgpu::BufferBindingType::Uniform),
        (AddressSpace::Storage { access }, _) => {
            buffer(wgpu::BufferBindingType::Storage { read_only: !access.contains(naga::StorageAccess::STORE) })
        }
        (_, &TypeInner::Image { dim: naga::ImageDimension::D2, arrayed, class }) => {
            texture_type(class, arrayed, filterable)
        }
        (_, TypeInner::Sampler { .. }) => match sampler {
            Some(SamplerKind::Point) => Ok(wgpu::SamplerBindingType::NonFiltering),
            Some(SamplerKind::Shadow) => Ok(wgpu::SamplerBindingType::Comparison),
            Some(_) => Ok(wgpu::SamplerBindingType::Filtering),
            None => Err("is not one of the samplers in common/samplers.wgsl"),
        }
        .map(wgpu::BindingType::Sampler),
        _ => Err("is not a buffer, a 2D texture or a sampler"),
    };
    Some(ty.map_err(|cause| format!("`{name}` {cause}")).map(|ty| Binding {
        entry: wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None },
        members: members(module, variable.ty),
        name,
        sampler,
    }))
}

fn texture_type(class: ImageClass, arrayed: bool, filterable: bool) -> Result<wgpu::BindingType, &'static str> {
    let view_dimension = if arrayed { wgpu::TextureViewDimension::D2Array } else { wgpu::TextureViewDimension::D2 };
    let sampled = |sample_type| Ok(wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: false });
    match class {
        ImageClass::Sampled { kind: ScalarKind::Uint, .. } => sampled(wgpu::TextureSampleType::Uint),
        ImageClass::Sampled { kind: ScalarKind::Sint, .. } => sampled(wgpu::TextureSampleType::Sint),
        ImageClass::Sampled { .. } => sampled(wgpu::TextureSampleType::Float { filterable }),
        ImageClass::Depth { .. } => sampled(wgpu::TextureSampleType::Depth),
        ImageClass::Storage { format, access } => Ok(wgpu::BindingType::StorageTexture {
            access: match (access.contains(naga::StorageAccess::LOAD), access.contains(naga::StorageAccess::STORE)) {
                (true, true) => wgpu::StorageTextureAccess::ReadWrite,
                (true, false) => wgpu::StorageTextureAccess::ReadOnly,
                _ => wgpu::StorageTextureAccess::WriteOnly,
            },
            format: storage_format(format).ok_or("has a storage format that the graph does not support")?,
            view_dimension,
        }),
        ImageClass::External => Err("is an external texture"),
    }
}

fn storage_format(format: naga::StorageFormat) -> Option<wgpu::TextureFormat> {
    macro_rules! same_name {
        ($($name:ident)*) => {
            match format {
                $(naga::StorageFormat::$name => Some(wgpu::TextureFormat::$name),)*
                _ => None,
            }
        };
    }
    same_name!(Rgba8Unorm Rgba8Snorm Rgba16Float R32Float Rg32Float Rgba32Float R32Uint Rg32Uint Rgba32Uint)
}

fn members(module: &naga::Module, ty: naga::Handle<naga::Type>) -> Vec<Member> {
    match &module.types[ty].inner {
        &TypeInner::Array { base, .. } => members(module, base),
        TypeInner::Struct { members, .. } => members
            .iter()
            .map(|member| Member {
                name: member.name.clone().unwrap_or_default(),
                scalar: scalar(module, member.ty),
                size: module.types[member.ty].inner.size(module.to_ctx()) as usize,
            })
            .collect(),
        _ => Vec::new(),
    }
}

fn scalar(module: &naga::Module, ty: naga::Handle<naga::Type>) -> Option<Scalar> {
    match &module.types[ty].inner {
        &TypeInner::Array { base, .. } => scalar(module, base),
        other => match other.scalar_kind()? {
            ScalarKind::Float => Some(Scalar::Float),
            ScalarKind::Uint => Some(Scalar::Uint),
            _ => None,
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::GpuStruct;

    crate::gpu_struct! {
        struct Params {
            gain: f32,
            tint: glam::Vec3,
        }
    }

    fn check(wgsl_fields: &str) -> Result<(), String> {
        let source = format!(
            "struct P {{ {wgsl_fields} }} var<uniform> params: P;
            @compute @workgroup_size(1) fn main() {{ let gain = params.gain; }}"
        );
        Linked::new(&source).unwrap().bindings[0].check_fields(Params::FIELDS)
    }

    #[test]
    fn a_mismatch_with_the_wgsl_twin_names_the_field() {
        assert_eq!(check("gain: f32, tint: vec3f"), Ok(()));
        assert!(check("gain: f32, tint: vec4f").unwrap_err().contains("params.tint"));
        assert!(check("gain: u32, tint: vec3f").unwrap_err().contains("params.gain"));
        assert!(check("gain: f32").unwrap_err().contains("`params.tint` is missing in WGSL"));
        assert!(check("gain: f32, tint: vec3f, more: u32").unwrap_err().contains("`params.more` is missing in Rust"));
        assert!(check("tint: vec3f, gain: f32").unwrap_err().contains("`gain` in Rust where WGSL has `tint`"));
    }
}
