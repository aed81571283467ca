//! Records a frame's passes, with their timestamps, into the caller's encoder.

use std::sync::Arc;

use super::{
    Command,
    bind::Resolved,
    pass::{Declaration, Target, Work},
    resource::Object,
};
use crate::gpu::{Pipeline, Program};

/// A pipeline with its bind group.
type Ready = (Arc<Pipeline>, wgpu::BindGroup);

/// A pass with all that it binds.
pub(super) struct Step<'a> {
    pub pass: &'a Declaration,
    pub variants: Vec<Ready>,
    pub targets: Vec<(Target, wgpu::TextureView)>,
}

/// A query set, and the index of a pass's first timestamp in it.
type Stamps<'a> = Option<(&'a wgpu::QuerySet, u32)>;

/// Records the passes in order. Returns each one's first and last timestamp, counted from the first of `queries`.
///
/// Consecutive dispatches share one wgpu pass wherever they can still be timed apart. On an H100 a pass of its own
/// costs each dispatch 0.008 ms.
pub(super) fn record_steps(
    encoder: &mut wgpu::CommandEncoder,
    frame: &Resolved<'_>,
    steps: &[Step<'_>],
    queries: Stamps<'_>,
) -> Vec<[u32; 2]> {
    let can_share =
        queries.is_none() || frame.device.features().contains(wgpu::Features::TIMESTAMP_QUERY_INSIDE_PASSES);
    let computes = |step: &Step<'_>| !matches!(step.pass.work, Work::Raster { .. });
    let mut pairs = Vec::new();
    let mut first = 0;
    for run in steps.chunk_by(|a, b| can_share && computes(a) && computes(b)) {
        let (stamps, step) = (queries.map(|(set, base)| (set, base + first)), &run[0]);
        match &step.pass.work {
            Work::Raster { commands, .. } => {
                run_commands(&mut begin_raster(encoder, step, stamps), commands, &step.variants)
            }
            _ => dispatch_all(encoder, frame, run, stamps),
        }
        let last = first + run.len() as u32;
        pairs.extend((first..last).map(|start| [start, start + 1]));
        first = last + 1;
    }
    pairs
}

fn dispatch_all(encoder: &mut wgpu::CommandEncoder, frame: &Resolved<'_>, run: &[Step<'_>], stamps: Stamps<'_>) {
    let mut compute = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
        label: Some(if let [only] = run { &only.pass.label } else { "compute" }),
        timestamp_writes: stamps.map(|(query_set, first)| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + run.len() as u32),
        }),
    });
    for (index, Step { pass, variants, .. }) in (0..).zip(run) {
        if let Some((queries, first)) = stamps.filter(|_| index > 0) {
            compute.write_timestamp(queries, first + index);
        }
        compute.push_debug_group(&pass.label);
        dispatch(&mut compute, frame, pass, &variants[0]);
        compute.pop_debug_group();
    }
}

fn dispatch(compute: &mut wgpu::ComputePass<'_>, frame: &Resolved<'_>, pass: &Declaration, ready: &Ready) {
    let Program::Compute { pipeline, workgroup } = &ready.0.program else { return };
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
    step: &Step<'_>,
    stamps: Stamps<'_>,
) -> wgpu::RenderPass<'e> {
    fn operations<V: Default>(target: &Target) -> wgpu::Operations<V> {
        let load = if target.clear { wgpu::LoadOp::Clear(V::default()) } else { wgpu::LoadOp::Load };
        wgpu::Operations { load, store: wgpu::StoreOp::Store }
    }
    let (depths, colors): (Vec<_>, Vec<_>) =
        step.targets.iter().partition(|(target, _)| target.texture.desc.format.has_depth_aspect());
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
        label: Some(&step.pass.label),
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
        ..Default::default()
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
            Command::Vertices(count) => pass.draw(0..*count, 0..1),
            Command::Group(group) => pass.set_bind_group(1, group, &[]),
            Command::Draw { indices, base_vertex, instances } => {
                pass.draw_indexed(indices.clone(), *base_vertex, instances.clone());
            }
        }
    }
}
