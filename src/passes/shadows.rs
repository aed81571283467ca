//! Shadow maps, redrawn only when a light, a caster or a cascade moves.

use std::hash::{DefaultHasher, Hash, Hasher};

use glam::{Mat4, UVec2, Vec3, Vec4};
use wgpu::{BlendComponent, BlendFactor, BlendOperation, BlendState, TextureFormat};

use super::cascades::{USUAL_STEPS, cascades, subjects};
use crate::{
    asset::LightKind,
    frame::Eye,
    graph::{Graph, Pass, RasterPass, Texture, TextureDesc},
    scene::{Bounds, DrawView, MOST_CASCADES, PlacedLight, Purpose, Scene, ShadowAtlas, Shadows, Tint},
};

/// A cube face sees this many texels beyond its 90 degrees, for the filter to read.
const FACE_MARGIN: f32 = 3.0;
/// The lamps' atlas grows to keep its faces at the first size, and when it can grow no more they shrink to the second.
const SMALL_FACE_SIDE: u32 = 32;
const LEAST_FACE_SIDE: u32 = 8;
const MOST_SUN_ATLAS_SIDE: u32 = 8192;
/// A lamp's near plane as a share of the scene's radius. Reversed float depth loses nothing by a close one.
const LAMP_NEAR: f32 = 1e-7;

/// Adds up what translucent surfaces stop, in any order: each stops its share of what the others leave.
pub const STOPPING: BlendState = BlendState {
    color: BlendComponent {
        src_factor: BlendFactor::One,
        dst_factor: BlendFactor::OneMinusSrc,
        operation: BlendOperation::Add,
    },
    alpha: BlendComponent::OVER,
};

/// The number of directional lights, and of others, that can have shadows on the scene's device.
pub fn most_shadowed(scene: &Scene) -> (usize, usize) {
    (MOST_CASCADES, (scene.largest_texture_side() / LEAST_FACE_SIDE).pow(2) as usize / 6)
}

/// `lights` has the directional ones first. `side` is `shadow.size`.
pub fn shadows(graph: &mut Graph, scene: &Scene, lights: &[PlacedLight], eye: &Eye, side: u32) -> Shadows {
    let (suns, lamps) = lights.split_at(lights.partition_point(|light| light.kind == LightKind::Directional));
    let (most_suns, most_lamps) = most_shadowed(scene);
    let (suns, lamps) = (&suns[..suns.len().min(most_suns)], &lamps[..lamps.len().min(most_lamps)]);
    let bounds = steady(scene.bounds());

    let sun_views = sun_views(scene, suns, &bounds, eye);
    let sun_room = MOST_SUN_ATLAS_SIDE.min(scene.largest_texture_side()) / grid(sun_views.len()).x;
    // Maps far narrower than the scene need more than 16 bits for its depth.
    let is_deep = sun_views.len() > USUAL_STEPS * suns.len();
    let sun_tile = TextureDesc::new(
        UVec2::splat(side.min(sun_room) / 8 * 8),
        if is_deep { TextureFormat::Depth32Float } else { TextureFormat::Depth16Unorm },
    );

    let columns = grid(6 * lamps.len()).x;
    let face_side =
        (side / 2).min((2 * side / columns).max(SMALL_FACE_SIDE)).min(scene.largest_texture_side() / columns);
    let face = TextureDesc::new(UVec2::splat(face_side), TextureFormat::Depth32Float);
    let (near, focal) = (bounds.radius() * LAMP_NEAR, 1.0 - 2.0 * FACE_MARGIN / face_side as f32);
    let lamp_views: Vec<_> =
        lamps.iter().flat_map(|lamp| (0..6).map(|face| cube_face(lamp, face, near, focal))).collect();

    let is_tinted = !lights.is_empty() && scene.has_any(Purpose::ShadowTint);
    let mut atlas = |labels, tile, views: &[Option<Mat4>], lights: usize| {
        (lights > 0).then(|| Tiles { scene, tile, views }.shadow_atlas(graph, labels, lights, is_tinted))
    };
    let suns = atlas(["shadows/suns", "shadows/suns/nearest", "shadows/suns/tint"], sun_tile, &sun_views, suns.len());
    let lamps = atlas(["shadows/lamps", "shadows/lamps/nearest", "shadows/lamps/tint"], face, &lamp_views, lamps.len());
    // No lookup falls within a spare tile.
    let nowhere = Mat4::from_cols(Vec4::X * 1e-18, Vec4::ZERO, Vec4::ZERO, Vec4::Y * 2.0);
    let matrices: Vec<_> = sun_views.iter().map(|view| view.unwrap_or(nowhere)).collect();
    Shadows::new(graph, (suns, &matrices), (lamps, near, focal))
}

