//! A small deferred renderer in plain wgpu, which stands for your engine. It knows nothing of GI.

#![allow(dead_code, reason = "each example uses a part of it")]

use std::error::Error;

use wgpu::{TextureFormat, TextureUsages, util::DeviceExt};
use wgpu_ssgi::{
    glam::{Mat4, Vec3, Vec4, camera::rh},
    gpu::Readback,
    wgpu,
};

pub const LAMP: Vec3 = Vec3::new(0.2, 2.7, -0.9);
pub const LAMP_CANDELA: f32 = 9.0;
const WHITE: [f32; 3] = [0.8; 3];
pub const BLOCKS: [Block; 6] = [
    Block::matte([-2.0, -0.1, -2.0], [2.0, 0.0, 2.0], WHITE),
    Block::matte([-2.0, 0.0, -2.1], [2.0, 3.0, -2.0], WHITE),
    Block::matte([-2.1, 0.0, -2.0], [-2.0, 3.0, 2.0], [0.8, 0.08, 0.06]),
    Block::matte([2.0, 0.0, -2.0], [2.1, 3.0, 2.0], [0.1, 0.7, 0.15]),
    Block::matte([-1.4, 0.0, -1.2], [-0.5, 1.7, -0.3], WHITE),
    Block { roughness: 0.35, metallic: 1.0, ..Block::matte([0.5, 0.0, -0.5], [1.3, 0.8, 0.3], [1.0, 0.8, 0.4]) },
];
/// Every block is this cube, scaled and moved.
pub const CUBE_CORNERS: [[f32; 3]; 8] =
    [[0., 0., 0.], [1., 0., 0.], [0., 1., 0.], [1., 1., 0.], [0., 0., 1.], [1., 0., 1.], [0., 1., 1.], [1., 1., 1.]];
pub const CUBE_FACES: [[u32; 6]; 6] = [
    [0, 4, 6, 0, 6, 2],
    [1, 3, 7, 1, 7, 5],
    [0, 1, 5, 0, 5, 4],
    [2, 6, 7, 2, 7, 3],
    [0, 2, 3, 0, 3, 1],
    [4, 5, 7, 4, 7, 6],
];

pub struct Block {
    low: [f32; 3],
    high: [f32; 3],
    pub color: [f32; 3],
    pub roughness: f32,
    pub metallic: f32,
}

impl Block {
    const fn matte(low: [f32; 3], high: [f32; 3], color: [f32; 3]) -> Self {
        Self { low, high, color, roughness: 0.9, metallic: 0.0 }
    }

    pub fn matrix(&self) -> [f32; 16] {
        let (low, high) = (Vec3::from(self.low), Vec3::from(self.high));
        (Mat4::from_translation(low) * Mat4::from_scale(high - low)).to_cols_array()
    }

    /// As `room.wgsl` has it.
    fn floats(&self) -> Vec<f32> {
        [&self.low[..], &[self.roughness], &self.high, &[self.metallic], &self.color, &[0.0]].concat()
    }
}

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
        let camera = (self.clip_from_view * self.view_from_world).to_cols_array();
        let floats =
            camera.into_iter().chain(LAMP.extend(LAMP_CANDELA).to_array()).chain(BLOCKS.iter().flat_map(Block::floats));
        let uniform = self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: &floats.flat_map(f32::to_ne_bytes).collect::<Vec<_>>(),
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
        pass.draw(0..CUBE_FACES.as_flattened().len() as u32, 0..BLOCKS.len() as u32);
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
