//! Whether a scene's own lights and emitters light it, which `sky.mode=auto` goes by.
//!
//! A few hundred rays find what the cameras see and how much of that is lit. Every light counts at its brightest and
//! the whole animation is judged at once, so the answer does not change while it plays.

mod obstacles;
mod sources;

use std::f32::consts::{PI, TAU};

use glam::{DAffine3, Vec2, Vec3};
use rayon::prelude::*;

use super::{Camera, Layout, luminance};
use crate::asset::{Lens, LightKind};
use obstacles::Hit;
pub(super) use obstacles::Obstacles;
use sources::{Brightest, Sources};

/// The moments of an animation, the cameras, and the rays of each that are looked at.
const MOMENTS: usize = 3;
const MOST_CAMERAS: usize = 4;
const VIEW_RAYS: usize = 256;
/// Of the points that those rays find, this many at most are lit.
const MOST_POINTS: usize = 64;
const ASPECT: f32 = 16.0 / 9.0;

/// Light is enough if it is this many lux, or else this share of what it is at its source. The share makes the answer
/// the same in any unit of light and of length; the lux, for a small and very bright source.
#[derive(Clone, Copy)]
struct Enough {
    lux: f32,
    share: f32,
}

impl Enough {
    const SUN: Self = Self { lux: 0.01, share: 0.01 };
    const DIRECT: Self = Self { lux: 0.5, share: 0.01 };
    /// Of all the light in a room, spread over its walls.
    const ROOM: Self = Self { lux: 0.003, share: 1e-4 };

    fn is_met(self, lux: f32, at_source: f32) -> bool {
        lux > 0.0 && lux >= self.lux.min(self.share * at_source)
    }
}

/// A place is a room if this share of what is seen has a roof over it, or if walls stop this share of its bounces.
const ROOFED: f32 = 0.4;
const WALLED: f32 = 0.65;
/// In the open, it takes one of these shares of what is seen: under bright lamps, such as a spot light's pool; under any
/// lamps; or under anything, which a screen that lights the table before it does not reach.
const BRIGHTLY_LIT: f32 = 0.04;
const LAMP_LIT: f32 = 0.2;
const ALL_LIT: f32 = 0.7;
const BRIGHT_LUX: f32 = 1.0;

/// What lights a scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum OwnLight {
    Sun,
    /// Point lights, spot lights or emitters.
    Lamps,
    /// Nothing useful. `brightest` is the radiance of its brightest emitter, and added light must bring white to the
    /// radiance `glare` to hold its own beside what there is.
    Wanting {
        brightest: f32,
        glare: f32,
    },
}

#[derive(Debug)]
pub(super) struct Verdict {
    own: OwnLight,
    /// The luminous intensity that each light was taken to have.
    intensities: Vec<f32>,
}

impl Verdict {
    /// Whether a light that the caller turns up calls for judging again.
    pub fn is_outshone_by(&self, light: usize, intensity: Vec3) -> bool {
        matches!(self.own, OwnLight::Wanting { .. }) && luminance(intensity) > 2.0 * self.intensities[light]
    }
}

impl Layout {
    pub(super) fn own_light(&self) -> OwnLight {
        let judge = || {
            let brightest = Brightest::new(self);
            let intensities = brightest.lights.iter().map(|light| luminance(light.intensity)).collect();
            Verdict { own: self.judge_light(&brightest), intensities }
        };
        self.own_light.get_or_init(judge).own
    }

    fn judge_light(&self, brightest: &Brightest) -> OwnLight {
        puffin::profile_function!();
        let shining = || brightest.lights.iter().filter(|light| light.intensity.max_element() > 0.0);
        let suns = shining().filter(|light| light.kind == LightKind::Directional);
        let sun = suns.map(|sun| luminance(sun.intensity)).fold(0.0, f32::max);
        let peak = brightest.peak_emission(self);
        if Enough::SUN.is_met(sun, PI * peak) {
            return OwnLight::Sun;
        }
        let has_lamps = shining().any(|light| light.kind != LightKind::Directional);
        let (mut glare, moments) = (0.0_f32, if self.duration() > 0.0 { MOMENTS } else { 1 });
        for moment in (0..moments).filter(|_| has_lamps || peak > 0.0) {
            let pose = self.pose_at(self.duration() as f32 * moment as f32 / moments as f32);
            let world = self.asset.world_transforms(&pose);
            let obstacles = Obstacles::new(self, &world, &self.asset.inherited(pose.hidden));
            let survey = Survey { sources: Sources::new(self, &world, brightest, &obstacles), obstacles };
            // Without a camera, a file is a model, and emitters are parts of it.
            let may_be_lit = has_lamps || !self.asset.cameras.is_empty();
            for rays in self.view_rays(&world, &survey.obstacles) {
                let seen = survey.look(&rays);
                if may_be_lit && survey.is_lit(&seen) {
                    return if sun > 0.0 { OwnLight::Sun } else { OwnLight::Lamps };
                }
                glare = glare.max(survey.glare(&seen));
            }
        }
        OwnLight::Wanting { brightest: peak, glare }
    }

