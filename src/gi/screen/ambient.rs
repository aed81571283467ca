//! The light that a host supplies for rays that hit nothing on the screen.

use glam::{UVec2, Vec2, Vec3};

use crate::{
    frame::Sky,
    gpu::wgsl,
    graph::{Buffer, Pass, Texture},
};

/// Light from beyond the screen. Directions that it does not answer for get an estimate from what is on the screen.
#[derive(Clone, Copy, Debug, Default)]
pub enum Ambient {
    #[default]
    None,
    /// Laid out as the GBuffer is. RGB is pre-exposed ambient irradiance over pi; alpha is the share of the hemisphere
    /// that it stands for: 1 for light probes, the visibility of the sky for sky light.
    Texture(Texture),
    /// A sky: open everywhere, or where depth maps say so.
    Sky(Sky, Option<SkyVisibility>),
}

/// Orthographic depth maps of the scene from each of [`SkyVisibility::directions`], with reversed depth.
#[derive(Clone, Copy, Debug)]
pub struct SkyVisibility {
    /// Square tiles, ten by ten, row by row.
    pub maps: Texture,
    /// One matrix per map.
    pub clip_from_world: Buffer,
}

impl SkyVisibility {
    /// The directions towards the sky: the cell centres of a square grid folded over each hemisphere. The upper one
    /// has more, since most light comes from there.
    pub fn directions() -> impl Iterator<Item = Vec3> {
        let sides = [wgsl!("gi/screen/ambient", UPPER_GRID) as u32, wgsl!("gi/screen/ambient", LOWER_GRID) as u32];
        sides.into_iter().zip([1.0, -1.0]).flat_map(|(side, up)| {
            (0..side * side).map(move |index| {
                let grid = (UVec2::new(index % side, index / side).as_vec2() + 0.5) / side as f32 * 2.0 - 1.0;
                let flat = Vec2::new(grid.x + grid.y, grid.x - grid.y) / 2.0;
                Vec3::new(flat.x, up * (1.0 - flat.abs().element_sum()), flat.y).normalize()
            })
        })
    }
}

impl Ambient {
    /// Binds what `gi/screen/ambient.wgsl` declares.
    pub(in crate::gi) fn bind<'g, 'a, K>(&self, pass: Pass<'g, 'a, K>) -> Pass<'g, 'a, K> {
        match self {
            Self::None => pass,
            Self::Texture(texture) => pass.feature("ambient_input", true).read("ambient_texture", *texture),
            Self::Sky(sky, None) => sky.bind(pass).feature("sky_input", true),
            Self::Sky(sky, Some(visibility)) => Self::Sky(*sky, None)
                .bind(pass)
                .feature("sky_visibility", true)
                .read("sky_depths", visibility.maps)
                .read("sky_views", visibility.clip_from_world),
        }
    }
}
