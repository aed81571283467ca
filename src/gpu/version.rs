//! All that differs between the major versions of wgpu.

/// A value that wgpu 27 takes as it is, and wgpu 30 as an option.
#[cfg(feature = "wgpu-27")]
type Given<T> = T;
#[cfg(not(feature = "wgpu-27"))]
type Given<T> = Option<T>;

pub(crate) fn given<T>(value: T) -> Given<T> {
    cfg_select! {
        feature = "wgpu-27" => value,
        _ => Some(value),
    }
}

pub(crate) type MipFilter = cfg_select! {
    feature = "wgpu-27" => wgpu::FilterMode,
    _ => wgpu::MipmapFilterMode,
};

/// The most bytes that a shader can read of one storage buffer.
pub(crate) fn binding_limit(limits: &wgpu::Limits) -> u64 {
    let bound = cfg_select! {
        feature = "wgpu-27" => u64::from(limits.max_storage_buffer_binding_size),
        _ => limits.max_storage_buffer_binding_size,
    };
    bound.min(limits.max_buffer_size)
}

/// An instance that honours wgpu's environment variables.
pub(super) fn instance() -> wgpu::Instance {
    cfg_select! {
        feature = "wgpu-27" => wgpu::Instance::new(&wgpu::InstanceDescriptor::from_env_or_default()),
        _ => wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env()),
    }
}

pub(super) fn adapters(instance: &wgpu::Instance) -> Vec<wgpu::Adapter> {
    cfg_select! {
        // A browser keeps its list to itself.
        target_family = "wasm" => {
            _ = instance;
            Vec::new()
        }
        feature = "wgpu-27" => instance.enumerate_adapters(wgpu::Backends::all()),
        _ => pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all())),
    }
}

/// The bytes of a buffer that is mapped for reading.
pub(super) fn mapped(buffer: &wgpu::Buffer) -> Option<wgpu::BufferView> {
    cfg_select! {
        feature = "wgpu-27" => Some(buffer.get_mapped_range(..)),
        _ => buffer.get_mapped_range(..).ok(),
    }
}

/// Fills the start of a buffer that is mapped for writing. It is not mapped once the device is lost.
pub(super) fn write_mapped(buffer: &wgpu::Buffer, bytes: &[u8]) {
    let view = buffer.get_mapped_range_mut(..bytes.len() as u64);
    let view = cfg_select! {
        feature = "wgpu-27" => Some(view),
        _ => view.ok(),
    };
    if let Some(mut view) = view {
        view.copy_from_slice(bytes);
    }
}

/// A render pipeline with one sample and one view.
pub(super) fn render_pipeline<'a>(
    label: wgpu::Label<'a>,
    layout: &'a wgpu::PipelineLayout,
    vertex: wgpu::VertexState<'a>,
) -> wgpu::RenderPipelineDescriptor<'a> {
    wgpu::RenderPipelineDescriptor {
        label,
        layout: Some(layout),
        vertex,
        fragment: None,
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        #[cfg(feature = "wgpu-27")]
        multiview: None,
        #[cfg(not(feature = "wgpu-27"))]
        multiview_mask: None,
        cache: None,
    }
}

/// Queues a write of `size` bytes that `fill` gives. wgpu 30 lends no plain slice of its staging memory.
#[cfg(feature = "world")]
pub(crate) fn write_with(queue: &wgpu::Queue, buffer: &wgpu::Buffer, at: u64, size: u64, fill: impl FnOnce(&mut [u8])) {
    cfg_select! {
        feature = "wgpu-27" => {
            let staged = wgpu::BufferSize::new(size).and_then(|size| queue.write_buffer_with(buffer, at, size));
            if let Some(mut staged) = staged {
                fill(&mut staged);
            }
        }
        _ => {
            let mut bytes = vec![0; size as usize];
            fill(&mut bytes);
            queue.write_buffer(buffer, at, &bytes);
        }
    }
}
