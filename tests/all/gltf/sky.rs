use std::f32::consts::{PI, TAU};

use glam::Vec3;
use wgpu_ssgi::{
    asset::{Environment, Material},
    renderer::Radiance,
    scene::{Scene, SceneOptions},
};

use super::{assert_near, at, rig, square, wall};
use crate::common::{Builder, Rig, gpu, grey, lambert, mean};

const SKY: f32 = 0.1;
const SUN_LUX: f32 = 10.0;
/// In front of the wall, 45 degrees to the right.
const SLANTED: Vec3 = Vec3::new(1.0, 0.0, 1.0);

/// A uniform sky with a sun of this radius in degrees.
fn sunny(towards: Vec3, degrees: f32) -> Environment {
    let (width, height) = (256, 128);
    let solid_angle_in_sun = |index: u32| {
        let (level, up) = (((index / width) as f32 + 0.5) / height as f32 * PI).sin_cos();
        let (z, x) = ((((index % width) as f32 + 0.5) / width as f32 - 0.5) * TAU).sin_cos();
        let is_sun = Vec3::new(x * level, up, z * level).angle_between(towards) < degrees.to_radians();
        is_sun.then_some(level * TAU / width as f32 * PI / height as f32)
    };
    let sun: Vec<_> = (0..width * height).map(solid_angle_in_sun).collect();
    let radiance = SUN_LUX / sun.iter().flatten().sum::<f32>();
    Environment { width, height, texels: sun.iter().map(|sun| [sun.map_or(SKY, |_| SKY + radiance); 3]).collect() }
}

fn under(map: Environment, scene: Builder, words: &str) -> Rig {
    let mut rig = rig(Builder::default(), &format!("sky.mode=map {words}"));
    let options = SceneOptions { environment: Some(map), ..Default::default() };
    rig.scene = Scene::new(gpu(), scene.into(), &options).unwrap();
    rig
}

#[test]
fn a_maps_sun_casts_a_sharp_shadow_and_counts_once_in_every_mode() {
    // The shadow reaches from x = -1.5 to -0.5.
    let scene = square(wall(lambert([0.5; 3])), 1.0, 0.5, lambert([0.0; 3]));
    let mut rig = under(sunny(SLANTED, 1.5), scene, "sky.scale=2");
    let sunlit = 2.0 * 0.5 * SUN_LUX * 0.5_f32.sqrt() / PI;
    for (mode, sky) in [("off", 0.0), ("ambient", SKY), ("screen", SKY), ("hybrid", SKY), ("reference", SKY)] {
        let image = rig.set(&format!("gi.mode={mode}")).run(24);
        assert_near(at(&image, -1.65, 0.0), [sunlit + sky; 3], 0.06);
        assert_near(at(&image, -1.35, 0.0), [sky; 3], 0.06);
    }
    assert_eq!(mean(&rig.set("gi.mode=off sky.scale=0").run(1)), 0.0);
}

#[test]
fn a_source_too_wide_for_a_sun_gives_the_same_light_from_the_map() {
    let lit = |degrees, words| mean(&under(sunny(SLANTED, degrees), wall(lambert([0.5; 3])), words).run(16));
    assert_eq!(lit(8.0, "gi.mode=off"), 0.0);
    let (wide, narrow) = (lit(8.0, "gi.mode=reference"), lit(1.5, "gi.mode=reference"));
    assert!((wide / narrow - 1.0).abs() < 0.02, "{wide} {narrow}");
}

#[test]
fn the_camera_sees_the_sun_where_the_map_has_it() {
    let towards = Vec3::new(0.5, 1.0, -4.0);
    let map = sunny(towards, 3.0);
    let disc = map.texels.iter().map(|texel| texel[0]).fold(0.0, f32::max);
    let mut rig = under(map, square(Builder::default(), 0.0, 0.1, lambert([0.5; 3])), "sky.scale=3");
    for mode in ["off", "reference"] {
        let image = rig.set(&format!("gi.mode={mode}")).run(4);
        assert_near(at(&image, 0.5, 1.0) / disc, [3.0; 3], 0.03);
        for (x, y) in [(0.5, 2.2), (0.5, -2.0), (-0.5, 1.0)] {
            assert_near(at(&image, x, y), [3.0 * SKY; 3], 0.003);
        }
    }
}

#[test]
fn polished_metal_under_a_maps_sun_throws_its_light_without_fireflies() {
    // The sun reaches the wall by two ways: straight, and off a mirror on the left that is out of view.
    let mirror = Material { roughness: 0.08, ..Default::default() };
    let scene = wall(lambert([0.5; 3])).quad([-3.0, -9.0, 0.0], [0.0, 18.0, 0.0], [0.0, 0.0, 12.0], mirror);
    let image: Radiance = under(sunny(SLANTED, 1.5), scene, "gi.mode=reference").run(64);
    let straight = 0.5 * SUN_LUX * 0.5_f32.sqrt() / PI;
    let brightest = image.pixels.iter().map(|&pixel| grey(pixel)).fold(0.0, f32::max);
    assert!((1.7..2.2).contains(&(mean(&image) / straight)), "{}", mean(&image) / straight);
    assert!(brightest < 2.0 * mean(&image), "{brightest} in a mean of {}", mean(&image));
}