/// As many tiles for each sun. That number changes in large steps, since each change makes a new atlas.
fn sun_views(scene: &Scene, suns: &[PlacedLight], bounds: &Bounds, eye: &Eye) -> Vec<Option<Mat4>> {
    let subjects = if suns.is_empty() { Vec::new() } else { subjects(scene, eye) };
    let all: Vec<_> = suns.iter().map(|sun| cascades(sun.direction, bounds, eye, &subjects)).collect();
    let most = all.iter().map(Vec::len).max().unwrap_or(0);
    let tiles = most.next_multiple_of(USUAL_STEPS).min(MOST_CASCADES / suns.len().max(1));
    let padded = |views: Vec<Mat4>| {
        let (dropped, spare) = (views.len().saturating_sub(tiles), tiles.saturating_sub(views.len()));
        std::iter::repeat_n(None, spare).chain(views.into_iter().skip(dropped).map(Some))
    };
    all.into_iter().flat_map(padded).collect()
}

/// The columns and rows of an atlas of this many tiles.
fn grid(tiles: usize) -> UVec2 {
    let columns = (tiles as f32).sqrt().ceil().max(1.0) as u32;
    UVec2::new(columns, (tiles as u32).div_ceil(columns))
}

/// Views of a scene, each with a tile of an atlas.
#[derive(Clone, Copy)]
pub(super) struct Tiles<'a> {
    pub scene: &'a Scene,
    pub tile: TextureDesc,
    pub views: &'a [Option<Mat4>],
}

impl Tiles<'_> {
    fn shadow_atlas(self, graph: &mut Graph, labels: [&'static str; 3], lights: usize, is_tinted: bool) -> ShadowAtlas {
        let texture = self.depth(graph, Purpose::Shadow, labels[0]);
        let tint = is_tinted.then(|| {
            let colors = Self { tile: TextureDesc { format: TextureFormat::Rgb10a2Unorm, ..self.tile }, ..self };
            Tint {
                nearest: self.depth(graph, Purpose::TranslucentShadow, labels[1]),
                stopped: colors.draw(graph, Purpose::ShadowTint, labels[2], |graph, stopped| {
                    graph.raster("passes/shadow_tint").clear(stopped).blended(STOPPING).load(texture)
                }),
            }
        });
        ShadowAtlas { texture, tint, tiles: grid(self.views.len()), lights }
    }

    /// Draws depth from each view, unless last frame's atlas shows the same.
    pub fn depth(self, graph: &mut Graph, purpose: Purpose, label: &'static str) -> Texture {
        self.draw(graph, purpose, label, |graph, depth| {
            let pass = graph.raster("passes/depth").feature("translucent", purpose == Purpose::TranslucentShadow);
            pass.feature("untinted", purpose == Purpose::StaticShadow).clear(depth)
        })
    }

    fn draw(
        self,
        graph: &mut Graph,
        purpose: Purpose,
        label: &'static str,
        pass: impl for<'g, 'm> FnOnce(&'g mut Graph<'m>, Texture) -> Pass<'g, 'm, RasterPass>,
    ) -> Texture {
        let Self { scene, tile, views } = self;
        let mut stamp = DefaultHasher::new();
        if purpose == Purpose::StaticShadow { scene.static_revision() } else { scene.revision() }.hash(&mut stamp);
        views.iter().for_each(|view| view.as_ref().map(bytemuck::bytes_of).hash(&mut stamp));
        let tiles = grid(views.len());
        let atlas = graph.kept_texture(label, TextureDesc { size: tiles * tile.size, ..tile }, stamp.finish());
        if !atlas.valid {
            let place = |(index, view): (u32, &Option<Mat4>)| {
                let origin = UVec2::new(index % tiles.x, index / tiles.x) * tile.size;
                Some(DrawView { clip_from_world: (*view)?, origin, size: tile.size })
            };
            let draws = scene.draws(graph, purpose, &(0..).zip(views).filter_map(place).collect::<Vec<_>>());
            draws.run(pass(graph, atlas.resource).label(label));
        }
        atlas.resource
    }
}

/// Rounds bounds outwards, so that something that moves at their edge does not move every shadow texel with it.
fn steady(bounds: Bounds) -> Bounds {
    let step = (bounds.radius() / 16.0).log2().floor().exp2();
    Bounds { min: (bounds.min / step).floor() * step, max: (bounds.max / step).ceil() * step }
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
