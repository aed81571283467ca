//! How long the path tracer may hold up the window.

use crate::gpu::Gpu;

pub fn is_software(gpu: &Gpu) -> bool {
    gpu.adapter.get_info().device_type == wgpu::DeviceType::Cpu
}

/// The GPU time that `reference` may take of each frame.
pub fn trace_budget_ms(gpu: &Gpu) -> f64 {
    if is_software(gpu) { 100.0 } else { 16.0 }
}
