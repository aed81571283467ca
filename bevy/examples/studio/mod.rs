//! A Bevy app without a window, and a room for it to look at.

use std::sync::mpsc;

use bevy::{
    camera::RenderTarget,
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    light::GlobalAmbientLight,
    prelude::*,
    render::{
        RenderPlugin,
        gpu_readback::{Readback, ReadbackComplete},
        render_resource::{TextureFormat, TextureUsages},
    },
    window::ExitCondition,
};
use bevy_ssgi::{Ssgi, SsgiPlugin};

pub struct Studio {
    pub app: App,
    pub camera: Entity,
    target: Handle<Image>,
}

impl Studio {
    pub fn new(size: UVec2, format: TextureFormat) -> Self {
        let mut app = App::new();
        let plugins = DefaultPlugins
            .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
            .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
            .disable::<bevy::render::pipelined_rendering::PipelinedRenderingPlugin>();
        app.add_plugins((plugins, SsgiPlugin)).insert_resource(GlobalAmbientLight::NONE);
        while app.plugins_state() == bevy::app::PluginsState::Adding {
            bevy::tasks::tick_global_task_pools_on_main_thread();
        }
        app.finish();
        app.cleanup();

        let mut image = Image::new_target_texture(size.x, size.y, format, None);
        image.texture_descriptor.usage |= TextureUsages::COPY_SRC;
        let target = app.world_mut().add_asset(image);
        let place = Transform::from_xyz(0.0, 1.5, 2.8).looking_at(Vec3::new(0.0, 1.2, -1.0), Vec3::Y);
        let camera = (Camera3d::default(), Ssgi::default(), RenderTarget::from(target.clone()), place);
        let camera = app.world_mut().spawn((camera, Tonemapping::None, DebandDither::Disabled)).id();
        Self { app, camera, target }
    }

    pub fn spawn(&mut self, mesh: impl Into<Mesh>, material: StandardMaterial, place: Transform) -> Entity {
        let world = self.app.world_mut();
        let (mesh, material) = (world.add_asset::<Mesh>(mesh.into()), world.add_asset::<StandardMaterial>(material));
        world.spawn((Mesh3d(mesh), MeshMaterial3d(material), place)).id()
    }

    /// A closed room with a red and a green wall. Returns its lamp and its taller block.
    pub fn furnish(&mut self) -> [Entity; 2] {
        let white = [0.7; 3];
        let walls = [
            ([4.2, 0.1, 6.2], [0.0, -0.05, 0.0], white),
            ([4.2, 0.1, 6.2], [0.0, 3.05, 0.0], white),
            ([4.2, 3.2, 0.1], [0.0, 1.5, -3.05], white),
            ([4.2, 3.2, 0.1], [0.0, 1.5, 3.05], white),
            ([0.1, 3.2, 6.2], [-2.05, 1.5, 0.0], [0.7, 0.06, 0.05]),
            ([0.1, 3.2, 6.2], [2.05, 1.5, 0.0], [0.1, 0.55, 0.12]),
        ];
        for (size, centre, color) in walls {
            self.spawn(Cuboid::from_size(size.into()), matte(color), Transform::from_translation(centre.into()));
        }
        let gold = StandardMaterial { metallic: 1.0, perceptual_roughness: 0.25, ..matte([0.95, 0.75, 0.35]) };
        self.spawn(Sphere::new(0.5), gold, Transform::from_xyz(0.9, 0.5, -1.2));
        let place = Transform::from_xyz(-0.8, 0.9, -1.7).with_rotation(Quat::from_rotation_y(0.4));
        let block = self.spawn(Cuboid::new(0.9, 1.8, 0.9), matte(white), place);
        let lamp = PointLight { intensity: 40_000.0, range: 100.0, shadow_maps_enabled: true, ..default() };
        [self.app.world_mut().spawn((lamp, Transform::from_xyz(0.7, 2.2, -0.6))).id(), block]
    }

    pub fn frame(&mut self) {
        self.app.update();
        assert!(self.app.should_exit().is_none(), "Bevy has logged a render error");
    }

    /// Runs some frames, and returns the next picture's bytes.
    pub fn picture(&mut self, frames: u32) -> Vec<u8> {
        (0..frames).for_each(|_| self.frame());
        let (sender, receiver) = mpsc::channel();
        let mut reader = self.app.world_mut().spawn(Readback::texture(self.target.clone()));
        let reader = reader.observe(move |read: On<ReadbackComplete>| _ = sender.send(read.data.clone())).id();
        loop {
            self.frame();
            if let Ok(bytes) = receiver.try_recv() {
                self.app.world_mut().despawn(reader);
                return bytes;
            }
        }
    }
}

pub fn matte(color: [f32; 3]) -> StandardMaterial {
    let base_color = LinearRgba::from_f32_array_no_alpha(color).into();
    StandardMaterial { base_color, perceptual_roughness: 0.9, ..default() }
}
