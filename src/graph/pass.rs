//! Declaring a frame's passes.

use std::ops::Range;

use glam::{UVec2, UVec3};

use super::{Buffer, Graph, Name, Resource, Texture};
use crate::gpu::{GpuStruct, PipelineKey, RasterState, given};

/// Room for this many spares most passes from growing their list.
const USUAL_BINDINGS: usize = 16;

/// One step of a raster pass.
#[derive(Clone, Debug)]
pub enum Command {
    /// Sets the vertex buffer and the buffer of 32-bit indices.
    Geometry {
        vertices: wgpu::Buffer,
        indices: wgpu::Buffer,
    },
    Viewport {
        origin: UVec2,
        size: UVec2,
    },
    /// Switches to the variant with this index.
    Variant(usize),
    /// Sets bind group 1.
    Group(wgpu::BindGroup),
    Draw {
        indices: Range<u32>,
        base_vertex: i32,
        instances: Range<u32>,
    },
    /// Draws this many vertices, which the shader places by their index.
    Vertices(u32),
}

/// One pipeline of a raster pass. The formats come from the pass's targets.
#[derive(Clone, Debug, Default)]
pub struct RasterVariant {
    pub features: Vec<&'static str>,
    pub vertex: Option<wgpu::VertexBufferLayout<'static>>,
    pub primitive: wgpu::PrimitiveState,
    pub blend: Option<wgpu::BlendState>,
    /// Test depth without writing it.
    pub keeps_depth: bool,
    /// The layout of bind group 1.
    pub draw_layout: Option<wgpu::BindGroupLayout>,
}

#[derive(Clone, Debug)]
pub(super) struct Use {
    pub name: Name,
    pub resource: Resource,
    pub reads: bool,
    pub writes: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Target {
    pub texture: Texture,
    /// Clear to zero, which is the far plane of reversed depth.
    pub clear: bool,
    /// Takes the place of the variants' own.
    pub blend: Option<wgpu::BlendState>,
}

#[derive(Clone, Debug)]
pub(super) enum Work {
    Threads(UVec3),
    Indirect(Buffer),
    Raster { targets: Vec<Target>, commands: Vec<Command> },
}

#[derive(Clone, Debug)]
pub(super) struct Declaration {
    pub label: Name,
    pub gi: bool,
    pub uses: Vec<Use>,
    pub pipelines: Vec<PipelineKey>,
    pub work: Work,
}

/// A pass being declared. Resources are bound by the names that the shader gives them.
#[must_use = "a pass joins the graph at `dispatch` or `draw`"]
pub struct Pass<'g, 'a, Kind> {
    graph: &'g mut Graph<'a>,
    shader: Name,
    label: Name,
    features: Vec<&'static str>,
    uses: Vec<Use>,
    kind: Kind,
}

/// Marks a [`Pass`] that dispatches a compute shader.
pub struct ComputePass;

/// Marks a [`Pass`] that draws.
pub struct RasterPass(Vec<Target>);

impl<'a> Graph<'a> {
    /// Starts a compute pass. `shader` is its path under `shaders/`, and by default its label.
    pub fn compute(&mut self, shader: impl Into<Name>) -> Pass<'_, 'a, ComputePass> {
        self.pass(shader.into(), ComputePass)
    }

    /// Starts a raster pass, with reversed depth.
    pub fn raster(&mut self, shader: impl Into<Name>) -> Pass<'_, 'a, RasterPass> {
        self.pass(shader.into(), RasterPass(Vec::new()))
    }

    fn pass<Kind>(&mut self, shader: Name, kind: Kind) -> Pass<'_, 'a, Kind> {
        let uses = Vec::with_capacity(USUAL_BINDINGS);
        Pass { graph: self, label: shader.clone(), shader, features: Vec::new(), uses, kind }
    }
}

impl<Kind> Pass<'_, '_, Kind> {
    /// Names the pass in timings and captures.
    pub fn label(self, label: impl Into<Name>) -> Self {
        Self { label: label.into(), ..self }
    }

    /// Sets one of the shader's `@if` flags.
    pub fn feature(mut self, name: &'static str, on: bool) -> Self {
        self.features.extend(on.then_some(name));
        self
    }

    /// Binds a uniform.
    pub fn uniform(self, name: impl Into<Name>, value: impl GpuStruct) -> Self {
        let buffer = self.graph.uniform(&value);
        self.read(name, buffer)
    }

