//! The handles that move, turn and scale the selection.

use egui::{Event, PointerButton, Response, Rgba, Ui};
use glam::{DAffine3, DMat4, DQuat, DVec3};
use transform_gizmo::{Gizmo, GizmoConfig, GizmoInteraction, GizmoMode, GizmoOrientation, GizmoVisuals, math};

use super::markers::Markers;
use crate::{
    asset::{Lens, Transform},
    edit::Target,
    scene::Camera,
    viewer::Workbench,
};

const SNAP_DEGREES: f32 = 15.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tool {
    #[default]
    Move,
    Turn,
    Scale,
}

impl Tool {
    pub const ALL: [Self; 3] = [Self::Move, Self::Turn, Self::Scale];
}

#[derive(Default)]
pub struct Handles {
    pub tool: Tool,
    /// They follow the selection's own axes, as those that scale always do.
    pub is_local: bool,
    gizmo: Gizmo,
    grip: Option<Grip>,
}

/// The selection as a drag found it. The gizmo works in render space.
struct Grip {
    target: Target,
    local: Transform,
    /// From the parent's space to render space.
    parent: DAffine3,
    /// Where the gizmo sits in the node's space: in the middle of its meshes, which may lie far from its origin.
    pivot: DVec3,
    start: Transform,
    now: Transform,
}

impl Grip {
    fn new(bench: &Workbench, markers: &mut Markers) -> Option<Self> {
        let ((target, node), scene) = (bench.selected()?, &bench.scene);
        let parent =
            DAffine3::from_translation(-scene.origin()) * scene.world_transform(scene.asset().nodes[node].parent);
        let local = scene.local_transform(node);
        let whole = parent * local.to_affine();
        let middle = markers.bounds(scene, node).filter(|_| matches!(target, Target::Node(_)));
        let pivot = middle.map(|bounds| whole.inverse().transform_point3(bounds.centre().as_dvec3()));
        let pivot = pivot.filter(|pivot| pivot.is_finite()).unwrap_or_default();
        parent.inverse().is_finite().then(|| {
            let rotation = (parent.to_scale_rotation_translation().1 * local.rotation).normalize();
            let start = Transform { translation: whole.transform_point3(pivot), rotation, scale: DVec3::ONE };
            Self { target, local, parent, pivot, start, now: start }
        })
    }

    /// The node's place in its parent once it has followed the gizmo.
    fn followed(&self) -> Transform {
        let into_parent = self.parent.inverse();
        let (axis, angle) = (self.now.rotation * self.start.rotation.inverse()).normalize().to_axis_angle();
        // A mirror reverses the sense of a turn.
        let turn = DQuat::from_axis_angle(
            (into_parent.matrix3 * axis).normalize(),
            angle * into_parent.matrix3.determinant().signum(),
        );
        let (rotation, scale) = (turn * self.local.rotation, self.local.scale * self.now.scale);
        let translation = into_parent.transform_point3(self.now.translation) - rotation * (scale * self.pivot);
        Transform { translation, rotation, scale }
    }
}

