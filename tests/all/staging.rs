//! The stage: floors, backgrounds, the turned sky, the turntable, the camera's controls and the view from inside.

use std::f32::consts::{PI, SQRT_2, TAU};

use glam::{DQuat, DVec3, Vec3, Vec4};
use serde_json::json;
use wgpu_ssgi::{
    asset::{Alpha, Environment, Material, Workflow},
    scene::{Camera, Layout, Scene, SceneOptions},
};

use crate::common::{Builder, Rig, assert_below, assert_near, camera, difference, glowing, gpu, lambert, mean, ssgi};

const SIDE: u32 = 48;

fn rig(scene: Builder, camera: Camera, words: &str) -> Rig {
    Rig::new(scene, camera, [SIDE; 2], &format!("gi.mode=off {words}"))
}

fn under(map: Environment, scene: Builder, camera: Camera, words: &str) -> Rig {
    let mut rig = rig(Builder::default(), camera, &format!("sky.mode=map {words}"));
    let options = SceneOptions { environment: Some(map), ..Default::default() };
    rig.scene = Scene::new(gpu(), scene.into(), &options).unwrap();
    rig
}

fn map_of(radiance: impl Fn(Vec3) -> f32) -> Environment {
    let (width, height) = (256, 128);
    let texel = |index: u32| {
        let (level, up) = (((index / width) as f32 + 0.5) / height as f32 * PI).sin_cos();
        let (z, x) = ((((index % width) as f32 + 0.5) / width as f32 - 0.5) * TAU).sin_cos();
        [radiance(Vec3::new(x * level, up, z * level)); 3]
    };
    Environment { width, height, texels: (0..width * height).map(texel).collect() }
}

/// The latest frame's `picture`, or its `radiance` as it is pre-exposed.
fn exported(rig: &mut Rig, name: &str) -> Vec<Vec4> {
    let texture = rig.view.memory.export(name).unwrap().clone();
    rig.offscreen().read(&texture).unwrap().to_floats().unwrap()
}

fn picture(rig: &mut Rig, frames: u32) -> Vec<Vec4> {
    rig.run(frames);
    exported(rig, "picture")
}

/// Radiance in cd/m², and alpha.
fn with_alpha(rig: &mut Rig, frames: u32) -> Vec<Vec4> {
    let colors = rig.run(frames).pixels;
    colors.into_iter().zip(exported(rig, "radiance")).map(|(color, texel)| color.extend(texel.w)).collect()
}

/// The index of the pixel that shows a point.
fn pixel(camera: Camera, point: [f64; 3]) -> usize {
    let seen = camera.rotation.inverse() * (DVec3::from(point) - camera.position);
    let device = camera.clip_from_view(1.0).project_point3(seen.as_vec3());
    let [column, row] = [device.x, -device.y].map(|offset| ((0.5 + 0.5 * offset) * SIDE as f32) as u32);
    assert!(column < SIDE && row < SIDE);
    (row * SIDE + column) as usize
}

fn front() -> Camera {
    camera([0.0, 0.0, 4.0], [0.0; 3])
}

/// Adds a square that faces +Z, around a point of the X axis.
fn square(scene: Builder, x: f32, half: f32, material: Material) -> Builder {
    scene.quad([x - half, -half, 0.0], [2.0 * half, 0.0, 0.0], [0.0, 2.0 * half, 0.0], material)
}

/// A level square of side 2, one metre above the floor of [`UNDER_CANOPY`].
fn canopy(material: Material) -> Builder {
    Builder::default().quad([-1.0, 1.0, -1.0], [2.0, 0.0, 0.0], [0.0, 0.0, 2.0], material)
}

const UNDER_CANOPY: &str = "stage.floor_offset=-1 sky.color=1,1,1";

#[track_caller]
fn assert_close(found: Vec4, wanted: [f32; 4], tolerance: f32) {
    assert!(found.abs_diff_eq(wanted.into(), tolerance), "{found} is not within {tolerance} of {wanted:?}");
}

