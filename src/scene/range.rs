//! Fits the light of a view into the 30 stops of half floats.

use std::f32::consts::PI;

use glam::Vec3;

use super::{Camera, Illumination, PlacedLight, Scene, luminance};
use crate::{asset::Lens, gpu::wgsl};

/// Pre-exposure aims to bring a lit white surface to this, near the middle of the range.
const WHITE: f32 = 16.0;
/// To keep what is brightest below this, it gives up some stops: many for an emitter or the sky, and fewer for a
/// highlight, which may well not be there.
const PEAK: f32 = 3e4;
const MOST_STOPS_FOR_SOURCES: f32 = 12.0;
const MOST_STOPS_FOR_HIGHLIGHTS: f32 = 8.0;
/// It stays as it is until it is this many stops too low, so that flickering lights do not rescale history.
const STOPS_OF_SLACK: f32 = 3.0;
const LEAST_LIT_ROUGHNESS: f32 = wgsl!("scene/shadows", LEAST_LIT_ROUGHNESS) as f32;
/// A highlight is this many times as bright at a slant as head on.
const SLANT: f32 = 4.0;
/// The surface nearest a lamp may get this many times what the view shows of it on the whole.
const LAMP_NEARNESS: f32 = 4096.0;
/// A lamp at the camera is taken to light what is this many near planes away.
const LEAST_DEPTH: f32 = 100.0;

#[doc(hidden)]
impl Scene {
    /// The power of two by which a view scales its light. `held` is last frame's.
    pub fn pre_exposure(&self, illumination: &Illumination, camera: &Camera, held: Option<f32>) -> f32 {
        let (suns, lamps) = illumination.lights.split_at(illumination.sun_count());
        let by_suns = suns.iter().map(|sun| luminance(sun.intensity) / PI).sum::<f32>();
        let (position, forward) = ((camera.position - self.origin()).as_vec3(), camera.forward().as_vec3());
        let by_lamps = lamps.iter().map(|lamp| white_in_view(lamp, position, forward, camera.lens)).fold(0.0, f32::max);
        let white = illumination.white.max(by_lamps);
        if white <= 0.0 {
            return held.unwrap_or(1.0);
        }
        // GGX peaks at 1 / (4 alpha²) times white.
        let gloss = SLANT / (4.0 * self.filling.world.smoothest().max(LEAST_LIT_ROUGHNESS).powi(4));
        let highlight = (by_suns * gloss).max(by_lamps * LAMP_NEARNESS * gloss.max(1.0));
        let for_white = (WHITE / white).log2();
        let limit = |peak: f32, most_stops: f32| (PEAK / peak).log2().max(for_white - most_stops);
        let stops = for_white.min(limit(illumination.peak, MOST_STOPS_FOR_SOURCES));
        let stops = stops.min(limit(highlight, MOST_STOPS_FOR_HIGHLIGHTS)).floor().clamp(-100.0, 100.0);
        held.filter(|held| (0.0..=STOPS_OF_SLACK).contains(&(stops - held.log2()))).unwrap_or(stops.exp2())
    }
}

/// Roughly the radiance of white under a lamp, where the view passes it. The scene's size says nothing of that.
fn white_in_view(lamp: &PlacedLight, position: Vec3, forward: Vec3, lens: Lens) -> f32 {
    let depth = forward.dot(lamp.position - position);
    let (depth, half_height) = match lens {
        Lens::Perspective { y_fov, near } => {
            let depth = depth.max(LEAST_DEPTH * near);
            (depth, depth * (y_fov / 2.0).tan())
        }
        Lens::Orthographic { half_height, .. } => (depth, half_height),
    };
    let distance = lamp.position.distance(position + forward * depth).max(half_height);
    luminance(lamp.intensity) / (PI * distance * distance)
}
