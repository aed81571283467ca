//! Which scenes `sky.mode=auto` gives daylight.

use glam::{DQuat, DVec3, Vec3};
use wgpu_ssgi::{
    asset::{Animation, Asset, Camera, Channel, Interpolation, Lens, LightKind, Node, Property, Transform},
    cvar::Settings,
    scene::Scene,
};

use crate::common::{Builder, Rig, glowing, gpu, lambert};

/// Adds a camera at (0, 1, 3) that looks a little down.
fn filmed(scene: Builder) -> Asset {
    let mut asset: Asset = scene.into();
    let lens = Lens::Perspective { y_fov: 0.6, near: 0.1 };
    asset.cameras.push(Camera { name: String::new(), node: asset.nodes.len(), lens });
    let transform = Transform {
        translation: DVec3::new(0.0, 1.0, 3.0),
        rotation: DQuat::from_rotation_x(-0.2),
        ..Default::default()
    };
    asset.nodes.push(Node { transform, ..Default::default() });
    asset
}

fn ground(half: f32) -> Builder {
    Builder::default().quad([-half, 0.0, half], [2.0 * half, 0.0, 0.0], [0.0, 0.0, -2.0 * half], lambert([0.5; 3]))
}

fn product() -> Builder {
    ground(4.0).block([-0.5, 0.0, -0.5], [0.5, 0.8, 0.0], lambert([0.5; 3]))
}

/// An emitter on the product's front.
fn with_screen(side: f32, radiance: f32) -> Builder {
    product().quad([-side / 2.0, 0.1, 0.001], [side, 0.0, 0.0], [0.0, side, 0.0], glowing(radiance))
}

/// A room with a floor, a ceiling and three walls.
fn alcove() -> Builder {
    let wall = || lambert([0.7; 3]);
    (ground(2.0).block([-2.0, 2.0, -2.0], [2.0, 2.1, 2.0], wall()).block([-2.0, 0.0, -2.1], [2.0, 2.0, -2.0], wall()))
        .block([-2.1, 0.0, -2.0], [-2.0, 2.0, 2.0], wall())
        .block([2.0, 0.0, -2.0], [2.1, 2.0, 2.0], wall())
}

fn ranged(mut scene: Builder, range: f32) -> Builder {
    scene.0.lights[0].range = Some(range);
    scene
}

fn upload(asset: Asset) -> Scene {
    Scene::new(gpu(), asset, &Default::default()).unwrap()
}

fn gets_daylight(scene: &Scene) -> bool {
    scene.illumination(&Settings::default()).unwrap().added_sun
}

#[test]
fn a_scene_without_useful_light_opens_well_lit() {
    for (name, scene) in [
        ("a faint LED", with_screen(0.03, 1.0)),
        ("a bright LED", with_screen(0.01, 5000.0)),
        ("a screen", with_screen(0.6, 300.0)),
        (
            "a screen before a backdrop",
            with_screen(0.6, 300.0).block([-4.0, 0.0, -2.1], [4.0, 3.0, -2.0], lambert([0.5; 3])),
        ),
        ("a lamp that is off", product().lamp([0.0, 2.0, 1.0], 0.0)),
        ("a lamp of tiny range", ranged(product().lamp([0.0, 0.5, 0.02], 20.0), 0.1)),
        ("a feeble indicator lamp", product().lamp([0.0, 0.5, 0.01], 0.001)),
        ("a lamp inside", product().lamp([0.0, 0.4, -0.25], 10.0)),
        ("a feeble sun and an LED", with_screen(0.03, 1.0).sun([0.0, -1.0, 0.0], 1e-5)),
        ("an LED in an alcove", alcove().block([0.0; 3], [0.01; 3], glowing(1.0))),
    ] {
        let asset = filmed(scene);
        let camera = upload(asset.clone()).default_camera(1.0);
        let mut rig = Rig::new(asset, camera, [32, 18], "sky.mode=auto gi.mode=ambient aa.mode=off shadow.size=128");
        assert!(gets_daylight(&rig.scene), "{name}");
        rig.run(2);
        let picture = rig.view.memory.export("picture").unwrap().clone();
        let texels = rig.offscreen().read(&picture).unwrap().to_floats().unwrap();
        let black = texels.iter().filter(|texel| texel.truncate().max_element() < 0.06).count();
        assert!(black < texels.len() / 20, "{name}: {black} black pixels");
    }
}

#[test]
fn a_scene_that_its_own_lights_light_is_not_drowned() {
    let spot = LightKind::Spot { inner: 0.0, outer: 0.25 };
    let uplight = |radiance| alcove().quad([-0.2, 1.5, 0.2], [0.4, 0.0, 0.0], [0.0, 0.0, -0.4], glowing(radiance));
    for (name, scene) in [
        ("a lamp", product().lamp([1.0, 2.0, 2.0], 10.0)),
        ("the same in other units", product().lamp([1.0, 2.0, 2.0], 1e-4)),
        ("a lamp on a huge ground", ground(1000.0).lamp([0.0, 1.5, 0.0], 10.0)),
        ("a spot light", product().light(spot, [0.0, 2.0, 2.0], [0.0, -0.8, -1.0], 100.0)),
        ("a soft box", product().quad([-1.0, 3.0, 1.0], [2.0, 0.0, 0.0], [0.0, -1.0, 2.0], glowing(1.0))),
        ("moonlight", with_screen(0.03, 1000.0).sun([0.0, -1.0, 0.0], 0.1)),
        ("a room lit by bounces", uplight(20.0)),
        ("the same in other units", uplight(0.001)),
        (
            "a room with a box at its open side",
            uplight(20.0).block([-0.8, 0.0, 0.5], [0.8, 1.2, 1.2], lambert([0.5; 3])),
        ),
        ("a room with a tiny bulb", alcove().block([0.0, 1.5, 0.0], [0.005, 1.505, 0.005], glowing(1e5))),
        ("nothing but emitters", Builder::default().block([-0.5; 3], [0.5; 3], glowing(1.0))),
    ] {
        assert!(!gets_daylight(&upload(filmed(scene))), "{name}");
    }
    let shell =
        Builder::default().room([-2.0; 3], [2.0; 3], lambert([0.5; 3])).block([-2.1; 3], [2.1; 3], lambert([0.5; 3]));
    assert!(!gets_daylight(&upload(shell.lamp([0.0, 1.0, 0.0], 0.1).into())), "a room without a camera");
}

#[test]
fn the_choice_holds_while_a_lamp_is_switched_and_follows_a_lamp_that_code_turns_on() {
    let mut asset = filmed(product().lamp([1.0, 2.0, 2.0], 10.0));
    let (times, values) = (vec![0.0, 0.9, 0.95, 1.0], vec![0.0, 1.0, 0.0, 0.0]);
    let switch = Channel { node: 2, property: Property::Visibility, interpolation: Interpolation::Step, times, values };
    asset.animations.push(Animation { name: String::new(), duration: 1.0, channels: vec![switch] });
    let mut scene = upload(asset);
    for (time, lights) in [(0.0, 0), (0.92, 1), (1.0, 0)] {
        scene.set_time(time);
        scene.advance();
        assert_eq!(
            (gets_daylight(&scene), scene.illumination(&Settings::default()).unwrap().lights.len()),
            (false, lights)
        );
    }

    let mut scene = upload(filmed(product().lamp([1.0, 2.0, 2.0], 0.0)));
    assert!(gets_daylight(&scene));
    scene.set_light(0, Vec3::splat(10.0)).unwrap();
    assert!(!gets_daylight(&scene));
}