#[test]
fn a_solid_floor_is_lit_shadowed_and_bounces_light_as_a_modelled_one_does() {
    let scene = canopy(lambert([0.8; 3])).sun([-1.0, -1.0, 0.0], 6.0);
    let modelled = scene.clone().quad([-20.0, 0.0, -20.0], [0.0, 0.0, 40.0], [40.0, 0.0, 0.0], lambert([0.4; 3]));
    let eye = camera([0.0, 0.6, 3.0], [0.0, 0.3, 0.0]);
    let floor = "stage.floor=solid stage.floor_color=0.4,0.4,0.4 stage.floor_reflectance=0";
    let mut staged = rig(scene, eye, &format!("{floor} {UNDER_CANOPY}"));
    let (sunlit, shadowed, underside) =
        (pixel(eye, [1.0, 0.0, 0.0]), pixel(eye, [-1.0, 0.0, 0.0]), pixel(eye, [0.0, 1.0, 0.3]));

    let direct = staged.run(2).pixels;
    for lit in [sunlit, pixel(eye, [0.0, 0.0, -5.0]), pixel(eye, [-3.5, 0.0, -4.0]), pixel(eye, [3.5, 0.0, -4.0])] {
        assert_near(direct[lit].x, 0.4 * 6.0 / SQRT_2 / PI, 0.02);
    }
    assert_eq!(direct[shadowed], Vec3::ZERO);

    let truth = rig(modelled, eye, "gi.mode=reference sky.color=1,1,1").run(128).pixels;
    let around = |image: &[Vec3], at: usize| image[at - 3..=at + 3].iter().sum::<Vec3>().x;
    for (mode, frames, tolerance) in [("reference", 128, 0.06), ("hybrid", 32, 0.12), ("screen", 32, 0.25)] {
        let image = staged.set(&format!("gi.mode={mode}")).run(frames).pixels;
        for place in [sunlit, shadowed, underside] {
            assert_near(around(&image, place), around(&truth, place), tolerance);
        }
    }
}

#[test]
fn the_floor_lies_at_the_lowest_vertex_and_ends_at_its_radius() {
    // Its own box, turned, would reach down to -√2. The triangle's corners reach 0.
    let mut scene = square(Builder::default(), 0.0, 1.0, lambert([0.5; 3]));
    scene.0.meshes[0].primitives[0].indices = vec![1, 2, 3];
    scene.0.nodes[0].transform.rotation = DQuat::from_rotation_z(45_f64.to_radians());
    let eye = camera([0.0, 5.0, 0.0], [0.0; 3]);
    let depth = rig(scene, eye, "stage.floor=solid stage.floor_radius=1 aa.mode=off view.show=depth").run(1).pixels;
    let radius = 10_f64.sqrt() / 2.0;
    assert_near(depth[pixel(eye, [0.0, 0.0, 0.9 * radius])].x, 5.0, 1e-3);
    assert!(depth[pixel(eye, [0.0, 0.0, 1.1 * radius])].x > 1e6);
}

#[test]
fn a_catcher_takes_the_share_of_light_that_the_scene_blocks_and_leaves_the_scene_as_it_was() {
    // The sun gives the floor as much light as the sky does, and throws its shadow 3 m aside.
    let scene = canopy(lambert([0.5; 3])).sun([-3.0, -1.0, 0.0], PI * 10_f32.sqrt());
    // From above, the camera sees through the canopy's back.
    let eye = camera([0.0, 8.0, 4.0], [0.0; 3]);
    let words = "stage.floor=catcher stage.floor_reflectance=0 stage.background=transparent";
    let mut rig = rig(scene, eye, &format!("{words} {UNDER_CANOPY}"));
    // The form factor of a rectangle that has a corner one metre above the point.
    let corner = |a: f32, b: f32| {
        let side = |a: f32, b: f32| a / a.hypot(1.0) * (b / a.hypot(1.0)).atan();
        (side(a, b) + side(b, a)) / TAU
    };
    let (beneath, in_shadow) = (pixel(eye, [0.0; 3]), pixel(eye, [-3.0, 0.0, 0.0]));
    let aside = 2.0 * (corner(4.0, 1.0) - corner(2.0, 1.0));
    for mode in ["off", "reference"] {
        let image = with_alpha(rig.set(&format!("gi.mode={mode}")), 48);
        assert_close(image[beneath], [0.0, 0.0, 0.0, 2.0 * corner(1.0, 1.0)], 0.04);
        assert_close(image[in_shadow], [0.0, 0.0, 0.0, 0.5 + aside / 2.0], 0.02);
        assert_close(image[0], [0.0; 4], 0.003);
    }
    let over_sky = rig.set("gi.mode=off stage.background=sky").run(48).pixels;
    assert_near(over_sky[in_shadow].x, 0.5 - aside / 2.0, 0.04);

    rig.view.camera = camera([0.0, 0.5, 0.0], [0.0, 1.0, 0.0]);
    assert_near(mean(&rig.set("gi.mode=reference sky.color=2,2,2 light.scale=0").run(2)), 0.5 * 2.0, 0.01);
}

