//! The known faults of screen-space GI, each on a small scene, for `screen` and `hybrid` at their default settings.

use glam::{DVec3, UVec2, Vec3};
use wgpu_ssgi::{
    asset::{Alpha, Image, Lens, Material, Primitive, Skin, Slot, TextureUse, Topology, Transform, Vertex},
    renderer::{Radiance, View},
    scene::Camera,
};

use crate::common::{
    Builder, Rig, assert_below, assert_near, camera, difference, difference_where, glowing, gpu, grey, lambert, mean,
    settings,
};

const SIZE: [u32; 2] = [160, 90];
const INDIRECT: &str = "view.show=indirect";

/// Declares one test per mode.
macro_rules! in_both_modes {
    ($($test:ident),* $(,)?) => {
        mod screen {
            $(#[test] fn $test() { super::$test("gi.mode=screen") })*
        }
        mod hybrid {
            $(#[test] fn $test() { super::$test("gi.mode=hybrid") })*
        }
    };
}

in_both_modes! {
    a_white_furnace_keeps_its_energy,
    a_lone_plane_is_flat_at_any_size,
    feedback_does_not_run_away,
    a_light_switched_off_leaves_nothing_behind,
    brightness_does_not_follow_the_settings,
    direct_light_and_emission_are_left_alone,
    a_sealed_room_stays_dark,
    movers_leave_no_ghosts,
    a_strafing_camera_leaves_no_ghosts,
    a_change_of_light_arrives_soon,
    settled_light_does_not_boil,
    a_tiny_emitter_makes_no_fireflies,
    thin_poles_have_no_halos,
    no_constant_assumes_metres,
    half_floats_neither_overflow_nor_tint,
    a_resize_a_cut_and_a_mode_change_each_start_fresh,
    stale_pool_contents_change_nothing,
    views_do_not_disturb_each_other,
    an_orthographic_camera_is_as_right_as_a_perspective_one,
    cut_outs_glass_and_lines_leave_no_glitches,
}

/// A closed room of one albedo with a block in it. The block is node 1.
fn bare_room(albedo: f32) -> Builder {
    let paint = || lambert([albedo; 3]);
    Builder::default().room([-2.0, 0.0, -2.0], [2.0, 3.0, 3.0], paint()).block(
        [-0.9, 0.0, -1.0],
        [0.0, 1.2, -0.1],
        paint(),
    )
}

fn room(albedo: f32) -> Builder {
    bare_room(albedo).lamp([0.5, 2.0, 0.5], 5.0)
}

fn inside() -> Camera {
    camera([0.3, 1.5, 2.8], [0.0, 1.3, -1.0])
}

fn rig(scene: Builder, mode: &str, words: &str) -> Rig {
    Rig::new(scene, inside(), SIZE, &format!("{mode} {words}"))
}

fn reference(scene: Builder, camera: Camera, size: [u32; 2], samples: u32) -> Radiance {
    Rig::new(scene, camera, size, "gi.mode=reference").run(samples)
}

fn a_white_furnace_keeps_its_energy(mode: &str) {
    let white = || lambert([1.0; 3]);
    let niche = Builder::default()
        .block([-2.0, -0.2, -2.0], [2.0, 0.0, 1.0], white())
        .block([-2.0, 0.0, -2.2], [2.0, 2.0, -2.0], white())
        .block([-2.2, 0.0, -2.0], [-2.0, 2.0, 1.0], white())
        .block([-0.9, 0.0, -1.5], [0.0, 1.0, -0.6], white());
    let image = rig(niche, mode, "sky.color=1,1,1").run(48);
    assert_below(difference(&image, &Radiance { size: image.size, pixels: vec![Vec3::ONE; image.pixels.len()] }), 0.05);
}

fn a_lone_plane_is_flat_at_any_size(mode: &str) {
    let plane = Builder::default().quad([-20.0, 0.0, 20.0], [40.0, 0.0, 0.0], [0.0, 0.0, -40.0], lambert([0.5; 3]));
    let mut rig = Rig::new(plane, camera([0.0, 2.0, 1.5], [0.0; 3]), SIZE, &format!("{mode} sky.color=2,2,2"));
    for [width, height] in [[1921, 1081], [321, 181], [17, 9], [1, 1]] {
        rig.view.size = UVec2::new(width as u32, height as u32);
        let image = rig.run(4);
        assert_near(mean(&image), 1.0, 0.01);
        let line = |first: usize, step: usize, count: usize| {
            (0..count).map(|i| grey(image.pixels[first + i * step])).sum::<f32>() / count as f32
        };
        (0..height).for_each(|row| assert_near(line(row * width, 1, width), 1.0, 0.02));
        (0..width).for_each(|column| assert_near(line(column, width, height), 1.0, 0.02));
    }
}

fn feedback_does_not_run_away(mode: &str) {
    let truth = mean(&reference(room(0.95), inside(), [32, 18], 64));
    let mut rig = Rig::new(room(0.95), inside(), [48, 27], mode);
    (0..50).for_each(|_| assert_below(mean(&rig.run(20)), 1.05 * truth));
}

fn a_light_switched_off_leaves_nothing_behind(mode: &str) {
    let mut rig = Rig::new(room(0.5), inside(), [80, 45], mode);
    let lit = mean(&rig.run(32));
    rig.scene.set_light(0, Vec3::ZERO).unwrap();
    assert_below(mean(&rig.run(120)), 0.01 * lit);
    // From utter darkness too, light is soon back.
    rig.scene.set_light(0, Vec3::splat(5.0)).unwrap();
    assert_near(mean(&rig.run(16)), lit, 0.05);
}

fn brightness_does_not_follow_the_settings(mode: &str) {
    let brightness =
        |size, words: &str| mean(&Rig::new(room(0.5), inside(), size, &format!("{mode} {INDIRECT} {words}")).run(32));
    let usual = brightness(SIZE, "");
    for words in ["gi.quality=low", "gi.quality=high", "ssgi.max_steps=4", "ssgi.max_steps=32"] {
        assert_near(brightness(SIZE, words), usual, 0.05);
    }
    assert_near(brightness([320, 180], ""), usual, 0.05);
}

fn direct_light_and_emission_are_left_alone(mode: &str) {
    let scene = room(0.7).block([0.5, 0.0, -1.0], [1.3, 1.0, -0.2], lambert([0.0; 3])).block(
        [-1.0, 2.0, -1.9],
        [0.0, 2.5, -1.8],
        glowing(2.0),
    );
    let mut rig = rig(scene, "gi.mode=off", "aa.mode=off");
    let (off, albedo) = (rig.run(1), rig.set("view.show=albedo").run(1));
    let on = rig.set("view.show=final").set(mode).run(8);
    assert_eq!(difference_where(&on, &off, |i| albedo.pixels[i] == Vec3::ZERO), 0.0);
    assert!(on.pixels.iter().zip(&off.pixels).all(|(on, off)| on.cmpge(*off).all()) && mean(&on) > 1.2 * mean(&off));
}

fn a_sealed_room_stays_dark(mode: &str) {
    let outdoors = bare_room(0.7)
        .quad([-9.0, -0.01, 9.0], [18.0, 0.0, 0.0], [0.0, 0.0, -18.0], lambert([0.5; 3]))
        .sun([0.4, -1.0, 0.3], 3.0);
    assert_below(mean(&rig(outdoors, mode, "sky.color=1,1,1").run(32)), 0.01);
}

/// Compares the pixels that a move has uncovered, 8 frames later, with what they settle to.
fn assert_no_ghost(rig: &mut Rig, step: impl FnOnce(&mut Rig)) {
    rig.set("aa.mode=off").run(24);
    let before = rig.set("view.show=depth").run(1);
    step(rig);
    let after = rig.run(1);
    let soon = rig.set(INDIRECT).run(7);
    let uncovered = |i: usize| after.pixels[i].x > 1.1 * before.pixels[i].x;
    assert_below(difference_where(&soon, &rig.run(64), uncovered), 0.15);
}

fn movers_leave_no_ghosts(mode: &str) {
    let aside = Transform { translation: DVec3::X * 0.5, ..Default::default() };
    assert_no_ghost(&mut rig(room(0.6), mode, ""), |rig| rig.scene.set_transform(1, aside).unwrap());

    // The same block as the skin of one joint.
    let mut skinned = room(0.6);
    let joint = skinned.0.nodes.len();
    skinned.0.nodes.push(Default::default());
    skinned.0.nodes[1].skin = Some(0);
    skinned.0.skins.push(Skin { joints: vec![(joint, glam::Mat4::IDENTITY)] });
    skinned.0.meshes[1].primitives[0].influences = vec![(0, 1.0); 24];
    assert_no_ghost(&mut rig(skinned, mode, ""), |rig| rig.scene.set_transform(joint, aside).unwrap());
}

fn a_strafing_camera_leaves_no_ghosts(mode: &str) {
    assert_no_ghost(&mut rig(room(0.6), mode, ""), |rig| rig.view.camera.position.x += 0.5);
}

fn a_change_of_light_arrives_soon(mode: &str) {
    let frames = if mode.ends_with("hybrid") { 32 } else { 16 };
    let changes: [fn(&mut Rig); 3] = [
        |rig| rig.scene.set_light(0, Vec3::splat(15.0)).unwrap(),
        |rig| rig.scene.set_light(0, Vec3::splat(2.0)).unwrap(),
        |rig| {
            rig.scene
                .set_transform(2, Transform { translation: DVec3::new(1.6, 2.5, -1.6), ..Default::default() })
                .unwrap()
        },
    ];
    let mut rig = rig(room(0.5), mode, INDIRECT);
    let mut before = rig.run(48);
    for change in changes {
        change(&mut rig);
        let (soon, settled) = (rig.run(frames), rig.run(48));
        // The part of the change so far that lies along the whole change, which leaves noise out.
        let along = |image: &Radiance| -> f32 {
            (0..image.pixels.len())
                .map(|i| (image.pixels[i] - before.pixels[i]).dot(settled.pixels[i] - before.pixels[i]))
                .sum()
        };
        assert_near(along(&soon), along(&settled), 0.1);
        before = settled;
    }
}

fn settled_light_does_not_boil(mode: &str) {
    let mut rig = rig(room(0.6), mode, "aa.mode=off view.show=indirect");
    let settled = rig.run(64);
    assert_below(difference(&rig.run(1), &settled), 0.01);

    // A step of one pixel along a wall that faces the camera is reprojected by a shift.
    let (distance, width) = (2.0, SIZE[0] as usize);
    let step = 2.0 * distance * 30_f64.to_radians().tan() / f64::from(SIZE[1]);
    rig.view.camera = camera([-0.3, 1.8, distance - 2.0], [-0.3, 1.8, -2.0]);
    rig.run(32);
    let mut strafe = || {
        rig.view.camera.position.x += step;
        rig.run(1)
    };
    let mut before = (0..16).map(|_| strafe()).reduce(|_, later| later).unwrap();
    before.pixels.rotate_left(1);
    assert_below(difference_where(&strafe(), &before, |i| (20..width - 20).contains(&(i % width))), 0.03);
}

fn a_tiny_emitter_makes_no_fireflies(mode: &str) {
    // The same power from a panel of 2x2 pixels and from one of 64 times the area.
    let with_panel = |side: f32| {
        bare_room(0.5).quad(
            [0.8 - side / 2.0, 1.8 - side / 2.0, -1.9],
            [side, 0.0, 0.0],
            [0.0, side, 0.0],
            glowing(2.0 / (side * side)),
        )
    };
    let mut tiny = rig(with_panel(0.12), mode, "");
    tiny.run(32);
    let frames: Vec<Radiance> = (0..32).map(|_| tiny.run(2)).collect();
    let settled: Vec<f32> = (0..frames[0].pixels.len())
        .map(|i| frames.iter().map(|frame| grey(frame.pixels[i])).sum::<f32>() / 32.0)
        .collect();
    let level = mean(&tiny.set(INDIRECT).run(1));
    // A pixel that is next to black has no meaningful ratio.
    let worst = frames.iter().flat_map(|frame| {
        frame.pixels.iter().zip(&settled).map(|(&pixel, settled)| grey(pixel) / settled.max(0.25 * level))
    });
    assert_below(worst.fold(0.0, f32::max), 4.0);
    let energy = (0..8).map(|_| mean(&tiny.run(8))).sum::<f32>() / 8.0;
    assert_near(energy, mean(&rig(with_panel(0.96), mode, INDIRECT).run(64)), 0.2);
}

fn thin_poles_have_no_halos(mode: &str) {
    let pole = |scene: Builder, x: f32| scene.block([x, 0.0, 0.8], [x + 0.026, 3.0, 0.826], lambert([0.6; 3]));
    let scene = || [-0.8, -0.31, 0.37, 0.9].into_iter().fold(bare_room(0.6), pole).lamp([0.5, 2.0, 2.0], 5.0);
    let truth = reference(scene(), inside(), SIZE, 128);
    let mut rig = rig(scene(), mode, "");
    let image = rig.run(48);
    let depth = rig.set("view.show=depth").run(1);
    let jumps = |i: usize| depth.pixels.get(i..i + 2).is_some_and(|pair| (pair[0].x - pair[1].x).abs() > 0.5);
    let in_band = |i: usize| (i.saturating_sub(2)..i + 2).any(jumps);
    assert_below(difference_where(&image, &truth, in_band), 2.0 * difference(&image, &truth));
}

fn no_constant_assumes_metres(mode: &str) {
    let picture = |scale: f64, offset: f64| {
        let mut scene = room(0.6);
        for node in &mut scene.0.nodes {
            node.transform.scale *= scale;
            node.transform.translation = node.transform.translation * scale + offset;
        }
        scene.0.lights[0].intensity *= (scale * scale) as f32;
        let place = |point: [f64; 3]| point.map(|each| each * scale + offset);
        Rig::new(scene, camera(place([0.3, 1.5, 2.8]), place([0.0, 1.3, -1.0])), SIZE, mode).run(24)
    };
    let usual = picture(1.0, 0.0);
    for (scale, offset) in [(0.01, 0.0), (1000.0, 0.0), (1.0, 10_000.0)] {
        assert_below(difference(&picture(scale, offset), &usual), 0.03);
    }
}

fn half_floats_neither_overflow_nor_tint(mode: &str) {
    let picture = |scale: f32| {
        let mut image = rig(room(0.6), mode, &format!("light.scale={scale}")).run(24);
        image.pixels.iter_mut().for_each(|pixel| *pixel /= scale);
        image
    };
    let usual = picture(1.0);
    for image in [picture(0.001), picture(100_000.0)] {
        assert_below(difference(&image, &usual), 0.01);
        assert!(image.pixels.iter().all(|pixel| pixel.max_element() <= 1.002 * pixel.min_element()));
    }
}

/// `hybrid` fills its cache in an order that may differ from run to run.
#[track_caller]
fn assert_same(image: &Radiance, expected: &Radiance, mode: &str) {
    let error = difference(image, expected);
    assert!(error <= if mode.ends_with("hybrid") { 0.005 } else { 0.0 }, "{error}");
}

fn a_resize_a_cut_and_a_mode_change_each_start_fresh(mode: &str) {
    let mut rig = rig(room(0.6), mode, "");
    let first = rig.run(1);
    let fresh = rig.run(3);
    assert!(mean(&first) > 1.1 * mean(&rig.set("gi.mode=off").run(1)), "the first frame has no GI");
    assert_same(&rig.set(mode).run(4), &fresh, mode);
    rig.view.cut();
    assert_same(&rig.run(4), &fresh, mode);
    rig.view.size += 7;
    rig.run(2);
    rig.view.size -= 7;
    assert_same(&rig.run(4), &fresh, mode);
}

fn stale_pool_contents_change_nothing(mode: &str) {
    let clean = rig(room(0.6), mode, "").run(4);
    let mut rig = rig(room(0.6), mode, "");
    for _ in 0..3 {
        rig.run(1);
        for texture in rig.view.memory.pooled_textures().filter(|texture| !texture.format().has_depth_aspect()) {
            let row = texture.width() * texture.format().block_copy_size(None).unwrap();
            let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row), rows_per_image: None };
            gpu().queue.write_texture(
                texture.as_image_copy(),
                &vec![0x7f; (row * texture.height()) as usize],
                layout,
                texture.size(),
            );
        }
    }
    assert_same(&rig.run(1), &clean, mode);
}

