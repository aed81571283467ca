//! Depth maps of the static scene from all over the sky, which tell `screen` a cellar from a courtyard.

use glam::UVec2;

use super::{
    cascades::{along, orthographic},
    shadows::Tiles,
};
use crate::{
    gi::screen::SkyVisibility,
    graph::{Graph, TextureDesc},
    scene::{Purpose, Scene},
};

const MAP_SIDE: u32 = 184;

/// Draws the maps once. What moves is left out of them, and occludes the sky on the screen only.
pub fn sky_visibility(graph: &mut Graph, scene: &Scene) -> SkyVisibility {
    let bounds = scene.static_bounds();
    let view = |towards_sky: glam::Vec3| {
        let (light_from_world, seen) = along(-towards_sky, &bounds);
        Some(
            orthographic(seen.centre().truncate(), (seen.max - seen.min).truncate().max_element(), &seen)
                * light_from_world,
        )
    };
    let views: Vec<_> = SkyVisibility::directions().map(view).collect();
    let tile = TextureDesc::new(UVec2::splat(MAP_SIDE), wgpu::TextureFormat::Depth16Unorm);
    SkyVisibility {
        maps: graph
            .gi(|graph| Tiles { scene, tile, views: &views }.depth(graph, Purpose::StaticShadow, "gi/sky_visibility")),
        clip_from_world: graph
            .upload(None, |bytes| views.iter().flatten().for_each(|view| bytes.extend(bytemuck::bytes_of(view)))),
    }
}
