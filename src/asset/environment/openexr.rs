//! OpenEXR, through the crate behind `image`'s decoder, which reads only RGB and drops the primaries.

use std::io::Cursor;

use exr::meta::header::Header;
use exr::prelude::{ReadChannels, ReadLayers, ReadSpecificChannel};
use glam::{Mat3, Vec2, Vec3};

use super::primaries::{REC_709, rec_709_from, xyz_from};
use super::{Stored, blank};
use crate::asset::error::{AssetError, Result, bail};

const RGB: [&str; 3] = ["R", "G", "B"];
/// Luminance, with or without chroma.
const LUMA: [&str; 3] = ["Y", "RY", "BY"];

pub fn decode(bytes: &[u8]) -> Result<Stored> {
    let reader = exr::block::read(Cursor::new(bytes), false).map_err(AssetError::new)?;
    let flat = || reader.headers().iter().filter(|header| !header.deep);
    let find = |names: [&'static str; 3], needed| {
        flat().find_map(|header| Some((header, layer(header, &names[..needed])?, names)))
    };
    let Some((header, layer, names)) = find(RGB, 3).or_else(|| find(LUMA, 1)) else {
        bail!("it has neither R, G and B channels nor a Y channel")
    };
    let shared = &header.shared_attributes;
    let primaries = shared
        .chromaticities
        .map_or(REC_709, |own| [own.red, own.green, own.blue, own.white].map(|xy| Vec2::new(xy.0, xy.1)));
    let weights = Some(xyz_from(primaries)).filter(Mat3::is_finite).unwrap_or(xyz_from(REC_709)).row(1);
    let (size, offset) =
        (shared.display_window.size, header.own_attributes.layer_position - shared.display_window.position);
    let mut map = blank(size.0, size.1, bytes.len())?;

    let [first, second, third] = names.map(|name| format!("{layer}{name}"));
    let channels = exr::prelude::read().no_deep_data().largest_resolution_level().specific_channels();
    let channels = channels.required(&*first).optional(&*second, 0.0).optional(&*third, 0.0);
    let store = move |texels: &mut Vec<[f32; 3]>, at: exr::math::Vec2<usize>, stored: (f32, f32, f32)| {
        let at = at.to_i32() + offset;
        if (0..size.0 as i32).contains(&at.0) && (0..size.1 as i32).contains(&at.1) {
            let color = if names == LUMA { from_luma(stored, weights) } else { stored.into() };
            texels[at.1 as usize * size.0 + at.0 as usize] = color;
        }
    };
    let read = channels.collect_pixels(move |_, _| vec![[0.0; 3]; size.area()], store).first_valid_layer();
    map.texels = read.all_attributes().from_chunks(reader).map_err(AssetError::new)?.layer_data.channel_data.pixels;
    Ok((map, rec_709_from(primaries)))
}

/// The shortest prefix under which a part has all of these channels, such as Blender's `ViewLayer.Combined.`.
fn layer(header: &Header, names: &[&str]) -> Option<String> {
    let all: Vec<String> = header.channels.list.iter().map(|channel| channel.name.to_string()).collect();
    let prefixes = all.iter().filter_map(|name| name.strip_suffix(names[0]));
    let layers = prefixes.filter(|prefix| prefix.is_empty() || prefix.ends_with('.'));
    let whole = layers.filter(|prefix| names.iter().all(|name| all.contains(&format!("{prefix}{name}"))));
    whole.min_by_key(|prefix| (!prefix.is_empty(), !prefix.ends_with("Combined."), prefix.len())).map(String::from)
}

/// Chroma is `(R - Y) / Y` and `(B - Y) / Y`. `weights` give the luminance of red, green and blue.
fn from_luma((luminance, red, blue): (f32, f32, f32), weights: Vec3) -> [f32; 3] {
    [red, -(red * weights.x + blue * weights.z) / weights.y, blue].map(|excess| (1.0 + excess) * luminance)
}