fn views_do_not_disturb_each_other(mode: &str) {
    let elsewhere = camera([-1.5, 1.0, 2.0], [1.0, 1.0, -1.0]);
    let alone = [inside(), elsewhere].map(|camera| Rig::new(room(0.6), camera, SIZE, mode).run(4));
    let mut rig = rig(room(0.6), mode, "");
    let (offscreen, scene) = rig.parts();
    let mut views = [inside(), elsewhere].map(|camera| View::new(SIZE.into(), camera).with_settings(settings(mode)));
    // All eight frames in one submission.
    let mut encoder = gpu().device.create_command_encoder(&Default::default());
    let frames =
        (0..4).map(|_| views.each_mut().map(|view| offscreen.renderer.render(&mut encoder, scene, view).unwrap()));
    let last = frames.reduce(|_, later| later).unwrap();
    gpu().queue.submit([encoder.finish()]);
    for (rendered, alone) in last.iter().zip(&alone) {
        assert_same(&offscreen.radiance(rendered).unwrap(), alone, mode);
    }
}

fn an_orthographic_camera_is_as_right_as_a_perspective_one(mode: &str) {
    // From this far, through the backs of the near walls, a narrow perspective shows what the orthographic lens does.
    let lenses =
        [Lens::Orthographic { half_height: 1.5, near: 0.0, far: 100.0 }, Lens::Perspective { y_fov: 0.1, near: 1.0 }];
    let [flat, deep] = lenses.map(|lens| {
        let camera = Camera { lens, ..camera([12.0, 10.0, 25.0], [0.0, 1.2, -0.5]) };
        let image = Rig::new(room(0.5), camera, [80, 45], mode).run(32);
        difference(&image, &reference(room(0.5), camera, [80, 45], 128))
    });
    assert_below(flat, deep + 0.03);
}