#[test]
fn a_catcher_mirrors_the_scene_by_its_reflectance() {
    let scene = square(Builder::default(), 0.0, 1.0, glowing(8.0));
    let eye = camera([0.0, 2.0, 3.0], [0.0, -1.0, 0.0]);
    let words = "stage.floor=catcher stage.floor_roughness=0 stage.floor_reflectance=0.25 stage.background=transparent";
    let image = with_alpha(&mut rig(scene, eye, words), 8);
    assert_close(image[pixel(eye, [0.0, -2.0, 0.0])], [2.0, 2.0, 2.0, 0.25], 0.02);
    assert_eq!(image[pixel(eye, [2.0, -2.0, 0.0])], Vec4::ZERO);
}

#[test]
fn turning_the_sky_gives_the_picture_of_a_turned_map_in_every_mode() {
    // A sun, and a window that rays aim at.
    let sky = |towards: Vec3| {
        let is_within = |centre: Vec3, degrees: f32| towards.angle_between(centre) < degrees.to_radians();
        let sun = 2000.0 * f32::from(is_within(Vec3::new(-1.0, 1.0, 0.3), 2.0));
        0.2 + 0.1 * towards.x + sun + 20.0 * f32::from(is_within(Vec3::new(-0.3, 0.5, 1.0), 12.0))
    };
    let scene = || Builder::default().block([-1.0; 3], [1.0; 3], lambert([0.5; 3]));
    let eye = camera([3.0, 1.5, 3.0], [0.0; 3]);
    let mut turned = under(map_of(sky), scene(), eye, "sky.rotation=90");
    let mut painted = under(map_of(|towards| sky(towards.rotate_y(-PI / 2.0))), scene(), eye, "");
    for mode in ["off", "ambient", "screen", "hybrid", "reference"] {
        let frames = if mode == "reference" { 64 } else { 12 };
        let [image, truth] = [&mut turned, &mut painted].map(|rig| rig.set(&format!("gi.mode={mode}")).run(frames));
        assert_below(difference(&image, &truth), 0.06);
        assert_near(mean(&image), mean(&truth), 0.015);
    }
    assert!(difference(&turned.set("sky.rotation=0").run(8), &painted.run(1)) > 0.3);
}

#[test]
fn a_blurred_sky_is_a_gaussian_of_the_map_and_lights_the_scene_as_before() {
    let scene = square(Builder::default(), 0.0, 0.4, lambert([0.5; 3]));
    let mut rig = under(map_of(|towards| f32::from(towards.x > 0.0)), scene, front(), "");
    for mode in ["ambient", "reference"] {
        let sharp = rig.set(&format!("gi.mode={mode} sky.blur=0")).run(8).pixels;
        rig.view.cut();
        let blurred = rig.set("sky.blur=10").run(8).pixels;
        // The normal distribution at -1, 0 and 1 deviations from the edge.
        for (degrees, share) in [(-10.0, 0.159), (0.0, 0.5), (10.0, 0.841)] {
            let at = pixel(front(), [4_f64.hypot(1.0) * f64::to_radians(degrees).tan(), 1.0, 0.0]);
            assert_close(blurred[at].extend(0.0), [share, share, share, 0.0], 0.035);
        }
        let middle = pixel(front(), [0.0; 3]);
        assert_near(blurred[middle].x, sharp[middle].x, 0.01);
    }

    let sunny = map_of(|towards| 0.1 + 500.0 * f32::from(towards.angle_between(Vec3::NEG_Z) < 0.04));
    let lux = sunny.texels.iter().map(|texel| texel[0] - 0.1).sum::<f32>() * (TAU / sunny.width as f32).powi(2);
    let mut rig = under(sunny, square(Builder::default(), 9.0, 0.1, lambert([0.5; 3])), front(), "");
    let (sharp, blurred) = (rig.run(32), rig.set("sky.blur=4 aa.mode=off").run(1));
    assert_near(mean(&blurred), mean(&sharp), 0.05);
    assert_near(blurred.pixels[pixel(front(), [0.0; 3])].x, lux / (TAU * 4_f32.to_radians().powi(2)), 0.05);
}

