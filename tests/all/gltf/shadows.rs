//! Shadows follow the view, and every light has one.

use std::f32::consts::PI;

use wgpu_ssgi::asset::Lens;

use super::{assert_near, at, rig, square};
use crate::common::{Builder, assert_below, camera, lambert, mean};

/// A card whose shadow covers 0.6 to 1.4 m right of the origin, on a white ground that is lit to 1.
fn card_on_ground(half_width: f32) -> Builder {
    let ground = square(Builder::default(), 0.0, half_width, lambert([1.0; 3]));
    square(ground, 1.0, 0.4, lambert([0.0; 3])).sun([1.0, 0.0, -1.0], PI * 2_f32.sqrt())
}

#[test]
fn a_shadow_is_sharp_on_a_huge_ground_and_through_a_long_lens() {
    for (half_width, distance) in [(20_000.0, 4.0), (300.0, 400.0), (20_000.0, 2000.0)] {
        let mut rig = rig(card_on_ground(half_width), "");
        rig.view.camera = camera([0.0, 0.0, distance], [0.0; 3]);
        let y_fov = 2.0 * (4.0 * 30_f64.to_radians().tan() / distance).atan() as f32;
        rig.view.camera.lens = Lens::Perspective { y_fov, near: 0.1 };
        let image = rig.run(1);
        assert_near(at(&image, 1.25, 0.0), [0.0; 3], 0.02);
        assert_near(at(&image, 1.6, 0.0), [1.0; 3], 0.02);
    }
}

#[test]
fn no_number_of_suns_or_lamps_shines_into_a_sealed_room() {
    let room = || {
        let inside = Builder::default().room([-3.0, -3.0, -1.0], [3.0, 3.0, 5.0], lambert([0.8; 3]));
        inside.block([-3.6, -3.6, -1.6], [3.6, 3.6, 5.6], lambert([0.8; 3]))
    };
    let around = |index: u32| [f64::from(index).cos(), f64::from(index).sin(), -0.5];
    let suns = (0..21).fold(room(), |scene, sun| scene.sun(around(sun), 1.0));
    let lamps = (0..300).fold(room(), |scene, lamp| scene.lamp(around(lamp).map(|part| part * -8.0), 1.0));
    for scene in [suns, lamps] {
        // One sun without a shadow would give about 0.1.
        assert_below(mean(&rig(scene, "shadow.size=128").run(1)), 1e-4);
    }
}
