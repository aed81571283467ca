//! Coats, cloth and the like in the real-time GI, and what rays see of textures.

use glam::Vec3;
use wgpu_ssgi::asset::{Image, Material, Slot};

use super::{assert_near, at, beside_reference, glowing, mapped, rig, square, wall};
use crate::common::{self, Builder, assert_below, difference, lambert, mean};

fn mirror(reflectance: f32) -> Material {
    Material { roughness: 0.0, base_color: Vec3::splat(reflectance).extend(1.0), ..Default::default() }
}

/// Adds the right half of a wall behind the camera.
fn with_half_behind(scene: Builder, material: Material) -> Builder {
    scene.quad([0.0, -9.0, 5.0], [0.0, 18.0, 0.0], [9.0, 0.0, 0.0], material)
}

#[test]
fn each_lobe_looks_as_the_path_tracer_has_it() {
    let red = Material { specular: 1.0, roughness: 0.6, ..lambert([0.5, 0.05, 0.05]) };
    let metal = Material { roughness: 0.3, ..Default::default() };
    let materials = [
        Material { clearcoat: 1.0, clearcoat_roughness: 0.2, ..red.clone() },
        Material { sheen_color: Vec3::Z, sheen_roughness: 0.6, ..red.clone() },
        Material { anisotropy: 0.9, ..metal },
        Material { iridescence: 1.0, iridescence_ior: 2.0, roughness: 0.3, ..red.clone() },
        Material { diffuse_transmission: 0.7, ..red },
    ];
    for material in materials {
        let scene = wall(material).lamp([0.5, 0.5, 2.0], 3.0).lamp([-1.0, 0.0, -1.0], 3.0);
        let [image, truth] = beside_reference(scene, "sky.color=0.5,0.5,0.5", 128);
        assert_below(difference(&image, &truth), 0.06);
        common::assert_near(mean(&image), mean(&truth), 0.03);
    }
}

#[test]
fn a_coat_reflects_sharply_over_a_rough_base() {
    let paint = Material { clearcoat: 1.0, roughness: 0.8, ..mirror(0.0) };
    let image = rig(with_half_behind(wall(paint), glowing([10.0; 3])), "gi.mode=hybrid").run(24);
    assert_near(at(&image, 0.25, 0.0) - at(&image, -0.25, 0.0), [0.4; 3], 0.05);
}

#[test]
fn a_mirror_shows_a_texture_s_fine_detail_and_the_mean_of_what_is_finer_than_a_pixel() {
    // 128 texels across would blur these stripes to grey.
    let stripes = (0..1024).flat_map(|texel| [if texel % 8 < 4 { 255 } else { 0 }; 4]).collect::<Vec<u8>>();
    for (repeats, least, most) in [(1.0 / 32.0, 0.4, 0.6), (16.0, 0.0, 0.05)] {
        let mut scene = with_half_behind(wall(mirror(1.0)), mapped(glowing([1.0; 3]), Slot::Emissive, repeats));
        scene.0.images.push(Image::new("stripes", 1024, 1024, false, stripes.repeat(1024)));
        let image = rig(scene, "gi.mode=hybrid").run(16);
        let column = (-15..=15).map(|step| at(&image, 1.0, 0.1 * step as f32).x);
        let contrast = column.map(|light| (light - 0.5).abs()).fold(0.0, f32::max);
        assert!((least..most).contains(&contrast), "{repeats}: {contrast}");
    }
}

#[test]
fn an_occlusion_map_adds_fine_detail_and_does_not_repeat_what_the_geometry_hides() {
    let render = |scene: &Builder, code_of_row: &dyn Fn(u32) -> u8| {
        let mut scene = scene.clone();
        let texels = (0..128 * 128).flat_map(|texel| [code_of_row(texel / 128); 4]).collect();
        scene.0.images.push(Image::new("occlusion", 128, 128, false, texels));
        rig(scene, "gi.mode=hybrid sky.color=1,1,1").run(24)
    };
    let open = wall(mapped(lambert([1.0; 3]), Slot::Occlusion, 1.0));
    let grooved = render(&open, &|row| if (62..66).contains(&row) { 0 } else { 255 });
    assert_below(at(&grooved, 0.0, 0.0).x, 0.3);
    assert_near(at(&grooved, 0.0, 1.0), [1.0; 3], 0.03);

    // The map holds the canopy's shade, as a baker would leave it.
    let shaded = open.block([-4.0, 2.4, 0.0], [4.0, 2.5, 3.0], lambert([0.0; 3]));
    common::assert_near(mean(&render(&shaded, &|row| 255 - row as u8)), mean(&render(&shaded, &|_| 255)), 0.02);
}

#[test]
fn a_white_room_and_facing_mirrors_keep_their_many_bounces() {
    let room = |walls| {
        let room = Builder::default().room([-2.0, -1.5, -1.0], [2.0, 1.5, 5.0], walls);
        room.quad([-0.5, 1.45, 2.5], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0], glowing([10.0; 3]))
    };
    let mirrors = square(room(lambert([0.6; 3])), -0.9, 2.0, mirror(0.95));
    let mirrors = mirrors.quad([-2.0, -2.0, 4.9], [0.0, 4.0, 0.0], [4.0, 0.0, 0.0], mirror(0.95));
    for scene in [room(lambert([0.9; 3])), mirrors] {
        let [image, truth] = beside_reference(scene, "hybrid.cache_rays=16384", 32);
        common::assert_near(mean(&image), mean(&truth), 0.05);
    }
}
