//! Dynamic global illumination for Bevy, without ray-tracing hardware.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_ssgi::{Ssgi, SsgiPlugin};
//!
//! App::new()
//!     .add_plugins((DefaultPlugins, SsgiPlugin))
//!     .add_systems(Startup, |mut commands: Commands| _ = commands.spawn((Camera3d::default(), Ssgi::default())))
//!     .run();
//! ```

mod cameras;
mod diagnostics;
mod geometry;
mod instances;
mod lights;
mod materials;
mod mirror;
mod pictures;
mod render;

use bevy::{
    camera::Hdr,
    core_pipeline::{
        Core3d, Core3dSystems,
        core_3d::{main_opaque_pass_3d, main_transparent_pass_3d},
        prepass::{DeferredPrepass, DepthPrepass, MotionVectorPrepass},
    },
    pbr::{DefaultOpaqueRendererMethod, main_transmissive_pass_3d},
    prelude::*,
    render::{Render, RenderApp, RenderSystems},
};
pub use wgpu_ssgi::embed::{HybridSettings, Mode, Quality, ReferenceSettings, ScreenSettings};

/// Gives each camera that has [`Ssgi`] its indirect light. It makes opaque materials deferred, and so turns MSAA off.
#[derive(Clone, Copy, Debug, Default)]
pub struct SsgiPlugin;

/// Lights a camera's picture with bounced light, emitters and the sky, in place of Bevy's ambient light.
///
/// The sky is the ambient light plus the camera's `EnvironmentMapLight`. It now reaches only what can see it.
#[derive(Component, Clone, Copy, Debug)]
#[require(Camera3d, Hdr, DeferredPrepass, DepthPrepass, MotionVectorPrepass)]
pub struct Ssgi {
    pub mode: Mode,
    /// Puts each pass's time in Bevy's diagnostics, under `render/ssgi`.
    pub timing: bool,
}

impl Default for Ssgi {
    fn default() -> Self {
        Self { mode: Mode::hybrid(Quality::Medium), timing: true }
    }
}

/// Keeps a mesh from world rays. Give it to a lamp's bulb, which would else shut the lamp's bounced light in.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct NotTraced;

impl Plugin for SsgiPlugin {
    fn build(&self, app: &mut App) {
        app.insert_resource(DefaultOpaqueRendererMethod::deferred())
            .init_resource::<geometry::KeptMeshes>()
            .add_systems(PostUpdate, cameras::make_deferred.before(bevy::camera::CameraUpdateSystems))
            .add_systems(Last, geometry::keep_meshes);
    }

    // By now the render app exists, whatever the order of the plug-ins.
    fn finish(&self, app: &mut App) {
        let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
        let follow = (pictures::extract, materials::extract, instances::extract, lights::extract).chain();
        let draw = render::render.after(main_opaque_pass_3d).before(main_transmissive_pass_3d);
        render_app
            .init_resource::<cameras::Cameras>()
            .init_resource::<mirror::Tracing>()
            .init_resource::<render::Engine>()
            .add_systems(ExtractSchedule, (diagnostics::report, cameras::extract, follow).chain())
            .add_systems(
                Render,
                (
                    cameras::hide_ambient.after(RenderSystems::ExtractCommands).before(RenderSystems::PrepareAssets),
                    render::prepare.in_set(RenderSystems::PrepareResources),
                ),
            )
            .add_systems(Core3d, draw.before(main_transparent_pass_3d).in_set(Core3dSystems::MainPass));
    }
}
