use super::{glowing, picture, rig, square, wall};
use crate::common::Builder;

#[test]
fn bloom_moves_light_and_adds_none() {
    // On this grey the tone curve only subtracts a constant.
    let scene = || square(wall(glowing([0.15; 3])), 0.1, 0.5, glowing([0.7; 3]));
    let (plain, spread) =
        (picture(scene(), "exposure.auto=false"), picture(scene(), "exposure.auto=false bloom.strength=1"));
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
