use std::{f32::consts::PI, ops::Range};

use glam::{DVec3, UVec2};
use wgpu_ssgi::{
    asset::{LightKind, Material, Transform},
    renderer::Radiance,
};

use super::{assert_near, at, picture, rig, square, wall};
use crate::common::{Builder, Rig, difference, gpu, grey, lambert, mean};

#[test]
fn a_spot_light_fades_between_its_cones() {
    let spot = LightKind::Spot { inner: 0.3, outer: 0.6 };
    let image = rig(wall(lambert([1.0; 3])).light(spot, [0.0, 0.0, 2.0], [0.0, 0.0, -1.0], 4.0 * PI), "").run(1);
    assert_near(at(&image, 0.0, 0.0), [1.0; 3], 0.01);
    // That pixel's centre is 0.428 radians off the axis: cos³ times the square of the way from outer to inner.
    assert_near(at(&image, 0.92, 0.0), [0.753 * 0.42; 3], 0.02);
    assert_near(at(&image, 1.5, 0.0), [0.0; 3], 0.0);
}

/// Up to eight lights are neither culled nor interpolated by tile.
fn sum_by_eights(count: u32, lit_by: impl Fn(Range<u32>) -> Radiance) -> Radiance {
    let parts = (0..count).step_by(8).map(|first| lit_by(first..count.min(first + 8)));
    let add = |sum: Radiance, part: Radiance| Radiance {
        pixels: sum.pixels.iter().zip(&part.pixels).map(|(a, b)| a + b).collect(),
        ..sum
    };
    parts.reduce(add).unwrap()
}

fn assert_lights_add_up(count: u32, range: f32, words: &str, add: impl Fn(Builder, u32) -> Builder) {
    let lit_by = |lights: Range<u32>| {
        let mut scene = lights.fold(wall(lambert([0.5; 3])), &add);
        scene.0.lights.iter_mut().for_each(|light| light.range = Some(range));
        rig(scene, words).run(1)
    };
    let error = difference(&lit_by(0..count), &sum_by_eights(count, lit_by));
    assert!(error < 0.002, "{error}");
}

#[test]
fn many_ranged_lights_give_the_sum_of_a_few_at_a_time() {
    assert_lights_add_up(24, 0.9, "", |scene, lamp| {
        scene.lamp([f64::from(lamp % 6) * 0.8 - 2.0, f64::from(lamp / 6) - 1.5, 0.4], 1.0)
    });
}

#[test]
fn a_sun_adds_up_with_more_lamps_than_a_tile_culls_or_holds_at_once() {
    assert_lights_add_up(300, 1.2, "shadow.size=128", |scene, light| match light {
        0 => scene.sun([0.3, 0.0, -1.0], 1.0),
        _ => scene.lamp([f64::from(light % 20) * 0.2 - 2.0, f64::from(light / 20) * 0.2 - 1.5, 0.4], 0.1),
    });
}

#[test]
fn a_crowd_of_lamps_keeps_its_light_its_shadows_and_its_highlights() {
    // As many as a tile holds at once, and more. Each `shadow.size` gives cube faces of 64 texels.
    assert_crowd_adds_up(96, "shadow.size=768");
    assert_crowd_adds_up(144, "shadow.size=960");
}

