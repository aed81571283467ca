//! Solid glass.

use std::f32::consts::PI;

use glam::Vec3;
use wgpu_ssgi::asset::Material;

use super::{assert_near, at, glass, glowing, rig, square, wall};
use crate::common::{Builder, lambert};

/// Half of the green is left after a metre, and a quarter of the blue.
fn amber() -> Material {
    Material {
        thickness: 1.0,
        attenuation_color: Vec3::new(1.0, 0.5, 0.25),
        attenuation_distance: 1.0,
        ..glass([1.0; 3])
    }
}

fn mean_colour(scene: Builder, words: &str, frames: u32, x: f32) -> Vec3 {
    let image = rig(scene, words).run(frames);
    (-4..=4).map(|step| at(&image, x, 0.1 * step as f32)).sum::<Vec3>() / 9.0
}

#[test]
fn a_slab_absorbs_by_its_depth_and_loses_light_at_both_faces() {
    let scene = wall(glowing([1.0; 3])).block([-1.0, -1.0, 0.5], [1.0, 1.0, 1.5], amber());
    for (mode, frames) in [("screen", 4), ("hybrid", 48), ("reference", 64)] {
        let found = mean_colour(scene.clone(), &format!("gi.mode={mode}"), frames, 0.0);
        assert_near(found, [0.92, 0.46, 0.23], 0.04);
    }
}

/// A prism's worth of glass: a slab whose far face leans, before a wall that is lit for 2 m right of `edge`.
fn wedge_before(edge: f32, material: Material) -> Builder {
    let lit = Builder::default().quad([edge, -4.0, -8.0], [2.0, 0.0, 0.0], [0.0, 8.0, 0.0], glowing([1.0; 3]));
    square(lit, 1.0, 1.0, material.clone()).quad([-1.0, -1.0, 0.4], [0.0, 2.0, 0.0], [2.0, 0.0, -0.8], material)
}

#[test]
fn a_wedge_bends_light_at_its_far_face_and_blue_the_most() {
    // By Snell's law the central ray meets the wall at x = 1.73; at indices of 1.4 and 1.6, at 1.34 and 2.15.
    let clear = Material { thickness: 1.0, ..glass([1.0; 3]) };
    let dispersive = Material { dispersion: 8.0, ..clear.clone() };
    for mode in ["hybrid", "reference"] {
        let seen = |edge, material: &Material| {
            let mut rig = rig(wedge_before(edge, material.clone()), &format!("gi.mode={mode}"));
            rig.view.camera.lens = wgpu_ssgi::asset::Lens::Perspective { y_fov: 0.005, near: 0.1 };
            let pixels = rig.run(24).pixels;
            pixels.iter().sum::<Vec3>() / pixels.len() as f32
        };
        assert_near(seen(1.6, &clear), [0.92; 3], 0.03);
        assert_near(seen(1.9, &clear), [0.0; 3], 0.01);
        assert_near(seen(1.9, &dispersive), [0.0, 0.0, 0.92], 0.06);
    }
}

#[test]
fn coloured_glass_tints_its_shadow() {
    let pane = square(wall(lambert([1.0; 3])), 1.5, 0.4, glass([1.0, 0.5, 0.25]));
    let scene = pane.sun([1.0, 0.0, -1.0], PI * 2_f32.sqrt());
    for words in ["gi.mode=off", "gi.mode=reference reference.direct_only=true"] {
        assert_near(at(&rig(scene.clone(), words).run(2), 1.5, 0.0), [0.96, 0.48, 0.24], 0.01);
    }
}

#[test]
fn glass_reflects_what_is_behind_the_camera() {
    let behind =
        wall(glass([0.0; 3])).quad([-9.0, -9.0, 5.0], [0.0, 18.0, 0.0], [18.0, 0.0, 0.0], glowing([9.0, 0.0, 0.0]));
    assert_near(mean_colour(behind, "gi.mode=hybrid", 8, 0.0), [0.36, 0.0, 0.0], 0.02);
}
