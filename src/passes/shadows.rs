//! Shadow maps, redrawn only when a light, a caster or a cascade moves.

use std::hash::{DefaultHasher, Hash, Hasher};

use glam::{Affine3A, Mat3, Mat4, UVec2, Vec2, Vec3, Vec4, camera::rh::proj::directx};
use wgpu::TextureFormat;

use crate::{
    asset::LightKind,
    frame::Eye,
    graph::{Graph, Texture, TextureDesc},
    scene::{Bounds, CASCADES, DrawView, MOST_SHADOWED_SUNS, PlacedLight, Purpose, Scene, ShadowAtlas, Shadows},
};

/// Each cascade is this many times as wide as the one before.
const CASCADE_RATIO: f32 = 3.0;
/// A cascade moves in steps of this share of its width: a whole number of texels, so that shadows do not crawl, and a
/// large one, so that it is seldom redrawn.
const CASCADE_STEP: f32 = 1.0 / 8.0;
/// A cube face sees this many texels beyond its 90 degrees, for the filter to read.
const FACE_MARGIN: f32 = 3.0;
const LEAST_FACE_SIDE: u32 = 32;

/// The number of directional lights, and of others, that can have shadows at this `shadow.size`.
pub fn most_shadowed(side: u32) -> (usize, usize) {
    (MOST_SHADOWED_SUNS, (2 * side / LEAST_FACE_SIDE).pow(2) as usize / 6)
}

/// `lights` has the directional ones first. `side` is `shadow.size`.
pub fn shadows(graph: &mut Graph, scene: &Scene, lights: &[PlacedLight], eye: &Eye, side: u32) -> Shadows {
    let (suns, lamps) = lights.split_at(lights.partition_point(|light| light.kind == LightKind::Directional));
    let (most_suns, most_lamps) = most_shadowed(side);
    let (suns, lamps) = (&suns[..suns.len().min(most_suns)], &lamps[..lamps.len().min(most_lamps)]);
    let bounds = steady(scene.bounds());

    let sun_views: Vec<_> = suns.iter().flat_map(|sun| cascades(sun.direction, &bounds, eye)).map(Some).collect();
    let sun_side = if suns.len() > 1 { side.min(2048) } else { side } / 8 * 8;
    let mut cascades = [Mat4::ZERO; CASCADES * MOST_SHADOWED_SUNS];
    cascades.iter_mut().zip(sun_views.iter().flatten()).for_each(|(slot, view)| *slot = *view);

    let face_side = (side / 2).min(2 * side / grid(6 * lamps.len()).x);
    let (lamp_near, lamp_focal) = (bounds.radius() * 1e-5, 1.0 - 2.0 * FACE_MARGIN / face_side as f32);
    let lamp_views: Vec<_> =
        lamps.iter().flat_map(|lamp| (0..6).map(|face| cube_face(lamp, face, lamp_near, lamp_focal))).collect();

    let mut atlas = |label, format, side, views: &[Option<Mat4>], lights: usize| {
        (lights > 0).then(|| {
            let texture =
                depth_atlas(graph, scene, Purpose::Shadow, label, TextureDesc::new(UVec2::splat(side), format), views);
            ShadowAtlas { texture, tiles: grid(views.len()), lights }
        })
    };
    Shadows {
        suns: atlas("shadows/suns", TextureFormat::Depth16Unorm, sun_side, &sun_views, suns.len()),
        lamps: atlas("shadows/lamps", TextureFormat::Depth32Float, face_side, &lamp_views, lamps.len()),
        cascades,
        lamp_near,
        lamp_focal,
    }
}

/// The columns and rows of an atlas of this many tiles.
fn grid(tiles: usize) -> UVec2 {
    let columns = (tiles as f32).sqrt().ceil().max(1.0) as u32;
    UVec2::new(columns, (tiles as u32).div_ceil(columns))
}

