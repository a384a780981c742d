//! The mouse over the picture: the camera, the light, the divider, the inspector and the fold's marker.

use std::f64::consts::PI;

use egui::{Color32, CursorIcon, Id, Painter, PointerButton, Rect, Sense, Stroke, Ui, pos2, vec2};
use glam::{UVec2, dvec2};

use super::state::{Inspector, State};
use crate::{
    lessons::explorer::Screen,
    render::{CompareStyle, Light, labels},
    scene::{Room, from_angles, to_angles},
};

/// How near the pointer must be to take hold of something, in points.
const GRIP: f32 = 14.0;

/// `whole` is where the picture lies, and `free` the part of it that no panel covers.
pub fn interact(ui: &Ui, state: &mut State, whole: Rect, free: Rect) {
    let picture = ui.interact(free, Id::new("picture"), Sense::click_and_drag());
    let settings = &mut state.presentation.settings;

    let is_indoors = state.presentation.scene.staging.room == Some(Room::Hall);
    let is_walking = state.walk.as_ref().is_some_and(|walk| walk.has_begun || is_indoors);
    if state.walk.as_mut().is_some_and(|walk| walk.advance(&mut settings.camera)) {
        ui.ctx().request_repaint();
    }

    let moved = picture.drag_delta() / whole.height();
    let moved = dvec2(moved.x.into(), (-moved.y).into());
    if moved != glam::DVec2::ZERO {
        match picture.dragged_by(PointerButton::Primary) {
            true if ui.input(|input| input.modifiers.shift) => {
                settings.light =
                    Light::From(from_angles(to_angles(settings.to_light()) + PI * moved))
            }
            true => settings.camera.orbit(-PI * moved),
            false if is_walking => settings.camera.look(0.5 * PI * moved),
            false => settings.camera.pan(moved),
        }
    }
    let scrolled = ui.input(|input| input.smooth_scroll_delta.y);
    if picture.contains_pointer() && scrolled != 0.0 {
        settings.camera.zoom(f64::from(-scrolled / 400.0).exp());
    }

    if let Some(compare) =
        settings.compare.as_mut().filter(|compare| compare.style == CompareStyle::Split)
    {
        let x = egui::lerp(whole.x_range(), compare.divider).clamp(free.left(), free.right());
        let strip = Rect::from_x_y_ranges(x - GRIP / 2.0..=x + GRIP / 2.0, free.y_range());
        let divider = ui
            .interact(strip, Id::new("divider"), Sense::drag())
            .on_hover_and_drag_cursor(CursorIcon::ResizeHorizontal);
        if let Some(pointer) = divider.interact_pointer_pos() {
            compare.divider = ((pointer.x.clamp(free.left(), free.right()) - whole.left())
                / whole.width())
            .clamp(0.0, 1.0);
        }
    }

    if state.presentation.is_fold() {
        let explorer = &mut state.presentation.explorer;
        let screen = Screen {
            camera: &state.presentation.settings.camera,
            area: whole,
            morph: explorer.morph,
        };
        let grip = screen
            .place(explorer.direction.normalize())
            .map(|at| Rect::from_center_size(at, vec2(2.0, 2.0) * GRIP));
        let marker = ui.interact(grip.unwrap_or(Rect::ZERO), Id::new("marker"), Sense::drag());
        let clicked = picture
            .interact_pointer_pos()
            .filter(|_| picture.clicked() && state.inspector == Inspector::Off);
        if let Some(pointer) = marker
            .interact_pointer_pos()
            .filter(|_| marker.drag_delta() != egui::Vec2::ZERO)
            .or(clicked)
        {
            explorer.direction = screen.pick(pointer);
        }
    }

    if let Some(pointer) = ui.ctx().pointer_hover_pos().filter(|_| picture.contains_pointer()) {
        // The pointer is on whole pixels, which scaling to points and back leaves a hair off.
        let pixel = (pointer - whole.min) * ui.pixels_per_point() + vec2(0.01, 0.01);
        let pixel = UVec2::new(pixel.x as u32, pixel.y as u32);
        state.inspector = match (state.inspector, picture.clicked()) {
            (Inspector::Hovering(_), true) => Inspector::Pinned(pixel),
            (Inspector::Hovering(_), false) | (Inspector::Pinned(_), true) => {
                Inspector::Hovering(pixel)
            }
            (unchanged, _) => unchanged,
        };
    }
}

/// The divider's handle, and the inspector's pixel with the line that it plots.
pub fn paint(painter: &Painter, state: &State) {
    let whole = painter.clip_rect();
    let white = Stroke::new(1.5, Color32::WHITE);
    if let Some(compare) = state
        .presentation
        .settings
        .compare
        .as_ref()
        .filter(|compare| compare.style == CompareStyle::Split)
    {
        let handle = Rect::from_center_size(
            pos2(egui::lerp(whole.x_range(), compare.divider), whole.center().y),
            vec2(10.0, 40.0),
        );
        painter.rect(handle, 5.0, labels::BACKING, white, egui::StrokeKind::Middle);
    }
    if let Inspector::Hovering(pixel) | Inspector::Pinned(pixel) = state.inspector {
        let scale = painter.pixels_per_point();
        let at = whole.min + vec2(pixel.x as f32 + 0.5, pixel.y as f32 + 0.5) / scale;
        for side in [-1.0, 1.0] {
            let reach = super::debug_panel::LINE_REACH as f32 / scale;
            painter.line_segment(
                [at + vec2(side * 8.0, 0.0), at + vec2(side * reach, 0.0)],
                Stroke::new(1.0, Color32::from_white_alpha(110)),
            );
        }
        painter.circle_stroke(at, 7.5, Stroke::new(1.5, Color32::BLACK));
        painter.circle_stroke(at, 6.0, white);
    }
}
