//! The layout of the window.

use std::time::{Duration, Instant};

use egui::{Align2, Color32, Context, Pos2, Rect, Ui, vec2};

use super::{
    canvas, debug_panel, fold_panel, panel,
    state::{Inspector, State},
    widgets::{Readings, keys},
};
use crate::{
    catalogue::Fault,
    render::{CompareStyle, labels},
    scene::showroom,
};

const LEFT_WIDTH: f32 = 280.0;
const RIGHT_WIDTH: f32 = 290.0;
/// In a window of fewer points than this, the text shrinks towards one pixel a point.
const ROOMY_WIDTH: f32 = 1100.0;
const FLICKER_SECONDS: f64 = 0.6;

pub fn context() -> Context {
    let context = Context::default();
    context.set_theme(egui::Theme::Dark);
    context.global_style_mut(|style| {
        style.visuals.panel_fill = labels::BACKING.to_opaque();
        style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(205);
        style.visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(225);
        style.interaction.selectable_labels = false;
        style.spacing.slider_width = 112.0;
        // Every animated step would cost a whole frame.
        style.animation_time = 0.0;
    });
    context
}

/// How many pixels the picture moves right, to be centred between the panels. They cover what that bares.
fn picture_shift(context: &Context, state: &State) -> i32 {
    let (whole, free) = (context.viewport_rect(), free_area(context, state));
    if free.width() <= 0.0 {
        0
    } else {
        ((free.center().x - whole.center().x) * context.pixels_per_point()) as i32
    }
}

/// The picture has the window's size, pixel for pixel, and the panels lie over its sides.
/// Returns its shift.
pub fn show(ui: &mut Ui, state: &mut State, readings: &Readings) -> i32 {
    let native = ui.ctx().native_pixels_per_point().unwrap_or(1.0);
    ui.ctx().set_zoom_factor((state.size.width as f32 / ROOMY_WIDTH).max(1.0).min(native) / native);
    let (shift, free) = (picture_shift(ui.ctx(), state), free_area(ui.ctx(), state));
    let whole = ui.ctx().viewport_rect().translate(vec2(shift as f32 / ui.pixels_per_point(), 0.0));
    if let Some(compare) = &mut state.presentation.settings.compare {
        compare.visible = (free.width() / whole.width()).max(0.0);
    }
    flicker(ui, state);
    fold_panel::play(ui, state);
    if !state.is_paused && state.presentation.advance() {
        ui.ctx().request_repaint();
    }
    canvas::interact(ui, state, whole, free);
    let mut painter = ui.painter().clone();
    painter.set_clip_rect(whole);
    state.presentation.paint(&painter, free, !state.shows_panel);
    hint(&painter, state, free);
    canvas::paint(&painter, state);
    status(ui, state, free);

    let scrolling = |ui: &mut Ui, contents: &mut dyn FnMut(&mut Ui)| {
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, contents);
    };
    if state.shows_panel {
        let left = egui::Panel::left("settings").exact_size(LEFT_WIDTH).resizable(false);
        left.show(ui, |ui| scrolling(ui, &mut |ui| panel::show(ui, state, readings)));
    }
    if has_right_panel(state) {
        egui::Panel::right("debug views").exact_size(RIGHT_WIDTH).resizable(false).show(ui, |ui| {
            scrolling(ui, &mut |ui| {
                if state.presentation.is_fold() {
                    fold_panel::show(ui, state);
                }
                debug_panel::show(ui, state, readings);
            });
        });
    }
    let help =
        egui::Window::new("Keys").open(&mut state.shows_help).collapsible(false).resizable(false);
    help.anchor(Align2::CENTER_CENTER, vec2(0.0, 0.0)).show(ui.ctx(), keys);
    if free != free_area(ui.ctx(), state) {
        ui.ctx().request_repaint();
    }
    shift
}

fn has_right_panel(state: &State) -> bool {
    (state.presentation.is_fold() && state.shows_panel)
        || state.shows_readout
        || state.inspector != Inspector::Off
}