#[test]
fn a_backdrop_has_its_exact_colour_behind_glass_too_and_does_not_light_the_scene() {
    let red_glass = Material { transmission: 1.0, roughness: 0.0, ..lambert([1.0, 0.0, 0.0]) };
    let scene = square(square(Builder::default(), -1.0, 0.6, lambert([0.5; 3])), 1.0, 0.6, red_glass);
    let words = "stage.background=backdrop stage.backdrop_color=0.2159,1,0 sky.color=3,3,3";
    let mut rig = rig(scene, front(), &format!("{words} exposure.bias=-2 tone.curve=agx white.temperature=3000"));
    for mode in ["ambient", "reference"] {
        assert_near(rig.set(&format!("gi.mode={mode}")).run(16).pixels[pixel(front(), [-1.0, 0.0, 0.0])].z, 1.5, 0.05);
        let picture = exported(&mut rig, "picture");
        assert_close(picture[0], [128.0 / 255.0, 1.0, 0.0, 1.0], 0.001);
        assert_close(picture[pixel(front(), [1.0, 0.0, 0.0])], [128.0 / 255.0, 0.0, 0.0, 1.0], 0.02);
    }
}

#[test]
fn alpha_is_the_coverage_of_edges_blended_and_unlit_surfaces() {
    let veil = Material { base_color: Vec4::new(0.0, 0.0, 0.0, 0.25), alpha: Alpha::Blend, ..glowing(2.0) };
    let unlit = Material { workflow: Workflow::Unlit, ..lambert([0.2159; 3]) };
    let scene = square(square(Builder::default(), -1.0, 0.72, veil), 1.0, 0.72, unlit);
    let mut rig = rig(scene, front(), "stage.background=transparent sky.color=1,1,1");
    let area = (1.44 * SIDE as f32 / (8.0 * 30_f32.to_radians().tan())).powi(2);
    for words in ["gi.mode=off", "view.scale=0.5", "gi.mode=reference"] {
        let image = with_alpha(rig.set(words), 64);
        let half = |right: bool| {
            let texels = image.iter().zip(0..).filter(|(_, index)| (index % SIDE >= SIDE / 2) == right);
            texels.map(|(texel, _)| *texel).sum::<Vec4>() / area
        };
        assert_close(half(false), [0.5, 0.5, 0.5, 0.25], 0.03);
        assert_close(half(true), [0.2159, 0.2159, 0.2159, 1.0], 0.04);
        let shown = exported(&mut rig, "picture")[pixel(front(), [1.0, 0.0, 0.0])];
        assert_close(shown, [128.0 / 255.0, 128.0 / 255.0, 128.0 / 255.0, 1.0], 0.005);
    }
}

/// A folder with `scene.gltf`: a triangle that glows, or that takes light.
fn triangle(material: serde_json::Value) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let file = json!({
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "data.bin", "byteLength": 36}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "count": 3, "type": "VEC3", "componentType": 5126}],
        "materials": [material],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "nodes": [{"mesh": 0}],
    });
    let corners: [f32; 9] = [-1., -1., 0., 1., -1., 0., 0., 1., 0.];
    std::fs::write(folder.path().join("data.bin"), bytemuck::cast_slice(&corners)).unwrap();
    std::fs::write(folder.path().join("scene.gltf"), file.to_string()).unwrap();
    folder
}

