//! From settings to the chain's uniform.

use glam::{UVec2, UVec4, Vec2, Vec4};

use crate::{
    frame::ViewInfo,
    gi::{ScreenSettings, halton},
    gpu::wgsl,
};

/// The levels of the pyramid, and the cells across a texel of the last.
const LEVELS: usize = wgsl!("gi/screen/chain", LEVELS) as usize;
const PYRAMID_TILE: u32 = 1 << (LEVELS - 1);
/// How far rays go, in heights of the view, when they only look for what is near.
const AMBIENT_REACH: f32 = 0.15;
const HYBRID_REACH: f32 = 0.06;
/// As `hybrid.radius`, for the screen's own rays.
const SCREEN_RADIUS: f32 = 0.02;
/// However small the picture, the filter may be this wide, in cells.
const SCREEN_SIGMA: f32 = 2.6;
const WORLD_SIGMA: f32 = 4.0;
const STARTING_FRAMES: u32 = 8;
const UNLIMITED: f32 = 1e14;
/// The first frames after a cut have no history to lean on, and cast this many times the rays.
const FIRST_FRAMES_RAYS: [u32; 3] = [4, 2, 2];

/// What the chain's screen-space rays are for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Purpose {
    Occlusion,
    Light,
    /// World rays find the rest, and share their light within this share of the view's height.
    NearLight {
        radius: f32,
    },
}

crate::gpu_struct! {
    /// See `gi/screen/chain.wgsl`.
    pub(super) struct ChainUniform {
        pub level_corners: [UVec4; LEVELS],
        level_grids: [Vec4; LEVELS],
        pub size: UVec2,
        last_point: Vec2,
        pick: UVec2,
        shift: u32,
        cell_width: f32,
        steps: u32,
        rays: u32,
        reach: f32,
        screen_reach: f32,
        thickness: f32,
        lit: f32,
        bounces: f32,
        unseen: f32,
        max_roughness: f32,
        diffuse_alpha: f32,
        clamp_gamma: f32,
        most_sigma: f32,
        starting: u32,
        most_age: f32,
    }
}

impl ChainUniform {
    pub fn new(view: &ViewInfo, settings: &ScreenSettings, purpose: Purpose, most_age: Option<u32>) -> Self {
        let length = settings.max_ray_length;
        let shift = settings.downscale.min((view.size.y / settings.least_rows).max(2).ilog2());
        let size = view.size.map(|side| side.div_ceil(1 << shift));
        let pick = (halton(view.turn).truncate() * PYRAMID_TILE as f32).as_uvec2();
        let grid = |level: usize| {
            let width = (1 << level << shift) as f32;
            (((pick % (1 << level)) << shift).as_vec2() + 0.5).extend(width).extend(width.recip())
        };
        let (radius, sigma) = match purpose {
            Purpose::NearLight { radius } => (radius, WORLD_SIGMA),
            _ => (SCREEN_RADIUS, SCREEN_SIGMA),
        };
        Self {
            level_corners: std::array::from_fn(|level| level_corner(padded(size), level).extend(0).extend(0)),
            level_grids: std::array::from_fn(grid),
            size,
            last_point: ((view.size - 1) >> shift << shift).as_vec2() + 0.5,
            pick,
            shift,
            cell_width: (1 << shift) as f32,
            steps: settings.max_steps,
            rays: settings.rays * FIRST_FRAMES_RAYS.get(view.frame as usize).unwrap_or(&1),
            reach: if length > 0.0 { length } else { UNLIMITED },
            screen_reach: match purpose {
                Purpose::Occlusion if length == 0.0 => AMBIENT_REACH,
                Purpose::NearLight { .. } if length == 0.0 => HYBRID_REACH,
                _ => UNLIMITED,
            },
            thickness: settings.thickness,
            lit: f32::from(purpose != Purpose::Occlusion),
            bounces: settings.bounces.into(),
            unseen: settings.unseen,
            max_roughness: settings.max_roughness,
            diffuse_alpha: settings.diffuse_alpha,
            clamp_gamma: settings.clamp_gamma,
            most_sigma: (radius * size.y as f32).max(sigma),
            starting: (view.frame < STARTING_FRAMES).into(),
            most_age: most_age.map_or(UNLIMITED, |age| age as f32),
        }
    }
}

/// The size of the pyramid's first level, for this many cells.
pub(super) fn padded(size: UVec2) -> UVec2 {
    size.map(|side| side.next_multiple_of(PYRAMID_TILE))
}

/// Level 0 is on the left; the others lie one below another on its right.
fn level_corner(padded: UVec2, level: usize) -> UVec2 {
    if level == 0 { UVec2::ZERO } else { padded.with_y(padded.y - ((2 * padded.y) >> level)) }
}
