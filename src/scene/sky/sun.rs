//! Finds the sun in a sky map and takes it out, so that a directional light can stand for it.
//!
//! Around the map's brightest spot, all that is brighter than the sky at the rim of that region is the sun's. Whatever
//! the sun gains the map loses, so their sum is the light of the map as it was.

use std::{
    f32::consts::{PI, TAU},
    ops::Range,
};

use glam::{DVec3, UVec2, Vec3};

use crate::world::{Panorama, luminance};

/// The brightest spot is sought in a mip of at most this width, where a lone hot texel does not outshine a soft sun.
const SEARCH_WIDTH: u32 = 128;
/// A map whose texels span more than this does not say where its sun is.
const WIDEST_TEXEL: f32 = 12_f32.to_radians();
/// The sun and its glare are taken from within this angle of the spot, or from this many texels if that is more.
const REACH: f32 = 10_f32.to_radians();
const REACH_TEXELS: f32 = 3.0;
/// The rim ends at this many times the reach.
const RIM: f32 = 1.35;
/// The sky behind the sun is as bright as this quantile of the rim, so that most clouds stay in the map.
const RIM_QUANTILE: f32 = 0.8;
/// A source casts a sharp shadow if this share of its light comes from this near its middle, or from the next texels.
const LEAST_CORE_SHARE: f32 = 0.5;
const CORE: f32 = 3_f32.to_radians();
const CORE_TEXELS: f32 = 1.5;
/// A sun is this many times as bright as the map's mean. Windows and bright clouds are not.
const LEAST_CONTRAST: f32 = 128.0;
/// A source with less of the map's light is not worth a shadow map.
const LEAST_SHARE: f32 = 0.01;

pub(super) struct Sun {
    /// Towards it.
    pub direction: Vec3,
    /// On a surface that faces it, in lux.
    pub irradiance: Vec3,
    /// What the map lost, in a band of its rows. The first and last row are black unless they lie at a pole.
    pub band: Panorama,
    pub first_row: u32,
}

/// A texel near the brightest spot.
struct Texel {
    index: u32,
    direction: Vec3,
    solid_angle: f32,
    radiance: Vec3,
}

impl Texel {
    fn light(&self) -> f32 {
        luminance(self.radiance) * self.solid_angle
    }
}

/// Takes the sun out of `map`. A map without one stays as it is.
pub(super) fn take_sun(map: &mut Panorama) -> Option<Sun> {
    let texel_angle = (PI / map.size.y as f32).max(TAU / map.size.x as f32);
    if texel_angle > WIDEST_TEXEL {
        return None;
    }
    let (spot, reach) = (brightest_spot(map)?, REACH.max(REACH_TEXELS * texel_angle));
    let rows = rows_around(map, spot, RIM * reach);
    let (mut taken, rim): (Vec<_>, Vec<_>) =
        texels_around(map, rows.clone(), spot, RIM * reach).partition(|texel| texel.direction.dot(spot) > reach.cos());
    let behind = rim_radiance(&rim)?;
    taken.iter_mut().for_each(|texel| texel.radiance = (texel.radiance - behind).max(Vec3::ZERO));

    let sum = |part: fn(&Texel) -> Vec3| taken.iter().map(|texel| part(texel).as_dvec3()).sum::<DVec3>();
    let irradiance = sum(|texel| texel.radiance * texel.solid_angle).as_vec3();
    let direction = sum(|texel| texel.direction * texel.light()).try_normalize()?.as_vec3();
    if !is_sun(&taken, direction, texel_angle, map.mean()) {
        return None;
    }

    let size = UVec2::new(map.size.x, rows.len() as u32);
    let mut band = Panorama { size, texels: vec![Vec3::ZERO; size.element_product() as usize] };
    for texel in taken {
        band.texels[(texel.index - rows.start * size.x) as usize] = texel.radiance;
        map.texels[texel.index as usize] = map.texels[texel.index as usize].min(behind);
    }
    Some(Sun { direction, irradiance, band, first_row: rows.start })
}

fn brightest_spot(map: &Panorama) -> Option<Vec3> {
    let shrunk = map.shrunk_to(SEARCH_WIDTH);
    let coarse = shrunk.as_ref().unwrap_or(map);
    let brightest = (0..).zip(&coarse.texels).max_by(|a, b| luminance(*a.1).total_cmp(&luminance(*b.1)))?;
    Some(coarse.direction(brightest.0))
}

/// The rows that come within `angle` of `spot`.
fn rows_around(map: &Panorama, spot: Vec3, angle: f32) -> Range<u32> {
    let row_at = |offset: f32| (spot.y.acos() + offset) / PI * map.size.y as f32;
    row_at(-angle).floor() as u32..(row_at(angle).ceil() as u32).min(map.size.y)
}

fn texels_around(map: &Panorama, rows: Range<u32>, spot: Vec3, angle: f32) -> impl Iterator<Item = Texel> {
    let least_cosine = angle.cos();
    let directions = (rows.start * map.size.x..rows.end * map.size.x).map(|index| (index, map.direction(index)));
    directions.filter(move |(_, direction)| direction.dot(spot) > least_cosine).map(|(index, direction)| Texel {
        index,
        direction,
        solid_angle: map.solid_angle(index / map.size.x),
        radiance: map.texels[index as usize],
    })
}