fn render(folder: &tempfile::TempDir, words: &str) {
    let words = format!("render scene.gltf --size 32x32 --eye 0,0,3 --set gi.mode=off --set shadow.size=128 {words}");
    let output = ssgi(folder.path(), &words.split(' ').collect::<Vec<_>>());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

fn saved(folder: &tempfile::TempDir, name: &str) -> Vec<Vec4> {
    image::open(folder.path().join(name)).unwrap().to_rgba32f().pixels().map(|pixel| pixel.0.into()).collect()
}

#[test]
fn png_has_straight_alpha_and_exr_premultiplied() {
    let folder = triangle(json!({"emissiveFactor": [0.5, 0.25, 0.125]}));
    let words = "--frames 32 --set stage.background=transparent --set sky.mode=uniform --set bloom.strength=0";
    ["a.png", "a.exr"].into_iter().for_each(|name| render(&folder, &format!("-o {name} {words}")));
    let (png, exr) = (saved(&folder, "a.png"), saved(&folder, "a.exr"));
    let inner = png[16 * 32 + 16];
    assert_eq!((png[0], exr[0], inner.w), (Vec4::ZERO, Vec4::ZERO, 1.0));
    let edges: Vec<_> = png.iter().zip(&exr).filter(|(_, exr)| (0.2..0.8).contains(&exr.w)).collect();
    assert!(edges.len() > 20);
    for (&png, &exr) in edges {
        assert_close(png, inner.with_w(exr.w).into(), 0.02);
        assert_close(exr / exr.w, [0.5, 0.25, 0.125, 1.0], 0.01);
    }
}

#[test]
fn the_turntable_turns_the_scene_under_a_sky_and_a_sun_that_stay() {
    let sky = |towards: Vec3| {
        let stripes = f32::from((towards.x * 12.0).rem_euclid(2.0) < 1.0);
        stripes + 2000.0 * f32::from(towards.angle_between(Vec3::new(1.0, 1.0, 0.5)) < 0.04)
    };
    let scene = Builder::default().block([-1.0, -0.5, -0.5], [1.0, 0.5, 0.5], lambert([0.5; 3]));
    let scene = scene.block([0.5, 0.5, -0.5], [1.0, 1.0, 0.0], lambert([0.9, 0.1, 0.1]));
    let mut turned = scene.clone();
    turned.0.nodes.iter_mut().for_each(|node| node.transform.rotation = DQuat::from_rotation_y(60_f64.to_radians()));
    let eye = camera([0.5, 1.0, 3.5], [0.0; 3]);
    let (mut table, mut truth) =
        (under(map_of(sky), scene, eye, "stage.turntable=6"), under(map_of(sky), turned, eye, ""));
    for frame in 7..=30 {
        table.scene.set_time(f64::from(frame) / 30.0);
        table.run(1);
    }
    // The stripes would smear if TAA took the sky to turn with the scene.
    let top = 0..4 * SIDE as usize;
    let (moving, still) = (exported(&mut table, "picture"), picture(&mut truth, 24));
    assert_below(top.clone().map(|at| (moving[at].x - still[at].x).abs()).sum::<f32>() / top.len() as f32, 0.02);
    for words in ["aa.mode=off", "sky.mode=daylight"] {
        assert_below(difference(&table.set(words).run(1), &truth.set(words).run(1)), 0.02);
    }
}

#[test]
fn a_locked_exposure_stays_through_a_change_of_light_a_cut_and_a_new_mode() {
    let scene = square(Builder::default(), 0.0, 4.0, glowing(5.0));
    let mut rig = rig(scene, front(), "aa.mode=off");
    let metered = picture(&mut rig, 30)[0];
    let darker = picture(rig.set("exposure.lock=true exposure.bias=-2"), 1)[0];
    assert_below(darker.x, 0.6 * metered.x);
    assert_close(picture(rig.set("exposure.bias=0 emissive.scale=0.25"), 30)[0], darker.into(), 0.005);
    rig.view.cut();
    assert_close(picture(rig.set("gi.mode=reference"), 4)[0], darker.into(), 0.005);
    assert_close(picture(rig.set("gi.mode=off exposure.lock=false"), 4)[0], metered.into(), 0.005);

    let given = picture(rig.set("exposure.lock=true exposure.stops=-2"), 1)[0];
    assert_close(picture(rig.set("exposure.auto=false exposure.bias=-2"), 1)[0], given.into(), 0.005);
}

#[test]
fn a_locked_sequence_has_the_exposure_of_its_first_picture_in_every_share() {
    let folder = triangle(json!({"pbrMetallicRoughness": {"metallicFactor": 0}, "doubleSided": true}));
    let words = "--set stage.turntable=4 --set sun.azimuth=0 --set sun.elevation=10 --set aa.mode=off --frames 2";
    let sequence = format!("{words} --set exposure.lock=true --duration 1 --fps 8");
    render(&folder, &format!("-o all%d.png {sequence}"));
    render(&folder, &format!("-o late%d.png {sequence} --frame-range 7..8"));
    assert_eq!(saved(&folder, "all7.png"), saved(&folder, "late7.png"));
    // The triangle turns from the sun, and the sky stays as bright as it was.
    let (first, last) = (saved(&folder, "all0.png"), saved(&folder, "all7.png"));
    assert_close(last[0], first[0].into(), 0.01);
    assert_below(last[20 * 32 + 16].x, 0.6 * first[20 * 32 + 16].x);
}

#[test]
fn white_balance_makes_standard_illuminants_neutral_and_leaves_radiance_alone() {
    let shown = |color: [f32; 3], words: &str| {
        let scene = square(Builder::default(), 0.0, 4.0, Material { emissive: color.into(), ..glowing(0.0) });
        let mut rig = rig(scene, front(), &format!("exposure.auto=false exposure.bias=-2 {words}"));
        assert!(rig.run(1).pixels[0].abs_diff_eq(color.into(), 0.005));
        exported(&mut rig, "picture")[0]
    };
    let neutral = shown([1.0; 3], "");
    // The CIE's A and D50 in linear sRGB, at a luminance of 1.
    assert_close(shown([1.845, 0.826, 0.233], "white.temperature=2856"), neutral.into(), 0.006);
    assert_close(shown([1.176, 0.976, 0.722], "white.temperature=5003"), neutral.into(), 0.006);
    let magenta = shown([1.0; 3], "white.tint=0.5");
    assert!(magenta.y + 0.02 < magenta.x.min(magenta.z), "{magenta}");
}

#[test]
fn a_building_with_no_camera_offers_a_view_down_its_hall_and_a_model_offers_none() {
    let layout = |scene: Builder| Layout::new(scene.into(), &Default::default()).unwrap();
    let hall = Builder::default().room([97.0, 10.0, -10.0], [103.0, 15.0, 10.0], lambert([0.5; 3]));
    let hall = layout(hall.block([99.5, 10.0, -0.5], [100.5, 10.8, 0.5], lambert([0.5; 3])));
    assert_eq!(hall.camera_names(), ["inside"]);
    let inside = hall.camera("inside").unwrap();
    assert!(inside.forward().z.abs() > 0.97, "{inside:?}");
    assert!((inside.position.x - 100.0).abs() < 1.5 && (11.5..12.5).contains(&inside.position.y), "{inside:?}");
    assert!((4.0..9.5).contains(&-(inside.position.z * inside.forward().z)), "{inside:?}");
    assert_eq!(hall.default_camera(1.0), hall.framing_camera(1.0));

    let ground = Builder::default().block([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0], lambert([0.5; 3]));
    let statue = layout(ground.block([-2.0, 0.0, -2.0], [2.0, 6.0, 2.0], lambert([0.5; 3])));
    assert!(statue.camera("inside").unwrap_err().to_string().contains("it has none"));
}

#[test]
fn a_stage_that_is_taken_down_leaves_the_same_picture_and_no_memory() {
    let scene = canopy(lambert([0.5; 3])).sun([-3.0, -1.0, 0.0], 3.0);
    let mut rig = rig(scene, camera([0.0, 0.9, 6.0], [0.0; 3]), "aa.mode=off exposure.auto=false sky.color=1,1,1");
    let (before, memory) = (picture(&mut rig, 2), rig.view.memory.uses().len());
    let bare = rig.view.settings.clone();
    assert_ne!(picture(rig.set(&format!("stage.floor=catcher stage.background=backdrop {UNDER_CANOPY}")), 2), before);
    rig.view.settings = bare;
    assert_eq!((picture(&mut rig, 1), rig.view.memory.uses().len()), (before, memory));
}
