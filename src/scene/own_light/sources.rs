//! A scene's lamps and emitters at their brightest, as points that light can be summed from.

use std::f32::consts::{PI, TAU};

use glam::{DAffine3, DVec3, Vec3};

use super::obstacles::{Hit, Obstacles};
use crate::{
    asset::{Asset, Light, LightKind, Material, Property, Slot, Workflow},
    scene::{Layout, luminance},
};

/// Of the keys that switch or dim anything, this many are looked at.
const MOST_KEYS: usize = 64;
/// This many points stand for all emitters.
const EMITTER_POINTS: usize = 64;
const SHADOW_RAYS: usize = 4;
/// The surfaces next to this many lamps are looked for.
const MOST_PROBED_LAMPS: usize = 8;

/// The most that each light and material gives at any time of the animation.
pub struct Brightest {
    /// Of no intensity if they are never shown.
    pub lights: Vec<Light>,
    emissive: Vec<Vec3>,
    /// By node.
    never_shown: Vec<bool>,
}

impl Brightest {
    pub fn new(layout: &Layout) -> Self {
        let Asset { materials, lights, cameras, .. } = &layout.asset;
        let (mut materials, mut lights, mut cameras) = (materials.clone(), lights.clone(), cameras.clone());
        let channels = layout.animations().iter().flat_map(|&index| &layout.asset.animations[index].channels);
        let dimmers =
            channels.filter(|channel| matches!(channel.property, Property::Pointer(_) | Property::Visibility));
        let mut times: Vec<f32> = dimmers.flat_map(|channel| &channel.times).copied().chain([0.0]).collect();
        times.sort_by(f32::total_cmp);
        times.dedup();

        let off = |light: &Light| Light { intensity: Vec3::ZERO, ..light.clone() };
        let mut most = Self {
            lights: lights.iter().map(off).collect(),
            emissive: vec![Vec3::ZERO; materials.len()],
            never_shown: vec![true; layout.asset.nodes.len()],
        };
        // An odd step meets both states of a light that blinks.
        for &time in times.iter().step_by((times.len() / MOST_KEYS) | 1).chain(times.last()) {
            let pose = layout.pose_at(time);
            layout.asset.pointers.apply(&[], &pose.values, (&mut materials, &mut lights, &mut cameras));
            let hidden = layout.asset.inherited(pose.hidden);
            let power = |light: &Light| (luminance(light.intensity), light.range.unwrap_or(f32::INFINITY));
            for (most, light) in most.lights.iter_mut().zip(&lights) {
                if !hidden[light.node] && power(light) > power(most) {
                    *most = light.clone();
                }
            }
            most.emissive.iter_mut().zip(&materials).for_each(|(most, material)| *most = most.max(material.emissive));
            most.never_shown.iter_mut().zip(hidden).for_each(|(never, hidden)| *never &= hidden);
        }
        most
    }

    /// The indices of the instances that ever emit.
    fn emitting<'a>(&'a self, layout: &'a Layout) -> impl Iterator<Item = usize> + Clone {
        (0..layout.instances.len()).filter(|&index| {
            let instance = &layout.instances[index];
            self.emissive[instance.material].max_element() > 0.0 && !self.never_shown[instance.node]
        })
    }

    pub fn peak_emission(&self, layout: &Layout) -> f32 {
        self.emitting(layout)
            .map(|index| self.emissive[layout.instances[index].material].max_element())
            .fold(0.0, f32::max)
    }
}

/// A material's emission.
#[derive(Clone, Copy)]
pub struct Glow {
    /// Radiance, over its whole texture.
    pub mean: f32,
    /// It shows without light: most of it glows, or it is unlit.
    pub is_emitter: bool,
    /// It is unlit, or has a texture no brighter than a picture.
    pub is_baked: bool,
}

impl Glow {
    fn new(asset: &Asset, material: &Material, emissive: Vec3) -> Self {
        let texture = material.textures[Slot::Emissive as usize];
        let texel = texture.and_then(|texture| asset.images[texture.image].levels.last()?.first_chunk::<3>());
        let tint = texel.map_or(Vec3::ONE, |rgb| (Vec3::from(rgb.map(f32::from)) / 255.0).powf(2.2));
        let is_unlit = material.workflow == Workflow::Unlit;
        Self {
            mean: luminance(emissive * tint),
            is_emitter: is_unlit || (emissive * tint).max_element() > emissive.max_element() / 2.0,
            is_baked: is_unlit || (texture.is_some() && emissive.max_element() <= 1.0),
        }
    }
}

#[derive(Clone, Copy)]
enum Beam {
    /// With the cosine of its cone's half angle, and its range.
    Lamp { cone: f32, range: f32 },
    /// With the area that it stands for.
    Surface { area: f32, is_two_sided: bool },
}

#[derive(Clone, Copy)]
struct Source {
    place: Vec3,
    direction: Vec3,
    candela: f32,
    beam: Beam,
}