fn cut_outs_glass_and_lines_leave_no_glitches(mode: &str) {
    let mut fence = Material { alpha: Alpha::Mask { cutoff: 0.5 }, double_sided: true, ..lambert([0.6; 3]) };
    fence.textures[Slot::BaseColor as usize] =
        Some(TextureUse { image: 0, uv_set: 0, transform: Default::default(), sampler: Default::default() });
    let pane = Material {
        alpha: Alpha::Blend,
        base_color: glam::Vec4::new(0.6, 0.6, 0.6, 0.25),
        double_sided: true,
        ..lambert([0.0; 3])
    };
    let ends =
        [[-1.5, 2.4, 0.0], [1.5, 2.6, -0.5]].map(|position| Vertex { position: position.into(), ..Default::default() });
    let line =
        Primitive { topology: Topology::Lines, vertices: ends.into(), indices: vec![0, 1], ..Default::default() };
    let mut scene = room(0.6)
        .quad([0.4, 0.0, -0.5], [1.2, 0.0, 0.0], [0.0, 1.2, 0.0], fence)
        .quad([-1.8, 0.0, 0.2], [0.8, 0.0, 0.0], [0.0, 1.8, 0.0], pane)
        .primitive(line, lambert([0.6; 3]));
    let slats = (0..64).flat_map(|x| [255, 255, 255, if x / 8 % 2 == 0 { 255 } else { 0 }]).collect();
    scene.0.images.push(Image::new("slats", 64, 1, true, slats));

    let (image, truth) = (rig(scene.clone(), mode, "").run(32), reference(scene, inside(), SIZE, 96));
    assert!(image.pixels.iter().all(|&pixel| grey(pixel) > 0.02 * mean(&truth)), "a pixel is black");
    assert_below(difference(&image, &truth), if mode.ends_with("hybrid") { 0.12 } else { 0.3 });
}

