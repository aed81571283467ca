//! Choosing an adapter and opening its device.

use std::sync::{Arc, OnceLock};

use super::version;

/// Why the GPU cannot be used.
#[derive(Clone, Debug, thiserror::Error)]
pub enum GpuError {
    #[error("no GPU adapter found; install a Vulkan driver (Debian and Ubuntu: mesa-vulkan-drivers and libvulkan1)")]
    NoAdapter,
    #[error("no adapter matches `{wanted}`; found: {found}")]
    NoSuchAdapter { wanted: String, found: String },
    #[error("cannot open {adapter}: {cause}")]
    Open { adapter: String, cause: String },
    #[error("the GPU is out of memory")]
    OutOfMemory,
    #[error("the GPU device was lost: {0}")]
    Lost(String),
    #[error("the GPU refused a command: {0}")]
    Refused(String),
}

/// Which adapter to open, and how.
#[derive(Clone, Debug)]
pub struct GpuOptions {
    /// Part of the adapter's name or back end, in any letter case. `None` prefers a discrete GPU.
    pub adapter: Option<String>,
    /// Stay within WebGPU's default limits, where the adapter offers more.
    pub default_limits: bool,
    /// Time passes, where the adapter can.
    pub timestamps: bool,
}

impl Default for GpuOptions {
    fn default() -> Self {
        Self { adapter: None, default_limits: false, timestamps: true }
    }
}

/// An open device. Clones share it.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub adapter: wgpu::Adapter,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    failure: Arc<OnceLock<GpuError>>,
}

impl Gpu {
    /// Opens a device without a window.
    pub fn new(options: &GpuOptions) -> Result<Self, GpuError> {
        Self::open(&Self::instance(), None, options)
    }

    /// An instance that honours wgpu's environment variables, such as `WGPU_BACKEND`.
    pub fn instance() -> wgpu::Instance {
        version::instance()
    }

    /// Opens a device that can present to `surface`.
    pub fn open(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface<'_>>,
        options: &GpuOptions,
    ) -> Result<Self, GpuError> {
        let mut adapters = version::adapters(instance);
        adapters.retain(|adapter| surface.is_none_or(|surface| adapter.is_surface_supported(surface)));
        pollster::block_on(Self::request(choose(adapters, options.adapter.as_deref())?, options))
    }

    /// Opens the device of a given adapter. A web page must use this, since it can neither list adapters nor block.
    pub async fn request(adapter: wgpu::Adapter, options: &GpuOptions) -> Result<Self, GpuError> {
        let timing = wgpu::Features::TIMESTAMP_QUERY | wgpu::Features::TIMESTAMP_QUERY_INSIDE_PASSES;
        let compression = wgpu::Features::TEXTURE_COMPRESSION_ASTC
            | wgpu::Features::TEXTURE_COMPRESSION_BC
            | wgpu::Features::TEXTURE_COMPRESSION_ETC2;
        let wanted = if options.timestamps { timing | compression } else { compression };
        let request = adapter.request_device(&wgpu::DeviceDescriptor {
            required_features: adapter.features() & wanted,
            required_limits: if options.default_limits { wgpu::Limits::default() } else { adapter.limits() },
            ..Default::default()
        });
        let (device, queue) =
            request.await.map_err(|error| GpuError::Open { adapter: describe(&adapter), cause: error.to_string() })?;

        let gpu = Self::from_device(adapter, device, queue);
        let failure = gpu.failure.clone();
        gpu.device.on_uncaptured_error(Arc::new(move |error| {
            failure.get_or_init(|| match error {
                wgpu::Error::OutOfMemory { .. } => GpuError::OutOfMemory,
                other => GpuError::Refused(other.to_string().split_whitespace().collect::<Vec<_>>().join(" ")),
            });
        }));
        let failure = gpu.failure.clone();
        gpu.device.set_device_lost_callback(move |_, message| {
            failure.get_or_init(|| GpuError::Lost(message));
        });
        Ok(gpu)
    }

    /// Wraps a device that the caller opened. Its errors stay with the caller's own handler.
    pub fn from_device(adapter: wgpu::Adapter, device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self { adapter, device, queue, failure: Arc::default() }
    }

    /// The adapter's name and back end.
    pub fn name(&self) -> String {
        describe(&self.adapter)
    }

    /// The first error that the device raised, if any.
    pub fn check(&self) -> Result<(), GpuError> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// A function that returns that error, and that does not keep the device open.
    pub fn failure_watch(&self) -> impl Fn() -> Option<GpuError> + Send + Sync + use<> {
        let failure = self.failure.clone();
        move || failure.get().cloned()
    }

    /// Blocks until a submission is done, or all of them.
    pub fn wait(&self, submission: Option<wgpu::SubmissionIndex>) -> Result<(), GpuError> {
        self.check()?;
        let done = self.device.poll(wgpu::PollType::Wait { submission_index: submission, timeout: None });
        self.check()?;
        done.map(drop).map_err(|error| GpuError::Lost(error.to_string()))
    }
}

fn describe(adapter: &wgpu::Adapter) -> String {
    let info = adapter.get_info();
    let name = if info.name.is_empty() { "an unnamed adapter" } else { &info.name };
    format!("{name} ({:?})", info.backend)
}

fn choose(mut adapters: Vec<wgpu::Adapter>, wanted: Option<&str>) -> Result<wgpu::Adapter, GpuError> {
    adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
        wgpu::DeviceType::DiscreteGpu => 0,
        wgpu::DeviceType::IntegratedGpu => 1,
        wgpu::DeviceType::VirtualGpu | wgpu::DeviceType::Other => 2,
        wgpu::DeviceType::Cpu => 3,
    });
    if adapters.is_empty() {
        return Err(GpuError::NoAdapter);
    }
    let names: Vec<String> = adapters.iter().map(describe).collect();
    let wanted = wanted.unwrap_or_default();
    match names.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase())) {
        Some(index) => Ok(adapters.swap_remove(index)),
        None => Err(GpuError::NoSuchAdapter { wanted: wanted.into(), found: names.join(", ") }),
    }
}
