use glam::{Affine2, Vec2};
use wgpu_ssgi::{
    asset::{Basis, Image, Material, Sampler, Slot, TextureUse},
    scene::{Scene, SceneOptions},
};

use super::{assert_near, at, glowing, rig, square, uastc, wall};
use crate::common::{Builder, gpu, lambert};

const RED: [f32; 3] = [1.0, 0.0, 0.0];
const GREEN: [f32; 3] = [0.0, 1.0, 0.0];

/// A card whose map is red, then green. Its second UV set runs backwards.
fn card(slot: Slot, uv_set: u8, transform: Affine2) -> Builder {
    let mut material = lambert([1.0; 3]);
    let sampler = Sampler { nearest: true, ..Default::default() };
    material.textures[slot as usize] = Some(TextureUse { image: 0, uv_set, transform, sampler });
    let mut scene = square(Builder::default(), 0.0, 1.0, material);
    scene.0.images.push(Image::new("halves", 2, 1, false, vec![255, 0, 0, 255, 0, 255, 0, 255]));
    scene.0.meshes[0].primitives[0].vertices.iter_mut().for_each(|vertex| vertex.uv[1] = 1.0 - vertex.uv[0]);
    scene
}

#[test]
fn maps_follow_their_uv_set_and_transform() {
    let shifted = Affine2::from_translation(Vec2::new(0.5, 0.0));
    for (uv_set, transform, left) in
        [(0, Affine2::IDENTITY, RED), (1, Affine2::IDENTITY, GREEN), (0, shifted, GREEN), (1, shifted, RED)]
    {
        let albedo = rig(card(Slot::BaseColor, uv_set, transform), "view.show=albedo").run(1);
        assert_near(at(&albedo, -0.5, 0.0), left, 0.01);
        let normal = at(&rig(card(Slot::Normal, uv_set, transform), "view.show=normal").run(1), -0.5, 0.0);
        assert_eq!(normal.x > normal.y, left == RED, "{normal}");
    }
}

#[test]
fn the_edge_between_two_triangles_reads_the_same_mip() {
    let albedo = rig(card(Slot::BaseColor, 0, Affine2::from_translation(Vec2::splat(8.0))), "view.show=albedo").run(1);
    assert!(albedo.pixels.iter().all(|pixel| pixel.x.min(pixel.y) == 0.0));
}

#[test]
fn a_variant_replaces_the_material() {
    let mut scene = wall(glowing(RED));
    scene.0.materials.push(Material { name: "leaf".into(), ..glowing(GREEN) });
    scene.0.variants = vec!["unused".into(), "summer".into()];
    scene.0.meshes[0].primitives[0].variant_materials = vec![(1, 1)];
    let mut rig = rig(scene.clone(), "");
    for (variant, color) in [(None, RED), (Some("summer"), GREEN), (Some("unused"), RED)] {
        let options = SceneOptions { variant: variant.map(Into::into), ..Default::default() };
        rig.scene = Scene::new(gpu(), scene.0.clone(), &options).unwrap();
        assert_near(at(&rig.run(1), 0.0, 0.0), color, 0.01);
    }
}

#[test]
fn a_basis_image_stays_compressed_with_its_own_mips_unless_they_are_broken() {
    let [red, green] = [[255, 0, 0, 255], [0, 255, 0, 255]];
    let whole = uastc::ktx2(12, &[red, green, green, green]);
    let mut overlong = whole.clone();
    overlong[127] = 1;
    for (file, compressed, far) in [(whole, true, GREEN), (overlong, false, RED)] {
        for (repeats, color) in [(1.0, RED), (64.0, far)] {
            let mut scene = card(Slot::BaseColor, 0, Affine2::from_scale(Vec2::splat(repeats)));
            scene.0.images[0] = Image { basis: Basis::new(&file), ..Image::new("", 12, 12, true, red.repeat(144)) };
            let mut rig = rig(scene, "view.show=albedo");
            assert_near(at(&rig.run(1), 0.0, 0.0), color, 0.02);
            assert_eq!(rig.scene.textures()[0].format().is_compressed(), compressed);
        }
    }
}
