use glam::UVec2;

use super::{glowing, rig, square, wall};
use crate::common::Builder;

/// The picture's red channel, decoded from sRGB.
fn picture(scene: Builder, words: &str) -> Vec<f32> {
    let mut rig = rig(scene, &format!("exposure.auto=false {words}"));
    rig.view.size = UVec2::new(161, 127);
    rig.run(1);
    let texture = rig.view.memory.export("picture").unwrap().clone();
    let texels = rig.offscreen().read(&texture).unwrap().to_floats().unwrap();
    texels.iter().map(|texel| ((texel.x + 0.055) / 1.055).powf(2.4).min(texel.x)).collect()
}

#[test]
fn bloom_moves_light_and_adds_none() {
    // On this grey the tone curve only subtracts a constant.
    let scene = || square(wall(glowing([0.15; 3])), 0.1, 0.5, glowing([0.7; 3]));
    let (plain, spread) = (picture(scene(), ""), picture(scene(), "bloom.strength=1"));
    let beside = 63 * 161 + 97;
    assert!(spread[beside] > 1.5 * plain[beside], "{} {}", spread[beside], plain[beside]);
    let gain = spread.iter().sum::<f32>() / plain.iter().sum::<f32>();
    assert!((gain - 1.0).abs() < 0.01, "{gain}");
}

#[test]
fn radiance_has_no_bloom() {
    let radiance = |words| rig(square(Builder::default(), 0.0, 0.5, glowing([50.0; 3])), words).run(1);
    assert_eq!(radiance("bloom.strength=0.5"), radiance("bloom.strength=0"));
}
