//! The fold explorer's controls: the morph, the normal, its place in the square, and its every step.

use egui::{Color32, Pos2, Rect, Sense, Shape, Slider, Stroke, Ui, vec2};
use glam::{DVec2, DVec3, dvec2};

use super::{
    keys::Action,
    state::State,
    widgets::{grid, heading, reading, row},
};
use crate::{
    catalogue::{Format, Trace, probe},
    lessons::explorer::Explorer,
    render::Mode,
    scene::fold,
};

const SECONDS_A_STAGE: f64 = 2.0;

pub fn show(ui: &mut Ui, state: &mut State) {
    heading(ui, "The fold");
    ui.horizontal(|ui| {
        if ui.button(if state.playhead.is_some() { "Pause" } else { "Play" }).clicked() {
            state.apply(Action::TogglePlaying);
        }
        for (morph, name) in
            [(0.0, "sphere"), (fold::OCTAHEDRON, "octahedron"), (fold::SQUARE, "square")]
        {
            if ui
                .add(egui::Button::new(name).selected(state.presentation.explorer.morph == morph))
                .clicked()
            {
                (state.presentation.explorer.morph, state.playhead) = (morph, None);
            }
        }
    });
    let (explorer, mode) = (&mut state.presentation.explorer, &state.presentation.settings.mode);
    ui.spacing_mut().slider_width = 140.0;
    grid(ui, "fold", |ui| {
        if row(ui, "morph", "0 is the sphere, 1 the octahedron and 2 the square.", |ui| {
            ui.add(Slider::new(&mut explorer.morph, 0.0..=fold::SQUARE))
        })
        .dragged()
        {
            state.playhead = None;
        }
        let mut direction = explorer.direction;
        for (axis, name) in ["X", "Y", "Z"].into_iter().enumerate() {
            row(ui, name, "A component of the marked direction.", |ui| {
                ui.add(
                    Slider::new(&mut direction[axis], -1.0..=1.0)
                        .clamping(egui::SliderClamping::Edits)
                        .max_decimals(3),
                )
            });
        }
        if direction.try_normalize().is_some() {
            explorer.direction = direction;
        }
    });
    code_points(ui, explorer, mode);

    let (Some(codec), Some(trace)) = (Explorer::reference(mode), explorer.trace(mode)) else {
        ui.label("A codec file runs only on the GPU, so its steps cannot be shown. The inspector (I) reads them back.");
        return;
    };
    if mode.channels() == 2 {
        square(ui, explorer, mode, &trace);
    }
    grid(ui, "steps", |ui| {
        probe::steps(&codec, &trace, 4)
            .into_iter()
            .for_each(|(step, values)| reading(ui, step, values))
    });
    ui.separator();
}

/// Moves the morph there and back, resting at each stage.
pub fn play(ui: &Ui, state: &mut State) {
    if let Some(playhead) = state.playhead.as_mut().filter(|_| state.presentation.is_fold()) {
        *playhead = (*playhead
            + f64::from(ui.input(|input| input.stable_dt).min(0.2)) / SECONDS_A_STAGE)
            % (2.0 * fold::SQUARE);
        let along = fold::SQUARE - (*playhead - fold::SQUARE).abs();
        let part = (1.4 * along.fract() - 0.2).clamp(0.0, 1.0);
        state.presentation.explorer.morph = along.floor() + part * part * (3.0 - 2.0 * part);
        ui.ctx().request_repaint();
    }
}

fn code_points(ui: &mut Ui, explorer: &mut Explorer, mode: &Mode) {
    let (mut shown, mut bits) = (explorer.code_bits.is_some(), explorer.code_bits.unwrap_or(5));
    ui.add_enabled_ui(Explorer::code_points(mode, bits).is_some() || shown, |ui| {
        ui.horizontal(|ui| {
            ui.checkbox(&mut shown, "code points")
                .on_hover_text("Draw every direction that the encoding can hold.")
                .on_disabled_hover_text("Only an encoding of two channels has them.");
            ui.spacing_mut().slider_width = 90.0;
            shown |= ui
                .add(Slider::new(&mut bits, Format::COARSE_BITS).suffix(" bits"))
                .on_hover_text("In each channel.")
                .changed();
        });
    });
    explorer.code_bits = shown.then_some(bits);
}

/// The square of encoded values, coloured by the octant that each decodes to. Dragging in it sets the normal.
fn square(ui: &mut Ui, explorer: &mut Explorer, mode: &Mode, trace: &Trace) {
    const CELLS: u8 = 96;
    let Some(right) = Explorer::reference(&mode.without_fault()) else { return };
    let (response, painter) =
        ui.vertical_centered(|ui| ui.allocate_painter(vec2(208.0, 208.0), Sense::drag())).inner;
    let area = response.rect.shrink(8.0);
    let place = |e: DVec2| area.center() + vec2(e.x as f32, -e.y as f32) * area.size() / 2.0;
    let value_at = |at: Pos2| {
        let e = 2.0 * (area.clamp(at) - area.center()) / area.size();
        dvec2(e.x.into(), (-e.y).into()).extend(0.0)
    };

    let mut cells = egui::Mesh::default();
    for (x, y) in (0..CELLS).flat_map(|x| (0..CELLS).map(move |y| (f32::from(x), f32::from(y)))) {
        let size = area.size() / f32::from(CELLS);
        let cell = Rect::from_min_size(area.min + vec2(x, y) * size, size);
        let color = fold::octant_color(fold::octant_of(right.decode(value_at(cell.center()))));
        cells.add_colored_rect(cell, egui::Rgba::from_rgb(color.x, color.y, color.z).into());
    }
    painter.add(cells);
    if mode.encoding().is_some_and(|encoding| encoding.folds()) {
        let diamond = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(place);
        painter.add(Shape::closed_line(diamond.into(), Stroke::new(2.5, Color32::WHITE)));
    }
    painter.circle(
        place(DVec2::from_slice(&trace.encoded)),
        5.5,
        Color32::WHITE,
        Stroke::new(2.0, Color32::BLACK),
    );
    if let Some(direction) = response
        .interact_pointer_pos()
        .map(|at| right.decode(value_at(at)))
        .and_then(DVec3::try_normalize)
    {
        explorer.direction = direction;
        ui.ctx().request_repaint();
    }
}