impl Source {
    /// The lux at a point, if nothing is between.
    fn reaching(&self, point: &Hit) -> f32 {
        let (way, distance) = (point.place - self.place).normalize_and_length();
        let facing = way.dot(self.direction);
        let falloff = match self.beam {
            Beam::Lamp { cone, range } => {
                f32::from(facing >= cone) * (1.0 - (distance / range).powi(4)) / distance.powi(2)
            }
            Beam::Surface { area, is_two_sided } => {
                (if is_two_sided { facing.abs() } else { facing }) / (distance.powi(2) + area / PI)
            }
        };
        self.candela * falloff.max(0.0) * (-way.dot(point.normal)).max(0.0)
    }

    /// Whether it is a lamp whose range is more than a small part of the view.
    fn is_lamp_for(&self, point: &Hit) -> bool {
        matches!(self.beam, Beam::Lamp { range, .. } if range > point.distance / 2.0)
    }
}

pub struct Sources {
    /// By material.
    pub glows: Vec<Glow>,
    /// The most lux next to any source.
    pub hottest: f32,
    all: Vec<Source>,
}

impl Sources {
    pub fn new(layout: &Layout, world: &[DAffine3], brightest: &Brightest, obstacles: &Obstacles) -> Self {
        let asset = &layout.asset;
        let glows =
            asset.materials.iter().zip(&brightest.emissive).map(|(material, &most)| Glow::new(asset, material, most));
        let glows: Vec<_> = glows.collect();
        let lamps = brightest.lights.iter().filter(|light| light.kind != LightKind::Directional).map(|light| Source {
            place: (world[light.node].translation - layout.origin()).as_vec3(),
            direction: -world[light.node].matrix3.z_axis.normalize_or(DVec3::Z).as_vec3(),
            candela: luminance(light.intensity),
            beam: Beam::Lamp {
                cone: if let LightKind::Spot { outer, .. } = light.kind { outer.cos() } else { -1.0 },
                range: light.range.unwrap_or(f32::INFINITY),
            },
        });
        let mut all: Vec<_> = lamps.filter(|lamp| lamp.candela > 0.0).collect();
        let beside = all.iter().take(MOST_PROBED_LAMPS).flat_map(|lamp| {
            let ways = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
            ways.filter_map(|way| Some(lamp.candela / obstacles.distance(lamp.place, way, f32::INFINITY)?.powi(2)))
        });
        let hottest = beside.fold(PI * brightest.peak_emission(layout), f32::max);

        let triangles = brightest.emitting(layout).flat_map(|index| {
            let material = layout.instances[index].material;
            let (radiance, is_two_sided) = (glows[material].mean, asset.materials[material].double_sided);
            obstacles.triangles(index, None).map(move |[a, b, c]| {
                let (direction, twice_area) = (b - a).cross(c - a).normalize_and_length();
                let beam = Beam::Surface { area: twice_area / 2.0, is_two_sided };
                Source { place: (a + b + c) / 3.0, direction, candela: radiance * twice_area / 2.0, beam }
            })
        });
        let triangles: Vec<_> = triangles.collect();
        all.extend(
            by_weight(triangles.iter().map(|each| (each, each.candela)), EMITTER_POINTS)
                .map(|(each, candela)| Source { candela, ..*each }),
        );
        Self { glows, hottest, all }
    }

    /// The lumens of all that can light the walls of a room of this radius.
    pub fn flux(&self, radius: f32) -> f32 {
        let solid_angle = |source: &Source| match source.beam {
            Beam::Lamp { cone, range } => TAU * (1.0 - cone) * f32::from(range > radius / 2.0),
            Beam::Surface { is_two_sided, .. } => {
                if is_two_sided {
                    TAU
                } else {
                    PI
                }
            }
        };
        self.all.iter().map(|source| source.candela * solid_angle(source)).sum()
    }

    /// The direct lux at a point: from lamps, and from all else.
    pub fn illuminance(&self, point: &Hit, obstacles: &Obstacles) -> (f32, f32) {
        let from = |lamps: bool| {
            let sources = self.all.iter().filter(|source| source.is_lamp_for(point) == lamps);
            let is_clear = |(source, _): &(&Source, f32)| {
                let (way, distance) = (source.place - point.place).normalize_and_length();
                obstacles.distance(point.place, way, distance * 0.999).is_none()
            };
            let picked = by_weight(sources.map(|source| (source, source.reaching(point))), SHADOW_RAYS);
            picked.filter(is_clear).map(|(_, lux)| lux).sum()
        };
        (from(true), from(false))
    }
}

/// At most `count` of the items, picked evenly by weight, each with the weight that it stands for.
fn by_weight<T>(items: impl Iterator<Item = (T, f32)> + Clone, count: usize) -> impl Iterator<Item = (T, f32)> {
    let items = items.filter(|&(_, weight)| weight > 0.0);
    let step = items.clone().map(|(_, weight)| f64::from(weight)).sum::<f64>() / count as f64;
    let mut passed = 0.5_f64;
    items.filter_map(move |(item, weight)| {
        let before = passed;
        passed += f64::from(weight) / step;
        let picks = passed.floor() - before.floor();
        (picks > 0.0).then_some((item, (picks * step) as f32))
    })
}
