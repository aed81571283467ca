//! The picture, its divider, and steering with mouse, touch and keys.

use egui::{Color32, Key, PointerButton, Rect, Response, Sense, Ui, emath::GuiRounding, pos2, vec2};
use glam::{DVec2, DVec3, UVec2, Vec2};

use crate::{
    cvar::{BackgroundMode, vars},
    viewer::{Workbench, navigation::Steering, screen::picture_id},
};

const RADIANS_PER_POINT: f64 = 0.005;
const SUN_DEGREES_PER_POINT: f32 = 0.25;
const DOLLY_PER_POINT: f64 = 0.003;
const SHIFT_SPEED: f64 = 4.0;
/// A slow frame flies no further than this many seconds.
const LONGEST_FLIGHT: f32 = 0.25;

pub fn show(ui: &mut Ui, bench: &mut Workbench) -> Response {
    let scale = ui.pixels_per_point();
    let rect = ui.max_rect().round_to_pixels(scale);
    let limit = UVec2::splat(bench.gpu().device.limits().max_texture_dimension_2d);
    bench.size = (Vec2::new(rect.width(), rect.height()) * scale).round().as_uvec2().clamp(UVec2::ONE, limit);
    let response = ui.interact(rect, ui.id().with("picture"), Sense::CLICK | Sense::DRAG);

    let split = rect.left() + bench.views.divider * rect.width();
    let whole = Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0));
    for (&side, clip) in bench.views.sides().iter().zip([rect, rect.with_min_x(split)]) {
        if bench.settings(side).get(vars::BACKGROUND) == BackgroundMode::Transparent {
            super::checkerboard::paint(&ui.painter().with_clip_rect(clip), rect);
        }
        ui.painter().with_clip_rect(clip).image(picture_id(side), rect, whole, Color32::WHITE);
    }
    if bench.views.is_comparing() {
        divider(ui, rect, &mut bench.views.divider);
    }
    aim_probe(bench, &response, split);
    response
}

/// Returns whether the user steered. While the pointer `is_taken`, the camera rests.
pub fn steer(ui: &Ui, picture: &Response, bench: &mut Workbench, is_taken: bool) -> bool {
    if !is_taken && ui.input(|input| input.key_down(Key::L)) && picture.dragged() {
        drag_sun(bench, picture.drag_delta());
        return false;
    }
    let rests = is_taken || bench.clock.frozen;
    let steering = if rests { Steering::default() } else { steering(ui, picture, &mut bench.cameras.navigator.speed) };
    bench.cameras.navigator.steer(&bench.scene, steering);
    steering != Steering::default()
}

fn divider(ui: &mut Ui, picture: Rect, share: &mut f32) {
    let centre = pos2(picture.left() + *share * picture.width(), picture.center().y);
    let grip = Rect::from_center_size(centre, vec2(18.0, picture.height()));
    let response =
        ui.interact(grip, ui.id().with("divider"), Sense::DRAG).on_hover_cursor(egui::CursorIcon::ResizeHorizontal);
    if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged()) {
        *share = ((pointer.x - picture.left()) / picture.width().max(1.0)).clamp(0.0, 1.0);
    }
    let color = if response.hovered() || response.dragged() { super::ACCENT } else { Color32::WHITE };
    ui.painter().vline(centre.x, picture.y_range(), (1.5, color));
    ui.painter().circle(centre, 10.0, Color32::from_gray(30), (1.5, color));
    for offset in [-2.5, 2.5] {
        ui.painter().vline(centre.x + offset, centre.y - 4.0..=centre.y + 4.0, (1.0, color));
    }
}

fn aim_probe(bench: &mut Workbench, picture: &Response, split: f32) {
    let sides = bench.views.sides();
    let Some(probe) = &mut bench.instruments.probe else { return };
    probe.target = picture.hover_pos().map(|pointer| {
        let at = (pointer - picture.rect.min) / picture.rect.size();
        (sides[if pointer.x < split { 0 } else { sides.len() - 1 }], Vec2::new(at.x, at.y))
    });
}

fn drag_sun(bench: &mut Workbench, by: egui::Vec2) {
    if let Some(sun) = bench.sun() {
        let outcome = bench.move_sun(sun + Vec2::new(by.x, -by.y) * SUN_DEGREES_PER_POINT);
        bench.log.report(outcome);
    }
}

fn steering(ui: &Ui, picture: &Response, speed: &mut f64) -> Steering {
    let (shift, wheel) = ui.input(|input| (input.modifiers.shift, f64::from(input.smooth_scroll_delta.y)));
    let vector = |by: egui::Vec2| DVec2::new(by.x.into(), by.y.into());
    let (drag, height) = (vector(picture.drag_delta()), f64::from(picture.rect.height().max(1.0)));
    let mut steering = Steering { fly: flight(ui), ..Steering::default() };
    // The first finger is also the pointer, so a pinch begins as a drag.
    if let Some(fingers) = ui.input(|input| input.multi_touch()).filter(|_| picture.contains_pointer()) {
        steering.dolly = f64::from(fingers.zoom_delta.ln());
        steering.pan = vector(fingers.translation_delta) / height;
    } else if picture.dragged_by(PointerButton::Secondary) {
        steering.look = drag * RADIANS_PER_POINT;
        *speed = (*speed * (wheel * DOLLY_PER_POINT).exp()).clamp(0.01, 100.0);
    } else if picture.dragged_by(PointerButton::Middle) || (shift && picture.dragged()) {
        steering.pan = drag / height;
    } else if picture.dragged() {
        steering.orbit = drag * RADIANS_PER_POINT;
    } else if picture.hovered() {
        steering.dolly = wheel * DOLLY_PER_POINT + f64::from(ui.input(|input| input.zoom_delta()).ln());
    }
    steering
}

fn flight(ui: &Ui) -> DVec3 {
    if ui.ctx().wants_keyboard_input() || ui.input(|input| input.modifiers.command) {
        return DVec3::ZERO;
    }
    ui.input(|input| {
        let axis = |plus, minus| f64::from(i8::from(input.key_down(plus)) - i8::from(input.key_down(minus)));
        let direction = DVec3::new(axis(Key::D, Key::A), axis(Key::E, Key::Q), axis(Key::S, Key::W));
        let speed = if input.modifiers.shift { SHIFT_SPEED } else { 1.0 };
        direction.normalize_or_zero() * speed * f64::from(input.unstable_dt.min(LONGEST_FLIGHT))
    })
}
