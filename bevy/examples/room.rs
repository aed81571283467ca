//! Saves a room as Bevy lights it, and beside it the same with `Ssgi`. It needs no window.
//!
//!     cargo run --release --example room -- room.png

mod studio;

use std::error::Error;

use bevy::{
    asset::RenderAssetUsages,
    core_pipeline::tonemapping::Tonemapping,
    light::GlobalAmbientLight,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use bevy_ssgi::Ssgi;

const SIZE: UVec2 = UVec2::new(640, 480);
const FORMAT: TextureFormat = TextureFormat::Rgba8UnormSrgb;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: room FILE.png")?;
    let mut studio = studio::Studio::new(SIZE, FORMAT);
    studio.furnish();
    studio.app.insert_resource(GlobalAmbientLight::default());
    studio.app.world_mut().entity_mut(studio.camera).insert(Tonemapping::KhronosPbrNeutral);
    let with = studio.picture(64);
    studio.app.world_mut().entity_mut(studio.camera).remove::<Ssgi>();
    let without = studio.picture(2);

    let row = 4 * SIZE.x as usize;
    let both = without.chunks(row).zip(with.chunks(row)).flat_map(|(left, right)| [left, right].concat()).collect();
    let size = Extent3d { width: 2 * SIZE.x, height: SIZE.y, depth_or_array_layers: 1 };
    let image = Image::new(size, TextureDimension::D2, both, FORMAT, RenderAssetUsages::MAIN_WORLD);
    Ok(image.try_into_dynamic()?.to_rgb8().save(path)?)
}
