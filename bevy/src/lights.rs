//! Follows Bevy's punctual lights.

use std::f32::consts::PI;

use bevy::{ecs::entity::EntityHashMap, prelude::*, render::Extract};
use wgpu_ssgi::world::{Light, LightId, LightKind};

use crate::mirror::{Mirror, Tracing, or_warn, vector};

/// Each entity's light as it was last given, and its handle unless that was refused.
#[derive(Default)]
pub struct Lights(EntityHashMap<(Light, Option<LightId>)>);

type Kinds = AnyOf<(&'static DirectionalLight, &'static SpotLight, &'static PointLight)>;

pub fn extract(
    all: Extract<Query<(Entity, Kinds, &GlobalTransform, &InheritedVisibility)>>,
    mut tracing: ResMut<Tracing>,
) {
    let Some(Mirror { world, lights: Lights(known), .. }) = &mut tracing.0 else { return };
    let is_gone = |entity| !all.get(entity).is_ok_and(|(.., visible)| visible.get());
    for (entity, (_, id)) in known.extract_if(|&entity, _| is_gone(entity)) {
        id.and_then(|id| or_warn(world.remove_light(id), entity));
    }
    for (entity, kinds, transform, _) in all.iter().filter(|(.., visible)| visible.get()) {
        // Bevy's lamps are in lumens, as if even a spot light shone all round.
        let (kind, color, intensity, range) = match kinds {
            (Some(sun), ..) => (LightKind::Directional, sun.color, sun.illuminance, None),
            (_, Some(spot), _) => {
                let kind = LightKind::Spot { inner: spot.inner_angle, outer: spot.outer_angle };
                (kind, spot.color, spot.intensity / (4.0 * PI), Some(spot.range))
            }
            (.., Some(point)) => (LightKind::Point, point.color, point.intensity / (4.0 * PI), Some(point.range)),
            _ => continue,
        };
        let light = Light {
            kind,
            position: vector(transform.translation()),
            direction: vector(transform.affine().transform_vector3(Vec3::NEG_Z)),
            intensity: vector(color.to_linear().to_vec3() * intensity),
            range,
        };
        let id = match known.get(&entity) {
            Some(&(last, _)) if last == light => continue,
            Some(&(_, Some(id))) => {
                or_warn(world.set_light(id, &light), entity);
                Some(id)
            }
            _ => or_warn(world.add_light(&light), entity),
        };
        known.insert(entity, (light, id));
    }
}