fn rim_radiance(rim: &[Texel]) -> Option<Vec3> {
    let quantile = |channel: usize| {
        let mut values: Vec<f32> = rim.iter().map(|texel| texel.radiance[channel]).collect();
        *values.select_nth_unstable_by((rim.len() as f32 * RIM_QUANTILE) as usize, f32::total_cmp).1
    };
    (!rim.is_empty()).then(|| [0, 1, 2].map(quantile).into())
}

/// Whether these texels are small, bright and strong enough. `mean` is the whole map's luminance.
fn is_sun(texels: &[Texel], direction: Vec3, texel_angle: f32, mean: f32) -> bool {
    let light_within = |least_cosine: f32| {
        let within = texels.iter().filter(|texel| texel.direction.dot(direction) > least_cosine);
        within.map(|texel| f64::from(texel.light())).sum::<f64>() as f32
    };
    let (all, core) = (light_within(-1.0), light_within(CORE.max(CORE_TEXELS * texel_angle).cos()));
    all.is_finite()
        && all >= LEAST_SHARE * 2.0 * TAU * mean
        && core >= LEAST_CORE_SHARE * all
        && texels.iter().any(|texel| luminance(texel.radiance) >= LEAST_CONTRAST * mean)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SKY: Vec3 = Vec3::new(0.1, 0.2, 0.3);
    const SUN: Vec3 = Vec3::new(10.0, 9.0, 7.0);

    /// A uniform sky with a Gaussian source, whose deviation is `degrees` or half a texel if that is more.
    fn sky_with(width: u32, towards: Vec3, degrees: f32, irradiance: Vec3) -> Panorama {
        let mut map = Panorama { size: UVec2::new(width, width / 2), texels: Vec::new() };
        let deviation = degrees.to_radians().max(PI / width as f32);
        let shape: Vec<f32> = (0..map.size.element_product())
            .map(|index| (-0.5 * map.direction(index).distance_squared(towards) / deviation.powi(2)).exp())
            .collect();
        let total: f32 = (0..).zip(&shape).map(|(index, weight)| weight * map.solid_angle(index / width)).sum();
        map.texels = shape.iter().map(|weight| SKY + irradiance * (weight / total)).collect();
        map
    }

    #[test]
    fn a_sun_is_found_anywhere_at_any_resolution_and_no_light_is_lost() {
        let (seam, slanted) = (Vec3::new(-0.8, 0.6, 0.0), Vec3::new(0.48, 0.6, -0.64));
        for towards in [slanted, seam, Vec3::Y, Vec3::NEG_Y, Vec3::X] {
            for (width, degrees) in [(64, 0.0), (250, 0.0), (512, 2.0), (1024, 0.25)] {
                let whole = sky_with(width, towards, degrees, SUN);
                let mut rest = whole.clone();
                let sun = take_sun(&mut rest).unwrap_or_else(|| panic!("no sun at {towards} in {width} texels"));
                assert!(sun.direction.distance(towards) < 0.01, "{} is not {towards}", sun.direction);
                assert!(sun.irradiance.abs_diff_eq(SUN, 0.1), "{} at {towards} in {width}", sun.irradiance);
                let sum = rest.mean() + luminance(sun.irradiance) / (2.0 * TAU);
                assert!((sum / whole.mean() - 1.0).abs() < 1e-4, "{sum} is not {}", whole.mean());
                assert!(rest.peak() < 0.003 * whole.peak(), "{} of {} is left", rest.peak(), whole.peak());

                let band = rest.texels.iter_mut().skip((sun.first_row * width) as usize).zip(&sun.band.texels);
                band.for_each(|(rest, sun)| *rest += sun);
                assert!(rest.texels.iter().zip(&whole.texels).all(|(a, b)| a.abs_diff_eq(*b, 1e-5 * b.x)));
            }
        }
    }

    #[test]
    fn wide_faint_and_unresolved_sources_stay_in_the_map() {
        let black = Panorama { size: UVec2::new(64, 32), texels: vec![Vec3::ZERO; 64 * 32] };
        let sources = [(256, 6.0, 1.0), (256, 0.0, 0.001), (256, 0.0, 0.0), (16, 0.0, 1.0), (2, 0.0, 1.0)];
        let maps = sources.map(|(width, degrees, strength)| sky_with(width, Vec3::Z, degrees, SUN * strength));
        for whole in maps.into_iter().chain([black]) {
            let mut rest = whole.clone();
            assert!(take_sun(&mut rest).is_none() && rest.texels == whole.texels, "{}", whole.size);
        }
    }

    #[test]
    fn a_hot_texel_does_not_hide_a_soft_sun() {
        let mut map = sky_with(1024, Vec3::Z, 1.5, SUN);
        map.texels[1024 * 200] = Vec3::splat(4.0 * map.peak());
        assert!(take_sun(&mut map).unwrap().direction.distance(Vec3::Z) < 0.01);
    }
}
