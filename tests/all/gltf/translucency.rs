use std::f32::consts::PI;

use wgpu_ssgi::asset::Material;

use super::{assert_near, at, beside_reference, blended, glass, glowing, rig, square, wall};
use crate::common::{self, Builder, lambert, mean};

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
    for (pane, passed) in [(glass([1.0; 3]), 0.96), (blended(lambert([0.0; 3]), 0.5), 0.5), (metal, 0.0)] {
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

#[test]
fn every_mode_with_bounces_lights_a_blended_surface() {
    let room = Builder::default().room([-1.5, -1.5, -1.0], [1.5, 1.5, 5.0], glowing([1.0; 3]));
    let pane = room.quad([-0.5, -0.6, 0.5], [1.0, 0.0, 0.0], [0.0, 0.3, -1.0], blended(lambert([0.8; 3]), 0.95));
    for mode in ["classic", "screen"] {
        let light = at(&rig(pane.clone(), &format!("gi.mode={mode}")).run(24), 0.0, -0.45).x;
        assert!((0.2..0.9).contains(&light), "{mode}: {light}");
    }
}

#[test]
fn a_nearly_opaque_box_is_not_lit_by_what_is_behind_it() {
    let room = Builder::default().room([-3.0, -3.0, -2.0], [3.0, 3.0, 5.0], lambert([0.3; 3]));
    let lamp = room.quad([-2.0, -0.5, -1.0], [0.0, 1.0, 0.0], [1.0, 0.0, 0.0], glowing([50.0; 3]));
    let [image, truth] = beside_reference(square(lamp, 2.0, 1.5, blended(lambert([0.8; 3]), 0.98)), "", 128);
    common::assert_near(mean(&image), mean(&truth), 0.15);
}

#[test]
fn layers_that_cross_blend_in_each_pixel_s_own_order() {
    let sheet = |scene: Builder, lean: f32, color| {
        scene.quad([-2.0, -2.0, -lean], [4.0, 0.0, 2.0 * lean], [0.0, 4.0, 0.0], blended(glowing(color), 0.75))
    };
    let image = rig(sheet(sheet(Builder::default(), 0.5, [1.0, 0.0, 0.0]), -0.5, [0.0, 0.0, 1.0]), "").run(1);
    assert_near(at(&image, 1.0, 0.0), [0.75, 0.0, 0.1875], 0.005);
    assert_near(at(&image, -1.0, 0.0), [0.1875, 0.0, 0.75], 0.005);
}

#[test]
fn a_layer_shows_through_rough_glass() {
    let behind = square(wall(glowing([0.0, 0.0, 1.0])), 0.5, 4.0, blended(glowing([1.0, 0.0, 0.0]), 0.5));
    let scene = square(behind, 1.0, 4.0, Material { roughness: 0.3, ..glass([1.0; 3]) });
    for mode in ["off", "hybrid"] {
        let image = rig(scene.clone(), &format!("gi.mode={mode}")).run(32);
        assert_near(at(&image, 0.0, 0.0), [0.48, 0.0, 0.48], 0.08);
    }
}

#[test]
fn the_shadows_of_layers_multiply_at_any_alpha() {
    let panes = [0.1, 0.35, 0.6].into_iter().fold(wall(lambert([1.0; 3])), |scene, alpha: f32| {
        square(scene, 1.4 + alpha / 4.0, 0.5, blended(lambert([0.0; 3]), alpha))
    });
    let by_sun = panes.clone().sun([1.0, 0.0, -1.0], PI * 2_f32.sqrt());
    let by_lamp = panes.lamp([-1.5, 0.0, 3.0], 18.0 * PI * 2_f32.sqrt());
    for scene in [by_sun, by_lamp] {
        assert_near(at(&rig(scene, "").run(1), 1.5, 0.0), [0.9 * 0.65 * 0.4; 3], 0.012);
    }
}
