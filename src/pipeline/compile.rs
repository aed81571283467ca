//! Completes a pass's WGSL with the declarations of what it binds, and checks that the device can run it.

use wgpu::{BindingType, TextureSampleType, naga};

use super::{
    PipelineError,
    buffers::{Origin, input_variable, output_variable},
    definition::Definition,
    error::read_text,
    parameters,
    schema::{File, Pass},
};
use crate::gpu::{Gpu, Linked, Pipelines, is_filterable};

/// The path under which the renderer knows a pass's shader.
pub fn shader_path(definition: &Definition, index: usize) -> String {
    format!("pipeline/loaded/{}/{index}", definition.name)
}

pub fn compile(
    definition: &Definition,
    index: usize,
    gpu: &Gpu,
    pipelines: &mut Pipelines,
) -> Result<(), PipelineError> {
    let (document, pass) = (&definition.document, &definition.file.passes[index]);
    let path = document.beside(pass.shader.get_ref());
    let failed = |cause: String| document.error(&pass.shader, format_args!("{}: {cause}", path.display()));
    let text = read_text(&path).map_err(|error| failed(error.to_string()))?;
    // The declarations go last, so that the lines of the user's text keep their numbers. wesl reads no byte order mark.
    let source = format!("{}\n{}", text.trim_start_matches('\u{feff}').trim_end(), declarations(definition, pass));
    let linked = pipelines
        .add_shader_file(&shader_path(definition, index), path.display().to_string(), source)
        .map_err(|error| PipelineError::Shader(error.cause))?;
    check_entry_point(&linked.module, &gpu.device.limits()).map_err(failed)?;
    check_bindings(&linked, &definition.file, pass, &gpu.device).map_err(failed)
}

fn declarations(definition: &Definition, pass: &Pass) -> String {
    let inputs = pass.reads.iter().map(|name| format!("var {}: texture_2d<f32>;\n", input_variable(name.get_ref())));
    let outputs = pass.writes.get_ref().iter().map(|name| {
        let format = format!("{:?}", definition.file.format(name.get_ref(), pass.at)).to_lowercase();
        format!("var {}: texture_storage_2d<{format}, write>;\n", output_variable(name.get_ref()))
    });
    let all: String = inputs.chain(outputs).chain([parameters::wgsl(&definition.parameters)]).collect();
    all.replace('\n', " ")
}

fn check_entry_point(module: &naga::Module, limits: &wgpu::Limits) -> Result<(), String> {
    let [naga::EntryPoint { stage: naga::ShaderStage::Compute, workgroup_size, .. }] = &module.entry_points[..] else {
        return Err("it must have one entry point, a @compute one".into());
    };
    if !module.overrides.is_empty() {
        return Err("it has an `override`; use a `const` or a parameter".into());
    }
    let most =
        [limits.max_compute_workgroup_size_x, limits.max_compute_workgroup_size_y, limits.max_compute_workgroup_size_z];
    let threads: u64 = workgroup_size.iter().copied().map(u64::from).product();
    if workgroup_size.iter().zip(most).any(|(&side, most)| side > most)
        || threads > limits.max_compute_invocations_per_workgroup.into()
    {
        return Err(format!("its workgroup size {workgroup_size:?} is beyond this adapter's limits"));
    }
    let shared = module.global_variables.iter().filter(|(_, each)| each.space == naga::AddressSpace::WorkGroup);
    let bytes: u64 = shared.map(|(_, each)| u64::from(module.types[each.ty].inner.size(module.to_ctx()))).sum();
    let most = limits.max_compute_workgroup_storage_size;
    if bytes > most.into() {
        return Err(format!("its {bytes} bytes of workgroup memory are beyond this adapter's limit of {most}"));
    }
    Ok(())
}

fn check_bindings(linked: &Linked, file: &File, pass: &Pass, device: &wgpu::Device) -> Result<(), String> {
    if linked.module.global_variables.iter().any(|(_, each)| each.binding.is_some_and(|binding| binding.group != 0)) {
        return Err("it has a @group; the pass's `reads` and `writes` declare its bindings".into());
    }
    let (limits, writes) = (device.limits(), pass.writes.get_ref());
    let most = (limits.max_sampled_textures_per_shader_stage, limits.max_storage_textures_per_shader_stage);
    if pass.reads.len() > most.0 as usize || writes.len() > most.1 as usize {
        return Err(format!("on this adapter a pass can read {} buffers and write {}", most.0, most.1));
    }
    let uses = |variable: String| linked.bindings.iter().any(|binding| binding.name == variable);
    if let Some(name) = writes.iter().find(|name| !uses(output_variable(name.get_ref()))) {
        return Err(format!("it never stores to `{}`", output_variable(name.get_ref())));
    }
    for binding in linked.bindings.iter().filter(|binding| binding.sampler.is_none()) {
        let name = &binding.name;
        let read = pass.reads.iter().find(|read| input_variable(read.get_ref()) == *name);
        let known = match binding.entry.ty {
            BindingType::Texture { sample_type: TextureSampleType::Float { filterable: true }, .. }
                if read.is_some_and(|read| !can_filter(file, read.get_ref(), device.features())) =>
            {
                return Err(format!("`{name}` cannot be filtered; use textureLoad or point_sampler"));
            }
            BindingType::Buffer { ty: wgpu::BufferBindingType::Uniform, .. } => {
                super::buffers::UNIFORMS.contains(&&**name)
            }
            _ => read.is_some() || writes.iter().any(|written| output_variable(written.get_ref()) == *name),
        };
        if !known {
            return Err(format!(
                "it uses the unknown buffer `{name}`; the pass's `reads` and `writes` declare its bindings"
            ));
        }
    }
    Ok(())
}

fn can_filter(file: &File, name: &str, features: wgpu::Features) -> bool {
    match file.origin(name) {
        Some(Origin::Own) => is_filterable(file.buffers[name].format.into(), features),
        Some(Origin::Previous(own)) => can_filter(file, own, features),
        _ => name != "depth",
    }
}
