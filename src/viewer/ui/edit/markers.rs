//! Marks the lights and the selection over the picture.

use std::f64::consts::TAU;

use egui::{Color32, Painter, Pos2, Rect, Response, Ui, vec2};
use glam::{DAffine3, DVec2, DVec3};

use crate::{
    asset::Lens,
    edit::{Fields, LightType},
    scene::{Bounds, Camera, Scene},
    viewer::{Workbench, ui::ACCENT},
};

const RADIUS: f32 = 7.0;
/// More would hide the picture.
const MOST_LIGHTS: usize = 200;
/// Of the lines that show where a light shines, as a share of its distance from the camera.
const BEAM_LENGTH: f64 = 0.3;
const CONE_SIDES: usize = 24;

/// Between the file's world space and the picture's points.
pub struct Projection {
    camera: Camera,
    rect: Rect,
}

impl Projection {
    pub fn new(camera: Camera, rect: Rect) -> Self {
        Self { camera, rect }
    }

    pub fn ray(&self, at: Pos2) -> (DVec3, DVec3) {
        let offset = (at - self.rect.center()) * 2.0 / self.rect.height().max(1.0);
        self.camera.ray(DVec2::new(offset.x.into(), (-offset.y).into()))
    }

    fn in_view(&self, point: DVec3) -> DVec3 {
        self.camera.rotation.inverse() * (point - self.camera.position)
    }

    fn on_picture(&self, seen: DVec3) -> Pos2 {
        let half_height = match self.camera.lens {
            Lens::Perspective { y_fov, .. } => -seen.z * f64::from(y_fov / 2.0).tan(),
            Lens::Orthographic { half_height, .. } => half_height.into(),
        };
        let at = (seen.truncate() / half_height).as_vec2();
        self.rect.center() + vec2(at.x, -at.y) * self.rect.height() / 2.0
    }

    /// `None` unless it is in the picture.
    fn point(&self, point: DVec3) -> Option<Pos2> {
        Some(self.in_view(point))
            .filter(|seen| seen.z < 0.0)
            .map(|seen| self.on_picture(seen))
            .filter(|&at| self.rect.contains(at))
    }

    /// Draws the part of a line that is before the camera.
    fn line(&self, painter: &Painter, ends: [DVec3; 2]) {
        let [a, b] = ends.map(|end| self.in_view(end));
        let near = -1e-3 * a.distance(b);
        if a.z.min(b.z) < near {
            let cut = |end: DVec3| if end.z <= near { end } else { a.lerp(b, (near - a.z) / (b.z - a.z)) };
            painter.line_segment([a, b].map(|end| self.on_picture(cut(end))), (1.0, ACCENT));
        }
    }
}

#[derive(Default)]
pub struct Markers {
    /// The scene's revision and the node that `bounds` are of.
    bounded: Option<(u64, usize)>,
    bounds: Option<Bounds>,
}

impl Markers {
    /// The bounds of what a node shows, in render space.
    pub fn bounds(&mut self, scene: &Scene, node: usize) -> Option<Bounds> {
        if self.bounded.replace((scene.revision(), node)) != Some((scene.revision(), node)) {
            self.bounds = scene.bounds_under(node);
        }
        self.bounds
    }

    /// Returns the node of the light under the pointer.
    pub fn show(&mut self, ui: &Ui, picture: &Response, bench: &Workbench, lens: &Projection) -> Option<usize> {
        let (scene, painter, selected) = (&bench.scene, ui.painter_at(picture.rect), bench.selected());
        if let Some((target, node)) = &selected {
            match scene.values(target).filter(|values| values.light_type().is_some()) {
                Some(values) => beam(&painter, lens, &scene.world_transform(Some(*node)), &values),
                None => self.bounds(scene, *node).iter().for_each(|bounds| cage(&painter, lens, scene, bounds)),
            }
        }
        let place = |(node, _)| Some((node, lens.point(scene.world_transform(Some(node)).translation)?));
        let mut hovered = None;
        for (node, at) in scene.light_nodes().filter_map(place).take(MOST_LIGHTS) {
            let is_near = picture.hover_pos().is_some_and(|pointer| pointer.distance(at) <= RADIUS + 3.0);
            let color = match selected {
                _ if is_near => ACCENT,
                Some((_, chosen)) if chosen == node => ACCENT,
                _ if scene.is_hidden(node) => Color32::GRAY,
                _ => Color32::WHITE,
            };
            painter.circle(at, RADIUS, Color32::from_black_alpha(150), (1.5, color));
            painter.circle_filled(at, 2.5, color);
            hovered = is_near.then_some(node).or(hovered);
        }
        hovered
    }
}

fn cage(painter: &Painter, lens: &Projection, scene: &Scene, bounds: &Bounds) {
    let corners = bounds.corners().map(|corner| scene.origin() + corner.as_dvec3());
    for (from, axis) in
        (0..8).flat_map(|from| [1, 2, 4].map(|axis| (from, axis))).filter(|(from, axis)| from & axis == 0)
    {
        lens.line(painter, [corners[from], corners[from | axis]]);
    }
}

/// Where a light shines: its axis, and its cone or its rectangle.
fn beam(painter: &Painter, lens: &Projection, world: &DAffine3, values: &Fields) {
    let (apex, axis) = (world.translation, -world.matrix3.z_axis.normalize_or(DVec3::Z));
    let length = BEAM_LENGTH * apex.distance(lens.camera.position);
    let outline: Vec<DVec3> = match (values.light_type(), values.number("outer_angle")) {
        (Some(LightType::Point), _) => return,
        (Some(LightType::Area), _) => {
            let corners = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)];
            corners.map(|(x, y)| world.transform_point3(DVec3::new(x, y, 0.0))).into()
        }
        (Some(LightType::Spot), Some(degrees)) => {
            let ((across, up), (out, along)) = (axis.any_orthonormal_pair(), degrees.to_radians().sin_cos());
            let turns = (0..CONE_SIDES).map(|side| DVec2::from_angle(TAU * side as f64 / CONE_SIDES as f64));
            let rim: Vec<_> =
                turns.map(|at| apex + length * (axis * along + (across * at.x + up * at.y) * out)).collect();
            rim.iter().step_by(CONE_SIDES / 4).for_each(|&point| lens.line(painter, [apex, point]));
            rim
        }
        _ => Vec::new(),
    };
    lens.line(painter, [apex, apex + axis * length]);
    outline.iter().zip(outline.iter().cycle().skip(1)).for_each(|(&from, &to)| lens.line(painter, [from, to]));
}
