//! The cameras that have GI, and what they need.

use bevy::{
    camera::Exposure,
    core_pipeline::prepass::{DeferredPrepass, DepthPrepass},
    ecs::entity::EntityHashMap,
    light::{EnvironmentMapLight, GlobalAmbientLight},
    pbr::RenderViewLightProbes,
    prelude::*,
    render::{Extract, sync_world::RenderEntity},
};
use wgpu_ssgi::{embed::GiView, graph::ViewMemory};

use crate::{
    Mode, Ssgi,
    mirror::{Surroundings, Tracing},
};

/// By each camera's entity in the render world.
#[derive(Resource, Default)]
pub struct Cameras(pub EntityHashMap<GiCamera>);

#[derive(Default)]
pub struct GiCamera {
    pub view: GiView,
    /// Of the pass that adds the light to the picture.
    pub adding: ViewMemory,
}

/// A camera without a GBuffer would not show deferred materials, so every one gets it.
pub fn make_deferred(
    mut cameras: Query<(Entity, Has<DeferredPrepass>, &mut Msaa), With<Camera3d>>,
    mut commands: Commands,
) {
    for (entity, is_deferred, mut msaa) in &mut cameras {
        msaa.set_if_neq(Msaa::Off);
        if !is_deferred {
            commands.entity(entity).insert((DeferredPrepass, DepthPrepass));
        }
    }
}

type Lighting = (Option<&'static Exposure>, Option<&'static AmbientLight>, Option<&'static EnvironmentMapLight>);

pub fn extract(
    wanted: Extract<Query<(RenderEntity, &Camera, &Ssgi, Lighting)>>,
    global: Extract<Res<GlobalAmbientLight>>,
    mut cameras: ResMut<Cameras>,
    mut tracing: ResMut<Tracing>,
    mut commands: Commands,
) {
    let active = || wanted.iter().filter(|(_, camera, ..)| camera.is_active);
    for (entity, _) in cameras.0.extract_if(|&entity, _| active().all(|(other, ..)| other != entity)) {
        // Bevy puts back a camera's own in every frame.
        commands.entity(entity).try_remove::<AmbientLight>();
    }
    for (entity, _, ssgi, _) in active() {
        let GiCamera { view, adding } = cameras.0.entry(entity).or_default();
        (view.mode, view.timing) = (ssgi.mode, ssgi.timing);
        adding.set_timing(ssgi.timing);
    }

    let tracing_ones = active().filter(|(_, _, ssgi, _)| matches!(ssgi.mode, Mode::Hybrid(_) | Mode::Reference(_)));
    let first = tracing_ones.min_by_key(|(_, camera, ..)| camera.order);
    tracing.surround(first.map(|(.., (exposure, ambient, environment))| {
        let (color, brightness) = ambient.map_or((global.color, global.brightness), |own| (own.color, own.brightness));
        Surroundings {
            exposure: exposure.copied().unwrap_or_default().exposure(),
            ambient: color.to_linear().to_vec3() * brightness,
            environment: environment.cloned(),
        }
    }));
}

/// Takes away the light that the GI replaces. The main world keeps its settings.
pub fn hide_ambient(world: &mut World) {
    let entities: Vec<_> = world.resource::<Cameras>().0.keys().copied().collect();
    for entity in entities {
        if let Ok(mut camera) = world.get_entity_mut(entity) {
            camera.insert(AmbientLight { brightness: 0.0, ..default() });
            camera.remove::<RenderViewLightProbes<EnvironmentMapLight>>();
        }
    }
}
