//! The camera of one frame, as shaders see it.

use glam::{DAffine3, DMat4, Mat4, UVec2, Vec2, Vec4};

use super::Packing;
use crate::graph::{Buffer, Graph, Pass};

/// A camera in one frame. View space is right-handed and looks down -Z; clip depth runs from 0 to 1, either way round.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Eye {
    /// A rotation and a translation.
    pub world_from_view: DAffine3,
    /// Perspective or orthographic, without jitter.
    pub clip_from_view: Mat4,
    /// Where each pixel was sampled, in pixels from its centre, right and down.
    pub jitter: Vec2,
    /// Scene colour is radiance times this.
    pub pre_exposure: f32,
}

impl Eye {
    /// Whether the projection has a vanishing point.
    pub fn is_perspective(&self) -> bool {
        self.clip_from_view.w_axis.w == 0.0
    }

    /// The projection that samples a view of `size` pixels with this frame's jitter.
    pub fn jittered_clip_from_view(&self, size: UVec2) -> Mat4 {
        let shift = self.jitter * Vec2::new(-2.0, 2.0) / size.as_vec2();
        Mat4::from_translation(shift.extend(0.0)) * self.clip_from_view
    }

    /// From world space to clip space, without jitter.
    pub fn clip_from_world(&self) -> DMat4 {
        self.clip_from_view.as_dmat4() * DMat4::from(self.world_from_view.inverse())
    }

    /// Scale and offset from a pixel's coordinates to view-space XY: at depth 1, or at any depth if orthographic.
    fn pixel_rays(&self, size: UVec2) -> Vec4 {
        let projection = self.jittered_clip_from_view(size);
        let focal = Vec2::new(projection.x_axis.x, projection.y_axis.y);
        let centre = if self.is_perspective() { -projection.z_axis } else { projection.w_axis };
        let scale = Vec2::new(2.0, -2.0) / size.as_vec2() / focal;
        let offset = (Vec2::new(-1.0, 1.0) - Vec2::new(centre.x, centre.y)) / focal;
        Vec4::new(scale.x, scale.y, offset.x, offset.y)
    }

    /// `(a, b, c, d)` such that view depth is `(a * z + b) / (c * z + d)` at device depth `z`.
    fn depth_terms(&self) -> Vec4 {
        let (z, w) = (self.clip_from_view.z_axis, self.clip_from_view.w_axis);
        Vec4::new(w.w, -w.z, z.w, -z.z)
    }
}

/// One frame of one view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ViewInfo {
    pub eye: Eye,
    /// Last frame's eye; the same as `eye` after a cut.
    pub previous: Eye,
    /// The view's top left pixel in the GBuffer's textures.
    pub origin: UVec2,
    /// The view's size in pixels.
    pub size: UVec2,
    /// Frames since the last cut.
    pub frame: u32,
    /// Chooses the frame's noise and jitter, and is `view.frame` in shaders. It rises by one each frame, from any start.
    pub turn: u32,
}

crate::gpu_struct! {
    /// See `common/view.wgsl`.
    struct ViewUniform {
        world_from_view: Mat4,
        view_from_world: Mat4,
        previous_from_view: Mat4,
        clip_from_view: Mat4,
        rays: Vec4,
        previous_rays: Vec4,
        depth_terms: Vec4,
        origin: UVec2,
        size: UVec2,
        jitter: Vec2,
        previous_jitter: Vec2,
        near: f32,
        sky_depth: f32,
        pre_exposure: f32,
        history_exposure: f32,
        frame: u32,
    }
}

/// A [`ViewInfo`] that is part of a graph.
#[derive(Clone, Copy, Debug)]
pub struct FrameView {
    pub info: ViewInfo,
    uniform: Buffer,
    /// How the view's GBuffer differs from the renderer's own, if it does.
    pub(crate) packing: Option<Packing>,
}

impl FrameView {
    /// Uploads the view for this frame's passes.
    pub fn new(graph: &mut Graph, info: ViewInfo) -> Self {
        let ViewInfo { eye, previous, origin, size, turn, .. } = info;
        let single = |transform: DAffine3| DMat4::from(transform).as_mat4();
        let terms = eye.depth_terms();
        let depth_at = |z: f32| ((terms.x * z + terms.y) / (terms.z * z + terms.w)).abs();
        let reversed = terms.x * terms.w - terms.y * terms.z < 0.0;
        let uniform = graph.uniform(&ViewUniform {
            world_from_view: single(eye.world_from_view),
            view_from_world: single(eye.world_from_view.inverse()),
            previous_from_view: if previous.world_from_view == eye.world_from_view {
                Mat4::IDENTITY
            } else {
                single(previous.world_from_view.inverse() * eye.world_from_view)
            },
            clip_from_view: eye.jittered_clip_from_view(size),
            rays: eye.pixel_rays(size),
            previous_rays: previous.pixel_rays(size),
            depth_terms: terms,
            origin,
            size,
            jitter: eye.jitter,
            previous_jitter: previous.jitter,
            near: depth_at(f32::from(reversed)),
            sky_depth: f32::from(!reversed),
            pre_exposure: eye.pre_exposure,
            history_exposure: eye.pre_exposure / previous.pre_exposure,
            frame: turn,
        });
        Self { info, uniform, packing: None }
    }

    /// Binds what `common/view.wgsl` declares.
    pub fn bind<'g, 'a, K>(&self, pass: Pass<'g, 'a, K>) -> Pass<'g, 'a, K> {
        pass.read("view", self.uniform).feature("orthographic", !self.info.eye.is_perspective())
    }
}

#[cfg(test)]
mod tests {
    use glam::{Vec3, Vec4Swizzles};

    use super::*;

    #[test]
    fn a_pixel_and_its_depth_lead_back_to_the_point_under_every_projection() {
        let perspective =
            |z: f32, w: f32| Mat4::from_cols(Vec4::X * 1.2, Vec4::Y * 1.7, Vec4::new(0.1, -0.2, z, -1.0), Vec4::Z * w);
        let orthographic =
            |z: f32, w: f32| Mat4::from_cols(Vec4::X * 0.2, Vec4::Y * 0.3, Vec4::Z * z, Vec4::new(0.1, -0.2, w, 1.0));
        let (size, point) = (UVec2::new(320, 180), Vec3::new(0.7, -0.4, -3.0));
        for clip_from_view in
            [perspective(0.0, 0.1), perspective(-1.01, -0.1), orthographic(0.1, 1.0), orthographic(-0.1, 0.0)]
        {
            let eye = Eye {
                world_from_view: DAffine3::IDENTITY,
                clip_from_view,
                jitter: Vec2::new(0.3, -0.2),
                pre_exposure: 1.0,
            };
            let device = eye.jittered_clip_from_view(size).project_point3(point);
            let pixel = (device.truncate() * Vec2::new(0.5, -0.5) + 0.5) * size.as_vec2();
            let (rays, terms) = (eye.pixel_rays(size), eye.depth_terms());
            let depth = (terms.x * device.z + terms.y) / (terms.z * device.z + terms.w);
            let across = (pixel * rays.xy() + rays.zw()) * if eye.is_perspective() { depth } else { 1.0 };
            assert!(across.extend(-depth).abs_diff_eq(point, 1e-3), "{across} {depth}");
        }
    }
}