    /// Binds a resource that the pass reads.
    pub fn read(self, name: impl Into<Name>, resource: impl Into<Resource>) -> Self {
        self.using(name.into(), resource.into(), true, false)
    }

    /// Binds a resource if there is one, and sets `feature` to whether there is.
    pub fn read_if(self, feature: &'static str, name: impl Into<Name>, resource: Option<impl Into<Resource>>) -> Self {
        match resource {
            Some(resource) => self.feature(feature, true).read(name, resource),
            None => self,
        }
    }

    /// Binds a resource that the pass writes.
    pub fn write(self, name: impl Into<Name>, resource: impl Into<Resource>) -> Self {
        self.using(name.into(), resource.into(), false, true)
    }

    /// Binds a resource that the pass reads and writes.
    pub fn modify(self, name: impl Into<Name>, resource: impl Into<Resource>) -> Self {
        self.using(name.into(), resource.into(), true, true)
    }

    /// Lets a function bind a group of resources, such as a GBuffer's.
    pub fn with(self, bind: impl FnOnce(Self) -> Self) -> Self {
        bind(self)
    }

    fn using(mut self, name: Name, resource: Resource, reads: bool, writes: bool) -> Self {
        self.uses.push(Use { name, resource, reads, writes });
        self
    }

    fn finish(self, pipelines: Vec<PipelineKey>, work: Work) {
        let gi = self.graph.in_gi;
        self.graph.passes.push(Declaration { label: self.label, gi, uses: self.uses, pipelines, work });
    }
}

impl Pass<'_, '_, ComputePass> {
    /// Runs at least this many threads, in the shader's own workgroup size.
    pub fn dispatch(self, threads: UVec2) {
        self.dispatch_3d(threads.extend(1));
    }

    /// The same in three dimensions.
    pub fn dispatch_3d(self, threads: UVec3) {
        self.run(Work::Threads(threads));
    }

    /// Runs the three workgroup counts at the start of `arguments`.
    pub fn dispatch_indirect(self, arguments: Buffer) {
        self.read("(workgroup counts)", arguments).run(Work::Indirect(arguments));
    }

    fn run(mut self, work: Work) {
        let key =
            PipelineKey { shader: self.shader.clone(), features: std::mem::take(&mut self.features), raster: None };
        self.finish(vec![key], work);
    }
}

impl Pass<'_, '_, RasterPass> {
    /// Adds a colour or depth target that starts at zero.
    pub fn clear(self, texture: Texture) -> Self {
        self.target(Target { texture, clear: true, blend: None })
    }

    /// Adds a colour or depth target that keeps its contents.
    pub fn load(self, texture: Texture) -> Self {
        self.target(Target { texture, clear: false, blend: None })
    }

    /// Has every variant blend into the latest target in this way.
    pub fn blended(mut self, blend: wgpu::BlendState) -> Self {
        self.kind.0.last_mut().into_iter().for_each(|target| target.blend = Some(blend));
        self
    }

    /// Runs `commands`, which switch among `variants`.
    pub fn draw(mut self, variants: Vec<RasterVariant>, commands: Vec<Command>) {
        let targets = std::mem::take(&mut self.kind.0);
        let formats = || targets.iter().map(|target| target.texture.desc.format);
        let key = |variant: RasterVariant| PipelineKey {
            shader: self.shader.clone(),
            features: [self.features.as_slice(), &variant.features].concat(),
            raster: Some(RasterState {
                colors: (targets.iter().zip(formats()))
                    .filter(|(_, format)| !format.has_depth_aspect())
                    .map(|(target, format)| {
                        Some(wgpu::ColorTargetState { blend: target.blend.or(variant.blend), ..format.into() })
                    })
                    .collect(),
                depth: formats().find(|format| format.has_depth_aspect()).map(|format| wgpu::DepthStencilState {
                    format,
                    depth_write_enabled: given(!variant.keeps_depth),
                    depth_compare: given(wgpu::CompareFunction::GreaterEqual),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                vertex: variant.vertex,
                primitive: variant.primitive,
                draw_layout: variant.draw_layout,
            }),
        };
        let pipelines = variants.into_iter().map(key).collect();
        self.finish(pipelines, Work::Raster { targets, commands });
    }

    fn target(mut self, target: Target) -> Self {
        self.kind.0.push(target);
        self.using("(target)".into(), target.texture.into(), !target.clear, true)
    }
}
