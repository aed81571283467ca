//! What glTF's features look like once rendered.

mod bloom;
mod geometry;
mod glass;
mod lights;
mod lobes;
mod materials;
mod range;
mod sequences;
mod shadows;
mod sky;
mod translucency;
#[path = "../../src/asset/tests/uastc.rs"]
mod uastc;

use glam::{Affine2, UVec2, Vec2, Vec3};
use wgpu_ssgi::{
    asset::{Alpha, Material, Slot, TextureUse},
    renderer::Radiance,
};

use crate::common::{Builder, Rig, camera, lambert};

const SIDE: u32 = 48;
/// The distance from the camera to the plane z = 0.
const DISTANCE: f32 = 4.0;

/// Looks down -Z at the origin. Unless `words` say otherwise, there is direct light alone and no jitter.
fn rig(scene: Builder, words: &str) -> Rig {
    let words = format!("gi.mode=off aa.mode=off {words}");
    Rig::new(scene, camera([0.0, 0.0, DISTANCE.into()], [0.0; 3]), [SIDE; 2], &words)
}

/// The red channel of a finished picture of 161x127 pixels, decoded from sRGB.
fn picture(scene: Builder, words: &str) -> Vec<f32> {
    let mut rig = rig(scene, words);
    rig.view.size = UVec2::new(161, 127);
    rig.run(1);
    let texture = rig.view.memory.export("picture").unwrap().clone();
    let texels = rig.offscreen().read(&texture).unwrap().to_floats().unwrap();
    texels.iter().map(|texel| ((texel.x + 0.055) / 1.055).powf(2.4).min(texel.x)).collect()
}

fn pixels_per_unit() -> f32 {
    SIDE as f32 / (2.0 * DISTANCE * 30_f32.to_radians().tan())
}

/// The pixel that shows this point of the plane z = 0.
fn at(image: &Radiance, x: f32, y: f32) -> Vec3 {
    let [column, row] = [x, -y].map(|offset| (SIDE as f32 / 2.0 + offset * pixels_per_unit()) as usize);
    image.pixels[row * SIDE as usize + column]
}

/// Adds a square that faces the camera.
fn square(scene: Builder, z: f32, half: f32, material: Material) -> Builder {
    scene.quad([-half, -half, z], [2.0 * half, 0.0, 0.0], [0.0, 2.0 * half, 0.0], material)
}

/// A square at z = 0 that fills the view.
fn wall(material: Material) -> Builder {
    square(Builder::default(), 0.0, 4.0, material)
}

fn glowing(radiance: [f32; 3]) -> Material {
    Material { emissive: radiance.into(), ..lambert([0.0; 3]) }
}

#[track_caller]
fn assert_near(found: Vec3, wanted: [f32; 3], tolerance: f32) {
    assert!(found.abs_diff_eq(wanted.into(), tolerance), "{found} is not within {tolerance} of {wanted:?}");
}

fn blended(material: Material, alpha: f32) -> Material {
    Material { alpha: Alpha::Blend, base_color: material.base_color.with_w(alpha), ..material }
}

fn glass(tint: [f32; 3]) -> Material {
    Material { transmission: 1.0, roughness: 0.0, specular: 1.0, ..lambert(tint) }
}

/// The default mode's picture and the path tracer's, of this many samples.
fn beside_reference(scene: Builder, words: &str, samples: u32) -> [Radiance; 2] {
    let mut rig = rig(scene, &format!("gi.mode=hybrid aa.mode=taa {words}"));
    [rig.run(64), rig.set("gi.mode=reference").run(samples)]
}

/// Gives a slot the scene's first image.
fn mapped(mut material: Material, slot: Slot, repeats: f32) -> Material {
    let transform = Affine2::from_scale(Vec2::splat(repeats));
    material.textures[slot as usize] = Some(TextureUse { image: 0, uv_set: 0, transform, sampler: Default::default() });
    material
}
