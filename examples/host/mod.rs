//! A small deferred renderer in plain wgpu, which stands for your engine. It knows nothing of GI.

use std::error::Error;

use wgpu::{TextureFormat, TextureUsages, util::DeviceExt};
use wgpu_ssgi::{
    glam::{Mat4, Vec3, Vec4, camera::rh},
    gpu::Readback,
    wgpu,
};

const BLOCKS: u32 = 6;
const BLOCK_VERTICES: u32 = 36;

pub struct Host {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub view_from_world: Mat4,
    pub clip_from_view: Mat4,
    pub depth: wgpu::Texture,
    pub base_color: wgpu::Texture,
    /// World-space normals, x 0.5 + 0.5.
    pub normal: wgpu::Texture,
    /// Roughness in R and metalness in G.
    pub material: wgpu::Texture,
    pub lit: wgpu::Texture,
}

impl Host {
    /// Opens a device with those of `features` that the adapter has, and draws the room.
    pub fn new([width, height]: [u32; 2], features: wgpu::Features) -> Result<Self, Box<dyn Error>> {
        let instance = wgpu::Instance::new(&wgpu::InstanceDescriptor::from_env_or_default());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
        let descriptor =
            wgpu::DeviceDescriptor { required_features: features & adapter.features(), ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
        let target = |format| {
            device.create_texture(&wgpu::TextureDescriptor {
                label: None,
                size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC,
                view_formats: &[],
            })
        };
        let host = Self {
            view_from_world: rh::view::look_at_mat4(Vec3::new(0.0, 1.7, 3.4), Vec3::new(0.0, 0.9, -1.0), Vec3::Y),
            clip_from_view: rh::proj::directx::perspective(0.8, width as f32 / height as f32, 0.1, 50.0),
            depth: target(TextureFormat::Depth32Float),
            base_color: target(TextureFormat::Rgba8UnormSrgb),
            normal: target(TextureFormat::Rgb10a2Unorm),
            material: target(TextureFormat::Rg8Unorm),
            lit: target(TextureFormat::Rgba16Float),
            device,
            queue,
        };
        host.draw();
        Ok(host)
    }

    fn targets(&self) -> [&wgpu::Texture; 4] {
        [&self.base_color, &self.normal, &self.material, &self.lit]
    }

    fn pipeline(&self) -> wgpu::RenderPipeline {
        let module = &self.device.create_shader_module(wgpu::include_wgsl!("room.wgsl"));
        let targets = &self.targets().map(|texture| Some(texture.format().into()));
        self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets,
            }),
            primitive: Default::default(),
            depth_stencil: Some(wgpu::DepthStencilState {
                format: self.depth.format(),
                depth_write_enabled: true,
                depth_compare: wgpu::CompareFunction::Less,
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            multiview: None,
            cache: None,
        })
    }

    fn draw(&self) {
        let pipeline = self.pipeline();
        let matrix = (self.clip_from_view * self.view_from_world).to_cols_array().map(f32::to_ne_bytes);
        let uniform = self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: matrix.as_flattened(),
            usage: wgpu::BufferUsages::UNIFORM,
        });
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: uniform.as_entire_binding() }],
        });
        let views = self.targets().map(|texture| texture.create_view(&Default::default()));
        let attachment = |view| {
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })
        };

        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &views.each_ref().map(attachment),
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth.create_view(&Default::default()),
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Store }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..BLOCK_VERTICES, 0..BLOCKS);
        drop(pass);
        self.queue.submit([encoder.finish()]);
    }

    /// Waits for the texels of an RGBA texture.
    pub fn read(&self, texture: &wgpu::Texture) -> Result<Vec<Vec4>, Box<dyn Error>> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let readback = Readback::start(&self.device, &mut encoder, texture);
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(readback.pixels().and_then(|pixels| pixels.to_floats()).ok_or("the texture did not come back")?)
    }
}
