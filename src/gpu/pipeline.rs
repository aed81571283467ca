//! Builds each shader variant's pipeline once.

use std::{
    borrow::Cow,
    collections::HashSet,
    fmt,
    sync::{Arc, Mutex, PoisonError},
};

use foldhash::HashMap;
use glam::UVec3;

use super::{Binding, Linked, ShaderError, Shaders, given, version};
use crate::task::{Task, side_by_side};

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

/// How many of the pipelines that a frame lacks are built.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BuildProgress {
    pub built: usize,
    pub total: usize,
}

impl fmt::Display for BuildProgress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "building shaders: {} of {}", self.built, self.total)
    }
}

type Outcome = (PipelineKey, Result<Arc<Pipeline>, ShaderError>);

/// What building needs, on any thread.
#[derive(Clone, Debug)]
struct Builder {
    device: wgpu::Device,
    shaders: Arc<Shaders>,
    progress: Arc<Mutex<BuildProgress>>,
    watcher: fn(BuildProgress),
}

/// The pipelines built so far, and the sources they come from.
#[derive(Debug)]
pub struct Pipelines {
    builder: Builder,
    built: HashMap<PipelineKey, Arc<Pipeline>>,
    in_background: bool,
    building: Option<Task<Vec<Outcome>>>,
    /// The variants that failed in the background. A frame that needs one builds it again, for the error.
    failed: HashSet<PipelineKey>,
}

impl Pipelines {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let builder =
            Builder { device: device.clone(), shaders: Arc::default(), progress: Arc::default(), watcher: |_| {} };
        Self { builder, built: HashMap::default(), in_background: false, building: None, failed: HashSet::new() }
    }

    /// Calls `watcher`, from any thread, when pipelines begin to be built and as each one is done.
    pub fn watch(&mut self, watcher: fn(BuildProgress)) {
        self.builder.watcher = watcher;
    }

    /// From now on a frame does not wait for pipelines that it lacks, but fails with
    /// [`Building`](crate::graph::GraphError::Building) until they are there.
    pub fn build_in_background(&mut self) {
        self.in_background = true;
    }

    /// Takes sources from `shaders` from now on, and rebuilds every pipeline. Added sources stay. If one fails,
    /// nothing changes.
    pub fn set_shaders(&mut self, mut shaders: Shaders) -> Result<(), ShaderError> {
        shaders.inherit(self.shaders());
        let builder = Builder { shaders: shaders.into(), ..self.builder.clone() };
        self.built = builder.build_now(self.built.keys().cloned().collect())?;
        self.builder = builder;
        Ok(())
    }

    /// Adds a shader source for passes to name.
    pub fn add_shader(&mut self, path: &str, source: impl Into<String>) {
        self.shaders().add(path, source);
        self.built.retain(|key, _| key.shader != path);
    }

    /// Adds a source that came from `file`, and links it now, so that its errors come before any frame.
    pub fn add_shader_file(&mut self, path: &str, file: String, source: String) -> Result<Linked, ShaderError> {
        self.shaders().add_file(path, file, source);
        self.built.retain(|key, _| key.shader != path);
        self.builder.shaders.link(path, &[])
    }

    /// Every variant built so far.
    pub fn keys(&self) -> impl Iterator<Item = &PipelineKey> {
        self.built.keys()
    }

    /// The pipeline of each key, or how far the background has come. Those not yet built are built side by side.
    pub(crate) fn get_all(
        &mut self,
        keys: &[&PipelineKey],
    ) -> Result<Result<Vec<Arc<Pipeline>>, BuildProgress>, ShaderError> {
        if self.building.as_ref().is_some_and(Task::is_done) {
            self.finish_building();
        }
        if let Some(all) = keys.iter().map(|&key| self.built.get(key).cloned()).collect() {
            return Ok(Ok(all));
        }
        if self.building.is_none() {
            let missing: HashSet<_> =
                keys.iter().copied().filter(|&key| !self.built.contains_key(key)).cloned().collect();
            if !self.in_background || !missing.is_disjoint(&self.failed) {
                self.built.extend(self.builder.build_now(missing)?);
                return Ok(Ok(keys.iter().map(|&key| self.built[key].clone()).collect()));
            }
            let builder = self.builder.clone();
            builder.begin(missing.len());
            self.building = Some(Task::spawn(move || builder.build(missing)));
        }
        Ok(Err(*self.builder.progress.lock().unwrap_or_else(PoisonError::into_inner)))
    }

    fn finish_building(&mut self) {
        for (key, outcome) in self.building.take().map(Task::wait).unwrap_or_default() {
            match outcome {
                Ok(pipeline) => _ = self.built.insert(key, pipeline),
                Err(_) => _ = self.failed.insert(key),
            }
        }
    }

    /// The sources, once nothing is being built from them.
    fn shaders(&mut self) -> &mut Shaders {
        self.finish_building();
        Arc::get_mut(&mut self.builder.shaders).expect("only a running build shares the sources")
    }
}

impl Builder {
    fn begin(&self, total: usize) {
        self.report(|progress| *progress = BuildProgress { built: 0, total });
    }

    fn report(&self, change: impl FnOnce(&mut BuildProgress)) {
        let mut progress = self.progress.lock().unwrap_or_else(PoisonError::into_inner);
        change(&mut progress);
        (self.watcher)(*progress);
    }

    fn build(&self, keys: HashSet<PipelineKey>) -> Vec<Outcome> {
        puffin::profile_function!();
        side_by_side(keys, |key| {
            let pipeline = self.shaders.link(&key.shader, &key.features).and_then(|linked| {
                create(&self.device, &key, linked)
                    .map_err(|cause| ShaderError { shader: key.shader.to_string(), cause })
            });
            self.report(|progress| progress.built += 1);
            (key, pipeline.map(Arc::new))
        })
    }

    fn build_now(&self, keys: HashSet<PipelineKey>) -> Result<HashMap<PipelineKey, Arc<Pipeline>>, ShaderError> {
        self.begin(keys.len());
        self.build(keys).into_iter().map(|(key, pipeline)| Ok((key, pipeline?))).collect()
    }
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
