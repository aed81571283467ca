use std::f32::consts::PI;

use wgpu_ssgi::asset::{Alpha, Material};

use super::{assert_near, at, glowing, rig, square, wall};
use crate::common::{Builder, lambert};

fn blended(material: Material, alpha: f32) -> Material {
    Material { alpha: Alpha::Blend, base_color: material.base_color.with_w(alpha), ..material }
}

fn glass(tint: [f32; 3]) -> Material {
    Material { transmission: 1.0, roughness: 0.0, specular: 1.0, ..lambert(tint) }
}

#[test]
fn blended_layers_are_sorted_and_hidden_by_solid_ones() {
    let scene = square(wall(glowing([0.0, 0.0, 1.0])), 2.0, 0.5, blended(glowing([1.0, 0.0, 0.0]), 0.5));
    let scene = square(scene, 1.0, 1.5, blended(glowing([0.0, 1.0, 0.0]), 0.5));
    let image = rig(square(scene, -1.0, 4.0, blended(glowing([9.0; 3]), 0.5)), "").run(1);
    assert_near(at(&image, 0.0, 0.0), [0.5, 0.25, 0.25], 0.005);
    assert_near(at(&image, 1.5, 0.0), [0.0, 0.5, 0.5], 0.005);
}

#[test]
fn the_solid_parts_of_a_blended_material_have_depth() {
    let image = rig(wall(blended(lambert([0.5; 3]), 1.0)), "view.show=depth").run(1);
    assert_near(at(&image, 0.0, 0.0), [4.0; 3], 0.01);
}

#[test]
fn a_blended_surface_is_lit_and_shadowed() {
    let scene = square(wall(blended(lambert([0.8; 3]), 0.5)), 1.5, 0.4, lambert([0.0; 3]));
    let image = rig(scene.sun([1.0, 0.0, -1.0], PI * 2_f32.sqrt()), "").run(1);
    assert_near(at(&image, -1.5, 0.0), [0.4; 3], 0.01);
    assert_near(at(&image, 1.5, 0.0), [0.0; 3], 0.01);
}

#[test]
fn each_pane_of_glass_tints_what_is_behind_it() {
    let scene = square(wall(glowing([1.0; 3])), 1.0, 1.5, glass([1.0, 0.5, 0.25]));
    let image = rig(square(scene, 2.0, 0.2, glass([0.5, 1.0, 1.0])), "").run(1);
    assert_near(at(&image, 1.0, 0.0), [0.96, 0.48, 0.24], 0.005);
    assert_near(at(&image, 0.0, 0.0), [0.461, 0.461, 0.230], 0.005);
}

#[test]
fn black_glass_keeps_its_reflection_of_the_sky() {
    let image = rig(wall(glass([0.0; 3])), "gi.mode=ambient sky.color=1,1,1").run(1);
    assert_near(at(&image, 0.0, 0.0), [0.04; 3], 0.005);
}

#[test]
fn rough_glass_blurs_an_edge_and_keeps_its_light() {
    let across_edge = |roughness| {
        let half = Builder::default().quad([0.0, -4.0, 0.0], [4.0, 0.0, 0.0], [0.0, 8.0, 0.0], glowing([1.0; 3]));
        let image = rig(square(half, 1.0, 4.0, Material { roughness, ..glass([1.0; 3]) }), "").run(1);
        [-0.15, 0.15].map(|x| at(&image, x, 0.0).x)
    };
    let ([smooth_dark, smooth_bright], [rough_dark, rough_bright]) = (across_edge(0.0), across_edge(0.9));
    assert!(smooth_dark < 0.001 && smooth_bright > 0.95, "{smooth_dark} {smooth_bright}");
    assert!(rough_dark > 0.2 && (rough_dark + rough_bright - 0.96).abs() < 0.03, "{rough_dark} {rough_bright}");
}

#[test]
fn sunlight_passes_glass_and_a_share_of_a_blended_pane_but_no_metal() {
    let metal = Material { metallic: 1.0, ..glass([1.0; 3]) };
    for (pane, passed) in [(glass([1.0; 3]), 1.0), (blended(lambert([0.0; 3]), 0.5), 0.5), (metal, 0.0)] {
        let scene = square(wall(lambert([1.0; 3])), 1.5, 0.4, pane).sun([1.0, 0.0, -1.0], PI * 2_f32.sqrt());
        assert_near(at(&rig(scene, "").run(1), 1.5, 0.0), [passed; 3], 0.05);
    }
}

#[test]
fn a_blended_surface_gets_the_indirect_light_of_its_room_and_no_sky() {
    let room = Builder::default().room([-3.0, -3.0, -1.0], [3.0, 3.0, 5.0], glowing([1.0, 0.5, 0.0]));
    let scene = square(room, 0.0, 0.25, blended(lambert([0.5; 3]), 0.9));
    let image = rig(scene, "gi.mode=hybrid sky.color=50,50,50").run(8);
    assert_near(at(&image, 0.0, 0.0), [0.55, 0.275, 0.0], 0.08);
}
