//! No light is lost to half floats or to odd geometry, and what is unlit looks as it was authored.

use std::f32::consts::PI;

use glam::Vec3;
use wgpu_ssgi::asset::{Image, Material, Primitive, Slot, Topology, Vertex, Workflow};

use super::{assert_near, at, beside_reference, mapped, picture, rig, square, wall};
use crate::common::{self, Builder, lambert, mean};

#[test]
fn a_lamp_on_a_huge_ground_is_not_clipped() {
    let scene = square(Builder::default(), 0.0, 5000.0, lambert([1.0; 3])).lamp([0.0, 0.0, 2.0], 4.0 * PI);
    assert_near(at(&rig(scene, "").run(1), 0.0, 0.0), [1.0; 3], 0.01);
}

#[test]
fn the_sun_s_highlight_on_polished_metal_is_not_clipped() {
    let scene = wall(Material { roughness: 0.06, ..Default::default() }).sun([0.0, 0.0, -1.0], 1e5);
    let mut rig = rig(scene, "");
    rig.view.camera.lens = wgpu_ssgi::asset::Lens::Perspective { y_fov: 1e-3, near: 0.1 };
    common::assert_near(mean(&rig.run(1)), 1e5 / (4.0 * PI * 0.06_f32.powi(4)), 0.05);
}

#[test]
fn coincident_faces_and_steep_normal_maps_lose_no_light() {
    let white = || lambert([1.0; 3]);
    let (corner, up, out) = ([0.7, -2.0, 0.0], [0.0, 4.0, 0.0], [0.0, 0.0, 2.0]);
    let back_to_back = wall(white()).quad(corner, up, out, white()).quad(corner, out, up, white());
    let mut steep = wall(mapped(Material { roughness: 0.1, ..Default::default() }, Slot::Normal, 1.0));
    steep.0.images.push(Image::new("60 degrees", 1, 1, false, vec![238, 128, 191, 255]));
    for scene in [back_to_back, steep] {
        for image in beside_reference(scene, "sky.color=1,1,1", 32) {
            common::assert_near(mean(&image), 1.0, 0.05);
        }
    }
}

#[test]
fn an_unlit_colour_is_shown_as_it_is_in_any_light() {
    for (color, words) in [(0.2, "sky.mode=auto"), (0.8, "sky.color=0.001,0.001,0.001"), (0.8, "sky.color=900,900,900")]
    {
        let card = square(Builder::default(), 0.0, 1.0, Material { workflow: Workflow::Unlit, ..lambert([color; 3]) });
        common::assert_near(picture(card, words)[63 * 161 + 80], color, 0.02);
    }
}

#[test]
fn a_dark_line_in_a_dim_room_does_not_blaze() {
    let room = Builder::default().room([-3.0, -3.0, -1.0], [3.0, 3.0, 5.0], lambert([0.5; 3]));
    let vertices = [-2.0, 2.0].map(|x| Vertex { position: Vec3::X * x, ..Default::default() }).into();
    let line = Primitive { topology: Topology::Lines, vertices, indices: vec![0, 1], ..Default::default() };
    let shown = picture(room.primitive(line, lambert([0.1; 3])).lamp([0.0, 2.0, 2.0], 1e-3), "")[63 * 161 + 80];
    assert!((0.03..0.2).contains(&shown), "{shown}");
}