fn assert_crowd_adds_up(count: u32, words: &str) {
    // Sky around a glossy wall, and before it a block and a pole one pixel wide.
    let glossy = Material { roughness: 0.2, specular: 1.0, ..lambert([0.5; 3]) };
    let room =
        square(Builder::default(), 0.0, 2.0, glossy).block([-1.2, -0.9, 0.0], [-0.3, 0.1, 0.6], lambert([0.5; 3]));
    let room = room.block([0.7, -2.0, 0.5], [0.72, 2.0, 0.52], lambert([0.5; 3]));
    let add = |scene: Builder, lamp: u32| {
        let place =
            [f64::from(lamp % 12) * 0.4 - 2.2, f64::from(lamp / 12) * 0.4 - 2.2, 0.9 + f64::from(lamp % 5) * 0.4];
        match lamp % 24 {
            // It lights a patch of about three pixels.
            7 => scene.light(LightKind::Spot { inner: 0.01, outer: 0.02 }, place, [0.0, 0.0, -1.0], 40.0),
            9 => scene.light(LightKind::Spot { inner: 0.4, outer: 0.45 }, place, [0.2, 0.0, -1.0], 10.0),
            _ => scene.lamp(place, 1.0),
        }
    };
    let lit_by = |lamps: Range<u32>| {
        let words = if lamps.len() > 8 { words } else { "shadow.size=224" };
        let mut rig = rig(lamps.fold(room.clone(), add), words);
        rig.view.size = UVec2::new(203, 197);
        rig.run(1)
    };
    let (crowd, exact) = (lit_by(0..count), sum_by_eights(count, lit_by));
    assert!(crowd == lit_by(0..count));
    let mut errors: Vec<_> =
        crowd.pixels.iter().zip(&exact.pixels).map(|(&a, &b)| grey(a - b).abs() / grey(b).max(1e-6)).collect();
    errors.sort_by(f32::total_cmp);
    let (energy, nearly_all, worst) =
        (mean(&crowd) / mean(&exact), errors[errors.len() * 99 / 100], errors[errors.len() - 1]);
    assert!((energy - 1.0).abs() < 0.005 && nearly_all < 0.03 && worst < 0.15, "{energy} {nearly_all} {worst}");
}

#[test]
fn each_of_256_lamps_casts_a_shadow() {
    // The lamps stand over a shelf that is seen edge on, and none may reach the wall below it.
    let shelf = wall(lambert([0.5; 3])).block([-9.0, -0.1, -0.1], [9.0, 0.1, 1.5], lambert([0.5; 3]));
    let add = |scene: Builder, lamp: u32| {
        scene.lamp([f64::from(lamp % 32) * 0.1 - 1.6, 0.5 + f64::from(lamp / 32) * 0.1, 0.5], 1.0)
    };
    let image = rig((0..256).fold(shelf, add), "shadow.size=1024").run(1);
    for x in [-1.5, 0.0, 1.5] {
        assert!(at(&image, x, 0.8).x > 1.0);
        assert_near(at(&image, x, -0.8), [0.0; 3], 0.0);
    }
}

#[test]
fn under_an_open_sky_a_white_model_looks_bright_and_a_dark_one_dark() {
    let shown = |albedo| {
        let model = square(Builder::default(), 0.0, 1.0, lambert([albedo; 3]));
        picture(model, "sky.mode=auto sun.elevation=30")[63 * 161 + 80]
    };
    let (white, dark) = (shown(1.0), shown(0.05));
    assert!(white > 0.45 && dark < 0.05, "{white} {dark}");
}

fn shadow_passes_of_next_frame(rig: &mut Rig) -> usize {
    rig.run(1);
    gpu().wait(None).unwrap();
    let frame = rig.view.memory.take_timings().pop().unwrap();
    frame.passes.iter().filter(|pass| pass.name.starts_with("shadows/")).count()
}

#[test]
fn shadow_maps_are_redrawn_only_when_something_moves() {
    let scene = square(wall(lambert([0.5; 3])), 1.0, 0.5, lambert([0.5; 3]));
    let mut rig = rig(scene.sun([1.0, 0.0, -1.0], 1.0).lamp([0.0, 1.0, 2.0], 1.0), "aa.mode=taa");
    assert_eq!([(); 3].map(|()| shadow_passes_of_next_frame(&mut rig)), [2, 0, 0]);
    rig.scene.set_transform(1, Transform { translation: DVec3::X, ..Default::default() }).unwrap();
    assert_eq!([(); 2].map(|()| shadow_passes_of_next_frame(&mut rig)), [2, 0]);
}