    /// Origins and directions in render space, for each camera. A file without one is looked at as it is framed, and
    /// from its middle in case it is a room.
    fn view_rays(&self, world: &[DAffine3], obstacles: &Obstacles) -> Vec<Vec<(Vec3, Vec3)>> {
        let through = |camera: Camera| {
            let (eye, rotation) = ((camera.position - self.origin()).as_vec3(), camera.rotation.as_quat());
            let ray = |index| {
                let at = (2.0 * scattered(index, VIEW_RAYS) - 1.0) * Vec2::new(ASPECT, 1.0);
                match camera.lens {
                    Lens::Perspective { y_fov, .. } => {
                        (eye, (rotation * (at * (y_fov / 2.0).tan()).extend(-1.0)).normalize())
                    }
                    Lens::Orthographic { half_height, .. } => {
                        (eye + rotation * (at * half_height).extend(0.0), rotation * Vec3::NEG_Z)
                    }
                }
            };
            (0..VIEW_RAYS).map(ray).collect()
        };
        if self.asset.cameras.is_empty() {
            let around =
                (0..VIEW_RAYS).map(|index| (obstacles.bounds.centre(), on_sphere(scattered(index, VIEW_RAYS))));
            return vec![through(self.camera_around(obstacles.bounds, ASPECT)), around.collect()];
        }
        let cameras = self.asset.cameras.iter().take(MOST_CAMERAS);
        cameras.map(|camera| through(Camera::at_node(&world[camera.node], camera.lens))).collect()
    }
}

/// The scene at one moment.
struct Survey<'a> {
    obstacles: Obstacles<'a>,
    sources: Sources,
}

/// What one camera sees.
struct Seen {
    /// Points that need light to show.
    points: Vec<Hit>,
    /// The mean emitted radiance over all geometry in view.
    emission: f32,
    /// Whether any of that is meant to glow, beyond a texture baked onto a model.
    has_glow: bool,
}

impl Survey<'_> {
    fn look(&self, rays: &[(Vec3, Vec3)]) -> Seen {
        let hits: Vec<Hit> = rays.par_iter().filter_map(|&(from, along)| self.obstacles.seen(from, along)).collect();
        let glow = |hit: &Hit| self.sources.glows[hit.material];
        let points: Vec<_> = hits.iter().filter(|hit| !glow(hit).is_emitter).copied().collect();
        Seen {
            points: points.iter().step_by(points.len().div_ceil(MOST_POINTS).max(1)).copied().collect(),
            emission: hits.iter().map(|hit| glow(hit).mean).sum::<f32>() / hits.len().max(1) as f32,
            has_glow: hits.iter().any(|hit| glow(hit).is_emitter && !glow(hit).is_baked),
        }
    }

    fn is_lit(&self, Seen { points, has_glow, .. }: &Seen) -> bool {
        if points.is_empty() {
            return *has_glow;
        }
        let count = points.len() as f32;
        let bounce = |(index, point): (usize, &Hit)| {
            let along = point.normal + on_sphere(scattered(index * 37 % MOST_POINTS, MOST_POINTS));
            self.obstacles.distance(point.place, along.normalize_or(point.normal), f32::INFINITY)
        };
        let walls: Vec<f32> = points.par_iter().enumerate().filter_map(bounce).collect();
        let is_roofed = |point: &&Hit| self.obstacles.distance(point.place, Vec3::Y, f32::INFINITY).is_some();
        let roofed = points.par_iter().filter(is_roofed).count();
        if roofed as f32 > ROOFED * count || walls.len() as f32 > WALLED * count {
            // A ray crosses a sphere in 4/3 of its radius on average.
            let radius = 0.75 * walls.iter().sum::<f32>() / walls.len() as f32;
            let lux = self.sources.flux(radius) / (4.0 * PI * radius * radius);
            // No daylight would reach into a closed room.
            if walls.len() == points.len() || Enough::ROOM.is_met(lux, self.sources.hottest) {
                return true;
            }
        }
        let lit: Vec<_> = points.par_iter().map(|point| self.sources.illuminance(point, &self.obstacles)).collect();
        let share = |holds: &dyn Fn(f32, f32) -> bool| {
            lit.iter().filter(|&&(lamps, rest)| holds(lamps, rest)).count() as f32 / count
        };
        let is_enough = |lux| Enough::DIRECT.is_met(lux, self.sources.hottest);
        share(&|lamps, _| lamps >= BRIGHT_LUX) >= BRIGHTLY_LIT
            || share(&|lamps, _| is_enough(lamps)) >= LAMP_LIT
            || share(&|lamps, rest| is_enough(lamps + rest)) >= ALL_LIT
    }

    /// The radiance below which the exposure would follow the scene's own emitters and lamps.
    fn glare(&self, seen: &Seen) -> f32 {
        let lit = seen.points.par_iter().map(|point| self.sources.illuminance(point, &self.obstacles));
        let lux: Vec<f32> = lit.map(|(lamps, rest)| lamps + rest).collect();
        seen.emission + lux.iter().sum::<f32>() / lux.len().max(1) as f32 / PI
    }
}

/// A point of the Fibonacci lattice in the unit square.
pub(super) fn scattered(index: usize, count: usize) -> Vec2 {
    Vec2::new((index as f32 * 0.618_034).fract(), (index as f32 + 0.5) / count as f32)
}

pub(super) fn on_sphere(square: Vec2) -> Vec3 {
    let height = 1.0 - 2.0 * square.y;
    (Vec2::from_angle(TAU * square.x) * (1.0 - height * height).sqrt()).extend(height)
}