/// Draws depth from each view into a tile of its own, unless last frame's atlas shows the same.
pub(super) fn depth_atlas(
    graph: &mut Graph,
    scene: &Scene,
    purpose: Purpose,
    label: &'static str,
    tile: TextureDesc,
    views: &[Option<Mat4>],
) -> Texture {
    let mut stamp = DefaultHasher::new();
    if purpose == Purpose::Shadow { scene.revision() } else { scene.static_revision() }.hash(&mut stamp);
    views.iter().for_each(|view| view.as_ref().map(bytemuck::bytes_of).hash(&mut stamp));
    let tiles = grid(views.len());
    let atlas = graph.kept_texture(label, TextureDesc { size: tiles * tile.size, ..tile }, stamp.finish());
    if !atlas.valid {
        let place = |(index, view): (u32, &Option<Mat4>)| {
            let origin = UVec2::new(index % tiles.x, index / tiles.x) * tile.size;
            Some(DrawView { clip_from_world: (*view)?, origin, size: tile.size })
        };
        let draws = scene.draws(graph, purpose, &(0..).zip(views).filter_map(place).collect::<Vec<_>>());
        draws.run(graph.raster("passes/depth").label(label).clear(atlas.resource));
    }
    atlas.resource
}

/// Rounds bounds outwards, so that something that moves at their edge does not move every shadow texel with it.
fn steady(bounds: Bounds) -> Bounds {
    let step = (bounds.radius() / 16.0).log2().floor().exp2();
    Bounds { min: (bounds.min / step).floor() * step, max: (bounds.max / step).ceil() * step }
}

/// A rotation to a space whose -Z is `direction`, and the scene's bounds in it with a small margin.
pub(super) fn along(direction: Vec3, bounds: &Bounds) -> (Mat4, Bounds) {
    let right = Vec3::Y.cross(-direction).try_normalize().unwrap_or(Vec3::X);
    let light_from_world = Affine3A::from_mat3(Mat3::from_cols(right, right.cross(direction), -direction).transpose());
    let (seen, margin) = (bounds.transformed(&light_from_world), bounds.radius() * 0.02);
    (light_from_world.into(), Bounds { min: seen.min - margin, max: seen.max + margin })
}

/// Projects a square of a light's space, through the whole depth of `seen`, with reversed depth.
pub(super) fn orthographic(centre: Vec2, width: f32, seen: &Bounds) -> Mat4 {
    let (low, high) = (centre - width / 2.0, centre + width / 2.0);
    directx::orthographic(low.x, high.x, low.y, high.y, -seen.min.z, -seen.max.z)
}

/// The last cascade covers the whole scene, because world rays need shadows off screen too. The others lie ahead of
/// the camera.
fn cascades(direction: Vec3, bounds: &Bounds, eye: &Eye) -> [Mat4; CASCADES] {
    let (light_from_world, seen) = along(direction, bounds);
    let whole = (seen.max - seen.min).truncate().max_element();
    let (position, forward) =
        (eye.world_from_view.translation.as_vec3(), -eye.world_from_view.matrix3.z_axis.as_vec3());
    // A camera outside the scene spends its cascades where its view enters it.
    let entry = position + forward * position.distance(position.clamp(bounds.min, bounds.max));
    std::array::from_fn(|index| {
        let width = whole / CASCADE_RATIO.powi((CASCADES - 1 - index) as i32);
        let (ahead, step) =
            (light_from_world.transform_point3(entry + forward * width * 0.3).truncate(), width * CASCADE_STEP);
        let centre = if index == CASCADES - 1 { seen.centre().truncate() } else { (ahead / step).round() * step };
        orthographic(centre, width, &seen) * light_from_world
    })
}

/// The projection of one cube face, as `scene/shadows.wgsl` reads it. `None` if a spot light's cone misses the face.
fn cube_face(lamp: &PlacedLight, face: usize, near: f32, focal: f32) -> Option<Mat4> {
    /// From a face's axis to its corner, in radians, rounded up.
    const FACE_RADIUS: f32 = 1.0;
    let [axis, right, up] = [0, 1, 2].map(|turn| Vec3::AXES[(face / 2 + turn) % 3]);
    let forward = if face.is_multiple_of(2) { axis } else { -axis };
    if matches!(lamp.kind, LightKind::Spot { outer, .. } if forward.angle_between(lamp.direction) > outer + FACE_RADIUS)
    {
        return None;
    }
    // Depth is near / distance, less what it would be at the light's range: that makes the range a far plane to cull by.
    let depth = lamp.range.map_or(Vec4::ZERO, |range| forward.extend(0.0) * -near / range) + Vec4::W * near;
    let rows = Mat4::from_cols((right * focal).extend(0.0), (up * focal).extend(0.0), depth, forward.extend(0.0));
    Some(rows.transpose() * Mat4::from_translation(-lamp.position))
}