impl Handles {
    /// Returns whether they have the pointer.
    pub fn show(&mut self, ui: &Ui, picture: &Response, bench: &mut Workbench, markers: &mut Markers) -> bool {
        puffin::profile_function!();
        let held = self.grip.take().filter(|grip| bench.editor.selection.as_ref() == Some(&grip.target));
        let was_held = held.is_some();
        let Some(mut grip) = held.or_else(|| Grip::new(bench, markers)) else { return false };
        let mut camera = bench.seen_from();
        camera.position -= bench.scene.origin();
        let depth = camera.forward().dot(grip.now.translation - camera.position);
        if depth <= 0.0 || !picture.rect.is_positive() {
            return false;
        }
        self.gizmo.update_config(self.config(ui, picture, &camera, depth));

        // A slow frame may hold the press, the drag and the release, and each must reach the gizmo.
        let (press, pointer, is_down) = ui.input(|input| {
            let press = input.events.iter().find_map(|event| match *event {
                Event::PointerButton { pos, button: PointerButton::Primary, pressed: true, .. } => Some(pos),
                _ => None,
            });
            (press, input.pointer.latest_pos().unwrap_or_default(), input.pointer.primary_down())
        });
        let hovered = picture.contains_pointer() && ui.ctx().dragged_id().is_none_or(|id| id == picture.id);
        let mut update = |at: egui::Pos2, drag_started, dragging| {
            let interaction = GizmoInteraction { cursor_pos: at.into(), hovered, drag_started, dragging };
            let moved = self.gizmo.update(interaction, &[to_gizmo(&grip.now)]);
            grip.now = moved.as_ref().and_then(|(_, all)| all.first()).map_or(grip.now, from_gizmo);
            self.gizmo.is_focused()
        };
        let is_held = was_held || press.is_some_and(|at| update(at, true, true));
        if is_held {
            update(pointer, false, true);
        }
        if !is_held || !is_down {
            update(pointer, false, false);
        }
        if is_held && (was_held || press != Some(pointer)) {
            let outcome = bench.place(&grip.target, &grip.followed());
            bench.log.report(outcome);
        }
        self.grip = (is_held && is_down).then_some(grip);
        self.paint(ui, picture);
        is_held
    }

    fn config(&self, ui: &Ui, picture: &Response, camera: &Camera, depth: f64) -> GizmoConfig {
        let view = DMat4::from_rotation_translation(camera.rotation, camera.position).inverse();
        // The gizmo casts rays from the near plane to the far one, in OpenGL's clip space.
        let (aspect, near, far) = (f64::from(picture.rect.aspect_ratio()), depth / 100.0, depth * 100.0);
        let projection = match camera.lens {
            Lens::Perspective { y_fov, .. } => math::DMat4::perspective_rh_gl(y_fov.into(), aspect, near, far),
            Lens::Orthographic { half_height, .. } => {
                let (x, y) = (f64::from(half_height) * aspect, f64::from(half_height));
                math::DMat4::orthographic_rh_gl(-x, x, -y, y, near, far)
            }
        };
        let modes = [GizmoMode::all_translate(), GizmoMode::all_rotate(), GizmoMode::all_scale()];
        let is_local = self.is_local || self.tool == Tool::Scale;
        let [x_color, y_color, z_color] =
            [[240, 70, 70], [110, 220, 70], [70, 140, 255]].map(|[r, g, b]| egui::Color32::from_rgb(r, g, b));
        GizmoConfig {
            view_matrix: math::DMat4::from_cols_array(&view.to_cols_array()).into(),
            projection_matrix: projection.into(),
            viewport: picture.rect,
            modes: modes[self.tool as usize],
            orientation: if is_local { GizmoOrientation::Local } else { GizmoOrientation::Global },
            snapping: ui.input(|input| input.modifiers.command),
            snap_angle: SNAP_DEGREES.to_radians(),
            visuals: GizmoVisuals { x_color, y_color, z_color, inactive_alpha: 0.85, ..GizmoVisuals::default() },
            pixels_per_point: ui.pixels_per_point(),
            ..GizmoConfig::default()
        }
    }

    fn paint(&self, ui: &Ui, picture: &Response) {
        let drawn = self.gizmo.draw();
        let mut mesh = egui::Mesh { indices: drawn.indices, ..egui::Mesh::default() };
        for (at, [r, g, b, a]) in drawn.vertices.into_iter().zip(drawn.colors) {
            mesh.colored_vertex(at.into(), Rgba::from_rgba_premultiplied(r, g, b, a).into());
        }
        ui.painter_at(picture.rect).add(mesh);
    }
}

fn to_gizmo(from: &Transform) -> math::Transform {
    let (scale, rotation, translation) = (from.scale.to_array(), from.rotation.to_array(), from.translation.to_array());
    math::Transform::from_scale_rotation_translation(scale, rotation, translation)
}

fn from_gizmo(from: &math::Transform) -> Transform {
    Transform {
        translation: DVec3::from_array(from.translation.into()),
        rotation: DQuat::from_array(from.rotation.into()),
        scale: DVec3::from_array(from.scale.into()),
    }
}
