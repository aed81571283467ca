use std::f32::consts::PI;

use glam::{DVec3, Mat4, Vec3};
use wgpu_ssgi::asset::{Animation, Channel, Interpolation, MorphTarget, Node, Property, Skin, Transform};

use super::{SIDE, assert_near, at, pixels_per_unit, rig, square};
use crate::common::{Builder, Rig, difference, lambert, mean};

fn card() -> Builder {
    square(Builder::default(), 0.0, 1.0, lambert([0.5; 3]))
}

#[test]
fn a_mirrored_node_shows_and_lights_its_front() {
    let mut scene = card().sun([0.0, 0.0, -1.0], PI);
    scene.0.nodes[0].transform.scale.x = -1.0;
    assert_near(at(&rig(scene.clone(), "").run(1), 0.0, 0.0), [0.5; 3], 0.01);
    scene.0.nodes[0].transform.scale = DVec3::new(1.0, 1.0, -1.0);
    assert_near(at(&rig(scene, "sky.color=1,1,1").run(1), 0.0, 0.0), [1.0; 3], 0.01);
}

#[test]
fn instances_of_one_mesh_are_each_drawn_mirrored_or_not_and_move_alone() {
    let mut scene = square(Builder::default(), 0.0, 0.3, lambert([0.5; 3]));
    let at_x = |x: f64, y: f64, mirror: f64| Transform {
        translation: DVec3::new(x, y, 0.0),
        scale: DVec3::new(mirror, 1.0, 1.0),
        ..Default::default()
    };
    let instance = |(x, mirror)| Node { mesh: Some(0), transform: at_x(x, 0.0, mirror), ..Default::default() };
    scene.0.nodes = [(-1.0, -1.0), (0.0, 1.0), (1.0, -1.0)].map(instance).into();
    let mut rig = rig(scene.sun([0.0, 0.0, -1.0], PI), "");
    rig.scene.set_transform(1, at_x(0.0, 1.0, 1.0)).unwrap();
    let picture = rig.run(1);
    for (x, y, grey) in [(-1.0, 0.0, 0.5), (0.0, 0.0, 0.0), (0.0, 1.0, 0.5), (1.0, 0.0, 0.5)] {
        assert_near(at(&picture, x, y), [grey; 3], 0.01);
    }
}

#[test]
fn a_scene_opens_the_same_at_any_scale_and_offset() {
    let opened = |scale: f64, offset: f64| {
        let mut scene = card().block([-0.4, -0.4, 0.0], [0.4, 0.4, 0.6], lambert([0.8, 0.2, 0.2]));
        let transform =
            Transform { translation: DVec3::splat(offset), scale: DVec3::splat(scale), ..Default::default() };
        scene.0.nodes.iter_mut().for_each(|node| node.transform = transform);
        let mut rig = rig(scene, "sky.mode=auto");
        rig.view.camera = rig.scene.default_camera(1.0);
        rig.run(1)
    };
    let metres = opened(1.0, 0.0);
    assert!(metres.pixels[(SIDE * SIDE / 2 + SIDE / 2) as usize].x > mean(&metres));
    for (scale, offset) in [(1000.0, 0.0), (0.001, 0.0), (1.0, 6.4e6), (0.001, 1e4)] {
        let error = difference(&opened(scale, offset), &metres);
        assert!(error < 0.01, "scale {scale} at {offset}: {error}");
    }
}

/// Plays a channel that moves the card one unit to the right in a second.
fn assert_moves_right(mut scene: Builder, node: usize, property: Property, values: Vec<f32>) {
    let channel = Channel { node, property, interpolation: Interpolation::Linear, times: vec![0.0, 1.0], values };
    scene.0.animations.push(Animation { duration: 1.0, channels: vec![channel], ..Default::default() });
    let mut rig = rig(scene, "view.show=motion");
    let motion = |rig: &mut Rig| at(&rig.run(1), 0.5, 0.0);
    assert_near(motion(&mut rig), [0.0; 3], 0.01);
    rig.scene.set_time(0.25);
    assert_near(motion(&mut rig), [-0.25 * pixels_per_unit(), 0.0, 0.0], 0.02);
    assert_near(motion(&mut rig), [0.0; 3], 0.01);
}

#[test]
fn a_morphed_surface_has_its_velocity() {
    let mut scene = card();
    scene.0.meshes[0].primitives[0].targets.push(MorphTarget { positions: vec![Vec3::X; 4], ..Default::default() });
    scene.0.nodes[0].weights = vec![0.0];
    assert_moves_right(scene, 0, Property::Weights, vec![0.0, 1.0]);
}

#[test]
fn a_skinned_surface_has_its_velocity() {
    let mut scene = card();
    scene.0.meshes[0].primitives[0].influences = vec![(0, 1.0); 4];
    scene.0.nodes[0].skin = Some(0);
    scene.0.nodes.push(Node::default());
    scene.0.skins.push(Skin { joints: vec![(1, Mat4::IDENTITY)] });
    assert_moves_right(scene, 1, Property::Translation, vec![0.0, 0.0, 0.0, 1.0, 0.0, 0.0]);
}

#[test]
fn a_mostly_opaque_blended_surface_has_its_velocity() {
    let mut scene = card();
    scene.0.materials[0].alpha = wgpu_ssgi::asset::Alpha::Blend;
    scene.0.materials[0].base_color.w = 0.8;
    assert_moves_right(scene, 0, Property::Translation, vec![0.0, 0.0, 0.0, 1.0, 0.0, 0.0]);
}
