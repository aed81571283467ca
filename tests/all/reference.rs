//! The path tracer against closed-form answers.

use std::f32::consts::PI;

use glam::{DVec3, Mat4, Vec3};
use wgpu_ssgi::{
    asset::{Environment, Material, Skin, Transform},
    cvar::GiMode,
    renderer::{Radiance, View},
    scene::{Layout, Scene, SceneOptions},
};

use crate::common::{Builder, Rig, camera, difference, gpu, lambert, mean};

fn traced(scene: Builder, words: &str) -> Rig {
    Rig::new(scene, camera([0.0, 1.0, 0.9], [0.0, 0.3, 0.0]), [48, 32], &format!("gi.mode=reference {words}"))
}

fn floor(material: Material) -> Builder {
    Builder::default().quad([-50.0, 0.0, 50.0], [100.0, 0.0, 0.0], [0.0, 0.0, -100.0], material)
}

#[track_caller]
fn assert_within_a_percent(value: f32, expected: f32) {
    assert!((value / expected - 1.0).abs() < 0.01, "{value} is not {expected}");
}

#[test]
fn a_white_furnace_shows_the_sky() {
    let white = || lambert([1.0; 3]);
    let niche = floor(white()).block([-0.4, 0.0, -0.6], [0.4, 0.7, -0.3], white()).block(
        [-0.6, 0.7, -0.6],
        [0.6, 0.8, 0.1],
        white(),
    );
    assert_within_a_percent(mean(&traced(niche, "sky.color=3,3,3").run(32)), 3.0);
}

#[test]
fn a_glowing_room_sums_every_bounce() {
    let walls = Material { emissive: Vec3::ONE, ..lambert([0.8; 3]) };
    assert_within_a_percent(
        mean(&traced(Builder::default().room([-1.0, 0.0, -1.0], [1.0, 2.0, 1.0], walls), "").run(64)),
        1.0 / (1.0 - 0.8),
    );
}

#[test]
fn a_sun_lights_a_floor_by_its_cosine_in_any_number_of_slices() {
    for slices in [1, 3] {
        let mut rig =
            traced(floor(lambert([0.5; 3])).sun([0.6, -0.8, 0.0], 10.0), &format!("reference.slices={slices}"));
        assert_within_a_percent(mean(&rig.run(2)), 10.0 * 0.8 * 0.5 / PI);
        assert_eq!(rig.view.samples(), 2);
    }
}

/// Renders samples, and returns the last picture and radiance, and the frames that each sample took.
fn paced(rig: &mut Rig, samples: u32) -> ((Vec<u8>, Radiance), Vec<u32>) {
    let mut view = View::new(rig.view.size, rig.view.camera).with_settings(rig.view.settings.clone());
    view.memory = std::mem::take(&mut rig.view.memory);
    let (offscreen, scene) = rig.parts();
    let mut frames = vec![0; samples as usize];
    loop {
        frames[view.samples() as usize] += 1;
        let rendered = offscreen.frame(scene, &mut view).unwrap();
        gpu().wait(None).unwrap();
        if view.samples() == samples {
            let picture = offscreen.read(&rendered.picture).unwrap().bytes;
            return ((picture, offscreen.radiance(&rendered).unwrap()), frames);
        }
    }
}

fn block_on_floor(size: [u32; 2], words: &str) -> Rig {
    let block = Builder::default().block([-0.2, 0.0, -0.2], [0.2, 0.4, 0.2], lambert([0.9; 3]));
    let words = format!("gi.mode=reference sky.color=1,1,1 stage.floor=catcher {words}");
    Rig::new(block.sun([0.3, -1.0, -0.4], 3.0), camera([0.0, 1.0, 0.9], [0.0, 0.3, 0.0]), size, &words)
}

#[test]
fn the_picture_does_not_depend_on_how_many_frames_a_sample_takes() {
    for words in ["exposure.lock=false", "exposure.lock=true"] {
        let [(whole, one), (split, five)] = [1, 5]
            .map(|slices| paced(&mut block_on_floor([24, 20], &format!("{words} reference.slices={slices}")), 20));
        assert_eq!((one, five), (vec![1; 20], vec![5; 20]));
        assert!(whole.1 == split.1, "{words}: the radiance differs by {}", difference(&split.1, &whole.1));
        assert!(whole.0 == split.0, "{words}");
    }
}

#[test]
fn frames_begin_small_and_then_follow_the_measured_time() {
    let frames = |budget_ms, is_timed| {
        let mut rig = block_on_floor([256, 128], "");
        rig.view.memory.sweep.budget_ms = Some(budget_ms);
        rig.view.memory.set_timing(is_timed);
        paced(&mut rig, 3).1
    };
    let (ample, scant, untimed) = (frames(1e6, true), frames(1e-6, true), frames(1e6, false));
    assert_eq!((ample[0], ample[2], scant[2]), (2, 1, 8));
    assert!(untimed[0] >= 2, "{untimed:?}");
}