fn free_area(context: &Context, state: &State) -> Rect {
    let mut area = context.viewport_rect();
    area.min.x += if state.shows_panel { LEFT_WIDTH } else { 0.0 };
    area.max.x =
        (area.max.x - if has_right_panel(state) { RIGHT_WIDTH } else { 0.0 }).max(area.min.x);
    area
}

/// Whether a pointer that moves to `at` with no button down leaves everything as it is.
pub fn is_inert(context: &Context, state: &State, at: Pos2) -> bool {
    let is_over_picture = |at: Pos2| {
        free_area(context, state).contains(at)
            && context.layer_id_at(at).is_none_or(|layer| layer.order == egui::Order::Background)
    };
    let answers = matches!(state.inspector, Inspector::Hovering(_))
        || state.presentation.settings.compare.is_some();
    !answers && is_over_picture(at) && context.pointer_latest_pos().is_none_or(is_over_picture)
}

fn flicker(ui: &Ui, state: &mut State) {
    if let Some(compare) = state
        .presentation
        .settings
        .compare
        .as_mut()
        .filter(|compare| compare.style == CompareStyle::Flicker)
    {
        let turns = ui.input(|input| input.time) / FLICKER_SECONDS;
        compare.divider = (turns.floor() % 2.0) as f32;
        ui.ctx().request_repaint_after_secs(((1.0 - turns.fract()) * FLICKER_SECONDS) as f32);
    }
}

/// On the first screen: what is to be seen, and what to press.
fn hint(painter: &egui::Painter, state: &State, free: Rect) {
    let (presentation, mode) = (&state.presentation, state.mode());
    let is_plain = presentation.lesson.is_none()
        && presentation.settings.compare.is_none()
        && presentation.settings.view.is_lit();
    if is_plain && state.shows_panel && presentation.scene.name == showroom::NAME {
        let text = match (mode.fault() == Fault::none(), mode.to_string().as_str()) {
            (true, "oct rg8") => "With 8 bits for each channel of the normals, the teapot shows bands, and its reflection breaks up. Press F for 16 bits.".into(),
            (true, "oct rg16") => "With 16 bits, the teapot and the reflections are smooth. Press Shift+F to go back, or B to break the decoder.".into(),
            (true, mode) => format!("{mode}. Press F for the next format, E for the next encoding, or H for help."),
            (false, _) if mode.fault().name == "no-unfold" => "The decoder skips a step, and the left half goes wrong. Press B for the next fault, or 0 to fix it.".into(),
(false, _) => format!("The fault {} is on. Press B for the next fault, or 0 to fix it.", mode.fault()),
        };
        labels::tag(
            painter,
            free.center_top() + vec2(0.0, labels::MARGIN),
            Align2::CENTER_TOP,
            &text,
            17.0,
            free.width() - 2.0 * labels::MARGIN,
        );
    }
}

/// A model's progress, and any notice that is not the panel's to show.
fn status(ui: &Ui, state: &mut State, free: Rect) {
    let tag = |at: Pos2, text: &str| {
        labels::tag(
            ui.painter(),
            at,
            Align2::CENTER_TOP,
            text,
            15.0,
            free.width() - 2.0 * labels::MARGIN,
        )
    };
    if let Some((loading, _)) = &state.loading {
        let (name, fraction) =
            (loading.path.file_name().unwrap_or_default().display(), loading.progress.fraction());
        tag(
            free.center(),
            &if fraction < 0.995 {
                format!("Reading {name}: {:.0}%", 100.0 * fraction)
            } else {
                format!("Preparing {name}")
            },
        );
        ui.ctx().request_repaint_after(Duration::from_millis(60));
    }
    if let Some((done, count)) = state.preparing {
        tag(free.center(), &format!("Building mipmaps and tangents: {done} of {count}"));
    }
    state.notice.take_if(|notice| notice.until.is_some_and(|until| until <= Instant::now()));
    if let Some(notice) =
        state.notice.as_ref().filter(|notice| notice.until.is_some() || !state.shows_panel)
    {
        tag(free.center_top() + vec2(0.0, 52.0), &notice.text);
        notice.until.inspect(|until| {
            ui.ctx().request_repaint_after(until.saturating_duration_since(Instant::now()))
        });
    }
}
