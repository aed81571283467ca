//! Records a declared frame into the caller's encoder.

use std::sync::{Arc, Weak};

use super::{
    Command, Graph, GraphError, MemoryUse,
    bind::{Resolved, view},
    memory::{Allocation, Export},
    pass::{Declaration, Target, Work},
    plan::Plan,
    resource::{Object, Source},
};
use crate::gpu::{PassTiming, Pipeline, Pipelines, Program, SamplerKind, Uploader};

/// What all views of one device share: pipelines, and the pool of transient resources.
#[derive(Debug)]
pub struct Executor {
    pub pipelines: Pipelines,
    device: wgpu::Device,
    queue: wgpu::Queue,
    samplers: [wgpu::Sampler; SamplerKind::ALL.len()],
    uploader: Uploader,
    pool: Vec<Weak<Allocation>>,
}

/// A pass's pipeline with its bind group.
type Ready = (Arc<Pipeline>, wgpu::BindGroup);

/// A query set, and the index of a pass's first timestamp in it.
type Stamps<'a> = Option<(&'a wgpu::QuerySet, u32)>;

impl Executor {
    /// Passes are timed if the device has `TIMESTAMP_QUERY`.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self {
            pipelines: Pipelines::new(device),
            device: device.clone(),
            queue: queue.clone(),
            samplers: SamplerKind::ALL.map(|kind| kind.create(device)),
            uploader: Uploader::new(),
            pool: Vec::new(),
        }
    }

    /// Records the frame, and neither submits nor waits. After an error no pass is recorded and history is forgotten.
    pub fn execute(&mut self, mut graph: Graph<'_>, encoder: &mut wgpu::CommandEncoder) -> Result<(), GraphError> {
        puffin::profile_function!();
        let result = self.record(&mut graph, encoder);
        match result {
            Ok(()) => graph.memory.end_frame(),
            Err(_) => graph.memory.clear(),
        }
        result
    }

    fn record(&mut self, graph: &mut Graph<'_>, encoder: &mut wgpu::CommandEncoder) -> Result<(), GraphError> {
        graph.clear_lapsed_exports();
        let plan = graph.plan()?;
        let objects = self.allocate(graph, &plan, encoder)?;
        let passes: Vec<&Declaration> = plan.passes.iter().map(|&index| &graph.passes[index]).collect();
        let keys: Vec<_> = passes.iter().flat_map(|pass| &pass.pipelines).collect();
        let mut pipelines = self.pipelines.get_all(&keys)?.into_iter();

        let frame = Resolved { device: &self.device, samplers: &self.samplers, declared: &graph.resources, objects };
        let memory = &mut *graph.memory;
        let mut ready: Vec<Vec<Ready>> = Vec::new();
        for pass in &passes {
            let bind = |pipeline: Arc<Pipeline>| {
                memory.bind_groups.get(&frame, pass, &pipeline).map(|group| (pipeline, group))
            };
            ready.push(pipelines.by_ref().take(pass.pipelines.len()).map(bind).collect::<Result<_, _>>()?);
        }

        let slot = memory.timer.begin(&self.device, passes.len());
        for ((pass, ready), first) in passes.iter().zip(&ready).zip((0..).step_by(2)) {
            let stamps = slot.as_ref().map(|slot| (&slot.queries, first));
            match &pass.work {
                Work::Raster { targets, commands } => {
                    run_commands(&mut begin_raster(encoder, &frame, &pass.label, targets, stamps), commands, ready);
                }
                _ => dispatch(encoder, &frame, pass, &ready[0], stamps),
            }
        }
        if let Some(slot) = slot {
            let untimed =
                |pass: &&Declaration| PassTiming { name: pass.label.clone(), gi: pass.gi, start_ms: 0.0, end_ms: 0.0 };
            memory.timer.end(&self.queue, encoder, slot, passes.iter().map(untimed).collect());
        }
        let export = |(name, id): &(super::Name, usize)| {
            let owned = matches!(frame.declared[*id].source, Source::Kept { .. });
            Some(Export { name: name.clone(), texture: frame.texture(*id)?.clone(), owned })
        };
        memory.exports = graph.exports.iter().filter_map(export).collect();
        Ok(())
    }

    /// Finds or makes the object behind every resource that the plan uses.
    fn allocate(
        &mut self,
        graph: &mut Graph<'_>,
        plan: &Plan,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<Vec<Option<Object>>, GraphError> {
        let memory = &mut *graph.memory;
        memory.uses.clear();
        let mut note = |resource: &super::resource::Declared, pooled| {
            memory.uses.push(MemoryUse {
                name: resource.name.clone(),
                bytes: resource.desc.bytes(),
                gi: resource.gi,
                pooled,
            });
        };

        self.pool.retain(|allocation| allocation.strong_count() > 0);
        let mut free: Vec<_> = self.pool.iter().filter_map(Weak::upgrade).collect();
        let mut pooled = Vec::new();
        for resource in plan.slots.iter().map(|&id| &graph.resources[id]) {
            pooled.push(match free.iter().position(|allocation| allocation.desc == resource.desc) {
                Some(index) => free.remove(index),
                None => {
                    let allocation = Arc::new(Allocation::new(&self.device, &resource.name, resource.desc)?);
                    self.pool.push(Arc::downgrade(&allocation));
                    allocation
                }
            });
            note(resource, true);
        }
        memory.pooled = pooled;

        let uploads = self.uploader.upload(&self.device, encoder, &graph.uploads);
        let mut objects = Vec::with_capacity(graph.resources.len());
        for (resource, slot) in graph.resources.iter().zip(&plan.slot_of) {
            objects.push(match resource.source {
                Source::Transient => slot.map(|slot| memory.pooled[slot].object.clone()),
                Source::Imported(ref object) => Some(object.clone()),
                Source::Upload(offset) => {
                    Some(Object::Buffer { buffer: uploads.clone(), offset, size: resource.desc.bytes() })
                }
                Source::Kept { half } => {
                    let entry = memory.kept.get_mut(&resource.name).expect("declaring a kept resource makes its entry");
                    if entry.halves[half].is_none() {
                        entry.halves[half] = Some(Allocation::new(&self.device, &resource.name, resource.desc)?);
                    }
                    note(resource, false);
                    entry.halves[half].as_ref().map(|allocation| allocation.object.clone())
                }
            });
        }
        Ok(objects)
    }
}