#[test]
fn a_small_bright_patch_of_sky_gives_its_whole_light() {
    // The top two of 32 rows: a cap that lights the floor by the square of its half angle's sine.
    let texels = (0..64 * 32).map(|index| [if index < 128 { 100.0 } else { 0.0 }; 3]).collect();
    let options =
        SceneOptions { environment: Some(Environment { width: 64, height: 32, texels }), ..Default::default() };
    let mut rig = traced(Builder::default(), "sky.mode=map");
    rig.scene = Scene::new(gpu(), floor(lambert([1.0; 3])).into(), &options).unwrap();
    // Bilinear filtering moves a little light outwards, to rows that are wider.
    let expected = 100.0 * (PI / 16.0).sin().powi(2) * (1.0 + 1.0 / 48.0);
    assert_within_a_percent(mean(&rig.run(64)), expected);
}

#[test]
fn a_moved_instance_is_traced_where_it_is_and_restarts_the_picture() {
    let scene = |x: f32| {
        floor(lambert([0.5; 3]))
            .block([x - 0.2, 0.0, -0.2], [x + 0.2, 0.4, 0.2], lambert([0.9; 3]))
            .sun([0.3, -1.0, -0.4], 3.0)
    };
    let mut rig = traced(scene(0.0), "");
    let before = rig.run(4);
    rig.scene.set_transform(1, Transform { translation: DVec3::X * 0.5, ..Default::default() }).unwrap();
    let (moved, built_there) = (rig.run(4), traced(scene(0.5), "").run(4));
    assert_eq!(rig.view.samples(), 4);
    assert!(difference(&moved, &built_there) < 0.002 && difference(&before, &built_there) > 0.05);

    // A BVH that was begun before the upload serves only if nothing in it has moved since.
    for (x, wanted) in [(None, before), (Some(0.5), built_there)] {
        let mut layout = Layout::new(scene(0.0).into(), &Default::default()).unwrap();
        layout.begin_tracing(GiMode::Reference);
        if let Some(x) = x {
            layout.set_transform(1, Transform { translation: DVec3::X * x, ..Default::default() }).unwrap();
        }
        rig.scene = Scene::upload(gpu(), layout, None).unwrap();
        assert!(difference(&rig.run(4), &wanted) < 0.002, "{x:?}");
    }
}

#[test]
fn an_emitter_that_is_stretched_at_equal_volume_gives_more_light() {
    let glowing = Material { emissive: Vec3::splat(50.0), ..lambert([0.0; 3]) };
    let scene = floor(lambert([0.5; 3])).quad([-0.1, 0.0, -0.1], [0.2, 0.0, 0.0], [0.0, 0.0, 0.2], glowing);
    let mut rig = traced(scene, "");
    let mut light_at = |scale| {
        rig.scene.set_transform(1, Transform { translation: DVec3::Y * 8.0, scale, ..Default::default() }).unwrap();
        mean(&rig.run(16))
    };
    let plain = light_at(DVec3::ONE);
    assert!(plain > 0.0);
    assert_within_a_percent(light_at(DVec3::new(2.0, 0.5, 1.0)), 2.0 * plain);
}

#[test]
fn a_skinned_mesh_is_traced_as_it_is_posed() {
    let scene = |x: f32| {
        floor(lambert([0.5; 3]))
            .block([x - 0.2, 0.0, -0.2], [x + 0.2, 0.4, 0.2], lambert([0.9; 3]))
            .lamp([0.3, 1.0, 0.4], 3.0)
    };
    let mut skinned = scene(0.0);
    skinned.0.nodes.push(Default::default());
    skinned.0.nodes[1].skin = Some(0);
    skinned.0.skins.push(Skin { joints: vec![(3, Mat4::IDENTITY)] });
    skinned.0.meshes[1].primitives[0].influences = vec![(0, 1.0); 24];
    let mut rig = traced(skinned, "");
    for x in [0.0, 0.5, -0.4] {
        rig.scene.set_transform(3, Transform { translation: DVec3::X * x, ..Default::default() }).unwrap();
        assert!(difference(&rig.run(4), &traced(scene(x as f32), "").run(4)) < 0.002, "{x}");
    }
}

#[test]
fn the_rasteriser_and_the_tracer_agree_on_glossy_light() {
    let metal = Material { roughness: 0.5, base_color: Vec3::new(0.9, 0.6, 0.3).extend(1.0), ..Default::default() };
    let mut rig = traced(floor(metal).lamp([0.2, 1.0, -0.8], 2.0), "sky.color=0.3,0.3,0.3");
    let truth = rig.run(128);
    assert!(difference(&rig.set("gi.mode=screen").run(16), &truth) < 0.03);
}
