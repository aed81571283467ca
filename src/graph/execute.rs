//! Gives a declared frame its memory, pipelines and bind groups.

use std::sync::{Arc, Weak};

use super::{
    Graph, GraphError, MemoryUse,
    bind::Resolved,
    memory::{Allocation, Export},
    pass::Declaration,
    plan::Plan,
    record::{Step, record_steps},
    resource::{Declared, Object, Source},
};
use crate::gpu::{
    FrameTiming, PassTiming, Pipeline, Pipelines, Queries, SamplerKind, Stamped, Uploader, binding_limit,
};

/// What all views of one device share: pipelines, timestamp queries, and the pool of transient resources.
#[derive(Debug)]
pub struct Executor {
    pub pipelines: Pipelines,
    device: wgpu::Device,
    queue: wgpu::Queue,
    samplers: [wgpu::Sampler; SamplerKind::ALL.len()],
    uploader: Uploader,
    queries: Queries,
    pool: Vec<Weak<Allocation>>,
}

impl Executor {
    /// Passes are timed if the device has `TIMESTAMP_QUERY`.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        Self {
            pipelines: Pipelines::new(device),
            device: device.clone(),
            queue: queue.clone(),
            samplers: SamplerKind::ALL.map(|kind| kind.create(device)),
            uploader: Uploader::new(),
            queries: Queries::default(),
            pool: Vec::new(),
        }
    }

    /// Records the frame, and neither submits it nor waits. After an error no pass is recorded and history is
    /// forgotten. On Apple's systems it submits a small command buffer of its own, to read earlier frames' timestamps.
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
        // Pipelines come first: wgpu reports a texture that does not fit in memory, but a driver's compiler aborts.
        let keys: Vec<_> = plan.passes.iter().flat_map(|&index| &graph.passes[index].pipelines).collect();
        let mut pipelines = self.pipelines.get_all(&keys)?.map_err(GraphError::Building)?.into_iter();
        let objects = self.allocate(graph, &plan, encoder)?;
        let passes: Vec<&Declaration> = plan.passes.iter().map(|&index| &graph.passes[index]).collect();

        let frame = Resolved { device: &self.device, samplers: &self.samplers, declared: &graph.resources, objects };
        let memory = &mut *graph.memory;
        let mut steps = Vec::with_capacity(passes.len());
        for &pass in &passes {
            let bind =
                |pipeline: Arc<Pipeline>| memory.bindings.group(&frame, pass, &pipeline).map(|group| (pipeline, group));
            let variants = pipelines.by_ref().take(pass.pipelines.len()).map(bind).collect::<Result<_, _>>()?;
            steps.push(Step { pass, variants, targets: memory.bindings.targets(&frame, pass) });
        }

        let lease = memory.timer.begin(&self.device, &mut self.queries, passes.len());
        let stamps =
            record_steps(encoder, &frame, &steps, lease.as_ref().map(|lease| (&*lease.set, lease.range.start)));
        let (share, listener) = memory.sweep.end_frame(encoder);
        if let Some(lease) = lease {
            let untimed =
                |pass: &&Declaration| PassTiming { name: pass.label.clone(), gi: pass.gi, start_ms: 0.0, end_ms: 0.0 };
            let timing = FrameTiming { passes: passes.iter().map(untimed).collect(), share };
            memory.timer.end(&self.device, &self.queue, encoder, lease, Stamped { timing, stamps, listener });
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
        let mut note = |resource: &Declared, pooled| {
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

        let first_list = graph.uploads.len() as u64;
        graph.uploads.append(&mut graph.lists);
        check_uploads(&graph.resources, graph.uploads.len() as u64, &self.device.limits())?;
        let uploads = self.uploader.upload(&self.device, encoder, &graph.uploads);
        let mut objects = Vec::with_capacity(graph.resources.len());
        for (resource, slot) in graph.resources.iter().zip(&plan.slot_of) {
            let uploaded = |offset| Object::Buffer { buffer: uploads.clone(), offset, size: resource.desc.bytes() };
            objects.push(match resource.source {
                Source::Transient => slot.map(|slot| memory.pooled[slot].object.clone()),
                Source::Imported(ref object) => Some(object.clone()),
                Source::Upload(offset) => Some(uploaded(offset)),
                Source::List(offset) => Some(uploaded(first_list + offset)),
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

/// The lists of what many shadow maps see of many instances can outgrow a buffer.
fn check_uploads(resources: &[Declared], total: u64, limits: &wgpu::Limits) -> Result<(), GraphError> {
    let uploads = resources.iter().filter(|resource| matches!(resource.source, Source::Upload(_) | Source::List(_)));
    let largest = uploads.map(|resource| resource.desc.bytes()).max().unwrap_or(0);
    let sizes = [(largest, binding_limit(limits)), (total, limits.max_buffer_size)];
    sizes.into_iter().find(|(bytes, limit)| bytes > limit).map_or(Ok(()), |(bytes, limit)| {
        Err(GraphError::TooLarge { name: "the frame's lists of draws".into(), size: format!("{bytes} bytes"), limit })
    })
}