impl Resolved<'_> {
    fn texture(&self, id: usize) -> Option<&wgpu::Texture> {
        if let Some(Object::Texture(texture)) = &self.objects[id] { Some(texture) } else { None }
    }
}

fn dispatch(
    encoder: &mut wgpu::CommandEncoder,
    frame: &Resolved<'_>,
    pass: &Declaration,
    ready: &Ready,
    stamps: Stamps<'_>,
) {
    let Program::Compute { pipeline, workgroup } = &ready.0.program else { return };
    let mut compute = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
        label: Some(&pass.label),
        timestamp_writes: stamps.map(|(query_set, first)| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        }),
    });
    compute.set_pipeline(pipeline);
    compute.set_bind_group(0, &ready.1, &[]);
    match &pass.work {
        Work::Threads(threads) => {
            let groups = (*threads + *workgroup - 1) / *workgroup;
            compute.dispatch_workgroups(groups.x, groups.y, groups.z);
        }
        Work::Indirect(arguments) => {
            if let Some(Object::Buffer { buffer, offset, .. }) = &frame.objects[arguments.id] {
                compute.dispatch_workgroups_indirect(buffer, *offset);
            }
        }
        Work::Raster { .. } => {}
    }
}

fn begin_raster<'e>(
    encoder: &'e mut wgpu::CommandEncoder,
    frame: &Resolved<'_>,
    label: &str,
    targets: &[Target],
    stamps: Stamps<'_>,
) -> wgpu::RenderPass<'e> {
    fn operations<V: Default>(target: &Target) -> wgpu::Operations<V> {
        let load = if target.clear { wgpu::LoadOp::Clear(V::default()) } else { wgpu::LoadOp::Load };
        wgpu::Operations { load, store: wgpu::StoreOp::Store }
    }
    let (depths, colors): (Vec<_>, Vec<_>) = targets
        .iter()
        .filter_map(|target| {
            Some((target, view(frame.texture(target.texture.id)?, target.texture.part, wgpu::TextureViewDimension::D2)))
        })
        .partition(|(target, _)| target.texture.desc.format.has_depth_aspect());
    let colors: Vec<_> = colors
        .iter()
        .map(|(target, view)| {
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: operations(target),
            })
        })
        .collect();
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(label),
        color_attachments: &colors,
        depth_stencil_attachment: depths.first().map(|(target, view)| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(operations(target)),
            stencil_ops: None,
        }),
        timestamp_writes: stamps.map(|(query_set, first)| wgpu::RenderPassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        }),
        occlusion_query_set: None,
    })
}

fn run_commands(pass: &mut wgpu::RenderPass<'_>, commands: &[Command], variants: &[Ready]) {
    for command in commands {
        match command {
            Command::Geometry { vertices, indices } => {
                pass.set_vertex_buffer(0, vertices.slice(..));
                pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
            }
            Command::Viewport { origin, size } => {
                pass.set_viewport(origin.x as f32, origin.y as f32, size.x as f32, size.y as f32, 0.0, 1.0);
                pass.set_scissor_rect(origin.x, origin.y, size.x, size.y);
            }
            Command::Variant(index) => {
                let (pipeline, group) = &variants[*index];
                if let Program::Raster(pipeline) = &pipeline.program {
                    pass.set_pipeline(pipeline);
                    pass.set_bind_group(0, group, &[]);
                }
            }
            Command::Group(group) => pass.set_bind_group(1, group, &[]),
            Command::Draw { indices, base_vertex, instances } => {
                pass.draw_indexed(indices.clone(), *base_vertex, instances.clone());
            }
        }
    }
}
