//! Moves the sun, be it the file's own or the added one.

use glam::{DQuat, DVec3, Vec2};

use super::{Outcome, Side, Workbench, text};
use crate::{cvar::vars, edit::LightType};

impl Workbench {
    /// The first sun's azimuth and elevation in degrees, if there is one that can move: that of a sky map cannot.
    pub fn sun(&self) -> Option<Vec2> {
        let settings = self.variables.own(Side::A);
        let illumination = self.scene.illumination(settings).ok()?;
        if illumination.added_sun {
            return Some(Vec2::new(settings.get(vars::SUN_AZIMUTH), settings.get(vars::SUN_ELEVATION)));
        }
        let up = -illumination.lights[..illumination.map_sun.unwrap_or(illumination.sun_count())].first()?.direction;
        Some(Vec2::new(up.x.atan2(up.z), up.y.clamp(-1.0, 1.0).asin()).map(f32::to_degrees))
    }

    pub fn move_sun(&mut self, degrees: Vec2) -> Outcome {
        // Just short of the zenith, where the azimuth would be lost.
        let (azimuth, elevation) = ((degrees.x + 180.0).rem_euclid(360.0) - 180.0, degrees.y.clamp(0.0, 89.9));
        if self.scene.illumination(self.variables.own(Side::A)).map_err(text)?.added_sun {
            return self.adjust(Side::A, |settings| {
                settings.set(vars::SUN_AZIMUTH, azimuth)?;
                settings.set(vars::SUN_ELEVATION, elevation)
            });
        }
        let is_sun = |&(node, kind): &(usize, LightType)| kind == LightType::Sun && !self.scene.is_hidden(node);
        let sun = self.scene.light_nodes().find(is_sun).and_then(|(node, _)| self.scene.target_at(node));
        let sun = sun.ok_or("this scene has no sun to move; `sky.mode daylight` adds one")?;
        let [azimuth, elevation] = [azimuth, elevation].map(|angle| f64::from(angle).to_radians());
        let up = DQuat::from_rotation_y(azimuth) * DQuat::from_rotation_x(-elevation) * DVec3::Z;
        self.point_along(&sun, -up)
    }
}