#[test]
fn hybrid_keeps_a_bounce_whose_source_leaves_the_screen() {
    let scene = bare_room(0.5).quad([1.9, 0.5, -1.5], [0.0, 0.0, 1.5], [0.0, 1.5, 0.0], glowing(4.0));
    // The camera narrows about one point of the far wall, which stays in the middle.
    let middle = |y_fov: f32| {
        let camera =
            Camera { lens: Lens::Perspective { y_fov, near: 0.05 }, ..camera([0.0, 1.5, 2.8], [0.3, 1.8, -2.0]) };
        let image = Rig::new(scene.clone(), camera, [81, 45], "gi.mode=hybrid").run(48);
        grey(image.pixels[image.pixels.len() / 2])
    };
    assert_near(middle(0.2), middle(1.0), 0.1);
}

#[test]
fn hybrid_lets_no_light_through_a_thin_wall() {
    let mut scene = Builder::default()
        .room([-4.0, 0.0, -2.0], [2.0, 3.0, 3.0], lambert([0.7; 3]))
        .block([-1.6, -0.1, -2.1], [-1.5, 3.1, 3.1], lambert([0.7; 3]))
        .lamp([0.5, 2.0, 0.5], 1.0)
        .lamp([-3.0, 1.5, 0.0], 1.0);
    scene.0.lights[1].intensity = Vec3::X * 200.0;
    let total: Vec3 = rig(scene, "gi.mode=hybrid", "").run(64).pixels.into_iter().sum();
    assert_near(total.x, total.y, 0.01);
}
