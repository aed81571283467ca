//! Builds each shader variant's pipeline once.

use std::{borrow::Cow, sync::Arc};

use foldhash::HashMap;
use glam::UVec3;

use super::{Binding, Linked, ShaderError, Shaders, given, version};

/// The fixed-function state of a raster pipeline.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RasterState {
    pub vertex: Option<wgpu::VertexBufferLayout<'static>>,
    pub primitive: wgpu::PrimitiveState,
    pub colors: Vec<Option<wgpu::ColorTargetState>>,
    pub depth: Option<wgpu::DepthStencilState>,
    /// The layout of bind group 1, which draws set themselves.
    pub draw_layout: Option<wgpu::BindGroupLayout>,
}

/// One variant of a shader.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PipelineKey {
    pub shader: Cow<'static, str>,
    /// The `@if` flags that are on.
    pub features: Vec<&'static str>,
    /// `None` for a compute shader.
    pub raster: Option<RasterState>,
}

#[derive(Debug)]
pub(crate) enum Program {
    Compute { pipeline: wgpu::ComputePipeline, workgroup: UVec3 },
    Raster(wgpu::RenderPipeline),
}

#[derive(Debug)]
pub(crate) struct Pipeline {
    pub program: Program,
    pub layout: wgpu::BindGroupLayout,
    pub bindings: Vec<Binding>,
}

/// The pipelines built so far, and the sources they come from.
#[derive(Debug)]
pub struct Pipelines {
    device: wgpu::Device,
    shaders: Shaders,
    built: HashMap<PipelineKey, Arc<Pipeline>>,
}

impl Pipelines {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        Self { device: device.clone(), shaders: Shaders::default(), built: HashMap::default() }
    }

    /// Takes sources from `shaders` from now on, and rebuilds every pipeline. Added sources stay. If one fails,
    /// nothing changes.
    pub fn set_shaders(&mut self, mut shaders: Shaders) -> Result<(), ShaderError> {
        shaders.inherit(&self.shaders);
        self.built = build_all(&self.device, &shaders, self.built.keys().collect())?.into_iter().collect();
        self.shaders = shaders;
        Ok(())
    }

    /// Adds a shader source for passes to name.
    pub fn add_shader(&mut self, path: &str, source: impl Into<String>) {
        self.shaders.add(path, source);
        self.built.retain(|key, _| key.shader != path);
    }

    /// Adds a source that came from `file`, and links it now, so that its errors come before any frame.
    pub fn add_shader_file(&mut self, path: &str, file: String, source: String) -> Result<Linked, ShaderError> {
        self.shaders.add_file(path, file, source);
        self.built.retain(|key, _| key.shader != path);
        self.shaders.link(path, &[])
    }

    /// Every variant built so far.
    pub fn keys(&self) -> impl Iterator<Item = &PipelineKey> {
        self.built.keys()
    }

    /// The pipeline of each key. Those not yet built are built side by side.
    pub(crate) fn get_all(&mut self, keys: &[&PipelineKey]) -> Result<Vec<Arc<Pipeline>>, ShaderError> {
        if let Some(all) = keys.iter().map(|&key| self.built.get(key).cloned()).collect() {
            return Ok(all);
        }
        let missing = keys.iter().copied().filter(|&key| !self.built.contains_key(key)).collect();
        self.built.extend(build_all(&self.device, &self.shaders, missing)?);
        Ok(keys.iter().map(|&key| self.built[key].clone()).collect())
    }
}

fn build_all(
    device: &wgpu::Device,
    shaders: &Shaders,
    keys: std::collections::HashSet<&PipelineKey>,
) -> Result<Vec<(PipelineKey, Arc<Pipeline>)>, ShaderError> {
    puffin::profile_function!();
    let built = crate::task::side_by_side(keys, |key| {
        let linked = shaders.link(&key.shader, &key.features)?;
        let pipeline =
            create(device, key, linked).map_err(|cause| ShaderError { shader: key.shader.to_string(), cause })?;
        Ok((key.clone(), Arc::new(pipeline)))
    });
    built.into_iter().collect()
}

fn create(device: &wgpu::Device, key: &PipelineKey, linked: Linked) -> Result<Pipeline, String> {
    let Linked { module, bindings, is_built_in, .. } = linked;
    let label = Some(&*key.shader);
    let entry_point = |stage| module.entry_points.iter().find(|entry| entry.stage == stage);
    let workgroup = entry_point(wgpu::naga::ShaderStage::Compute).map(|entry| UVec3::from(entry.workgroup_size));
    let has_fragment = entry_point(wgpu::naga::ShaderStage::Fragment).is_some();

    let source = wgpu::ShaderModuleDescriptor { label, source: wgpu::ShaderSource::Naga(Cow::Owned(module)) };
    let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: !is_built_in, ..Default::default() };
    // SAFETY: memory accesses stay checked. What goes is the counter that wgpu adds to every loop in case it never
    // ends, and only from the built-in shaders, whose loops all do.
    let module = unsafe { device.create_shader_module_trusted(source, checks) };

    let entries: Vec<_> = bindings.iter().map(|binding| binding.entry).collect();
    let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
    let draw_layout = key.raster.as_ref().and_then(|raster| raster.draw_layout.as_ref());
    let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label,
        bind_group_layouts: &[Some(&layout), draw_layout].into_iter().flatten().map(given).collect::<Vec<_>>(),
        ..Default::default()
    });
    let options =
        wgpu::PipelineCompilationOptions { zero_initialize_workgroup_memory: !is_built_in, ..Default::default() };

    let program = match &key.raster {
        None => Program::Compute {
            workgroup: workgroup.ok_or("it has no @compute entry point")?,
            pipeline: device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: Some(&pipeline_layout),
                module: &module,
                entry_point: None,
                compilation_options: options,
                cache: None,
            }),
        },
        Some(raster) => {
            let buffers = raster.vertex.clone().map(given);
            let vertex = wgpu::VertexState {
                module: &module,
                entry_point: None,
                compilation_options: options.clone(),
                buffers: buffers.as_slice(),
            };
            Program::Raster(device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                fragment: has_fragment.then_some(wgpu::FragmentState {
                    module: &module,
                    entry_point: None,
                    compilation_options: options,
                    targets: &raster.colors,
                }),
                primitive: raster.primitive,
                depth_stencil: raster.depth.clone(),
                ..version::render_pipeline(label, &pipeline_layout, vertex)
            }))
        }
    };
    Ok(Pipeline { program, layout, bindings })
}
