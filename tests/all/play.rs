//! The GI while lights and things move, and under light that few rays would find by chance.

use glam::{DQuat, DVec3, Vec3};
use wgpu_ssgi::{
    asset::{LightKind, Material, Transform},
    renderer::Radiance,
    scene::Camera,
};

use crate::common::{
    Builder, Rig, assert_below, assert_near, camera, difference, difference_where, glowing, grey, lambert, mean,
};

const SIZE: [u32; 2] = [160, 90];
const TORCH: LightKind = LightKind::Spot { inner: 0.1, outer: 0.15 };

fn hall() -> Builder {
    Builder::default().room([-3.0, 0.0, -3.0], [3.0, 3.0, 3.0], lambert([0.5; 3]))
}

fn inside() -> Camera {
    camera([0.0, 1.6, 2.8], [0.0, 1.0, -1.0])
}

fn rig(scene: Builder, words: &str) -> Rig {
    Rig::new(scene, inside(), SIZE, words)
}

fn at(x: f64, y: f64, z: f64) -> Transform {
    Transform { translation: DVec3::new(x, y, z), ..Default::default() }
}

/// Puts `node` where `pose` says in each of 40 frames, and returns the last picture.
fn play(rig: &mut Rig, node: usize, pose: impl Fn(f64) -> Transform) -> Radiance {
    let frame = |number: i32| {
        rig.scene.set_transform(node, pose(f64::from(number) / 60.0)).unwrap();
        rig.run(1)
    };
    (-39..=0).map(frame).reduce(|_, later| later).unwrap()
}

/// The error of `picture` against `truth`, in the indirect light: over the pixels that direct light leaves black.
fn indirect_error(rig: &mut Rig, picture: &Radiance, truth: &Radiance) -> f32 {
    let direct = rig.set("gi.mode=off").run(8);
    difference_where(picture, truth, |index| direct.pixels[index] == Vec3::ZERO)
}

/// Path-traces the scene as it stands.
fn truth(rig: &mut Rig) -> Radiance {
    rig.set("gi.mode=reference").run(256)
}

#[test]
fn a_sweeping_torch_lights_the_room_smoothly_and_promptly() {
    let mut rig = rig(hall().light(TORCH, [0.0; 3], [0.0, 0.0, -1.0], 100.0), "gi.mode=hybrid");
    let sweep = |seconds: f64| Transform { rotation: DQuat::from_rotation_y(0.3 + seconds), ..at(0.0, 1.5, 2.0) };
    let picture = play(&mut rig, 1, sweep);
    // A path tracer finds so small a patch too seldom to judge single pixels.
    let (settled, later) = (rig.run(48), rig.run(40));
    assert_below(indirect_error(&mut rig, &later, &settled), 0.03);
    assert_below(indirect_error(&mut rig, &picture, &settled), 0.13);
    assert_near(mean(&settled), mean(&truth(&mut rig)), 0.02);
}

#[test]
fn a_moving_emitter_keeps_its_shadow() {
    let scene = hall().block([-0.08; 3], [0.08; 3], glowing(100.0)).block(
        [-0.3, 0.0, -0.8],
        [0.3, 1.0, -0.2],
        lambert([0.5; 3]),
    );
    let mut rig = rig(scene, "gi.mode=hybrid");
    let picture = play(&mut rig, 1, |seconds| at(-1.2, 1.2, -0.5 + 3.0 * seconds));
    let truth = truth(&mut rig);
    assert_below(indirect_error(&mut rig, &picture, &truth), 0.095);
}

#[test]
fn cells_that_share_a_world_ray_get_the_same_light() {
    let picture = |rays: u32| {
        let scene = hall().block([-0.9, 0.0, -1.0], [0.0, 1.2, -0.1], lambert([0.5; 3])).lamp([0.5, 2.0, 0.5], 5.0);
        Rig::new(scene, inside(), [256, 144], &format!("view.show=indirect hybrid.rays={rays}")).run(48)
    };
    let (own, shared) = (picture(128 * 72), picture(128 * 72 / 6));
    assert_near(mean(&shared), mean(&own), 0.02);
    assert_below(difference(&shared, &own), 0.043);
}

#[test]
fn no_light_crosses_a_thin_wall_that_rays_get_round() {
    // A dark side and a bright one, joined by a door far from what the camera sees. Cache cells span the wall.
    let paint = || lambert([0.7; 3]);
    let scene = Builder::default()
        .room([-3.0, 0.0, -3.0], [3.0, 3.0, 3.0], paint())
        .block([-0.42, -0.1, -3.1], [-0.38, 3.1, 2.6], paint())
        .lamp([-2.0, 1.5, -1.0], 100.0);
    let view = camera([2.5, 1.5, 1.0], [-0.4, 1.0, -2.5]);
    let rig = |words| Rig::new(scene.clone(), view, [64, 36], words);
    let truth = mean(&rig("gi.mode=reference").run(512));
    let mut hybrid = rig("gi.mode=hybrid hybrid.cache_cell=0.25");
    hybrid.run(64);
    // All light comes through the door, so the mean of 64 frames wanders by 2.5%.
    assert_near((0..24).map(|_| mean(&hybrid.run(8))).sum::<f32>() / 24.0, truth, 0.05);
}

#[test]
fn a_glossy_wall_has_no_spots_beside_a_small_bright_emitter() {
    let gloss = Material { roughness: 0.3, specular: 1.0, ..lambert([0.3, 0.02, 0.02]) };
    let scene = hall().quad([-2.9, 0.0, -2.9], [5.8, 0.0, 0.0], [0.0, 3.0, 0.0], gloss).block(
        [0.9, 1.5, 2.85],
        [1.0, 1.6, 2.95],
        glowing(2000.0),
    );
    let mut rig = rig(scene, "gi.mode=hybrid");
    rig.run(32);
    let frames: Vec<Radiance> = (0..8).map(|_| rig.run(8)).collect();
    for index in (25..50).flat_map(|row| (50..110).map(move |column| row * SIZE[0] as usize + column)) {
        let values = frames.iter().map(|frame| grey(frame.pixels[index]));
        assert_below(values.clone().fold(0.0, f32::max), 1.5 * values.sum::<f32>() / 8.0);
    }
    assert_near(mean(&frames[7]), mean(&truth(&mut rig)), 0.05);
}

#[test]
fn screen_does_not_take_a_torch_for_the_light_of_the_room() {
    let wide = LightKind::Spot { inner: 0.25, outer: 0.4 };
    let mut rig = rig(hall().light(wide, [0.1, 1.5, 2.7], [0.0, -0.1, -1.0], 100.0), "gi.mode=screen");
    let picture = rig.run(64);
    let truth = truth(&mut rig);
    assert_below(indirect_error(&mut rig, &picture, &truth), 0.25);
}

#[test]
fn screen_remembers_a_source_that_has_just_left_the_view() {
    let scene = hall().quad([2.9, 0.5, -2.5], [0.0, 0.0, 2.0], [0.0, 2.0, 0.0], glowing(4.0));
    let mut rig = rig(scene, "gi.mode=screen");
    let mut turn_to = |x: f64, frames| {
        rig.view.camera = camera([0.0, 1.5, 2.0], [x, 1.5, -3.0]);
        mean(&rig.run(frames))
    };
    (0..30).for_each(|step| _ = turn_to(3.0 - 0.18 * f64::from(step), 1));
    let (remembered, forgotten) = (turn_to(-2.22, 20), turn_to(-2.22, 140));
    let truth = mean(&rig.set("gi.mode=reference").run(32));
    assert_near(remembered, truth, 0.45);
    assert_below(forgotten, 0.05 * truth);
}
